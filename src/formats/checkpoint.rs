//! The file that lets a batch of games resume.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Place, Result, ensure, invalid, io_error};
use crate::game::{Outcome, Rules};
use crate::{files, text};

const FORMAT: &str = "quadrop-checkpoint";
/// Version 1 lacks `chance`.
const VERSION: u32 = 2;
const LIMIT_MB: u64 = 512;
/// More pieces than a run could play in a century. It keeps every total far from overflow.
const MOST_PIECES: u64 = 1 << 55;

/// Where a batch stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BatchState {
    /// How many pieces left the stack at each height.
    pub stack_heights: Vec<u64>,
    pub evaluations: u64,
    #[serde(default)]
    pub chance: ChanceCount,
    pub seconds: f64,
    /// The games that have been started, in order.
    pub games: Vec<Outcome>,
}

impl BatchState {
    /// Before any game.
    pub(crate) fn new(rules: Rules) -> Self {
        Self { stack_heights: vec![0; rules.lock_rows() + 1], ..Self::default() }
    }
}

/// How often a search averaged over an unknown piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChanceCount {
    /// The moves that were watched for it. Those that a version 1 checkpoint holds were not.
    pub moves: u64,
    pub averaged: u64,
}

impl ChanceCount {
    pub(crate) fn add(&mut self, more: Self) {
        self.moves += more.moves;
        self.averaged += more.averaged;
    }

    /// `None` if no move was watched.
    pub(crate) fn share(self) -> Option<f64> {
        (self.moves > 0).then(|| self.averaged as f64 / self.moves as f64)
    }
}

/// What is read first, so that a newer file or some other JSON is named as such.
#[derive(Deserialize)]
struct Identity {
    format: Option<String>,
    version: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct File<'a> {
    format: Cow<'a, str>,
    version: u32,
    settings: Cow<'a, Map<String, Value>>,
    #[serde(rename = "standing")]
    state: Cow<'a, BatchState>,
}

/// Saves `state`, with the `settings` that a later run must share.
pub(crate) fn save(path: &Path, settings: &Map<String, Value>, state: &BatchState) -> Result<()> {
    let (settings, state) = (Cow::Borrowed(settings), Cow::Borrowed(state));
    let file = File { format: FORMAT.into(), version: VERSION, settings, state };
    files::write_with(path, |out| {
        serde_json::to_writer(out, &file).map_err(|error| io_error(path)(error.into()))
    })
}

/// The saved state, if the file exists.
pub(crate) fn load(path: &Path, settings: &Map<String, Value>, rules: Rules) -> Result<Option<BatchState>> {
    if !path.exists() {
        return Ok(None);
    }
    parse(&files::read(path, LIMIT_MB)?, settings, rules).map(Some).in_file(path)
}

/// The checksum of the model that a checkpoint was made with. A file that does not say is left for [`load`] to refuse.
pub(crate) fn model_checksum(path: &Path) -> Option<String> {
    #[derive(Deserialize)]
    struct Start {
        settings: Map<String, Value>,
    }
    let Start { settings } = text::json(&text::decode(&files::read(path, LIMIT_MB).ok()?).ok()?).ok()?;
    Some(settings.get("model_checksum")?.as_str()?.to_owned())
}

pub(crate) fn parse(bytes: &[u8], settings: &Map<String, Value>, rules: Rules) -> Result<BatchState> {
    let foreign =
        || invalid!("this is not a checkpoint of `quadrop play`; name another file, or remove this one");
    let text =
        text::decode(bytes).ok().filter(|text| text.trim_start().starts_with('{')).ok_or_else(foreign)?;
    let Identity { format, version } = text::json(&text)?;
    let version = version.filter(|_| format.as_deref() == Some(FORMAT)).ok_or_else(foreign)?;
    ensure!(
        (1..=VERSION).contains(&version),
        "this checkpoint has format version {version}, and quadrop reads versions 1 to {VERSION}"
    );
    let file: File = text::json(&text)?;
    check_settings("checkpoint", &file.settings, settings)?;

    let state = file.state.into_owned();
    for (number, game) in state.games.iter().enumerate() {
        let is_sound = game.conserves_cells()
            && game.score / 400 <= game.lines
            && rules.check_board(&game.board).is_ok();
        ensure!(is_sound, "this checkpoint is damaged: the counts of game {number} do not fit its board");
    }
    let pieces: u128 = state.games.iter().map(|game| u128::from(game.pieces)).sum();
    let adds_up = state.stack_heights.len() == rules.lock_rows() + 1
        && state.stack_heights.iter().copied().map(u128::from).sum::<u128>() == pieces
        && pieces <= MOST_PIECES.into()
        && state.chance.averaged <= state.chance.moves
        && u128::from(state.chance.moves) <= pieces
        && state.seconds >= 0.0;
    ensure!(adds_up, "this checkpoint is damaged: its totals do not fit its games");
    Ok(state)
}

/// Refuses a `file` that was made with other settings.
pub(crate) fn check_settings(
    file: &str,
    saved: &Map<String, Value>,
    current: &Map<String, Value>,
) -> Result<()> {
    let differs = |name: &&String| saved.get(*name) != current.get(*name);
    let Some(name) = current.keys().chain(saved.keys()).find(differs) else { return Ok(()) };
    let [theirs, ours] = [saved, current].map(|settings| match settings.get(name) {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => "none".to_owned(),
    });
    let name = name.replace('_', " ");
    Err(invalid!(
        "this {file} has {name} {theirs}, and this run has {ours}; use the same settings or another file"
    ))
}
