//! The Adam optimiser of Kingma and Ba (2015).

use serde::{Deserialize, Serialize};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;

/// Parameters, and the running moments of their gradients.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adam {
    pub parameters: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    /// How much of each moment comes from gradients, and not from its start at zero.
    filled: [f32; 2],
}

impl Adam {
    pub fn new(parameters: Vec<f32>) -> Self {
        let zeros = vec![0.0; parameters.len()];
        Self { parameters, means: zeros.clone(), squares: zeros, filled: [0.0; 2] }
    }

    /// Moves the parameters against the gradient.
    pub fn descend(&mut self, gradient: &[f32], rate: f32) {
        self.filled[0] += (1.0 - MEAN_DECAY) * (1.0 - self.filled[0]);
        self.filled[1] += (1.0 - SQUARE_DECAY) * (1.0 - self.filled[1]);
        let rate = rate * self.filled[1].sqrt() / self.filled[0];
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((parameter, (mean, square)), &slope) in self.parameters.iter_mut().zip(moments).zip(gradient) {
            // The small terms keep a dead unit's moments out of the slow subnormal range.
            *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope + 1e-30;
            *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * slope * slope + 1e-30;
            *parameter -= rate * *mean / (square.sqrt() + 1e-8);
        }
    }
}
