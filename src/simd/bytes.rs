//! Vectors of 32 one-byte lanes, and the small tables that they look things up in.

use fearless_simd::prelude::*;
use fearless_simd::{i8x32, mask8x32, u8x32, u32x16, u64x4};

use super::{Bits, Narrow, Words};

/// Lanes in a vector of bytes.
pub(crate) const BYTE_LANES: usize = 32;

/// A byte in each lane. A table is sixteen entries, repeated in both halves.
pub(crate) type Octets<S> = u8x32<S>;

/// All ones in the lanes where a comparison holds, which is -1, and zero in the others.
#[inline(always)]
pub(crate) fn ones_where<S: Simd>(simd: S, mask: mask8x32<S>) -> Octets<S> {
    mask.select(Octets::splat(simd, u8::MAX), Octets::splat(simd, 0))
}

/// The first and the last sixteen lanes, read as signed numbers.
#[inline(always)]
pub(crate) fn signed_words<S: Simd>(bytes: Octets<S>) -> [Words<S>; 2] {
    let (low, high) = bytes.bitcast::<i8x32<S>>().widen();
    [low, high]
}

/// The lowest 16 rows of a board, as tables.
pub(crate) struct Tables<S: Simd> {
    /// By column. The entries past the board are walls, 16 high.
    pub heights: Octets<S>,
    /// By row: a mask of columns 0 to 7, and one of columns 2 to 9.
    pub rows: [Octets<S>; 2],
}

impl<S: Simd> Tables<S> {
    /// Each of the ten columns has its bottom row in the highest bit.
    #[inline(always)]
    pub(crate) fn new(simd: S, columns: &[u32; 10]) -> Self {
        let mut walled = [u32::MAX; 16];
        walled[..10].copy_from_slice(columns);
        let (low, high) = (u32x16::load_array(simd, walled) >> 16).split();
        let columns: Narrow<S> = low.relaxed_narrow(high);
        let heights = columns.and_below().count().bitcast::<Narrow<S>>();

        // Four squares of 8 by 8 cells, with a column in each byte.
        const SQUARES: [u8; BYTE_LANES] = {
            let (mut bytes, mut i) = ([0; BYTE_LANES], 0);
            while i < BYTE_LANES {
                bytes[i] = (2 * (i % 8 + i / 16 * 2) + 1 - i / 8 % 2) as u8;
                i += 1;
            }
            bytes
        };
        let mut squares: u64x4<S> =
            columns.to_bytes().swizzle_dyn(Octets::load_array(simd, SQUARES)).bitcast();
        // Three exchanges of blocks transpose each square.
        for (distance, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)] {
            let moving = (squares ^ (squares >> distance)) & mask;
            squares ^= moving ^ (moving << distance);
        }
        let (left, right) = squares.swap_bytes().to_bytes().split();
        Self { heights: heights.relaxed_narrow(heights), rows: [left.combine(left), right.combine(right)] }
    }
}
