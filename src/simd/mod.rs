//! Back-end choice and the vector operations of the kernels. Nothing else names an instruction set.

mod backend;
mod bytes;
mod lanes;

pub use backend::Backend;
pub(crate) use backend::{Token, portable, prefetch, with_simd};
pub(crate) use bytes::{BYTE_LANES, Octets, Tables, ones_where, signed_words};
pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{f32x8, f32x16, f64x8, i32x16};
pub(crate) use lanes::{
    Aligned, Bits, LANES, Narrow, Wide, Words, align_stack, dot_pairs, first_max, has_wide_registers, lookup,
    max_of, pair, store_f64, sum_of, to_f64, weigh_pair,
};
