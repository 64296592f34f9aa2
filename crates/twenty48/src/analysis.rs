//! The slides of one board, ranked.

use serde::Serialize;

use super::board::as_tiles;
use super::{Board, Bot, Direction};

/// What a [`Bot`] thinks of each legal slide.
///
/// ```
/// use quadrop::twenty48::{Analysis, Bot, Direction, Model};
///
/// let mut bot = Bot::new(Model::builtin("heuristic")?).depth(1)?;
/// let analysis = Analysis::of(&mut bot, "2 4 8 16 / . . . . / . . . . / . . . .".parse()?);
/// assert_eq!((analysis.moves.len(), analysis.moves[0].direction), (1, Direction::Down));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The board, which serialises as rows of tiles.
    #[serde(serialize_with = "as_tiles")]
    pub board: Board,
    /// Best first. Of equal slides, the first is the one that the bot's search plays.
    pub moves: Vec<RankedSlide>,
}

/// A legal slide in an [`Analysis`].
///
/// ```
/// use quadrop::twenty48::{Analysis, Bot, Model};
///
/// let mut bot = Bot::new(Model::builtin("heuristic")?).depth(0)?;
/// let best = Analysis::of(&mut bot, "8 8 . . / . . . . / . . . . / . . . .".parse()?).moves[0];
/// assert_eq!(best.after.max_tile() == 16, best.score == 16);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankedSlide {
    /// The way that the tiles go. It serialises as `move`.
    #[serde(rename = "move")]
    pub direction: Direction,
    /// Higher is better. The scale is the model's own.
    pub value: f32,
    /// What its merges score.
    pub score: u32,
    /// The board that it leaves, before the new tile.
    #[serde(serialize_with = "as_tiles")]
    pub after: Board,
}

impl Analysis {
    /// Ranks the slides of `board`.
    pub fn of(bot: &mut Bot, board: Board) -> Self {
        let ranked = |(direction, value): (Direction, Option<f32>)| {
            let (after, score) = board.slide(direction)?;
            Some(RankedSlide { direction, value: value?, score, after })
        };
        let mut moves: Vec<_> =
            Direction::ALL.into_iter().zip(bot.values(board)).filter_map(ranked).collect();
        moves.sort_by(|a, b| b.value.total_cmp(&a.value));
        Self { board, moves }
    }
}
