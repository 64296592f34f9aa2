//! What 32 drops each change in a board's features, from the cells that the piece touches.

use super::layout::{End, Group, Lanes};
use crate::game::{Columns, WIDTH};
use crate::model::{Feature, FeatureSet};
use crate::simd::*;

/// The tallest stack on which every drop stays within the tables' 16 rows.
pub(super) const TALLEST_STACK: u32 = 12;

/// The features that are followed. For each: the counts in one step of its change, and the most steps.
pub(super) const FOLLOWED: [(Feature, i64, i64); 7] = [
    (Feature::LANDING_HEIGHT, 1, 27),
    (Feature::ERODED_CELLS, 1, 4),
    (Feature::LINES_CLEARED, 1, 1),
    (Feature::ROW_TRANSITIONS, 2, 4),
    (Feature::COLUMN_TRANSITIONS, 2, 3),
    (Feature::HOLES, 1, 36),
    (Feature::WELLS, 1, 116),
];

pub(super) const FEATURES: FeatureSet = {
    let (mut features, mut i) = (FeatureSet::of(&[]), 0);
    while i < FOLLOWED.len() {
        features = features.with(FOLLOWED[i].0, 1);
        i += 1;
    }
    features
};

/// What [`Surroundings::clears`] adds for a line, and for a line whose clear moves other features.
const LINE: u8 = 8;
const UNSETTLING: u8 = 2 * LINE;

/// A board, as tables by column and by row.
pub(super) struct Surroundings<S: Simd> {
    tables: Tables<S>,
    /// The empty cells of each row.
    gaps: Octets<S>,
    /// What filling each row adds to a drop's tally: its gaps, [`LINE`], and perhaps [`UNSETTLING`].
    clears: Octets<S>,
}

/// The masks are all ones where they hold.
pub(super) struct Changes<S: Simd> {
    pub y: Octets<S>,
    /// The signed steps of [`FOLLOWED`].
    pub steps: [Octets<S>; FOLLOWED.len()],
    /// A new well cell lies under an overhang, and its depth is left out. The other steps are right.
    pub lacks_wells: Octets<S>,
    /// The drop reaches further than the cells that it touches, and its steps mean nothing.
    pub is_unknown: Octets<S>,
}

impl<S: Simd> Surroundings<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, columns: &Columns) -> Self {
        let tables = Tables::new(simd, &columns.0);
        let [left, right] = tables.rows;
        let gaps = Octets::splat(simd, WIDTH as u8) - left.count_ones() - (right >> 6).count_ones();
        // A clear that joins two empty cells of a column changes its holes and wells.
        let row = Octets::load_array(simd, const { neighbours(0) });
        let above = Octets::load_array(simd, const { neighbours(1) });
        let mut joins = Octets::splat(simd, 0);
        for rows in tables.rows {
            joins |= rows
                & !(rows.swizzle_dyn_within_blocks(row.saturating_sub(1))
                    | rows.swizzle_dyn_within_blocks(above));
        }
        Self { tables, gaps, clears: gaps + LINE + (ones_where(simd, joins.simd_ne(0)) & UNSETTLING) }
    }

    #[inline(always)]
    fn load(&self, lanes: &Lanes) -> Octets<S> {
        Octets::load_array_ref(self.gaps.simd, lanes)
    }

    #[inline(always)]
    fn height(&self, columns: &Lanes) -> Octets<S> {
        self.tables.heights.swizzle_dyn_within_blocks(self.load(columns))
    }

    /// Whether the nearer cell is filled, and whether the run makes a well of it.
    #[inline(always)]
    fn beyond(&self, end: &End, rows: [Octets<S>; 2]) -> (Octets<S>, Octets<S>) {
        let simd = self.gaps.simd;
        let empty = !(rows[0] ^ ((rows[0] ^ rows[1]) & self.load(&end.is_right)));
        let near = ones_where(simd, (empty & self.load(&end.near)).simd_eq(0));
        (near, ones_where(simd, (empty & self.load(&end.far)).simd_eq(0)) & !near)
    }

    #[inline(always)]
    pub(super) fn changes(&self, group: &Group) -> Changes<S> {
        let simd = self.gaps.simd;
        let zero = Octets::splat(simd, 0);
        let (mut y, mut grounds) = (zero, [zero; 4]);
        for i in 0..4 {
            grounds[i] = self.height(&group.columns[i]);
            y = y.max(grounds[i].saturating_sub(self.load(&group.undersides[i])));
        }
        let (mut holes, mut caves) = (zero, zero);
        for i in 0..4 {
            let gap = (y + self.load(&group.undersides[i]) - grounds[i]) & self.load(&group.is_own[i]);
            holes += gap;
            caves += gap.min(1);
        }

        // A run of the piece splits a run of empty cells in two, less one for each end that touches.
        let (height, mut row) = (self.load(&group.height), y);
        let mut empty_runs = Octets::splat(simd, 2 * group.tallest) - height;
        let (mut wells, mut tally, mut lacks_wells) = (zero, zero, zero);
        for run in &group.runs[..group.tallest.into()] {
            let [left, right] = self.tables.rows;
            let rows = [left.swizzle_dyn_within_blocks(row), right.swizzle_dyn_within_blocks(row)];
            let fills = self.gaps.swizzle_dyn_within_blocks(row).simd_eq(self.load(&run.length));
            tally += ones_where(simd, fills) & self.clears.swizzle_dyn_within_blocks(row);
            row += 1;
            let mut was_well = !zero;
            for end in &run.ends {
                let (touches, is_well) = self.beyond(end, rows);
                let depth = row.saturating_sub(self.height(&end.column)).min(self.load(&end.clearance));
                empty_runs += touches;
                was_well &= touches;
                wells += depth & is_well;
                lacks_wells |= ones_where(simd, depth.simd_eq(0)) & is_well;
            }
            wells -= row.saturating_sub(self.height(&run.only_column)) & was_well;
        }

        let lines = tally.min(1);
        let mut is_unknown =
            ones_where(simd, tally.simd_ge(UNSETTLING)) | ones_where(simd, lines.min(caves).simd_eq(1));
        if group.tallest == 4 {
            // Only an upright I can have well cells above it, whose depths it then shortens.
            let [left, right] = &group.runs[3].ends;
            let is_sunk = self.height(&left.column).min(self.height(&right.column)).simd_gt(row);
            is_unknown |= ones_where(simd, is_sunk & height.simd_eq(4));
        }
        // A cleared line, which has no empty run, gives way to an empty row.
        let steps = [y + y + height - 1, tally & (LINE - 1), lines, empty_runs + lines, caves, holes, wells];
        Changes { y, steps, lacks_wells, is_unknown }
    }
}

/// A table of each row's number plus `step`, as far as the top row.
const fn neighbours(step: u8) -> Lanes {
    let (mut rows, mut lane) = ([15; BYTE_LANES], 0);
    while lane < BYTE_LANES {
        if lane as u8 % 16 + step < 16 {
            rows[lane] = lane as u8 % 16 + step;
        }
        lane += 1;
    }
    rows
}
