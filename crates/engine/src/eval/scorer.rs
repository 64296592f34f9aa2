//! Any evaluator, as a search uses it.

use quadrop_game::{Clear, Columns, Hand, Piece, Placement, Rules};
use quadrop_model::{Network, Output};

use super::listed::Listed;
use super::{Choice, Evaluate, ModelEvaluator, Scored, Shortlist};

/// What a [`Bot`](crate::search::Bot) scores boards with. Any [`Evaluate`] turns into one.
#[derive(Clone, Debug)]
pub struct Scorer(Kind);

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would cost the usual kind a load on every call")]
enum Kind {
    /// It lays out, scores and picks its own moves, in vectors.
    Model(ModelEvaluator),
    /// It is handed lists of moves.
    Listed(Box<Listed>),
}

impl<E: Evaluate + 'static> From<E> for Scorer {
    fn from(evaluator: E) -> Self {
        Self(Kind::Listed(Box::new(Listed::new(evaluator))))
    }
}

#[doc(hidden)]
impl Scorer {
    pub fn of_model(model: ModelEvaluator) -> Self {
        Self(Kind::Model(model))
    }

    #[inline(always)]
    pub(crate) fn model(&self) -> Option<&ModelEvaluator> {
        if let Kind::Model(model) = &self.0 { Some(model) } else { None }
    }

    #[inline(always)]
    pub(crate) fn model_mut(&mut self) -> Option<&mut ModelEvaluator> {
        if let Kind::Model(model) = &mut self.0 { Some(model) } else { None }
    }

    /// The evaluator that it was made from, if that is an `E`.
    pub fn evaluator_mut<E: 'static>(&mut self) -> Option<&mut E> {
        if let Kind::Listed(own) = &mut self.0 { own.evaluator_mut() } else { None }
    }

    pub(crate) fn name(&self) -> &str {
        match &self.0 {
            Kind::Model(model) => model.model().name(),
            Kind::Listed(own) => own.name,
        }
    }

    /// Starts a search from `root`.
    #[inline(always)]
    pub fn start(&mut self, rules: Rules, root: &Columns) {
        match &mut self.0 {
            Kind::Model(model) => model.start(rules, root),
            Kind::Listed(own) => own.start(rules, root),
        }
    }

    /// Joins the search that `leader`, which is a clone of it, has started, with no evaluations counted yet.
    pub(crate) fn follow(&mut self, leader: &Self) {
        match (&mut self.0, &leader.0) {
            (Kind::Model(model), Kind::Model(leader)) => model.follow(leader),
            (Kind::Listed(own), Kind::Listed(leader)) => own.follow(leader),
            _ => unreachable!("a clone is of the same kind"),
        }
    }

    #[inline(always)]
    pub(crate) fn rules(&self) -> Rules {
        match &self.0 {
            Kind::Model(model) => model.rules(),
            Kind::Listed(own) => own.rules,
        }
    }

    /// Legal placements scored so far.
    pub fn evaluations(&self) -> u64 {
        match &self.0 {
            Kind::Model(model) => model.evaluations,
            Kind::Listed(own) => own.evaluations,
        }
    }

    /// Changes that count, as for work that a copy did.
    pub(crate) fn set_evaluations(&mut self, count: u64) {
        match &mut self.0 {
            Kind::Model(model) => model.evaluations = count,
            Kind::Listed(own) => own.evaluations = count,
        }
    }

    /// Whether it has a first pass, without which a shortlist means nothing to it.
    #[inline(always)]
    pub(crate) fn has_first_pass(&self) -> bool {
        self.model().is_some_and(ModelEvaluator::has_first_pass)
    }

    /// Whether a shortlist would narrow the moves on this board.
    #[inline(always)]
    pub(crate) fn can_shortlist(&self, columns: &Columns) -> bool {
        self.model().is_some_and(|model| model.can_shortlist(columns))
    }

    /// The first of the best legal moves. Unless `needs_score`, it may have no score.
    #[inline(always)]
    pub(crate) fn best(&mut self, columns: &Columns, hand: Hand, needs_score: bool) -> Option<Choice> {
        match &mut self.0 {
            Kind::Model(model) => model.best(columns, hand, needs_score),
            Kind::Listed(own) => own.score_all(columns, hand).map(Choice::from),
        }
    }

    /// The best score of a move on the shortlist, which is a loss if there is none.
    #[inline(always)]
    pub fn best_score(&mut self, columns: &Columns, hand: Hand, shortlist: Option<Shortlist>) -> f64 {
        let best = match shortlist {
            None => self.best(columns, hand, true).and_then(Choice::scored),
            Some(_) => self.score(columns, hand, shortlist),
        };
        best.map_or(self.loss(), |best| best.score)
    }

    /// Scores the moves on the shortlist, or with none all moves, and returns the first of the best.
    /// [`Self::last_scored`] has the others.
    #[inline(always)]
    pub fn score(&mut self, columns: &Columns, hand: Hand, shortlist: Option<Shortlist>) -> Option<Scored> {
        match &mut self.0 {
            Kind::Model(model) => model.score_shortlist(columns, hand, shortlist),
            Kind::Listed(own) => own.score_all(columns, hand),
        }
    }

    /// Visits the moves that the last call to [`Self::score`] scored, in the order of the rules.
    #[inline(always)]
    pub fn last_scored(&self, piece: Piece) -> impl Iterator<Item = Scored> {
        let own = if let Kind::Listed(own) = &self.0 { &own.scored[..] } else { &[] };
        self.model().into_iter().flat_map(move |model| model.last_scored(piece)).chain(own.iter().copied())
    }

    /// Each piece's best score, which is a loss if it has no move. Guideline rules must go piece by piece.
    #[inline(always)]
    pub fn best_of_each(&mut self, columns: &Columns, shortlist: Option<Shortlist>) -> [f64; 7] {
        match &mut self.0 {
            Kind::Model(model) => model.best_of_each(columns, shortlist),
            Kind::Listed(own) => own.best_of_each(columns),
        }
    }

    /// What a move adds to the score of every path through it.
    #[inline(always)]
    pub(crate) fn gain(&mut self, placement: Placement, clear: Clear) -> f64 {
        match &mut self.0 {
            Kind::Model(model) => model.gain(placement, clear),
            Kind::Listed(own) => own.gain(placement, clear),
        }
    }

    /// The score of a lost game.
    #[inline(always)]
    pub(crate) fn loss(&self) -> f64 {
        self.model().map_or(Network::LOSS, ModelEvaluator::loss)
    }

    #[inline(always)]
    pub(crate) fn output(&self) -> Output {
        match &self.0 {
            Kind::Model(model) => model.output(),
            Kind::Listed(own) => own.output,
        }
    }

    /// How far a score is below that of an empty board. Only a model of risk can say.
    #[inline(always)]
    pub(crate) fn danger(&self, score: f64) -> Option<f64> {
        Some(self.model()?.calm()? - score)
    }

    /// See [`ModelEvaluator::room`].
    #[inline(always)]
    pub(crate) fn room(&self) -> (u32, f64) {
        self.model().map_or((0, 0.0), ModelEvaluator::room)
    }

    /// Turns a score into the evaluator's own units.
    pub(crate) fn value(&self, score: f64) -> f64 {
        self.model().map_or(score, |model| model.value(score))
    }
}
