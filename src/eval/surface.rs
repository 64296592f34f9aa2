//! The features that depend on the column heights alone.

use super::Sheet;
use crate::game::WIDTH;
use crate::model::{Feature, FeatureSet};
use crate::simd::*;

const SUMS: FeatureSet = FeatureSet::of(&[
    Feature::TOTAL_HEIGHT,
    Feature::BUMPINESS,
    Feature::HEIGHT_VARIANCE,
    Feature::WELL_DEPTHS,
    Feature::MIN_HEIGHT,
]);

/// Everything that [`count`] can write.
pub(super) const FEATURES: FeatureSet =
    SUMS.with(Feature::DIVERSITY, 1).with(Feature::HEIGHT, 28).with(Feature::FITS, 14);

/// Writes each of [`FEATURES`] that is in `wanted`. The walls are `rows` high.
#[inline(always)]
pub(super) fn count<S: Simd>(heights: [Words<S>; WIDTH], rows: Words<S>, wanted: FeatureSet, sheet: &mut Sheet) {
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
        sheet.store(Feature::DIVERSITY, seen.count_ones());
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
        sheet.store(Feature::TOTAL_HEIGHT, total);
        sheet.store(Feature::BUMPINESS, bumpiness);
        // A hundred times the variance. Both products can wrap, and their difference is still right.
        sheet.store(Feature::HEIGHT_VARIANCE, squares * 10 - total * total);
        sheet.store(Feature::WELL_DEPTHS, wells);
        sheet.store(Feature::MIN_HEIGHT, lowest);
    }
    if wanted.has_any(Feature::HEIGHT, 28) {
        for (x, height) in heights.into_iter().enumerate() {
            sheet.store(Feature::HEIGHT.nth(x), height);
        }
        for (x, rise) in rises.into_iter().enumerate() {
            sheet.store(Feature::STEP.nth(x), rise.abs().min(3));
            sheet.store(Feature::RISE.nth(x), rise.max(-2).min(2));
        }
    }
    if wanted.has_any(Feature::FITS, 14) {
        let mut top = zero;
        for h in heights { top = top.max(h); }
        let _ = top;
        for piece in crate::game::Piece::ALL {
            let (mut fits, mut perch) = (zero, zero);
            for shape in piece.shapes() {
                let w = shape.width as usize;
                for x in 0..=WIDTH - w {
                    let y = heights[x] - shape.undersides[0] as i16;
                    let mut off = zero;
                    for i in 1..w {
                        off |= (heights[x + i] - shape.undersides[i] as i16) ^ y;
                    }
                    let room = off.simd_eq(zero).select(rows + 1 - y - shape.height as i16, zero);
                    fits += room.max(zero).min(1);
                    perch = perch.max(room);
                }
            }
            sheet.store(Feature::FITS.nth(piece as usize), fits.min(3));
            sheet.store(Feature::PERCH.nth(piece as usize), perch.min(8));
        }
    }
}
