//! The attacks of an opponent who is not there.

use quadrop_base::{Random, Seed};
use serde::{Deserialize, Serialize};

use super::garbage::Garbage;
use crate::{Rules, Streak};

/// Attacks that arrive at random. Each waits for one move, which may cancel it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stream {
    garbage: Garbage,
    random: Random,
}

impl Stream {
    /// The sizes of attacks, all equally likely.
    pub const SIZES: [u32; 12] = [1, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 10];
    /// The most rows a piece that a stream can average.
    pub const MOST: f64 = 3.0;

    pub fn mean_size() -> f64 {
        f64::from(Self::SIZES.iter().sum::<u32>()) / Self::SIZES.len() as f64
    }

    pub fn new(seed: Seed) -> Self {
        Self { garbage: Garbage::new(seed.branch(0)), random: Random::new(seed.branch(1), 0) }
    }

    /// Keeps the rows that wait, and draws all else anew.
    pub fn reseed(&mut self, seed: Seed) {
        self.garbage.reseed(seed.branch(0));
        self.random = Random::new(seed.branch(1), 0);
    }

    pub fn waiting(&self) -> u32 {
        self.garbage.rows()
    }

    /// Follows a move with this attack and the streak that it leaves, and returns the holes of the rows that rise.
    /// `rate` is in rows a piece.
    pub fn answer(&mut self, rules: Rules, attack: u32, streak: &mut Streak, rate: f64) -> Vec<u8> {
        self.garbage.cancel(attack);
        let holes = self.garbage.take_due(rules, 0, streak.combo > 0);
        streak.raise(holes.len());
        if self.random.unit() < rate / Self::mean_size() {
            self.garbage.push(Self::SIZES[self.random.below(Self::SIZES.len())], 0);
        }
        holes
    }
}
