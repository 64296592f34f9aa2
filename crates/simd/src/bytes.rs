//! Vectors of one-byte lanes, and boards as small tables that they look things up in.

use fearless_simd::prelude::*;
use fearless_simd::{i8x32, i8x64, i16x32, u8x16, u8x32, u8x64, u64x4};

use super::{Narrow, Simd, Wide, Words, apart};

/// Sixteen bytes, to be looked up by number.
pub type ByteTable<S> = u8x16<S>;
/// Two such tables, side by side.
pub type Octets<S> = u8x32<S>;

/// `N` lanes of a byte each: 64 where one register holds them, and otherwise 32.
pub trait ByteLanes<S: Simd, const N: usize>:
    SimdInt<S, Element = u8, Block = ByteTable<S>, ByteVector = Self, Array = [u8; N]>
{
    /// Half as many lanes, of twice the size.
    type Words: SimdInt<S, Element = i16>;

    /// The first and the second half of the lanes, read as signed numbers.
    fn signed_words(self) -> [Self::Words; 2];

    /// The entry of this repeated table for each lane's index, which is below 16.
    #[inline(always)]
    fn at(self, indexes: Self) -> Self {
        apart!(self.token(), self.swizzle_dyn_within_blocks(indexes))
    }

    /// All ones in the lanes where a comparison holds, which is -1, and zero in the others.
    #[inline(always)]
    fn ones_where(simd: S, mask: Self::Mask) -> Self {
        apart!(simd, mask.select(Self::splat(simd, u8::MAX), Self::splat(simd, 0)))
    }
}

impl<S: Simd> ByteLanes<S, 32> for u8x32<S> {
    type Words = Words<S>;

    #[inline(always)]
    fn signed_words(self) -> [Words<S>; 2] {
        self.bitcast::<i8x32<S>>().widen().into()
    }
}

impl<S: Simd> ByteLanes<S, 64> for u8x64<S> {
    type Words = i16x32<S>;

    #[inline(always)]
    fn signed_words(self) -> [i16x32<S>; 2] {
        self.bitcast::<i8x64<S>>().widen().into()
    }
}

/// A column in each lane, and `beyond` in the lanes past the board.
#[inline(always)]
pub fn column_lanes<S: Simd>(simd: S, columns: &[u32; 10], beyond: u32) -> Wide<S> {
    let mut lanes = [beyond; 16];
    lanes[..10].copy_from_slice(columns);
    Wide::load_array(simd, lanes)
}

/// Turns ten columns, each with its bottom row in the highest bit, into sixteen rows.
#[inline(always)]
pub fn transpose<S: Simd>(columns: Narrow<S>) -> Narrow<S> {
    let (left, right) = apart!(columns.simd, row_bytes(columns)).widen();
    left | right << 2
}

/// Sixteen rows of columns 0 to 7, and then sixteen of columns 2 to 9.
#[inline(always)]
pub fn row_bytes<S: Simd>(columns: Narrow<S>) -> Octets<S> {
    // Four squares of 8 by 8 cells, with a column in each byte.
    const SQUARES: [u8; 32] = {
        let (mut bytes, mut i) = ([0; 32], 0);
        while i < 32 {
            bytes[i] = (2 * (i % 8 + i / 16 * 2) + 1 - i / 8 % 2) as u8;
            i += 1;
        }
        bytes
    };
    let mut squares: u64x4<S> =
        columns.to_bytes().swizzle_dyn(Octets::load_array(columns.simd, SQUARES)).bitcast();
    // Three exchanges of blocks transpose each square.
    for (distance, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)] {
        let moving = (squares ^ (squares >> distance)) & mask;
        squares ^= moving ^ (moving << distance);
    }
    squares.swap_bytes().to_bytes()
}
