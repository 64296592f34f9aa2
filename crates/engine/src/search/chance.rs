//! The plies whose pieces are unknown: the mean, over what can come, of the best placement.

use std::hash::BuildHasher;

use quadrop_game::{Bag, Columns, Hand, Piece, State};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Lookahead;
use crate::eval::{Scored, Scorer, Shortlist, preference};

/// Entries in the table of boards already scored.
const MEMO_SIZE: usize = 1 << 14;

/// The order in which pieces are tried. The first have the fewest moves and the most risk, so they end a sum soonest.
const RISKIEST_FIRST: [Piece; 7] = [Piece::O, Piece::S, Piece::Z, Piece::I, Piece::T, Piece::J, Piece::L];

/// A state, what can come, the unknown pieces left, and the search that it belongs to.
type Key = (State, Bag, u8, u64);

/// A scorer, and the moves that it scores at the leaves. `None` is all of them.
pub(super) struct Leaf<'a> {
    pub scorer: &'a mut Scorer,
    pub shortlist: Option<Shortlist>,
}

impl Leaf<'_> {
    #[inline(always)]
    pub(super) fn best_score(&mut self, columns: &Columns, hand: Hand) -> f64 {
        self.scorer.best_score(columns, hand, self.shortlist)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Chance {
    lookahead: Lookahead,
    /// Two unknown pieces reach most boards in both orders. A hit equals the work that it saves, so
    /// collisions change the speed alone. Empty with fewer unknown pieces.
    memo: Vec<Option<(Key, f64)>>,
    search: u64,
}

impl Chance {
    pub(super) fn new(lookahead: Lookahead) -> Self {
        Self { lookahead, memo: vec![None; if lookahead.chance() > 1 { MEMO_SIZE } else { 0 }], search: 0 }
    }

    /// Drops what was learned under the last board. The rules or a network's view may have changed, and the
    /// count of evaluations must not depend on which thread had which board.
    pub(super) fn forget(&mut self) {
        self.search += 1;
    }

    /// The score of a board with `depth` unknown pieces to come from `bag`. If that is below `bar`, the result
    /// may be negative infinity.
    pub(super) fn score(
        &mut self,
        leaf: &mut Leaf,
        state: &State,
        bag: Bag,
        depth: usize,
        bar: Option<f64>,
    ) -> f64 {
        if self.memo.is_empty() || bar.is_some() {
            return self.average(leaf, state, bag, depth, bar);
        }
        let key = (*state, bag, depth as u8, self.search);
        let slot = FxBuildHasher.hash_one(key) as usize % MEMO_SIZE;
        if let Some((_, score)) = self.memo[slot].filter(|entry| entry.0 == key) {
            return score;
        }
        let score = self.average(leaf, state, bag, depth, None);
        self.memo[slot] = Some((key, score));
        score
    }

    fn average(&mut self, leaf: &mut Leaf, state: &State, bag: Bag, depth: usize, bar: Option<f64>) -> f64 {
        match self.best_of_each(leaf, state, bag, depth, bar) {
            Some(scores) if bag.has_one_of_each() => leaf.scorer.output().average(&scores),
            Some(scores) => leaf
                .scorer
                .output()
                .average(&bag.contents().map(|piece| scores[piece as usize]).collect::<SmallVec<[f64; 7]>>()),
            None => f64::NEG_INFINITY,
        }
    }

    /// The best score of each piece in the bag. `None` once their average is sure to be below `bar`.
    #[inline(always)]
    pub(super) fn best_of_each(
        &mut self,
        leaf: &mut Leaf,
        state: &State,
        bag: Bag,
        depth: usize,
        bar: Option<f64>,
    ) -> Option<[f64; 7]> {
        let (rules, columns, held) = (leaf.scorer.rules(), &state.board, state.held);
        let is_last_with_hold = depth == 1 && rules.offers_hold_and_tucks();
        if depth == 1 && bag.has_one_of_each() && !is_last_with_hold && bar.is_none() {
            return Some(leaf.scorer.best_of_each(columns, leaf.shortlist));
        }
        // On the last ply the held piece is scored once, whatever comes.
        let swapped = held
            .filter(|_| is_last_with_hold)
            .map_or(leaf.scorer.loss(), |held| leaf.best_score(columns, held.into()));
        // The risk that the pieces may add up to, as a multiple of the bar's. The spare part outweighs any rounding.
        let (mut allowance, mut scores) = (bag.len() as f64 * (1.0 + 1e-9), [0.0; 7]);
        for piece in RISKIEST_FIRST.into_iter().filter(|&piece| bag.holds(piece)) {
            let score = if !is_last_with_hold {
                self.best(leaf, state, piece, bag.without(piece), depth - 1)
            } else if rules.spawn(columns, piece).is_none() {
                leaf.scorer.loss()
            } else if held == Some(piece) {
                swapped
            } else {
                swapped.max(leaf.best_score(columns, piece.into()))
            };
            scores[piece as usize] = score;
            allowance -= bar.map_or(0.0, |bar| bag.count(piece) as f64 * libm::exp(bar - score.max(0.0)));
            if allowance < 0.0 {
                return None;
            }
        }
        Some(scores)
    }

    /// The best score of a move, with `depth` unknown pieces after it.
    fn best(&mut self, leaf: &mut Leaf, state: &State, piece: Piece, bag: Bag, depth: usize) -> f64 {
        let (columns, hand) = (&state.board, state.hand(piece));
        if depth == 0 {
            return leaf.best_score(columns, hand);
        }
        let mut moves = SmallVec::<[Scored; 34]>::new();
        match self.lookahead.beam().width(self.lookahead.preview() + self.lookahead.chance() - depth) {
            Some(width) => {
                leaf.scorer.score(columns, hand, leaf.shortlist);
                moves.extend(leaf.scorer.last_scored(piece));
                moves.sort_unstable_by(|a, b| preference(b, a));
                moves.truncate(width);
            }
            None => moves.extend(
                leaf.scorer.rules().moves(*columns, hand).map(|placement| Scored { placement, score: 0.0 }),
            ),
        }
        let loss = leaf.scorer.loss();
        let scores = moves.iter().map(|&Scored { placement, .. }| {
            let mut child = *state;
            let clear = child.apply(piece, placement);
            if leaf.scorer.rules().is_topped_out(&child.board) {
                return loss;
            }
            leaf.scorer.gain(placement, clear) + self.score(leaf, &child, bag, depth, None)
        });
        scores.reduce(f64::max).unwrap_or(loss)
    }
}
