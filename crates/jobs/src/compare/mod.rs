//! Which players survive longest.

mod verdict;

use std::time::Instant;

use quadrop_base::error::{Result, ensure};
use quadrop_engine::Player;
use quadrop_engine::search::Lookahead;
use quadrop_game::{Limit, Rules};
use quadrop_run::budget::Halt;
use quadrop_run::{Budget, Control};
pub use verdict::{Survival, Verdict};

use super::conditions::deal_setters;
use super::estimate::Ensemble;
use super::playout::Playout;
use super::{AnyPlayer, Conditions, Deal, Estimator, Summary};

/// Games in a trial of whether a player's games are short, and in each step of playing them out.
const GAMES_IN_STEP: u64 = 32;
/// The most steps of playing games out.
const MAX_STEPS: u64 = Playout::<AnyPlayer>::MAX_GAMES / GAMES_IN_STEP;
/// The default time for each player.
const SECONDS_EACH: f64 = 5.0;

/// Ranks players by how long they survive.
///
/// Models take the same steps: their games are played out if all are short, and otherwise
/// [estimated](Estimator). Any other player is measured alone, so a slow one holds up no other.
///
/// ```
/// use quadrop::{Bot, Comparison, Model, Rules};
///
/// let (a, b) = (Bot::new(Model::builtin("dt10")?), Bot::new(Model::builtin("lee")?));
/// let verdict = Comparison::new(Rules::classic(6)?).steps(4).run(&a, &b)?;
/// let (ratio, [low, _]) = verdict.ratio.unwrap();
/// assert!(ratio > low && low > 1.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    deal: Deal,
    pub(crate) budget: Option<Budget>,
}

/// One of the players, with its own games.
#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    pub conditions: Conditions,
    player: AnyPlayer,
}

impl Comparison {
    /// Five seconds of work for each player, with the same pieces for all.
    pub fn new(rules: Rules) -> Self {
        Self { deal: Deal::new(rules), budget: None }
    }

    deal_setters!();

    /// Works for this long in all.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { budget: Some(Budget::Seconds(seconds)), ..self }
    }

    /// Works for this many steps, which repeats exactly. A step is 32 games of a player, or a step of its estimate.
    #[must_use]
    pub fn steps(self, steps: u64) -> Self {
        Self { budget: Some(Budget::Steps(steps)), ..self }
    }

    /// Compares two players, which need not be of one type.
    pub fn run(
        &self,
        a: &(impl Player + Clone + Send + 'static),
        b: &(impl Player + Clone + Send + 'static),
    ) -> Result<Verdict> {
        self.run_with(a, b, &Control::new())
    }

    /// As [`Self::run_all`] does, for two players.
    pub fn run_with(
        &self,
        a: &(impl Player + Clone + Send + 'static),
        b: &(impl Player + Clone + Send + 'static),
        control: &Control,
    ) -> Result<Verdict> {
        self.run_all(&[AnyPlayer::new(a.clone()), AnyPlayer::new(b.clone())], control)
    }

    /// Ranks two players or more. It works until the budget is spent or a stop is requested, and an estimate that has
    /// not converged gives a warning.
    ///
    /// ```
    /// use quadrop::{AnyPlayer, Bot, Comparison, Control, Model, Rules};
    ///
    /// let players = ["lee", "dt10", "mlp"].map(|name| AnyPlayer::new(Bot::new(Model::builtin(name).unwrap())));
    /// let verdict = Comparison::new(Rules::classic(6)?).steps(4).run_all(&players, &Control::new())?;
    /// assert_eq!(verdict.ranking, [2, 1, 0]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn run_all(&self, players: &[AnyPlayer], control: &Control) -> Result<Verdict> {
        let entrants = players.iter().map(|player| Entrant::new(None, &self.deal, player.clone()));
        Self::rank(entrants.collect::<Result<_>>()?, self.budget, control)
    }

    pub(crate) fn rank(entrants: Vec<Entrant>, budget: Option<Budget>, control: &Control) -> Result<Verdict> {
        control.refuse_cluster()?;
        let count = entrants.len();
        ensure!(count >= 2, "a comparison needs at least two players, not {count}");
        let budget = budget.unwrap_or(Budget::Seconds(SECONDS_EACH * count as f64));
        budget.check(Estimator::MAX_STEPS)?;
        let (models, others): (Vec<_>, Vec<_>) = (0..count).partition(|&side| entrants[side].is_model());
        let groups = [&models[..]].into_iter().filter(|group| !group.is_empty()).chain(others.chunks(1));

        let (mut sides, mut steps) = (Vec::new(), None);
        for group in groups {
            let span = [0, group.len()].map(|more| (sides.len() + more) as f64 / count as f64);
            let budget = match budget {
                Budget::Seconds(all) => Budget::Seconds(all * (span[1] - span[0])),
                steps => steps,
            };
            let members: Vec<_> = group.iter().map(|&side| entrants[side].clone()).collect();
            let part = &control.part(span[0]..span[1]);
            let (measured, taken) = control.install(move || measure(&members, budget, part))?;
            sides.extend(group.iter().zip(measured));
            steps.get_or_insert(taken);
        }
        sides.sort_by_key(|side| side.0);
        let verdict =
            Verdict::new(entrants, sides.into_iter().map(|side| side.1).collect(), steps.unwrap_or(0));
        verdict.warn(control);
        Ok(verdict)
    }
}

impl Entrant {
    /// Without a name, it goes by the player's own.
    pub(crate) fn new(name: Option<&str>, deal: &Deal, player: AnyPlayer) -> Result<Self> {
        ensure!(deal.is_random(), "a comparison needs random pieces, not a given sequence");
        let conditions = deal.played_by(&player)?;
        Ok(Self { name: name.unwrap_or(&conditions.player.name).to_owned(), conditions, player })
    }

    pub(crate) fn is_model(&self) -> bool {
        self.conditions.player.model.is_some()
    }

    /// The pieces that cost about a million evaluations. A game is short if it is lost within those.
    fn short_game(&self) -> Limit {
        let cost = self.conditions.player.lookahead.unwrap_or(Lookahead::GREEDY).most_evaluations();
        Limit::pieces(((1e6 / cost) as u64).clamp(50, 10_000))
    }

    fn estimator(&self, budget: Budget) -> Estimator {
        let mut estimator = Estimator::of(self.conditions.deal.clone());
        estimator.budget = Some(budget);
        estimator
    }
}

/// Measures players that take the same steps, and returns how many.
fn measure(group: &[Entrant], budget: Budget, control: &Control) -> Result<(Vec<Survival>, u64)> {
    if let ([alone], Budget::Seconds(_)) = (group, budget)
        && !alone.is_model()
    {
        let estimator = alone.estimator(budget);
        let estimate = estimator.measure(estimator.plan(&alone.player)?, &alone.player, control)?;
        let steps = estimate.steps;
        return Ok((
            vec![estimate.played.map_or_else(|| Survival::Estimated(estimate.into()), Survival::Played)],
            steps,
        ));
    }
    let start = Instant::now();
    let mut playouts: Vec<_> =
        group.iter().map(|side| Playout::new(&side.conditions.deal, &side.player)).collect();
    let report = || control.progress(0.0, "finding whether games are short");
    let are_short = Halt::after(budget.cutoff(), control, report, |halt| {
        each(playouts.iter_mut().zip(group), |(playout, side)| {
            playout.advance(GAMES_IN_STEP, side.short_game(), halt)
        })
    })?;
    let played = |playouts: &[Playout<_>], most: u64| {
        let summary = |playout: &Playout<_>| {
            let games = playout.outcomes();
            Survival::Played(Summary::of(&games[..games.len().min(most as usize)]))
        };
        playouts.iter().map(summary).collect()
    };
    if are_short {
        budget.check(MAX_STEPS)?;
        // The trial was the first step.
        let steps = budget.less(start).spend(1..MAX_STEPS, control, |steps, halt| {
            each(&mut playouts, |playout| playout.advance(steps.end * GAMES_IN_STEP, Limit::NONE, halt))
        })?;
        return Ok((played(&playouts, steps * GAMES_IN_STEP), steps));
    }
    // If time runs out before the first step of the estimates, the trial is all that is known.
    let trial = played(&playouts, GAMES_IN_STEP);
    drop(playouts);
    if start.elapsed().as_secs_f64() >= budget.cutoff() {
        return Ok((trial, 0));
    }
    let ensemble =
        |side: &Entrant| Ok(Ensemble::new(side.estimator(budget).plan(&side.player)?, &side.player));
    let mut ensembles = group.iter().map(ensemble).collect::<Result<Vec<_>>>()?;
    let steps = budget.less(start).spend(0..Estimator::MAX_STEPS, control, |steps, halt| {
        each(&mut ensembles, |ensemble| ensemble.advance(steps.end - steps.start, halt))
    })?;
    let estimates = ensembles.iter().map(|ensemble| Survival::Estimated(ensemble.conclude(steps).into()));
    Ok((if steps == 0 { trial } else { estimates.collect() }, steps))
}

/// Advances each in turn, and returns whether all finished.
fn each<T>(all: impl IntoIterator<Item = T>, mut advance: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    all.into_iter().try_fold(true, |is_finished, one| Ok(is_finished && advance(one)?))
}
