//! The settings of `play` that a checkpoint fills in.

use std::path::{Path, PathBuf};

use quadrop_base::error::{Place, Result, Setting, ensure, invalid};
use quadrop_base::files;
use quadrop_base::keywords::{Keywords, Options};
use quadrop_base::text::{grouped, shell_word};
use quadrop_formats::checkpoint::{self, Checkpoint, Run, Text, Words};
use quadrop_game::{End, Limit, Outcome};
use quadrop_model::{FORMER_DEFAULT_MODEL, Model};
use quadrop_run::Control;
use serde_json::{Map, Value};

use super::Batch;
use crate::settings::{ModelChoice, Settings};

/// The settings that change no move, and are not stored.
const MACHINE: [&str; 2] = ["threads", "backend"];
/// The setting that starts a program. A checkpoint may come from anyone, so this must be given again.
const PROGRAM: &str = "bot";
/// The player's settings that may be given beside the stored ones.
const BESIDE: [&str; 3] = [PROGRAM, "think", "patience"];

impl Settings {
    /// What a checkpoint keeps of these settings.
    fn to_store(&self) -> Words {
        let keywords = self.keywords();
        let kept = keywords.entries().iter().filter(|(name, _)| !MACHINE.contains(&name.as_str()));
        let stored = |name: &str, word: &Path| match names_a_file(name, word) {
            true => Text::new(files::absolute(word)),
            false => Text::new(word),
        };
        kept.map(|(name, words)| {
            (name.clone(), words.iter().map(|word| stored(name, word.as_ref())).collect())
        })
        .collect()
    }

    /// The same, unless they name a model that is only in memory.
    pub(super) fn to_store_if_whole(&self) -> Option<Words> {
        let is_lost = matches!(&self.player.model, Some(ModelChoice::Loaded(model))
            if names_a_file("model", model.name().as_ref()) && !Path::new(model.name()).is_file());
        (!is_lost).then(|| self.to_store())
    }
}

fn names_a_file(setting: &str, word: &Path) -> bool {
    setting == "pieces" || setting == "model" && !Model::is_builtin(&word.to_string_lossy())
}

impl Batch {
    /// These settings, with what their checkpoint says. If they name a player or a game, they stand as they are given.
    pub(super) fn resumed(&self, has_own_player: bool, control: &Control) -> Result<Self> {
        let mut batch = self.clone();
        let Some(path) = &self.checkpoint else { return Ok(batch) };
        let given = self.settings.to_store();
        if given.is_empty() && !path.exists() {
            control.warn(format_args!("{} does not exist, so this starts a new run", path.display()));
        }
        let Some(saved) = checkpoint::peek(path) else { return Ok(batch) };
        let has_model = !has_own_player && !given.contains_key(PROGRAM);
        let checksum = saved.settings.get("model_checksum").and_then(Value::as_str);

        // A model cannot take over from a player of the user's own, nor that from a model. The batch says so.
        if given.keys().all(|name| BESIDE.contains(&name.as_str())) && (has_model || checksum.is_none()) {
            let keywords = stored_player(&saved, path, &given, has_model).in_file(path)?;
            batch.settings = Settings::from_keywords(keywords.and(self.settings.keywords())).in_file(path)?;
            batch.take_extent(&saved, path, control);
        } else if let Some(run) = saved.run.as_deref().filter(|_| self.seconds.is_some()) {
            // A time limit that is added to a run does not lift its cap.
            batch.max_pieces = self.max_pieces.or(run.max_pieces.map(Limit::pieces));
        }
        let player = &mut batch.settings.player;
        if has_model && player.model.is_none() && !player.is_java() {
            let was_former = checksum == Some(&Model::builtin(FORMER_DEFAULT_MODEL)?.fingerprint());
            player.model = was_former.then(|| FORMER_DEFAULT_MODEL.into());
        }
        Ok(batch)
    }

    /// Fills in which games are played, and for how long.
    fn take_extent(&mut self, saved: &Checkpoint, path: &Path, control: &Control) {
        let (lacks_games, lacks_cap) =
            (self.game.is_none() && self.games.is_none(), self.max_pieces.is_none());
        let (games, cap, seconds) = match saved.run.as_deref() {
            Some(run) => (run.games, run.max_pieces.unwrap_or(0), run.seconds),
            None => (saved.state.games.len().max(1) as u64, likely_cap(&saved.state.games), None),
        };
        match saved.settings.get("first_game").and_then(Value::as_u64) {
            _ if !lacks_games => {}
            Some(game) if game > 0 => self.game = Some(game),
            _ => self.games = Some(games),
        }
        match seconds {
            _ if !lacks_cap => {}
            Some(seconds) => self.seconds = self.seconds.or(Some(seconds)),
            None => self.max_pieces = Some(if cap == 0 { Limit::NONE } else { Limit::pieces(cap) }),
        }
        let guesses = [(lacks_games, "games", games), (lacks_cap, "max_pieces", cap)];
        for (_, name, value) in guesses.into_iter().filter(|guess| guess.0 && saved.run.is_none()) {
            let (path, name) = (path.display(), Setting(name));
            control.warn(format_args!(
                "{path} is too old to store {name}; going by its games, it is {}",
                grouped(value)
            ));
        }
    }
}

/// The cap that these games were played under, with 0 for none.
fn likely_cap(games: &[Outcome]) -> u64 {
    let reached = games.iter().filter(|game| game.end == End::Cap).map(|game| game.pieces).min();
    let is_passed = games.iter().any(|game| game.pieces > Batch::USUAL_CAP);
    reached.unwrap_or(if is_passed { 0 } else { Batch::USUAL_CAP })
}

/// The stored settings of the player and its game, less any program and those that are `given`.
fn stored_player(saved: &Checkpoint, path: &Path, given: &Words, has_model: bool) -> Result<Keywords> {
    let stored = saved.run.as_deref().and_then(|run| Some((run, run.player.as_ref()?)));
    if let Some([command]) = stored.and_then(|(_, words)| words.get(PROGRAM)).map(Vec::as_slice) {
        let command = shell_word(&command.word().to_string_lossy());
        ensure!(
            !has_model,
            "a program played this run, and a checkpoint never starts one; to resume, add {} {command}",
            Setting(PROGRAM)
        );
    }
    if let Some(player) = saved.settings.get("player").filter(|_| has_model) {
        return Err(invalid!(
            "this run was played by {player}, which is not a model; resume it with that player"
        ));
    }
    let Some((run, words)) = stored else { return implied_player(&saved.settings) };
    let mut keywords = Keywords::default();
    for (name, words) in words.iter().filter(|(name, _)| {
        *name != PROGRAM && !given.contains_key(*name) && !MACHINE.contains(&name.as_str())
    }) {
        let word = |word: &Text| match names_a_file(name, word.word().as_ref()) {
            true => find_input(run, name, word, path).map(Into::into),
            false => Ok(word.word()),
        };
        keywords.push(name, words.iter().map(word).collect::<Result<_>>()?);
    }
    Ok(keywords)
}

fn find_input(run: &Run, setting: &str, file: &Text, checkpoint: &Path) -> Result<PathBuf> {
    let path = run.find(file, checkpoint, Path::is_file);
    ensure!(
        path.is_file(),
        "its {} file, {}, is gone; put it back, or give all the settings that started the run",
        Setting(setting),
        path.display()
    );
    // A bare name may be that of a built-in model.
    Ok(if names_a_file(setting, &path) { path } else { Path::new(".").join(path) })
}

/// The settings of a run that did not store them, from what decided its moves. That has only checksums of files.
fn implied_player(identity: &Map<String, Value>) -> Result<Keywords> {
    let lacks = |name| {
        invalid!(
            "this checkpoint does not name its {} file; give the settings that started the run",
            Setting(name)
        )
    };
    let mut keywords = Keywords::default();
    if let Some(checksum) = identity.get("model_checksum") {
        let model = Model::builtins().find(|model| *checksum == model.fingerprint());
        keywords = keywords.with("model", model.ok_or_else(|| lacks("model"))?.name());
    }
    for (name, value) in identity {
        match (name.as_str(), value) {
            ("pieces_checksum", _) => return Err(lacks("pieces")),
            ("chance" | "beam", _) if identity.contains_key("simulations") => {}
            ("has_hold" | "has_tucks", Value::Bool(false)) => {
                keywords.push(&name.replace("has", "no"), Vec::new())
            }
            ("rules" | "search" | "beam" | "randomizer", Value::String(word)) => {
                keywords = keywords.with(name, word)
            }
            ("height" | "simulations" | "preview" | "chance" | "seed", _) => {
                keywords = keywords.with(name, value)
            }
            _ => {}
        }
    }
    Ok(keywords)
}
