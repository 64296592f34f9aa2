//! The slides of one board, ranked.

use std::path::Path;

use quadrop_base::error::{Place, Result};
use quadrop_base::options;
use quadrop_base::text::Notes;
use quadrop_run::Control;
use serde::Serialize;

use super::board::as_tiles;
use super::{Board, Bot, Direction, FourChance, PlayerSettings, reader};

/// What a [`Bot`] thinks of each legal slide. It serialises to the JSON of `quadrop 2048 analyze`.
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
    /// The model's name.
    pub model: String,
    /// The depth of its search.
    pub depth: usize,
    /// The chance of a 4 that the search expected.
    pub four_chance: FourChance,
}

/// A legal slide in an [`Analysis`].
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
        Self {
            board,
            moves,
            model: bot.model.name().to_owned(),
            depth: bot.depth.into(),
            four_chance: bot.four_chance,
        }
    }
}

options! {
    /// Makes an [`Analysis`] of a board in some text, by a model that is named.
    pub struct Analyzer {
        /// The chance that a new tile is a 4 and not a 2 [default: 0.1]
        four_chance: Option<FourChance>,
        ..player: PlayerSettings,
    }
}

impl Analyzer {
    /// Warns of each line of words that it skips. Messages call the text `name`.
    pub fn run(&self, name: &Path, text: &[u8], control: &Control) -> Result<Analysis> {
        control.refuse_cluster()?;
        let reader::Reading { board, skipped } = reader::read(text).in_file(name)?;
        let mut notes = Notes::about(name, |note| control.warn(note));
        skipped.iter().for_each(|(line, words)| notes.skip(*line, words));
        Ok(Analysis::of(&mut self.player.bot("heuristic", self.four_chance)?, board))
    }
}
