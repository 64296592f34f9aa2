//! The file that lets a batch of games resume.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use quadrop_base::error::{Place, Result, ensure, invalid, io_error};
pub use quadrop_base::keywords::Text;
use quadrop_base::{files, text};
use quadrop_game::{Outcome, Rules};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const FORMAT: &str = "quadrop-checkpoint";
/// Version 1 lacks `run`, `chance` and `clears`.
const VERSION: u32 = 2;
const LIMIT_MB: u64 = 512;
/// More pieces than a run could play in a century. It keeps every total far from overflow.
const MOST_PIECES: u64 = 1 << 55;

/// The counts of singles, doubles, triples and tetrises.
pub type Clears = [u64; 4];

/// Where a batch stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BatchState {
    /// How many pieces left the stack at each height.
    pub stack_heights: Vec<u64>,
    pub evaluations: u64,
    #[serde(default)]
    pub chance: ChanceCount,
    /// Unknown for the moves of a version 1 checkpoint.
    pub clears: Option<Clears>,
    pub seconds: f64,
    /// The games that have been started, in order.
    pub games: Vec<Outcome>,
}

impl BatchState {
    /// Before any game.
    pub fn new(rules: Rules) -> Self {
        Self { stack_heights: vec![0; rules.lock_rows() + 1], clears: Some([0; 4]), ..Self::default() }
    }

    /// Adds the counts of some more moves.
    pub fn add_counts(&mut self, more: &Self) {
        let add = |totals: &mut [u64], more: &[u64]| {
            totals.iter_mut().zip(more).for_each(|(total, more)| *total += more)
        };
        add(&mut self.stack_heights, &more.stack_heights);
        self.clears = self.clears.zip(more.clears).map(|(mut totals, more)| {
            add(&mut totals, &more);
            totals
        });
        self.evaluations = self.evaluations.saturating_add(more.evaluations);
        self.chance.moves += more.chance.moves;
        self.chance.averaged += more.chance.averaged;
    }

    fn clears_fit_games(&self) -> bool {
        let total = |count: fn(&Outcome) -> u64| self.games.iter().map(count).map(u128::from).sum::<u128>();
        self.clears.is_none_or(|clears| {
            let sum = |power| {
                (1_u128..).zip(clears).map(|(n, count)| n.pow(power) * u128::from(count)).sum::<u128>()
            };
            sum(1) == total(|game| game.lines) && 100 * sum(2) == total(|game| game.score)
        })
    }
}

/// How often a search averaged over an unknown piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChanceCount {
    /// The moves that were watched for it. Those that a version 1 checkpoint holds were not.
    pub moves: u64,
    pub averaged: u64,
}

impl ChanceCount {
    /// `None` if no move was watched.
    pub fn share(self) -> Option<f64> {
        (self.moves > 0).then(|| self.averaged as f64 / self.moves as f64)
    }
}

/// What is read first, so that a newer file or some other JSON is named as such.
#[derive(Deserialize)]
struct Identity {
    format: Option<String>,
    version: Option<u32>,
}

/// The player's and the game's settings as they were given, by name.
pub type Words = BTreeMap<String, Vec<Text>>;

/// What it takes to resume a run with nothing but its checkpoint. Paths are absolute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub games: u64,
    /// `None` for no cap.
    pub max_pieces: Option<u64>,
    /// The time limit, where that stood in for the cap.
    pub seconds: Option<f64>,
    pub record: Option<Text>,
    /// `None` if the run did not start from settings.
    pub player: Option<Words>,
    /// The revision of the player's moves.
    #[serde(default)]
    pub revision: u32,
    /// Where the checkpoint was.
    pub folder: Text,
}

impl Run {
    pub fn folder_of(checkpoint: &Path) -> PathBuf {
        files::absolute(&files::target_of(checkpoint)).with_file_name("")
    }

    /// Where a stored file is now: it may have moved with the checkpoint. It is named as from the working folder.
    pub fn find(&self, file: &Text, checkpoint: &Path, exists: impl Fn(&Path) -> bool) -> PathBuf {
        let stored = PathBuf::from(file.word());
        let moved =
            stored.strip_prefix(self.folder.word()).map(|rest| Self::folder_of(checkpoint).join(rest));
        let path = moved.ok().filter(|path| exists(path)).unwrap_or(stored);
        let near = Path::new(".")
            .canonicalize()
            .ok()
            .and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()));
        near.unwrap_or(path)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint<'a> {
    format: Cow<'a, str>,
    version: u32,
    /// What decides the moves, and so what a later run must share.
    pub settings: Cow<'a, Map<String, Value>>,
    pub run: Option<Cow<'a, Run>>,
    #[serde(rename = "standing")]
    pub state: Cow<'a, BatchState>,
}

/// The caller holds the file's lock.
pub fn save(path: &Path, settings: &Map<String, Value>, run: &Run, state: &BatchState) -> Result<()> {
    let (settings, run, state) = (Cow::Borrowed(settings), Some(Cow::Borrowed(run)), Cow::Borrowed(state));
    let file = Checkpoint { format: FORMAT.into(), version: VERSION, settings, run, state };
    files::replace_with(path, |out| {
        serde_json::to_writer(out, &file).map_err(|error| io_error(path)(error.into()))
    })
}

/// The saved run, if the file exists.
pub fn load(path: &Path, settings: &Map<String, Value>, rules: Rules) -> Result<Option<Checkpoint<'static>>> {
    if !path.exists() {
        return Ok(None);
    }
    parse(&files::read(path, LIMIT_MB)?, settings, rules).map(Some).in_file(path)
}

/// What a checkpoint says, unchecked. A file that cannot be read is left for [`load`] to refuse.
pub fn peek(path: &Path) -> Option<Checkpoint<'static>> {
    path.is_file().then(|| decode(&files::read(path, LIMIT_MB).ok()?).ok())?
}

fn decode(bytes: &[u8]) -> Result<Checkpoint<'static>> {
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
    text::json(&text)
}

pub fn parse(bytes: &[u8], settings: &Map<String, Value>, rules: Rules) -> Result<Checkpoint<'static>> {
    let file = decode(bytes)?;
    check_settings("checkpoint", &file.settings, settings)?;

    let state = &file.state;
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
        && state.clears_fit_games()
        && state.seconds >= 0.0;
    ensure!(adds_up, "this checkpoint is damaged: its totals do not fit its games");
    Ok(file)
}

/// Refuses a `file` that was made with other settings.
pub fn check_settings(file: &str, saved: &Map<String, Value>, current: &Map<String, Value>) -> Result<()> {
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
