//! The mean length of games that are too long to play out. docs/strength.md explains the method.

mod danger;
mod ensemble;
mod length;
mod playout;
mod replica;
mod result;
mod schedule;
pub(crate) mod whole_game;

pub use danger::BinBy;
pub(crate) use ensemble::Ensemble;
pub use length::game_length;
pub(crate) use playout::Playout;
use quadrop_base::error::{Result, check_range, ensure};
use quadrop_base::options;
use quadrop_engine::search::Lookahead;
use quadrop_engine::{AnyPlayer, Description};
use quadrop_game::Rules;
use quadrop_run::{Budget, Cluster, Control};
pub(crate) use replica::Replica;
pub use result::Estimate;
pub(crate) use schedule::{Clock, Meter};

use self::replica::History;
use self::result::conclude;
use super::{Conditions, Task, spread};
use crate::conditions::deal_setters;
use crate::settings::Settings;

/// The seconds that a run with no budget takes, if it converges by then.
const USUAL_SECONDS: f64 = 10.0;

options! {
    /// Estimates a player's mean lines without playing games out. Weighted copies of the game are pushed toward danger,
    /// so that even a loss in a trillion pieces is measured.
    ///
    /// One clone of the player moves in many copies of the game, so its moves must depend on the turn alone.
    ///
    /// A player that is not a model has its games played out instead, if they are short or it is too
    /// slow for the copies to settle in time. Setting the steps, bins, copies or replicas rules that out.
    ///
    /// ```
    /// use quadrop::{Bot, Estimator, Model, Rules};
    ///
    /// let estimate = Estimator::new(Rules::classic(8)?).steps(200).run(&Bot::new(Model::builtin("dt20")?))?;
    /// println!("{:.0} lines, 95% in {:.0?}", estimate.mean_lines, estimate.ci95);
    /// assert!((500.0..700.0).contains(&estimate.mean_lines));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Estimator {
        /// Work for this long, then give the command that repeats the run [default: until it converges]
        seconds: Option<f64> = "S",
        /// Work for this many steps, up to a million, which repeats exactly. A step is one piece in every copy
        steps: Option<u64>,
        /// What to sort the copies by [default: model where it can, or else board]
        bins: Option<BinBy>,
        /// Copies of the game in each bin, up to 1,000 [default: 28 for greedy linear models, 7 for a network's
        /// expectimax on a tall board, or else 14]
        copies: Option<usize>,
        /// Independent ensembles, whose spread gives the interval: from 2 to 256 [default: 16]
        replicas: Option<usize>,
        ..settings: Settings,
    }
}

/// An estimator's settings for one player, with the defaults filled in.
#[derive(Clone, Debug)]
pub struct Plan {
    pub conditions: Conditions,
    bins: BinBy,
    copies: usize,
    replicas: usize,
}

impl Plan {
    /// The fewest steps of a run that has converged. Every game starts empty, so the first steps flatter the player.
    fn least_steps(&self) -> u64 {
        2 * whole_game::settling(self.conditions.deal.rules)
    }
}

impl Estimator {
    /// The most steps, which keeps the history within 24 MB a replica.
    pub(crate) const MAX_STEPS: u64 = 1_000_000;

    /// With no budget it works until it has converged, and for ten seconds unless its interval is within 2% before that.
    /// It warns if that will take long, and gives up on a player that it cannot bring to lose.
    pub fn new(rules: Rules) -> Self {
        Self { settings: Settings::of(rules), ..Self::default() }
    }

    deal_setters!(settings.game);

    /// Works until it has converged, or until the budget is spent. Then [`Estimate::doubt`] says why it has not.
    pub fn run(&self, player: &dyn AnyPlayer) -> Result<Estimate> {
        self.run_with(player, &Control::new())
    }

    /// The same, or until a stop is requested. An estimate that has not converged gives a warning.
    pub fn run_with(&self, player: &dyn AnyPlayer, control: &Control) -> Result<Estimate> {
        self.start(Some(player), control)
    }

    /// For a front end. It measures `own`, or else the player that the settings name.
    pub fn start(&self, own: Option<&dyn AnyPlayer>, control: &Control) -> Result<Estimate> {
        let ((conditions, player), control) =
            (self.settings.resolve(own, control)?, &self.settings.machine.control(control));
        let plan = self.plan(conditions)?;
        let budget = Budget::of(self.seconds, self.steps)?;
        budget.map_or(Ok(()), |budget| budget.check(Self::MAX_STEPS))?;
        let clock = &Clock::new(budget, USUAL_SECONDS, control);
        let estimate = match control.cluster {
            Some(cluster) => run_on(cluster, plan, clock)?,
            None => control.install(move || self.measure(plan, &*player, clock))?,
        };
        estimate.warn("the player", control);
        Ok(estimate)
    }

    pub(crate) fn plan(&self, conditions: Conditions) -> Result<Plan> {
        ensure!(conditions.deal.is_random(), "an estimate needs random pieces, not a given sequence");
        let Description { model, lookahead, .. } = &conditions.player;
        let is_linear = model.as_ref().is_some_and(|model| model.linear_weights().is_some());
        let is_cheap = is_linear && lookahead.is_some_and(Lookahead::is_greedy);
        // A search on a tall board has many bins and slow moves, and a longer run serves it better than more copies.
        let is_dear = danger::searches_a_tall_board(&conditions);
        let copies = self.copies.unwrap_or(if is_cheap {
            28
        } else if is_dear {
            7
        } else {
            14
        });
        let (bins, replicas) =
            (self.bins.unwrap_or(BinBy::best_for(&conditions)), self.replicas.unwrap_or(16));
        check_range("replicas", replicas, 2..=256)?;
        check_range("copies", copies, 1..=1000)?;
        bins.check(&conditions)?;
        Ok(Plan { conditions, bins, copies, replicas })
    }
}

/// Runs each replica as one job. A job cannot be extended, so time is spent on longer and longer runs, of which the last
/// counts.
fn run_on(cluster: &dyn Cluster, plan: Plan, clock: &Clock) -> Result<Estimate> {
    let Plan { bins, copies, replicas, ref conditions } = plan;
    let first = (1e6 / conditions.player.most_evaluations()).clamp(1.0, 16.0) as u64;
    let mut steps = if let Budget::Steps(steps) = clock.budget() { steps } else { first };
    loop {
        let before = clock.now();
        let task = |index| (conditions, Task::Replica { bins, copies, index, steps });
        let histories: Vec<History> = spread(cluster, (0..replicas as u64).map(task))?;
        let (now, mut estimate) =
            (clock.now(), conclude(&Vec::from_iter(histories.iter().map(Vec::as_slice)), plan.clone()));
        estimate.step_seconds = Some((now - before) / steps as f64);
        let growth_until = |end: f64| (end - now) / (now - before);
        let growth = match clock.budget() {
            Budget::Steps(_) => 0.0,
            Budget::Seconds(limit) if limit.is_finite() => growth_until(limit),
            _ if clock.is_done(std::slice::from_ref(&estimate)) => 0.0,
            _ => growth_until(USUAL_SECONDS).max(if estimate.doubt.is_some() { 2.0 } else { 0.0 }),
        };
        clock.control().progress(1.0, format_args!("{steps} steps"));
        if growth < 1.25 || steps == Estimator::MAX_STEPS || clock.control().is_stopped() {
            return Ok(estimate);
        }
        steps = ((steps as f64 * if growth > 24.0 { 4.0 } else { growth }) as u64)
            .clamp(steps + 1, Estimator::MAX_STEPS);
    }
}
