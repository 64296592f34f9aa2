//! How good a model is while it trains.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::game::{Mix, Rules, Seed};
use crate::model::Model;
use crate::run::{Control, Estimator, Stop};
use crate::search::{Bot, Lookahead};

/// A model's score with its 95% interval. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grade {
    pub score: f64,
    pub low: f64,
    pub high: f64,
}

impl Grade {
    /// Estimates the mean lines of greedy play, from roughly `pieces` pieces, or those before a stop.
    pub(super) fn of_tetris(
        model: Model,
        rules: Rules,
        mix: Mix,
        seed: Seed,
        pieces: u64,
        stop: &Stop,
    ) -> Result<Self> {
        // A board has about two bins for each row, and a taller one takes longer to settle.
        let height = rules.height() as u64;
        let steps = (pieces / (2 * height * 4 * 7)).clamp(15 * height, 100_000);
        // Grading has its own pieces, which training never sees.
        let estimator = Estimator::new(rules).randomizer(mix.randomizer()).seed(seed.branch(u64::MAX));
        let bot = Bot::new(model).lookahead(Lookahead::GREEDY);
        let estimate = estimator
            .replicas(4)
            .copies(7)
            .steps(steps)
            .run_with(&bot, &Control::new().stop(stop.clone()))?;
        let score = if estimate.mean_lines.is_finite() { estimate.mean_lines } else { estimate.lower_bound };
        Ok(Self { score, low: estimate.ci95[0], high: estimate.ci95[1] })
    }

    /// Whether this is worse than `other` by more than chance explains.
    pub(super) fn is_clearly_below(self, other: Self) -> bool {
        self.high < other.score && self.score < other.low
    }
}
