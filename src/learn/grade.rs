//! How good a model is while it trains.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::game::{Rules, Seed};
use crate::model::Model;
use crate::run::{Budget, Estimator, Setup, Stop};

/// A model's score with its 95% interval. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grade {
    pub score: f64,
    pub low: f64,
    pub high: f64,
}

impl Grade {
    /// Estimates the mean lines of greedy play, from roughly `pieces` pieces.
    pub(super) fn of_tetris(model: Model, rules: Rules, seed: Seed, pieces: u64) -> Result<Self> {
        // Grading has its own pieces, which training never sees.
        let setup = Setup::greedy(model, rules, seed.branch(u64::MAX));
        let estimator = Estimator { replicas: 4, copies: 7, ..Estimator::new(setup) };
        // A board has about two bins for each row, and a taller one takes longer to settle.
        let height = rules.height() as u64;
        let steps = (pieces / (2 * height * 4 * 7)).clamp(15 * height, 100_000);
        let estimate = estimator.run(Budget::Steps(steps), &Stop::default(), &mut |_| ())?;
        Ok(match estimate.lines {
            Some(lines) => Self { score: lines.value, low: lines.ci95()[0], high: lines.ci95()[1] },
            None => Self { score: estimate.lower_bound, low: estimate.lower_bound, high: f64::INFINITY },
        })
    }

    /// Whether this is worse than `other` by more than chance explains.
    pub(super) fn is_clearly_below(self, other: Self) -> bool {
        self.high < other.score && self.score < other.low
    }
}
