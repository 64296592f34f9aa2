//! Means, ratios and their 95% intervals.

use statrs::distribution::{ChiSquared, ContinuousCDF, Normal, StudentsT};

/// A positive figure whose error is a factor, not a difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    /// The standard error of its logarithm.
    pub error: f64,
    /// How many independent samples gave it.
    pub samples: usize,
}

impl Ratio {
    /// The ratio of the sums of independent pairs. `None` without two pairs and a positive denominator.
    pub fn of_sums(pairs: &[(f64, f64)]) -> Option<Self> {
        let (above, below) = pairs.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        let n = pairs.len() as f64;
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 1.0 / n };
        let squares: f64 = pairs.iter().map(|&(a, b)| (share(a, above) - share(b, below)).powi(2)).sum();
        (pairs.len() > 1 && below > 0.0).then(|| Self {
            value: above / below,
            error: (squares * n / (n - 1.0)).sqrt(),
            samples: pairs.len(),
        })
    }

    /// This figure divided by an independent one.
    pub fn over(self, other: Self) -> Self {
        let samples = self.samples.min(other.samples);
        Self { value: self.value / other.value, error: self.error.hypot(other.error), samples }
    }

    pub fn ci95(self) -> [f64; 2] {
        let factor = (student_975(self.samples) * self.error).exp();
        [self.value / factor, self.value * factor]
    }
}

/// How many standard errors a 95% interval reaches each way, for the mean of at least two samples.
pub fn student_975(samples: usize) -> f64 {
    // The library's inverse loses accuracy with very many degrees of freedom, where the value has settled.
    let freedom = (samples - 1).min(10_000) as f64;
    StudentsT::new(0.0, 1.0, freedom).expect("there are at least two samples").inverse_cdf(0.975)
}

/// The 95% interval on the expected count of rare events when `count` were seen.
pub fn poisson_ci95(count: u64) -> [f64; 2] {
    let bound = |events: u64, level| match events {
        0 => 0.0,
        _ => ChiSquared::new(2.0 * events as f64).expect("the freedom is positive").inverse_cdf(level) / 2.0,
    };
    [bound(count, 0.025), bound(count + 1, 0.975)]
}

/// Wilson's 95% interval on the chance of a hit, from at least one try.
pub fn wilson_ci95(hits: u64, tries: u64) -> [f64; 2] {
    let (hits, tries, z) = (hits as f64, tries as f64, Normal::standard().inverse_cdf(0.975));
    let (middle, reach) = (hits + z * z / 2.0, z * (hits * (tries - hits) / tries + z * z / 4.0).sqrt());
    [middle - reach, middle + reach].map(|count| (count / (tries + z * z)).clamp(0.0, 1.0))
}

/// With no event seen, the expected count is below this, with 95% confidence: -ln 0.05.
pub const UNSEEN_EVENTS: f64 = 2.995_732_273_553_991;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_printed_tables() {
        let close = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-3;
        assert!(close(student_975(16), 2.131) && close(student_975(5_000_000), 1.960));
        assert!(close(poisson_ci95(10)[0], 4.795) && close(poisson_ci95(10)[1], 18.39));
        assert!(
            close(poisson_ci95(1_000_000)[0], 998_041.0) && close(poisson_ci95(1_000_000)[1], 1_001_962.0)
        );
    }

    #[test]
    fn wilsons_interval_covers_any_chance() {
        use statrs::distribution::{Binomial, Discrete};
        for (tries, chance) in [(10, 0.3), (50, 0.9), (2000, 0.67), (2000, 0.99)] {
            let covers = |&hits: &u64| matches!(wilson_ci95(hits, tries), [low, high] if low <= chance && chance <= high);
            let odds = Binomial::new(chance, tries).unwrap();
            let coverage: f64 = (0..=tries).filter(covers).map(|hits| odds.pmf(hits)).sum();
            assert!((0.92..0.98).contains(&coverage), "{tries} {chance}: {coverage}");
        }
    }

    #[test]
    fn a_ratio_over_ones_is_a_mean_with_its_standard_error() {
        let ratio = Ratio::of_sums(&[(1.0, 1.0), (2.0, 1.0), (6.0, 1.0)]).unwrap();
        assert_eq!(ratio.value, 3.0);
        assert!((ratio.error * 3.0 - (7.0_f64 / 3.0).sqrt()).abs() < 1e-12);
        assert_eq!(Ratio::of_sums(&[(1.0, 0.0), (2.0, 0.0)]), None);
    }
}
