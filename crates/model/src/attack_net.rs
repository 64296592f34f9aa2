//! The network that values positions for attack. docs/models.md defines its patterns.

use std::ops::Range;
use std::sync::Arc;

use quadrop_base::error::{Result, check_range, ensure};
use quadrop_simd::{Pages, zeroed_pages};

/// What a pattern adds to each unit, or to each unit's weight.
pub type AttackRow = [i16; AttackNet::UNITS];

/// A table of patterns that was trained under one rule set. Its sums wrap, so every CPU gets the same ones.
#[derive(Clone)]
pub struct AttackNet {
    /// The name of those rules.
    pub rules: String,
    /// What a frame costs, where a row of attack is worth [`Self::ROW`].
    pub frame_cost: i32,
    table: Arc<Pages>,
}

impl AttackNet {
    pub const UNITS: usize = 32;
    /// What 1 is in a unit, in a unit's weight, and in a value.
    pub const UNIT: f32 = 256.0;
    pub const WEIGHT: f32 = 1024.0;
    pub const ROW: i32 = 512;

    /// The table's rows for a row of the board, for each kind of window, for a column, and for all but the board.
    pub const LINES: Range<usize> = 0..1 << 13;
    pub const WINDOWS: Range<usize> = Self::LINES.end..Self::LINES.end + (6 << 12);
    pub const COLUMNS: Range<usize> = Self::WINDOWS.end..Self::WINDOWS.end + 10 * 24 * 16;
    pub const FACTS: Range<usize> = Self::COLUMNS.end..Self::COLUMNS.end + 256;
    /// After those, each fact has a row of weights.
    pub const ROWS: usize = Self::FACTS.end + 256;

    /// The first row, which is that of an empty line, must be 0.
    pub fn new(rules: &str, frame_cost: i32, rows: impl ExactSizeIterator<Item = AttackRow>) -> Result<Self> {
        ensure!(rows.len() == Self::ROWS, "the table has {} rows, and it needs {}", rows.len(), Self::ROWS);
        check_range("frame_cost", frame_cost, 0..=Self::ROW)?;
        let mut memory = zeroed_pages::<AttackRow>(1 << 16);
        let table: &mut [AttackRow] = bytemuck::cast_slice_mut(&mut memory);
        table.iter_mut().zip(rows).for_each(|(place, row)| *place = row);
        ensure!(table[0] == [0; _], "the table's first row must be 0");
        Ok(Self { rules: rules.to_owned(), frame_cost, table: Arc::new(memory) })
    }

    /// The one that was trained under these rules, or else the first. There must be one.
    #[inline(always)]
    pub fn for_rules<'a>(nets: &'a [Self], rules: &str) -> &'a Self {
        nets.iter().find(|net| net.rules == rules).unwrap_or(&nets[0])
    }

    /// It has a row for every `u16`, so no kernel checks a bound.
    #[inline(always)]
    pub fn table(&self) -> &[AttackRow; 1 << 16] {
        bytemuck::cast_slice(&self.table).first_chunk().expect("the memory was made to size")
    }

    pub fn rows(&self) -> &[AttackRow] {
        &self.table()[..Self::ROWS]
    }
}

impl PartialEq for AttackNet {
    fn eq(&self, other: &Self) -> bool {
        (&self.rules, self.frame_cost, self.rows()) == (&other.rules, other.frame_cost, other.rows())
    }
}

impl std::fmt::Debug for AttackNet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AttackNet").field("rules", &self.rules).finish_non_exhaustive()
    }
}
