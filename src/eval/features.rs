//! Counts the features of sixteen boards at once, from their columns.
//!
//! A column has its bottom row in the highest bit, so doubling it moves every cell down a row.

use super::{Sheet, surface};
use crate::game::WIDTH;
use crate::model::{Feature, FeatureSet};
use crate::simd::*;

/// Writes each board feature in `wanted` to the sheet. The boards are `ceiling` rows high.
#[inline(always)]
pub(super) fn count<S: Simd, V: Bits<S>>(columns: [V; WIDTH], ceiling: Words<S>, wanted: FeatureSet, sheet: &mut Sheet) {
    let zero = V::zero(ceiling.simd);
    let mut holes = columns;
    let mut stack = zero;
    for x in 0..WIDTH {
        holes[x] = (zero - columns[x]) & !columns[x];
        stack |= columns[x];
    }
    let top = at_or_below(stack).count();
    // A stack can stand above the ceiling of a network's view. The board then grows to hold it.
    let rows = ceiling.max(top);
    sheet.store(Feature::MAX_HEIGHT, top);
    sheet.store(Feature::HEADROOM, ceiling - top);
    sheet.store(Feature::HOLES, V::count_all(holes));

    if wanted.has_any(Feature::ROW_TRANSITIONS, 2) {
        transitions(columns, rows, sheet);
    }
    if wanted.has(Feature::WELLS) {
        sheet.store(Feature::WELLS, wells(columns, false));
    }
    if wanted.has(Feature::WELL_RUNS) {
        sheet.store(Feature::WELL_RUNS, wells(columns, true));
    }
    if wanted.meets(BURIAL) {
        burial(columns, holes, wanted, sheet);
    }
    if wanted.has(Feature::EMPTIEST_COLUMN) {
        let mut fewest = rows;
        for column in columns {
            fewest = fewest.min(column.count());
        }
        sheet.store(Feature::EMPTIEST_COLUMN, rows - fewest);
    }
    if wanted.has_any(Feature::COLUMN_HOLES, 30) {
        for x in 0..WIDTH {
            sheet.store(Feature::COLUMN_HOLES.nth(x), holes[x].count());
            sheet.store(Feature::TOP_HOLE.nth(x), at_or_below(holes[x]).count());
            let row = V::column(ceiling.simd, 1 << (31 - x));
            let mut r = holes;
            for h in &mut r { *h &= row; }
            sheet.store(Feature::ROW_HOLES.nth(x), V::count_all(r).min(3));
        }
    }
    if wanted.meets(surface::FEATURES) {
        let mut heights = [top; WIDTH];
        for x in 0..WIDTH {
            heights[x] = (columns[x] | holes[x]).count();
        }
        surface::count(heights, rows, wanted, sheet);
    }
}

/// Every cell at or below the highest of `cells`.
#[inline(always)]
fn at_or_below<S: Simd, V: Bits<S>>(cells: V) -> V {
    cells | (V::zero(cells.token()) - cells)
}

/// Every cell at or above the lowest of `cells`.
#[inline(always)]
fn at_or_above<S: Simd, V: Bits<S>>(mut cells: V) -> V {
    for step in 0..V::ROWS.ilog2() {
        cells |= cells >> (1 << step);
    }
    cells
}

/// A run of empty cells has a transition at each end, so it is enough to count where runs start.
#[inline(always)]
fn transitions<S: Simd, V: Bits<S>>(columns: [V; WIDTH], rows: Words<S>, sheet: &mut Sheet) {
    let mut right_of_filled = [columns[0]; WIDTH - 1];
    for x in 0..WIDTH - 1 {
        right_of_filled[x] = columns[x] & !columns[x + 1];
    }
    let runs = V::count_all(right_of_filled) + rows - columns[0].count();
    sheet.store(Feature::ROW_TRANSITIONS, runs + runs);

    let mut below_filled = columns;
    for column in &mut below_filled {
        *column = (*column + *column) & !*column;
    }
    // The run that is open to the sky has only its lower end.
    let runs = V::count_all(below_filled);
    sheet.store(Feature::COLUMN_TRANSITIONS, runs + runs + WIDTH as i16);
}

/// Sums, over the well cells, the empty cells from each down to its floor. With `whole_runs`, every
/// cell on the way down counts as a well cell too.
#[inline(always)]
fn wells<S: Simd, V: Bits<S>>(columns: [V; WIDTH], whole_runs: bool) -> Words<S> {
    let zero = V::zero(columns[0].token());
    // A well cell's neighbours are filled, so two adjacent columns' shafts never share a row, and
    // one vector can hold both.
    let (mut falling, mut shafts) = ([zero; WIDTH / 2], [zero; WIDTH / 2]);
    for x in 0..WIDTH {
        let empty = !columns[x];
        let left = if x > 0 { columns[x - 1] } else { !zero };
        let right = if x + 1 < WIDTH { columns[x + 1] } else { !zero };
        let well = empty & left & right;
        // Adding a well cell to the empty cells carries down until a filled cell stops it.
        let shaft = ((empty + well) ^ empty ^ well) & empty;
        shafts[x / 2] |= shaft;
        falling[x / 2] |= if whole_runs { well | shaft } else { well };
    }
    let mut total = Words::splat(zero.token(), 0);
    loop {
        // Four rows a pass makes the number of passes nearly always one.
        let mut left = zero;
        for _ in 0..4 {
            total += V::count_all(falling);
            left = zero;
            for i in 0..WIDTH / 2 {
                falling[i] = (falling[i] + falling[i]) & shafts[i];
                left |= falling[i];
            }
        }
        if !left.any() {
            return total;
        }
    }
}

const BURIAL: FeatureSet =
    FeatureSet::of(&[Feature::HOLE_DEPTH, Feature::ROWS_WITH_HOLES, Feature::DEEPEST_HOLE]).with(Feature::HIGHEST_HOLE, 4);

/// The features about where the holes are, and what lies on them.
#[inline(always)]
fn burial<S: Simd, V: Bits<S>>(columns: [V; WIDTH], holes: [V; WIDTH], wanted: FeatureSet, sheet: &mut Sheet) {
    let zero = V::zero(columns[0].token());
    let (mut hole_rows, mut roof_rows) = (zero, zero);
    let mut roofs = columns;
    for x in 0..WIDTH {
        roofs[x] &= at_or_above(holes[x]);
        hole_rows |= holes[x];
        roof_rows |= roofs[x];
    }
    sheet.store(Feature::HOLE_DEPTH, V::count_all(roofs));
    sheet.store(Feature::ROWS_WITH_HOLES, hole_rows.count());
    if wanted.has(Feature::DEEPEST_HOLE) {
        let mut deepest = Words::splat(zero.token(), 1);
        for x in 0..WIDTH {
            deepest = deepest.max((roofs[x] | holes[x]).count());
        }
        sheet.store(Feature::DEEPEST_HOLE, deepest - 1);
    }
    if wanted.has_any(Feature::HIGHEST_HOLE, 4) {
        sheet.store(Feature::HIGHEST_HOLE, at_or_below(hole_rows).count());
        sheet.store(Feature::ROOF_ROWS, roof_rows.count());
        let highest = hole_rows & (zero - hole_rows);
        let mut lid = zero;
        for x in 0..WIDTH {
            lid |= (holes[x] & highest).simd_eq(zero).select(zero, columns[x]);
        }
        lid &= !at_or_below(highest);
        let mut gaps = columns;
        for gap in &mut gaps {
            *gap = lid & !*gap;
        }
        sheet.store(Feature::LID_ROWS, lid.count());
        sheet.store(Feature::LID_GAPS, V::count_all(gaps));
    }
}
