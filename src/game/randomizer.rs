//! Where pieces come from. A sequence depends on its seed alone, never on the player.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rand::distr::{Distribution, Open01};
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};

use super::{Bag, JavaRandom, Mix, Piece};
use crate::error::{Error, invalid, quote};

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
    pub(crate) fn branch(self, purpose: u64) -> Self {
        Self(Random::new(self, !purpose).bits())
    }

    /// The seed of every property test: the environment's `QUADROP_TEST_SEED`, or else 1.
    #[cfg(test)]
    pub(crate) fn for_tests() -> Self {
        let given = std::env::var("QUADROP_TEST_SEED").ok().filter(|seed| !seed.is_empty());
        Self(given.map_or(1, |seed| seed.parse().expect("QUADROP_TEST_SEED must be a whole number")))
    }
}

/// How pieces are drawn.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Model, Piece, Randomizer, Rules, Seed};
///
/// let five_squares = Randomizer::Sequence([Piece::O; 5].into());
/// let mut game = Game::numbered(Rules::classic(20)?, &five_squares, Seed(0), 0);
/// let outcome = game.play(&mut Bot::new(Model::builtin("dt20")?), Limit::NONE);
/// assert_eq!((outcome.pieces, outcome.lines), (5, 2));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Randomizer {
    /// Every piece is equally likely, whatever came before.
    #[default]
    Uniform,
    /// The seven pieces in a random order, again and again.
    Bag,
    /// `new java.util.Random(seed + game).nextInt(7)`.
    Java,
    /// Exactly these pieces. The game stops when they run out.
    Sequence(Arc<[Piece]>),
    /// Independent pieces with these odds.
    Mix(Mix),
}

impl Randomizer {
    /// `uniform`, `bag`, `java`, `sequence` or `mix`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Bag => "bag",
            Self::Java => "java",
            Self::Sequence(_) => "sequence",
            Self::Mix(_) => "mix",
        }
    }

    /// What can come first in a game.
    pub(crate) fn first_bag(&self) -> Bag {
        match self {
            Self::Bag => Bag::FULL,
            Self::Mix(mix) => mix.bag(),
            _ => Bag::ENDLESS,
        }
    }
}

/// Takes `uniform`, `bag`, `java`, or the letters of a [`Mix`].
impl FromStr for Randomizer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.chars().all(|letter| Piece::try_from(letter).is_ok()) && !text.is_empty() {
            return text.parse().map(Self::Mix);
        }
        let mut named = [Self::Uniform, Self::Bag, Self::Java].into_iter();
        named.find(|own| own.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            invalid!("{} is not uniform, bag or java, nor piece letters such as sz or SSZZI", quote(text))
        })
    }
}

/// The name, or the letters of a mix.
impl fmt::Display for Randomizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Mix(mix) = self { mix.fmt(f) } else { f.pad(self.name()) }
    }
}

/// A stream of random numbers that is the same on every machine.
///
/// A seed must keep its pieces, so `rand` serves only where it draws exactly the same. Its ranges and weighted
/// choices sometimes draw again, its shuffle runs the other way and takes several indexes from one draw, and
/// `rand_distr`'s normal is a ziggurat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Stream number `index` of `seed`. No two pairs start from the same state.
    pub(crate) fn new(seed: Seed, index: u64) -> Self {
        let first = SplitMix64::seed_from_u64(seed.0).next_u64();
        let mut rest = SplitMix64::seed_from_u64(first ^ index);
        let words = [rest.next_u64(), first, rest.next_u64(), rest.next_u64()].map(u64::to_le_bytes);
        Self(Xoshiro256PlusPlus::from_seed(std::array::from_fn(|i| words[i / 8][i % 8])))
    }

    #[inline(always)]
    pub(crate) fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number below `bound`, with a bias of at most `bound` in 2^64.
    #[inline(always)]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// A number strictly between 0 and 1.
    pub(crate) fn unit(&mut self) -> f64 {
        Open01.sample(&mut self.0)
    }

    /// A draw from the standard normal distribution.
    pub(crate) fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(self.unit())).sqrt() * libm::cos(std::f64::consts::TAU * self.unit())
    }

    /// An index, drawn in proportion to its weight.
    pub(crate) fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut left = self.unit() * weights.iter().sum::<f64>();
        let reached = |&weight: &f64| {
            left -= weight;
            left < 0.0
        };
        weights.iter().position(reached).unwrap_or(weights.len() - 1)
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    #[inline(always)]
    pub(crate) fn piece(&mut self, bag: Bag) -> Piece {
        if bag == Bag::ENDLESS {
            return Piece::ALL[self.below(7)];
        }
        bag.nth(self.below(bag.len()))
    }
}

/// Deals the pieces of one game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Dealer {
    Random(Random, Bag),
    Java(JavaRandom),
    #[serde(skip)]
    Sequence(Arc<[Piece]>, usize),
}

impl Dealer {
    pub(crate) fn new(randomizer: &Randomizer, seed: Seed, game: u64) -> Self {
        match randomizer {
            Randomizer::Uniform | Randomizer::Bag | Randomizer::Mix(_) => {
                Self::Random(Random::new(seed, game), randomizer.first_bag())
            }
            Randomizer::Java => Self::Java(JavaRandom::new(seed.0.wrapping_add(game))),
            Randomizer::Sequence(pieces) => Self::Sequence(pieces.clone(), 0),
        }
    }

    /// What can be dealt next, as far as a player can know.
    pub(crate) fn bag(&self) -> Bag {
        match self {
            Self::Random(_, bag) => *bag,
            _ => Bag::ENDLESS,
        }
    }
}

impl Iterator for Dealer {
    type Item = Piece;

    #[inline(always)]
    fn next(&mut self) -> Option<Piece> {
        match self {
            Self::Random(random, bag) => {
                let piece = random.piece(*bag);
                *bag = bag.without(piece);
                Some(piece)
            }
            Self::Java(random) => Some(Piece::ALL[random.below_seven()]),
            Self::Sequence(pieces, dealt) => {
                *dealt += 1;
                pieces.get(*dealt - 1).copied()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_is_the_middle_of_the_interval_that_the_top_52_bits_pick() {
        let (mut units, mut bits) = (Random::new(Seed(3), 0), Random::new(Seed(3), 0));
        for _ in 0..1000 {
            assert_eq!(units.unit(), ((bits.bits() >> 12) as f64 + 0.5) / (1_u64 << 52) as f64);
        }
    }
}
