//! The lowest 16 rows of a board, as tables by column and by row that every drop looks things up in.

use quadrop_game::{Columns, WIDTH};
use quadrop_simd::*;

use super::layout::step_bit;

/// What [`Tables::clears`] adds for a line, and for a line whose clear moves other features.
pub(super) const LINE: u8 = 8;
pub(super) const JOINS_GAPS: u8 = 2 * LINE;

/// The cost of a well of each depth: 1 + 2 + … + depth.
pub(super) const WELL_COSTS: [u8; 16] = [0, 1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 66, 78, 91, 105, 120];

/// The [`step_bit`] of each rise, from -2 up. Any other rise is looked up at 5.
pub(super) const STEP_BITS: [u8; 16] = {
    let (mut bits, mut i) = ([0; 16], 0);
    while i < 16 {
        bits[i] = step_bit(i as i32 - 2);
        i += 1;
    }
    bits
};

/// Each table fills a vector by repeating.
pub(super) struct Tables<V> {
    /// By column. The entries past the board are walls, 16 high.
    pub heights: V,
    /// By row: a mask of columns 0 to 7, and one of columns 2 to 9.
    pub rows: [V; 2],
    /// By row: its empty cells.
    pub gaps: V,
    /// By row: what filling it adds to a drop's tally. That is its gaps, [`LINE`], and perhaps [`JOINS_GAPS`].
    pub clears: V,

    /// By column: all ones if it has a hole.
    pub has_hole: V,
    /// By column: how far its highest open well cell is from its top, counting the cell.
    pub well_depths: V,
    /// By row: the columns that have a hole beneath it.
    pub over_holes: V,
    /// By row: the rows beneath it that have no hole.
    pub holeless_rows: V,
    /// By column: the [`step_bit`]s among it and all to its left, and among it and all to its right.
    pub steps: [V; 2],
    /// In every entry: how many different steps the board has.
    pub diversity: V,
}

/// Joins each entry of each table with all the later ones, or with all the earlier ones.
macro_rules! scan {
    ($tables:expr, later, $join:tt) => {{
        let mut all = $tables;
        let zero = all ^ all;
        all = all $join all.slide_within_blocks::<1>(zero);
        all = all $join all.slide_within_blocks::<2>(zero);
        all = all $join all.slide_within_blocks::<4>(zero);
        all $join all.slide_within_blocks::<8>(zero)
    }};
    ($tables:expr, earlier, $join:tt) => {{
        let mut all = $tables;
        let zero = all ^ all;
        all = all $join zero.slide_within_blocks::<15>(all);
        all = all $join zero.slide_within_blocks::<14>(all);
        all = all $join zero.slide_within_blocks::<12>(all);
        all $join zero.slide_within_blocks::<8>(all)
    }};
}

/// The cells of each row, from its two masks.
#[inline(always)]
fn count_cells<S: Simd>(rows: Octets<S>) -> ByteTable<S> {
    let (left, right) = rows.split();
    left.count_ones() + (right >> 6).count_ones()
}

/// Whether each row has a cell in either of its masks.
#[inline(always)]
fn any_cell<S: Simd>(rows: Octets<S>) -> ByteTable<S> {
    let (left, right) = rows.split();
    (left | right).min(1)
}

#[inline(always)]
fn narrow<S: Simd>(counts: Words<S>) -> ByteTable<S> {
    let (low, high) = counts.bitcast::<Narrow<S>>().split();
    low.relaxed_narrow(high)
}

impl<V> Tables<V> {
    /// The tables from `has_hole` on serve only the features past Dellacherie's. Unused ones cost nothing.
    #[inline(always)]
    pub(super) fn new<S: Simd, const N: usize>(simd: S, board: &Columns) -> Self
    where
        V: ByteLanes<S, N>,
    {
        let (low, high) = (column_lanes(simd, &board.0, u32::MAX) >> 16).split();
        let columns: Narrow<S> = low.relaxed_narrow(high);
        let (solid, rows) = (columns.and_below(), row_bytes(columns));
        let heights = narrow(solid.count());
        let gaps = ByteTable::splat(simd, WIDTH as u8) - count_cells(rows);
        // A clear that joins two empty cells of a column changes its holes and wells.
        let (empty, floor) = (Octets::splat(simd, 0), Octets::splat(simd, u8::MAX));
        let joins = rows & !(floor.slide_within_blocks::<15>(rows) | rows.slide_within_blocks::<1>(empty));
        let clears = gaps + LINE + ((ByteTable::splat(simd, 0) - any_cell(joins)) & JOINS_GAPS);

        let (zero, wall) = (ByteTable::splat(simd, 0), Narrow::splat(simd, u16::MAX));
        let wells = wall.slide::<15>(columns) & columns.slide::<1>(wall) & !solid;
        let holes = scan!(rows, later, |) ^ rows;
        let is_holeless = zero.slide::<15>(any_cell(holes) ^ 1);
        // Entry x is the step from column x to the next.
        let mut pairs = [0; 16];
        pairs[..WIDTH - 1].fill(u8::MAX);
        let steps = ByteTable::load_array(simd, STEP_BITS)
            .swizzle_dyn_within_blocks((heights.slide::<1>(zero) - heights + 2).min(5))
            & ByteTable::load_array(simd, pairs);
        let to_the_right = scan!(steps, later, |);
        let (left, right) = rows.split();
        Self {
            heights: V::block_splat(heights),
            rows: [V::block_splat(left), V::block_splat(right)],
            gaps: V::block_splat(gaps),
            clears: V::block_splat(clears),
            has_hole: V::block_splat(zero - narrow((solid ^ columns).min(1).bitcast())),
            well_depths: V::block_splat(narrow(wells.and_below().count()).saturating_sub(heights)),
            over_holes: V::block_splat(zero.slide::<15>(count_cells(scan!(holes, earlier, |)))),
            holeless_rows: V::block_splat(scan!(is_holeless, earlier, +)),
            // The wall's entry must be empty, and the last column's holds every step.
            steps: [
                V::block_splat(
                    zero.slide::<15>(scan!(steps, earlier, |) & ByteTable::load_array(simd, pairs)),
                ),
                V::block_splat(to_the_right),
            ],
            diversity: V::block_splat(to_the_right.count_ones().swizzle_dyn_within_blocks(zero)),
        }
    }
}
