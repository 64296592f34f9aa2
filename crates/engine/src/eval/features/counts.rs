//! Feature counts on their way from the kernel that makes them to the one that weighs them.

use quadrop_model::Feature;
use quadrop_simd::{Aligned, LANES, Simd, SimdBase, Words};

/// The feature counts of sixteen boards. Only the features that were asked for are up to date.
#[derive(Clone, Debug)]
pub struct FeatureCounts(Aligned<[[i16; LANES]; Feature::SLOTS]>);

impl Default for FeatureCounts {
    fn default() -> Self {
        Self(Aligned([[0; LANES]; Feature::SLOTS]))
    }
}

impl FeatureCounts {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, feature: Feature) -> Words<S> {
        Words::load_array_ref(simd, &self.0.0[feature.index()])
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, feature: Feature, counts: Words<S>) {
        counts.store_array(&mut self.0.0[feature.index()]);
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, feature: Feature, lane: usize, count: i16) {
        self.0.0[feature.index()][lane] = count;
    }

    #[inline(always)]
    pub fn count(&self, feature: Feature, lane: usize) -> i16 {
        self.0.0[feature.index()][lane]
    }

    pub fn value(&self, feature: Feature, lane: usize) -> f64 {
        f64::from(self.count(feature, lane)) / feature.denominator()
    }
}
