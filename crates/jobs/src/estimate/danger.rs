//! How close a board is to a loss, on a scale where one unit is one bin of the estimator.

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::choices;
use quadrop_engine::eval::{FeatureCounter, ModelEvaluator};
use quadrop_engine::search::Lookahead;
use quadrop_game::Columns;
use quadrop_model::{Feature, Model, Output, View};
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
    /// The player's own risk, if it has one.
    pub(super) fn best_for(conditions: &Conditions) -> Self {
        if conditions.player.output == Some(Output::LogRisk) { Self::Model } else { Self::Board }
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

/// Whether the player is a network that sees only a part of the board.
fn is_taller_than_view(Conditions { deal, player }: &Conditions) -> bool {
    let view = player.model.as_ref().and_then(|model| model.weights().reads().1);
    view.is_some_and(|view| (view.height as usize) < deal.rules.height())
}

/// Whether it also averages over an unknown piece.
pub(super) fn searches_a_tall_board(conditions: &Conditions) -> bool {
    is_taller_than_view(conditions)
        && conditions.player.lookahead.is_some_and(|lookahead| lookahead.chance() > 0)
}

/// Measures danger for [`BinBy::Model`].
#[derive(Clone, Copy, Debug)]
pub struct ModelDanger {
    height: u32,
    /// A network's view, and about what a row is worth to it. Its risk leaves out the free rows above the view.
    view: Option<(View, f64)>,
    bins_per_log_risk: f64,
    is_crowded: bool,
}

impl ModelDanger {
    pub(crate) fn new(conditions: &Conditions) -> Self {
        let Conditions { deal, player } = conditions;
        // A tall board has twice the range of risk, and finer bins there narrow no interval.
        let bins_per_log_risk = if is_taller_than_view(conditions) { 1.0 } else { 1.5 };
        let is_crowded = player.model.as_ref().is_some_and(|model| model.calm().is_some())
            && player.lookahead == Some(Lookahead::EXPECTIMAX);
        let view = |model: &Model| {
            let (view, empty) = (model.weights().reads().1?, ModelEvaluator::of(model).ok()?.calm()?);
            Some((view, empty.max(0.0) / f64::from(view.depth)))
        };
        Self {
            height: deal.rules.height() as u32,
            view: player.model.as_ref().and_then(view),
            bins_per_log_risk,
            is_crowded,
        }
    }

    /// The danger of a board on which the player's move had this score. A certain loss has 0.
    pub(crate) fn of(self, board: &Columns, score: f64) -> f64 {
        let above = self.view.map_or(0.0, |(view, each)| {
            each * f64::from(
                self.height.saturating_sub(view.height + view.hidden_rows(self.height, board.top())),
            )
        });
        (-(score.max(0.0) + above) * self.bins_per_log_risk).max(-200.0)
    }

    /// How many times the usual copies a bin gets. The default search is narrow while the board is calm, and many a
    /// loss begins there, with a rare move that leaps ten bins. Too few copies would seldom meet one, and then give it
    /// far too much weight. Those moves are cheap, so the safest bins are crowded.
    pub(crate) fn crowd(self, bin: i16) -> usize {
        const CROWD: usize = 24;
        let view = self.view.filter(|(view, _)| self.is_crowded && view.height <= self.height);
        let Some((view, each)) = view else { return 1 };
        let free_rows = f64::from(self.height - view.height);
        let danger = f64::from(bin) / self.bins_per_log_risk + each * (f64::from(view.depth) + free_rows);
        if danger < 3.0 + 0.5 * free_rows { CROWD } else { 1 }
    }
}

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
