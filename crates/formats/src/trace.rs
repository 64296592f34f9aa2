//! What other engines log to be checked. docs/checking.md gives the four layouts.

use std::collections::BTreeMap;

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_base::text;
use quadrop_game::{Board, End, Piece, Placement, Rules, Spin};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Cells = [[i32; 2]; 4];

/// One JSON value of a trace.
#[derive(Clone, Debug)]
pub enum Entry {
    Position(Position),
    Game(JavaGame),
    Step(Box<Step>),
}

/// Every legal move of a piece on a board.
#[derive(Clone, Debug, Deserialize)]
pub struct Position {
    pub rules: Option<String>,
    pub height: Option<usize>,
    pub board: Board,
    pub piece: Piece,
    /// The move that the original Java program chose, or null if it had none.
    #[serde(default, deserialize_with = "present")]
    pub best: Option<Option<[i32; 2]>>,
    #[serde(default)]
    pub combo: u8,
    #[serde(default, deserialize_with = "chain")]
    pub back_to_back: Option<u32>,
    pub garbage_rows: Option<u8>,
    pub moves: Vec<Logged>,
}

/// A count, where `true` is 1.
fn chain<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Bool(is_on) => Ok(Some(is_on.into())),
        count => Option::deserialize(count).map_err(serde::de::Error::custom),
    }
}

/// Tells a key whose value is null from a missing key.
fn present<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A move, and whichever of its results were logged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Logged {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cells: Option<Cells>,
    #[serde(skip_serializing)]
    pub rot: Option<i32>,
    #[serde(skip_serializing)]
    pub col: Option<i32>,
    #[serde(skip_serializing)]
    pub row: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleared: Option<u32>,
    /// Plain masks, since another engine's mistake may be a board that cannot exist.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Vec<u16>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Features>,
    #[serde(skip_serializing)]
    pub value: Option<f64>,
    #[serde(flatten, skip_serializing)]
    pub sent: Sent,
    #[serde(flatten, skip_serializing)]
    pub unknown: BTreeMap<String, IgnoredAny>,
}

/// What a move sent, and the streak after it.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Sent {
    pub spin: Option<Spin>,
    pub attack: Option<u32>,
    pub combo: Option<u8>,
    #[serde(default, deserialize_with = "chain")]
    pub back_to_back: Option<u32>,
}

impl Logged {
    /// A line with a piece and no move says that the piece had none.
    pub fn is_move(&self) -> bool {
        self.cells.is_some() || self.rot.is_some()
    }

    pub fn names(&self, placement: Placement) -> bool {
        match self.cells {
            Some(cells) => {
                placement.cells().map(|cell| cell.map(|n| n as i32)).iter().all(|cell| cells.contains(cell))
            }
            None => [self.rot, self.col] == [placement.rotation() as i32, placement.box_column()].map(Some),
        }
    }

    pub fn name(&self, piece: Piece) -> Result<String> {
        match (self.cells, self.rot.zip(self.col)) {
            (Some(cells), _) => Ok(format!("{piece} on {cells:?}")),
            (_, Some((rot, col))) => Ok(format!("{piece} at rot {rot}, col {col}")),
            _ => Err(invalid!("a move needs `cells`, or `rot` and `col`")),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "`features` must be a list of numbers, or an object of names and numbers")]
pub enum Features {
    /// The 10 classic features, or the 8 reference ones as the original Java program scales them.
    Listed(Vec<f64>),
    Named(BTreeMap<String, f64>),
}

/// A whole game of the original Java program.
#[derive(Clone, Debug, Deserialize)]
pub struct JavaGame {
    pub net: String,
    pub seed: i64,
    pub pieces: String,
    pub moves: Vec<[i32; 2]>,
    pub placed: u64,
    pub lines: u64,
    pub score: u64,
    #[serde(rename = "final")]
    pub last_board: Vec<u16>,
    pub end: End,
}

/// A line of the plain layout: settings, a move, or both.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<usize>,
    /// A change in this starts a new game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Value>,
    /// Sets the board before the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<Board>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub piece: Option<Piece>,
    #[serde(flatten)]
    pub logged: Logged,
    /// The game's totals after the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<u64>,
}

impl Step {
    /// The rules from this line on.
    pub fn rules_after(&self, rules: Rules) -> Result<Rules> {
        let name = self.rules.as_deref().unwrap_or(rules.name());
        let is_same_kind = name.trim().eq_ignore_ascii_case(rules.name());
        match self.height.or(is_same_kind.then_some(rules.height())) {
            // A trace cannot say that hold or tucks are off, so that stays as it was given.
            Some(height) if is_same_kind && height == rules.height() => Ok(rules),
            height => Rules::named(name, height),
        }
    }

    /// Whether this ends the game with the label `game`, and starts one on an empty board.
    pub fn starts_a_game(&self, game: &Option<Value>) -> bool {
        self.piece.is_none() && self.board.is_none() || self.game.is_some() && self.game != *game
    }
}

/// The version of the plain layout. A trace that names none has this one.
pub const VERSION: u32 = 1;

/// Reads one object of a trace.
pub fn entry(value: Value) -> Result<Entry> {
    let value = text::with_lowercase_keys(value);
    let has_no_cells = value.get("cells").is_some_and(Value::is_null);
    let entry = match (value.get("moves"), value.get("pieces")) {
        (Some(_), Some(_)) => serde_json::from_value(value).map(Entry::Game),
        (Some(_), None) => serde_json::from_value(value).map(Entry::Position),
        (None, _) => serde_json::from_value(value).map(Entry::Step),
    };
    let entry = entry.map_err(|error| text::json_error(&error))?;
    if let Entry::Step(step) = &entry {
        let Step { version, rules, height, game, board, piece, logged, .. } = &**step;
        let version = version.unwrap_or(VERSION);
        ensure!(version == VERSION, "this trace has version {version}, and quadrop reads version {VERSION}");
        let is_move = logged.is_move();
        let is_setting = rules.is_some() || height.is_some() || game.is_some() || board.is_some();
        let is_stuck = piece.is_some() && (has_no_cells || logged.over == Some(true));
        ensure!(
            is_stuck || piece.is_some() == is_move && (is_move || is_setting),
            "a move needs both `piece` and `cells`, which is null if the piece had no move"
        );
    }
    Ok(entry)
}
