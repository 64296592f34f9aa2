//! Where a piece comes to rest.

use super::{Piece, Shape, WIDTH};

/// A piece at rest. [`Rules::placements`](super::Rules::placements) lists the legal ones.
///
/// ```
/// use quadrop::{Board, Piece, Rules};
///
/// let rightmost = Rules::classic(20)?.placements(&Board::default(), Piece::O).last().unwrap();
/// assert_eq!((rightmost.x(), rightmost.y()), (8, 0));
/// assert_eq!(rightmost.cells(), [[8, 0], [8, 1], [9, 0], [9, 1]]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(4))]
pub struct Placement {
    #[doc(hidden)]
    pub piece: Piece,
    #[doc(hidden)]
    pub rotation: u8,
    #[doc(hidden)]
    pub x: u8,
    #[doc(hidden)]
    pub y: u8,
}

impl Placement {
    /// A placement from numbers that nobody has checked, if the rotation exists and fits between the walls.
    #[doc(hidden)]
    pub fn checked(piece: Piece, rotation: u8, x: u8, y: u8) -> Option<Self> {
        let shape = piece.shapes().get(usize::from(rotation))?;
        (usize::from(x) + usize::from(shape.width) <= WIDTH).then_some(Self { piece, rotation, x, y })
    }

    /// The piece.
    pub fn piece(self) -> Piece {
        self.piece
    }

    /// Quarter turns clockwise. I, S and Z have rotations 0 and 1, and O has only 0.
    #[inline]
    pub fn rotation(self) -> usize {
        self.rotation.into()
    }

    /// The column of the leftmost cell, 0 at the left wall.
    #[inline]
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

    /// Twice the height of the piece's middle.
    #[inline(always)]
    #[doc(hidden)]
    pub fn landing_height(self) -> u8 {
        2 * self.y + self.shape().height - 1
    }

    /// Among moves of equal value, the first in this order wins.
    #[inline(always)]
    #[doc(hidden)]
    pub fn order(self) -> u32 {
        u32::from_be_bytes([self.rotation, self.x, self.y, self.piece as u8])
    }

    /// Undoes [`Self::order`].
    #[doc(hidden)]
    pub fn from_order(order: u32) -> Self {
        let [rotation, x, y, piece] = order.to_be_bytes();
        Self { piece: Piece::ALL[usize::from(piece)], rotation, x, y }
    }

    /// The column of the left edge of the rotation's box, which may be outside the wall.
    #[doc(hidden)]
    pub fn box_column(self) -> i32 {
        i32::from(self.x) - i32::from(self.shape().box_left)
    }

    /// The row of the top of the rotation's box, counted down from the top of a board.
    #[doc(hidden)]
    pub fn box_row(self, board_height: usize) -> i32 {
        board_height as i32 - i32::from(self.y + self.shape().height + self.shape().box_top)
    }

    #[inline(always)]
    #[doc(hidden)]
    pub const fn shape(self) -> &'static Shape {
        &self.piece.shapes()[self.rotation as usize]
    }
}
