//! The plies whose pieces are known. They are searched a level at a time, so that a beam can keep
//! the best boards of a whole level, and so that paths to the same board merge.

use std::collections::{BinaryHeap, HashMap};

use quadrop_game::{Bag, Columns, Piece, Placement, State, Supply};

use super::Lookahead;
use super::candidate::Candidate;
use super::first_moves::{FirstMoves, Unknown};
use super::leaves::Leaves;
use super::width::Width;
use crate::eval::{Evaluate, Scored, Scorer, preference};

/// A narrow beam has so few boards that comparing them costs less than hashing one.
const SEARCHED_IN_ORDER: usize = 3;

/// What a search is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    /// The best first move. Once no other is left in the beam, the search stops without a score.
    Move,
    /// The best first move and its score.
    Score,
    /// The score of this first move.
    ScoreOf(Placement),
}

impl Goal {
    pub(super) fn only(self) -> Option<Placement> {
        if let Self::ScoreOf(placement) = self { Some(placement) } else { None }
    }
}

/// A board that some path reaches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub state: State,
    /// The gains of the moves on the path.
    pub gain: f64,
    /// The path's first move.
    pub first: Placement,
}

/// A search and its buffers, which stop growing after the first few moves.
#[derive(Clone, Debug)]
pub(super) struct Expectimax<E> {
    pub scorer: Scorer<E>,
    lookahead: Lookahead,
    leaves: Leaves<E>,
    level: Vec<Node>,
    next: Vec<Node>,
    /// Where each board past the first few is in `next`. It is only ever looked up, so its order reaches no result.
    seen: HashMap<State, usize, ahash::RandomState>,
    candidates: BinaryHeap<Candidate>,
    first_moves: FirstMoves,
    best: Option<Scored>,
    /// Whether the last search averaged over an unknown piece.
    pub has_averaged: bool,
}

impl<E: Evaluate> Expectimax<E> {
    pub(super) fn new(scorer: Scorer<E>, lookahead: Lookahead) -> Self {
        Self {
            scorer,
            lookahead,
            leaves: Leaves::new(lookahead),
            level: Vec::new(),
            next: Vec::new(),
            seen: HashMap::with_hasher(ahash::RandomState::with_seeds(1, 2, 3, 4)),
            candidates: BinaryHeap::new(),
            first_moves: FirstMoves::default(),
            best: None,
            has_averaged: false,
        }
    }

    pub(super) fn search(&mut self, root: &Columns, supply: Supply, goal: Goal) -> Option<Scored> {
        self.has_averaged = false;
        let (only, Supply { queue, held, bag }) = (goal.only(), supply);
        let ends_on_a_known_piece = self.lookahead.chance() == 0;
        if ends_on_a_known_piece && queue.len() == 1 {
            self.scorer.narrow_to(None);
            let best = self.scorer.score_all(root, supply.hand());
            return only.map_or(best, |only| self.scorer.last_scored(queue[0]).find(|s| s.placement == only));
        }
        let (inner, last) = queue.split_at(queue.len() - usize::from(ends_on_a_known_piece));
        let mut width = Width::first(self.lookahead, &self.scorer);
        loop {
            // A shortlist leaves so few moves that a cut would save less than it costs.
            let cuts = last.is_empty()
                && self.scorer.allows_cuts()
                && width.rung.is_none()
                && !self.scorer.can_shortlist(width.last, root);
            let known_score = self.place_known_pieces(State { board: *root, held }, inner, only, width, cuts);
            // A search that ends on a known piece learns its danger only at the end.
            let wider = |score, scorer: &_| width.wider(score, scorer);
            if let Some(wider) = wider(known_score, &self.scorer).filter(|_| last.is_empty()) {
                width = wider;
                continue;
            }
            self.scorer.narrow_to(if last.is_empty() || width.rung.is_none() {
                width.last
            } else {
                width.known
            });
            let best = self.score_leaves((last.first().copied(), bag), goal, width, cuts);
            match best
                .filter(|best| !last.is_empty() && !best.score.is_nan())
                .and_then(|best| wider(best.score, &self.scorer))
            {
                Some(wider) => width = wider,
                None => return best,
            }
        }
    }

    /// Fills the level with the boards that the `pieces` lead to. Returns the best score that the last ply saw.
    fn place_known_pieces(
        &mut self,
        root: State,
        pieces: &[Piece],
        only: Option<Placement>,
        mut width: Width,
        sorts_last_ply: bool,
    ) -> f64 {
        self.best = None;
        self.level.clear();
        // The root's first move is a stand-in, replaced at ply 0.
        let first = Placement { piece: pieces[0], rotation: 0, x: 0, y: 0 };
        self.level.push(Node { state: root, gain: 0.0, first });
        self.scorer.narrow_to(width.known);
        let mut best_score = f64::MIN;
        for (ply, &piece) in pieces.iter().enumerate() {
            self.next.clear();
            self.seen.clear();
            self.candidates.clear();
            let (given, sorts) = (only.filter(|_| ply == 0), sorts_last_ply && ply + 1 == pieces.len());
            let awaits_score = ply == 0 && width.awaits_first_move(&self.scorer);
            if awaits_score || given.is_none() && (sorts || width.beam.width(ply).is_some()) {
                self.list_candidates(piece, ply);
            }
            best_score = self.candidates.peek().map_or(f64::MIN, |best| best.score());
            if awaits_score {
                width = Width::after_first_move(best_score);
            }
            match (given, width.beam.width(ply).or(sorts.then_some(usize::MAX))) {
                (Some(given), _) => self.extend(0, piece, given, ply),
                (_, Some(count)) => self.keep_best(piece, ply, count, width.rung.is_some() && only.is_none()),
                (_, None) => self.keep_all(piece, ply),
            }
            std::mem::swap(&mut self.level, &mut self.next);
        }
        best_score
    }

    /// The best path, once the `last` known piece or else the unknown ones have been placed on each board.
    fn score_leaves(
        &mut self,
        (last, bag): (Option<Piece>, Bag),
        goal: Goal,
        width: Width,
        cuts: bool,
    ) -> Option<Scored> {
        if let [node, others @ ..] = &self.level[..]
            && goal == Goal::Move
            && self.best.is_none()
            && others.iter().all(|other| other.first == node.first)
        {
            return Some(Scored { placement: node.first, score: f64::NAN });
        }
        self.has_averaged = last.is_none() && !self.level.is_empty();
        if width.rung.is_some() && self.lookahead.preview() > 0 && last.is_none() {
            let unknown = Unknown { scorer: &mut self.scorer, chance: &mut self.leaves.chance, width, bag };
            let best = self.first_moves.best(unknown, &self.level);
            best.into_iter().for_each(|path| keep_better(&mut self.best, path));
            return self.best;
        }
        let scores = self.leaves.score(&mut self.scorer, &self.level, (last, bag), cuts);
        for (node, score) in self.level.iter().zip(scores) {
            keep_better(&mut self.best, Scored { placement: node.first, score: node.gain + score });
        }
        self.best
    }

    fn keep_all(&mut self, piece: Piece, ply: usize) {
        for parent in 0..self.level.len() {
            let Node { state, .. } = self.level[parent];
            let mut has_move = false;
            self.scorer.rules().for_each_move(
                state.board,
                state.hand(piece),
                #[inline(always)]
                |placement| {
                    has_move = true;
                    self.extend(parent, piece, placement, ply);
                },
            );
            if !has_move {
                self.dead_end(parent, ply);
            }
        }
    }

    /// Scores every move on every board of the level.
    fn list_candidates(&mut self, piece: Piece, ply: usize) {
        let mut candidates = std::mem::take(&mut self.candidates).into_vec();
        candidates.clear();
        for parent in 0..self.level.len() {
            let Node { state, gain, .. } = self.level[parent];
            if self.scorer.score_all(&state.board, state.hand(piece)).is_none() {
                self.dead_end(parent, ply);
            }
            self.scorer.last_scored(piece).for_each(|Scored { placement, score }| {
                candidates.push(Candidate::new(gain + score, parent, placement));
            });
        }
        self.candidates = candidates.into();
    }

    /// Keeps the `count` best boards. If they all come from one first move, `keeps_a_rival` adds the best from another.
    fn keep_best(&mut self, piece: Piece, ply: usize, count: usize, keeps_a_rival: bool) {
        while self.next.len() < count
            && let Some(candidate) = self.candidates.pop()
        {
            self.extend(candidate.parent(), piece, candidate.placement(), ply);
        }
        while keeps_a_rival
            && let [leader, others @ ..] = &self.next[..]
            && others.iter().all(|other| other.first == leader.first)
            && let Some(candidate) = self.candidates.pop()
        {
            if ply == 0 || self.level[candidate.parent()].first != leader.first {
                self.extend(candidate.parent(), piece, candidate.placement(), ply);
            }
        }
    }

    /// Adds the board that a move leaves to the next level, or merges it with the same board there.
    #[inline(always)]
    fn extend(&mut self, parent: usize, piece: Piece, placement: Placement, ply: usize) {
        let mut node = self.level[parent];
        if ply == 0 {
            node.first = placement;
        }
        let clear = node.state.apply(piece, placement);
        if self.scorer.rules().is_topped_out(&node.state.board) {
            return self.finish(node.first, node.gain + self.scorer.loss());
        }
        node.gain += self.scorer.gain(placement, clear);
        // Two first moves seldom leave one board, so only a beam, which counts boards, looks for that.
        if ply == 0 && self.lookahead.beam().width(0).is_none() {
            return self.next.push(node);
        }
        let Some(twin) = self.twin_of(&node) else { return self.next.push(node) };
        let path = |node: &Node| Scored { placement: node.first, score: node.gain };
        if preference(&path(&node), &path(&self.next[twin])).is_gt() {
            self.next[twin] = node;
        }
    }

    /// Where the next level already has this node's board. If it has not, the node must be pushed there.
    #[inline(always)]
    fn twin_of(&mut self, node: &Node) -> Option<usize> {
        let (key, first_few) = (node.state, &self.next[..self.next.len().min(SEARCHED_IN_ORDER)]);
        let twin = first_few.iter().position(|other| other.state == key);
        if twin.is_some() || self.next.len() < SEARCHED_IN_ORDER {
            return twin;
        }
        Some(*self.seen.entry(key).or_insert(self.next.len())).filter(|&index| index < self.next.len())
    }

    /// Ends a path whose next piece has no move. At the root there is no path yet.
    fn dead_end(&mut self, parent: usize, ply: usize) {
        if ply > 0 {
            self.finish(self.level[parent].first, self.level[parent].gain + self.scorer.loss());
        }
    }

    fn finish(&mut self, first: Placement, score: f64) {
        keep_better(&mut self.best, Scored { placement: first, score });
    }
}

#[inline(always)]
fn keep_better(best: &mut Option<Scored>, path: Scored) {
    // Most paths lose by their score alone, which is far cheaper to compare.
    if best.is_none_or(|best| path.score >= best.score && preference(&path, &best).is_gt()) {
        *best = Some(path);
    }
}
