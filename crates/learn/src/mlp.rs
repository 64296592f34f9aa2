//! An MLP over features while it trains: its inputs are centred and scaled, and its weights are a flat list.

use quadrop_base::error::{Result, Setting, ensure, invalid};
use quadrop_base::{Layer, Random, Seed};
use quadrop_engine::eval::{FeatureCounter, FeatureCounts};
use quadrop_game::{Bag, Columns, Rules};
use quadrop_model::{Feature, Linear, Model, Network, Output, View, Weights};
use quadrop_simd::Backend;
use quadrop_training::{Net, Recipe, comma_separated};

#[derive(Clone, Debug)]
pub struct Mlp {
    pub(crate) net: Net,
    inputs: Vec<Feature>,
    hidden: Vec<usize>,
    /// For each input, the count that is fed as 0, and the factor on what is left.
    scales: Vec<(f32, f32)>,
    output: Output,
    view: Option<View>,
}

impl Mlp {
    /// With no hidden layers this is a linear model.
    pub(crate) fn new(inputs: &[Feature], hidden: &[usize], output: Output, rules: Rules) -> Result<Self> {
        Network::check_hidden_sizes(hidden)?;
        let height = rules.height() as u32;
        let mlp = Self {
            net: Net::dense(&[&[inputs.len()], hidden, &[1]].concat()),
            inputs: inputs.to_vec(),
            hidden: hidden.to_vec(),
            scales: standard_scales(inputs, rules),
            output,
            view: Some(View { height, depth: height - 2 }),
        };
        mlp.network(&vec![0.0; mlp.net.parameter_count()])?;
        Ok(mlp)
    }

    pub(crate) fn counter(&self, backend: Backend) -> FeatureCounter {
        let mut counter = FeatureCounter::new(backend, self.inputs.iter().copied().collect());
        counter.view = self.view.filter(|_| !self.is_linear());
        counter
    }

    /// Appends the row of inputs for one lane of a counts.
    pub(crate) fn push_row(&self, counts: &FeatureCounts, lane: usize, rows: &mut Vec<f32>) {
        let inputs = self.inputs.iter().zip(&self.scales);
        rows.extend(
            inputs.map(|(&input, (centre, factor))| (f32::from(counts.count(input, lane)) - centre) * factor),
        );
    }

    /// The network as it plays and is saved, on plain features. Weights that have blown up are an error.
    pub(crate) fn network(&self, parameters: &[f32]) -> Result<Network> {
        let mut layers = self.net.layers(parameters);
        let Layer { weights, biases } = &mut layers[0];
        // Everything is rounded to `f32`, so that the file plays the moves that were graded.
        for (row, bias) in weights.iter_mut().zip(biases) {
            for ((weight, &(centre, factor)), input) in row.iter_mut().zip(&self.scales).zip(&self.inputs) {
                *bias -= *weight * f64::from(factor * centre);
                *weight = f64::from((*weight * f64::from(factor) * input.denominator()) as f32);
            }
            *bias = f64::from(*bias as f32);
        }
        Network { inputs: self.inputs.clone(), layers, output: self.output, view: self.view }.checked()
    }

    /// Like [`Self::network`], but a value with no hidden layer is a linear model.
    pub(crate) fn weights(&self, parameters: &[f32]) -> Result<Weights> {
        let network = self.network(parameters)?;
        if !self.is_linear() {
            return Ok(Weights::Network(network));
        }
        // Six decimals keep the file readable.
        let weights = network.layers[0].weights[0].iter().map(|weight| (weight * 1e6).round() / 1e6);
        Linear::new(self.inputs.iter().copied().zip(weights)).map(Weights::Linear)
    }

    pub(crate) fn is_linear(&self) -> bool {
        self.hidden.is_empty() && self.output == Output::Value
    }

    /// The parameters that give `model`, which must have this shape.
    pub(crate) fn parameters_of(&self, model: &Model) -> Result<Vec<f32>> {
        ensure!(
            model.hidden_sizes() == self.hidden,
            "this model has other layers; leave out {} and {} to use its own",
            Setting("layers"),
            Setting("net")
        );
        let (mut layers, output) = match model.weights() {
            // A feature that the model lacks starts at zero.
            Weights::Linear(linear) if linear.terms().all(|term| self.inputs.contains(&term.0)) => {
                let weight = |&input| linear.terms().find(|term| term.0 == input).map_or(0.0, |term| term.1);
                (
                    vec![Layer {
                        weights: vec![self.inputs.iter().map(weight).collect()],
                        biases: vec![0.0],
                    }],
                    Output::Value,
                )
            }
            Weights::Network(network) if network.inputs == self.inputs => {
                (network.layers.clone(), network.output)
            }
            _ => {
                return Err(invalid!(
                    "this model has other inputs; leave out {} to use its own",
                    Setting("features")
                ));
            }
        };
        ensure!(output != Output::Java, "a network in the Java program's layout cannot be trained further");
        // A risk is a value upside down.
        if let Some(Layer { weights, biases }) = layers.last_mut().filter(|_| output != self.output) {
            weights[0].iter_mut().chain(biases).for_each(|number| *number = -*number);
        }
        let Layer { weights, biases } = &mut layers[0];
        for (row, bias) in weights.iter_mut().zip(biases) {
            for ((weight, &(centre, factor)), input) in row.iter_mut().zip(&self.scales).zip(&self.inputs) {
                *weight /= f64::from(factor) * input.denominator();
                *bias += *weight * f64::from(factor * centre);
            }
        }
        Ok(Net::flatten(&layers))
    }

    /// Adds what a checkpoint must agree on.
    pub(crate) fn identify(&self, recipe: Recipe) -> Recipe {
        let net = if self.hidden.is_empty() { "linear" } else { "mlp" };
        let layers = (!self.hidden.is_empty()).then(|| comma_separated(&self.hidden));
        recipe.fact("net", net).fact("features", comma_separated(&self.inputs)).fact_if("layers", layers)
    }
}

/// The mean and the reciprocal spread of each feature, over games that drop each piece as low as it goes.
fn standard_scales(features: &[Feature], rules: Rules) -> Vec<(f32, f32)> {
    let mut counter = FeatureCounter::new(Backend::default(), features.iter().copied().collect());
    let (mut random, mut board) = (Random::new(Seed(0), 0), Columns::default());
    let (mut count, mut sums) = (0.0, vec![(0.0, 0.0); features.len()]);
    for _ in 0..2000 {
        let piece = Bag::ENDLESS.draw(&mut random);
        let lowest = rules.placements_on(board, piece).min_by_key(|drop| 2 * drop.y + drop.shape().height);
        counter.placements(rules, &board, piece, &mut |_, counts, lane| {
            count += 1.0;
            for (&feature, (sum, squares)) in features.iter().zip(&mut sums) {
                let value = f64::from(counts.count(feature, lane));
                *sum += value;
                *squares += value * value;
            }
        });
        match lowest {
            Some(drop) => _ = board.place(drop),
            None => board = Columns::default(),
        }
    }
    let scale = |(sum, squares): (f64, f64)| {
        let mean = sum / count;
        (mean as f32, (squares / count - mean * mean).max(1.0).sqrt().recip() as f32)
    };
    sums.into_iter().map(scale).collect()
}
