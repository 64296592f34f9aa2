//! What a search asks of whoever scores its leaves.

use quadrop_game::{Board, Clear, Placement, Rules};
use quadrop_model::Output;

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

    /// What the scores mean, which decides how they are averaged over an unknown piece. Chances of losing only add, so
    /// with those a search can give a board up before it has tried every piece.
    fn output(&self) -> Output {
        Output::Value
    }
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
/// use quadrop::search::Afterstate;
/// use quadrop::{Afterstates, Board, Bot, Evaluate, Piece, Rules};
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
