//! The plies whose pieces are unknown: the mean, over what can come, of the best placement.

use smallvec::SmallVec;

use super::Lookahead;
use crate::eval::{Evaluator, Scored, preference};
use crate::game::{Bag, Columns, Hand, Piece};

/// Entries in the table of boards already scored.
const MEMO_SIZE: usize = 1 << 14;

/// A board, the held piece, what can come, the unknown pieces left, and the search that it belongs to.
type Key = (Columns, Option<Piece>, Bag, u8, u64);

#[derive(Clone, Debug)]
pub(super) struct Chance {
    lookahead: Lookahead,
    /// Two unknown pieces reach most boards in both orders. A hit equals the work that it saves, so
    /// collisions change the speed alone. Empty with fewer unknown pieces.
    memo: Vec<Option<(Key, f64)>>,
    hasher: ahash::RandomState,
    search: u64,
}

impl Chance {
    pub(super) fn new(lookahead: Lookahead) -> Self {
        Self {
            lookahead,
            memo: vec![None; if lookahead.chance() > 1 { MEMO_SIZE } else { 0 }],
            hasher: ahash::RandomState::with_seeds(1, 2, 3, 4),
            search: 0,
        }
    }

    /// Drops what was learned under the last board. The rules or a network's view may have changed, and the
    /// count of evaluations must not depend on which thread had which board.
    pub(super) fn forget(&mut self) {
        self.search += 1;
    }

    /// The score of a board with `depth` unknown pieces to come from `bag`.
    pub(super) fn score(
        &mut self,
        evaluator: &mut Evaluator,
        columns: &Columns,
        held: Option<Piece>,
        bag: Bag,
        depth: usize,
    ) -> f64 {
        if self.memo.is_empty() {
            return self.average(evaluator, columns, held, bag, depth);
        }
        let key = (*columns, held, bag, depth as u8, self.search);
        let slot = self.hasher.hash_one(key) as usize % MEMO_SIZE;
        if let Some((_, score)) = self.memo[slot].filter(|entry| entry.0 == key) {
            return score;
        }
        let score = self.average(evaluator, columns, held, bag, depth);
        self.memo[slot] = Some((key, score));
        score
    }

    fn average(
        &mut self,
        evaluator: &mut Evaluator,
        columns: &Columns,
        held: Option<Piece>,
        bag: Bag,
        depth: usize,
    ) -> f64 {
        if depth == 1 && evaluator.rules().is_guideline() {
            return Self::average_with_hold(evaluator, columns, held, bag);
        }
        if depth == 1 && bag.len() == 7 {
            let scores = evaluator.best_of_each(columns);
            return evaluator.average(&scores);
        }
        let scores: SmallVec<[f64; 7]> = bag
            .pieces()
            .map(|piece| self.best(evaluator, columns, Hand { piece, held }, bag.without(piece), depth - 1))
            .collect();
        evaluator.average(&scores)
    }

    /// The last ply under guideline rules. The held piece is scored once, whatever comes.
    fn average_with_hold(evaluator: &mut Evaluator, columns: &Columns, held: Option<Piece>, bag: Bag) -> f64 {
        let (rules, loss) = (evaluator.rules(), evaluator.loss());
        let mut best = |piece: Piece| evaluator.best_score(columns, piece);
        let swapped = held.map_or(loss, &mut best);
        let score = |piece| match rules.spawn(columns, piece) {
            None => loss,
            Some(_) if held == Some(piece) => swapped,
            Some(_) => swapped.max(best(piece)),
        };
        let scores: SmallVec<[f64; 7]> = bag.pieces().map(score).collect();
        evaluator.average(&scores)
    }

    /// The best score of a move, with `depth` unknown pieces after it.
    fn best(
        &mut self,
        evaluator: &mut Evaluator,
        columns: &Columns,
        hand: Hand,
        bag: Bag,
        depth: usize,
    ) -> f64 {
        if depth == 0 {
            return evaluator.best_score(columns, hand);
        }
        let mut moves = SmallVec::<[Scored; 34]>::new();
        match self.lookahead.beam().width(self.lookahead.preview() + self.lookahead.chance() - depth) {
            Some(width) => {
                evaluator.score_all(columns, hand);
                moves.extend(evaluator.last_scored(hand.piece));
                moves.sort_unstable_by(|a, b| preference(b, a));
                moves.truncate(width);
            }
            None => moves.extend(
                evaluator.rules().moves(*columns, hand).map(|placement| Scored { placement, score: 0.0 }),
            ),
        }
        let scores = moves.iter().map(|&Scored { placement, .. }| {
            let mut child = *columns;
            let clear = child.place(placement);
            if evaluator.rules().is_topped_out(&child) {
                return evaluator.loss();
            }
            evaluator.gain(placement, clear)
                + self.score(evaluator, &child, hand.held_after(placement), bag, depth)
        });
        scores.reduce(f64::max).unwrap_or(evaluator.loss())
    }
}
