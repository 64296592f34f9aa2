//! The plies whose pieces are known. They are searched a level at a time, so that a beam can keep
//! the best boards of a whole level, and so that paths to the same board merge.

use std::collections::BinaryHeap;

use quadrop_game::{Bag, Columns, Piece, Placement, State, Supply};
use quadrop_model::Output;
use rustc_hash::FxHashMap;

use super::Lookahead;
use super::calm::{Calm, Weighed};
use super::candidate::Candidate;
use super::chance::Leaf;
use super::first_moves::{FirstMoves, Unknown};
use super::leaves::Leaves;
use super::width::{CALM, Width};
use crate::eval::{Choice, ModelEvaluator, Scored, Scorer, Shortlist, preference};

/// A narrow beam has so few boards that comparing them costs less than hashing one.
const SEARCHED_IN_ORDER: usize = 3;

/// What a search is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    /// The best first move. Once no other is left in the beam, the search stops without a score.
    Move,
    /// The best first move and its score.
    Score,
    /// The score of this first move.
    ScoreOf(Placement),
}

impl Aim {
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
pub(super) struct Expectimax {
    pub scorer: Scorer,
    lookahead: Lookahead,
    calm: Option<Box<Calm>>,
    leaves: Leaves,
    level: Vec<Node>,
    next: Vec<Node>,
    /// Where each board past the first few is in `next`. It is only ever looked up, so its order reaches no result.
    seen: FxHashMap<State, usize>,
    candidates: BinaryHeap<Candidate>,
    first_moves: FirstMoves,
    best: Option<Scored>,
    /// Whether the last search averaged over an unknown piece.
    pub has_averaged: bool,
}

impl Expectimax {
    pub(super) fn new(mut scorer: Scorer, lookahead: Lookahead) -> Self {
        if let Some(model) = scorer.model_mut() {
            model.use_hidden_rows(lookahead.chance() > 0 && lookahead.beam().caution().is_some());
        }
        let is_usual =
            (lookahead.preview(), lookahead.chance()) == (1, 1) && lookahead.beam().caution().is_some();
        let calm = |model: &ModelEvaluator| Some(Box::new(Calm::new(model.model().calm()?, model.backend())));
        Self {
            calm: scorer.model().filter(|_| is_usual).and_then(calm),
            scorer,
            lookahead,
            leaves: Leaves::new(lookahead),
            level: Vec::new(),
            next: Vec::new(),
            seen: FxHashMap::default(),
            candidates: BinaryHeap::new(),
            first_moves: FirstMoves::default(),
            best: None,
            has_averaged: false,
        }
    }

    /// The best first move from `root`, on which the scorer has been started.
    #[inline(always)]
    pub(super) fn search(&mut self, root: &Columns, supply: Supply, aim: Aim) -> Option<Choice> {
        if aim.only().is_none()
            && let Some([best, _]) = self.search_calmly(root, supply)
        {
            let score = (aim == Aim::Score).then(|| self.score_of(best, supply.bag));
            return Some(Choice { placement: best.placement(root), score });
        }
        self.search_in_full(root, supply, aim)
    }

    /// The first moves among which [`Self::search`] chooses in the end, with its choice first.
    pub(super) fn compare(&mut self, root: &Columns, supply: Supply) -> Vec<Scored> {
        if let Some(both) = self.search_calmly(root, supply) {
            return both
                .map(|one| Scored { placement: one.placement(root), score: self.score_of(one, supply.bag) })
                .into();
        }
        self.first_moves = FirstMoves::default();
        let best = self.search_in_full(root, supply, Aim::Score).and_then(Choice::scored);
        let mut others: Vec<_> = self
            .first_moves
            .compared()
            .filter(|other| best.is_some_and(|best| best.placement != other.placement))
            .collect();
        others.sort_by(|a, b| preference(b, a));
        best.into_iter().chain(others).collect()
    }

    /// `None` unless the board is calm, and the model and the lookahead have a search for that.
    #[inline(always)]
    fn search_calmly(&mut self, root: &Columns, supply: Supply) -> Option<[Weighed; 2]> {
        let (limit, rules) = (CALM.limit(self.lookahead.beam(), &self.scorer), self.scorer.rules());
        let calm = self.calm.as_mut().filter(|_| supply.queue.len() == 2 && Calm::suits(rules, root))?;
        self.has_averaged = true;
        let supply = Supply { held: supply.held.filter(|_| rules.has_hold()), ..supply };
        let wide = self.scorer.model_mut()?;
        calm.search(root, supply, limit, &mut wide.evaluations)
            .filter(|[best, _]| !best.is_doubted(root, limit, wide))
    }

    fn score_of(&self, first: Weighed, bag: Bag) -> f64 {
        // A danger is an empty board's score less this one, and the other way round.
        self.scorer.danger(first.danger(bag)).expect("a pattern network has a danger")
    }

    #[inline(never)]
    fn search_in_full(&mut self, root: &Columns, supply: Supply, aim: Aim) -> Option<Choice> {
        let Supply { queue, held, bag } = supply;
        self.has_averaged = false;

        // Step 1. Find the last ply: the unknown pieces, or else the last known one. If that is the only ply, its
        // scores are the answer.
        let (inner, last) = match self.lookahead.chance() {
            0 => (&queue[..queue.len() - 1], queue.last().copied()),
            _ => (queue, None),
        };
        if inner.is_empty() {
            let best = self.scorer.score(root, supply.hand(), None);
            let own = |only| self.scorer.last_scored(queue[0]).find(|scored| scored.placement == only);
            return aim.only().map_or(best, own).map(Choice::from);
        }

        // Step 2. Start with the narrowest width. Steps 4 and 7 come back with a wider one.
        let mut width = Width::first(self.lookahead, &self.scorer);
        loop {
            // Step 3. Place the known pieces, a level at a time.
            let cuts = last.is_none() && self.is_worth_cutting(width, root);
            let known_score = self.place_known_pieces(State { board: *root, held }, inner, aim, width, cuts);

            // Step 4. If the best path so far is too dangerous for this width, widen.
            if last.is_none()
                && let Some(wider) = width.wider(known_score, self.lookahead.beam(), &self.scorer)
            {
                width = wider;
                continue;
            }

            // Step 5. If one first move is left, no score could change the choice.
            if aim == Aim::Move
                && let Some(placement) = self.sole_first_move()
            {
                return Some(Choice { placement, score: None });
            }

            // Step 6. Score the last ply on each board.
            self.has_averaged = last.is_none() && !self.level.is_empty();
            self.score_last_ply((last, bag), width, cuts);

            // Step 7. A search that ends on a known piece has learned its danger only now.
            let best = self.best?;
            match width.wider(best.score, self.lookahead.beam(), &self.scorer).filter(|_| last.is_some()) {
                Some(wider) => width = wider,
                None => return Some(best.into()),
            }
        }
    }

    /// Risks only add, so a chance node can stop once it is worse than the best. A shortlist leaves so few moves that
    /// this would save less than it costs.
    fn is_worth_cutting(&self, width: Width, root: &Columns) -> bool {
        let is_shortlisted = width.last.is_some() && self.scorer.can_shortlist(root);
        self.scorer.output() == Output::LogRisk && width.rung.is_none() && !is_shortlisted
    }

    /// The first move of every path, if they all have the same.
    fn sole_first_move(&self) -> Option<Placement> {
        let (node, others) = self.level.split_first()?;
        (self.best.is_none() && others.iter().all(|other| other.first == node.first)).then_some(node.first)
    }

    /// Fills the level with the boards that the `pieces` lead to. Returns the best score that the last ply saw.
    fn place_known_pieces(
        &mut self,
        root: State,
        pieces: &[Piece],
        aim: Aim,
        width: Width,
        sorts_last_ply: bool,
    ) -> f64 {
        self.best = None;
        self.level.clear();
        // The root's first move is a stand-in, replaced at ply 0.
        let first = Placement { piece: pieces[0], rotation: 0, x: 0, y: 0 };
        self.level.push(Node { state: root, gain: 0.0, first });
        let only = aim.only();
        let mut best_score = f64::MIN;
        for (ply, &piece) in pieces.iter().enumerate() {
            self.next.clear();
            self.seen.clear();
            self.candidates.clear();
            let (given, sorts) = (only.filter(|_| ply == 0), sorts_last_ply && ply + 1 == pieces.len());

            if given.is_none() && (sorts || width.beam.width(ply).is_some()) {
                self.list_candidates(piece, ply, width.known);
            }
            best_score = self.candidates.peek().map_or(f64::MIN, |best| best.score());

            match (given, width.beam.width(ply).or(sorts.then_some(usize::MAX))) {
                (Some(given), _) => self.extend(0, piece, given, ply),
                (_, Some(count)) => self.keep_best(piece, ply, count, width.keeps_a_rival && only.is_none()),
                (_, None) => self.keep_all(piece, ply),
            }
            std::mem::swap(&mut self.level, &mut self.next);
        }
        best_score
    }

    /// Ends each path of the level with the `last` known piece, or else with the unknown ones from `bag`.
    fn score_last_ply(&mut self, (last, bag): (Option<Piece>, Bag), width: Width, cuts: bool) {
        if width.rung.is_some() && self.lookahead.preview() > 0 && last.is_none() {
            let unknown = Unknown { scorer: &mut self.scorer, chance: &mut self.leaves.chance, width, bag };
            let best = self.first_moves.best(unknown, &self.level);
            return best.into_iter().for_each(|path| keep_better(&mut self.best, path));
        }
        let shortlist = if last.is_some() && width.rung.is_some() { width.known } else { width.last };
        let leaf = Leaf { scorer: &mut self.scorer, shortlist };
        for (node, score) in self.level.iter().zip(self.leaves.score(leaf, &self.level, (last, bag), cuts)) {
            keep_better(&mut self.best, Scored { placement: node.first, score: node.gain + score });
        }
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

    /// Scores the moves on every board of the level.
    fn list_candidates(&mut self, piece: Piece, ply: usize, shortlist: Option<Shortlist>) {
        let mut candidates = std::mem::take(&mut self.candidates).into_vec();
        candidates.clear();
        for parent in 0..self.level.len() {
            let Node { state, gain, .. } = self.level[parent];
            if self.scorer.score(&state.board, state.hand(piece), shortlist).is_none() {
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
