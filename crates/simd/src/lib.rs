//! Back-end choice and the vector operations of the kernels. Nothing else names an instruction set.

mod backend;
mod bytes;
mod kernel;
mod lanes;
mod memory;

pub use backend::{Backend, Token, portable};
pub use bytes::{ByteLanes, ByteTable, Octets, column_lanes, row_bytes, transpose};
pub use fearless_simd::prelude::*;
pub use fearless_simd::{f32x8, f32x16, f64x8, i16x32, i32x4, i32x16, kernel as target_function, u8x64};
pub use kernel::{Compiled, Simd, run_if_split, run_kernel};
pub use lanes::{
    Aligned, Bits, LANES, Narrow, Wide, Words, align_stack, dot_pairs, first_max, has_wide_registers, lookup,
    max_of, pair, small_lookup, store_f64, sum_of, to_f64, weigh_pair,
};
pub use memory::{Pages, prefetch, try_zeroed_pages, zeroed_pages};
