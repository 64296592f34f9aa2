//! How safe a board is, and what a move cost, by the rules and the objective of the game.

use quadrop_base::error::Result;
use quadrop_base::keywords::Choice;
use quadrop_engine::Description;
use quadrop_engine::eval::{Afterstates, Evaluate, ModelEvaluator, Scorer};
use quadrop_engine::search::{Beam, Bot, Lookahead};
use quadrop_formats::recording::Header;
use quadrop_game::{Board, Columns, FULL_ROW, MAX_PREVIEW, Piece, Placement, Rules, State, Turn};
use quadrop_model::{Model, Objective, Output, View};

use super::{Mistake, Scale};
use crate::live;
use crate::recording::Sight;

/// The columns in which a steered piece enters.
const ENTRANCE: std::ops::Range<usize> = 3..7;
/// The nodes that the attacker gives each move for a guess, and for a verdict.
const NODES: [u64; 2] = [200, 3000];
/// The boards that the search keeps at each ply, for each first move.
const BEAM: usize = 6;
/// What a row of headroom is worth. By docs/strength.md, the network's games are e¹⁴ times as long on 20 rows as on 10.
const VALUE_OF_A_ROW: f64 = 1.4;
/// The network takes the rows beneath its view for a floor, whatever holes they have, and so flatters a tall stack.
/// Such a board is worth at most this for each row from its top to the ceiling.
const MOST_FOR_A_ROW: f64 = 2.5;

/// A move, with all that its player knew.
#[derive(Clone, Debug)]
pub(super) struct Spot {
    pub game: u64,
    pub at: u64,
    pub side: Option<usize>,
    pub board: Board,
    pub sight: Sight,
    pub played: Placement,
}

/// The pattern network, on a scale that holds at any height.
///
/// The network sees ten rows, and takes the top of those for the ceiling. That serves a player, who compares moves on
/// one board. To compare boards, the rows between its view and the real ceiling must count too.
#[derive(Clone, Debug)]
struct Safety {
    network: ModelEvaluator,
    view: View,
    /// The view is placed to suit this board.
    focus: Board,
}

impl Evaluate for Safety {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        self.network.evaluate(&Afterstates { root: &self.focus, ..*batch }, scores);
        let (height, top) = (batch.rules.height() as u32, self.focus.rows().len() as u32);
        let spare_rows = height.saturating_sub(self.view.height + self.view.hidden_rows(height, top));
        scores.iter_mut().for_each(|score| *score = score.max(0.0) + VALUE_OF_A_ROW * f64::from(spare_rows));
    }

    fn output(&self) -> Output {
        Output::LogRisk
    }
}

#[derive(Clone, Debug)]
pub(super) struct Judge {
    safety: Safety,
    /// Another copy, as a search takes it.
    scorer: Scorer,
    /// The built-in player for score or for attack, if the game was played for either.
    specialist: Option<Description>,
    pub objective: Objective,
    pub scale: Scale,
    pub rules: Rules,
    /// The player's own preview.
    pub preview: usize,
    /// The value of an empty board.
    pub calm: f64,
}

impl Judge {
    /// Without an `objective`, it takes the recorded one. A match is for attack. Otherwise a person or a user's
    /// own player has none, and plays to survive.
    pub(super) fn new(header: &Header, rules: Rules, objective: Option<Objective>) -> Result<Self> {
        let recorded =
            header.settings.get("objective").and_then(|name| name.as_str()).map(str::parse).transpose()?;
        let objective = objective.or(recorded).unwrap_or(if header.is_match() {
            Objective::Attack
        } else {
            Objective::Survive
        });
        let mut specialist = None;
        if objective != Objective::Survive {
            let own = specialist.insert(Description::default());
            own.model = Some(Model::builtin(Self::name(objective))?);
            own.safety = header.settings.get("safety").and_then(|safety| safety.as_f64());
            own.check_for(rules)?;
        }
        // The network's odds are those of a player who drops pieces and keeps its stack low.
        let scale = if specialist.is_some() || rules.steers() { Scale::FreeRows } else { Scale::Risk };
        let model = Model::builtin(Self::name(Objective::Survive))?;
        let view = model.weights().reads().1.expect("a pattern network has a view");
        let safety = Safety { network: ModelEvaluator::of(&model)?, view, focus: Board::default() };
        // A person's recording names no preview.
        let preview = header
            .settings
            .get("preview")
            .and_then(|preview| preview.as_u64())
            .unwrap_or(live::PREVIEW as u64);
        let mut judge = Self {
            scorer: safety.clone().into(),
            safety,
            specialist,
            objective,
            scale,
            rules,
            preview: preview.min(MAX_PREVIEW as u64) as usize,
            calm: 0.0,
        };
        // The network values what a move leaves, so an O fills the last gap.
        let filler = Placement { piece: Piece::O, rotation: 0, x: 0, y: 0 };
        judge.calm = judge.value_after(&Board::from_rows(&[FULL_ROW & !0b11; 2])?, filler).0;
        Ok(judge)
    }

    /// The model that judges.
    pub(super) fn name(objective: Objective) -> &'static str {
        if objective == Objective::Survive { "patterns" } else { objective.name() }
    }

    /// A smaller cost is within the judge's own error. For survival it is a tenth more risk.
    pub(super) fn least_cost(&self) -> f64 {
        if self.specialist.is_some() { 1.0 } else { 0.1 }
    }

    /// The rows that are free where pieces enter.
    pub(super) fn free_rows(&self, board: &Board) -> f64 {
        let entrance = || board.heights()[ENTRANCE].iter().copied().fold(0, usize::max);
        let in_the_way = if self.rules.steers() { entrance() } else { board.rows().len() };
        self.rules.height().saturating_sub(in_the_way) as f64
    }

    /// The value and the height of the board that a legal move leaves.
    pub(super) fn value_after(&mut self, before: &Board, placement: Placement) -> (f64, usize) {
        self.safety.focus = *before;
        self.safety.focus.place(placement);
        if self.scale == Scale::FreeRows {
            return (self.free_rows(&self.safety.focus), self.safety.focus.rows().len());
        }
        let (safety, mut value) = (&mut self.safety, [0.0]);
        let batch = Afterstates { rules: self.rules, root: before, before, placements: &[placement] };
        safety.evaluate(&batch, &mut value);
        let (height, top) = (self.rules.height() as u32, safety.focus.rows().len() as u32);
        if safety.view.hidden_rows(height, top) > 0 {
            value[0] = value[0].min(MOST_FOR_A_ROW * f64::from((height + 1).saturating_sub(top)));
        }
        (value[0], top as usize)
    }

    /// A quick guess at what a move cost. For survival it is set against the greedy move, each followed by the next known piece.
    pub(super) fn guess_cost(&mut self, spot: &Spot) -> f64 {
        if self.specialist.is_some() {
            return self.search(spot, false).map_or(0.0, |guess| guess.cost);
        }
        let (supply, board) = (spot.sight.supply(), Columns::of(&spot.board));
        self.scorer.evaluator_mut::<Safety>().expect("it was made from one").focus = spot.focus();
        self.scorer.start(self.rules, &board);
        let Some(greedy) = self.scorer.score(&board, supply.hand(), None) else { return 0.0 };
        if greedy.placement == spot.played {
            return 0.0;
        }
        let Some(&next) = supply.queue.get(1) else {
            let played =
                self.scorer.last_scored(supply.queue[0]).find(|scored| scored.placement == spot.played);
            return played.map_or(0.0, |played| greedy.score.max(0.0) - played.score.max(0.0));
        };
        let [greedy, played] = [greedy.placement, spot.played].map(|placement| {
            let mut state = State { board, held: supply.held };
            state.apply(supply.queue[0], placement);
            let is_lost = self.rules.is_topped_out(&state.board);
            if is_lost { 0.0 } else { self.scorer.best_score(&state.board, state.hand(next), None).max(0.0) }
        });
        greedy - played
    }

    /// Searches every move alike. A move that ties with the best is the best.
    pub(super) fn verdict(&self, spot: &Spot) -> Result<Mistake> {
        self.search(spot, true)
    }

    /// A deep search goes through the known pieces and, but for attack, one unknown.
    fn search(&self, spot: &Spot, is_deep: bool) -> Result<Mistake> {
        let Spot { game, at, side, board, ref sight, played } = *spot;
        let (preview, columns) = (sight.queue.len() - 1, Columns::of(&board));
        let lookahead = Lookahead::new(preview, is_deep.into(), Beam::new(&[BEAM])?)?;
        let (mut player, floor) = match self.specialist.clone() {
            Some(mut own) => {
                (own.preview, own.lookahead, own.nodes) =
                    (preview, Some(lookahead), Some(NODES[usize::from(is_deep)]));
                (own.player()?, f64::MIN)
            }
            None => (
                Box::new(Bot::new(Safety { focus: spot.focus(), ..self.safety.clone() }).lookahead(lookahead))
                    as _,
                0.0,
            ),
        };
        let Sight { streak, waiting, .. } = *sight;
        let turn = Turn { streak, waiting, ..Turn::alone(self.rules, &board, &columns, sight.supply()) };
        let ranked = player.rank_turn(&turn)?;
        let mut moves = ranked.iter().map(|ranked| (ranked.placement, ranked.value.max(floor)));
        // A person can swap a piece whose spawn is blocked, which is no move to the search.
        let own = moves.clone().find(|&(placement, _)| placement == played);
        let (best, best_value) = moves.next().unwrap_or((played, 0.0));
        let cost = own.map_or(0.0, |(_, value)| best_value - value);
        let best = if cost > 0.0 { best } else { played };
        let mut sent = |first| {
            let (mut board, mut streak) = (columns, streak);
            let lock =
                |placement| (streak.lock(self.rules, &board, placement).attack, board.place(placement)).0;
            player.line(&turn, first).into_iter().map(lock).fold(0, u32::saturating_add)
        };
        let attack = (is_deep && self.objective == Objective::Attack).then(|| [played, best].map(&mut sent));
        Ok(Mistake {
            game,
            at,
            side,
            attack,
            streak,
            waiting,
            cost,
            played,
            best,
            best_value,
            board,
            queue: sight.queue.to_vec(),
            held: sight.held,
            objective: self.objective,
        })
    }
}

impl Spot {
    /// Moves compare only within one view, and the move that was played must not stick out of it.
    fn focus(&self) -> Board {
        let mut after = self.board;
        after.place(self.played);
        std::cmp::max_by_key(self.board, after, |board| board.rows().len())
    }
}
