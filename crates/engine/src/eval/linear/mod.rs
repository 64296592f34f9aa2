//! Weighted sums of features, in exact integer arithmetic.
//!
//! Weights are scaled by a power of ten to integers of at most 30 bits, so the published ones are
//! exact, ties are real ties, and every back end agrees.

mod sieve;

use quadrop_game::{Clear, Placement};
use quadrop_model::{Feature, Linear};
use quadrop_simd::*;

pub(super) use self::sieve::Sieve;
use super::features::{FeatureCounts, scalar};

/// Bits in the low part of a weight. The vector multiply takes 16-bit weights.
const LOW_BITS: u32 = 15;

#[derive(Clone, Debug)]
struct Pair {
    features: [Feature; 2],
    low: [i16; 2],
    high: [i16; 2],
}

#[derive(Clone, Debug)]
pub struct LinearKernel {
    pairs: Vec<Pair>,
    /// Whether any weight has a high part.
    long_weights: bool,
    /// The weights of the landing height, the eroded cells and the lines cleared.
    move_weights: [f64; 3],
    /// A score is this many times the model's value.
    pub scale: f64,
    /// The weights of [`scalar::Counts`].
    scalar_weights: [i64; Feature::CLASSIC.len() + 1],
}

impl LinearKernel {
    pub(crate) fn new(linear: &Linear) -> Self {
        let per_count = linear.terms().map(|(feature, weight)| (feature, weight / feature.denominator()));
        let finest = libm::floor(libm::log10(1e9 / linear.largest_weight()));
        let is_whole =
            |scale: f64| per_count.clone().all(|(_, w)| (w * scale - (w * scale).round()).abs() < 1e-7);
        let power =
            |digits: f64| if digits >= 0.0 { libm::exp10(digits).round() } else { libm::exp10(digits) };
        let mut scales = (0..8).rev().map(|spare| power(finest - f64::from(spare)));
        let scale = scales.find(|&scale| is_whole(scale)).unwrap_or(power(finest));
        let terms: Vec<_> =
            per_count.map(|(feature, weight)| (feature, (weight * scale).round() as i32)).collect();
        let long_weights = terms.iter().any(|&(_, weight)| i16::try_from(weight).is_err());
        let pair = |terms: &[(Feature, i32)]| {
            let terms = [terms[0], terms.get(1).copied().unwrap_or((terms[0].0, 0))];
            let high = terms.map(|(_, weight)| if long_weights { weight >> LOW_BITS } else { 0 });
            Pair {
                features: terms.map(|(feature, _)| feature),
                low: [0, 1].map(|i| (terms[i].1 - (high[i] << LOW_BITS)) as i16),
                high: high.map(|high| high as i16),
            }
        };
        let weight_of =
            |feature| terms.iter().find(|term| term.0 == feature).map_or(0.0, |term| f64::from(term.1));
        Self {
            pairs: terms.chunks(2).map(pair).collect(),
            long_weights,
            scalar_weights: std::array::from_fn(|i| weight_of(scalar::feature(i)) as i64),
            move_weights: [Feature::LANDING_HEIGHT, Feature::ERODED_CELLS, Feature::LINES_CLEARED]
                .map(weight_of),
            scale,
        }
    }

    /// No sum overflows: all the counts of one board add up to less than 2^16.
    #[inline(always)]
    pub(crate) fn score<S: Simd>(&self, simd: S, counts: &FeatureCounts) -> [f64x8<S>; 2] {
        let low = self.sum(simd, counts, false);
        if !self.long_weights {
            return low;
        }
        let (high, factor) = (self.sum(simd, counts, true), f64::from(1 << LOW_BITS));
        [low[0] + high[0] * factor, low[1] + high[1] * factor]
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, counts: &FeatureCounts, high: bool) -> [f64x8<S>; 2] {
        let mut sum = i32x16::splat(simd, 0);
        for Pair { features: [a, b], low: low_weights, high: high_weights } in &self.pairs {
            let pairs = pair(counts.load(simd, *a), counts.load(simd, *b));
            sum += weigh_pair(pairs, if high { *high_weights } else { *low_weights });
        }
        to_f64(sum)
    }

    /// The score of a placement, for a model that reads no other features.
    #[inline(always)]
    pub(crate) fn score_counts(&self, counts: scalar::Counts) -> i64 {
        let mut score = 0;
        for i in 0..counts.len() {
            score += self.scalar_weights[i] * i64::from(counts[i]);
        }
        score
    }

    /// The weight of one count of a feature in [`scalar::FEATURES`].
    pub(crate) fn weight(&self, feature: Feature) -> i64 {
        (0..).zip(self.scalar_weights).find(|&(i, _)| scalar::feature(i) == feature).map_or(0, |term| term.1)
    }

    /// The part of a placement's score that comes from the move and not from the board.
    #[inline(always)]
    pub(crate) fn gain(&self, placement: Placement, clear: Clear) -> f64 {
        let [landing, eroded, lines] = self.move_weights;
        landing * f64::from(placement.landing_height())
            + eroded * f64::from(clear.lines * clear.piece_cells)
            + lines * f64::from(clear.lines)
    }
}
