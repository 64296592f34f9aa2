//! The features that depend on the column heights alone.

use quadrop_game::WIDTH;
use quadrop_model::{Feature, FeatureSet, Set};
use quadrop_simd::*;

use super::FeatureCounts;

const SUMS: FeatureSet = FeatureSet::named(Set::HeightSums);
const BY_COLUMN: FeatureSet = FeatureSet::series(Feature::HEIGHT).union(FeatureSet::series(Feature::STEP));
const PERCHES: FeatureSet = FeatureSet::series(Feature::PERCH);

/// Everything that [`count`] can write.
pub(super) const FEATURES: FeatureSet = SUMS.union(BY_COLUMN).union(PERCHES).with(Feature::DIVERSITY);

/// Writes each of [`FEATURES`] that is in `wanted`. The walls are `rows` high.
#[inline(always)]
pub(super) fn count<S: Simd>(
    heights: [Words<S>; WIDTH],
    rows: Words<S>,
    wanted: FeatureSet,
    counts: &mut FeatureCounts,
) {
    let zero = Words::splat(rows.simd, 0);
    let mut rises = [zero; WIDTH - 1];
    for x in 0..WIDTH - 1 {
        rises[x] = heights[x + 1] - heights[x];
    }
    if wanted.has(Feature::DIVERSITY) {
        let mut seen = zero;
        for rise in rises {
            seen |= lookup([0, 1, 2, 4, 8, 16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], rise.max(-3).min(3) + 3);
        }
        counts.store(Feature::DIVERSITY, seen.count_ones());
    }
    if wanted.meets(SUMS) {
        let (mut total, mut squares, mut bumpiness, mut wells, mut lowest) = (zero, zero, zero, zero, rows);
        for (x, height) in heights.into_iter().enumerate() {
            total += height;
            squares += height * height;
            lowest = lowest.min(height);
            let left = if x > 0 { heights[x - 1] } else { rows };
            let right = if x + 1 < WIDTH { heights[x + 1] } else { rows };
            wells += (left.min(right) - height).max(zero);
        }
        for rise in rises {
            bumpiness += rise.abs();
        }
        counts.store(Feature::TOTAL_HEIGHT, total);
        counts.store(Feature::BUMPINESS, bumpiness);
        // A hundred times the variance. Both products can wrap, and their difference is still right.
        counts.store(Feature::HEIGHT_VARIANCE, squares * 10 - total * total);
        counts.store(Feature::WELL_DEPTHS, wells);
        counts.store(Feature::MIN_HEIGHT, lowest);
    }
    if wanted.meets(BY_COLUMN) {
        for (x, height) in heights.into_iter().enumerate() {
            counts.store(Feature::HEIGHT.nth(x), height);
        }
        for (x, rise) in rises.into_iter().enumerate() {
            counts.store(Feature::STEP.nth(x), rise.abs().min(3));
        }
    }
    if wanted.meets(PERCHES) {
        apart!(rows.simd, perches(&heights, &rises, rows, counts));
    }
}

/// For each piece, how low its top row can be when it is dropped so as to leave no hole beneath it.
#[inline(always)]
fn perches<S: Simd>(
    heights: &[Words<S>; WIDTH],
    rises: &[Words<S>; WIDTH - 1],
    rows: Words<S>,
    counts: &mut FeatureCounts,
) {
    let (level, flat) = (lowest(heights, rises, [0]), lowest(heights, rises, [0, 0]));
    let (up, down) = (lowest(heights, rises, [1]), lowest(heights, rises, [-1]));
    // Each term is an underside, and the rows from the top of its left column up to the piece's top row.
    let tops = [
        lowest(heights, rises, [0, 0, 0]).min(lowest(heights, rises, []) + 3),
        level + 1,
        (flat + 1).min(up + 2).min(down + 1).min(lowest(heights, rises, [-1, 1])),
        (lowest(heights, rises, [0, 1]) + 1).min(down + 1),
        lowest(heights, rises, [-1, 0]).min(up + 2),
        (flat + 1).min(lowest(heights, rises, [2]) + 2).min(lowest(heights, rises, [0, -1])).min(level + 2),
        (flat + 1).min(lowest(heights, rises, [-2])).min(lowest(heights, rises, [1, 0]) + 1).min(level + 2),
    ];
    for piece in 0..7 {
        counts.store(Feature::PERCH.nth(piece), (rows - tops[piece]).max(0));
    }
}

/// The height of the lowest column from which the surface rises by `steps`. Far above the board if none does.
#[inline(always)]
fn lowest<S: Simd, const N: usize>(
    heights: &[Words<S>; WIDTH],
    rises: &[Words<S>; WIDTH - 1],
    steps: [i16; N],
) -> Words<S> {
    let zero = Words::splat(heights[0].simd, 0);
    // Heights are turned upside down, so that a mismatch can be masked to zero.
    apart!(zero.simd, {
        let mut deepest = zero;
        for x in 0..WIDTH - N {
            let mut depth = Words::splat(zero.simd, 100) - heights[x];
            for i in 0..N {
                depth = rises[x + i].simd_eq(steps[i]).select(depth, zero);
            }
            deepest = deepest.max(depth);
        }
        Words::splat(zero.simd, 100) - deepest
    })
}
