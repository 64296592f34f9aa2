//! Multilayer perceptrons, as plain numbers.

use quadrop_base::Layer;
use quadrop_base::error::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Feature;
use crate::MAX_HEIGHT;

/// The most units in a layer.
const MAX_UNITS: usize = 512;
/// The most hidden layers.
const MAX_HIDDEN_LAYERS: usize = 4;

/// Dense layers over features, with ReLU after all but the last, which has one unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub inputs: Vec<Feature>,
    pub layers: Vec<Layer>,
    pub output: Output,
    pub view: Option<View>,
}

/// What the numbers of a network or an evaluator mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// Higher is better.
    Value,
    /// The logarithm of the discounted chance of losing. An evaluator gives minus that, so that higher is better.
    LogRisk,
    /// Higher is better, inputs are scaled as the original Java program scales them, and a clear earns a bonus.
    #[doc(hidden)]
    #[serde(skip)]
    Java,
}

impl Output {
    /// The score of a board whose next piece is unknown, from the best score of each piece that can come: the mean
    /// of the values, or of the chances of losing.
    ///
    /// ```
    /// use quadrop::model::Output;
    ///
    /// assert_eq!(Output::Value.average(&[1.0, 9.0]), 5.0);
    /// // One bad piece makes up nearly all of the risk.
    /// assert!(Output::LogRisk.average(&[1.0, 9.0]) < 1.7);
    /// ```
    #[inline]
    pub fn average(self, scores: &[f64]) -> f64 {
        let count = scores.len() as f64;
        if self != Self::LogRisk {
            return scores.iter().sum::<f64>() / count;
        }
        // No chance is more than 1.
        let worst = scores.iter().copied().fold(f64::INFINITY, f64::min).max(0.0);
        worst - libm::log(scores.iter().map(|score| libm::exp(worst - score.max(0.0))).sum::<f64>() / count)
    }

    /// The first of `inputs` that this kind of output cannot depend on.
    pub fn unfit_input(self, inputs: &[Feature]) -> Option<Feature> {
        inputs.iter().copied().find(|input| self == Self::LogRisk && input.is_about_the_move())
    }
}

/// The part of a tall board that a network trained on a short one is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// The height of the board that the network believes it is on.
    pub height: u32,
    /// How many rows it sees below the top of the stack.
    pub depth: u32,
}

impl View {
    pub(crate) fn check(self) -> Result<()> {
        let Self { height, depth } = self;
        ensure!(
            (4..=MAX_HEIGHT as u32).contains(&height) && (1..=height).contains(&depth),
            "a view needs a height from 4 to {MAX_HEIGHT} and a depth within it, not {height} and {depth}"
        );
        Ok(())
    }

    /// The rows to hide at the bottom of a board whose stack reaches `top`.
    /// The view never rises past the real ceiling.
    #[inline(always)]
    pub fn hidden_rows(self, board_height: u32, top: u32) -> u32 {
        top.saturating_sub(self.depth).min(board_height.saturating_sub(self.height))
    }
}

impl Network {
    /// What a certain loss is worth. No network may give a value this large.
    pub const LOSS: f64 = -1e15;

    /// What a board that stands above the view is worth. The network has never seen such a board.
    pub const OUT_OF_VIEW: f64 = Self::LOSS / 2.0;

    /// Checks what a forward pass relies on: shapes that chain, sizes within limits, no overflow.
    pub fn checked(self) -> Result<Self> {
        ensure!(!self.inputs.is_empty() && !self.layers.is_empty(), "a network needs an input and a layer");
        Feature::check_distinct(&self.inputs)?;
        Self::check_hidden_sizes(&self.hidden_sizes())?;
        let mut width = self.inputs.len();
        for (number, layer) in (1..).zip(&self.layers) {
            layer.check(number, width)?;
            width = layer.biases.len();
        }
        ensure!(width == 1, "the last layer has {width} units, and it must have 1");
        Self::check_reach(self.magnitudes().into_iter().fold(0.0, f64::max))?;
        if let Some(input) = self.output.unfit_input(&self.inputs) {
            return Err(quadrop_base::error::invalid!(
                "risk belongs to a board, so it cannot depend on the move's {input}"
            ));
        }
        self.view.map_or(Ok(()), View::check)?;
        Ok(self)
    }

    pub(crate) fn check_reach(reach: f64) -> Result<()> {
        ensure!(reach < 1e13, "these weights could give a value of {reach:.0e}, and the limit is 1e13");
        Ok(())
    }

    pub(crate) fn hidden_sizes(&self) -> Vec<usize> {
        self.layers[..self.layers.len() - 1].iter().map(|layer| layer.biases.len()).collect()
    }

    pub fn check_hidden_sizes(sizes: &[usize]) -> Result<()> {
        let count = sizes.len();
        ensure!(
            count <= MAX_HIDDEN_LAYERS,
            "there are {count} hidden layers, and the limit is {MAX_HIDDEN_LAYERS}"
        );
        for &size in sizes {
            ensure!(
                (1..=MAX_UNITS).contains(&size),
                "a layer has {size} units, and it needs from 1 to {MAX_UNITS}"
            );
        }
        Ok(())
    }

    /// What a count from the kernels is divided by to give input `i`.
    pub fn input_divisor(&self, i: usize) -> f64 {
        self.inputs[i].denominator() * if self.output == Output::Java { super::JAVA_DIVISORS[i] } else { 1.0 }
    }

    /// For each layer, a bound on the sum of the sizes of the terms of any unit, on any board.
    pub fn magnitudes(&self) -> Vec<f64> {
        let mut bounds: Vec<f64> = (self.inputs.iter().enumerate())
            .map(|(i, input)| f64::from(*input.counts().end()) / self.input_divisor(i))
            .collect();
        let through = |layer: &Layer| {
            bounds = layer.magnitudes(&bounds);
            bounds.iter().copied().fold(0.0, f64::max)
        };
        self.layers.iter().map(through).collect()
    }

    /// Hands `sink` everything that decides a move.
    pub(crate) fn feed(&self, sink: &mut dyn FnMut(&[u8])) {
        self.inputs.iter().for_each(|input| sink(input.name().as_bytes()));
        let view = self.view.map_or([0; 2], |view| [view.height as u8, view.depth as u8]);
        sink(&[self.output as u8, view[0], view[1]]);
        self.layers.iter().flat_map(Layer::numbers).for_each(|number| sink(&number.to_le_bytes()));
    }
}
