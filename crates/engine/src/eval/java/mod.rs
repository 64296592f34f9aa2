//! Chooses moves exactly as the original Java program does, which is the player that quadrop replaces.
//!
//! That program is greedy, adds in `f64` in an order of its own, and does not notice that a move ends the game.
//! Here its networks run in `f32`, and only the close calls are scored again in its own arithmetic.

mod sparsify;

use quadrop_game::{Columns, Piece, Placement, Rules, WIDTH};
use quadrop_model::{JAVA_DIVISORS, Network, java_bonus};
use quadrop_simd::with_simd;

pub(super) use self::sparsify::sparsify;
use super::{ModelEvaluator, Scored, preference};
use crate::phase::Phase;

/// Scores a placement in `f64`, with every sum in the original Java program's order.
#[derive(Clone, Debug)]
pub struct JavaExact {
    /// Each layer's biases, and its weights by input.
    layers: Vec<(Vec<f64>, Vec<f64>)>,
    buffers: [Vec<f64>; 2],
    /// Two `f32` scores further apart than this are in the right order.
    margin: f64,
}

impl JavaExact {
    /// Sets `model` up for a search, and returns what that search needs if it is the original Java program's:
    /// a greedy one, with a network in that program's layout.
    pub(crate) fn prepare(model: &mut ModelEvaluator, is_greedy: bool) -> Option<Self> {
        let exact = model.model().java_network().filter(|_| is_greedy).map(Self::new);
        model.sees_top_outs = exact.is_none();
        exact
    }

    /// Whether the original Java program has a choice to match. It knows no guideline rules.
    #[inline(always)]
    pub(crate) fn applies_to(rules: Rules) -> bool {
        !rules.steers()
    }

    fn new(network: &Network) -> Self {
        let layers = network.layers.iter().map(|layer| {
            let inputs = 0..layer.weights[0].len();
            (layer.biases.clone(), inputs.flat_map(|i| layer.weights.iter().map(move |row| row[i])).collect())
        });
        // A sum of n rounded products is off by at most n + 2 half-epsilons of the sum of their
        // sizes. The layers' errors add, and either score may err.
        let rough = sparsify(network);
        let roundings: usize = rough.layers.iter().map(|layer| layer.weights[0].len() + 2).sum();
        let reach = rough.magnitudes().pop().unwrap_or_default();
        let widest = network.layers.iter().map(|layer| layer.biases.len()).fold(8, usize::max);
        Self {
            layers: layers.collect(),
            buffers: [(); 2].map(|()| Vec::with_capacity(widest)),
            margin: roundings as f64 * f64::from(f32::EPSILON) * reach + 1e-12,
        }
    }

    /// The original Java program's inputs for a board of `rows` rows, bit for bit.
    pub fn inputs(columns: &Columns, rows: u32) -> [f64; 8] {
        let heights: [u32; WIDTH] = std::array::from_fn(|x| columns.height(x));
        let cells = columns.0.map(u32::count_ones);
        let total: u32 = heights.iter().sum();
        let mean = f64::from(total) / WIDTH as f64;
        let squares = heights.iter().fold(0.0, |sum, &h| sum + (f64::from(h) - mean) * (f64::from(h) - mean));
        let beside = |x: usize| heights.get(x).copied().unwrap_or(rows);
        let counts = [
            total,
            total - cells.iter().sum::<u32>(),
            heights.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum(),
            columns.top(),
            0,
            0,
            rows - cells.into_iter().fold(rows, u32::min),
            (0..WIDTH).map(|x| beside(x.wrapping_sub(1)).min(beside(x + 1)).saturating_sub(heights[x])).sum(),
        ];
        let mut inputs = std::array::from_fn(|i| f64::from(counts[i]) / JAVA_DIVISORS[i]);
        inputs[5] = squares / (WIDTH as f64 * JAVA_DIVISORS[5]);
        inputs
    }

    /// The best drop. Every move that `f32` cannot tell from the best is scored again.
    pub(crate) fn best(
        &mut self,
        model: &mut ModelEvaluator,
        columns: &Columns,
        piece: Piece,
    ) -> Option<Scored> {
        let best = model.score_all_roughly(columns, piece)?;
        let close = model.last_at_least(piece, best.score - self.margin);
        if close.len() == 1 {
            return Some(best);
        }
        close
            .map(|placement| Scored { placement, score: self.score(model, *columns, placement) })
            .max_by(preference)
    }

    /// The network's output for the board that `placement` leaves, plus the bonus for its lines.
    pub(crate) fn score(
        &mut self,
        model: &ModelEvaluator,
        mut columns: Columns,
        placement: Placement,
    ) -> f64 {
        let _span = Phase::Network.enter();
        let rows = model.rules().height() as u32;
        with_simd!(model.backend(), simd => {
            let lines = columns.place(placement).lines;
            self.forward(&Self::inputs(&columns, rows)) + java_bonus(lines)
        })
    }

    #[inline(always)]
    fn forward(&mut self, inputs: &[f64]) -> f64 {
        let [from, to] = &mut self.buffers;
        to.clear();
        to.extend_from_slice(inputs);
        for (biases, weights) in &self.layers {
            std::mem::swap(from, to);
            to.clear();
            to.extend_from_slice(biases);
            // No input is negative, so skipping all that are not positive is the ReLU.
            for (&input, weights) in from.iter().zip(weights.chunks_exact(biases.len())) {
                if input > 0.0 {
                    for (sum, weight) in to.iter_mut().zip(weights) {
                        *sum += input * weight;
                    }
                }
            }
        }
        to[0]
    }
}
