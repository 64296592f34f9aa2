//! A model and a search, put together as a player.

use super::Lookahead;
use super::expectimax::{Expectimax, Goal, preference};
use super::mcts::Mcts;
use crate::error::{Result, ensure};
use crate::eval::{Evaluator, JavaExact, Measurer, Scored};
use crate::game::{Bag, Board, Columns, Piece, Placement, Player, Rules, Sealed, Turn};
use crate::model::{Feature, Model};
use crate::simd::Backend;

/// A player that searches with a model. It is greedy until it is given a [`Lookahead`].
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
    /// is treated as unknown, and unknown pieces are uniform.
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
        self.rank_with_bag(rules, board, queue, Bag::ENDLESS)
    }

    /// Like [`Self::rank`], with `bag` holding what the queue's first piece was drawn from.
    pub(crate) fn rank_with_bag(
        &mut self,
        rules: Rules,
        board: &Board,
        queue: &[Piece],
        bag: Bag,
    ) -> Result<Vec<RankedMove>> {
        ensure!(!queue.is_empty(), "the queue is empty, and it needs the current piece");
        rules.check_board(board)?;
        let lookahead = self.lookahead.for_queue(queue.len())?;
        if lookahead != self.lookahead {
            return self.clone().lookahead(lookahead).rank_with_bag(rules, board, queue, bag);
        }
        let queue = &queue[..=lookahead.preview()];
        let bag = queue.iter().fold(bag, |bag, &piece| bag.without(piece));
        let columns = Columns::of(board);
        self.search.evaluator.aim(rules, &columns);

        let mut ranked = Vec::new();
        let mut measurer = Measurer::new(self.search.evaluator.backend(), Feature::all().collect());
        measurer.placements(rules, &columns, queue[0], &mut |placement, sheet, lane| {
            let score = self.score(&columns, queue, bag, placement);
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

    fn score(&mut self, columns: &Columns, queue: &[Piece], bag: Bag, placement: Placement) -> f64 {
        let evaluator = &self.search.evaluator;
        match &mut self.java {
            Some(java) => {
                java.score(evaluator.backend(), *columns, evaluator.rules().height() as u32, placement)
            }
            None => {
                self.look_ahead(columns, queue, bag, Goal::ScoreOf(placement))
                    .expect("a legal move has a score")
                    .score
            }
        }
    }

    /// The best move for `queue[0]`, with its score. `bag` holds what can follow the queue.
    #[inline(always)]
    pub(crate) fn best(
        &mut self,
        rules: Rules,
        columns: &Columns,
        queue: &[Piece],
        bag: Bag,
    ) -> Option<Scored> {
        self.seek(rules, columns, queue, bag, Goal::Score)
    }

    #[inline(always)]
    fn seek(
        &mut self,
        rules: Rules,
        columns: &Columns,
        queue: &[Piece],
        bag: Bag,
        goal: Goal,
    ) -> Option<Scored> {
        self.search.evaluator.aim(rules, columns);
        if self.lookahead.is_greedy() {
            let best = self.search.evaluator.best(columns, queue[0]);
            return if self.java.is_some() { self.settle_close_calls(columns, best?) } else { best };
        }
        // A queue longer than the preview was dealt for another player.
        self.look_ahead(columns, &queue[..queue.len().min(1 + self.lookahead.preview())], bag, goal)
    }

    fn look_ahead(&mut self, columns: &Columns, queue: &[Piece], bag: Bag, goal: Goal) -> Option<Scored> {
        match self.lookahead.simulations() {
            Some(simulations) => {
                self.mcts.search(&mut self.search.evaluator, columns, (queue, bag), simulations, goal.only())
            }
            None => self.search.search(columns, queue, bag, goal),
        }
    }

    /// Scores again, as the Java does, every move that `f32` cannot tell from the best.
    fn settle_close_calls(&mut self, columns: &Columns, best: Scored) -> Option<Scored> {
        let (java, evaluator) = (self.java.as_mut()?, &self.search.evaluator);
        let least = best.score - java.margin;
        let close = || evaluator.last_scored(best.placement.piece).filter(|scored| scored.score >= least);
        if close().count() == 1 {
            return Some(best);
        }
        let rows = evaluator.rules().height() as u32;
        let exact = |Scored { placement, .. }| Scored {
            placement,
            score: java.score(evaluator.backend(), *columns, rows, placement),
        };
        close().map(exact).max_by(preference)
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
        self.seek(turn.rules, turn.columns, turn.queue, turn.bag, Goal::Move).map(|best| best.placement)
    }
}
