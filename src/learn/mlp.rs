//! An MLP over features while it trains: its inputs are centred and scaled, and its weights are a flat list.

use super::net::Net;
use crate::error::{Result, ensure, invalid};
use crate::eval::{Measurer, Sheet};
use crate::game::{Bag, Columns, Random, Rules, Seed};
use crate::model::{Feature, Layer, Model, Network, Output, View};
use crate::simd::Backend;

#[derive(Clone, Debug)]
pub(crate) struct Mlp {
    pub(super) net: Net,
    pub(super) inputs: Vec<Feature>,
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

    pub(super) fn measurer(&self, backend: Backend) -> Measurer {
        Measurer::new(backend, self.inputs.iter().copied().collect())
    }

    /// Appends the row of inputs for one lane of a sheet.
    pub(super) fn push_row(&self, sheet: &Sheet, lane: usize, rows: &mut Vec<f32>) {
        let inputs = self.inputs.iter().zip(&self.scales);
        rows.extend(
            inputs.map(|(&input, (centre, factor))| (f32::from(sheet.count(input, lane)) - centre) * factor),
        );
    }

    /// The network as it plays and is saved, on plain features. Weights that have blown up are an error.
    pub(super) fn network(&self, parameters: &[f32]) -> Result<Network> {
        let layer = |(weights, biases): (&[f32], &[f32])| {
            let row = |unit| weights.iter().skip(unit).step_by(biases.len()).map(|&w| f64::from(w)).collect();
            Layer {
                weights: (0..biases.len()).map(row).collect(),
                biases: biases.iter().map(|&b| b.into()).collect(),
            }
        };
        let mut layers: Vec<Layer> = self.net.layers(parameters).map(layer).collect();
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

    /// The parameters that give `model`, which must have this shape.
    pub(crate) fn parameters_of(&self, model: &Model) -> Result<Vec<f32>> {
        let network = model
            .network()
            .ok_or_else(|| invalid!("this is a linear model, and a network is being trained"))?;
        ensure!(
            network.output != Output::Java,
            "a network in the Java program's layout cannot be trained further"
        );
        ensure!(
            network.inputs == self.inputs,
            "this network has other inputs; leave out --features to use its own"
        );
        ensure!(
            network.hidden_sizes() == self.hidden,
            "this network has other layers; leave out --layers to use its own"
        );
        let mut layers = network.layers.clone();
        let Layer { weights, biases } = &mut layers[0];
        for (row, bias) in weights.iter_mut().zip(biases) {
            for ((weight, &(centre, factor)), input) in row.iter_mut().zip(&self.scales).zip(&self.inputs) {
                *weight /= f64::from(factor) * input.denominator();
                *bias += *weight * f64::from(factor * centre);
            }
        }
        let mut parameters = Vec::new();
        for (number, Layer { weights, biases }) in (1..).zip(&layers) {
            // A risk is a value upside down.
            let sign = if number == layers.len() && network.output != self.output { -1.0 } else { 1.0 };
            let by_input = (0..weights[0].len()).flat_map(|input| weights.iter().map(move |row| &row[input]));
            parameters.extend(by_input.chain(biases).map(|number| (sign * number) as f32));
        }
        Ok(parameters)
    }

    /// What a checkpoint must agree on.
    pub(super) fn describe(&self) -> String {
        format!("inputs {:?}, layers {:?}", self.inputs, self.hidden)
    }
}

/// The mean and the reciprocal spread of each feature, over games that drop each piece as low as it goes.
pub(super) fn standard_scales(features: &[Feature], rules: Rules) -> Vec<(f32, f32)> {
    let mut measurer = Measurer::new(Backend::default(), features.iter().copied().collect());
    let (mut random, mut board) = (Random::new(Seed(0), 0), Columns::default());
    let (mut count, mut sums) = (0.0, vec![(0.0, 0.0); features.len()]);
    for _ in 0..2000 {
        let piece = random.piece(Bag::ENDLESS);
        let lowest = rules.drops(board, piece).min_by_key(|drop| 2 * drop.y + drop.shape().height);
        measurer.placements(rules, &board, piece, &mut |_, sheet, lane| {
            count += 1.0;
            for (&feature, (sum, squares)) in features.iter().zip(&mut sums) {
                let value = f64::from(sheet.count(feature, lane));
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
