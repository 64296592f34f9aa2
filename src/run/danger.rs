//! How close a board is to a loss, on a scale where one unit is one bin of the estimator.
//!
//! A poor measure of danger widens an estimate's interval. It cannot bias the estimate.

use super::Setup;
use crate::error::{Result, ensure};
use crate::eval::FeatureCounter;
use crate::game::Columns;
use crate::model::Feature;
use crate::simd::LANES;

/// What the estimator sorts its copies by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Bins {
    /// A fixed formula of the board, which owes nothing to the player.
    Board,
    /// The log risk that the player's own search found.
    Model,
}

impl Bins {
    /// The model's own risk, if it has one that describes the whole board.
    pub(crate) fn best_for(setup: &Setup) -> Self {
        let height = setup.rules.height() as u32;
        let (weights, (_, view)) = (setup.model.weights(), setup.model.weights().reads());
        if weights.predicts_risk() && view.is_none_or(|view| view.height >= height) {
            Self::Model
        } else {
            Self::Board
        }
    }

    pub(crate) fn check(self, setup: &Setup) -> Result<()> {
        let has_risk = setup.model.weights().predicts_risk();
        ensure!(self == Self::Board || has_risk, "this model predicts no risk to bin by; use --bins board");
        Ok(())
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Board => "board",
            Self::Model => "model",
        }
    }
}

/// Bins for each unit of log risk.
pub(super) const BINS_PER_LOG_RISK: f64 = 1.5;

/// The board terms of DT-20, rounded, and the height of the stack.
const ROUGHNESS: [(Feature, f64); 8] = [
    (Feature::ROW_TRANSITIONS, 2.4),
    (Feature::COLUMN_TRANSITIONS, 6.3),
    (Feature::HOLES, -2.0),
    (Feature::WELL_RUNS, 2.7),
    (Feature::HOLE_DEPTH, 0.4),
    (Feature::ROWS_WITH_HOLES, 9.5),
    (Feature::DIVERSITY, -0.9),
    (Feature::MAX_HEIGHT, 8.0),
];

const ROUGHNESS_PER_BIN: f64 = 22.0;

/// Measures danger for [`Bins::Board`].
#[derive(Clone, Debug)]
pub(crate) struct BoardDanger {
    counter: FeatureCounter,
    height: u32,
}

impl BoardDanger {
    pub(crate) fn new(setup: &Setup) -> Self {
        let wanted = ROUGHNESS.iter().map(|term| term.0).collect();
        Self { counter: FeatureCounter::new(setup.backend, wanted), height: setup.rules.lock_rows() as u32 }
    }

    /// The danger of up to sixteen boards. An empty board's is near 0.
    pub(crate) fn of(&mut self, boards: impl Iterator<Item = Columns> + Clone) -> [f64; LANES] {
        let sheet = self.counter.boards(boards.clone().map(|board| (board, self.height)));
        let empty = ROUGHNESS[0].1 * f64::from(2 * self.height) + ROUGHNESS[1].1 * 10.0;
        let mut dangers = [0.0; LANES];
        for (lane, board) in boards.enumerate() {
            let roughness: f64 = ROUGHNESS
                .iter()
                .map(|&(feature, weight)| weight * f64::from(sheet.count(feature, lane)))
                .sum();
            dangers[lane] = (roughness - empty + f64::from(board.cell_count())) / ROUGHNESS_PER_BIN;
        }
        dangers
    }
}
