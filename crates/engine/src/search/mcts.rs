//! Monte Carlo tree search with chance nodes.
//!
//! A simulation walks down the tree, choosing moves by an upper confidence bound and drawing unknown
//! pieces at random, and expands the board where it stops. The model scores the leaves, and values
//! back up as in expectimax: the best move for a piece, and the mean over the pieces. The root shares
//! out its simulations by sequential halving.

use std::ops::Range;

use quadrop_base::Random;
use quadrop_game::{Bag, Columns, Piece, Placement, State, Supply};
use smallvec::SmallVec;

use crate::eval::{Scored, Scorer, preference};

/// The moves kept for each piece, by the model's own order.
const KEPT: usize = 6;
/// The weight of the confidence bound, in units of the gap between a piece's best and third-best moves.
const EXPLORATION: f64 = 1.0;

/// The share of a loss's cost that counts here: for a linear model, twenty times its largest weight.
const LOSS_SHARE: f64 = 2e-5;

/// A move, and the board that it leaves.
#[derive(Clone, Debug)]
struct Node {
    placement: Placement,
    /// The piece at the front of the queue when the move is made.
    current: Piece,
    value: f64,
    visits: u32,
    /// One for each piece that can come next. Empty until the node is expanded.
    choices: Range<u32>,
}

/// A piece to place.
#[derive(Clone, Debug)]
struct Choice {
    piece: Piece,
    moves: Range<u32>,
    value: f64,
    gap: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Mcts {
    nodes: Vec<Node>,
    choices: Vec<Choice>,
    /// What an ordinary move adds to a path. Less this, paths of different lengths compare.
    usual_gain: f64,
    /// What a loss counts as. At its full cost, one that is found deep in a line would outweigh all else.
    floor: f64,
    /// Whether the last search averaged over an unknown piece.
    pub has_averaged: bool,
}

fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Mcts {
    /// The best first move, or the value of `only` if it is given.
    pub(super) fn search(
        &mut self,
        scorer: &mut Scorer,
        root: &Columns,
        supply: Supply,
        simulations: u32,
        only: Option<Placement>,
    ) -> Option<Scored> {
        self.nodes.clear();
        self.choices.clear();
        self.has_averaged = false;
        let Supply { queue, held, bag } = supply;
        let state = State { board: *root, held };
        let mut child = state;
        let Scored { placement: greedy, score } = scorer.score(root, supply.hand(), None)?;
        self.floor = score + scorer.loss() * LOSS_SHARE;
        self.usual_gain = scorer.gain(greedy, child.apply(queue[0], greedy));
        let allowed = |scored: &Scored| only.is_none_or(|only| only == scored.placement);
        self.add_choice(queue[0], scorer.last_scored(queue[0]).filter(allowed), scorer.loss());

        // The position seeds the draws, so that a game does not depend on those played before it.
        let random = Random::new(root.seed(), queue[0] as u64);
        let moves = indices(&self.choices[0].moves).take(simulations as usize);
        let mut rivals: SmallVec<[_; KEPT]> = moves.map(|node| (node, random.clone())).collect();
        // A line looks worse the deeper it is searched, so first moves are compared at equal effort,
        // on the same draws. After each round the worse half drop out.
        let mut left = simulations as usize;
        loop {
            let rounds = rivals.len().next_power_of_two().ilog2().max(1) as usize;
            let each = (left / rounds / rivals.len()).max(1);
            for (node, random) in &mut rivals {
                (0..each).for_each(|_| self.visit(scorer, random, *node, state, &queue[1..], bag));
            }
            left -= each * rivals.len();
            let scored =
                |node: usize| Scored { placement: self.nodes[node].placement, score: self.nodes[node].value };
            rivals.sort_unstable_by(|a, b| preference(&scored(b.0), &scored(a.0)));
            rivals.truncate(rivals.len().div_ceil(2));
            if rivals.len() == 1 || left < rivals.len() {
                return Some(scored(rivals[0].0));
            }
        }
    }

    fn add_choice(&mut self, piece: Piece, moves: impl Iterator<Item = Scored>, loss: f64) {
        let mut kept = SmallVec::<[Scored; KEPT + 1]>::new();
        for scored in moves {
            if kept.len() < KEPT || scored.score > kept[KEPT - 1].score {
                kept.insert(kept.partition_point(|other| other.score >= scored.score), scored);
                kept.truncate(KEPT);
            }
        }
        let value = kept.first().map_or(loss, |best| best.score);
        let gap =
            kept.iter().take(3).rfind(|scored| scored.score > loss).map_or(0.0, |third| value - third.score);
        let start = self.nodes.len() as u32;
        let node = |scored: Scored| Node {
            placement: scored.placement,
            current: piece,
            value: scored.score,
            visits: 0,
            choices: 0..0,
        };
        self.nodes.extend(kept.into_iter().map(node));
        self.choices.push(Choice { piece, moves: start..self.nodes.len() as u32, value, gap });
    }

    /// One simulation through `node`, which is a move from `state`.
    fn visit(
        &mut self,
        scorer: &mut Scorer,
        random: &mut Random,
        node: usize,
        mut state: State,
        known: &[Piece],
        bag: Bag,
    ) {
        let Node { placement, current, .. } = self.nodes[node];
        let gain = scorer.gain(placement, state.apply(current, placement));
        self.nodes[node].visits += 1;
        if scorer.rules().is_topped_out(&state.board) {
            return;
        }
        if self.nodes[node].choices.is_empty() {
            self.nodes[node].choices = self.expand(scorer, &state, known.first().copied(), bag);
        } else {
            let choices = indices(&self.nodes[node].choices);
            // A known piece has one choice, and still takes its draw.
            let draw = random.below(if known.is_empty() { bag.len() } else { 1 });
            let drawn = known.first().copied().unwrap_or_else(|| bag.nth(draw));
            let choice = choices.start + self.choices[choices].partition_point(|choice| choice.piece < drawn);
            let bag = if known.is_empty() { bag.without(drawn) } else { bag };
            if let Some(next) = self.select(choice) {
                self.visit(scorer, random, next, state, known.get(1..).unwrap_or_default(), bag);
                let moves = &self.nodes[indices(&self.choices[choice].moves)];
                // A move that has not been tried keeps the model's first, hopeful guess, so it does not count.
                self.choices[choice].value = moves
                    .iter()
                    .filter(|node| node.visits > 0)
                    .map(|node| node.value)
                    .fold(f64::MIN, f64::max);
            }
        }
        let choices = &self.choices[indices(&self.nodes[node].choices)];
        let mut values = SmallVec::<[f64; 7]>::new();
        for choice in choices {
            let count = if known.is_empty() { bag.count(choice.piece) } else { 1 };
            (0..count).for_each(|_| values.push(choice.value.max(self.floor)));
        }
        self.nodes[node].value = gain - self.usual_gain + scorer.output().average(&values);
    }

    fn select(&self, choice: usize) -> Option<usize> {
        let Choice { moves, gap, .. } = &self.choices[choice];
        let visits: u32 = self.nodes[indices(moves)].iter().map(|node| node.visits).sum();
        let reach = EXPLORATION * gap * libm::log(f64::from(visits + 1)).sqrt();
        let bound = |&node: &usize| {
            self.nodes[node].value + reach / (f64::from(self.nodes[node].visits) + 0.25).sqrt()
        };
        indices(moves).rev().max_by(|a, b| bound(a).total_cmp(&bound(b)))
    }

    fn expand(&mut self, scorer: &mut Scorer, state: &State, known: Option<Piece>, bag: Bag) -> Range<u32> {
        let start = self.choices.len() as u32;
        self.has_averaged |= known.is_none();
        for piece in bag.pieces().filter(|_| known.is_none()).chain(known) {
            scorer.score(&state.board, state.hand(piece), None);
            self.add_choice(piece, scorer.last_scored(piece), scorer.loss());
        }
        start..self.choices.len() as u32
    }
}
