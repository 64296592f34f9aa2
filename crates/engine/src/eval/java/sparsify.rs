//! Rewrites one of the original Java program's networks so that most of its first layer is zero on most boards.
//!
//! `relu(z)` is `z + relu(-z)`. So a unit that is usually on can be negated, which leaves it usually off, and a
//! forward pass skips it. The `z` of all such units reaches the next layer as one linear map of the inputs.

use quadrop_base::Layer;
use quadrop_model::{JAVA_DIVISORS, Network};

/// The reference features of a middling board. Any other would give the same outputs, at another speed.
const USUAL_BOARD: [f64; 8] = [40.0, 3.0, 8.0, 5.0, 0.0, 2.0, 18.0, 3.0];

/// A network with the same outputs, but for rounding.
pub fn sparsify(network: &Network) -> Network {
    let mut network = network.clone();
    let [first, second, ..] = &mut network.layers[..] else { return network };
    let (Layer { weights: units, biases }, width) = (first, USUAL_BOARD.len());
    let count = units.len();
    second.weights.iter_mut().for_each(|row| row.resize(count + width, 0.0));
    for (unit, (weights, bias)) in units.iter_mut().zip(biases.iter_mut()).enumerate() {
        if (0..width).map(|i| weights[i] * USUAL_BOARD[i] / JAVA_DIVISORS[i]).sum::<f64>() + *bias > 0.0 {
            for (row, next_bias) in second.weights.iter_mut().zip(&mut second.biases) {
                (0..width).for_each(|i| row[count + i] += row[unit] * weights[i]);
                *next_bias += row[unit] * *bias;
            }
            weights.iter_mut().chain([bias]).for_each(|number| *number = -*number);
        }
    }
    // No input is negative, so these units pass them on whole.
    units.extend((0..width).map(|unit| (0..width).map(|i| f64::from(i == unit)).collect()));
    biases.resize(count + width, 0.0);
    network
}
