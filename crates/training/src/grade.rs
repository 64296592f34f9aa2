//! How good a model is while it trains.

use serde::{Deserialize, Serialize};

/// A model's score, and how far chance may have moved it. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub score: f64,
    pub low: f64,
    pub high: f64,
    /// Whether `low` to `high` is a 95% interval. If not, it serves to choose among stages, and is never shown.
    #[serde(default)]
    pub covers: bool,
}

impl Grade {
    pub fn new(score: f64, [low, high]: [f64; 2], covers: bool) -> Self {
        Self { score, low, high, covers }
    }

    pub fn ci95(self) -> Option<[f64; 2]> {
        self.covers.then_some([self.low, self.high])
    }

    /// Whether this is worse than `other` by more than chance explains.
    pub(crate) fn is_clearly_below(self, other: Self) -> bool {
        self.high < other.score && self.score < other.low
    }
}
