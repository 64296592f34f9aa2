//! The plies whose pieces are known. They are searched a level at a time, so that a beam can keep
//! the best boards of a whole level, and so that paths to the same board merge.

use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use super::candidate::Candidate;
use super::leaves::Leaves;
use super::{Beam, Lookahead};
use crate::eval::{Evaluator, Scored, preference};
use crate::game::{Columns, Hand, Piece, Placement, Supply};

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
    pub columns: Columns,
    pub held: Option<Piece>,
    /// The gains of the moves on the path.
    gain: f64,
    /// The path's first move.
    first: Placement,
}

/// A search and its buffers, which stop growing after the first few moves.
#[derive(Clone, Debug)]
pub(super) struct Expectimax {
    pub evaluator: Evaluator,
    lookahead: Lookahead,
    leaves: Leaves,
    level: Vec<Node>,
    next: Vec<Node>,
    /// Where each board is in `next`. It is only ever looked up, so its order reaches no result.
    seen: HashMap<(Columns, Option<Piece>), usize, ahash::RandomState>,
    candidates: BinaryHeap<Candidate>,
    best: Option<Scored>,
}

impl Expectimax {
    pub(super) fn new(evaluator: Evaluator, lookahead: Lookahead) -> Self {
        Self {
            evaluator,
            lookahead,
            leaves: Leaves::new(lookahead),
            level: Vec::new(),
            next: Vec::new(),
            seen: HashMap::with_hasher(ahash::RandomState::with_seeds(1, 2, 3, 4)),
            candidates: BinaryHeap::new(),
            best: None,
        }
    }

    pub(super) fn search(&mut self, root: &Columns, supply: Supply, goal: Goal) -> Option<Scored> {
        let (only, Supply { queue, held, bag }) = (goal.only(), supply);
        let ends_on_a_known_piece = self.lookahead.chance() == 0;
        if ends_on_a_known_piece && queue.len() == 1 {
            let best = self.evaluator.score_all(root, supply.hand());
            return only
                .map_or(best, |only| self.evaluator.last_scored(queue[0]).find(|s| s.placement == only));
        }
        self.best = None;
        self.level.clear();
        // The root's first move is a stand-in, replaced at ply 0.
        self.level.push(Node {
            columns: *root,
            held,
            gain: 0.0,
            first: Placement { piece: queue[0], rotation: 0, x: 0, y: 0 },
        });

        let (inner, last) = queue.split_at(queue.len() - usize::from(ends_on_a_known_piece));
        let mut beam = self.lookahead.beam();
        for (ply, &piece) in inner.iter().enumerate() {
            self.next.clear();
            self.seen.clear();
            let given = only.filter(|_| ply == 0);
            let gauges_danger = ply == 0 && beam == Beam::AUTO && self.evaluator.predicts_risk();
            if gauges_danger || given.is_none() && beam.width(ply).is_some() {
                self.list_candidates(piece, ply);
            }
            if gauges_danger {
                beam = beam.at_safety(self.candidates.peek().map_or(0.0, |best| best.score()));
            }
            match (given, beam.width(ply)) {
                (Some(given), _) => self.extend(0, piece, given, ply),
                (_, Some(width)) => self.keep_best(piece, ply, width),
                (_, None) => self.keep_all(piece, ply),
            }
            std::mem::swap(&mut self.level, &mut self.next);
        }

        if let [node, others @ ..] = &self.level[..]
            && goal == Goal::Move
            && self.best.is_none()
            && others.iter().all(|other| other.first == node.first)
        {
            return Some(Scored { placement: node.first, score: f64::NAN });
        }
        let scores = self.leaves.score(&mut self.evaluator, &self.level, last.first().copied(), bag);
        for (node, score) in self.level.iter().zip(scores) {
            keep_better(&mut self.best, Scored { placement: node.first, score: node.gain + score });
        }
        self.best
    }

    fn keep_all(&mut self, piece: Piece, ply: usize) {
        for parent in 0..self.level.len() {
            let Node { columns, held, .. } = self.level[parent];
            let mut has_move = false;
            self.evaluator.rules().moves(columns, Hand { piece, held }).for_each(|placement| {
                has_move = true;
                self.extend(parent, piece, placement, ply);
            });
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
            let Node { columns, held, gain, .. } = self.level[parent];
            if self.evaluator.score_all(&columns, Hand { piece, held }).is_none() {
                self.dead_end(parent, ply);
            }
            self.evaluator.last_scored(piece).for_each(|Scored { placement, score }| {
                candidates.push(Candidate::new(gain + score, parent, placement));
            });
        }
        self.candidates = candidates.into();
    }

    fn keep_best(&mut self, piece: Piece, ply: usize, width: usize) {
        while self.next.len() < width
            && let Some(candidate) = self.candidates.pop()
        {
            self.extend(candidate.parent(), piece, candidate.placement(), ply);
        }
    }

    /// Adds the board that a move leaves to the next level, or merges it with the same board there.
    fn extend(&mut self, parent: usize, piece: Piece, placement: Placement, ply: usize) {
        let mut node = self.level[parent];
        if ply == 0 {
            node.first = placement;
        }
        node.held = Hand { piece, held: node.held }.held_after(placement);
        let clear = node.columns.place(placement);
        if self.evaluator.rules().is_topped_out(&node.columns) {
            return self.finish(node.first, node.gain + self.evaluator.loss());
        }
        node.gain += self.evaluator.gain(placement, clear);
        // Two first moves seldom leave one board, so only a beam, which counts boards, looks for that.
        if ply == 0 && self.lookahead.beam().width(0).is_none() {
            return self.next.push(node);
        }
        match self.seen.entry((node.columns, node.held)) {
            Entry::Vacant(entry) => {
                entry.insert(self.next.len());
                self.next.push(node);
            }
            Entry::Occupied(entry) => {
                let twin = &mut self.next[*entry.get()];
                let path = |node: &Node| Scored { placement: node.first, score: node.gain };
                if preference(&path(&node), &path(twin)).is_gt() {
                    *twin = node;
                }
            }
        }
    }

    /// Ends a path whose next piece has no move. At the root there is no path yet.
    fn dead_end(&mut self, parent: usize, ply: usize) {
        if ply > 0 {
            self.finish(self.level[parent].first, self.level[parent].gain + self.evaluator.loss());
        }
    }

    fn finish(&mut self, first: Placement, score: f64) {
        keep_better(&mut self.best, Scored { placement: first, score });
    }
}

fn keep_better(best: &mut Option<Scored>, path: Scored) {
    if best.is_none_or(|best| preference(&path, &best).is_gt()) {
        *best = Some(path);
    }
}
