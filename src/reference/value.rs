//! What a model makes of a move, in plain `f64`.

use super::{Grid, Measured, Move};
use crate::model::{Feature, Model, Network, Output, Weights};

/// A model, and the part of the board that it is shown during one search.
pub(crate) struct Judge<'a> {
    weights: &'a Weights,
    hidden_rows: usize,
    ceiling: usize,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(model: &'a Model, root: &Grid) -> Self {
        let (mut hidden_rows, mut ceiling) = (0, root.height());
        if let Some(view) = model.network().and_then(|network| network.view) {
            ceiling = ceiling.min(view.height as usize);
            while root.stack_height() > hidden_rows + view.depth as usize
                && hidden_rows + ceiling < root.height()
            {
                hidden_rows += 1;
            }
        }
        Self { weights: model.weights(), hidden_rows, ceiling }
    }

    /// The value of the last move of a path. Higher is better.
    pub(crate) fn value(&self, step: &Move) -> f64 {
        let measured = Measured::through_view(step, self.hidden_rows, self.ceiling);
        match self.weights {
            Weights::Linear(linear) => linear.terms().map(|(feature, w)| w * measured.feature(feature)).sum(),
            Weights::Network(network) => match network.output {
                Output::Value => forward(network, &measured),
                Output::LogRisk => -forward(network, &measured),
                Output::Java => forward(network, &measured) + self.gain(step),
            },
        }
    }

    /// What an earlier move adds to the value of a path.
    pub(super) fn gain(&self, step: &Move) -> f64 {
        let measured = Measured::new(step);
        match self.weights {
            Weights::Linear(linear) => (linear.terms())
                .filter(|term| {
                    [Feature::LANDING_HEIGHT, Feature::ERODED_CELLS, Feature::LINES_CLEARED].contains(&term.0)
                })
                .map(|(feature, weight)| weight * measured.feature(feature))
                .sum(),
            Weights::Network(network) if network.output == Output::Java => {
                10.0 * measured.feature(Feature::LINES_CLEARED).powi(2)
            }
            Weights::Network(_) => 0.0,
        }
    }

    pub(super) fn loss(&self) -> f64 {
        match self.weights {
            Weights::Linear(linear) => linear.loss(),
            Weights::Network(_) => Network::LOSS,
        }
    }

    fn output(&self) -> Option<Output> {
        match self.weights {
            Weights::Linear(_) => None,
            Weights::Network(network) => Some(network.output),
        }
    }

    pub(super) fn is_java(&self) -> bool {
        self.output() == Some(Output::Java)
    }

    /// The value of a board from the best value of each piece that can come.
    pub(super) fn average(&self, values: &[f64]) -> f64 {
        let count = values.len() as f64;
        if self.output() == Some(Output::LogRisk) {
            return -(values.iter().map(|value| (-value).exp().min(1.0)).sum::<f64>() / count).ln();
        }
        values.iter().sum::<f64>() / count
    }
}

fn forward(network: &Network, measured: &Measured) -> f64 {
    let mut signals: Vec<f64> = network.inputs.iter().map(|&input| measured.feature(input)).collect();
    if network.output == Output::Java {
        let divisors = [20.0, 10.0, 20.0, 20.0, 4.0, 400.0, 20.0, 20.0];
        signals.iter_mut().zip(divisors).for_each(|(signal, divisor)| *signal /= divisor);
    }
    for (number, layer) in (1..).zip(&network.layers) {
        let unit = |(weights, bias): (&Vec<f64>, &f64)| {
            let sum =
                bias + weights.iter().zip(&signals).map(|(weight, signal)| weight * signal).sum::<f64>();
            if number < network.layers.len() { sum.max(0.0) } else { sum }
        };
        signals = layer.weights.iter().zip(&layer.biases).map(unit).collect();
    }
    signals[0]
}
