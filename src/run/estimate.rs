//! The mean length of games that are too long to play out. docs/strength.md explains the method.

use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::ensemble::{History, Replica};
use super::stats::{Ratio, UNSEEN_EVENTS};
use super::{Bins, Budget, Cluster, Setup, Stop, Task, spread};
use crate::error::{Result, ensure};
use crate::game::Randomizer;

/// The most steps, which keeps the history within 16 MB a replica.
const MAX_STEPS: u64 = 1_000_000;
/// The widest interval, as high over low, of an estimate that counts as converged.
const WIDEST: f64 = 2.0;

/// The settings of an estimate.
#[derive(Clone, Debug)]
pub(crate) struct Estimator {
    pub setup: Setup,
    pub bins: Bins,
    /// Copies of the game in each bin.
    pub copies: usize,
    /// Independent ensembles. Their spread gives the interval.
    pub replicas: usize,
}

/// What an [`Estimator`] found.
#[derive(Clone, Debug)]
pub(crate) struct Estimate {
    /// Mean lines a game, unless no copy lost.
    pub lines: Option<Ratio>,
    /// Mean lines are at least this.
    pub lower_bound: f64,
    /// Why the figure should not be trusted yet.
    pub doubt: Option<&'static str>,
    pub steps: u64,
    /// Pieces really played, over all copies.
    pub pieces: u64,
}

impl Estimator {
    pub(crate) fn new(setup: Setup) -> Self {
        let copies = match (setup.lookahead.is_greedy(), setup.model.hidden_sizes().is_empty()) {
            (true, true) => 28,
            _ => 14,
        };
        Self { bins: Bins::best_for(&setup), copies, replicas: 16, setup }
    }

    fn check(&self) -> Result<()> {
        let is_given = matches!(self.setup.randomizer, Randomizer::Sequence(_));
        ensure!(!is_given, "an estimate needs random pieces, and --pieces gives fixed ones");
        ensure!(
            (2..=256).contains(&self.replicas),
            "--replicas must be from 2 to 256, not {}",
            self.replicas
        );
        ensure!((1..=1000).contains(&self.copies), "--copies must be from 1 to 1000, not {}", self.copies);
        self.bins.check(&self.setup)
    }

    /// Runs until the budget is spent. `progress` is told the share that is.
    pub(crate) fn run(&self, budget: Budget, stop: &Stop, progress: &mut dyn FnMut(f64)) -> Result<Estimate> {
        let [estimate] = Self::run_together(std::array::from_ref(self), budget, stop, progress)?;
        Ok(estimate)
    }

    /// Runs several estimates on one budget, each for the same number of steps.
    pub(super) fn run_together<const N: usize>(
        estimators: &[Self; N],
        budget: Budget,
        stop: &Stop,
        progress: &mut dyn FnMut(f64),
    ) -> Result<[Estimate; N]> {
        estimators.iter().try_for_each(Self::check)?;
        let mut ensembles = estimators.each_ref().map(|Self { setup, bins, copies, replicas }| {
            (0..*replicas as u64).map(|index| Replica::new(setup, *bins, *copies, index)).collect::<Vec<_>>()
        });
        budget.spend(MAX_STEPS, stop, progress, |steps| {
            for replicas in &mut ensembles {
                replicas
                    .par_iter_mut()
                    .with_max_len(1)
                    .for_each(|replica| steps.clone().for_each(|_| replica.step()));
            }
            Ok(())
        })?;
        let histories =
            ensembles.map(|replicas| replicas.into_iter().map(|replica| replica.history).collect::<Vec<_>>());
        Ok(std::array::from_fn(|i| conclude(&histories[i], estimators[i].setup.rules.height())))
    }

    /// Runs each replica as one job. A job cannot be extended, so a budget of time is spent on longer and
    /// longer runs, of which the last counts.
    pub(crate) fn run_on(&self, cluster: &dyn Cluster, budget: Budget) -> Result<Estimate> {
        self.check()?;
        let (Self { setup, bins, copies, replicas }, start) = (self, Instant::now());
        let mut steps = if let Budget::Steps(steps) = budget { steps } else { 16 };
        ensure!((1..=MAX_STEPS).contains(&steps), "--steps must be from 1 to {MAX_STEPS}, not {steps}");
        loop {
            let before = start.elapsed().as_secs_f64();
            let task = |index| (setup, Task::Replica { bins: *bins, copies: *copies, index, steps });
            let histories = spread(cluster, (0..*replicas as u64).map(task))?;
            let now = start.elapsed().as_secs_f64();
            let growth =
                if let Budget::Seconds(limit) = budget { (limit - now) / (now - before) } else { 0.0 };
            if growth < 1.25 || steps == MAX_STEPS {
                return Ok(conclude(&histories, setup.rules.height()));
            }
            steps = ((steps as f64 * if growth > 24.0 { 4.0 } else { growth }) as u64).min(MAX_STEPS);
        }
    }
}

/// Each replica's lines and losses over some steps.
fn totals(replicas: &[History], steps: Range<usize>) -> Vec<(f64, f64)> {
    let total = |replica: &History| {
        replica.flows[steps.clone()]
            .iter()
            .fold((0.0, 0.0), |sum, flow| (sum.0 + flow.lines, sum.1 + flow.losses))
    };
    replicas.iter().map(total).collect()
}

fn conclude(replicas: &[History], height: usize) -> Estimate {
    let steps = replicas[0].flows.len();
    // Every game starts empty, so the first steps flatter the player. A stack wanders up by chance,
    // which takes a time that grows with the square of the height.
    let settling = height * height;
    let settled = (steps / 4).max((steps / 2).min(settling));
    let middle = settled.midpoint(steps);
    let kept = totals(replicas, settled..steps);
    let lines = Ratio::of_sums(&kept);
    let halves = [settled..middle, middle..steps].map(|half| Ratio::of_sums(&totals(replicas, half)));
    let drifts = match halves {
        [Some(early), Some(late)] => {
            let change = late.over(early);
            change.value.ln().abs() > (3.0 * change.error).max(0.03)
        }
        _ => true,
    };
    let doubt = match lines.map(Ratio::ci95) {
        None => Some("no copy lost"),
        Some(_) if steps < 2 * settling => Some("the run was too short to settle"),
        Some(_) if kept.iter().any(|total| total.1 == 0.0) => Some("some replicas saw no loss"),
        Some(_) if drifts => Some("the loss rate was still drifting"),
        Some([low, high]) if high > WIDEST * low => Some("the replicas disagree widely"),
        Some(_) => None,
    };
    // A replica is at least as likely to see a loss as one plain game of its length.
    let unbeaten = kept.iter().map(|total| total.0).sum::<f64>() / UNSEEN_EVENTS;
    let low = lines.map_or(unbeaten, |lines| lines.ci95()[0]);
    // Until a run converges its interval can be far too high, and only plain play proves anything.
    let lower_bound = if doubt.is_some() { low.min(unbeaten) } else { low };
    Estimate {
        lines,
        lower_bound,
        doubt,
        steps: steps as u64,
        pieces: replicas.iter().map(|replica| replica.pieces).sum(),
    }
}
