//! Which side runs when, and what the times say. Nothing here reads a clock.
//!
//! A round runs each side twice, as A B B A or B A A B by the toss of a coin, and gives one ratio. Whatever the machine
//! does meanwhile, the toss makes that ratio as likely to fall above the true one as below. So a candidate for the true
//! ratio is refuted when too many rounds fall on one side of it, and the interval is the candidates that are left.
//!
//! "Too many" is settled by a bet. A gambler stakes on "the next round falls above", at even odds. If the candidate is
//! right the game is fair, and the chance that his money *ever* grows 40-fold is at most 1 in 40 (Ville's inequality).
//! That is why the interval may be looked at after every round, and the rounds may stop whenever they like.

use quadrop_base::{Random, Seed};

/// An interval whose ends are this close, as a factor, needs no more rounds.
const TIGHT: f64 = 1.03;
/// The gambler splits his money over these guesses of how often he wins.
const GUESSES: [f64; 5] = [0.58, 0.66, 0.75, 0.85, 0.95];
/// A workload that may be about to fail the gate gets this many rounds for each of another's.
const SUSPECTS_SHARE: usize = 4;

/// The ratios of one workload's rounds, ours over theirs in speed.
#[derive(Clone, Debug, Default)]
pub(super) struct Ratios {
    sorted: Vec<f64>,
    /// `None` until there are enough rounds.
    pub ci95: Option<[f64; 2]>,
}

impl Ratios {
    /// `odds` is 1 over the chance that each end of the interval may have of being wrong.
    fn add(&mut self, ratio: f64, odds: f64) {
        self.sorted.insert(self.sorted.partition_point(|&other| other < ratio), ratio);
        let rounds = self.sorted.len();
        let money = |losses: usize| {
            let [wins, losses] = [rounds - losses, losses].map(|count| count as f64);
            let grown = |guess: f64| (wins * (2.0 * guess).ln() + losses * (2.0 - 2.0 * guess).ln()).exp();
            GUESSES.map(grown).iter().sum::<f64>() / GUESSES.len() as f64
        };
        let outside = (0..rounds / 2).take_while(|&losses| money(losses) >= odds).last();
        self.ci95 = outside.map(|outside| [self.sorted[outside], self.sorted[rounds - 1 - outside]]);
    }

    pub(super) fn rounds(&self) -> usize {
        self.sorted.len()
    }

    pub(super) fn median(&self) -> Option<f64> {
        let upper = self.sorted.get(self.rounds() / 2)?;
        Some((upper * self.sorted[(self.rounds() - 1) / 2]).sqrt())
    }

    /// Whether the whole interval is under `gate`.
    pub(super) fn fails(&self, gate: Option<f64>) -> bool {
        self.ci95.zip(gate).is_some_and(|([_, high], gate)| high < gate)
    }

    /// Whether it looks too slow, and that is not yet certain.
    pub(super) fn is_suspect(&self, gate: Option<f64>) -> bool {
        self.median().zip(gate).is_some_and(|(median, gate)| median < gate) && !self.fails(gate)
    }

    fn is_settled(&self, gate: Option<f64>) -> bool {
        self.ci95.is_some_and(|[low, high]| {
            high / low <= TIGHT || gate.is_some_and(|gate| !(low..=high).contains(&gate))
        })
    }
}

/// When the rounds end, though an interval is still wide.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub seconds: f64,
    /// The same for a workload that looks too slow.
    pub suspects_seconds: f64,
    pub rounds: usize,
}

impl Limits {
    pub(super) fn new(workloads: usize, seconds: Option<f64>, rounds: usize) -> Self {
        let usual = (15.0 * workloads as f64).min(60.0);
        Self { seconds: seconds.unwrap_or(usual), suspects_seconds: seconds.unwrap_or(usual + 45.0), rounds }
    }
}

/// The rounds of several workloads under one gate.
pub(super) struct Rounds {
    pub ratios: Vec<Ratios>,
    gate: Option<f64>,
    limits: Limits,
    coin: Random,
}

impl Rounds {
    pub(super) fn new(workloads: usize, gate: Option<f64>, limits: Limits) -> Self {
        Self { ratios: vec![Ratios::default(); workloads], gate, limits, coin: Random::new(Seed(0), 0) }
    }

    /// The workload whose turn it is after `seconds`. They take turns, so that a bad spell is shared, and each gets the
    /// rounds that an interval needs, whatever the limits.
    pub(super) fn next(&self, seconds: f64) -> Option<usize> {
        let Self { gate, limits, .. } = *self;
        let turn = |(workload, ratios): (usize, &Ratios)| {
            let (limit, wait) = match ratios.is_suspect(gate) {
                true => (limits.suspects_seconds, 1),
                false => (limits.seconds, SUSPECTS_SHARE),
            };
            let goes_on = seconds < limit && ratios.rounds() < limits.rounds && !ratios.is_settled(gate);
            match ratios.ci95 {
                None => Some((false, ratios.rounds(), workload)),
                Some(_) => goes_on.then_some((true, wait * ratios.rounds(), workload)),
            }
        };
        self.ratios.iter().enumerate().filter_map(turn).min().map(|turn| turn.2)
    }

    /// The sides of a round in order, with 0 for ours.
    pub(super) fn order(&mut self) -> [usize; 4] {
        [[0, 1, 1, 0], [1, 0, 0, 1]][self.coin.below(2)]
    }

    /// Takes the seconds of a round's runs, with their sides.
    pub(super) fn add(&mut self, workload: usize, order: [usize; 4], seconds: [f64; 4]) {
        // Noise only ever adds time, so a side's faster run is its better measure.
        let mut fastest = [f64::INFINITY; 2];
        order.into_iter().zip(seconds).for_each(|(side, seconds)| fastest[side] = seconds.min(fastest[side]));
        // Both ends of every interval share the 5%.
        let odds = 40.0 * self.ratios.len() as f64;
        self.ratios[workload].add(fastest[1] / fastest[0], odds);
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
        fn run(&mut self, speed: f64, place_in_round: usize) -> f64 {
            self.drift = 0.98 * self.drift + 0.3 * self.jitter * self.random.normal();
            self.is_busy ^= self.random.unit() < self.jitter * if self.is_busy { 2.0 } else { 1.0 };
            let stall = self.random.unit().powf(-self.jitter);
            let noise = (self.drift + self.jitter * self.random.normal()).exp() * stall;
            // The first run of a round finds the caches cold.
            let burden = if self.is_busy { 2.0 } else { 1.0 } * if place_in_round == 0 { 1.1 } else { 1.0 };
            let seconds = RUN_SECONDS * noise * burden / speed;
            // Starting a process takes time too.
            self.seconds += seconds + 0.015;
            seconds
        }
    }

    const GATE: Option<f64> = Some(0.97);
    const TRIALS: u64 = 100;
    const NOISY: f64 = 0.12;

    /// Whole comparisons in the default time. `speeds` are the true ratios.
    fn trials(speeds: &[f64], jitter: f64, gate: Option<f64>) -> impl Iterator<Item = (Vec<Ratios>, f64)> {
        (0..TRIALS).map(move |trial| {
            let random = Random::new(Seed::for_tests().branch(1), trial);
            let mut machine = Machine { random, jitter, drift: 0.0, is_busy: false, seconds: 0.0 };
            let mut rounds = Rounds::new(speeds.len(), gate, Limits::new(speeds.len(), None, usize::MAX));
            while let Some(workload) = rounds.next(machine.seconds) {
                let order = rounds.order();
                let seconds = std::array::from_fn(|i| machine.run([speeds[workload], 1.0][order[i]], i));
                rounds.add(workload, order, seconds);
            }
            (rounds.ratios, machine.seconds)
        })
    }

    fn failures(speeds: &[f64], jitter: f64) -> u64 {
        trials(speeds, jitter, GATE).filter(|(all, _)| all.iter().any(|one| one.fails(GATE))).count() as u64
    }

    #[test]
    fn a_build_passes_against_itself_19_times_in_20_however_noisy_the_machine() {
        for speeds in [&[1.0][..], &[1.0; 7]] {
            for jitter in [0.01, NOISY, 0.4] {
                assert!(failures(speeds, jitter) <= TRIALS / 20, "{speeds:?} at {jitter}");
            }
        }
    }

    #[test]
    fn a_build_15_percent_slower_fails_19_times_in_20_even_in_one_workload_of_seven() {
        let slow = 1.0 / 1.15;
        for speeds in [&[slow][..], &[slow; 7], &[1.0, 1.0, 1.0, slow, 1.0, 1.0, 1.0]] {
            for jitter in [0.01, NOISY] {
                assert!(failures(speeds, jitter) >= TRIALS - TRIALS / 20, "{speeds:?} at {jitter}");
            }
        }
    }

    #[test]
    fn all_intervals_hold_their_true_ratios_together_though_they_stop_when_tight() {
        let speeds = [0.5, 0.9, 1.0, 1.3, 4.0];
        let holds = |(ratios, speed): (&Ratios, f64)| {
            ratios.ci95.is_some_and(|[low, high]| (low..=high).contains(&speed))
        };
        for jitter in [0.02, NOISY] {
            let misses = trials(&speeds, jitter, None).filter(|(all, _)| !all.iter().zip(speeds).all(holds));
            assert!(misses.count() as u64 <= TRIALS / 20, "{jitter}");
        }
    }

    #[test]
    fn a_quiet_machine_stops_early_and_a_noisy_one_on_time() {
        assert!(trials(&[1.0], 0.001, None).take(20).all(|(_, seconds)| seconds < 15.0));
        assert!(trials(&[1.0], NOISY, None).take(20).all(|(_, seconds)| (15.0..17.0).contains(&seconds)));
    }

    #[test]
    fn every_workload_gets_an_interval_when_there_is_no_time() {
        for (workloads, needed) in [(1, 8), (7, 11)] {
            let mut rounds = Rounds::new(workloads, GATE, Limits::new(workloads, Some(1.0), 1));
            while let Some(workload) = rounds.next(1e9) {
                rounds.add(workload, [0, 1, 1, 0], [9.0, 2.0, 3.0, 1.0]);
            }
            assert!(rounds.ratios.iter().all(|one| (one.rounds(), one.ci95) == (needed, Some([2.0; 2]))));
        }
    }
}
