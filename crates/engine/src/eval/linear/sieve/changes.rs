//! What a vector of drops each change in a board's features, from the cells that the piece touches.

use quadrop_model::Feature;
use quadrop_simd::*;

use super::layout::{DropBytes, RunEnd};
use super::tables::{JOINS_GAPS, LINE, STEP_BITS, Tables, WELL_COSTS};

/// The features whose changes are counted. For each: the counts in a delta of 1, and the largest delta, up or down,
/// that one drop makes. The stack is at most 12 high, and a drop with true deltas clears at most one line.
pub(super) const TRACKED: [(Feature, i64, i64); 11] = [
    // An upright I on row 12, in half rows.
    (Feature::LANDING_HEIGHT, 1, 27),
    (Feature::ERODED_CELLS, 1, 4),
    (Feature::LINES_CLEARED, 1, 1),
    // Each of the piece's rows gains or loses at most one empty run.
    (Feature::ROW_TRANSITIONS, 2, 4),
    // A piece rests on one of its columns, so it leaves at most three caves, each at most 12 deep.
    (Feature::COLUMN_TRANSITIONS, 2, 3),
    (Feature::HOLES, 1, 36),
    // A well cell on both sides of each of rows 12 to 15, open to the floor: 2 × (13 + 14 + 15 + 16).
    (Feature::WELLS, 1, 116),
    (Feature::WELL_RUNS, 1, MOST_WELL_COST as i64),
    // A clear takes at most one cell from above the holes of each column.
    (Feature::HOLE_DEPTH, 1, 10),
    // A piece's underside is at most two rows above its bottom, so caves lie in rows 0 to 13.
    (Feature::ROWS_WITH_HOLES, 1, 14),
    (Feature::DIVERSITY, 1, 5),
];

/// The sets of features that have a kernel, each a bit for a place in [`TRACKED`]. A kernel counts no others.
pub(super) const DELLACHERIE: u16 = 0b000_0111_1111;
pub(super) const BCTS: u16 = 0b011_0111_1011;
pub(super) const DT: u16 = 0b111_1011_1011;

/// The tallest stack on which every drop stays within the tables' 16 rows. Tracking well runs takes one row
/// less, since a well's depth is looked up too.
pub(super) const fn tallest_stack(set: u16) -> u32 {
    if set == DT { 11 } else { 12 }
}

/// The cost of the deepest well on such a stack. New wells that cost more count as this.
const MOST_WELL_COST: u8 = WELL_COSTS[tallest_stack(DT) as usize];

/// The masks are all ones where they hold.
pub(super) struct Changes<V> {
    pub y: V,
    /// The signed deltas of [`TRACKED`].
    pub deltas: [V; TRACKED.len()],
    /// The wells or the well runs may be too few. The other deltas are right.
    pub lacks_wells: V,
    /// The drop reaches further than the cells that it touches, and its deltas mean nothing.
    pub is_unknown: V,
}

#[inline(always)]
fn table<S: Simd, V: ByteLanes<S, N>, const N: usize>(simd: S, entries: [u8; 16]) -> V {
    V::block_splat(ByteTable::load_array(simd, entries))
}

/// Whether the nearer cell is filled, and whether the run makes a well of it.
#[inline(always)]
fn beyond<S: Simd, V: ByteLanes<S, N>, const N: usize>(simd: S, end: &RunEnd<N>, rows: [V; 2]) -> (V, V) {
    let empty = !(rows[0] ^ ((rows[0] ^ rows[1]) & V::load_array_ref(simd, &end.is_right)));
    let near = V::ones_where(simd, (empty & V::load_array_ref(simd, &end.near)).simd_eq(0));
    (near, V::ones_where(simd, (empty & V::load_array_ref(simd, &end.far)).simd_eq(0)) & !near)
}

/// The changes of a `set` of features. It must be a constant, so that the rest cost nothing.
#[inline(always)]
pub(super) fn changes<S: Simd, V: ByteLanes<S, N>, const N: usize>(
    simd: S,
    board: &Tables<V>,
    drops: &DropBytes<N>,
    set: u16,
) -> Changes<V> {
    macro_rules! load {
        ($lanes:expr) => {
            V::load_array_ref(simd, &$lanes)
        };
    }
    let (zero, well_costs) = (V::splat(simd, 0), table::<S, V, N>(simd, WELL_COSTS));
    let (mut y, mut column_tops) = (zero, [zero; 4]);
    for i in 0..4 {
        column_tops[i] = board.heights.at(load!(drops.columns[i]));
        y = y.max(column_tops[i].saturating_sub(load!(drops.undersides[i])));
    }

    // A cave is the gap that the piece leaves beneath it in one column.
    let (mut holes, mut caves, mut hole_depth) = (zero, zero, zero);
    let (mut cave_floor, mut cave_roof) = (V::splat(simd, 15), zero);
    let (mut first_holes, mut lost_wells, mut lacks_runs) = (zero, zero, zero);
    for i in 0..4 {
        let (column, is_own, underside) =
            (load!(drops.columns[i]), load!(drops.is_own[i]), y + load!(drops.undersides[i]));
        let gap = (underside - column_tops[i]) & is_own;
        let (is_cave, has_hole) = (V::ones_where(simd, gap.simd_ne(0)), board.has_hole.at(column));
        holes += gap;
        caves -= is_cave;
        hole_depth += load!(drops.cells[i]) & (is_cave | has_hole);
        first_holes -= is_cave & !has_hole;
        cave_floor = cave_floor.min(column_tops[i] | !is_cave);
        cave_roof = cave_roof.max(underside & is_cave);
        // A piece that enters a well takes its highest cell. Whatever is left of it in a cave goes uncounted.
        let depth = board.well_depths.at(column) & is_own;
        let enters = V::ones_where(simd, depth.simd_gt(gap));
        lost_wells = lost_wells.max(depth & enters);
        lacks_runs |= enters & is_cave;
    }

    // A run of the piece splits a run of empty cells in two, less one for each end that touches.
    let (height, mut row) = (load!(drops.height), y);
    let mut empty_runs = V::splat(simd, 2 * drops.tallest) - height;
    let (mut wells, mut tally, mut lacks_wells) = (zero, zero, zero);
    let (mut new_wells, mut counted, mut cleared_row) = (zero, [zero; 2], zero);
    for run in &drops.runs[..drops.tallest.into()] {
        let rows = [board.rows[0].at(row), board.rows[1].at(row)];
        let fills = V::ones_where(simd, board.gaps.at(row).simd_eq(load!(run.length)));
        tally += fills & board.clears.at(row);
        cleared_row |= fills & row;
        row += 1;
        let mut was_well = !zero;
        for side in 0..2 {
            let end = &run.ends[side];
            let ((touches, is_well), column, clearance) =
                (apart!(simd, beyond(simd, end, rows)), load!(end.column), load!(end.clearance));
            let depth = row.saturating_sub(board.heights.at(column)).min(clearance);
            empty_runs += touches;
            was_well &= touches;
            wells += depth & is_well;
            lacks_wells |= V::ones_where(simd, depth.simd_eq(0)) & is_well;
            // A well run costs by its highest cell, so a new cell adds what it costs beyond the highest so far.
            let old = board.well_depths.at(column) & V::ones_where(simd, clearance.simd_eq(u8::MAX));
            let before = (counted[side] & load!(end.continues)).max(well_costs.at(old));
            counted[side] = before.max(well_costs.at(depth & is_well));
            new_wells = new_wells.saturating_add(counted[side] - before);
        }
        wells -= row.saturating_sub(board.heights.at(load!(run.only_column))) & was_well;
    }
    if set == DT {
        lacks_wells |= lacks_runs | V::ones_where(simd, new_wells.simd_gt(MOST_WELL_COST));
    }

    // A clear lowers every column alike, so it leaves the steps between them as they are.
    let mut steps = load!(drops.steps);
    for i in 0..2 {
        let (side, column) = (&drops.sides[i], load!(drops.sides[i].column));
        let (top, beside) = (y + load!(side.top), board.heights.at(column));
        let rise = if i == 0 { top - beside } else { beside - top };
        steps |= board.steps[i].at(column)
            | table::<S, V, N>(simd, STEP_BITS).at((rise + 2).min(5)) & load!(side.is_inside);
    }

    let lines = tally.min(1);
    // A clear can open a cave by taking its roof. Row 0 is no roof, and it has no hole beneath it.
    let mut is_unknown =
        V::ones_where(simd, tally.simd_ge(JOINS_GAPS) | cleared_row.simd_eq(cave_roof) & caves.simd_ne(0));
    let uncovered = board.over_holes.at(cleared_row)
        + (first_holes & V::ones_where(simd, cleared_row.simd_gt(cave_roof)));
    if drops.tallest == 4 {
        // Only an upright I can have well cells above it, whose depths it then shortens.
        let [left, right] = &drops.runs[3].ends;
        let is_sunk =
            board.heights.at(load!(left.column)).min(board.heights.at(load!(right.column))).simd_gt(row);
        is_unknown |= V::ones_where(simd, is_sunk & height.simd_eq(4));
    }
    let deltas = [
        y + y + height - 1,
        tally & (LINE - 1),
        lines,
        // A cleared line, which has no empty run, gives way to an empty row.
        empty_runs + lines,
        caves,
        holes,
        wells,
        new_wells.min(MOST_WELL_COST) - well_costs.at(lost_wells),
        hole_depth - uncovered,
        // The caves of one piece share rows or touch, so together they span one range of rows.
        board.holeless_rows.at(cave_roof).saturating_sub(board.holeless_rows.at(cave_floor)),
        steps.count_ones() - board.diversity,
    ];
    Changes { y, deltas, lacks_wells, is_unknown }
}
