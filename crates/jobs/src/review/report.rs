//! What a review finds.

use quadrop_game::{Board, End, Piece, Placement, Rules};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

/// What a [`Review`](crate::Review) found. It serialises to the command's JSON.
///
/// A *value* is minus the logarithm of the risk of losing soon, so higher is safer and 0 is a lost game.
///
/// ```
/// let report = quadrop::Review::new("../../tests/data/recording-v1.rec").run()?;
/// assert_eq!(report.losses + report.capped + report.unfinished, report.game_count);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReviewReport {
    /// Who played.
    pub player: String,
    pub(super) settings: Map<String, Value>,
    /// The rules of the games.
    #[serde(skip)]
    pub rules: Rules,
    /// The games that were gone through.
    pub game_count: u64,
    /// Those that were lost.
    pub losses: u64,
    /// Those that reached their limit.
    pub capped: u64,
    /// Those that were left off.
    pub unfinished: u64,
    /// The moves that were gone through.
    pub pieces: u64,
    /// The lines of those games.
    pub lines: u64,
    /// The model that judged.
    pub judge: &'static str,
    /// The pieces after the current one that it saw, which are those that the player saw.
    pub preview: usize,
    /// Under rules with hold, whether it knew the held piece. A recording of a given sequence does not tell.
    pub knew_hold: Option<bool>,
    /// The value of an empty board.
    pub empty_value: f64,
    /// The moves that were searched.
    pub searched: u64,
    /// False if the review was stopped.
    pub finished: bool,
    /// The worst board of each of the worst episodes, worst first.
    pub closest_calls: Vec<CloseCall>,
    /// The costliest of the moves that were searched, costliest first.
    pub mistakes: Vec<Mistake>,
    /// How each game ended, up to a million of them.
    pub endings: Vec<Ending>,
}

impl ReviewReport {
    /// The endings, for a list that has no room for all.
    #[doc(hidden)]
    pub fn endings_losses_first(&self) -> impl Iterator<Item = &Ending> {
        let of_kind = |is_loss| self.endings.iter().filter(move |ending| ending.end.is_loss() == is_loss);
        of_kind(true).chain(of_kind(false))
    }

    /// A sentence on how the moves were judged.
    #[doc(hidden)]
    pub fn method(&self) -> String {
        let preview = match self.preview {
            0 => "no next piece".to_owned(),
            1 => "the next piece".to_owned(),
            count => format!("the next {count} pieces"),
        };
        let hold = match self.knew_hold {
            Some(true) => ", could use the hold",
            Some(false) => ", took the pieces in the order they were placed, without hold",
            None => "",
        };
        format!(
            "The {} network judged for survival alone. Like the player it saw {preview}{hold}, and it averaged over one unknown piece.",
            self.judge
        )
    }
}

/// The worst board of one episode of danger.
///
/// ```
/// let path = "../../tests/data/recording-v1.rec";
/// let call = quadrop::Review::new(path).run()?.closest_calls[0];
/// let board = quadrop::Recording::open(path)?.position(call.game, call.at)?.board;
/// assert_eq!(board.rows().len(), call.height);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CloseCall {
    /// The game's number.
    pub game: u64,
    /// The pieces placed.
    pub at: u64,
    /// The height of the stack.
    pub height: usize,
    /// The board's value.
    pub value: f64,
    /// False if the episode ended in a loss. Such a one is listed only if too few were survived.
    pub survived: bool,
}

/// A move that the search would have changed.
///
/// ```
/// let report = quadrop::Review::new("../../tests/data/recording-v1.rec").run()?;
/// for mistake in report.mistakes {
///     assert_ne!(mistake.played, mistake.best);
///     println!("{}", mistake.board.to_fumen(&[mistake.best])?);
/// }
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mistake {
    /// The game's number.
    pub game: u64,
    /// The pieces placed before it.
    pub at: u64,
    /// The best move's value, less its own.
    pub cost: f64,
    /// The move that was made.
    pub played: Placement,
    /// The search's move.
    pub best: Placement,
    /// What the search makes of its own move.
    pub best_value: f64,
    /// The board before it.
    pub board: Board,
    /// The current piece, and the preview that the search saw.
    pub queue: Vec<Piece>,
    /// The held piece, if it is known.
    pub held: Option<Piece>,
}

impl Mistake {
    /// The risk of losing soon after this move, as a multiple of that after the best.
    pub fn risk_ratio(&self) -> f64 {
        libm::exp(self.cost)
    }
}

impl Serialize for Mistake {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { game, at, cost, played, best, best_value, board, queue, held } = self;
        let valued =
            |m: &Placement, value: f64| json!({"piece": m.piece(), "cells": m.cells(), "value": value});
        let fields = json!({
            "game": game,
            "at": at,
            "cost": cost,
            "risk_ratio": self.risk_ratio(),
            "played": valued(played, best_value - cost),
            "best": valued(best, *best_value),
            "board": board,
            "queue": String::from_iter(queue.iter().map(|piece| piece.letter())),
            "held": held,
        });
        fields.serialize(serializer)
    }
}

/// How a game ended.
///
/// ```
/// for ending in quadrop::Review::new("../../tests/data/recording-v1.rec").run()?.endings {
///     assert!(ending.safe_at <= ending.pieces);
///     println!("game {}: {ending}", ending.game);
/// }
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ending {
    /// The game's number.
    pub game: u64,
    /// Why play stopped.
    pub end: End,
    /// The pieces placed.
    pub pieces: u64,
    /// The lines cleared.
    pub lines: u64,
    /// The height of the last stack.
    pub height: u32,
    /// The piece that had no move, if that ended the game and the recording tells which it was.
    pub piece: Option<Piece>,
    /// The pieces placed when the board was last safe, with at most about seven times an empty board's risk.
    pub safe_at: u64,
}

/// A few words on the cause.
impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let fall = quadrop_base::text::grouped(self.pieces - self.safe_at);
        match (self.end, self.piece) {
            (End::Cap, _) => write!(f, "reached its limit at height {}", self.height),
            (End::Unfinished, _) => write!(f, "left unfinished at height {}", self.height),
            (_, Some(piece)) => {
                write!(f, "lost with no move for {piece}, {fall} pieces after it was last safe")
            }
            (_, None) => write!(f, "lost at height {}, {fall} pieces after it was last safe", self.height),
        }
    }
}
