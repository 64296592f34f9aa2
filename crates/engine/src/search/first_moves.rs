//! The chance node of the `auto` beam, which allows for the preview.
//!
//! Plain expectimax picks the second move, and then averages over the unknown piece. But that piece will be in
//! the preview before the second move is made. So here each piece gets the best of a first move's boards:
//!
//! ```text
//!                        unknown:  S    Z
//! first move, then second move A   9    2     plain: the better of the means, which are both poor
//!             or   second move B   2    9     here:  the mean of 9 and 9
//! ```

use std::hint::select_unpredictable;

use quadrop_game::{Bag, Piece, State};
use smallvec::SmallVec;

use super::chance::{Chance, Leaf};
use super::expectimax::Node;
use super::width::Width;
use crate::eval::{Scored, Scorer, preference};

/// A network's risk is that of a weaker player than the search. The search's is about this power of it, so the
/// mean is taken of those powers.
pub(super) const PREVIEW_POWER: f64 = 1.6;
/// A close call is among at most this many first moves, whose scores are this near the best.
const MOST_RIVALS: usize = 3;
const CLOSE: f64 = 0.7;
/// In a close call, the best placements of each unknown piece that are looked past.
const DEEPER_MOVES: usize = 5;

/// For each unknown piece, its best score on any of several boards, and which board that is.
#[derive(Clone, Copy, Debug)]
struct Answers {
    scores: [f64; 7],
    boards: [u8; 7],
}

impl Answers {
    const NONE: Self = Self { scores: [f64::MIN; 7], boards: [0; 7] };

    #[inline(always)]
    fn add(&mut self, board: u8, scores: [f64; 7]) {
        for piece in 0..7 {
            let is_better = scores[piece] > self.scores[piece];
            self.scores[piece] = select_unpredictable(is_better, scores[piece], self.scores[piece]);
            self.boards[piece] = select_unpredictable(is_better, board, self.boards[piece]);
        }
    }

    /// Minus the log of the risk over the pieces in the bag.
    fn average(&self, bag: Bag) -> f64 {
        // No risk is more than 1.
        let score = |piece: Piece| self.scores[piece as usize].max(0.0);
        let worst = bag.pieces().map(score).fold(f64::MAX, f64::min);
        let risk = |piece| bag.count(piece) as f64 * libm::exp((worst - score(piece)) * PREVIEW_POWER);
        worst - libm::log(bag.pieces().map(risk).sum::<f64>() / bag.len() as f64) / PREVIEW_POWER
    }
}

/// The chance node's work on one search: its scorer, and the pieces that can come.
pub(super) struct Unknown<'a> {
    pub scorer: &'a mut Scorer,
    pub chance: &'a mut Chance,
    pub width: Width,
    pub bag: Bag,
}

impl Unknown<'_> {
    #[inline(always)]
    fn best_of_each(&mut self, state: &State, bag: Bag) -> [f64; 7] {
        let mut leaf = Leaf { scorer: self.scorer, shortlist: self.width.last };
        self.chance.best_of_each(&mut leaf, state, bag, 1, None).expect("there is no bar to fall below")
    }

    /// The score of placing `piece` on a node's board, with the piece after it in the preview.
    fn look_past(&mut self, node: &Node, piece: Piece) -> f64 {
        let bag = self.bag.without(piece);

        self.scorer.score(&node.state.board, node.state.hand(piece), self.width.known);
        let mut moves: SmallVec<[Scored; 34]> =
            self.scorer.last_scored(piece).filter(|scored| scored.score > self.scorer.loss()).collect();
        moves.sort_unstable_by(|a, b| preference(b, a));

        let mut answers = Answers::NONE;
        for &Scored { placement, .. } in moves.iter().take(DEEPER_MOVES) {
            let mut child = node.state;
            child.apply(piece, placement);
            answers.add(0, self.best_of_each(&child, bag));
        }
        answers.average(bag)
    }
}

/// Each first move in the beam, with the answers that its boards have.
#[derive(Clone, Debug, Default)]
pub(super) struct FirstMoves(Vec<(Scored, Answers)>);

impl FirstMoves {
    /// The best first move among those of the `nodes`, which are at most 256.
    pub(super) fn best(&mut self, mut unknown: Unknown, nodes: &[Node]) -> Option<Scored> {
        self.0.clear();
        for (index, node) in (0..=u8::MAX).zip(nodes) {
            let place =
                self.0.iter().position(|first| first.0.placement == node.first).unwrap_or_else(|| {
                    self.0.push((Scored { placement: node.first, score: 0.0 }, Answers::NONE));
                    self.0.len() - 1
                });
            self.0[place].1.add(index, unknown.best_of_each(&node.state, unknown.bag));
        }
        self.0.iter_mut().for_each(|(first, answers)| first.score = answers.average(unknown.bag));
        if unknown.width.settles_close_calls {
            return self.settle_close_call(unknown, nodes);
        }
        self.0.iter().map(|first| first.0).max_by(preference)
    }

    /// The first moves that the last search compared in the end.
    pub(super) fn compared(&self) -> impl Iterator<Item = Scored> {
        self.0.iter().map(|first| first.0)
    }

    /// If the leading first moves are close, decides among them a piece deeper.
    #[inline(never)]
    fn settle_close_call(&mut self, mut unknown: Unknown, nodes: &[Node]) -> Option<Scored> {
        self.0.sort_unstable_by(|a, b| preference(&b.0, &a.0));
        let leader = self.0.first()?.0;
        self.0.truncate(MOST_RIVALS);
        self.0.retain(|first| first.0.score > leader.score - CLOSE);
        if self.0.len() < 2 {
            return Some(leader);
        }
        for (first, answers) in &mut self.0 {
            for piece in unknown.bag.pieces() {
                let node = &nodes[usize::from(answers.boards[piece as usize])];
                answers.scores[piece as usize] = unknown.look_past(node, piece);
            }
            first.score = answers.average(unknown.bag);
        }
        self.0.iter().map(|first| first.0).max_by(preference)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_gets_its_best_board() {
        let (mut two_boards, mut one_board) = (Answers::NONE, Answers::NONE);
        two_boards.add(0, [9.0, 9.0, 9.0, 9.0, 2.0, 9.0, 9.0]);
        two_boards.add(1, [9.0, 9.0, 9.0, 2.0, 9.0, 9.0, 9.0]);
        assert_eq!((two_boards.average(Bag::ENDLESS), two_boards.boards), (9.0, [0, 0, 0, 0, 1, 0, 0]));
        one_board.add(0, [9.0, 9.0, 9.0, 9.0, -1e15, 9.0, 9.0]);
        assert!((one_board.average(Bag::ENDLESS) - 7_f64.ln() / PREVIEW_POWER).abs() < 1e-4);
        assert!((one_board.average(Bag::FULL.without(Piece::Z)) - 9.0).abs() < 1e-4);
    }
}
