//! Which of two players survives longer.

use super::stats::Ratio;
use super::{Batch, Budget, Estimate, Estimator, Setup, Stop, Summary};
use crate::error::{Result, ensure};
use crate::game::{Limit, Outcome, Randomizer};

/// Games in a trial of whether a player's games are short, and in each step of playing them out.
const GAMES_IN_STEP: u64 = 32;

/// How long one side survives.
#[derive(Clone, Debug)]
pub(crate) enum Survival {
    Played { summary: Summary, lines: Option<Ratio> },
    Estimated(Estimate),
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub sides: [Survival; 2],
    /// The steps that repeat it.
    pub steps: u64,
}

impl Survival {
    /// Mean lines, unless no game was lost.
    pub(crate) fn lines(&self) -> Option<Ratio> {
        match self {
            Self::Played { lines, .. } => *lines,
            Self::Estimated(estimate) => estimate.lines,
        }
    }
}

fn play(setup: &Setup, first_game: u64, limit: Limit, stop: &Stop) -> Result<Vec<Outcome>> {
    let batch = Batch {
        setup: setup.clone(),
        first_game,
        games: GAMES_IN_STEP,
        limit,
        checkpoint: None,
        record: None,
    };
    Ok(batch.run(stop, &mut |_| Ok(()))?.games)
}

/// Whether every game of a small trial is lost within about a million evaluations.
fn is_short(setup: &Setup, stop: &Stop) -> Result<bool> {
    let limit = Limit::pieces(((1e6 / setup.lookahead.most_evaluations()) as u64).clamp(50, 10_000));
    Ok(play(setup, 0, limit, stop)?.iter().all(|game| game.end.is_loss()))
}

impl Comparison {
    /// Plays games out if both players' are short, and otherwise estimates both.
    pub(crate) fn run(
        setups: &[Setup; 2],
        budget: Budget,
        stop: &Stop,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Self> {
        let are_random = setups.iter().all(|setup| !matches!(setup.randomizer, Randomizer::Sequence(_)));
        ensure!(are_random, "a comparison needs random pieces, and --pieces gives fixed ones");
        if !(is_short(&setups[0], stop)? && is_short(&setups[1], stop)?) {
            let estimates =
                Estimator::run_together(&setups.clone().map(Estimator::new), budget, stop, progress)?;
            return Ok(Self { steps: estimates[0].steps, sides: estimates.map(Survival::Estimated) });
        }
        let mut games = [Vec::new(), Vec::new()];
        let steps = budget.spend(30_000, stop, progress, |steps| {
            for step in steps {
                for (games, setup) in games.iter_mut().zip(setups) {
                    games.extend(play(setup, step * GAMES_IN_STEP, Limit::NONE, stop)?);
                }
            }
            Ok(())
        })?;
        let played = |games: Vec<Outcome>| Survival::Played {
            summary: Summary::of(&games),
            lines: Summary::ratio(&games),
        };
        Ok(Self { sides: games.map(played), steps })
    }

    /// The first player's mean lines over the second's, if both are known.
    pub(crate) fn ratio(&self) -> Option<Ratio> {
        Some(self.sides[0].lines()?.over(self.sides[1].lines().filter(|lines| lines.value > 0.0)?))
    }
}
