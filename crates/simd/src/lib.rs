//! Back-end choice and the vector operations of the kernels. Nothing else names an instruction set.

mod backend;
mod bytes;
mod lanes;
mod memory;

pub use backend::{Backend, Simd, Token, call_if_split, portable};
pub use bytes::{ByteLanes, ByteTable, Octets, column_lanes, row_bytes, transpose};
pub use fearless_simd::prelude::*;
pub use fearless_simd::{Simd as Vectorize, f32x8, f32x16, f64x8, i16x32, i32x16, u8x64};
pub use lanes::{
    Aligned, Bits, LANES, Narrow, Wide, Words, align_stack, dot_pairs, first_max, has_wide_registers, lookup,
    max_of, pair, store_f64, sum_of, to_f64, weigh_pair,
};
pub use memory::{prefetch, try_zeroed_pages, zeroed_pages};
