//! The features about where the holes are, and what it would take to dig them out.
//!
//! A roof row has a filled cell above any hole, and a lid row has one above a hole of the highest row that has any.
//! A gap is any empty cell of a row.

use quadrop_game::WIDTH;
use quadrop_model::{Feature, FeatureSet, Set};
use quadrop_simd::*;

use super::FeatureCounts;

const ROOF: FeatureSet = FeatureSet::named(Set::Roof);
const LID: FeatureSet = FeatureSet::named(Set::Lid);
const READY: FeatureSet = FeatureSet::series(Feature::READY_ROWS);
const NEEDING_GAPS: FeatureSet = ROOF.union(LID).union(READY);

/// Everything that [`count`] can write.
pub(super) const FEATURES: FeatureSet =
    FeatureSet::of(&[Feature::HOLE_DEPTH, Feature::ROWS_WITH_HOLES, Feature::DEEPEST_HOLE])
        .union(NEEDING_GAPS);

/// Writes each of [`FEATURES`] that is in `wanted`.
#[inline(always)]
pub(super) fn count<S: Simd, V: Bits<S>>(
    columns: [V; WIDTH],
    wanted: FeatureSet,
    counts: &mut FeatureCounts,
) {
    let zero = V::zero(columns[0].token());
    let holes = super::boards::hole_masks(columns);
    let (mut hole_rows, mut roof_rows) = (zero, zero);
    let mut roofs = columns;
    for x in 0..WIDTH {
        roofs[x] &= holes[x].and_above();
        hole_rows |= holes[x];
        roof_rows |= roofs[x];
    }
    counts.store(Feature::HOLE_DEPTH, V::count_all(roofs));
    counts.store(Feature::ROWS_WITH_HOLES, hole_rows.count());
    if wanted.has(Feature::DEEPEST_HOLE) {
        let mut deepest = Words::splat(zero.token(), 1);
        for x in 0..WIDTH {
            deepest = deepest.max((roofs[x] | holes[x]).count());
        }
        counts.store(Feature::DEEPEST_HOLE, deepest - 1);
    }
    if !wanted.meets(NEEDING_GAPS) {
        return;
    }
    let gaps = Gaps::of(columns);
    if wanted.meets(ROOF) {
        counts.store(Feature::ROOF_ROWS, roof_rows.count());
        counts.store(Feature::ROOF_HEIGHT, roof_rows.and_below().count());
        counts.store(Feature::ROOF_GAPS, gaps.in_rows(roof_rows));
        counts.store(Feature::ROOF_ROWS_WITH_HOLES, (roof_rows & hole_rows).count());
        counts.store(Feature::HOLE_ROW_GAPS, gaps.in_rows(hole_rows));
    }
    if wanted.meets(LID) {
        let highest = hole_rows & (zero - hole_rows);
        let mut lid = zero;
        for x in 0..WIDTH {
            lid |= (holes[x] & highest).simd_eq(zero).select(zero, columns[x]);
        }
        lid &= !highest.and_below();
        counts.store(Feature::HIGHEST_HOLE, highest.and_below().count());
        counts.store(Feature::HIGHEST_HOLE_GAPS, gaps.in_rows(highest));
        counts.store(Feature::LID_ROWS, lid.count());
        counts.store(Feature::LID_HEIGHT, lid.and_below().count());
        counts.store(Feature::LID_GAPS, gaps.in_rows(lid));
    }
    if wanted.meets(READY) {
        let [ones, twos, fours, eights] = gaps.0;
        let under_eight = !(hole_rows | eights);
        counts.store(Feature::READY_ROWS, (under_eight & !(fours | twos)).count());
        counts.store(Feature::READY_ROWS.nth(1), (under_eight & !(fours | (twos & ones))).count());
        counts.store(Feature::READY_ROWS.nth(2), (under_eight & !(fours & (twos | ones))).count());
    }
}

/// The number of empty cells in every row, as four bit planes.
struct Gaps<V>([V; 4]);

impl<V> Gaps<V> {
    #[inline(always)]
    fn of<S: Simd>(columns: [V; WIDTH]) -> Self
    where
        V: Bits<S>,
    {
        let mut planes = [V::zero(columns[0].token()); 4];
        for i in 0..WIDTH / 2 {
            let (a, b) = (!columns[2 * i], !columns[2 * i + 1]);
            let mut carry = (a & b) | ((a ^ b) & planes[0]);
            planes[0] ^= a ^ b;
            for plane in 1..4 {
                (planes[plane], carry) = (planes[plane] ^ carry, planes[plane] & carry);
            }
        }
        Self(planes)
    }

    #[inline(always)]
    fn in_rows<S: Simd>(&self, rows: V) -> Words<S>
    where
        V: Bits<S>,
    {
        let mut total = Words::splat(rows.token(), 0);
        for plane in (0..4).rev() {
            total = total + total + (self.0[plane] & rows).count();
        }
        total
    }
}
