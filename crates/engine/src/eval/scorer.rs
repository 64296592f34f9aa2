//! Any evaluator, as a search uses it.
//!
//! A built-in model lays out, scores and picks its own moves, in vectors. For any other evaluator the moves are
//! listed here and handed over as one batch. Which of the two applies is known at compile time.

use quadrop_game::{Board, Clear, Columns, Hand, Piece, Placement, Rules};
use quadrop_model::Network;

use super::evaluate::clamp_score;
use super::{Afterstates, Evaluate, Objective, Scored, Shortlist, preference};
use crate::Sealed;

#[derive(Clone, Debug)]
pub struct Scorer<E> {
    pub evaluator: E,
    /// The rest serves an evaluator that is not built in.
    rules: Rules,
    root: Board,
    /// The last batch.
    placements: Vec<Placement>,
    scores: Vec<f64>,
    evaluations: u64,
}

impl<E: Evaluate> Scorer<E> {
    pub fn new(evaluator: E) -> Self {
        let (rules, root) = Default::default();
        Self { evaluator, rules, root, placements: Vec::new(), scores: Vec::new(), evaluations: 0 }
    }

    /// Starts a search from `root`.
    #[inline(always)]
    pub fn start(&mut self, rules: Rules, root: &Columns) {
        match self.evaluator.as_model_mut(Sealed) {
            Some(model) => model.start(rules, root),
            None => (self.rules, self.root) = (rules, root.to_board()),
        }
    }

    /// Joins the search that `leader` has started, with no evaluations counted yet.
    pub(crate) fn follow(&mut self, leader: &Self) {
        (self.rules, self.root, self.evaluations) = (leader.rules, leader.root, 0);
        if let Some((model, leader)) =
            self.evaluator.as_model_mut(Sealed).zip(leader.evaluator.as_model(Sealed))
        {
            model.follow(leader);
        }
    }

    #[inline(always)]
    pub(crate) fn rules(&self) -> Rules {
        self.evaluator.as_model(Sealed).map_or(self.rules, |model| model.rules())
    }

    /// Legal placements scored so far.
    pub fn evaluations(&self) -> u64 {
        self.evaluations + self.evaluator.as_model(Sealed).map_or(0, |model| model.evaluations)
    }

    /// Counts work that was done by a copy.
    pub(crate) fn add_evaluations(&mut self, count: u64) {
        self.evaluations += count;
    }

    /// Lets a model with a first pass score only a shortlist of each piece's moves, until it is told otherwise.
    #[inline(always)]
    pub fn narrow_to(&mut self, shortlist: Option<Shortlist>) {
        if let Some(model) = self.evaluator.as_model_mut(Sealed) {
            model.shortlist = shortlist;
        }
    }

    /// Whether this shortlist would narrow the moves on a board.
    #[inline(always)]
    pub(crate) fn can_shortlist(&self, shortlist: Option<Shortlist>, columns: &Columns) -> bool {
        shortlist.is_some()
            && self.evaluator.as_model(Sealed).is_some_and(|model| model.has_first_pass(columns))
    }

    /// The first of the best legal moves.
    #[inline(always)]
    pub(crate) fn best(&mut self, columns: &Columns, hand: Hand) -> Option<Scored> {
        match self.evaluator.as_model_mut(Sealed) {
            Some(model) => model.best(columns, hand, true),
            None => self.score_all(columns, hand),
        }
    }

    /// The same, for a caller that needs no score. The score may be NaN.
    #[inline(always)]
    pub(crate) fn best_move(&mut self, columns: &Columns, hand: Hand) -> Option<Scored> {
        match self.evaluator.as_model_mut(Sealed) {
            Some(model) => model.best(columns, hand, false),
            None => self.score_all(columns, hand),
        }
    }

    /// The best score of a move, which is a loss if there is none.
    #[inline(always)]
    pub fn best_score(&mut self, columns: &Columns, hand: impl Into<Hand>) -> f64 {
        self.best(columns, hand.into()).map_or(self.loss(), |best| best.score)
    }

    /// Like [`Self::best`], and keeps every move's score for [`Self::last_scored`].
    #[inline(always)]
    pub fn score_all(&mut self, columns: &Columns, hand: Hand) -> Option<Scored> {
        if let Some(model) = self.evaluator.as_model_mut(Sealed) {
            return model.score_all(columns, hand);
        }
        self.score_batch(columns, self.rules.moves(*columns, hand));
        self.last_scored(hand.piece).max_by(preference)
    }

    /// The legal moves that the last call to [`Self::score_all`] scored, in the order of the rules.
    #[inline(always)]
    pub fn last_scored(&self, piece: Piece) -> impl Iterator<Item = Scored> {
        let model = self.evaluator.as_model(Sealed);
        let own = if model.is_some() { &[] } else { &self.placements[..] };
        let own = own.iter().zip(&self.scores).map(|(&placement, &score)| Scored { placement, score });
        model.into_iter().flat_map(move |model| model.last_scored(piece)).chain(own)
    }

    /// Each piece's best score, which is a loss if it has no move. Guideline rules must go piece by piece.
    #[inline(always)]
    pub fn best_of_each(&mut self, columns: &Columns) -> [f64; 7] {
        if let Some(model) = self.evaluator.as_model_mut(Sealed) {
            return model.best_of_each(columns);
        }
        let (rules, mut best) = (self.rules, [self.loss(); 7]);
        self.score_batch(
            columns,
            Piece::ALL.into_iter().flat_map(|piece| rules.placements_on(*columns, piece)),
        );
        for (placement, &score) in self.placements.iter().zip(&self.scores) {
            best[placement.piece as usize] = score.max(best[placement.piece as usize]);
        }
        best
    }

    fn score_batch(&mut self, columns: &Columns, placements: impl Iterator<Item = Placement>) {
        self.placements.clear();
        self.placements.extend(placements);
        self.scores.clear();
        self.scores.resize(self.placements.len(), 0.0);
        if self.placements.is_empty() {
            return;
        }
        self.evaluations += self.placements.len() as u64;
        let (rules, before) = (self.rules, &columns.to_board());
        let batch = Afterstates { rules, root: &self.root, before, placements: &self.placements };
        self.evaluator.evaluate(&batch, &mut self.scores);
        for (&placement, score) in self.placements.iter().zip(&mut self.scores) {
            *score = if rules.ends_with(columns, placement) { Network::LOSS } else { clamp_score(*score) };
        }
    }

    /// What a move adds to the score of every path through it.
    #[inline(always)]
    pub(crate) fn gain(&self, placement: Placement, clear: Clear) -> f64 {
        match self.evaluator.as_model(Sealed) {
            Some(model) => model.gain(placement, clear),
            None => clamp_score(self.evaluator.reward(placement, clear)),
        }
    }

    /// The score of a lost game.
    #[inline(always)]
    pub(crate) fn loss(&self) -> f64 {
        self.evaluator.as_model(Sealed).map_or(Network::LOSS, |model| model.loss())
    }

    /// The score of a board whose next piece is unknown, from the best score of each that can come.
    #[inline(always)]
    pub(crate) fn average(&self, scores: &[f64]) -> f64 {
        self.evaluator.objective().average(scores)
    }

    /// Whether a chance node may be cut short. An MLP's may not, since `mlp` keeps its count of evaluations.
    #[inline(always)]
    pub(crate) fn allows_cuts(&self) -> bool {
        self.empty_score().is_some()
            || self.evaluator.as_model(Sealed).is_none() && self.evaluator.objective() == Objective::Risk
    }

    /// What a pattern network makes of an empty board. No other evaluator has such a score.
    #[inline(always)]
    pub(crate) fn empty_score(&self) -> Option<f64> {
        self.evaluator.as_model(Sealed)?.empty_score()
    }

    /// Turns a score into the evaluator's own units.
    pub(crate) fn value(&self, score: f64) -> f64 {
        self.evaluator.as_model(Sealed).map_or(score, |model| model.value(score))
    }
}
