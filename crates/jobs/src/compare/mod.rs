//! Which players survive longest.

mod report;

use std::path::PathBuf;

use quadrop_base::error::{Result, ensure, quote};
use quadrop_base::options;
use quadrop_base::text::shell_word;
use quadrop_engine::AnyPlayer;
use quadrop_game::{Limit, Rules};
use quadrop_run::{Budget, Control};
pub use report::ComparisonReport;

use super::estimate::{Clock, Ensemble, Meter, Playout};
use crate::conditions::deal_setters;
use crate::settings::{Entrant, Settings, Side};
use crate::{Attempt, Estimate, Estimator};

/// The seconds that each player takes with no budget, if it converges by then.
const SECONDS_EACH: f64 = 5.0;
/// The share of its time in which a player that is estimated plays ordinary games to show its speed, and the most seconds.
const TIMING: (f64, f64) = (0.05, 0.2);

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
    /// let report = Comparison::new(Rules::classic(6)?).steps(4).run(&a, &b)?;
    /// let (ratio, [low, _]) = report.ratio.unwrap();
    /// assert!(ratio > low && low > 1.0);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Comparison {
        /// Work for this long in all, then give the command that repeats the run [default: until all converge]
        seconds: Option<f64> = "S",
        /// Work for this many steps, which repeats exactly. A step is 32 games of a player, or a step of its estimate
        steps: Option<u64>,
        /// Draw each player's life against its speed, as SVG
        plot: Option<PathBuf>,
        ..settings: Settings,
    }
}

impl Comparison {
    /// The same pieces for all players. With no budget it works as an [`Estimator`] does, with five seconds for each.
    pub fn new(rules: Rules) -> Self {
        Self { settings: Settings::of(rules), ..Self::default() }
    }

    deal_setters!(settings.game);

    /// Compares two players, which need not be of one type.
    pub fn run(&self, a: &dyn AnyPlayer, b: &dyn AnyPlayer) -> Result<ComparisonReport> {
        self.run_with(a, b, &Control::new())
    }

    /// As [`Self::run_all`] does, for two players.
    pub fn run_with(
        &self,
        a: &dyn AnyPlayer,
        b: &dyn AnyPlayer,
        control: &Control,
    ) -> Result<ComparisonReport> {
        self.run_all(&[a.boxed(), b.boxed()], control)
    }

    /// Ranks two players or more. It works until all have converged, the budget is spent or a stop is requested.
    /// An estimate that has not converged gives a warning.
    pub fn run_all(&self, players: &[impl AnyPlayer], control: &Control) -> Result<ComparisonReport> {
        let sides = Vec::from_iter(players.iter().map(|player| Side::Own(<dyn AnyPlayer>::boxed(player))));
        self.attempt(&sides, control)?.whole()
    }

    /// The same for sides that may be named, and then share the settings that suit them. One that lists values between
    /// bars, as `dt20,preview=0|1,chance=0|1` does, stands for a side for each choice among them. A plot that could not
    /// be saved takes nothing from the report.
    pub fn attempt(&self, sides: &[Side], control: &Control) -> Result<Attempt<ComparisonReport>> {
        let (budget, control) =
            (Budget::of(self.seconds, self.steps)?, &self.settings.machine.control(control));
        budget.map_or(Ok(()), |budget| budget.check(Estimator::MAX_STEPS))?;
        control.refuse_cluster()?;
        let grids = sides.iter().map(Side::grid).collect::<Result<Vec<_>>>()?;
        let entrants = self.settings.enter(&grids.concat(), None, control)?;
        ensure!(entrants.len() >= 2, "a comparison needs at least two players, not {}", entrants.len());
        for entrant in &entrants {
            ensure!(
                entrant.conditions.deal.is_random(),
                "a comparison needs random pieces, not a given sequence"
            );
            entrant.settings.refuse_to_overwrite_inputs([&self.plot])?;
        }
        let _lock = quadrop_run::plot::claim(&self.plot, control)?;

        let (estimates, steps) = measure_all(&entrants, budget, control)?;
        for (side, estimate) in entrants.iter().zip(&estimates) {
            estimate.warn(&quote(&side.name), control);
        }
        let repeats = steps > 0 && entrants.iter().all(|entrant| entrant.conditions.is_survivor());
        let word = |side: &Side| {
            if let (Side::Text(text), true) = (side, repeats) { Some(shell_word(text)) } else { None }
        };
        let command = sides.iter().map(word).collect::<Option<Vec<_>>>().map(|words| {
            self.settings
                .portable()
                .with("steps", steps)
                .command(&format!("quadrop compare {}", words.join(" ")))
        });
        let names = entrants.into_iter().map(|entrant| entrant.name).collect();
        let done = ComparisonReport::new(names, estimates, steps, command);
        Ok(Attempt { error: self.plot.as_ref().and_then(|path| done.save_plot(path).err()), done })
    }
}

impl Entrant<'_> {
    /// The pieces that cost about a million evaluations. A game is short if it is lost within those.
    fn short_game(&self) -> Limit {
        let cost = self.conditions.player.most_evaluations();
        Limit::pieces(((1e6 / cost) as u64).clamp(50, 10_000))
    }
}

/// Measures the models together, and then each other player alone. Returns the steps of the first to be measured too.
fn measure_all(
    entrants: &[Entrant],
    budget: Option<Budget>,
    control: &Control,
) -> Result<(Vec<Estimate>, u64)> {
    let count = entrants.len();
    let (models, others): (Vec<_>, Vec<_>) =
        (0..count).partition(|&side| entrants[side].conditions.is_survivor());
    let (mut sides, mut steps) = (Vec::new(), None);
    for group in [&models[..]].into_iter().filter(|group| !group.is_empty()).chain(others.chunks(1)) {
        let span = [0, group.len()].map(|more| (sides.len() + more) as f64 / count as f64);
        let budget = match budget {
            Some(Budget::Seconds(all)) => Some(Budget::Seconds(all * (span[1] - span[0]))),
            other => other,
        };
        let members: Vec<_> = group.iter().map(|&side| entrants[side].clone()).collect();
        let part = &control.part(span[0]..span[1]);
        let clock = &Clock::new(budget, SECONDS_EACH * group.len() as f64, part);
        let (measured, taken) = control.install(move || measure(&members, clock))?;
        sides.extend(group.iter().zip(measured));
        steps.get_or_insert(taken);
    }
    sides.sort_by_key(|side| side.0);
    Ok((sides.into_iter().map(|side| side.1).collect(), steps.unwrap_or(0)))
}

/// Measures players that take the same steps, and returns how many.
fn measure(group: &[Entrant], clock: &Clock) -> Result<(Vec<Estimate>, u64)> {
    let (estimator, control) = (Estimator::default(), &clock.control());
    let plans =
        group.iter().map(|side| estimator.plan(side.conditions.clone())).collect::<Result<Vec<_>>>()?;
    if let ([alone], Budget::Seconds(_)) = (group, clock.budget())
        && !alone.conditions.is_survivor()
    {
        let estimate = estimator.measure(plans[0].clone(), &*alone.player, clock)?;
        return Ok((vec![estimate.clone()], estimate.steps));
    }

    // A trial of whether all games are short is the first step of playing them out.
    let (sides, left) = (|| plans.iter().cloned().zip(group), || clock.budget().cutoff() - clock.now());
    let mut playouts = Vec::from_iter(sides().map(|(plan, side)| Playout::new(plan, &*side.player)));
    let mut are_short = true;
    for (playout, side) in playouts.iter_mut().zip(group) {
        are_short = are_short && playout.play_for(left(), Playout::STEP, side.short_game(), control)?;
    }
    if are_short {
        return clock.run(&mut playouts, 1);
    }
    let (timing, mut trials) = ((TIMING.0 * left() / group.len() as f64).min(TIMING.1), Vec::new());
    for mut playout in playouts {
        if left() > 0.0 {
            playout.play_for(timing, Playout::MAX_GAMES, Limit::NONE, control)?;
        }
        trials.push(playout.conclude(Playout::MAX_STEPS));
    }
    // If time runs out before the first step of the estimates, the trial is all that is known.
    if left() <= 0.0 {
        return Ok((trials, 0));
    }
    let mut ensembles = Vec::from_iter(sides().map(|(plan, side)| Ensemble::new(plan, &*side.player)));
    let (mut estimates, steps) = clock.run(&mut ensembles, 0)?;
    for (estimate, trial) in estimates.iter_mut().zip(&trials) {
        estimate.pieces_per_second = trial.pieces_per_second;
    }
    Ok((if steps == 0 { trials } else { estimates }, steps))
}
