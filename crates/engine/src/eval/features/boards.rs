//! Counts the features of sixteen boards at once, from their columns.
//!
//! A column has its bottom row in the highest bit, so doubling it moves every cell down a row.

use quadrop_game::WIDTH;
use quadrop_model::{Feature, FeatureSet};
use quadrop_simd::*;

use super::{FeatureCounts, holes, surface};

const TOP: FeatureSet = FeatureSet::of(&[Feature::MAX_HEIGHT, Feature::HEADROOM]);
const TRANSITIONS: FeatureSet = FeatureSet::of(&[Feature::ROW_TRANSITIONS, Feature::COLUMN_TRANSITIONS]);

/// Writes each board feature in `wanted` to `counts`. The boards are `rows` high.
/// For a stack above that, only the maximum height and the headroom mean anything.
#[inline(always)]
pub(super) fn count<S: Simd, V: Bits<S>>(
    columns: [V; WIDTH],
    rows: Words<S>,
    wanted: FeatureSet,
    counts: &mut FeatureCounts,
) {
    let simd = rows.simd;
    if wanted.meets(TOP) {
        let mut stack = columns[0];
        for column in columns {
            stack |= column;
        }
        let top = stack.and_below().count();
        counts.store(Feature::MAX_HEIGHT, top);
        counts.store(Feature::HEADROOM, rows - top);
    }
    if wanted.has(Feature::HOLES) {
        counts.store(Feature::HOLES, apart!(simd, V::count_all(hole_masks(columns))));
    }
    if wanted.meets(TRANSITIONS) {
        apart!(simd, transitions(columns, rows, counts));
    }
    if wanted.has(Feature::WELLS) {
        counts.store(Feature::WELLS, apart!(simd, wells(columns, false)));
    }
    if wanted.has(Feature::WELL_RUNS) {
        counts.store(Feature::WELL_RUNS, apart!(simd, wells(columns, true)));
    }
    if wanted.meets(holes::FEATURES) {
        apart!(simd, holes::count(columns, wanted, counts));
    }
    if wanted.has(Feature::EMPTIEST_COLUMN) {
        let mut fewest = rows;
        for column in columns {
            fewest = fewest.min(column.count());
        }
        counts.store(Feature::EMPTIEST_COLUMN, rows - fewest);
    }
    if wanted.meets(surface::FEATURES) {
        let mut heights = [rows; WIDTH];
        for x in 0..WIDTH {
            heights[x] = columns[x].and_below().count();
        }
        apart!(simd, surface::count(heights, rows, wanted, counts));
    }
}

/// The empty cells beneath the top of each column.
#[inline(always)]
pub(super) fn hole_masks<S: Simd, V: Bits<S>>(mut columns: [V; WIDTH]) -> [V; WIDTH] {
    for column in &mut columns {
        *column = (V::zero(column.token()) - *column) & !*column;
    }
    columns
}

/// A run of empty cells has a transition at each end, so it is enough to count where runs start.
#[inline(always)]
fn transitions<S: Simd, V: Bits<S>>(columns: [V; WIDTH], rows: Words<S>, counts: &mut FeatureCounts) {
    // Runs cannot start in two adjacent cells, so one vector holds the starts of two columns.
    let mut starts = [columns[0]; WIDTH / 2 - 1];
    for i in 0..WIDTH / 2 - 1 {
        let x = 2 * i + 2;
        starts[i] = (columns[x - 1] & !columns[x]) | (columns[x] & !columns[x + 1]);
    }
    // A run starts in the first two columns of every row that does not have both filled.
    let runs = V::count_all(starts) + rows - (columns[0] & columns[1]).count();
    counts.store(Feature::ROW_TRANSITIONS, runs + runs);

    let mut below_filled = columns;
    for column in &mut below_filled {
        *column = (*column + *column) & !*column;
    }
    // The run that is open to the sky has only its lower end.
    let runs = V::count_all(below_filled);
    counts.store(Feature::COLUMN_TRANSITIONS, runs + runs + WIDTH as i16);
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
    if V::ROWS > 16 {
        // Five wide vectors do not fit in the registers, and on a tall board their shafts differ in depth.
        let mut total = Words::splat(zero.token(), 0);
        for i in 0..WIDTH / 2 {
            let mut cells = falling[i];
            while cells.any() {
                let second = (cells + cells) & shafts[i];
                let third = (second + second) & shafts[i];
                total += V::count_all([cells, second, third]);
                cells = (third + third) & shafts[i];
            }
        }
        return total;
    }
    let mut total = V::count_all(falling);
    loop {
        // Two rows a pass, and one test, measured fastest.
        let (mut next, mut left) = (falling, zero);
        for i in 0..WIDTH / 2 {
            next[i] = (falling[i] + falling[i]) & shafts[i];
            falling[i] = (next[i] + next[i]) & shafts[i];
            left |= (falling[i] + falling[i]) & shafts[i];
        }
        total += V::count_all(next) + V::count_all(falling);
        if !left.any() {
            return total;
        }
    }
}
