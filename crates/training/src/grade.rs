//! How good a model is while it trains.

use serde::{Deserialize, Serialize};

/// A model's score with its 95% interval. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub score: f64,
    pub low: f64,
    pub high: f64,
}

impl Grade {
    /// Whether this is worse than `other` by more than chance explains.
    pub(crate) fn is_clearly_below(self, other: Self) -> bool {
        self.high < other.score && self.score < other.low
    }
}
