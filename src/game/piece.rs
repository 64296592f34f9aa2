//! The seven pieces, and what a 7-bag still holds.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, invalid, quote};

/// A tetromino.
///
/// ```
/// use quadrop::Piece;
///
/// assert_eq!(Piece::try_from('t')?, Piece::T);
/// assert_eq!(String::from_iter(Piece::ALL.map(Piece::letter)), "IOTSZJL");
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "char", into = "char")]
#[allow(missing_docs, reason = "each letter draws its piece")]
pub enum Piece {
    I,
    O,
    T,
    S,
    Z,
    J,
    L,
}

impl Piece {
    /// Every piece, in the order that the randomizers number them.
    pub const ALL: [Self; 7] = [Self::I, Self::O, Self::T, Self::S, Self::Z, Self::J, Self::L];

    /// The piece's capital letter.
    pub const fn letter(self) -> char {
        b"IOTSZJL"[self as usize] as char
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
    }
}

impl From<Piece> for char {
    fn from(piece: Piece) -> Self {
        piece.letter()
    }
}

/// Takes a piece's letter in either case.
impl TryFrom<char> for Piece {
    type Error = Error;

    fn try_from(letter: char) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|piece| piece.letter() == letter.to_ascii_uppercase()).ok_or_else(|| {
            invalid!("{} is not a piece; the pieces are I, O, T, S, Z, J and L", quote(&letter.to_string()))
        })
    }
}

/// The pieces that can come next, each as likely as the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bag {
    /// Bit n stands for piece n. Never empty.
    left: u8,
    /// Whether a drawn piece stays out until the bag is empty.
    depletes: bool,
}

impl Bag {
    /// Any piece can always come next.
    pub(crate) const ENDLESS: Self = Self { left: 0x7f, depletes: false };
    /// A new 7-bag.
    pub(crate) const FULL: Self = Self { left: 0x7f, depletes: true };

    /// A 7-bag with these pieces left. An empty one is refilled.
    pub(crate) fn holding(pieces: &[Piece]) -> Self {
        Piece::ALL.into_iter().filter(|piece| !pieces.contains(piece)).fold(Self::FULL, Self::without)
    }

    /// The bag as it was before `piece` was drawn.
    pub(crate) fn before(self, piece: Piece) -> Self {
        let others = if self == Self::FULL { 0 } else { self.left };
        Self { left: others | 1 << piece as u8, ..self }
    }

    pub(crate) fn pieces(self) -> impl Iterator<Item = Piece> {
        Piece::ALL.into_iter().filter(move |&piece| self.holds(piece))
    }

    pub(crate) fn holds(self, piece: Piece) -> bool {
        self.left >> piece as u8 & 1 == 1
    }

    pub(crate) fn len(self) -> usize {
        self.left.count_ones() as usize
    }

    /// The bag once `piece` is drawn.
    pub(crate) fn without(self, piece: Piece) -> Self {
        match self.left & !(1 << piece as u8) {
            _ if !self.depletes => self,
            0 => Self::FULL,
            left => Self { left, ..self },
        }
    }
}
