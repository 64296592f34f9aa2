//! A dense layer of a network, as plain numbers.

use crate::error::{Result, ensure};

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// `weights[unit][input]`.
    pub weights: Vec<Vec<f64>>,
    pub biases: Vec<f64>,
}

impl Layer {
    /// Checks that layer `number` takes this many inputs and holds sane numbers.
    pub fn check(&self, number: usize, inputs: usize) -> Result<()> {
        let (units, biases) = (self.weights.len(), self.biases.len());
        ensure!(units == biases, "layer {number} has {units} units and {biases} biases");
        for row in &self.weights {
            ensure!(
                row.len() == inputs,
                "layer {number} takes {} inputs, and it is given {inputs}",
                row.len()
            );
        }
        for weight in self.numbers() {
            ensure!(
                weight.abs() <= 1e9,
                "layer {number} has the weight {weight:e}; weights must be finite and within 1e9"
            );
        }
        Ok(())
    }

    /// A bound on the size of each unit, from bounds on the inputs.
    pub fn magnitudes(&self, bounds: &[f64]) -> Vec<f64> {
        let unit = |(row, bias): (&Vec<f64>, &f64)| {
            row.iter().zip(bounds).map(|(w, x)| w.abs() * x).sum::<f64>() + bias.abs()
        };
        self.weights.iter().zip(&self.biases).map(unit).collect()
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.weights.iter().flatten().chain(&self.biases).copied()
    }
}
