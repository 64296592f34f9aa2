//! The seven pieces.

use std::fmt;

use quadrop_base::error::{Error, invalid, quote};
use serde::{Deserialize, Serialize};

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

quadrop_base::words! {
    Piece: |text: &str| text.trim().parse::<char>().map_err(|_| invalid!("{} is not one piece", quote(text)))?.try_into(),
}
