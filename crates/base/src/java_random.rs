//! The random numbers of the original Java program.

use serde::{Deserialize, Serialize};

/// The 48-bit linear congruential generator that the documentation of `java.util.Random` specifies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JavaRandom {
    state: u64,
    spare_gaussian: Option<f64>,
}

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const MASK: u64 = (1 << 48) - 1;

impl JavaRandom {
    pub fn new(seed: u64) -> Self {
        Self { state: (seed ^ MULTIPLIER) & MASK, spare_gaussian: None }
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(0xB) & MASK;
        self.state >> (48 - count)
    }

    /// `nextInt(7)`.
    pub fn below_seven(&mut self) -> usize {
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
    pub fn gaussian(&mut self) -> f64 {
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
