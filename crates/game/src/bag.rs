//! What can come next, and with what odds.

use std::fmt;
use std::str::FromStr;

use quadrop_base::Random;
use quadrop_base::error::{Error, ensure};
use serde::{Deserialize, Serialize};

use super::{Piece, Randomizer};

/// The most letters in a [`Mix`].
const MAX_LETTERS: usize = 100;

/// The odds of independent pieces, written as their letters with repeats. `sz` is SZ-Tetris.
///
/// ```
/// use quadrop::game::Mix;
/// use quadrop::Piece;
///
/// let mix: Mix = "SSZZI".parse()?;
/// assert_eq!((mix.chance(Piece::S), mix.chance(Piece::T)), (0.4, 0.0));
/// assert_eq!("ZZSS".parse::<Mix>()?.to_string(), "sz");
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mix(Bag);

impl Mix {
    /// Every piece is equally likely.
    #[doc(hidden)]
    pub const EVEN: Self = Self(Bag::ENDLESS);

    #[doc(hidden)]
    pub fn bag(self) -> Bag {
        self.0
    }

    /// `None` for the even mix, which commands and files leave unsaid.
    #[doc(hidden)]
    pub fn if_uneven(self) -> Option<Self> {
        (self != Self::EVEN).then_some(self)
    }

    #[doc(hidden)]
    pub fn randomizer(self) -> Randomizer {
        self.if_uneven().map_or(Randomizer::Uniform, Randomizer::Mix)
    }

    /// Whether a board is as good as its mirror image.
    #[doc(hidden)]
    pub fn is_symmetric(self) -> bool {
        self.0.count(Piece::S) == self.0.count(Piece::Z) && self.0.count(Piece::J) == self.0.count(Piece::L)
    }

    /// The chance that a piece is this one.
    pub fn chance(self, piece: Piece) -> f64 {
        self.0.count(piece) as f64 / self.0.len() as f64
    }
}

/// Takes from 1 to 100 letters, in any order and case. Equal odds make equal mixes, which deal the same pieces.
impl FromStr for Mix {
    type Err = Error;

    fn from_str(letters: &str) -> Result<Self, Error> {
        let pieces = letters.chars().map(Piece::try_from).collect::<Result<Vec<_>, _>>()?;
        let length = pieces.len();
        ensure!(
            (1..=MAX_LETTERS).contains(&length),
            "a mix has from 1 to {MAX_LETTERS} letters, not {length}"
        );
        let counts = Piece::ALL.map(|piece| pieces.iter().filter(|&&other| other == piece).count());
        let divisor = (1..=length).rfind(|n| counts.iter().all(|count| count % n == 0)).unwrap_or(1);
        Ok(Self(Bag(counts.iter().rev().fold(0, |bag, count| bag << 8 | (count / divisor) as u64))))
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.contents().map(|piece| piece.letter().to_ascii_lowercase()).collect::<String>())
    }
}

/// The pieces that the next is drawn from, which are never none. Byte n counts those of piece n. The last byte is
/// 1 if a drawn piece stays out until the bag is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bag(u64);

const ONE_OF_EACH: u64 = 0x01_0101_0101_0101;
const DEPLETES: u64 = 1 << 56;

impl Bag {
    /// Any piece can always come next.
    pub const ENDLESS: Self = Self(ONE_OF_EACH);
    /// A new 7-bag.
    pub const FULL: Self = Self(ONE_OF_EACH | DEPLETES);

    /// A 7-bag with these pieces left. An empty one is refilled.
    pub fn holding(pieces: &[Piece]) -> Self {
        Piece::ALL.into_iter().filter(|piece| !pieces.contains(piece)).fold(Self::FULL, Self::without)
    }

    /// The bag as it was before `piece` was drawn.
    pub(crate) fn before(self, piece: Piece) -> Self {
        match self {
            _ if !self.depletes() => self,
            Self::FULL => Self(DEPLETES | one(piece)),
            _ => Self(self.0 | one(piece)),
        }
    }

    /// The bag once `piece` is drawn.
    #[inline(always)]
    pub fn without(self, piece: Piece) -> Self {
        match self.0 & !one(piece) {
            _ if !self.depletes() => self,
            DEPLETES => Self::FULL,
            left => Self(left),
        }
    }

    /// Whether a piece that is drawn is gone until the bag refills.
    #[inline(always)]
    pub fn depletes(self) -> bool {
        self.0 >= DEPLETES
    }

    /// Each piece that can come, once.
    pub fn pieces(self) -> impl Iterator<Item = Piece> {
        Piece::ALL.into_iter().filter(move |&piece| self.holds(piece))
    }

    /// Each piece as often as the bag holds it, so that all are equally likely.
    pub fn contents(self) -> impl Iterator<Item = Piece> {
        Piece::ALL.into_iter().flat_map(move |piece| std::iter::repeat_n(piece, self.count(piece)))
    }

    /// One of its pieces, at random.
    #[inline(always)]
    pub fn draw(self, random: &mut Random) -> Piece {
        if self == Self::ENDLESS {
            return Piece::ALL[random.below(7)];
        }
        self.nth(random.below(self.len()))
    }

    /// Piece number `index` of [`Self::contents`].
    #[inline(always)]
    pub fn nth(self, index: usize) -> Piece {
        if self.has_one_of_each() {
            return Piece::ALL[index];
        }
        let running_totals = self.0.wrapping_mul(ONE_OF_EACH).to_le_bytes();
        Piece::ALL[running_totals[..6].iter().filter(|&&total| usize::from(total) <= index).count()]
    }

    #[inline(always)]
    pub fn count(self, piece: Piece) -> usize {
        usize::from(self.0.to_le_bytes()[piece as usize])
    }

    /// How many it holds of each piece, and then a zero.
    #[inline(always)]
    pub fn counts(self) -> [u8; 8] {
        (self.0 & !DEPLETES).to_le_bytes()
    }

    #[inline(always)]
    pub fn holds(self, piece: Piece) -> bool {
        self.count(piece) > 0
    }

    #[inline(always)]
    pub fn has_one_of_each(self) -> bool {
        self.0 & !DEPLETES == ONE_OF_EACH
    }

    /// How many pieces it holds, with repeats.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "an empty bag refills at once")]
    pub fn len(self) -> usize {
        usize::from(self.0.wrapping_mul(ONE_OF_EACH).to_le_bytes()[6])
    }
}

#[inline(always)]
fn one(piece: Piece) -> u64 {
    1 << (8 * piece as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draw_picks_from_the_contents() {
        let mixes = ["l", "sz", "SSZZI", "iotszjll", &format!("i{}", "l".repeat(99))];
        let bags = mixes.map(|letters| letters.parse::<Mix>().unwrap().0);
        for bag in bags.into_iter().chain([Bag::ENDLESS, Bag::FULL, Bag::FULL.without(Piece::T)]) {
            assert!((0..bag.len()).map(|index| bag.nth(index)).eq(bag.contents()), "{bag:?}");
            assert!(bag.pieces().all(|piece| bag.without(piece).before(piece) == bag), "{bag:?}");
        }
    }

    #[test]
    fn a_mix_of_nothing_or_too_much_is_refused() {
        for (letters, cause) in [("", "not 0"), (&"s".repeat(101), "not 101"), ("sx", "is not a piece")] {
            assert!(letters.parse::<Mix>().unwrap_err().to_string().contains(cause));
        }
    }
}
