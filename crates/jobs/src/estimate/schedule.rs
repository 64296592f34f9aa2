//! Which method gets an estimate's time, and when a run with no budget ends.

use std::sync::Mutex;
use std::time::Instant;

use quadrop_base::error::{Result, Setting};
use quadrop_base::text::grouped;
use quadrop_engine::AnyPlayer;
use quadrop_game::Limit;
use quadrop_run::{Budget, Control, Halt, Progress};

use super::whole_game::MANY_LOSSES;
use super::{Ensemble, Estimate, Estimator, Plan, Playout};

/// A run with no budget ends before its usual time if every interval, as high over low, is this narrow.
const NARROW: f64 = 1.04;
/// The user is told of a wait of this many seconds, and again of one that is ten times longer than the last.
const LONG_WAIT: f64 = 120.0;
/// How much longer a run gets between looks at its figures. Each look is a chance to stop on a lucky streak.
const GROWTH: f64 = 1.25;
/// The share of the time in which a user's own player first shows its speed and the length of its games, and the most seconds.
const TRIAL: (f64, f64) = (0.2, 5.0);
/// About how many bins an ensemble fills.
const USUAL_BINS: usize = 8;

/// A way to measure a player's life, in steps that repeat exactly.
pub(crate) trait Meter {
    const MAX_STEPS: u64;

    /// Works on the current pool until this many steps are done in all, and returns whether they are.
    fn advance(&mut self, steps: u64, halt: &Halt) -> Result<bool>;

    /// What the first `steps` say.
    fn conclude(&self, steps: u64) -> Estimate;
}

/// A run's time. With no budget it takes its usual time, and then goes on until it has converged.
pub(crate) struct Clock<'a> {
    start: Instant,
    budget: Option<Budget>,
    /// The seconds that it expects to take if it converges at once.
    usual: f64,
    /// The seconds that it expects to take in all, and the wait that is worth a warning.
    outlook: Mutex<(f64, f64)>,
    control: &'a Control<'a>,
}

impl<'a> Clock<'a> {
    pub(crate) fn new(budget: Option<Budget>, usual: f64, control: &'a Control<'a>) -> Self {
        let usual = if let Some(Budget::Seconds(seconds)) = budget { seconds } else { usual };
        Self { start: Instant::now(), budget, usual, outlook: Mutex::new((usual, LONG_WAIT)), control }
    }

    pub(crate) fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    pub(crate) fn budget(&self) -> Budget {
        self.budget.unwrap_or(Budget::Seconds(f64::INFINITY))
    }

    fn end(&self) -> f64 {
        self.outlook.lock().expect("no thread panics").0
    }

    /// For a spell of work, whose progress it turns into that of the whole run.
    pub(crate) fn control(&self) -> Control<'_> {
        Control::clone(self.control).on_progress(|Progress { share, status, .. }| match self.budget {
            Some(Budget::Steps(_)) => self.control.progress(share, status),
            Some(Budget::Seconds(limit)) => self.control.progress(self.now() / limit, status),
            None => {
                let (now, end) = (self.now(), self.end());
                // A slow player's step can outlast the forecast.
                let left = (now < end + 1.0).then(|| format!("about {}", spell_time(end - now)));
                let left = left.as_deref().unwrap_or("an unknown time");
                self.control.progress((now / end).min(0.99), format_args!("{status}, {left} left"));
            }
        })
    }

    fn next_look(&self) -> f64 {
        let now = self.now();
        if now < self.end() { self.end().min(GROWTH * now) } else { GROWTH * now }
    }

    /// Whether a run with no budget has found what it can. If not, this works out the time left.
    pub(super) fn is_done(&self, estimates: &[Estimate]) -> bool {
        // They take the same steps, so each waits for the one that needs most.
        let pace: f64 = estimates.iter().filter_map(|estimate| estimate.step_seconds).sum();
        let wait = |estimate: &Estimate| {
            Some(estimate.seconds_left()? * estimate.step_seconds.map_or(1.0, |own| pace / own))
        };
        let (now, left) = (self.now(), estimates.iter().filter_map(wait).reduce(f64::max));
        let mut outlook = self.outlook.lock().expect("no thread panics");
        let wait = left.unwrap_or(0.0);
        outlook.0 = self.usual.max(now + wait);
        // The first moves are slow, since they start programs and fill caches.
        if now > 1.0 && wait > outlook.1 {
            outlook.1 = 10.0 * wait;
            drop(outlook);
            self.control.warn(format_args!(
                "this may take {} or more to converge; stop it at any time for a lower bound, or limit it with {}",
                spell_time(wait),
                Setting("seconds")
            ));
        }
        let is_narrow = |estimate: &Estimate| estimate.ci95[1] <= NARROW * estimate.ci95[0];
        left.is_none() && (now >= self.usual || estimates.iter().all(is_narrow))
    }

    /// Gives each meter the same steps, beyond those that are `done`. Returns what they found, and in how many.
    pub(crate) fn run<M: Meter>(&self, meters: &mut [M], done: u64) -> Result<(Vec<Estimate>, u64)> {
        self.budget.map_or(Ok(()), |budget| budget.check(M::MAX_STEPS))?;
        let conclude = |meters: &[M], steps| Vec::from_iter(meters.iter().map(|meter| meter.conclude(steps)));
        let (mut look, mut is_done) = (0.0, false);
        let steps =
            self.budget().less(self.start).spend(done..M::MAX_STEPS, &self.control(), |steps, halt| {
                for meter in &mut *meters {
                    if is_done || !meter.advance(steps.end, halt)? {
                        return Ok(false);
                    }
                }
                if self.budget.is_none() && self.now() >= look {
                    is_done = self.is_done(&conclude(meters, steps.end));
                    look = self.next_look();
                }
                Ok(true)
            })?;
        Ok((conclude(meters, steps), steps))
    }
}

pub(super) fn spell_time(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= 2.0 * unit.0).unwrap_or((1.0, "s"));
    format!("{} {unit}", grouped((seconds / size).round().max(1.0) as u64))
}

impl Estimator {
    /// Runs on the current pool.
    pub(crate) fn measure(&self, plan: Plan, player: &dyn AnyPlayer, clock: &Clock) -> Result<Estimate> {
        let is_method_open = self.bins.is_none() && self.copies.is_none() && self.replicas.is_none();
        let may_play = !plan.conditions.is_survivor() || plan.conditions.deal.is_uneven();
        let mut pieces_per_second = None;
        if let (Budget::Seconds(limit), true) = (clock.budget(), is_method_open && may_play) {
            let (played, is_final) = play_out(&plan, player, limit, clock)?;
            if is_final {
                return Ok(played);
            }
            pieces_per_second = played.pieces_per_second;
        }
        Ok(Estimate { pieces_per_second, ..clock.run(&mut [Ensemble::new(plan, player)], 0)?.0.remove(0) })
    }
}

/// Plays games out, and says whether that is the answer. It is not if an ensemble would converge sooner, and in time.
fn play_out(plan: &Plan, player: &dyn AnyPlayer, limit: f64, clock: &Clock) -> Result<(Estimate, bool)> {
    let ensemble_pieces = plan.least_steps() as f64 * (plan.replicas * plan.copies * USUAL_BINS) as f64;
    let (mut playout, mut look) = (Playout::new(plan.clone(), player), (TRIAL.0 * clock.usual).min(TRIAL.1));
    loop {
        let is_full =
            playout.play_for(look - clock.now(), Playout::MAX_GAMES, Limit::NONE, &clock.control())?;
        let (estimate, now) = (playout.conclude(Playout::MAX_STEPS), clock.now());
        let (pieces, losses) = (estimate.pieces as f64, estimate.played.map_or(0, |summary| summary.losses));
        let is_over = is_full || now >= limit || clock.control.is_stopped();
        let is_slower =
            losses < MANY_LOSSES && pieces * MANY_LOSSES as f64 / (losses + 1) as f64 > ensemble_pieces;
        if !is_over && is_slower && pieces / now * (limit - now) >= ensemble_pieces {
            return Ok((estimate, false));
        } else if is_over || clock.budget.is_none() && clock.is_done(std::slice::from_ref(&estimate)) {
            return Ok((estimate, true));
        }
        look = clock.next_look().min(limit);
    }
}
