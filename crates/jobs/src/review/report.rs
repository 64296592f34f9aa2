//! What a review finds.

use quadrop_base::text::rounded;
use quadrop_game::{Board, End, Piece, Placement, Rules, Streak};
use quadrop_model::Objective;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

/// Below this value, the network cannot tell a risk from a certain loss.
pub(super) const LEAST_ODDS: f64 = 0.1;
/// Only a move that risks the game costs a player for score or for attack this much.
pub(super) const FATAL_COST: f64 = 1e5;

/// What the value of a board means. On either scale higher is safer, and a lost game has 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Scale {
    /// Minus the logarithm of the risk of losing soon. It is for survival, under rules where pieces only fall.
    #[default]
    Risk,
    /// The rows that are free where pieces enter.
    FreeRows,
}

/// What a [`Review`](crate::Review) found. It serialises to the command's JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReviewReport {
    /// Who played.
    pub player: String,
    /// In a match, the name of each side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sides: Option<[String; 2]>,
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
    /// What it judged for: `survive`, `score` or `attack`.
    pub objective: &'static str,
    /// What the values of boards mean.
    pub scale: Scale,
    /// The pieces after the current one that it saw, which are those that the player saw.
    pub preview: usize,
    /// Under rules with hold, whether it knew the held piece. Version 1 does not tell for a given sequence.
    pub knew_hold: Option<bool>,
    /// The value of an empty board.
    pub empty_value: f64,
    /// The moves that were searched.
    pub searched: u64,
    /// False if the review was stopped.
    pub finished: bool,
    /// Whether the recording was cut off.
    pub cut: bool,
    /// The first board on which the stack was at its highest.
    pub highest_stack: Option<CloseCall>,
    /// The worst board of each of the worst episodes, worst first.
    pub closest_calls: Vec<CloseCall>,
    /// The costliest of the moves that were searched, costliest first.
    pub mistakes: Vec<Mistake>,
    /// For attack, those that gave up most of it within the known pieces, most first.
    pub missed_attack: Vec<Mistake>,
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
            Some(true) => " and could use the hold",
            Some(false) => " and took the pieces in the order they were placed, without hold",
            None => "",
        };
        let aim = if self.objective == "survive" { "survival alone" } else { self.objective };
        let unknown = if self.objective == "attack" { "" } else { ". It averaged over one unknown piece" };
        format!("The {} model judged for {aim}. Like the player it saw {preview}{hold}{unknown}.", self.judge)
    }

    /// A few words on how near a board came to a loss.
    #[doc(hidden)]
    pub fn danger(&self, call: &CloseCall) -> String {
        match self.scale {
            _ if !call.survived => "lost".to_owned(),
            Scale::FreeRows => call.value.to_string(),
            Scale::Risk if call.value < LEAST_ODDS => "very high".to_owned(),
            Scale::Risk => format!("1 in {}", rounded(libm::exp(call.value))),
        }
    }
}

/// The worst board of one episode of danger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CloseCall {
    /// The game's number.
    pub game: u64,
    /// The pieces placed, in a match by both sides.
    pub at: u64,
    /// In a match, whose board it is: 0 or 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<usize>,
    /// The height of the stack.
    pub height: usize,
    /// The board's value.
    pub value: f64,
    /// False if this is the last board of a lost game. Such a one is listed only if too few were survived.
    pub survived: bool,
}

/// A move that the search would have changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mistake {
    /// The game's number.
    pub game: u64,
    /// The pieces placed before it.
    pub at: u64,
    /// In a match, whose move it was: 0 or 1.
    pub side: Option<usize>,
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
    /// For attack, what the judge's lines through the known pieces send: from the move that was made, and from its own.
    pub attack: Option<[u32; 2]>,
    pub(super) streak: Streak,
    pub(super) waiting: u32,
    pub(super) objective: Objective,
}

impl Mistake {
    /// How many more rows the judge's line sends. Only the judge of attack says.
    pub fn missed_attack(&self) -> Option<u32> {
        self.attack.map(|[played, best]| best.saturating_sub(played))
    }

    /// The risk of losing soon after this move, as a multiple of that after the best. Only survival's judge gives one.
    pub fn risk_ratio(&self) -> Option<f64> {
        (self.objective == Objective::Survive).then(|| libm::exp(self.cost))
    }
}

/// Its cost, and what that means.
impl std::fmt::Display for Mistake {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.risk_ratio() {
            Some(ratio) => {
                write!(f, "{:>7.2}  {} times the risk of the best move", self.cost, rounded(ratio))
            }
            None if self.cost < FATAL_COST => write!(f, "{:>7.2}", self.cost),
            None => f.write_str("   high  it risks the game"),
        }?;
        let missed = self.attack.filter(|[played, best]| best > played);
        missed.map_or(Ok(()), |[played, best]| {
            write!(f, "  the known pieces could send {best}, and after it {played}")
        })
    }
}

impl Serialize for Mistake {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { game, at, cost, played, best, best_value, board, queue, held, .. } = self;
        let valued =
            |m: &Placement, value: f64| json!({"piece": m.piece(), "cells": m.cells(), "value": value});
        let mut fields = json!({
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
        if let Some([played, best]) = self.attack {
            (fields["played"]["attack"], fields["best"]["attack"]) = (played.into(), best.into());
            fields["missed_attack"] = self.missed_attack().into();
            (fields["combo"], fields["back_to_back"]) =
                (self.streak.combo.into(), self.streak.back_to_back.into());
            (fields["garbage"], fields["garbage_rows"]) =
                (self.waiting.into(), self.streak.garbage_rows.into());
        }
        if let Some(side) = self.side {
            fields["side"] = side.into();
        }
        fields.serialize(serializer)
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ending {
    /// The game's number.
    pub game: u64,
    /// In a match, whose loss it is: 0 or 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<usize>,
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
    /// The pieces placed when the board was last safe: with at most about seven times an empty board's risk, or with
    /// half its rows free.
    pub safe_at: u64,
}

/// A few words on the cause.
impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let fall = quadrop_base::text::grouped(self.pieces - self.safe_at);
        self.side.map_or(Ok(()), |side| write!(f, "{} ", ["A", "B"][side]))?;
        match (self.end, self.piece) {
            (End::Forfeit, _) if self.side.is_some() => write!(f, "forfeited at height {}", self.height),
            (End::Cap, _) => write!(f, "reached its limit at height {}", self.height),
            (End::Unfinished, _) => write!(f, "left unfinished at height {}", self.height),
            (_, Some(piece)) => {
                write!(f, "lost with no move for {piece}, {fall} pieces after it was last safe")
            }
            (_, None) => write!(f, "lost at height {}, {fall} pieces after it was last safe", self.height),
        }
    }
}
