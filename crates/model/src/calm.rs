//! The two small tables with which a pattern network plays calm boards. docs/models.md defines their rows.

use std::sync::Arc;

use quadrop_base::error::{Result, ensure};
use quadrop_simd::{Pages, zeroed_pages};

/// A cost for each piece and rotation, in the slot that [`CalmNet::slot`] gives.
pub type SurfaceRow = [u8; 32];
/// The first half of the units add to the danger, and the second half take from it.
pub type NarrowRow = [i16; 16];

/// Kernels count their way into a table in steps of this many bytes, which an address can multiply by for free.
const STEP: usize = 8;
/// The bytes that any `u16` count of steps stays within, from the start of any row. So no kernel checks a bound.
const REACH: usize = 1 << 20;

/// Surface tables, which shortlist the drops of all seven pieces, and a narrow network, which scores those.
#[derive(Clone)]
pub struct CalmNet(Arc<Pages>);

impl CalmNet {
    /// The rows that are picked by steps of the surface, and all the rows of the surface tables.
    pub const STEP_ROWS: usize = 2 << 12;
    pub const SURFACE_ROWS: usize = Self::STEP_ROWS + 10 * 11 * 4 * 4 * 3;
    /// A drop's three costs add up to a byte.
    pub const MOST_COST: u8 = u8::MAX / 3;
    /// The narrow network's patterns on one board: windows of three heights, and then masks of rows.
    pub const WINDOWS: usize = 8;
    pub const PATTERNS: usize = Self::WINDOWS + 4;
    pub const NARROW_ROWS: usize = Self::first_row(Self::PATTERNS);
    /// A board's entries add up to 16 bits.
    pub const MOST_ENTRY: i16 = i16::MAX / Self::PATTERNS as i16;
    /// What 1 is in an entry, and so in a danger.
    pub const ONE: f64 = 1024.0;
    /// The steps in a row of either table.
    pub const ROW_STEPS: u16 = (size_of::<SurfaceRow>() / STEP) as u16;

    /// Checks the sizes, and that no sum can overflow.
    pub fn new(surface: &[SurfaceRow], narrow: &[NarrowRow]) -> Result<Self> {
        for (name, rows, needed) in
            [("surface", surface.len(), Self::SURFACE_ROWS), ("narrow", narrow.len(), Self::NARROW_ROWS)]
        {
            ensure!(rows == needed, "{name} has {rows} rows, and it needs {needed}");
        }
        let cost = surface.as_flattened().iter().fold(0, |most, &cost| cost.max(most));
        ensure!(cost <= Self::MOST_COST, "surface holds {cost}, and the limit is {}", Self::MOST_COST);
        let entry = narrow.as_flattened().iter().fold(0, |most, entry| entry.unsigned_abs().max(most));
        ensure!(
            entry <= Self::MOST_ENTRY.unsigned_abs(),
            "narrow holds a number of size {entry}, and the limit is {}",
            Self::MOST_ENTRY
        );
        let mut memory = zeroed_pages::<[u8; REACH]>(2);
        memory[..size_of_val(surface)].copy_from_slice(surface.as_flattened());
        memory[REACH..][..size_of_val(narrow)].copy_from_slice(bytemuck::cast_slice(narrow));
        Ok(Self(Arc::new(memory)))
    }

    /// Where a row of the surface tables has the cost of a piece in a rotation.
    pub const fn slot(piece: usize, rotation: usize) -> usize {
        rotation / 2 * 16 + piece * 2 + rotation % 2
    }

    /// The first of the narrow network's rows for one of a board's patterns.
    pub const fn first_row(pattern: usize) -> usize {
        let windows = if pattern < Self::WINDOWS { pattern } else { Self::WINDOWS };
        windows * 11 * 11 * 11 + (pattern - windows) * 1024
    }

    pub fn surface(&self) -> &[SurfaceRow] {
        &self.0.as_chunks().0[..Self::SURFACE_ROWS]
    }

    pub fn narrow(&self) -> &[NarrowRow] {
        &bytemuck::cast_slice(&self.0[REACH..])[..Self::NARROW_ROWS]
    }

    pub fn checksum(&self) -> u32 {
        crc32fast::hash(self.surface().as_flattened()) ^ crc32fast::hash(bytemuck::cast_slice(self.narrow()))
    }

    /// Both tables, for a kernel.
    #[inline(always)]
    pub fn steps(&self) -> CalmSteps<'_> {
        let (surface, narrow) = self.0.split_first_chunk().expect("the memory was made to size");
        CalmSteps { surface, narrow: bytemuck::cast_slice(narrow).first_chunk().expect("so was this half") }
    }
}

/// Finds a row by the steps to it from another.
#[derive(Clone, Copy)]
pub struct CalmSteps<'a> {
    surface: &'a [u8; REACH],
    narrow: &'a [i16; REACH / 2],
}

impl<'a> CalmSteps<'a> {
    #[inline(always)]
    pub fn surface(self, from_row: usize, steps: u16) -> &'a SurfaceRow {
        let start = from_row * size_of::<SurfaceRow>() + usize::from(steps) * STEP;
        self.surface[start..].first_chunk().expect("it is within reach")
    }

    #[inline(always)]
    pub fn narrow(self, from_row: usize, steps: u16) -> &'a NarrowRow {
        let start = from_row * size_of::<NarrowRow>() / 2 + usize::from(steps) * (STEP / 2);
        self.narrow[start..].first_chunk().expect("it is within reach")
    }
}

impl PartialEq for CalmNet {
    fn eq(&self, other: &Self) -> bool {
        self.surface() == other.surface() && self.narrow() == other.narrow()
    }
}

impl std::fmt::Debug for CalmNet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CalmNet").finish_non_exhaustive()
    }
}
