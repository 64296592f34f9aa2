//! Runs a model: lays out the moves on a board, and has the model's kernel score them.

use quadrop_base::Result;
use quadrop_game::{Board, Clear, Columns, FULL_ROW, Hand, Piece, Placement, Rules};
use quadrop_model::{Feature, Model, Network, Objective, Output, View, java_bonus};
use quadrop_simd::*;

use super::beneath::Beneath;
use super::features::{Frame, scalar};
use super::kernel::Kernel;
use super::linear::Sieve;
use super::moves::drops::{self, ALL_VECTORS, MOST_DROPS, PIECE_VECTORS};
use super::moves::{DropVector, Parent};
use super::networks::{PatternBatch, Upper};
use super::{Afterstates, Evaluate, FeatureCounter, Shortlist};
use crate::phase::Phase;

/// A placement and its score. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    pub placement: Placement,
    pub score: f64,
}

/// A move, with its score unless the move was settled without one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub placement: Placement,
    pub score: Option<f64>,
}

impl Choice {
    #[inline(always)]
    pub fn scored(self) -> Option<Scored> {
        Some(Scored { placement: self.placement, score: self.score? })
    }
}

impl From<Scored> for Choice {
    #[inline(always)]
    fn from(Scored { placement, score }: Scored) -> Self {
        Self { placement, score: Some(score) }
    }
}

/// Among equal scores the lowest rotation wins, then the leftmost column, then the lowest row.
pub fn preference(a: &Scored, b: &Scored) -> std::cmp::Ordering {
    // Adding zero makes the two zeros one.
    (a.score + 0.0).total_cmp(&(b.score + 0.0)).then_with(|| b.placement.order().cmp(&a.placement.order()))
}

/// A [`Model`] made ready to run. It is what a [`Bot`](crate::search::Bot) searches with, unless it is given another
/// [`Evaluate`], and it can be a part of one.
///
/// ```
/// use quadrop::search::ModelEvaluator;
/// use quadrop::{Afterstates, Bot, Evaluate, Model};
///
/// /// DT-20, with a bonus for clearing four lines at once.
/// #[derive(Clone)]
/// struct Ambitious(ModelEvaluator);
///
/// impl Evaluate for Ambitious {
///     fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
///         self.0.evaluate(batch, scores);
///         for (after, score) in batch.iter().zip(scores) {
///             *score += if after.cleared == 4 { 50.0 } else { 0.0 };
///         }
///     }
/// }
///
/// let bot = Bot::new(Ambitious(ModelEvaluator::of(&Model::builtin("dt20")?)?));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelEvaluator {
    model: Model,
    kernel: Kernel,
    view: Option<View>,
    loss: f64,
    /// Whether a placement that ends the game scores as a loss. The original Java program does not look.
    #[doc(hidden)]
    pub sees_top_outs: bool,
    /// What a model of risk makes of an empty board, which danger is measured from.
    calm: Option<f64>,
    rules: Rules,
    frame: Frame,
    lift: u32,
    beneath: Option<Beneath>,
    counter: FeatureCounter,
    /// A shorter way to the best drop, for the models that have one.
    sieve: Option<Box<Sieve>>,
    /// The last batch: each lane's score, which is negative infinity if it is illegal, and its row.
    scores: Aligned<[[f64; LANES]; ALL_VECTORS]>,
    rows: [[i16; LANES]; ALL_VECTORS],
    /// The last batch under guideline rules.
    vectors: Vec<DropVector>,
    listed: Vec<Scored>,
    /// Legal placements scored so far.
    pub(crate) evaluations: u64,
}

impl ModelEvaluator {
    /// Readies a model that plays to survive, on the fastest back end.
    pub fn of(model: &Model) -> Result<Self> {
        model.require(Objective::Survive).map(|()| Self::new(model, Backend::default()))
    }

    #[doc(hidden)]
    pub fn new(model: &Model, backend: Backend) -> Self {
        let weights = model.weights();
        let (kernel, (wanted, view)) = (Kernel::new(weights, backend), weights.reads());
        let sieve =
            if let Kernel::Linear(linear) = &kernel { Sieve::new(backend, linear, wanted) } else { None };
        let mut evaluator = Self {
            model: model.clone(),
            calm: None,
            loss: kernel.loss(weights),
            kernel,
            sieve: sieve.map(Box::new),
            view,
            sees_top_outs: true,
            rules: Rules::default(),
            frame: Frame { hidden: 0, ceiling: 0 },
            lift: 0,
            beneath: None,
            counter: FeatureCounter::new(backend, wanted),
            scores: Aligned([[0.0; LANES]; ALL_VECTORS]),
            rows: [[0; LANES]; ALL_VECTORS],
            vectors: Vec::new(),
            listed: Vec::new(),
            evaluations: 0,
        };
        evaluator.start(Rules::default(), &Columns::default());
        evaluator.calm = weights.predicts_risk().then(|| evaluator.score_empty_board());
        evaluator.evaluations = 0;
        evaluator
    }

    fn score_empty_board(&mut self) -> f64 {
        if let Some(net) = self.patterns() {
            return net.empty_score;
        }
        // Only moves are scored, so an O fills the last gap of two rows.
        let gap = Columns::of(&Board::from_rows(&[FULL_ROW & !0b11; 2]).expect("neither row is full"));
        self.score_all(&gap, Piece::O);
        self.last_scored(Piece::O).next().expect("the O fits the gap").score
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn backend(&self) -> Backend {
        self.counter.backend
    }

    #[inline(always)]
    pub(crate) fn rules(&self) -> Rules {
        self.rules
    }

    /// Starts a search from `root`. A network's view stays put for all of it, so that scores compare.
    #[inline(always)]
    #[doc(hidden)]
    pub fn start(&mut self, rules: Rules, root: &Columns) {
        self.rules = rules.searched();
        self.frame =
            Frame::lifted(rules, self.view, root, if rules.has_hidden_rows() { self.lift } else { 0 });
        // Only a log risk has a known scale to weigh anything against.
        self.beneath = self.calm.and_then(|_| Beneath::new(root, self.frame.hidden));
    }

    /// Whether a pattern network counts on two of the rows that guideline rules have above the visible ones. That is safe
    /// only in a search which tries every piece that can come next, and so notices one that cannot appear.
    pub(crate) fn use_hidden_rows(&mut self, is_safe: bool) {
        self.lift = if is_safe && self.has_first_pass() { 2 } else { 0 };
    }

    /// For a pattern network, the free rows above its view, and the danger that is no cause for alarm. Hold and the bag
    /// make even a low guideline board safe, so there that is the danger of the board when it is empty.
    #[inline(always)]
    pub(crate) fn room(&self) -> (u32, f64) {
        let Some(net) = self.patterns() else { return (0, 0.0) };
        let when_empty = if self.rules.steers() { net.empty_danger(self.frame) } else { 0.0 };
        (self.frame.rows_above(self.rules), when_empty)
    }

    /// Joins the search that `leader` has started, with no evaluations counted yet.
    pub(crate) fn follow(&mut self, leader: &Self) {
        (self.rules, self.frame, self.beneath, self.evaluations) =
            (leader.rules, leader.frame, leader.beneath, 0);
    }

    /// The first of the best legal moves. Unless `needs_score`, it may have no score.
    #[inline(always)]
    #[doc(hidden)]
    pub fn best(&mut self, columns: &Columns, hand: Hand, needs_score: bool) -> Option<Choice> {
        if let Some(sieve) = &mut self.sieve
            && let Some(mut board) = sieve.admit(self.rules, columns)
        {
            let _span = Phase::FirstPass.enter();
            let best = sieve.best(&mut board, hand.piece, needs_score);
            self.evaluations += board.evaluations;
            return best;
        }
        self.score_all(columns, hand).map(Choice::from)
    }

    /// Like [`Self::best`], and keeps every move's score for [`Self::last_scored`].
    #[inline(always)]
    #[doc(hidden)]
    pub fn score_all(&mut self, columns: &Columns, hand: impl Into<Hand>) -> Option<Scored> {
        self.score_shortlist(columns, hand.into(), None)
    }

    /// The same, where a model with a first pass scores only the moves on a shortlist.
    #[inline(always)]
    pub(crate) fn score_shortlist(
        &mut self,
        columns: &Columns,
        hand: Hand,
        shortlist: Option<Shortlist>,
    ) -> Option<Scored> {
        if let Kernel::Patterns(net) = &mut self.kernel {
            self.evaluations += net.score((self.rules, self.frame), columns, Some(hand), shortlist);
            net.add_beneath(self.beneath, self.rules, columns);
            return net.best();
        }
        if self.rules.steers() {
            let _span = Phase::Moves.enter();
            self.score_listed(columns, self.rules.moves(*columns, hand));
            return self.listed.iter().copied().max_by(preference);
        }
        let vectors = drops::of(hand.piece);
        let lane = self.run(columns, vectors, None);
        self.scored(vectors, lane)
    }

    /// Like [`Self::score_all`], for a caller that scores the close calls again: the last bits may vary with the back end.
    #[inline(always)]
    pub(super) fn score_all_roughly(&mut self, columns: &Columns, piece: Piece) -> Option<Scored> {
        self.kernel.allow_fusing(true);
        let best = self.score_all(columns, piece);
        self.kernel.allow_fusing(false);
        best
    }

    /// The drops of `piece` that the last call to [`Self::score_all_roughly`] gave at least this score.
    #[inline(always)]
    pub(super) fn last_at_least(&self, piece: Piece, least: f64) -> impl ExactSizeIterator<Item = Placement> {
        let mut lanes = 0_u64;
        for (lane, &score) in self.scores.0.as_flattened()[..MOST_DROPS].iter().enumerate() {
            lanes |= u64::from(score >= least) << lane;
        }
        (0..lanes.count_ones()).map(move |_| {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            Placement { y: self.rows.as_flattened()[lane] as u8, ..drops::list(piece)[lane] }
        })
    }

    /// Scores moves that were found some other way than by dropping.
    #[inline(never)]
    fn score_listed(&mut self, columns: &Columns, moves: impl Iterator<Item = Placement>) {
        let (mut vectors, mut listed) = (std::mem::take(&mut self.vectors), std::mem::take(&mut self.listed));
        drops::listed(moves, &mut vectors);
        listed.clear();
        let seen = columns.cut(self.rules.lock_rows() as u32);
        for vectors in vectors.chunks(ALL_VECTORS) {
            self.run(&seen, vectors, None);
            listed.extend((0..vectors.len() * LANES).filter_map(|lane| self.scored(vectors, lane)));
        }
        (self.vectors, self.listed) = (vectors, listed);
    }

    /// The legal moves that the last call to [`Self::score_all`] scored, in the order of the rules.
    #[inline(always)]
    #[doc(hidden)]
    pub fn last_scored(&self, piece: Piece) -> impl Iterator<Item = Scored> {
        let (lanes, listed) = match self.rules.steers() {
            _ if self.patterns().is_some() => (0, &[][..]),
            true => (0, &self.listed[..]),
            false => (drops::lanes_in_all(piece).len(), &[][..]),
        };
        let dropped = (0..lanes).filter_map(move |lane| self.scored(drops::of(piece), lane));
        dropped
            .chain(listed.iter().copied())
            .chain(self.patterns().into_iter().flat_map(PatternBatch::last_scored))
    }

    /// The danger that a pattern network sees after a move, with all of the surface in its view.
    #[inline(never)]
    pub(crate) fn danger_after(&mut self, columns: &Columns, placement: Placement) -> f64 {
        let (Kernel::Patterns(net), mut score) = (&mut self.kernel, [0.0]) else { return 0.0 };
        net.kernel.score(columns, self.frame, &[placement], &mut score);
        net.empty_score - score[0]
    }

    /// Whether it has a first pass, which can shortlist the moves on some boards.
    #[inline(always)]
    pub(super) fn has_first_pass(&self) -> bool {
        self.patterns().is_some()
    }

    /// Whether this is such a board.
    #[inline(always)]
    pub(super) fn can_shortlist(&self, columns: &Columns) -> bool {
        self.has_first_pass() && Upper::of(self.rules, self.frame, columns).is_some()
    }

    #[inline(always)]
    fn patterns(&self) -> Option<&PatternBatch> {
        if let Kernel::Patterns(net) = &self.kernel { Some(net) } else { None }
    }

    /// Each piece's best score, which is a loss if it has no move.
    #[inline(always)]
    pub(crate) fn best_of_each(&mut self, columns: &Columns, shortlist: Option<Shortlist>) -> [f64; 7] {
        if let Some(sieve) = &mut self.sieve
            && let Some(mut board) = sieve.admit(self.rules, columns)
        {
            let _span = Phase::FirstPass.enter();
            let best = sieve.best_of_each(&mut board, self.loss);
            self.evaluations += board.evaluations;
            return best;
        }
        self.score_shortlist_of_each(columns, shortlist)
    }

    /// The same, and keeps the scores of all 162 drops for [`Self::last_scored_of_each`].
    #[inline(always)]
    #[doc(hidden)]
    pub fn score_all_of_each(&mut self, columns: &Columns) -> [f64; 7] {
        self.score_shortlist_of_each(columns, None)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn score_shortlist_of_each(&mut self, columns: &Columns, shortlist: Option<Shortlist>) -> [f64; 7] {
        if let Kernel::Patterns(net) = &mut self.kernel {
            self.evaluations += net.score((self.rules, self.frame), columns, None, shortlist);
            net.add_beneath(self.beneath, self.rules, columns);
            return net.best_of_each();
        }
        let mut best = [0.0; 7];
        self.run(columns, drops::all(), Some(&mut best));
        best
    }

    /// The legal placements of `piece` that the last call to [`Self::score_all_of_each`] scored.
    #[doc(hidden)]
    pub fn last_scored_of_each(&self, piece: Piece) -> impl Iterator<Item = Scored> {
        let lanes = if self.patterns().is_some() { 0..0 } else { drops::lanes_in_all(piece) };
        let listed = self.patterns().into_iter().flat_map(PatternBatch::last_scored);
        let dropped = lanes.filter_map(|lane| self.scored(drops::all(), lane));
        dropped.chain(listed.filter(move |scored| scored.placement.piece == piece))
    }

    #[inline(always)]
    fn scored(&self, vectors: &[DropVector], lane: usize) -> Option<Scored> {
        let (vector, lane) = (lane / LANES, lane % LANES);
        let score = self.scores.0[vector][lane];
        (score > f64::NEG_INFINITY).then(|| Scored {
            placement: Placement { y: self.rows[vector][lane] as u8, ..vectors[vector].drops[lane] },
            score,
        })
    }

    /// Scores one piece's drops and returns the best lane, or scores all and fills `best_of_each`.
    #[inline(never)]
    fn run(
        &mut self,
        columns: &Columns,
        vectors: &[DropVector],
        best_of_each: Option<&mut [f64; 7]>,
    ) -> usize {
        let _span = Phase::Network.enter();
        with_simd!(self.backend(), simd => {
            self.scores.0[1..PIECE_VECTORS].fill([f64::NEG_INFINITY; LANES]);
            self.score_vectors(simd, columns, vectors);
            let scores = self.scores.0.as_flattened();
            let Some(best_of_each) = best_of_each else {
                return first_max::<_, { MOST_DROPS.next_multiple_of(8) }>(simd, scores.first_chunk().expect("it is longer"));
            };
            for piece in Piece::ALL {
                best_of_each[piece as usize] = max_of(simd, &scores[drops::lanes_in_all(piece)]).max(self.loss);
            }
            0
        })
    }

    #[inline(always)]
    fn score_vectors<S: Simd>(&mut self, simd: S, columns: &Columns, vectors: &[DropVector]) {
        let parent = Parent::new(self.rules, columns);
        for ((vector, scores), rows) in vectors.iter().zip(&mut self.scores.0).zip(&mut self.rows) {
            let landings = parent.land(simd, vector);
            if landings.legal == 0 {
                *scores = [f64::NEG_INFINITY; LANES];
                continue;
            }
            self.evaluations += u64::from(landings.legal.count_ones());
            landings.y.store_array(rows);
            if let Kernel::Cnn(cnn) = &mut self.kernel {
                *scores = cnn.score(self.counter.backend, columns, vector, rows, landings.legal, self.frame);
                continue;
            }
            if let Kernel::Linear(linear) = &self.kernel
                && self.counter.is_leftover(vector)
            {
                *scores = [f64::NEG_INFINITY; LANES];
                for (lane, placement) in scalar::drops(vector, *rows, landings.legal) {
                    let counts = scalar::count(
                        self.counter.wanted,
                        *columns,
                        Some(placement),
                        self.frame.ceiling as u32,
                    );
                    scores[lane] = linear.score_counts(counts) as f64;
                }
                continue;
            }
            self.counter.children(&parent, vector, landings.y, self.frame);
            store_f64(
                self.kernel.score(simd, self.counter.backend, &self.counter.counts, landings.legal),
                landings.legal,
                scores,
            );
            if self.view.is_some() {
                let above = self.counter.counts.load(simd, Feature::HEADROOM).simd_lt(0).to_bitmask();
                let mut lanes = above as u16 & landings.legal;
                while lanes != 0 {
                    scores[lanes.trailing_zeros() as usize] = Network::OUT_OF_VIEW;
                    lanes &= lanes - 1;
                }
            }
        }
        if let Some(beneath) = self.beneath {
            self.add_beneath(beneath, columns, vectors);
        }
        if self.sees_top_outs && self.rules.can_top_out(parent.top()) {
            self.score_top_outs(columns, vectors);
        }
    }

    #[inline(never)]
    fn add_beneath(&mut self, beneath: Beneath, columns: &Columns, vectors: &[DropVector]) {
        for lane in 0..vectors.len() * LANES {
            if let Some(scored) = self.scored(vectors, lane) {
                self.scores.0[lane / LANES][lane % LANES] = beneath.weigh(columns, scored);
            }
        }
    }

    #[inline(never)]
    fn score_top_outs(&mut self, columns: &Columns, vectors: &[DropVector]) {
        for lane in 0..vectors.len() * LANES {
            if self
                .scored(vectors, lane)
                .is_some_and(|scored| self.rules.ends_with(columns, scored.placement))
            {
                self.scores.0[lane / LANES][lane % LANES] = self.loss;
            }
        }
    }

    /// What a move adds to the score of every path through it.
    #[inline(always)]
    pub(crate) fn gain(&self, placement: Placement, clear: Clear) -> f64 {
        match &self.kernel {
            Kernel::Linear(linear) => linear.gain(placement, clear),
            Kernel::Float(_, Output::Java) => java_bonus(clear.lines),
            _ => 0.0,
        }
    }

    /// What a model of risk makes of an empty board.
    #[inline(always)]
    #[doc(hidden)]
    pub fn calm(&self) -> Option<f64> {
        self.calm
    }

    /// The score of a lost game.
    #[doc(hidden)]
    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// Turns a score into the model's own units.
    #[doc(hidden)]
    pub fn value(&self, score: f64) -> f64 {
        match &self.kernel {
            Kernel::Linear(linear) => score / linear.scale,
            _ => score,
        }
    }
}

/// Scores are in the model's own units. A linear model's score includes the terms of the move itself.
impl Evaluate for ModelEvaluator {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        let columns = Columns::of(batch.before);
        self.start(batch.rules, &Columns::of(batch.root));
        if let Kernel::Patterns(net) = &mut self.kernel {
            let seen = columns.cut(batch.rules.lock_rows() as u32);
            net.kernel.score(&seen, self.frame, batch.placements, scores);
            return self
                .beneath
                .into_iter()
                .for_each(|beneath| beneath.weigh_all(&seen, batch.placements, scores));
        }
        self.score_listed(&columns, batch.placements.iter().copied());
        scores.iter_mut().zip(&self.listed).for_each(|(score, scored)| *score = self.value(scored.score));
    }

    fn reward(&self, placement: Placement, clear: Clear) -> f64 {
        self.value(self.gain(placement, clear))
    }

    #[inline(always)]
    fn output(&self) -> Output {
        match self.kernel {
            Kernel::Float(_, Output::LogRisk) | Kernel::Int(..) | Kernel::Patterns(_) => Output::LogRisk,
            _ => Output::Value,
        }
    }
}
