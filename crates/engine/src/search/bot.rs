//! An evaluator and a search, put together as a player.

use quadrop_base::error::{Error, Result, ensure, invalid, quote};
use quadrop_game::{Board, Columns, Piece, Placement, Rules, State, Supply, Turn, fill_hold};
use quadrop_model::{Model, Network, Objective};
use quadrop_simd::Backend;

use super::Lookahead;
use super::expectimax::{Aim, Expectimax};
use super::mcts::Mcts;
use crate::eval::{Choice, Evaluate, JavaExact, ModelEvaluator, ScoreEvaluator, Scored, Scorer};
use crate::{BareTurn, Description, Effort, Player, RankedMove, Sealed, Suggestion};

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
pub struct Bot {
    lookahead: Lookahead,
    /// What the scorer was made from, unless that is an evaluator of the user's own.
    model: Option<(Model, Backend)>,
    search: Expectimax,
    mcts: Mcts,
    /// Present when the bot must choose exactly as the original Java program does.
    java: Option<JavaExact>,
    /// Whether its model is for attack, which needs the attacker's search.
    is_unfit: bool,
    safety: Option<f64>,
    chance_moves: u64,
    /// The search to play with under rules that have hold, if the bot's own is too large for them.
    narrowed: Option<Lookahead>,
    /// The same bot with each other search that it has needed.
    variants: Vec<Self>,
}

impl<E: Evaluate + 'static> From<E> for Bot {
    fn from(evaluator: E) -> Self {
        Self::with(evaluator.into(), None, Lookahead::GREEDY)
    }
}

impl From<Model> for Bot {
    fn from(model: Model) -> Self {
        Self::build(&model, Lookahead::GREEDY, Backend::default())
    }
}

impl Bot {
    /// A greedy bot, from an [`Evaluate`] or from a [`Model`] for survival or score. A model runs on the fastest back
    /// end. One for attack needs an [`Attacker`](crate::attack::Attacker), and here it is the bot's failure.
    pub fn new(evaluator: impl Into<Self>) -> Self {
        evaluator.into()
    }

    /// The same bot with another search.
    #[must_use]
    pub fn lookahead(self, lookahead: Lookahead) -> Self {
        Self::with(self.search.scorer, self.model, lookahead)
    }

    /// The same bot with its model on another back end.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        let Some((model, _)) = &self.model else { return self };
        let bot = Self::build(model, self.lookahead, backend);
        self.safety.into_iter().try_fold(bot, Self::safety).expect("that safety has been accepted")
    }

    /// The price on risk of a model for score, as [`ScoreEvaluator::safety`] takes it.
    pub fn safety(mut self, safety: f64) -> Result<Self> {
        let evaluator = self.search.scorer.evaluator_mut::<ScoreEvaluator>();
        let evaluator = evaluator.ok_or_else(|| invalid!("only a bot that plays for score has a safety"))?;
        Ok(Self::with(evaluator.clone().safety(safety)?.into(), self.model, self.lookahead))
    }

    #[doc(hidden)]
    pub fn build(model: &Model, lookahead: Lookahead, backend: Backend) -> Self {
        let scorer = match model.objective() {
            Objective::Survive => Scorer::of_model(ModelEvaluator::new(model, backend)),
            // A model for attack gets the usual weights, and is never asked for a move.
            _ => ScoreEvaluator::new(model).unwrap_or_default().backend(backend).into(),
        };
        Self::with(scorer, Some((model.clone(), backend)), lookahead)
    }

    fn with(mut scorer: Scorer, model: Option<(Model, Backend)>, lookahead: Lookahead) -> Self {
        scorer.set_evaluations(0);
        Self {
            lookahead,
            java: scorer
                .model_mut()
                .and_then(|model| JavaExact::prepare(model, lookahead == Lookahead::GREEDY)),
            is_unfit: model.as_ref().is_some_and(|model| model.0.objective() == Objective::Attack),
            safety: scorer.evaluator_mut::<ScoreEvaluator>().map(|evaluator| evaluator.safety),
            model,
            search: Expectimax::new(scorer, lookahead),
            mcts: Mcts::default(),
            chance_moves: 0,
            narrowed: lookahead.narrowed_for_hold(),
            variants: Vec::new(),
        }
    }

    /// Placements scored so far, by any pass.
    pub fn evaluations(&self) -> u64 {
        self.search.scorer.evaluations()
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
        let supply = Supply { held, ..Supply::plain(&queue) };
        self.rank_as(lookahead, &Turn::alone(rules, board, &Columns::of(board), supply))
    }

    /// Like [`Self::rank`], with all that a player knows in a game: the held piece, and what is left of a bag.
    pub fn rank_turn(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        let lookahead = self.lookahead.for_queue(turn.queue().len())?.check_for(turn.rules)?;
        self.rank_as(lookahead, turn)
    }

    /// Like [`Self::rank_turn`], with a lookahead whose preview the turn has. A move that is not
    /// [searched](Rules::searched) counts as a loss.
    #[doc(hidden)]
    pub fn rank_as(&mut self, lookahead: Lookahead, turn: &Turn) -> Result<Vec<RankedMove>> {
        ensure!(!turn.queue().is_empty(), "the queue is empty, and it needs the current piece");
        turn.rules.check_board(turn.board)?;
        self.check_fitness()?;
        let backend = self.model.as_ref().map(|model| model.1);
        self.with_lookahead(lookahead, |bot| {
            let mut values = Vec::new();
            bot.value_each(turn, &mut |placement, value| {
                values.push((placement, value));
                true
            });
            let mut value =
                |placement| values.iter().find(|own| own.0 == placement).map_or(Network::LOSS, |own| own.1);
            Ok(RankedMove::counted_on(backend.unwrap_or_default(), turn, &mut value))
        })
    }

    /// Tells `visit` what [`Self::rank`] makes of each move that is searched, for as long as it returns true.
    #[doc(hidden)]
    pub fn value_each(&mut self, turn: &Turn, visit: &mut dyn FnMut(Placement, f64) -> bool) {
        let Turn { rules, columns, supply, .. } = *turn;
        self.search.scorer.start(rules, columns);
        if self.lookahead.is_greedy() && self.as_java().is_none() {
            let scorer = &mut self.search.scorer;
            scorer.score(columns, supply.hand(), None);
            _ = scorer.last_scored(supply.queue[0]).all(|one| visit(one.placement, scorer.value(one.score)));
            return;
        }
        let mut moves = rules.searched().moves(*columns, supply.hand());
        _ = moves.all(|placement| visit(placement, self.value_of(columns, supply, placement)));
    }

    /// The moves among which it chooses in play, with the values that it gives them there. Its choice is first.
    #[doc(hidden)]
    pub fn compared(&mut self, turn: &Turn) -> Vec<Scored> {
        let lookahead = self.lookahead.for_queue(turn.queue().len()).unwrap_or(self.lookahead);
        let mut compared = self.with_lookahead(lookahead, |bot| {
            bot.search.scorer.start(turn.rules, turn.columns);
            bot.search.compare(turn.columns, turn.supply.with_preview(lookahead.preview()))
        });
        compared.iter_mut().for_each(|scored| scored.score = self.value(scored.score));
        compared
    }

    /// The best move, with its score.
    #[doc(hidden)]
    pub fn best(&mut self, rules: Rules, columns: &Columns, supply: Supply) -> Option<Scored> {
        self.seek(rules, columns, supply, Aim::Score)?.scored()
    }

    /// A score in the model's own units.
    #[doc(hidden)]
    pub fn value(&self, score: f64) -> f64 {
        self.search.scorer.value(score)
    }

    /// Some rules allow moves that are not searched.
    #[cold]
    fn last_resort(&self, turn: &Turn) -> Option<Placement> {
        turn.last_resorts().next().filter(|_| !self.is_unfit)?.pose.placement()
    }

    fn check_fitness(&self) -> Result<()> {
        let name = self.model.as_ref().map_or("", |model| model.0.name());
        ensure!(!self.is_unfit, "{} is for attack, so it needs an `Attacker` and not a `Bot`", quote(name));
        Ok(())
    }

    /// Has the same bot do some work with this search, and counts that work.
    #[inline(never)]
    fn with_lookahead<T>(&mut self, lookahead: Lookahead, work: impl FnOnce(&mut Self) -> T) -> T {
        if lookahead == self.lookahead {
            return work(self);
        }
        let index =
            self.variants.iter().position(|other| other.lookahead == lookahead).unwrap_or_else(|| {
                self.variants.push(Self::with(self.search.scorer.clone(), self.model.clone(), lookahead));
                self.variants.len() - 1
            });
        let (own, other) = (&mut self.search.scorer, &mut self.variants[index]);
        other.search.scorer.set_evaluations(own.evaluations());
        let result = work(other);
        own.set_evaluations(other.evaluations());
        self.chance_moves += std::mem::take(&mut other.chance_moves);
        result
    }

    /// What the bot needs to choose exactly as the original Java program does, if it must in this game.
    #[inline(always)]
    fn as_java(&mut self) -> Option<(&mut JavaExact, &mut ModelEvaluator)> {
        let (java, model) = (self.java.as_mut()?, self.search.scorer.model_mut()?);
        JavaExact::applies_to(model.rules()).then_some((java, model))
    }

    /// The value of a legal move, in a search that has been started.
    fn value_of(&mut self, columns: &Columns, supply: Supply, placement: Placement) -> f64 {
        if let Some((java, model)) = self.as_java() {
            return java.score(model, *columns, placement);
        }
        let score = self.look_ahead(columns, supply, Aim::ScoreOf(placement)).and_then(|own| own.score);
        self.value(score.expect("a legal move has a score"))
    }

    #[inline(always)]
    fn seek(&mut self, rules: Rules, columns: &Columns, supply: Supply, aim: Aim) -> Option<Choice> {
        if self.is_unfit {
            return None;
        }
        self.search.scorer.start(rules, columns);
        if let Some((java, model)) = self.as_java() {
            return java.best(model, columns, supply.queue[0]).map(Choice::from);
        }
        if self.lookahead.is_greedy() {
            return self.search.scorer.best(columns, supply.hand(), aim != Aim::Move);
        }
        self.seek_ahead(rules, columns, supply, aim)
    }

    #[inline(never)]
    fn seek_ahead(&mut self, rules: Rules, columns: &Columns, supply: Supply, aim: Aim) -> Option<Choice> {
        if let Some(narrowed) = self.narrowed.filter(|_| rules.has_hold()) {
            return self.with_lookahead(narrowed, |other| other.seek(rules, columns, supply, aim));
        }
        let best = self.look_ahead(columns, supply, aim);
        let has_averaged = self.search.has_averaged || self.mcts.has_averaged;
        self.chance_moves += u64::from(aim == Aim::Move && best.is_some() && has_averaged);
        best
    }

    fn look_ahead(&mut self, columns: &Columns, supply: Supply, aim: Aim) -> Option<Choice> {
        let supply = supply.with_preview(self.lookahead.preview());
        match self.lookahead.simulations() {
            Some(count) => self
                .mcts
                .search(&mut self.search.scorer, columns, supply, count, aim.only())
                .map(Choice::from),
            None => self.search.search(columns, supply, aim),
        }
    }
}

impl Player for Bot {
    #[inline]
    fn preview(&self) -> usize {
        self.lookahead.preview()
    }

    #[inline(always)]
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        match self.seek(turn.rules, turn.columns, turn.supply, Aim::Move) {
            Some(best) => Some(best.placement),
            None => self.last_resort(turn),
        }
    }

    fn failure(&mut self) -> Option<Error> {
        self.check_fitness().err()
    }

    fn rank_turn(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        self.rank_turn(turn)
    }

    fn line(&mut self, turn: &Turn, first: Placement) -> Vec<Placement> {
        let lookahead = self.lookahead.for_queue(turn.queue().len()).unwrap_or(self.lookahead);
        let mut state = State { board: *turn.columns, held: turn.held() };
        let (Supply { queue, bag, .. }, mut line) =
            (turn.supply.with_preview(lookahead.preview()), vec![first]);
        for next in 1..queue.len() {
            state.apply(queue[next - 1], line[next - 1]);
            let supply = Supply { queue: &queue[next..], held: state.held, bag };
            let shorter = lookahead.with_preview(supply.queue.len() - 1);
            match self.with_lookahead(shorter, |bot| bot.best(turn.rules, &state.board, supply)) {
                Some(best) if !turn.rules.is_topped_out(&state.board) => line.push(best.placement),
                _ => break,
            }
        }
        line
    }

    /// Taking a missing preview as unknown would be slow, so a short queue gets a shallower search.
    fn suggest(&mut self, turn: &Turn, _: &dyn Fn() -> bool) -> Result<Suggestion> {
        let lookahead = self.lookahead.with_preview(turn.queue().len() - 1);
        let ranked = self.rank_as(lookahead, turn)?;
        let depth = 1 + lookahead.preview() + lookahead.chance();
        Ok(Suggestion { depth, ..Suggestion::of(ranked.iter().map(|ranked| ranked.placement)) })
    }

    fn describe(&self) -> Description {
        let Self { lookahead, safety, search: Expectimax { scorer, .. }, .. } = self;
        match &self.model {
            Some((model, backend)) => {
                Description { safety: *safety, ..Description::of_model(model, *lookahead, *backend) }
            }
            None => Description {
                lookahead: Some(*lookahead),
                output: Some(scorer.output()),
                ..Description::new(scorer.name(), self.preview())
            },
        }
    }

    fn effort(&self) -> Effort {
        Effort { evaluations: self.evaluations(), chance_moves: self.chance_moves }
    }

    #[inline]
    fn is_trusted(&self, _: Sealed) -> bool {
        true
    }

    fn as_bot(&mut self, _: Sealed) -> Option<&mut Self> {
        Some(self)
    }

    fn choose_scored(&mut self, turn: BareTurn) -> Option<(Placement, f64)> {
        let BareTurn { rules, columns, supply, streak } = turn;
        self.best(rules, columns, supply).map(|best| (best.placement, best.score)).or_else(|| {
            let board = Some(columns).filter(|_| !rules.locks_out())?.to_board();
            Some((self.last_resort(&Turn { streak, ..Turn::alone(rules, &board, columns, supply) })?, 0.0))
        })
    }
}
