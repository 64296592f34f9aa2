//! Scores the boards that the known plies end on. A wide search shares them among the pool's threads.

use quadrop_game::{Bag, Piece};
use rayon::prelude::*;

use super::Lookahead;
use super::chance::{Chance, Leaf};
use super::expectimax::Node;
use crate::eval::Scorer;

/// With fewer evaluations than this, waking other threads costs more than it saves.
const WIDE: f64 = 20_000.0;
/// The boards that set the bar for a cut. The rest leave it alone, so the work is the same on any number of threads.
const BAR_SETTERS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Leaves {
    lookahead: Lookahead,
    /// About how many evaluations each board takes.
    cost: f64,
    pub chance: Chance,
    helpers: Vec<(Scorer, Chance)>,
    scores: Vec<f64>,
}

impl Leaves {
    pub(super) fn new(lookahead: Lookahead) -> Self {
        let cost = lookahead.evaluations_under_a_board();
        Self { lookahead, cost, chance: Chance::new(lookahead), helpers: Vec::new(), scores: Vec::new() }
    }

    /// Each node's score for the `last` known piece if there is one, or else for the unknown ones from `bag`.
    /// With `cuts`, a node that is worse than another may get negative infinity. The best should then come first.
    pub(super) fn score(
        &mut self,
        Leaf { scorer, shortlist }: Leaf,
        nodes: &[Node],
        (last, bag): (Option<Piece>, Bag),
        cuts: bool,
    ) -> &[f64] {
        let depth = self.lookahead.chance();
        let work = |scorer: &mut Scorer, chance: &mut Chance, node: &Node, bar: Option<f64>| {
            chance.forget();
            chance.score(
                &mut Leaf { scorer, shortlist },
                &node.state,
                bag,
                depth,
                bar.map(|bar| bar - node.gain),
            )
        };
        self.scores.resize(nodes.len(), 0.0);
        let (bar_setters, nodes) = nodes.split_at(if cuts { nodes.len().min(BAR_SETTERS) } else { 0 });
        let ((first_scores, scores), mut bar) = (self.scores.split_at_mut(bar_setters.len()), None);
        for (node, score) in bar_setters.iter().zip(first_scores) {
            *score = work(scorer, &mut self.chance, node, bar);
            bar = Some((node.gain + *score).max(bar.unwrap_or(f64::MIN)));
        }

        let work_on = |scorer: &mut Scorer, chance: &mut Chance, nodes: &[Node], scores: &mut [f64]| {
            for (node, score) in nodes.iter().zip(scores) {
                *score = match last {
                    Some(piece) => scorer.best_score(&node.state.board, node.state.hand(piece), shortlist),
                    None => work(scorer, chance, node, bar),
                };
            }
        };
        let threads = if nodes.len() as f64 * self.cost < WIDE { 1 } else { rayon::current_num_threads() };
        if threads == 1 {
            work_on(scorer, &mut self.chance, nodes, scores);
            return &self.scores;
        }
        self.helpers.resize_with(threads, || (scorer.clone(), self.chance.clone()));
        self.helpers.iter_mut().for_each(|helper| helper.0.follow(scorer));
        let share = nodes.len().div_ceil(threads);
        let shares = nodes.par_chunks(share).zip(scores.par_chunks_mut(share)).zip(&mut self.helpers);
        shares.for_each(|((nodes, scores), (scorer, chance))| work_on(scorer, chance, nodes, scores));
        scorer.set_evaluations(
            self.helpers.iter().fold(scorer.evaluations(), |sum, helper| sum + helper.0.evaluations()),
        );
        &self.scores
    }
}
