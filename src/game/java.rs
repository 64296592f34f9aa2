//! How the original Java program, the player that quadrop replaces, drops and deals its pieces.
//! [`Rules::REFERENCE`](super::Rules::REFERENCE) and [`Randomizer::Java`](super::Randomizer::Java) follow it.

use serde::{Deserialize, Serialize};

use super::{Columns, Shape};

/// The row where `shape` rests when its rotation's box starts in the top row of the board and falls until it is
/// blocked. `None` if it is blocked from the start. On a high stack it can start beneath an overhang.
#[inline(always)]
pub(super) fn box_landing(columns: &Columns, shape: &Shape, x: usize, board_height: u8) -> Option<u8> {
    let start = u32::from(board_height - shape.box_top - shape.height);
    (0..=start).rev().take_while(|&y| !columns.collides(shape, x, y)).last().map(|y| y as u8)
}

/// The 48-bit linear congruential generator that the documentation of `java.util.Random` specifies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JavaRandom {
    state: u64,
    spare_gaussian: Option<f64>,
}

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const MASK: u64 = (1 << 48) - 1;

impl JavaRandom {
    pub(crate) fn new(seed: u64) -> Self {
        Self { state: (seed ^ MULTIPLIER) & MASK, spare_gaussian: None }
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(0xB) & MASK;
        self.state >> (48 - count)
    }

    /// `nextInt(7)`.
    pub(crate) fn below_seven(&mut self) -> usize {
        // Draws from the last, incomplete run of seven are thrown away.
        const END: u64 = (1 << 31) / 7 * 7;
        loop {
            let draw = self.bits(31);
            if draw < END {
                return (draw % 7) as usize;
            }
        }
    }

    /// `nextDouble()`.
    fn unit(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1_u64 << 53) as f64
    }

    /// `nextGaussian()`: Marsaglia's polar method, which yields two numbers at a time.
    pub(crate) fn gaussian(&mut self) -> f64 {
        if let Some(spare) = self.spare_gaussian.take() {
            return spare;
        }
        loop {
            let (a, b) = (2.0 * self.unit() - 1.0, 2.0 * self.unit() - 1.0);
            let square = a * a + b * b;
            if square < 1.0 && square != 0.0 {
                let factor = (-2.0 * libm::log(square) / square).sqrt();
                self.spare_gaussian = Some(b * factor);
                return a * factor;
            }
        }
    }
}
