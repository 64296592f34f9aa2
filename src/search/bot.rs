//! A model and a search, put together as a player.

use super::Lookahead;
use super::expectimax::{Expectimax, Goal};
use super::mcts::Mcts;
use crate::error::{Result, ensure};
use crate::eval::{Evaluator, JavaExact, Measurer, Scored, preference};
use crate::game::{Board, Columns, Piece, Placement, Player, Rules, Sealed, Supply, Turn, fill_hold};
use crate::model::{Feature, Model};
use crate::simd::Backend;

/// A player that searches with a model. It is greedy until it is given a [`Lookahead`].
///
/// A search of more than about 20,000 placements a move is shared among the threads of the current rayon pool.
#[derive(Clone, Debug)]
pub struct Bot {
    model: Model,
    lookahead: Lookahead,
    search: Expectimax,
    mcts: Mcts,
    /// Present when the bot must choose exactly as the Java program does.
    java: Option<JavaExact>,
}

/// A legal placement, as [`Bot::rank`] reports it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankedMove {
    /// The placement.
    pub placement: Placement,
    /// What the search makes of it. Higher is better.
    pub value: f64,
    /// Lines that it clears.
    pub cleared: u32,
    /// The board that it leaves.
    pub after: Board,
    features: Vec<f64>,
}

impl RankedMove {
    /// A feature of the move, or of the whole board that it leaves.
    pub fn feature(&self, feature: Feature) -> f64 {
        self.features[feature.index()]
    }
}

impl Bot {
    /// A greedy bot on the fastest back end.
    pub fn new(model: Model) -> Self {
        Self::build(model, Lookahead::GREEDY, Backend::default())
    }

    /// The same bot with another search.
    #[must_use]
    pub fn lookahead(self, lookahead: Lookahead) -> Self {
        Self::build(self.model, lookahead, self.search.evaluator.backend())
    }

    /// The same bot on another back end.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self::build(self.model, self.lookahead, backend)
    }

    pub(crate) fn build(model: Model, lookahead: Lookahead, backend: Backend) -> Self {
        let java = model.java_network().filter(|_| lookahead == Lookahead::GREEDY).map(JavaExact::new);
        let mut evaluator = Evaluator::new(model.weights(), backend);
        evaluator.sees_top_outs = java.is_none();
        Self { model, lookahead, search: Expectimax::new(evaluator, lookahead), mcts: Mcts::default(), java }
    }

    /// Placements scored so far.
    pub fn evaluations(&self) -> u64 {
        self.search.evaluator.evaluations
    }

    /// Every legal placement of `queue[0]`, best first.
    ///
    /// Each is searched, so a beam narrows only the plies after it. A preview that the queue lacks
    /// is treated as unknown, and unknown pieces are uniform. Under rules with hold, the second piece
    /// can be played first.
    ///
    /// ```
    /// use quadrop::{Board, Bot, Model, Piece, Rules};
    ///
    /// let board = Board::from_rows(&[0b11_1111_0000])?;
    /// let moves = Bot::new(Model::builtin("dt20")?).rank(Rules::classic(20)?, &board, &[Piece::I])?;
    /// assert_eq!((moves.len(), moves[0].cleared), (17, 1));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn rank(&mut self, rules: Rules, board: &Board, queue: &[Piece]) -> Result<Vec<RankedMove>> {
        let (mut queue, mut held) = (queue.to_vec(), None);
        if rules.has_hold() {
            fill_hold(&mut queue, &mut held);
        }
        let lookahead = self.lookahead.for_queue(queue.len())?.check_for(rules)?;
        self.rank_as(lookahead, rules, board, Supply { held, ..Supply::plain(&queue) })
    }

    /// Like [`Self::rank`], with all that a player knows in a game: the held piece, and what is left of a bag.
    pub fn rank_turn(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        let lookahead = self.lookahead.for_queue(turn.queue().len())?.check_for(turn.rules)?;
        self.rank_as(lookahead, turn.rules, turn.board, turn.supply)
    }

    /// Like [`Self::rank`], with a lookahead whose preview the supply has.
    pub(crate) fn rank_as(
        &mut self,
        lookahead: Lookahead,
        rules: Rules,
        board: &Board,
        supply: Supply,
    ) -> Result<Vec<RankedMove>> {
        ensure!(!supply.queue.is_empty(), "the queue is empty, and it needs the current piece");
        rules.check_board(board)?;
        if lookahead != self.lookahead {
            let mut other = Self::build(self.model.clone(), lookahead, self.search.evaluator.backend());
            let ranked = other.rank_as(lookahead, rules, board, supply);
            self.search.evaluator.evaluations += other.evaluations();
            return ranked;
        }
        let columns = Columns::of(board);
        self.search.evaluator.aim(rules, &columns);

        let mut ranked = Vec::new();
        let mut measurer = Measurer::new(self.search.evaluator.backend(), Feature::all().collect());
        measurer.placements(rules, &columns, supply.hand(), &mut |placement, sheet, lane| {
            let score = self.score(&columns, supply, placement);
            let mut after = *board;
            let cleared = after.place(placement);
            let features = Feature::all().map(|feature| sheet.value(feature, lane)).collect();
            let value = self.search.evaluator.value(score);
            ranked.push((
                Scored { placement, score },
                RankedMove { placement, value, cleared, after, features },
            ));
        });
        ranked.sort_by(|a, b| preference(&b.0, &a.0));
        Ok(ranked.into_iter().map(|(_, ranked)| ranked).collect())
    }

    /// The Java program has no guideline rules to be true to.
    #[inline(always)]
    fn plays_as_java(&self) -> bool {
        self.java.is_some() && !self.search.evaluator.rules().is_guideline()
    }

    fn score(&mut self, columns: &Columns, supply: Supply, placement: Placement) -> f64 {
        let (backend, rules) = (self.search.evaluator.backend(), self.search.evaluator.rules());
        let plays_as_java = self.plays_as_java();
        match self.java.as_mut().filter(|_| plays_as_java) {
            Some(java) => java.score(backend, *columns, rules.height() as u32, placement),
            None => {
                self.look_ahead(columns, supply, Goal::ScoreOf(placement))
                    .expect("a legal move has a score")
                    .score
            }
        }
    }

    /// The best move, with its score.
    #[inline(always)]
    pub(crate) fn best(&mut self, rules: Rules, columns: &Columns, supply: Supply) -> Option<Scored> {
        self.seek(rules, columns, supply, Goal::Score)
    }

    #[inline(always)]
    fn seek(&mut self, rules: Rules, columns: &Columns, supply: Supply, goal: Goal) -> Option<Scored> {
        self.search.evaluator.aim(rules, columns);
        if self.plays_as_java() {
            self.best_as_java(columns, supply.queue[0])
        } else if self.lookahead.is_greedy() {
            self.search.evaluator.best(columns, supply.hand())
        } else {
            self.look_ahead(columns, supply, goal)
        }
    }

    fn look_ahead(&mut self, columns: &Columns, supply: Supply, goal: Goal) -> Option<Scored> {
        let supply = supply.with_preview(self.lookahead.preview());
        match self.lookahead.simulations() {
            Some(simulations) => {
                self.mcts.search(&mut self.search.evaluator, columns, supply, simulations, goal.only())
            }
            None => self.search.search(columns, supply, goal),
        }
    }

    /// Scores again, as the Java does, every move that `f32` cannot tell from the best.
    fn best_as_java(&mut self, columns: &Columns, piece: Piece) -> Option<Scored> {
        let best = self.search.evaluator.score_all_roughly(columns, piece)?;
        let (java, evaluator) = (self.java.as_mut()?, &self.search.evaluator);
        let close = evaluator.last_at_least(piece, best.score - java.margin);
        if close.len() == 1 {
            return Some(best);
        }
        let rows = evaluator.rules().height() as u32;
        let exact = |placement| Scored {
            placement,
            score: java.score(evaluator.backend(), *columns, rows, placement),
        };
        close.map(exact).max_by(preference)
    }

    /// A score in the model's own units.
    pub(crate) fn value(&self, score: f64) -> f64 {
        self.search.evaluator.value(score)
    }
}

impl Player for Bot {
    #[inline(always)]
    fn preview(&self) -> usize {
        self.lookahead.preview()
    }

    #[inline(always)]
    fn is_trusted(&self, _: Sealed) -> bool {
        true
    }

    #[inline(always)]
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.seek(turn.rules, turn.columns, turn.supply, Goal::Move).map(|best| best.placement)
    }
}
