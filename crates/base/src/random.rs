//! Seeds, and the streams of random numbers that they fix.

use rand::distr::{Distribution, Open01};
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};

/// Fixes the pieces of a whole batch of games.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Model, Rules, Seed};
///
/// let mut bot = Bot::new(Model::builtin("dt20")?);
/// let mut play = |seed| Game::new(Rules::default(), seed).play(&mut bot, Limit::pieces(50));
/// assert_eq!(play(Seed(7)), play(Seed(7)));
/// assert_ne!(play(Seed(7)), play(Seed(8)));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// An unrelated seed for each `purpose`.
    #[doc(hidden)]
    pub fn branch(self, purpose: u64) -> Self {
        Self(Random::new(self, !purpose).bits())
    }

    /// The seed of every property test: the environment's `QUADROP_TEST_SEED`, or else 1.
    #[doc(hidden)]
    pub fn for_tests() -> Self {
        let given = std::env::var("QUADROP_TEST_SEED").ok().filter(|seed| !seed.is_empty());
        Self(given.map_or(1, |seed| seed.parse().expect("QUADROP_TEST_SEED must be a whole number")))
    }
}

/// A stream of random numbers that is the same on every machine.
///
/// A seed must keep its pieces, so `rand` serves only where it draws exactly the same. Its ranges and weighted
/// choices sometimes draw again, its shuffle runs the other way and takes several indexes from one draw, and
/// `rand_distr`'s normal is a ziggurat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Stream number `index` of `seed`. No two pairs start from the same state.
    pub fn new(seed: Seed, index: u64) -> Self {
        let first = SplitMix64::seed_from_u64(seed.0).next_u64();
        let mut rest = SplitMix64::seed_from_u64(first ^ index);
        let words = [rest.next_u64(), first, rest.next_u64(), rest.next_u64()].map(u64::to_le_bytes);
        Self(Xoshiro256PlusPlus::from_seed(std::array::from_fn(|i| words[i / 8][i % 8])))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number below `bound`, with a bias of at most `bound` in 2^64.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// A number strictly between 0 and 1.
    pub fn unit(&mut self) -> f64 {
        Open01.sample(&mut self.0)
    }

    /// A draw from the standard normal distribution.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(self.unit())).sqrt() * libm::cos(std::f64::consts::TAU * self.unit())
    }

    /// An index, drawn in proportion to its weight.
    pub fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut left = self.unit() * weights.iter().sum::<f64>();
        let reached = |&weight: &f64| {
            left -= weight;
            left < 0.0
        };
        weights.iter().position(reached).unwrap_or(weights.len() - 1)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
