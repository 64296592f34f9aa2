//! Where pieces come from. A sequence depends on its seed alone, never on the player.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use quadrop_base::error::{Error, invalid, quote};
use quadrop_base::{JavaRandom, Random, Seed};
use serde::{Deserialize, Serialize};

use super::{Bag, Mix, Piece};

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
    #[doc(hidden)]
    pub fn first_bag(&self) -> Bag {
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

/// Deals the pieces of one game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Dealer {
    Random(Random, Bag),
    Java(JavaRandom),
    #[serde(skip)]
    Sequence(Arc<[Piece]>, usize),
}

impl Dealer {
    pub fn new(randomizer: &Randomizer, seed: Seed, game: u64) -> Self {
        match randomizer {
            Randomizer::Uniform | Randomizer::Bag | Randomizer::Mix(_) => {
                Self::Random(Random::new(seed, game), randomizer.first_bag())
            }
            Randomizer::Java => Self::Java(JavaRandom::new(seed.0.wrapping_add(game))),
            Randomizer::Sequence(pieces) => Self::Sequence(pieces.clone(), 0),
        }
    }

    /// What can be dealt next, as far as a player can know.
    pub fn bag(&self) -> Bag {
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
                let piece = bag.draw(random);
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

quadrop_base::words! { Randomizer: str::parse, }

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
