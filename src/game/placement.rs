//! Where a piece comes to rest, and the keys that take it there.

use serde::Serialize;
use smallvec::SmallVec;

use super::{Piece, Shape, WIDTH};

/// A piece at rest. [`Rules::placements`](super::Rules::placements) lists the legal ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(4))]
pub struct Placement {
    pub(crate) piece: Piece,
    pub(crate) rotation: u8,
    pub(crate) x: u8,
    pub(crate) y: u8,
}

/// A key press.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Key {
    /// A quarter turn clockwise.
    Cw,
    /// One column to the left.
    Left,
    /// One column to the right.
    Right,
    /// Straight down, and lock.
    Drop,
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Placement {
    /// A placement from numbers that nobody has checked, if the rotation exists and fits between the walls.
    pub(crate) fn checked(piece: Piece, rotation: u8, x: u8, y: u8) -> Option<Self> {
        let shape = piece.shapes().get(usize::from(rotation))?;
        (usize::from(x) + usize::from(shape.width) <= WIDTH).then_some(Self { piece, rotation, x, y })
    }

    /// The piece.
    pub fn piece(self) -> Piece {
        self.piece
    }

    /// Quarter turns clockwise. I, S and Z have rotations 0 and 1, and O has only 0.
    pub fn rotation(self) -> usize {
        self.rotation.into()
    }

    /// The column of the leftmost cell, 0 at the left wall.
    pub fn x(self) -> usize {
        self.x.into()
    }

    /// The row of the lowest cell, 0 on the floor.
    pub fn y(self) -> usize {
        self.y.into()
    }

    /// The four cells as `[x, y]`, sorted.
    pub fn cells(self) -> [[usize; 2]; 4] {
        let rows = self.shape().rows;
        let mut cells = (0..16)
            .map(|i| (i / 4, i % 4))
            .filter(|&(x, y)| rows[y] >> x & 1 == 1)
            .map(|(x, y)| [self.x() + x, self.y() + y]);
        std::array::from_fn(|_| cells.next().expect("a shape has four cells"))
    }

    /// The keys that make this move: turns, then shifts, then the drop.
    /// The piece's box starts with its left edge in column 3, or in column 4 for the O.
    pub fn keys(self) -> impl Iterator<Item = Key> {
        let shift = self.box_column() - if self.piece == Piece::O { 4 } else { 3 };
        let mut keys = SmallVec::<[Key; 12]>::from_elem(Key::Cw, self.rotation());
        keys.extend((0..shift.abs()).map(|_| if shift < 0 { Key::Left } else { Key::Right }));
        keys.push(Key::Drop);
        keys.into_iter()
    }

    /// The column of the left edge of the rotation's box, which may be outside the wall.
    pub(crate) fn box_column(self) -> i32 {
        i32::from(self.x) - i32::from(self.shape().box_left)
    }

    /// The row of the top of the rotation's box, counted down from the top of a board.
    pub(crate) fn box_row(self, board_height: usize) -> i32 {
        board_height as i32 - i32::from(self.y + self.shape().height + self.shape().box_top)
    }

    #[inline(always)]
    pub(crate) fn shape(self) -> &'static Shape {
        &self.piece.shapes()[self.rotation()]
    }
}
