//! Large tables of weights, of which play reaches only a small part.

use std::ops::{Deref, DerefMut};

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_simd::{Pages, try_zeroed_pages};
use quadrop_training::checkpoint::packed;
use serde::{Deserialize, Serialize};

/// The most entries: two for each setting of six cells.
const MAX_LENGTH: usize = 2 << 24;

/// Zeros to start with.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Sparse")]
pub(crate) struct Table(Pages);

/// The entries of a table that are not zero.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sparse {
    pub length: usize,
    #[serde(with = "packed")]
    pub indices: Vec<u32>,
    #[serde(with = "packed")]
    pub values: Vec<f32>,
}

impl Table {
    /// `None` if the system refuses the memory.
    pub(crate) fn new(length: usize) -> Option<Self> {
        try_zeroed_pages(length * size_of::<f32>()).map(Self)
    }

    /// About how many entries are not zero, from a sample.
    pub(crate) fn reached(&self) -> usize {
        /// A prime, so that the sample favours no tile.
        const STRIDE: usize = 4093;
        STRIDE * self.iter().step_by(STRIDE).filter(|&&value| value != 0.0).count()
    }

    pub(crate) fn to_sparse(&self) -> Sparse {
        let mut sparse = Sparse { length: self.len(), indices: Vec::new(), values: Vec::new() };
        for (start, line) in (0..).step_by(16).zip(self.as_chunks::<16>().0) {
            if line.iter().fold(0, |bits, value| bits | value.to_bits()) != 0 {
                for (index, &value) in (start..).zip(line).filter(|entry| *entry.1 != 0.0) {
                    sparse.indices.push(index);
                    sparse.values.push(value);
                }
            }
        }
        sparse
    }
}

impl Sparse {
    pub(crate) fn check(&self) -> Result<()> {
        let Self { length, indices, values } = self;
        ensure!((16..=MAX_LENGTH).contains(length), "a table cannot have {length} entries");
        ensure!(
            indices.len() == values.len(),
            "there are {} indices and {} values",
            indices.len(),
            values.len()
        );
        for (&index, value) in indices.iter().zip(values) {
            ensure!((index as usize) < *length, "an index is past the table's {length} entries");
            ensure!(value.abs() <= 1e18, "a weight is {value:e}; weights must be finite and within 1e18");
        }
        Ok(())
    }

    pub(crate) fn to_table(&self) -> Result<Table> {
        self.check()?;
        let mut table =
            Table::new(self.length).ok_or_else(|| invalid!("there is no memory for its table"))?;
        let entries = &mut *table;
        self.indices.iter().zip(&self.values).for_each(|(&index, &value)| entries[index as usize] = value);
        Ok(table)
    }
}

impl TryFrom<Sparse> for Table {
    type Error = quadrop_base::error::Error;

    fn try_from(sparse: Sparse) -> Result<Self> {
        sparse.to_table()
    }
}

impl Serialize for Table {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_sparse().serialize(serializer)
    }
}

impl Deref for Table {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Table {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
