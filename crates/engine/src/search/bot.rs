//! An evaluator and a search, put together as a player.

use quadrop_base::error::{Result, ensure};
use quadrop_game::{Board, Columns, Piece, Placement, Rules, Supply, Turn, fill_hold};
use quadrop_model::{Feature, Model};
use quadrop_simd::Backend;

use super::Lookahead;
use super::expectimax::{Expectimax, Goal};
use super::mcts::Mcts;
use crate::eval::{
    Evaluate, FeatureCounter, IntoEvaluator, JavaExact, ModelEvaluator, Scored, Scorer, preference,
};
use crate::{Player, Sealed};

/// A player that searches with a [`Model`], or with any other [`Evaluate`]. It is greedy until it is given a
/// [`Lookahead`].
///
/// A search of more than about 20,000 placements a move is shared among the threads of the current rayon pool.
///
/// Hold doubles the moves, which can take a search past its limits. Jobs and [`Self::rank`] refuse such a search.
/// [`Player::choose`] cannot, and narrows its beam until it fits.
///
/// ```
/// use quadrop::{Bot, End, Game, Limit, Lookahead, Model, Rules, Seed};
///
/// let mut bot = Bot::new(Model::builtin("dt20")?).lookahead(Lookahead::TWO_PIECE);
/// assert_eq!(Game::new(Rules::classic(20)?, Seed(1)).play(&mut bot, Limit::pieces(100)).end, End::Cap);
/// println!("{} placements scored", bot.evaluations());
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bot<E = ModelEvaluator> {
    lookahead: Lookahead,
    search: Expectimax<E>,
    mcts: Mcts,
    /// Present when the bot must choose exactly as the original Java program does.
    java: Option<JavaExact>,
    chance_moves: u64,
    /// The search to play with under rules that have hold, if the bot's own is too large for them.
    narrowed: Option<Lookahead>,
    /// The same bot with each other search that it has needed.
    variants: Vec<Self>,
}

/// A legal placement, as [`Bot::rank`] reports it.
///
/// ```
/// use quadrop::{Board, Bot, Feature, Model, Piece, Rules};
///
/// let board = Board::from_rows(&[0b11_1111_1100; 2])?;
/// let moves = Bot::new(Model::builtin("dt20")?).rank(Rules::classic(20)?, &board, &[Piece::O])?;
/// assert_eq!((moves[0].cleared, moves[0].after), (2, Board::default()));
/// assert_eq!(moves[0].feature(Feature::ERODED_CELLS), 8.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankedMove {
    /// The placement.
    pub placement: Placement,
    /// What the search makes of it. Higher is better.
    pub value: f64,
    /// Lines that it clears.
    pub cleared: u32,
    /// The board that it leaves.
    pub after: Board,
    features: Vec<f64>,
}

impl RankedMove {
    /// A feature of the move, or of the whole board that it leaves.
    pub fn feature(&self, feature: Feature) -> f64 {
        self.features[feature.index()]
    }
}

impl Bot {
    /// The same bot on another back end.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self::build(self.search.scorer.evaluator.model(), self.lookahead, backend)
    }

    #[doc(hidden)]
    pub fn build(model: &Model, lookahead: Lookahead, backend: Backend) -> Self {
        Self::with(ModelEvaluator::new(model, backend), lookahead)
    }
}

impl<E: Evaluate> Bot<E> {
    /// A greedy bot. A model runs on the fastest back end.
    pub fn new(evaluator: impl IntoEvaluator<Evaluator = E>) -> Self {
        Self::with(evaluator.into_evaluator(), Lookahead::GREEDY)
    }

    /// The same bot with another search.
    #[must_use]
    pub fn lookahead(self, lookahead: Lookahead) -> Self {
        Self::with(self.search.scorer.evaluator, lookahead)
    }

    fn with(mut evaluator: E, lookahead: Lookahead) -> Self {
        let java = evaluator.as_model_mut(Sealed).and_then(|model| {
            model.evaluations = 0;
            JavaExact::prepare(model, lookahead == Lookahead::GREEDY)
        });
        let mut scorer = Scorer::new(evaluator);
        scorer.narrow_to(None);
        Self {
            lookahead,
            search: Expectimax::new(scorer, lookahead),
            mcts: Mcts::default(),
            java,
            chance_moves: 0,
            narrowed: lookahead.narrowed_for_hold(),
            variants: Vec::new(),
        }
    }

    /// Placements scored so far, by any pass.
    pub fn evaluations(&self) -> u64 {
        self.search.scorer.evaluations()
    }

    /// How many of the moves that it has played came from a search that averaged over an unknown piece.
    pub fn chance_moves(&self) -> u64 {
        self.chance_moves
    }

    /// Every legal placement of `queue[0]`, best first.
    ///
    /// Each is searched, so a beam narrows only the plies after it. A preview that the queue lacks
    /// is treated as unknown, and unknown pieces are uniform. Under rules with hold, the second piece
    /// can be played first.
    ///
    /// ```
    /// use quadrop::{Board, Bot, Model, Piece, Rules};
    ///
    /// let board = Board::from_rows(&[0b11_1111_0000])?;
    /// let moves = Bot::new(Model::builtin("dt20")?).rank(Rules::classic(20)?, &board, &[Piece::I])?;
    /// assert_eq!((moves.len(), moves[0].cleared), (17, 1));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn rank(&mut self, rules: Rules, board: &Board, queue: &[Piece]) -> Result<Vec<RankedMove>> {
        let (mut queue, mut held) = (queue.to_vec(), None);
        if rules.has_hold() {
            fill_hold(&mut queue, &mut held);
        }
        let lookahead = self.lookahead.for_queue(queue.len())?.check_for(rules)?;
        self.rank_as(lookahead, rules, board, Supply { held, ..Supply::plain(&queue) })
    }

    /// Like [`Self::rank`], with all that a player knows in a game: the held piece, and what is left of a bag.
    pub fn rank_turn(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        let lookahead = self.lookahead.for_queue(turn.queue().len())?.check_for(turn.rules)?;
        self.rank_as(lookahead, turn.rules, turn.board, turn.supply)
    }

    /// Like [`Self::rank`], with a lookahead whose preview the supply has.
    #[doc(hidden)]
    pub fn rank_as(
        &mut self,
        lookahead: Lookahead,
        rules: Rules,
        board: &Board,
        supply: Supply,
    ) -> Result<Vec<RankedMove>> {
        ensure!(!supply.queue.is_empty(), "the queue is empty, and it needs the current piece");
        rules.check_board(board)?;
        if lookahead != self.lookahead {
            return self.as_variant(lookahead, |other| other.rank_as(lookahead, rules, board, supply));
        }
        let columns = Columns::of(board);
        self.search.scorer.start(rules, &columns);

        let mut ranked = Vec::new();
        let backend = self.search.scorer.evaluator.as_model(Sealed).map(ModelEvaluator::backend);
        let mut counter = FeatureCounter::new(backend.unwrap_or_default(), Feature::all().collect());
        counter.placements(rules, &columns, supply.hand(), &mut |placement, counts, lane| {
            let score = self.score(&columns, supply, placement);
            let mut after = *board;
            let cleared = after.place(placement);
            let features = Feature::all().map(|feature| counts.value(feature, lane)).collect();
            let value = self.search.scorer.value(score);
            ranked.push((
                Scored { placement, score },
                RankedMove { placement, value, cleared, after, features },
            ));
        });
        ranked.sort_by(|a, b| preference(&b.0, &a.0));
        Ok(ranked.into_iter().map(|(_, ranked)| ranked).collect())
    }

    /// Tells `visit` what [`Self::rank`] makes of each legal move, for as long as it returns true.
    #[doc(hidden)]
    pub fn value_each(
        &mut self,
        rules: Rules,
        columns: &Columns,
        supply: Supply,
        mut visit: impl FnMut(Placement, f64) -> bool,
    ) {
        self.search.scorer.start(rules, columns);
        if self.lookahead.is_greedy() && self.as_java().is_none() {
            let scorer = &mut self.search.scorer;
            scorer.score_all(columns, supply.hand());
            _ = scorer.last_scored(supply.queue[0]).all(|one| visit(one.placement, scorer.value(one.score)));
            return;
        }
        _ = rules.moves(*columns, supply.hand()).all(|placement| {
            let score = self.score(columns, supply, placement);
            visit(placement, self.value(score))
        });
    }

    /// Has the same bot with another search do some work, and counts that work.
    #[inline(never)]
    fn as_variant<T>(&mut self, lookahead: Lookahead, work: impl FnOnce(&mut Self) -> T) -> T {
        let index =
            self.variants.iter().position(|other| other.lookahead == lookahead).unwrap_or_else(|| {
                self.variants.push(Self::with(self.search.scorer.evaluator.clone(), lookahead));
                self.variants.len() - 1
            });
        let other = &mut self.variants[index];
        let before = other.evaluations();
        let result = work(other);
        self.search.scorer.add_evaluations(other.evaluations() - before);
        self.chance_moves += std::mem::take(&mut other.chance_moves);
        result
    }

    /// What the bot needs to choose exactly as the original Java program does, if it must in this game.
    #[inline(always)]
    fn as_java(&mut self) -> Option<(&mut JavaExact, &mut ModelEvaluator)> {
        let (java, model) = (self.java.as_mut()?, self.search.scorer.evaluator.as_model_mut(Sealed)?);
        JavaExact::applies_to(model.rules()).then_some((java, model))
    }

    fn score(&mut self, columns: &Columns, supply: Supply, placement: Placement) -> f64 {
        if let Some((java, model)) = self.as_java() {
            return java.score(model, *columns, placement);
        }
        self.look_ahead(columns, supply, Goal::ScoreOf(placement)).expect("a legal move has a score").score
    }

    /// The best move, with its score.
    #[inline(always)]
    #[doc(hidden)]
    pub fn best(&mut self, rules: Rules, columns: &Columns, supply: Supply) -> Option<Scored> {
        self.seek(rules, columns, supply, Goal::Score)
    }

    #[inline(always)]
    fn seek(&mut self, rules: Rules, columns: &Columns, supply: Supply, goal: Goal) -> Option<Scored> {
        self.search.scorer.start(rules, columns);
        if let Some((java, model)) = self.as_java() {
            return java.best(model, columns, supply.queue[0]);
        }
        match goal {
            Goal::Move if self.lookahead.is_greedy() => self.search.scorer.best_move(columns, supply.hand()),
            _ if self.lookahead.is_greedy() => self.search.scorer.best(columns, supply.hand()),
            _ => {
                if let Some(narrowed) = self.narrowed.filter(|_| rules.has_hold()) {
                    return self.as_variant(narrowed, |other| other.seek(rules, columns, supply, goal));
                }
                let best = self.look_ahead(columns, supply, goal);
                let has_averaged = self.search.has_averaged || self.mcts.has_averaged;
                self.chance_moves += u64::from(goal == Goal::Move && best.is_some() && has_averaged);
                best
            }
        }
    }

    fn look_ahead(&mut self, columns: &Columns, supply: Supply, goal: Goal) -> Option<Scored> {
        let supply = supply.with_preview(self.lookahead.preview());
        match self.lookahead.simulations() {
            Some(simulations) => {
                self.mcts.search(&mut self.search.scorer, columns, supply, simulations, goal.only())
            }
            None => self.search.search(columns, supply, goal),
        }
    }

    /// A score in the model's own units.
    #[doc(hidden)]
    pub fn value(&self, score: f64) -> f64 {
        self.search.scorer.value(score)
    }
}

impl<E: Evaluate> Player for Bot<E> {
    #[inline(always)]
    fn preview(&self) -> usize {
        self.lookahead.preview()
    }

    #[inline(always)]
    fn is_trusted(&self, _: Sealed) -> bool {
        true
    }

    fn profile(&self, _: Sealed) -> Option<Box<dyn std::any::Any>> {
        let evaluator = &self.search.scorer.evaluator;
        Some(Box::new(match evaluator.as_model(Sealed) {
            Some(own) => super::Profile::of_model(own.model(), self.lookahead, own.backend()),
            None => super::Profile::of_evaluator(evaluator, self.lookahead),
        }))
    }

    fn effort(&self, _: Sealed) -> [u64; 2] {
        [self.evaluations(), self.chance_moves]
    }

    #[inline(always)]
    fn choose_scored(&mut self, turn: crate::BareTurn) -> Option<(Placement, f64)> {
        self.best(turn.rules, turn.columns, turn.supply).map(|best| (best.placement, best.score))
    }

    #[inline(always)]
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.seek(turn.rules, turn.columns, turn.supply, Goal::Move).map(|best| best.placement)
    }
}
