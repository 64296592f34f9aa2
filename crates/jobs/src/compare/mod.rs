//! Which players survive longest.

mod verdict;

use std::time::Instant;

use quadrop_base::error::{Result, ensure};
use quadrop_base::options;
use quadrop_base::text::shell_word;
use quadrop_engine::AnyPlayer;
use quadrop_game::{Limit, Rules};
use quadrop_run::budget::Halt;
use quadrop_run::{Budget, Control};
pub use verdict::{Survival, Verdict};

use super::estimate::Ensemble;
use super::playout::Playout;
use super::{Estimator, Summary};
use crate::settings::{Entrant, Settings, Side, piece_builders};

/// Games in a trial of whether a player's games are short, and in each step of playing them out.
const GAMES_IN_STEP: u64 = 32;
/// The most steps of playing games out.
const MAX_STEPS: u64 = Playout::MAX_GAMES / GAMES_IN_STEP;
/// The default time for each player.
const SECONDS_EACH: f64 = 5.0;

options! {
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
    pub struct Comparison {
        /// Work for this long in all, then give the command that repeats the run
        seconds: Option<f64> = "S",
        /// Work for this many steps, which repeats exactly. A step is 32 games of a player, or a step of its estimate
        steps: Option<u64>,
        ..settings: Settings,
    }
}

impl Comparison {
    /// Five seconds of work for each player, with the same pieces for all.
    pub fn new(rules: Rules) -> Self {
        Self { settings: Settings::of(rules), ..Self::default() }
    }

    piece_builders!();

    /// Compares two players, which need not be of one type.
    pub fn run(&self, a: &dyn AnyPlayer, b: &dyn AnyPlayer) -> Result<Verdict> {
        self.run_with(a, b, &Control::new())
    }

    /// As [`Self::run_all`] does, for two players.
    pub fn run_with(&self, a: &dyn AnyPlayer, b: &dyn AnyPlayer, control: &Control) -> Result<Verdict> {
        self.run_all(&[a.boxed(), b.boxed()], control)
    }

    /// Ranks two players or more. It works until the budget is spent or a stop is requested, and an estimate that has
    /// not converged gives a warning.
    ///
    /// ```
    /// use quadrop::{Bot, Comparison, Control, Model, Rules};
    ///
    /// let players = ["lee", "dt10", "mlp"].map(|name| Bot::new(Model::builtin(name).unwrap()));
    /// let verdict = Comparison::new(Rules::classic(6)?).steps(4).run_all(&players, &Control::new())?;
    /// assert_eq!(verdict.ranking, [2, 1, 0]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn run_all(&self, players: &[impl AnyPlayer], control: &Control) -> Result<Verdict> {
        let side = |player| Side::Own(<dyn AnyPlayer>::boxed(player));
        self.run_sides(&Vec::from_iter(players.iter().map(|player| side(player as &dyn AnyPlayer))), control)
    }

    /// The same for sides that may be named, and then share the settings that suit them.
    pub fn run_sides(&self, sides: &[Side], control: &Control) -> Result<Verdict> {
        let (budget, entrants) =
            (Budget::of(self.seconds, self.steps)?, self.settings.enter(sides, None, control)?);
        let is_random = entrants.iter().all(|entrant| entrant.conditions.deal.is_random());
        ensure!(is_random, "a comparison needs random pieces, not a given sequence");
        let word = |(side, entrant): (&Side, &Entrant)| match side {
            Side::Text(text) if entrant.conditions.is_survivor() => Some(shell_word(text)),
            _ => None,
        };
        let words: Option<Vec<_>> = sides.iter().zip(&entrants).map(word).collect();
        let mut verdict = Self::rank(entrants, budget, &self.settings.machine.control(control))?;
        let start =
            words.filter(|_| verdict.steps > 0).map(|words| format!("quadrop compare {}", words.join(" ")));
        verdict.command =
            start.map(|start| self.settings.portable().with("steps", verdict.steps).command(&start));
        Ok(verdict)
    }

    fn rank(entrants: Vec<Entrant>, budget: Option<Budget>, control: &Control) -> Result<Verdict> {
        control.refuse_cluster()?;
        let count = entrants.len();
        ensure!(count >= 2, "a comparison needs at least two players, not {count}");
        let budget = budget.unwrap_or(Budget::Seconds(SECONDS_EACH * count as f64));
        budget.check(Estimator::MAX_STEPS)?;
        let (models, others): (Vec<_>, Vec<_>) =
            (0..count).partition(|&side| entrants[side].conditions.is_survivor());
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

impl Entrant<'_> {
    /// The pieces that cost about a million evaluations. A game is short if it is lost within those.
    fn short_game(&self) -> Limit {
        let cost = self.conditions.player.most_evaluations();
        Limit::pieces(((1e6 / cost) as u64).clamp(50, 10_000))
    }
}

/// Measures players that take the same steps, and returns how many.
fn measure<'a>(group: &[Entrant<'a>], budget: Budget, control: &Control) -> Result<(Vec<Survival>, u64)> {
    if let ([alone], Budget::Seconds(seconds)) = (group, budget)
        && !alone.conditions.is_survivor()
    {
        let estimator = Estimator::default().seconds(seconds);
        let estimate =
            estimator.measure(estimator.plan(alone.conditions.clone())?, &*alone.player, control)?;
        let steps = estimate.steps;
        return Ok((
            vec![estimate.played.map_or_else(|| Survival::Estimated(estimate.into()), Survival::Played)],
            steps,
        ));
    }
    let start = Instant::now();
    let mut playouts: Vec<_> =
        group.iter().map(|side| Playout::new(&side.conditions.deal, &*side.player)).collect();
    let report = || control.progress(0.0, "finding whether games are short");
    let are_short = Halt::after(budget.cutoff(), control, report, |halt| {
        each(playouts.iter_mut().zip(group), |(playout, side)| {
            playout.advance(GAMES_IN_STEP, side.short_game(), halt)
        })
    })?;
    let played = |playouts: &[Playout], most: u64| {
        let summary = |playout: &Playout| {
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
    let ensemble = |side: &Entrant<'a>| {
        Ok(Ensemble::new(Estimator::default().plan(side.conditions.clone())?, &*side.player))
    };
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
