//! A convolutional network on the raw board, as plain numbers.

use quadrop_base::Layer;
use quadrop_base::error::{Result, ensure};

use super::{Network, View};
use crate::{MAX_HEIGHT, WIDTH};

/// Cells in the 3 by 3 patch that the first layer sees around each cell.
pub const PATCH: usize = 9;

/// Four layers with ReLU between them: a 3×3 convolution, a convolution one whole row wide, and two
/// dense layers. The output is a board's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Cnn {
    /// The rows that it sees.
    pub height: usize,
    pub layers: [Layer; 4],
}

impl Cnn {
    /// The inputs and the units of each layer, from the sizes of the first three.
    pub fn shapes(height: usize, [cell, row, dense]: [usize; 3]) -> [(usize, usize); 4] {
        [(PATCH, cell), (WIDTH * cell, row), (height * row, dense), (dense, 1)]
    }

    pub fn new(height: usize, layers: Vec<Layer>) -> Result<Self> {
        ensure!(
            (4..=MAX_HEIGHT).contains(&height),
            "a CNN's height must be from 4 to {MAX_HEIGHT}, not {height}"
        );
        ensure!(layers.len() == 4, "a CNN has 4 layers, and this has {}", layers.len());
        let cnn = Self { height, layers: std::array::from_fn(|i| layers[i].clone()) };
        Network::check_hidden_sizes(&cnn.sizes())?;
        let mut reach = 1.0;
        for (number, (layer, (inputs, units))) in
            (1..).zip(layers.iter().zip(Self::shapes(height, cnn.sizes())))
        {
            layer.check(number, inputs)?;
            ensure!(
                layer.biases.len() == units,
                "the last layer has {} units, and it must have 1",
                layer.biases.len()
            );
            reach = layer.magnitudes(&vec![reach; inputs]).into_iter().fold(0.0, f64::max);
            Network::check_reach(reach)?;
        }
        Ok(cnn)
    }

    pub fn sizes(&self) -> [usize; 3] {
        std::array::from_fn(|i| self.layers[i].biases.len())
    }

    /// It cannot see above its top row, so it keeps room there for a whole piece.
    pub fn view(&self) -> View {
        View { height: self.height as u32, depth: self.height as u32 - 4 }
    }
}
