//! Vectors of 16 lanes, a board in each, on every back end.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i16x16, i16x32, i32x16, u8x16, u8x32, u8x64, u16x16, u32x16};

use super::{Simd, apart};

/// Boards in a vector. Narrower instruction sets use several registers for one vector.
pub const LANES: usize = 16;

/// A small integer in each lane.
pub type Words<S> = i16x16<S>;
/// A column of at most 16 rows in each lane.
pub type Narrow<S> = u16x16<S>;
/// A column of at most 32 rows in each lane.
pub type Wide<S> = u32x16<S>;

/// Whether one register holds sixteen 32-bit lanes.
#[inline(always)]
pub const fn has_wide_registers<S: Simd>() -> bool {
    <S::f32s as SimdBase<S>>::LEN >= LANES
}

/// Starts a value on a cache line, so that no vector load straddles two.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);

/// Makes the compiler align the calling function's stack, where it spills vectors.
#[inline(always)]
pub fn align_stack() {
    std::hint::black_box(&mut Aligned(0_u8));
}

/// One column of a board in each lane, with the bottom row in the highest bit.
pub trait Bits<S: Simd>: SimdInt<S> {
    /// How many rows a lane holds.
    const ROWS: u32;

    /// The same column in every lane. Rows past [`Self::ROWS`] are dropped.
    fn column(simd: S, column: u32) -> Self;

    /// Four rows from a table, the lowest in bit 3.
    fn nibbles(simd: S, nibbles: &[u16; LANES]) -> Self;

    /// The factor that moves [`Self::nibbles`] up to row `y`.
    fn lift(y: Words<S>) -> Self;

    /// Rows `y` to `y + 3` as a nibble, the lowest in bit 3. Undoes [`Self::lift`].
    fn nibble_at(self, y: Words<S>) -> Words<S>;

    /// The set bits of each lane, summed over `vectors`.
    fn count_all<const N: usize>(vectors: [Self; N]) -> Words<S>;

    #[inline(always)]
    fn count(self) -> Words<S> {
        Self::count_all([self])
    }

    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self::column(simd, 0)
    }

    /// Every cell at or below the highest of these.
    #[inline(always)]
    fn and_below(self) -> Self {
        apart!(self.token(), self | (Self::zero(self.token()) - self))
    }

    /// Every cell at or above the lowest of these.
    #[inline(always)]
    fn and_above(mut self) -> Self {
        apart!(self.token(), {
            for step in 0..Self::ROWS.ilog2() {
                self |= self >> (1 << step);
            }
            self
        })
    }

    #[inline(always)]
    fn any(self) -> bool {
        apart!(self.token(), self.simd_eq(Self::zero(self.token())).any_false())
    }
}

impl<S: Simd> Bits<S> for Narrow<S> {
    const ROWS: u32 = 16;

    #[inline(always)]
    fn column(simd: S, column: u32) -> Self {
        Self::splat(simd, (column >> 16) as u16)
    }

    #[inline(always)]
    fn nibbles(simd: S, nibbles: &[u16; LANES]) -> Self {
        Self::load_array_ref(simd, nibbles)
    }

    /// Most instruction sets cannot shift 16-bit lanes by different amounts, so this looks up
    /// both bytes of `1 << (12 - y)`.
    #[inline(always)]
    fn lift(y: Words<S>) -> Self {
        let low = lookup([0, 0, 0, 0, 0, 128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0], y);
        let high = lookup([16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], y);
        (low | (high << 8)).bitcast()
    }

    #[inline(always)]
    fn nibble_at(self, y: Words<S>) -> Words<S> {
        let low = lookup([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], y);
        let high = lookup([0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 0, 0, 0], y);
        ((self * (low | (high << 8)).bitcast::<Self>()) >> 12).bitcast()
    }

    /// Bytes are counted apart, and a lane's two bytes are added once at the end.
    #[inline(always)]
    fn count_all<const N: usize>(vectors: [Self; N]) -> Words<S> {
        const { assert!(N * 8 <= u8::MAX as usize) };
        apart!(vectors[0].simd, {
            let mut bytes = u8x32::splat(vectors[0].simd, 0);
            for vector in vectors {
                bytes += vector.to_bytes().count_ones();
            }
            bytes.pairwise_widening_add().bitcast()
        })
    }
}

impl<S: Simd> Bits<S> for Wide<S> {
    const ROWS: u32 = 32;

    #[inline(always)]
    fn column(simd: S, column: u32) -> Self {
        Self::splat(simd, column)
    }

    #[inline(always)]
    fn nibbles(simd: S, nibbles: &[u16; LANES]) -> Self {
        let (low, high) = u16x16::load_array_ref(simd, nibbles).widen();
        low.combine(high)
    }

    #[inline(always)]
    fn lift(y: Words<S>) -> Self {
        let (low, high) = y.bitcast::<u16x16<S>>().widen();
        Self::splat(y.simd, 1 << 28) >> low.combine(high)
    }

    #[inline(always)]
    fn nibble_at(self, y: Words<S>) -> Words<S> {
        let (low, high) = y.bitcast::<u16x16<S>>().widen();
        let (low, high) = ((self << low.combine(high)) >> 28).split();
        low.narrow(high).bitcast()
    }

    #[inline(always)]
    fn count_all<const N: usize>(vectors: [Self; N]) -> Words<S> {
        const { assert!(N * 8 <= u8::MAX as usize) };
        apart!(vectors[0].simd, {
            let mut bytes = u8x64::splat(vectors[0].simd, 0);
            for vector in vectors {
                bytes += vector.to_bytes().count_ones();
            }
            let (low, high) = bytes.pairwise_widening_add().pairwise_widening_add().split();
            low.narrow(high).bitcast()
        })
    }
}

/// `table[index]` in each lane. Indexes are below 16, and `table[15]` must be 0: it fills the high bytes.
#[inline(always)]
pub fn lookup<S: Simd>(table: [u8; 16], index: Words<S>) -> Words<S> {
    let table = u8x32::block_splat(u8x16::load_array(index.simd, table));
    apart!(index.simd, table.swizzle_dyn_within_blocks((index | 0x0f00).to_bytes()).bitcast())
}

/// The same in one step less, where `table[0]` is 0 and fills the high bytes.
#[inline(always)]
pub fn small_lookup<S: Simd>(table: [u8; 16], index: Narrow<S>) -> Narrow<S> {
    let table = u8x32::block_splat(u8x16::load_array(index.simd, table));
    apart!(index.simd, table.swizzle_dyn_within_blocks(index.to_bytes()).bitcast())
}

/// Packs two words into each 32-bit lane, ready for [`weigh_pair`].
#[inline(always)]
pub fn pair<S: Simd>(a: Words<S>, b: Words<S>) -> i32x16<S> {
    let (low, high) = a.interleave(b);
    low.combine(high).bitcast()
}

/// `a * weights[0] + b * weights[1]` for the two words in each lane.
#[inline(always)]
pub fn weigh_pair<S: Simd>(words: i32x16<S>, weights: [i16; 2]) -> i32x16<S> {
    dot_pairs(words, i32::from(weights[0] as u16) | i32::from(weights[1]) << 16)
}

/// The dot product of the two words in each lane with the two in `other`.
#[inline(always)]
pub fn dot_pairs<S: Simd>(words: i32x16<S>, other: i32) -> i32x16<S> {
    let other: i16x32<S> = i32x16::splat(words.simd, other).bitcast();
    words.bitcast::<i16x32<S>>().pairwise_dot_product(other)
}

/// Adds the lanes in an order that is the same on every back end.
#[inline(always)]
pub fn sum_of<S: Simd>(values: fearless_simd::f32x16<S>) -> f32 {
    let (low, high) = values.split();
    let (low, high) = (low + high).split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

/// Converts exactly.
#[inline(always)]
pub fn to_f64<S: Simd>(values: i32x16<S>) -> [f64x8<S>; 2] {
    let mut floats = [0.0; LANES];
    for (float, value) in floats.iter_mut().zip(values.to_array()) {
        *float = f64::from(value);
    }
    [f64x8::from_slice(values.simd, &floats[..8]), f64x8::from_slice(values.simd, &floats[8..])]
}

/// Stores `values`, with negative infinity in the lanes whose bit in `keep` is clear.
#[inline(always)]
pub fn store_f64<S: Simd>(values: [f64x8<S>; 2], keep: u16, out: &mut [f64; LANES]) {
    let simd = values[0].simd;
    for half in 0..2 {
        let keep = fearless_simd::mask64x8::from_bitmask(simd, u64::from(keep >> (8 * half)));
        let kept = keep.select(values[half], f64x8::splat(simd, f64::NEG_INFINITY));
        kept.store_slice(&mut out[8 * half..][..8]);
    }
}

/// The largest of at least 8 numbers, none of them NaN.
#[inline(always)]
pub fn max_of<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let mut best = f64x8::from_slice(simd, &values[values.len() - 8..]);
    for chunk in values.as_chunks::<8>().0 {
        best = best.max(f64x8::load_array_ref(simd, chunk));
    }
    best.reduce_max()
}

/// The index of the first largest of `values`, none of which is NaN.
#[inline(always)]
pub fn first_max<S: Simd, const N: usize>(simd: S, values: &[f64; N]) -> usize {
    const { assert!(N.is_multiple_of(8) && N <= 64) };
    let best = f64x8::splat(simd, max_of(simd, values));
    let mut hits = 0;
    for (i, chunk) in values.as_chunks::<8>().0.iter().enumerate() {
        hits |= f64x8::load_array_ref(simd, chunk).simd_eq(best).to_bitmask() << (8 * i);
    }
    hits.trailing_zeros() as usize
}
