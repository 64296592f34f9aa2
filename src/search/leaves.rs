//! Scores the boards that the known plies end on. A wide search shares them among the pool's threads.

use rayon::prelude::*;

use super::Lookahead;
use super::chance::Chance;
use super::expectimax::Node;
use crate::eval::Evaluator;
use crate::game::{Bag, Hand, Piece};

/// With fewer evaluations than this, waking other threads costs more than it saves.
const WIDE: f64 = 20_000.0;

#[derive(Clone, Debug)]
pub(super) struct Leaves {
    lookahead: Lookahead,
    /// About how many evaluations each board takes.
    cost: f64,
    chance: Chance,
    helpers: Vec<(Evaluator, Chance)>,
    scores: Vec<f64>,
}

impl Leaves {
    pub(super) fn new(lookahead: Lookahead) -> Self {
        let cost = lookahead.evaluations_under_a_board();
        Self { lookahead, cost, chance: Chance::new(lookahead), helpers: Vec::new(), scores: Vec::new() }
    }

    /// Each node's score for the `last` known piece if there is one, or else for the unknown ones from `bag`.
    pub(super) fn score(
        &mut self,
        evaluator: &mut Evaluator,
        nodes: &[Node],
        last: Option<Piece>,
        bag: Bag,
    ) -> &[f64] {
        let depth = self.lookahead.chance();
        let work = |evaluator: &mut Evaluator, chance: &mut Chance, nodes: &[Node], scores: &mut [f64]| {
            for (Node { columns, held, .. }, score) in nodes.iter().zip(scores) {
                chance.forget();
                *score = match last {
                    Some(piece) => evaluator.best_score(columns, Hand { piece, held: *held }),
                    None => chance.score(evaluator, columns, *held, bag, depth),
                };
            }
        };
        self.scores.resize(nodes.len(), 0.0);
        let threads = if nodes.len() as f64 * self.cost < WIDE { 1 } else { rayon::current_num_threads() };
        if threads == 1 {
            work(evaluator, &mut self.chance, nodes, &mut self.scores);
            return &self.scores;
        }
        self.helpers.resize_with(threads, || (evaluator.clone(), self.chance.clone()));
        self.helpers.iter_mut().for_each(|helper| helper.0.follow(evaluator));
        let share = nodes.len().div_ceil(threads);
        let shares = nodes.par_chunks(share).zip(self.scores.par_chunks_mut(share)).zip(&mut self.helpers);
        shares.for_each(|((nodes, scores), (evaluator, chance))| work(evaluator, chance, nodes, scores));
        evaluator.evaluations += self.helpers.iter().map(|helper| helper.0.evaluations).sum::<u64>();
        &self.scores
    }
}
