//! The arithmetic that each kind of model is run in.

use quadrop_model::{Feature, Network, Output, Weights, java_bonus};
use quadrop_simd::*;

use super::FeatureCounts;
use super::java::sparsify;
use super::linear::LinearKernel;
use super::networks::{CnnKernel, FloatNet, IntNet, PatternBatch, in_integers};

#[derive(Clone, Debug)]
pub(super) enum Kernel {
    Linear(LinearKernel),
    Float(FloatNet, Output),
    Int(IntNet, Output),
    Cnn(Box<CnnKernel>),
    Patterns(Box<PatternBatch>),
}

impl Kernel {
    pub(super) fn new(weights: &Weights, backend: Backend) -> Self {
        match weights {
            Weights::Linear(linear) => Self::Linear(LinearKernel::new(linear)),
            Weights::Terms(_) | Weights::Attack(_) => {
                unreachable!("score and attack have kernels of their own")
            }
            Weights::Cnn(cnn) => Self::Cnn(Box::new(CnnKernel::new(cnn))),
            Weights::Patterns(net) => Self::Patterns(Box::new(PatternBatch::new(net, backend))),
            Weights::Network(network @ Network { output, .. }) => match output {
                // A log risk has a known size, so a fixed precision suits it. A value can be any size.
                Output::LogRisk => {
                    let mut floats = FloatNet::new(network);
                    let integers = in_integers(network, &mut floats, backend);
                    integers.map_or(Self::Float(floats, *output), |net| Self::Int(net, *output))
                }
                Output::Value => Self::Float(FloatNet::new(network), *output),
                Output::Java => Self::Float(FloatNet::new(&sparsify(network)), *output),
            },
        }
    }

    /// The score of a lost game.
    pub(super) fn loss(&self, weights: &Weights) -> f64 {
        match (self, weights) {
            (Self::Linear(kernel), Weights::Linear(linear)) => (linear.loss() * kernel.scale).round(),
            _ => Network::LOSS,
        }
    }

    #[inline(always)]
    pub(super) fn allow_fusing(&mut self, may_fuse: bool) {
        if let Self::Float(net, _) = self {
            net.may_fuse = may_fuse;
        }
    }

    #[inline(always)]
    pub(super) fn score<S: Simd>(
        &mut self,
        simd: S,
        backend: Backend,
        counts: &FeatureCounts,
        legal: u16,
    ) -> [f64x8<S>; 2] {
        let (outputs, meaning) = match self {
            Self::Linear(linear) => return linear.score(simd, counts),
            Self::Cnn(_) | Self::Patterns(_) => unreachable!("these score boards, not features"),
            Self::Float(net, meaning) => (net.forward(backend, counts, legal), *meaning),
            Self::Int(net, meaning) => (net.forward(backend, counts, legal), *meaning),
        };
        let mut scores = [0.0; LANES];
        for lane in 0..LANES {
            let output = f64::from(outputs[lane]);
            scores[lane] = match meaning {
                Output::Value => output,
                Output::LogRisk => -output,
                Output::Java => output + java_bonus(counts.count(Feature::LINES_CLEARED, lane) as u32 % 8),
            };
        }
        [f64x8::from_slice(simd, &scores[..8]), f64x8::from_slice(simd, &scores[8..])]
    }
}
