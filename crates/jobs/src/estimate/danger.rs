//! How close a board is to a loss, on a scale where one unit is one bin of the estimator.

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::choices;
use quadrop_engine::eval::FeatureCounter;
use quadrop_game::Columns;
use quadrop_model::{Feature, Output};
use quadrop_simd::LANES;

use crate::Conditions;

choices! {
    /// What an [`Estimator`](crate::Estimator) sorts its copies by. A poor choice widens the interval, and cannot
    /// bias the estimate.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub enum BinBy {
        /// A fixed formula of the board, which owes nothing to the player.
        Board = "board",
        /// The log risk that the player's own search found.
        Model = "model",
    }
}

impl BinBy {
    /// The player's own risk, if it has one that describes the whole board.
    pub(super) fn best_for(Conditions { deal, player }: &Conditions) -> Self {
        let view = player.model.as_ref().and_then(|model| model.weights().reads().1);
        let sees_all = view.is_none_or(|view| view.height as usize >= deal.rules.height());
        if player.output == Some(Output::LogRisk) && sees_all { Self::Model } else { Self::Board }
    }

    pub(super) fn check(self, conditions: &Conditions) -> Result<()> {
        let has_risk = conditions.player.output == Some(Output::LogRisk);
        ensure!(
            self == Self::Board || has_risk,
            "this model predicts no risk to bin by; use {} board",
            Setting("bins")
        );
        Ok(())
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

/// Measures danger for [`BinBy::Board`].
#[derive(Clone, Debug)]
pub struct BoardDanger {
    counter: FeatureCounter,
    height: u32,
}

impl BoardDanger {
    pub(crate) fn new(Conditions { deal, player }: &Conditions) -> Self {
        let wanted = ROUGHNESS.iter().map(|term| term.0).collect();
        Self {
            counter: FeatureCounter::new(player.backend.unwrap_or_default(), wanted),
            height: deal.rules.lock_rows() as u32,
        }
    }

    /// The danger of up to sixteen boards. An empty board's is near 0.
    pub(crate) fn of(&mut self, boards: impl Iterator<Item = Columns> + Clone) -> [f64; LANES] {
        let counts = self.counter.boards(boards.clone().map(|board| (board, self.height)));
        let empty = ROUGHNESS[0].1 * f64::from(2 * self.height) + ROUGHNESS[1].1 * 10.0;
        let mut dangers = [0.0; LANES];
        for (lane, board) in boards.enumerate() {
            let roughness: f64 = ROUGHNESS
                .iter()
                .map(|&(feature, weight)| weight * f64::from(counts.count(feature, lane)))
                .sum();
            dangers[lane] = (roughness - empty + f64::from(board.cell_count())) / ROUGHNESS_PER_BIN;
        }
        dangers
    }
}
