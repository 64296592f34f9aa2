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
use quadrop_engine::Player;
use quadrop_game::Rules;
use quadrop_run::{Budget, Cluster, Control};
pub(crate) use replica::Replica;
pub use result::Estimate;
pub(crate) use result::{MANY_LOSSES, played_figures, warn_of_forfeits};

use self::replica::History;
use self::result::conclude;
use super::conditions::deal_setters;
use super::{Conditions, Deal, Task, spread};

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
#[derive(Clone, Debug)]
pub struct Estimator {
    deal: Deal,
    pub(crate) budget: Option<Budget>,
    pub(crate) bins: Option<Bins>,
    pub(crate) copies: Option<usize>,
    pub(crate) replicas: Option<usize>,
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
        Self::of(Deal::new(rules))
    }

    pub(crate) fn of(deal: Deal) -> Self {
        Self { deal, budget: None, bins: None, copies: None, replicas: None }
    }

    deal_setters!();

    /// Works for this long.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { budget: Some(Budget::Seconds(seconds)), ..self }
    }

    /// Works for this many steps, which repeats exactly. A step is one piece in every copy, and a run needs at least
    /// 2·height² of them to converge. The limit is a million.
    #[must_use]
    pub fn steps(self, steps: u64) -> Self {
        Self { budget: Some(Budget::Steps(steps)), ..self }
    }

    /// What to sort the copies by. The default is the player's own risk, if it has one for the whole board.
    #[must_use]
    pub fn bins(self, bins: Bins) -> Self {
        Self { bins: Some(bins), ..self }
    }

    /// Copies of the game in each bin, up to 1,000. The default is 28 for greedy linear models, and otherwise 14.
    #[must_use]
    pub fn copies(self, copies: usize) -> Self {
        Self { copies: Some(copies), ..self }
    }

    /// Independent ensembles, whose spread gives the interval: from 2 to 256, and by default 16.
    #[must_use]
    pub fn replicas(self, replicas: usize) -> Self {
        Self { replicas: Some(replicas), ..self }
    }

    /// Works until the budget is spent. Look at [`Estimate::doubt`] before you trust the figure.
    pub fn run<P: Player + Clone + Send>(&self, player: &P) -> Result<Estimate> {
        self.run_with(player, &Control::new())
    }

    /// Works until the budget is spent or a stop is requested. An estimate that has not converged gives a warning.
    pub fn run_with<P: Player + Clone + Send>(&self, player: &P, control: &Control) -> Result<Estimate> {
        let plan = self.plan(player)?;
        self.budget.map_or(Ok(()), |budget| budget.check(Self::MAX_STEPS))?;
        let estimate = match control.cluster {
            Some(cluster) => self.run_on(cluster, plan)?,
            None => {
                let player = player.clone();
                control.install(move || self.measure(plan, &player, control))?
            }
        };
        warn_of_forfeits(estimate.forfeits, "the player", control);
        estimate.warn_of_doubt("this estimate", control);
        Ok(estimate)
    }

    pub(crate) fn plan(&self, player: &impl Player) -> Result<Plan> {
        ensure!(self.deal.is_random(), "an estimate needs random pieces, not a given sequence");
        let conditions = self.deal.played_by(player)?;
        let copies = self.copies.unwrap_or(if conditions.player.is_greedy_and_linear() { 28 } else { 14 });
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
        let budget = self.budget.unwrap_or(Budget::Seconds(schedule::USUAL));
        let (Plan { bins, copies, replicas, .. }, setup, start) =
            (plan.clone(), plan.conditions.setup()?, Instant::now());
        let first = (1e6 / setup.lookahead.most_evaluations()).clamp(1.0, 16.0) as u64;
        let mut steps = if let Budget::Steps(steps) = budget { steps } else { first };
        loop {
            let before = start.elapsed().as_secs_f64();
            let task = |index| (&setup, Task::Replica { bins, copies, index, steps });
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
