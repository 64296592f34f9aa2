//! An evaluator with no kernel for finding moves: they are listed here, and handed to it as one batch.

use std::any::Any;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use quadrop_game::{Board, Clear, Columns, Hand, Piece, Placement, Rules};
use quadrop_model::{Network, Output};

use super::{Afterstates, Evaluate, Scored, preference};
use crate::phase::Phase;
use crate::player::type_name;

#[derive(Clone, Debug)]
pub(super) struct Listed {
    evaluator: Boxed,
    pub name: &'static str,
    pub output: Output,
    pub rules: Rules,
    root: Board,
    /// The last batch, in the form that the evaluator takes and in the form that the search does.
    placements: Vec<Placement>,
    scores: Vec<f64>,
    pub scored: Vec<Scored>,
    pub evaluations: u64,
}

impl Listed {
    pub(super) fn new<E: Evaluate + 'static>(evaluator: E) -> Self {
        let (name, output) = (type_name::<E>(), evaluator.output());
        let (rules, root, placements, scores, scored, evaluations) = Default::default();
        let evaluator = Boxed(Mutex::new(Box::new(evaluator)));
        Self { evaluator, name, output, rules, root, placements, scores, scored, evaluations }
    }

    pub(super) fn evaluator_mut<E: 'static>(&mut self) -> Option<&mut E> {
        (self.evaluator.get() as &mut dyn Any).downcast_mut()
    }

    pub(super) fn start(&mut self, rules: Rules, root: &Columns) {
        (self.rules, self.root) = (rules.searched(), root.to_board());
    }

    pub(super) fn follow(&mut self, leader: &Self) {
        (self.rules, self.root, self.evaluations) = (leader.rules, leader.root, 0);
    }

    #[inline(never)]
    pub(super) fn score_all(&mut self, columns: &Columns, hand: Hand) -> Option<Scored> {
        self.score_batch(columns, self.rules.moves(*columns, hand));
        self.scored.iter().copied().max_by(preference)
    }

    #[inline(never)]
    pub(super) fn best_of_each(&mut self, columns: &Columns) -> [f64; 7] {
        let (rules, mut best) = (self.rules, [Network::LOSS; 7]);
        self.score_batch(
            columns,
            Piece::ALL.into_iter().flat_map(|piece| rules.placements_on(*columns, piece)),
        );
        for Scored { placement, score } in &self.scored {
            best[placement.piece as usize] = score.max(best[placement.piece as usize]);
        }
        best
    }

    fn score_batch(&mut self, columns: &Columns, placements: impl Iterator<Item = Placement>) {
        self.placements.clear();
        let span = Phase::Moves.enter();
        self.placements.extend(placements);
        drop(span);
        let _span = Phase::Network.enter();
        self.scored.clear();
        if self.placements.is_empty() {
            return;
        }
        self.scores.clear();
        self.scores.resize(self.placements.len(), 0.0);
        self.evaluations += self.placements.len() as u64;
        let (rules, before) = (self.rules, &columns.to_board());
        let batch = Afterstates { rules, root: &self.root, before, placements: &self.placements };
        self.evaluator.get().evaluate(&batch, &mut self.scores);
        self.scored.extend(self.placements.iter().zip(&self.scores).map(|(&placement, &score)| Scored {
            placement,
            score: if rules.ends_with(columns, placement) { Network::LOSS } else { clamp(score) },
        }));
    }

    pub(super) fn gain(&mut self, placement: Placement, clear: Clear) -> f64 {
        clamp(self.evaluator.get().reward(placement, clear))
    }
}

/// Keeps a score from outside within what a search can add and compare.
fn clamp(score: f64) -> f64 {
    if score.is_nan() { Network::LOSS } else { score.clamp(Network::LOSS, -Network::LOSS) }
}

/// [`Evaluate`], in a form that can be boxed.
trait AnyEvaluator: Any + Send {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]);
    fn reward(&self, placement: Placement, clear: Clear) -> f64;
    fn boxed(&self) -> Boxed;
}

impl<E: Evaluate + 'static> AnyEvaluator for E {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        Evaluate::evaluate(self, batch, scores);
    }

    fn reward(&self, placement: Placement, clear: Clear) -> f64 {
        Evaluate::reward(self, placement, clear)
    }

    fn boxed(&self) -> Boxed {
        Boxed(Mutex::new(Box::new(self.clone())))
    }
}

/// The lock lets threads share a bot whose evaluator is not `Sync`. Only a clone takes it.
struct Boxed(Mutex<Box<dyn AnyEvaluator>>);

impl Boxed {
    fn get(&mut self) -> &mut dyn AnyEvaluator {
        &mut **self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Boxed {
    fn clone(&self) -> Self {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).boxed()
    }
}

impl fmt::Debug for Boxed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
