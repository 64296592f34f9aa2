//! What other engines log to be checked. docs/checking.md gives the four layouts.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Place, Result, ensure, invalid};
use crate::game::{Board, End, Piece};
use crate::text;

pub(crate) type Cells = [[i32; 2]; 4];

/// One JSON value of a trace.
#[derive(Clone, Debug)]
pub(crate) enum Entry {
    Position(Position),
    Game(JavaGame),
    Step(Box<Step>),
}

/// Every legal move of a piece on a board.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Position {
    pub rules: Option<String>,
    pub height: Option<usize>,
    pub board: Board,
    pub piece: Piece,
    /// The move that the original Java program chose, or null if it had none.
    #[serde(default, deserialize_with = "present")]
    pub best: Option<Option<[i32; 2]>>,
    pub moves: Vec<Logged>,
}

/// Tells a key whose value is null from a missing key.
fn present<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A move, and whichever of its results were logged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Logged {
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
    pub unknown: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "`features` must be a list of numbers, or an object of names and numbers")]
pub(crate) enum Features {
    /// The 10 classic features, or the 8 reference ones as the original Java program scales them.
    Listed(Vec<f64>),
    Named(BTreeMap<String, f64>),
}

/// A whole game of the original Java program.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct JavaGame {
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
pub(crate) struct Step {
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

/// The version of the plain layout. A trace that names none has this one.
pub(crate) const VERSION: u32 = 1;

/// The entries of a trace, each with the line that it starts on.
pub(crate) fn entries(json: &str) -> impl Iterator<Item = Result<(usize, Entry)>> {
    text::json_series(json).map(|item| item.and_then(|(line, value)| Ok((line, entry(value).on_line(line)?))))
}

fn entry(mut value: Value) -> Result<Entry> {
    text::tidy_whole_numbers(&mut value);
    let Value::Object(fields) = value else {
        return Err(invalid!("each entry of a trace must be a JSON object"));
    };
    let value = Value::Object(fields.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect());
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
        let is_move = logged.cells.is_some() || logged.rot.is_some();
        let is_setting = rules.is_some() || height.is_some() || game.is_some() || board.is_some();
        ensure!(
            piece.is_some() == is_move && (is_move || is_setting),
            "a move needs both `piece` and `cells`"
        );
    }
    Ok(entry)
}
