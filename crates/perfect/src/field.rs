//! The cells that are still to be filled, in one word.
//!
//! The word holds ten columns, each with its bottom row in its lowest bit and with spare rows on top. A piece turns in
//! those, and they take the carries of sums over all columns at once.

use std::hash::Hash;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use quadrop_game::{Board, WIDTH};

pub(crate) trait Word:
    Copy
    + Default
    + Eq
    + Hash
    + From<u64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The most rows of a field.
    const LINES: u32;
    /// The bits of a column.
    const STRIDE: u32;
    const BITS: u32;
    const ZERO: Self;
    /// The bottom row.
    const FLOOR: Self;

    fn low(self) -> u64;
    fn times(self, other: Self) -> Self;
    fn rotated(self, left: u32) -> Self;
    fn first(self) -> u32;
    fn count(self) -> u32;

    /// Every column alike.
    #[inline(always)]
    fn repeat(column: u64) -> Self {
        Self::FLOOR.times(column.into())
    }

    /// The lowest `count` rows.
    #[inline(always)]
    fn rows(count: u32) -> Self {
        (Self::FLOOR << count) - Self::FLOOR
    }

    /// The leftmost `count` columns.
    #[inline(always)]
    fn columns(count: u32) -> Self {
        (Self::from(1) << (count * Self::STRIDE)) - Self::from(1)
    }
}

macro_rules! word {
    ($word:ty, $lines:literal, $stride:literal) => {
        impl Word for $word {
            const LINES: u32 = $lines;
            const STRIDE: u32 = $stride;
            const BITS: u32 = <$word>::BITS;
            const ZERO: Self = 0;
            const FLOOR: Self = ((1 << (WIDTH * $stride)) - 1) / ((1 << $stride) - 1);

            #[inline(always)]
            fn low(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn rotated(self, left: u32) -> Self {
                self.rotate_left(left)
            }

            #[inline(always)]
            fn first(self) -> u32 {
                self.trailing_zeros()
            }

            #[inline(always)]
            fn count(self) -> u32 {
                self.count_ones()
            }
        }
    };
}

word!(u64, 4, 6);
word!(u128, 8, 12);

/// The empty cells of the rows that must still be cleared. Each of those rows has one, so they give the height too.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Field<W>(pub W);

impl<W: Word> Field<W> {
    pub(crate) fn of(board: &Board, lines: usize) -> Self {
        let cells = (0..lines).flat_map(|y| (0..WIDTH).map(move |x| (x, y)));
        let bit = |(x, y)| W::from(u64::from(!board.is_filled(x, y))) << (x as u32 * W::STRIDE + y as u32);
        Self(cells.map(bit).fold(W::ZERO, W::bitor))
    }

    /// A bit for each row that has an empty cell.
    #[inline(always)]
    pub(crate) fn open_rows(self) -> u64 {
        let five = (self.0 | self.0 >> (5 * W::STRIDE)).low();
        let three = five | five >> (2 * W::STRIDE);
        (three | three >> W::STRIDE | three >> (2 * W::STRIDE)) & ((1 << W::LINES) - 1)
    }

    /// Fills some cells, and clears the rows that are then full.
    #[inline(always)]
    pub(crate) fn place(self, cells: W) -> Self {
        let mut empty = self.0 ^ cells;
        let mut rows = Self(empty).open_rows();
        while rows & (rows + 1) != 0 {
            let below = rows & !(rows + 1);
            let kept = empty & W::repeat(below);
            (empty, rows) = (kept | (empty ^ kept) >> 1, below | (rows ^ below) >> 1);
        }
        Self(empty)
    }

    /// Whether some wall has no multiple of four cells to its left. Two columns have a wall between them if no row is
    /// empty in both, and no clear can change that.
    #[inline(always)]
    pub(crate) fn is_split_badly(self) -> bool {
        let empty = self.0;
        let is_joined = ((empty & empty >> W::STRIDE) + W::rows(W::LINES)) >> W::LINES;
        let pairs = empty - (empty >> 1 & W::repeat(0x55 & ((1 << W::LINES) - 1)));
        let counts = (0..W::LINES / 2).fold(W::ZERO, |sum, pair| sum + (pairs >> (2 * pair) & W::rows(2)));
        // The product has, in each column, the sum of those up to it.
        let sums = counts.times(W::FLOOR);
        (sums | sums >> 1) & W::FLOOR & !is_joined != W::ZERO
    }

    /// Lower for a field that is more likely to be cleared. The weights only order moves, and were fitted to the nodes
    /// of four-line clears.
    #[inline(always)]
    pub(crate) fn roughness(self) -> u32 {
        let (empty, rows) = (self.0, self.open_rows());
        let row_ends = empty & !(empty >> W::STRIDE);
        let wells = row_ends & !(empty << W::STRIDE);
        let roofs = empty & (W::repeat(rows) ^ empty) >> 1;
        let floors = empty & !(empty << 1);
        10 * row_ends.count()
            + 6 * roofs.count()
            + 5 * floors.count()
            + 3 * (wells.count() + rows.trailing_ones())
    }
}
