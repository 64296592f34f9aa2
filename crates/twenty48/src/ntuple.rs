//! N-tuple networks: a board is worth the sum of a weight for each tuple on each of its eight images.
//!
//! Boards are valued in batches. All the indices come first, so that the loads follow each other
//! closely, and many wait on memory at once.

use std::fmt;
use std::str::FromStr;

use quadrop_base::error::{Error, Place, Result, ensure, invalid, quote};
use quadrop_simd::{Backend, prefetch, with_simd};

use super::Board;
use super::table::{Sparse, Table};

/// A tuple of six cells takes 64 MB.
const MAX_CELLS: usize = 6;
const MAX_TUPLES: usize = 16;
/// How many boards ahead of the sums their weights are asked for.
const AHEAD: usize = 24;

/// The networks of Yeh et al. and of Matsuzaki, as moporgic/TDL2048 lists them.
const SETS: [(&str, &str); 2] = [
    ("4x6", "012345,456789,012456,45689a"),
    ("8x6", "012456,456789,012345,234569,01259a,345678,134567,01489a"),
];

/// A set of cells, with a bit for each. Their exponents, lowest cell first, are the digits of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuple(u16);

impl Tuple {
    /// Reads the name of a network, or tuples separated by commas.
    pub(crate) fn parse_list(list: &str) -> Result<Vec<Self>> {
        let list = SETS.iter().find(|set| set.0.eq_ignore_ascii_case(list.trim())).map_or(list, |set| set.1);
        let count = list.split(',').count();
        ensure!(count <= MAX_TUPLES, "there are {count} tuples, and the limit is {MAX_TUPLES}");
        list.split(',').map(str::parse).collect()
    }

    /// Entries in its table.
    pub(crate) fn entries(self) -> usize {
        1 << (4 * self.0.count_ones())
    }

    /// The memory that the weights of some tuples take.
    pub(crate) fn table_bytes(tuples: &[Self]) -> usize {
        tuples.iter().map(|tuple| tuple.entries() * size_of::<f32>()).sum()
    }

    /// Turns an index into its place in memory, or back.
    ///
    /// The two low bits of every exponent go to the low half. Boards with tiles of about the same size then
    /// share cache lines and pages, where the plain order would fill those with tiles that never meet.
    #[inline(always)]
    pub(crate) fn shuffle(self, index: u32) -> u32 {
        let cells = self.0.count_ones();
        let (mask, distance) = (0xccc & ((1 << (4 * (cells / 2))) - 1), 4 * cells.div_ceil(2) - 2);
        let changes = (index ^ index >> distance) & mask;
        index ^ changes ^ changes << distance
    }

    /// The shuffled index for each image.
    #[inline(always)]
    pub(crate) fn indices(self, images: &[[Board; 8]], indices: &mut Vec<[u32; 8]>) {
        indices.resize(images.len(), [0; 8]);
        let (mut left, mut digits) = (u32::from(self.0), 0);
        // One shift and one mask take a whole run of neighbouring cells.
        while left != 0 {
            let first = left.trailing_zeros();
            let length = (left >> first).trailing_ones();
            let (shift, mask) = (4 * (first - digits), ((1 << (4 * length)) - 1) << (4 * digits));
            let kept = if digits == 0 { 0 } else { u32::MAX };
            for (index, image) in indices.as_flattened_mut().iter_mut().zip(images.as_flattened()) {
                *index = *index & kept | self.shuffle((image.0 >> shift) as u32 & mask);
            }
            (left, digits) = (left >> (first + length) << (first + length), digits + length);
        }
    }
}

/// Adds to each board's sum the weights at its indices.
#[inline(always)]
pub(crate) fn add_weights(weights: &[f32], indices: &[[u32; 8]], sums: &mut [f32]) {
    assert!(!weights.is_empty());
    for i in 0..sums.len() + AHEAD {
        if let Some(indices) = indices.get(i) {
            for &index in indices {
                prefetch(&weights[index as usize & (weights.len() - 1)]);
            }
        }
        if let Some((sum, indices)) = i.checked_sub(AHEAD).map(|i| (&mut sums[i], &indices[i])) {
            let mut terms = [0.0; 2];
            for i in 0..8 {
                terms[i % 2] += weights[indices[i] as usize & (weights.len() - 1)];
            }
            *sum += terms[0] + terms[1];
        }
    }
}

/// Takes a hexadecimal digit for each cell.
impl FromStr for Tuple {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let cells: Option<Vec<u32>> = text.trim().chars().map(|digit| digit.to_digit(16)).collect();
        let tuple = cells.and_then(|cells| {
            let set = cells.iter().fold(0_u16, |set, cell| set | 1 << cell);
            (set.count_ones() as usize == cells.len() && (1..=MAX_CELLS).contains(&cells.len()))
                .then_some(set)
        });
        tuple.map(Self).ok_or_else(|| {
            invalid!(
                "{} is not a tuple; give 1 to {MAX_CELLS} different cells from 0 to f, such as 01245",
                quote(text)
            )
        })
    }
}

impl fmt::Display for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..16).filter(|cell| self.0 >> cell & 1 == 1).try_for_each(|cell| write!(f, "{cell:x}"))
    }
}

#[derive(Debug)]
pub struct NTuple {
    pub(crate) tuples: Vec<Tuple>,
    tables: Vec<Table>,
}

/// The space that a batch is valued in.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    images: Vec<[Board; 8]>,
    indices: Vec<[u32; 8]>,
}

impl NTuple {
    pub(crate) fn new(tuples: &[Tuple], weights: &[Sparse]) -> Result<Self> {
        let table =
            |(tuple, weights): (&Tuple, &Sparse)| weights.to_table().at(format_args!("tuple {tuple}"));
        Ok(Self {
            tuples: tuples.to_vec(),
            tables: tuples.iter().zip(weights).map(table).collect::<Result<_>>()?,
        })
    }

    /// Adds each board's value to its sum.
    pub(crate) fn add_values(
        &self,
        backend: Backend,
        boards: &[Board],
        scratch: &mut Scratch,
        sums: &mut [f32],
    ) {
        scratch.images.clear();
        scratch.images.extend(boards.iter().map(|board| board.images()));
        with_simd!(backend, simd => {
            for (tuple, table) in self.tuples.iter().zip(&self.tables) {
                tuple.indices(&scratch.images, &mut scratch.indices);
                add_weights(table, &scratch.indices, sums);
            }
        });
    }
}
