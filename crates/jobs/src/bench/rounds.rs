//! Which workload runs when, and what the rounds say. Nothing here reads a clock.
//!
//! A round runs each side once, in an order that a coin decides, and gives one ratio. Whatever the machine does
//! meanwhile, the toss makes that ratio as likely to fall above the true one as below. So a candidate for the true
//! ratio is refuted when too many rounds fall on one side of it, and the interval is the candidates that are left.
//!
//! "Too many" is settled by a bet. A gambler stakes on "the next round falls above", at even odds. If the candidate is
//! right the game is fair, and the chance that his money *ever* grows 40-fold is at most 1 in 40 (Ville's inequality).
//! That is why the interval may be looked at after every round, and the rounds may stop whenever they like.

use quadrop_base::{Random, Seed};
use serde::Serialize;

/// Without a gate, an interval whose ends are this close, as a factor, needs no more rounds.
const TIGHT: f64 = 1.02;
/// The gambler splits his money over these guesses of how often he wins.
const GUESSES: [f64; 5] = [0.58, 0.66, 0.75, 0.85, 0.95];

/// What the gate says of a workload, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The whole interval is above the gate.
    Pass,
    /// The interval includes the gate, or there were too few rounds for one.
    Inconclusive,
    /// The whole interval is under the gate.
    Fail,
}

/// The ratios of one workload's rounds, ours over theirs in speed.
#[derive(Clone, Debug, Default)]
pub(super) struct Ratios {
    sorted: Vec<f64>,
    /// A candidate is refuted if fewer rounds than this fall on one side of it.
    fewest: usize,
}

impl Ratios {
    /// `odds` is 1 over the chance that each end of the interval may have of being wrong.
    fn add(&mut self, ratio: f64, odds: f64) {
        self.sorted.insert(self.sorted.partition_point(|&other| other < ratio), ratio);
        let [wins, losses] = [self.rounds() - self.fewest, self.fewest].map(|count| count as f64);
        let grown = |guess: f64| (wins * (2.0 * guess).ln() + losses * (2.0 - 2.0 * guess).ln()).exp();
        // One more round makes up for one more loss at most.
        self.fewest += usize::from(GUESSES.map(grown).iter().sum::<f64>() / GUESSES.len() as f64 >= odds);
    }

    pub(super) fn rounds(&self) -> usize {
        self.sorted.len()
    }

    pub(super) fn median(&self) -> Option<f64> {
        let upper = self.sorted.get(self.rounds() / 2)?;
        Some((upper * self.sorted[(self.rounds() - 1) / 2]).sqrt())
    }

    /// `None` until there are enough rounds.
    pub(super) fn ci95(&self) -> Option<[f64; 2]> {
        Some([self.sorted[self.fewest.checked_sub(1)?], self.sorted[self.rounds() - self.fewest]])
    }

    pub(super) fn verdict(&self, gate: f64) -> Verdict {
        match self.ci95() {
            Some([low, _]) if low > gate => Verdict::Pass,
            Some([_, high]) if high < gate => Verdict::Fail,
            _ => Verdict::Inconclusive,
        }
    }
}

/// The rounds of several workloads under one gate.
pub(super) struct Rounds {
    pub ratios: Vec<Ratios>,
    pub coin: Random,
    gate: Option<f64>,
    most: usize,
}

impl Rounds {
    pub(super) fn new(workloads: usize, gate: Option<f64>, most: usize) -> Self {
        Self { ratios: vec![Ratios::default(); workloads], coin: Random::new(Seed(0), 0), gate, most }
    }

    /// The time that they get, unless it is given.
    pub(super) fn usual_seconds(&self) -> f64 {
        (15.0 * self.ratios.len() as f64).min(60.0) + if self.gate.is_some() { 45.0 } else { 0.0 }
    }

    /// The workload whose turn it is, among those that there is time for. They take turns, so that a bad spell is shared.
    pub(super) fn next(&self, has_time: impl Fn(usize) -> bool) -> Option<usize> {
        let is_open = |ratios: &Ratios| match self.gate {
            _ if ratios.rounds() >= self.most => false,
            Some(gate) => ratios.verdict(gate) == Verdict::Inconclusive,
            None => ratios.ci95().is_none_or(|[low, high]| high / low > TIGHT),
        };
        let open =
            (0..self.ratios.len()).filter(|&workload| is_open(&self.ratios[workload]) && has_time(workload));
        open.min_by_key(|&workload| self.ratios[workload].rounds())
    }

    pub(super) fn add(&mut self, workload: usize, ratio: f64) {
        // Both ends of every interval share the 5%.
        let odds = 40.0 * self.ratios.len() as f64;
        self.ratios[workload].add(ratio, odds);
    }
}

#[cfg(test)]
mod tests {
    use super::super::against::RUN_SECONDS;
    use super::*;

    /// A machine whose speed wanders, halves in bursts, and has a heavy tail of stalls.
    struct Machine {
        random: Random,
        jitter: f64,
        drift: f64,
        is_busy: bool,
        seconds: f64,
    }

    impl Machine {
        fn run(&mut self, speed: f64, is_first: bool) -> f64 {
            self.drift = 0.98 * self.drift + 0.3 * self.jitter * self.random.normal();
            self.is_busy ^= self.random.unit() < self.jitter * if self.is_busy { 2.0 } else { 1.0 };
            let stall = self.random.unit().powf(-self.jitter);
            let noise = (self.drift + self.jitter * self.random.normal()).exp() * stall;
            // The first run of a round finds the caches cold.
            let burden = if self.is_busy { 2.0 } else { 1.0 } * if is_first { 1.03 } else { 1.0 };
            let seconds = RUN_SECONDS * noise * burden / speed;
            // Starting a process takes time too.
            self.seconds += seconds + 0.015;
            seconds
        }
    }

    const GATE: f64 = 0.97;
    const TRIALS: usize = 200;
    /// The ratio of a round is then off by about a tenth.
    const NOISY: f64 = 0.05;

    /// Whole comparisons in the default time. `speeds` are the true ratios.
    fn trials(speeds: &[f64], jitter: f64, gate: Option<f64>) -> impl Iterator<Item = (Vec<Ratios>, f64)> {
        (0..TRIALS as u64).map(move |trial| {
            let random = Random::new(Seed(1), trial);
            let mut machine = Machine { random, jitter, drift: 0.0, is_busy: false, seconds: 0.0 };
            let mut rounds = Rounds::new(speeds.len(), gate, usize::MAX);
            while let Some(workload) = rounds.next(|_| machine.seconds < rounds.usual_seconds()) {
                let (first, mut seconds) = (rounds.coin.below(2), [0.0; 2]);
                for side in [first, 1 - first] {
                    seconds[side] = machine.run([speeds[workload], 1.0][side], side == first);
                }
                rounds.add(workload, seconds[1] / seconds[0]);
            }
            (rounds.ratios, machine.seconds)
        })
    }

    /// How many trials end with this as their worst verdict.
    fn count(verdict: Verdict, speeds: &[f64], jitter: f64) -> usize {
        let worst = |all: Vec<Ratios>| all.iter().map(|one| one.verdict(GATE)).max();
        trials(speeds, jitter, Some(GATE)).filter(|(all, _)| worst(all.clone()) == Some(verdict)).count()
    }

    #[test]
    fn a_build_just_at_the_gate_gets_a_verdict_once_in_20_at_most_however_noisy_the_machine() {
        for jitter in [0.01, NOISY, 0.4] {
            assert!(count(Verdict::Inconclusive, &[GATE], jitter) >= TRIALS - TRIALS / 20, "{jitter}");
            assert!(count(Verdict::Fail, &[GATE; 7], jitter) <= TRIALS / 20, "{jitter}");
        }
    }

    #[test]
    fn the_gate_sees_3_percent_19_times_in_20_on_a_noisy_machine_and_among_seven_at_half_the_noise() {
        for (workloads, jitter) in [(1, NOISY), (7, NOISY / 2.0)] {
            for (verdict, first) in [(Verdict::Pass, 1.0), (Verdict::Fail, 0.94)] {
                let speeds = [vec![first], vec![1.0; workloads - 1]].concat();
                let right = count(verdict, &speeds, jitter);
                assert!(right >= TRIALS - TRIALS / 20, "{speeds:?}: {right}");
            }
        }
    }

    #[test]
    fn all_intervals_hold_their_true_ratios_together_though_they_stop_when_tight() {
        let speeds = [0.5, 0.9, 1.0, 1.3, 4.0];
        let holds = |(ratios, speed): (&Ratios, f64)| {
            ratios.ci95().is_some_and(|[low, high]| (low..=high).contains(&speed))
        };
        for jitter in [0.02, NOISY, 0.4] {
            let misses = trials(&speeds, jitter, None).filter(|(all, _)| !all.iter().zip(speeds).all(holds));
            assert!(misses.count() <= TRIALS / 20, "{jitter}");
        }
    }

    #[test]
    fn a_wide_interval_ends_on_time_and_a_clear_verdict_early() {
        assert!(trials(&[1.0], 0.4, None).take(20).all(|(_, seconds)| (15.0..20.0).contains(&seconds)));
        assert!(trials(&[2.0], NOISY, Some(GATE)).take(20).all(|(_, seconds)| seconds < 3.0));
    }

    #[test]
    fn too_few_rounds_give_no_interval_and_no_verdict() {
        for (workloads, needed) in [(1, 8), (7, 11)] {
            for (most, ci95, verdict) in
                [(needed - 1, None, Verdict::Inconclusive), (needed, Some([2.0; 2]), Verdict::Pass)]
            {
                let mut rounds = Rounds::new(workloads, Some(GATE), most);
                while let Some(workload) = rounds.next(|_| true) {
                    rounds.add(workload, 2.0);
                }
                let found = |one: &Ratios| (one.rounds(), one.ci95(), one.verdict(GATE));
                assert!(rounds.ratios.iter().all(|one| found(one) == (most, ci95, verdict)));
            }
        }
    }
}
