//! Which method gets an estimate's time, and when a run with no budget ends.

use std::time::Instant;

use quadrop_base::error::Result;
use quadrop_engine::AnyPlayer;
use quadrop_game::Limit;
use quadrop_run::budget::Halt;
use quadrop_run::{Budget, Control};

use super::result::MANY_LOSSES;
use super::{Ensemble, Estimate, Estimator, Plan};
use crate::Summary;
use crate::playout::Playout;

/// With no budget, a run takes the first of these times, in seconds. While it can converge within the second, it
/// goes on, in spells of the third.
pub(super) const USUAL: f64 = 10.0;
const LONGEST: f64 = 60.0;
const SPELL: f64 = 5.0;

/// The share of the time in which a user's own player shows its speed and the length of its games, up to one spell.
const TRIAL: f64 = 0.2;
/// About how many bins an ensemble fills.
const USUAL_BINS: usize = 8;

/// A run's time, which is spent a spell at a time.
struct Clock<'a> {
    start: Instant,
    /// The least and the most seconds. They differ only if no budget was given.
    least: f64,
    most: f64,
    control: &'a Control<'a>,
}

impl<'a> Clock<'a> {
    fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// The seconds from now until `end`, and a control that reports them as a part of the whole.
    fn until(&self, end: f64) -> (f64, Control<'a>) {
        let now = self.now();
        ((end - now).max(f64::MIN_POSITIVE), self.control.part(now / self.most..end.max(now) / self.most))
    }

    /// When another spell would end, if one is worth it for a run that needs `more` seconds to converge.
    fn extension(&self, estimate: &Estimate, more: f64) -> Option<f64> {
        let is_worthwhile = estimate.doubt.is_some() && self.now() + more.max(SPELL) <= self.most;
        (is_worthwhile && self.most > self.least && !self.control.is_stopped()).then(|| self.now() + SPELL)
    }
}

impl Estimator {
    /// Runs on the current pool, and gives no warning.
    pub(crate) fn measure(&self, plan: Plan, player: &dyn AnyPlayer, control: &Control) -> Result<Estimate> {
        let (least, most) = match self.budget()? {
            None => (USUAL, LONGEST),
            Some(Budget::Seconds(seconds)) => (seconds, seconds),
            Some(budget) => {
                let mut ensemble = Ensemble::new(plan, player);
                let steps = budget.spend(0..Self::MAX_STEPS, control, |steps, halt| {
                    ensemble.advance(steps.end - steps.start, halt)
                })?;
                return Ok(ensemble.conclude(steps));
            }
        };
        let clock = Clock { start: Instant::now(), least, most, control };
        let is_method_open = self.bins.is_none() && self.copies.is_none() && self.replicas.is_none();

        let may_play = is_method_open && (!plan.conditions.is_survivor() || plan.conditions.deal.is_uneven());
        if may_play && let Some(estimate) = play_out(&plan, player, &clock)? {
            return Ok(estimate);
        }
        run_ensemble(plan, player, &clock)
    }
}

fn run_ensemble(plan: Plan, player: &dyn AnyPlayer, clock: &Clock) -> Result<Estimate> {
    let (least_steps, (seconds, control)) = (plan.least_steps(), clock.until(clock.most));
    let (mut ensemble, mut end) = (Ensemble::new(plan, player), clock.least);
    let steps = Budget::Seconds(seconds).spend(0..Estimator::MAX_STEPS, &control, |steps, halt| {
        let is_finished = ensemble.advance(steps.end - steps.start, halt)?;
        if is_finished && clock.now() >= end {
            let estimate = ensemble.conclude(steps.end);
            let more = least_steps.saturating_sub(steps.end) as f64 * estimate.step_seconds.unwrap_or(0.0);
            match clock.extension(&estimate, more) {
                Some(later) => end = later,
                None => halt.request(),
            }
        }
        Ok(is_finished)
    })?;
    Ok(ensemble.conclude(steps))
}

/// Plays games out, unless a trial shows that they are long and that the player is fast enough for an ensemble.
fn play_out(plan: &Plan, player: &dyn AnyPlayer, clock: &Clock) -> Result<Option<Estimate>> {
    let mut playout = Playout::new(&plan.conditions.deal, player);
    let mut play_until = |end: f64| -> Result<Summary> {
        let ((seconds, control), start) = (clock.until(end), Instant::now());
        let report = || control.progress(start.elapsed().as_secs_f64() / seconds, "playing games out");
        Halt::after(seconds, &control, report, |halt| {
            playout.advance(Playout::MAX_GAMES, Limit::NONE, halt)
        })?;
        Ok(Summary::of(&playout.outcomes()))
    };
    let trial = play_until(SPELL.min(TRIAL * clock.least))?;
    let affordable = trial.pieces as f64 / clock.now() * (clock.most - clock.now());
    let needed = plan.least_steps() as f64 * (plan.replicas * plan.copies * USUAL_BINS) as f64;
    if trial.losses < MANY_LOSSES && affordable >= needed && !clock.control.is_stopped() {
        return Ok(None);
    }
    let mut end = clock.least;
    loop {
        let estimate = Estimate::of_games(play_until(end)?, clock.now(), plan.clone());
        match clock.extension(&estimate, estimate.seconds_needed().unwrap_or(f64::MAX) - clock.now()) {
            Some(later) => end = later,
            None => return Ok(Some(estimate)),
        }
    }
}
