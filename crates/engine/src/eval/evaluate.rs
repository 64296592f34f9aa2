//! What a search asks of whoever scores its leaves.

use quadrop_game::{Board, Clear, Placement, Rules};
use quadrop_model::{Model, Network};

use super::ModelEvaluator;
use crate::Sealed;

/// Scores placements, a batch at a time. Give one to [`Bot::new`](crate::search::Bot::new), and it gets the whole search:
/// previews, chance nodes, beams, hold, MCTS and threads.
///
/// ```
/// use quadrop::{Afterstates, Bot, End, Evaluate, Game, Limit, Lookahead, Rules, Seed};
///
/// #[derive(Clone)]
/// struct LowAndSolid;
///
/// impl Evaluate for LowAndSolid {
///     fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
///         for (after, score) in batch.iter().zip(scores) {
///             let squares: usize = after.board.heights().iter().map(|height| height * height).sum();
///             *score = -(squares as f64) - 30.0 * f64::from(after.board.holes());
///         }
///     }
/// }
///
/// let mut bot = Bot::new(LowAndSolid).lookahead(Lookahead::EXPECTIMAX);
/// assert_eq!(Game::new(Rules::classic(20)?, Seed(1)).play(&mut bot, Limit::pieces(200)).end, End::Cap);
/// # Ok::<(), quadrop::Error>(())
/// ```
///
/// A wide search clones its evaluator for each thread. A game repeats exactly if scores depend on the batch alone.
pub trait Evaluate: Clone + Send {
    /// Writes a score for each placement of the batch. Higher is better.
    ///
    /// Scores are kept within ±10¹⁵, and the lower limit is the score of a lost game. So negative infinity marks
    /// a move as a loss, and so does NaN. A move that ends the game is a loss whatever its score.
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]);

    /// What a move adds to every path that goes on past it. The last move of a path gets only its score.
    fn reward(&self, placement: Placement, clear: Clear) -> f64 {
        let _ = (placement, clear);
        0.0
    }

    /// What the scores mean, which decides how they are averaged over an unknown piece.
    fn objective(&self) -> Objective {
        Objective::Value
    }

    /// Lets the search reach a built-in model's own kernels. Only this crate can say so.
    #[doc(hidden)]
    #[inline(always)]
    fn as_model(&self, _: Sealed) -> Option<&ModelEvaluator> {
        None
    }

    #[doc(hidden)]
    #[inline(always)]
    fn as_model_mut(&mut self, _: Sealed) -> Option<&mut ModelEvaluator> {
        None
    }
}

/// Whatever a [`Bot`](crate::search::Bot) can be made from: a [`Model`], or anything that implements [`Evaluate`].
///
/// ```
/// use quadrop::{Bot, Game, IntoEvaluator, Limit, Model, Rules, Seed};
///
/// fn lines_in_100_pieces(evaluator: impl IntoEvaluator) -> u64 {
///     Game::new(Rules::default(), Seed(1)).play(&mut Bot::new(evaluator), Limit::pieces(100)).lines
/// }
///
/// let model = Model::builtin("dt20")?;
/// assert_eq!(lines_in_100_pieces(model.clone()), lines_in_100_pieces(model.into_evaluator()));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub trait IntoEvaluator {
    /// What it turns into.
    type Evaluator: Evaluate;

    /// Makes it ready to score.
    fn into_evaluator(self) -> Self::Evaluator;
}

impl<E: Evaluate> IntoEvaluator for E {
    type Evaluator = E;

    fn into_evaluator(self) -> E {
        self
    }
}

impl IntoEvaluator for Model {
    type Evaluator = ModelEvaluator;

    fn into_evaluator(self) -> ModelEvaluator {
        ModelEvaluator::new(&self, Default::default())
    }
}

/// What an evaluator's scores mean.
///
/// ```
/// use quadrop::Objective;
///
/// assert_eq!(Objective::Value.average(&[1.0, 9.0]), 5.0);
/// // One bad piece makes up nearly all of the risk.
/// assert!(Objective::Risk.average(&[1.0, 9.0]) < 1.7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Objective {
    /// A score is a value, and an unknown piece is worth the mean of the values.
    Value,
    /// A score is minus the logarithm of a chance of losing, and an unknown piece has the mean of the chances.
    /// Chances only add, so a search can give a board up before it has tried every piece.
    Risk,
}

impl Objective {
    /// The score of a board whose next piece is unknown, from the best score of each piece that can come.
    pub fn average(self, scores: &[f64]) -> f64 {
        let count = scores.len() as f64;
        if self == Self::Value {
            return scores.iter().sum::<f64>() / count;
        }
        // No chance is more than 1.
        let worst = scores.iter().copied().fold(f64::INFINITY, f64::min).max(0.0);
        worst - libm::log(scores.iter().map(|score| libm::exp(worst - score.max(0.0))).sum::<f64>() / count)
    }
}

/// Keeps a score from outside within what a search can add and compare.
pub(super) fn clamp_score(score: f64) -> f64 {
    if score.is_nan() { Network::LOSS } else { score.clamp(Network::LOSS, -Network::LOSS) }
}

/// The batch that [`Evaluate::evaluate`] is given: a board, and legal placements on it of one piece or of several.
///
/// ```
/// use quadrop::{Afterstates, Board, Bot, Evaluate, Piece, Rules};
///
/// /// Prefers low placements. It needs no board, so it makes none.
/// #[derive(Clone)]
/// struct Low;
///
/// impl Evaluate for Low {
///     fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
///         for (placement, score) in batch.placements().iter().zip(scores) {
///             *score = -(placement.y() as f64);
///         }
///     }
/// }
///
/// let moves = Bot::new(Low).rank(Rules::classic(20)?, &Board::from_rows(&[0b00_1111_1111])?, &[Piece::O])?;
/// assert_eq!(moves[0].placement.x(), 8);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Afterstates<'a> {
    #[doc(hidden)]
    pub rules: Rules,
    #[doc(hidden)]
    pub root: &'a Board,
    #[doc(hidden)]
    pub before: &'a Board,
    #[doc(hidden)]
    pub placements: &'a [Placement],
}

/// A placement, and what it leaves.
///
/// ```
/// use quadrop::{Afterstate, Afterstates, Board, Bot, Evaluate, Piece, Rules};
///
/// #[derive(Clone)]
/// struct Clean;
///
/// impl Evaluate for Clean {
///     fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
///         for (Afterstate { cleared, board, .. }, score) in batch.iter().zip(scores) {
///             *score = f64::from(cleared) - f64::from(board.holes());
///         }
///     }
/// }
///
/// let moves = Bot::new(Clean).rank(Rules::classic(20)?, &Board::from_rows(&[0b11_1111_0000])?, &[Piece::I])?;
/// assert_eq!(moves[0].value, 1.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Afterstate {
    /// The placement.
    pub placement: Placement,
    /// The lines that it clears.
    pub cleared: u32,
    /// The board once they have cleared.
    pub board: Board,
}

impl<'a> Afterstates<'a> {
    /// The rules of the game.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The board that the pieces are placed on.
    pub fn before(&self) -> &'a Board {
        self.before
    }

    /// The placements, in the order of the scores. There is at least one.
    pub fn placements(&self) -> &'a [Placement] {
        self.placements
    }

    /// Makes each placement in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Afterstate> + use<'a> {
        let before = self.before;
        self.placements.iter().map(move |&placement| {
            let mut board = *before;
            let cleared = board.place(placement);
            Afterstate { placement, cleared, board }
        })
    }
}
