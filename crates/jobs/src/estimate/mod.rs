//! The mean length of games that are too long to play out. docs/strength.md explains the method.

mod danger;
mod ensemble;
mod length;
mod replica;
mod result;
mod schedule;

use std::time::Instant;

pub use danger::Bins;
pub(crate) use ensemble::Ensemble;
pub use length::game_length;
use quadrop_base::error::{Result, check_range, ensure};
use quadrop_base::options;
use quadrop_engine::search::Lookahead;
use quadrop_engine::{AnyPlayer, Description};
use quadrop_game::Rules;
use quadrop_run::{Budget, Cluster, Control};
pub(crate) use replica::Replica;
pub use result::Estimate;
pub(crate) use result::{MANY_LOSSES, played_figures, warn_of_forfeits};

use self::replica::History;
use self::result::conclude;
use super::{Conditions, Task, spread};
use crate::settings::{Settings, piece_builders};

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
        /// Work for this long, then give the command that repeats the run
        seconds: Option<f64> = "S",
        /// Work for this many steps, up to a million, which repeats exactly. A step is one piece in every copy
        steps: Option<u64>,
        /// What to sort the copies by [default: model where it can, or else board]
        bins: Option<Bins>,
        /// Copies of the game in each bin, up to 1,000 [default: 28 for greedy linear models, or else 14]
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
    bins: Bins,
    copies: usize,
    replicas: usize,
}

impl Plan {
    /// The fewest steps of a run that has converged. Every game starts empty, so the first steps flatter the player.
    /// A stack wanders up by chance, which takes a time that grows with the square of the height.
    fn least_steps(&self) -> u64 {
        2 * (self.conditions.deal.rules.height() as u64).pow(2)
    }
}

impl Estimator {
    /// The most steps, which keeps the history within 24 MB a replica.
    pub(crate) const MAX_STEPS: u64 = 1_000_000;

    /// Ten seconds of work, and then more until it converges, if it can do that within a minute.
    pub fn new(rules: Rules) -> Self {
        Self { settings: Settings::of(rules), ..Self::default() }
    }

    piece_builders!();

    /// Works until the budget is spent. Look at [`Estimate::doubt`] before you trust the figure.
    pub fn run(&self, player: &dyn AnyPlayer) -> Result<Estimate> {
        self.run_with(player, &Control::new())
    }

    /// Works until the budget is spent or a stop is requested. An estimate that has not converged gives a warning.
    pub fn run_with(&self, player: &dyn AnyPlayer, control: &Control) -> Result<Estimate> {
        self.start(Some(player), control)
    }

    /// For a front end. It measures `own`, or else the player that the settings name.
    pub fn start(&self, own: Option<&dyn AnyPlayer>, control: &Control) -> Result<Estimate> {
        let ((conditions, player), control) =
            (self.settings.resolve(own, control)?, &self.settings.machine.control(control));
        let plan = self.plan(conditions)?;
        self.budget()?.map_or(Ok(()), |budget| budget.check(Self::MAX_STEPS))?;
        let estimate = match control.cluster {
            Some(cluster) => self.run_on(cluster, plan)?,
            None => control.install(move || self.measure(plan, &*player, control))?,
        };
        warn_of_forfeits(estimate.forfeits, "the player", control);
        estimate.warn_of_doubt("this estimate", control);
        Ok(estimate)
    }

    fn budget(&self) -> Result<Option<Budget>> {
        Budget::of(self.seconds, self.steps)
    }

    pub(crate) fn plan(&self, conditions: Conditions) -> Result<Plan> {
        ensure!(conditions.deal.is_random(), "an estimate needs random pieces, not a given sequence");
        let Description { model, lookahead, .. } = &conditions.player;
        let is_linear = model.as_ref().is_some_and(|model| model.linear_weights().is_some());
        let copies = self.copies.unwrap_or(if is_linear && lookahead.is_some_and(Lookahead::is_greedy) {
            28
        } else {
            14
        });
        let (bins, replicas) =
            (self.bins.unwrap_or(Bins::best_for(&conditions)), self.replicas.unwrap_or(16));
        check_range("replicas", replicas, 2..=256)?;
        check_range("copies", copies, 1..=1000)?;
        bins.check(&conditions)?;
        Ok(Plan { conditions, bins, copies, replicas })
    }

    /// Runs each replica as one job. A job cannot be extended, so a budget of time is spent on longer and
    /// longer runs, of which the last counts.
    fn run_on(&self, cluster: &dyn Cluster, plan: Plan) -> Result<Estimate> {
        let budget = self.budget()?.unwrap_or(Budget::Seconds(schedule::USUAL));
        let (Plan { bins, copies, replicas, conditions }, start) = (plan.clone(), Instant::now());
        let first = (1e6 / conditions.player.most_evaluations()).clamp(1.0, 16.0) as u64;
        let mut steps = if let Budget::Steps(steps) = budget { steps } else { first };
        loop {
            let before = start.elapsed().as_secs_f64();
            let task = |index| (&conditions, Task::Replica { bins, copies, index, steps });
            let histories: Vec<History> = spread(cluster, (0..replicas as u64).map(task))?;
            let now = start.elapsed().as_secs_f64();
            let growth =
                if let Budget::Seconds(limit) = budget { (limit - now) / (now - before) } else { 0.0 };
            if growth < 1.25 || steps == Self::MAX_STEPS {
                return Ok(conclude(&histories.iter().map(Vec::as_slice).collect::<Vec<_>>(), plan));
            }
            steps = ((steps as f64 * if growth > 24.0 { 4.0 } else { growth }) as u64)
                .clamp(steps + 1, Self::MAX_STEPS);
        }
    }
}
