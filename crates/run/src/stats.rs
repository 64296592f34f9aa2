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

/// The 95% interval on a positive figure with two independent causes of error, from the interval that each would give alone.
pub fn joint_ci95(value: f64, one: [f64; 2], other: [f64; 2]) -> [f64; 2] {
    let factor = |end: usize| (one[end] / value).ln().hypot((other[end] / value).ln()).exp();
    [value / factor(0), value * factor(1)]
}

/// How many pairs of games gave a player 0, ½, 1, 1½ and 2 points. The games of a pair share their luck, so the pair
/// is the sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pentanomial(pub [u64; 5]);

impl Pentanomial {
    /// Each result's count, and how far its share of the points lies above `share`. A result that was never seen keeps a
    /// trace, since it may yet come: a run of draws does not prove the players equal.
    fn gaps(self, share: f64) -> [(f64, f64); 5] {
        std::array::from_fn(|halves| ((self.0[halves] as f64).max(1e-6), halves as f64 / 4.0 - share))
    }

    /// Of all the chances of the results whose mean is `share`, the likeliest are the frequencies over 1 + tilt × gap.
    fn tilt(self, share: f64) -> f64 {
        let gaps = self.gaps(share);
        let excess =
            |tilt: f64| gaps.iter().map(|(count, gap)| count * gap / (1.0 + tilt * gap)).sum::<f64>();
        bisect(-1.0 / (1.0 - share), 1.0 / share, |tilt| excess(tilt) > 0.0)
    }

    /// The log of how much likelier these pairs are if the player's true share is `high` than if it is `low`.
    pub fn log_likelihood_ratio(self, low: f64, high: f64) -> f64 {
        let [low, high] = [low, high].map(|share| {
            let tilt = self.tilt(share);
            self.gaps(share).iter().map(|(count, gap)| count * libm::log1p(tilt * gap)).sum::<f64>()
        });
        low - high
    }

    /// The true shares that lie within `z` standard errors by Pearson's test. With two results it is Wilson's interval.
    pub fn interval(self, z: f64) -> [f64; 2] {
        let surplus = |share: f64| self.gaps(share).iter().map(|(count, gap)| count * gap).sum::<f64>();
        let fits = |share: f64| self.tilt(share) * surplus(share) <= z * z;
        let seen = bisect(0.0, 1.0, |share| surplus(share) > 0.0);
        [bisect(seen, 0.0, fits), bisect(seen, 1.0, fits)].map(|end| (end * 1e5).round() / 1e5)
    }
}

/// Where `holds` stops holding, on the way from one number to another.
fn bisect(mut from: f64, mut to: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..40 {
        let middle = from.midpoint(to);
        *(if holds(middle) { &mut from } else { &mut to }) = middle;
    }
    from.midpoint(to)
}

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

    #[test]
    fn the_poisson_interval_covers_any_rate() {
        use statrs::distribution::{Discrete, Poisson};
        for rate in [0.05, 1.0, 3.6, 12.0, 40.0] {
            let covers =
                |&count: &u64| matches!(poisson_ci95(count), [low, high] if low <= rate && rate <= high);
            let odds = Poisson::new(rate).unwrap();
            assert!((0..100).filter(covers).map(|count| odds.pmf(count)).sum::<f64>() >= 0.95, "{rate}");
        }
    }

    #[test]
    fn the_joint_interval_covers_a_ratio_of_means() {
        let mut random = quadrop_base::Random::new(quadrop_base::Seed(1), 0);
        let mut mean = |games: usize| {
            Ratio::of_sums(&Vec::from_iter((0..games).map(|_| (-(1.0 - random.unit()).ln(), 1.0)))).unwrap()
        };
        for games in [[32, 32], [32, 300]] {
            let covers = |_: &usize| {
                let [a, b] = games.map(&mut mean);
                let [low, high] = b.ci95().map(|below| a.value / below);
                let ci95 = joint_ci95(a.value / b.value, a.ci95().map(|above| above / b.value), [high, low]);
                ci95[0] < 1.0 && 1.0 < ci95[1]
            };
            let covered = (0..400).filter(covers).count();
            assert!((368..392).contains(&covered), "{games:?}: {covered}");
        }
    }

    #[test]
    fn pairs_that_are_won_or_lost_whole_get_wilsons_interval() {
        let [low, high] = Pentanomial([3, 0, 0, 0, 7]).interval(1.96);
        assert!((low - 0.3968).abs() < 1e-4 && (high - 0.8922).abs() < 1e-4, "{low} to {high}");
        assert_eq!(Pentanomial::default().interval(1.96), [0.0, 1.0]);
    }

    #[test]
    fn draws_are_evidence_against_a_lead() {
        // If the share were 0.6, the likeliest way to draw every pair would be to win one in five outright.
        let evidence = Pentanomial([0, 0, 10, 0, 0]).log_likelihood_ratio(0.5, 0.6);
        assert!((evidence - 10.0 * 0.8_f64.ln()).abs() < 1e-3, "{evidence}");
    }
}
