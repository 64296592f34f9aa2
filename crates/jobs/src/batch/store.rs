//! The files of a batch: its checkpoint and its recording, kept in step.

use std::path::{Path, PathBuf};

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::files::{self, Lock};
use quadrop_formats::checkpoint::{self, BatchState, Run, Text};
use quadrop_formats::recording::{Chunk, Header};
use quadrop_game::{End, Limit};
use quadrop_run::Control;
use serde_json::{Map, Value};

use super::Plan;
use crate::Journal;

pub(super) struct Store<'a> {
    settings: Map<String, Value>,
    checkpoint: Option<(&'a Path, Run)>,
    journal: Option<Journal>,
    _lock: Vec<Lock>,
}

impl<'a> Store<'a> {
    /// Locks the files, and returns where the batch stands.
    pub(super) fn open(batch: &'a Plan, control: &Control) -> Result<(Self, BatchState)> {
        let (path, conditions) = (batch.checkpoint.as_deref(), &batch.conditions);
        let (rules, revision) = (conditions.deal.rules, conditions.player.revision());
        let _lock = files::claim(path)?;
        let mut settings = conditions.identity();
        settings.insert("first_game".to_owned(), batch.first_game.into());

        let (mut state, mut record, mut player) =
            (BatchState::new(rules), batch.record.clone(), batch.player.clone());
        if let Some(path) = path
            && let Some(saved) = checkpoint::load(path, &settings, rules)?
        {
            state = saved.state.into_owned();
            let (name, held, games) = (path.display(), state.games.len() as u64, Setting("games"));
            ensure!(
                held <= batch.games,
                "{name}: this checkpoint holds {held} games, so {games} must be at least that"
            );
            if saved.run.as_ref().map_or(0, |run| run.revision) != revision {
                control.warn(format_args!(
                    "{name}: its games are kept, and go on with today's player, whose search has changed"
                ));
            }
            record = record.or_else(|| stored_recording(saved.run.as_deref(), path, control));
            player = player.or_else(|| saved.run?.into_owned().player);
        }
        let cap = batch.cap();
        for game in state.games.iter_mut().filter(|game| game.end == End::Cap && game.pieces < cap.pieces) {
            game.end = End::Unfinished;
        }

        let mut journal = None;
        if let Some(record) = &record {
            let partial = Journal::partial_path(record);
            files::check_distinct(&path.into_iter().chain([&**record, &partial]).collect::<Vec<_>>())?;
            let header = Header::new(settings.clone(), &conditions.player.name, &conditions.deal.randomizer);
            let (opened, clears) =
                Journal::resume(record, header, path, batch.first_game, &state.games, control)?;
            (journal, state.clears) = (Some(opened), Some(clears));
        }
        let run = |path| Run {
            games: batch.games,
            max_pieces: (cap != Limit::NONE).then_some(cap.pieces),
            seconds: batch.seconds_for_limit(),
            record: record.map(|record| Text::new(files::absolute(&record))),
            player,
            revision,
            folder: Text::new(Run::folder_of(path)),
        };
        Ok((Self { settings, checkpoint: path.zip(path.map(run)), journal, _lock }, state))
    }

    pub(super) fn record(&mut self, chunk: &Chunk) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(chunk))
    }

    pub(super) fn save(&mut self, state: &BatchState) -> Result<()> {
        // The recording goes first, so that it always holds every move that the checkpoint counts.
        self.journal.as_mut().map_or(Ok(()), Journal::sync)?;
        self.checkpoint
            .as_ref()
            .map_or(Ok(()), |(path, run)| checkpoint::save(path, &self.settings, run, state))
    }

    pub(super) fn close(self, control: &Control) -> Result<()> {
        self.journal.map_or(Ok(()), |journal| journal.finish(control))
    }
}

/// The file that a run was being recorded in. Moves that it missed could never be added.
fn stored_recording(run: Option<&Run>, checkpoint: &Path, control: &Control) -> Option<PathBuf> {
    let Some(run) = run else {
        control.warn(format_args!(
            "{} is too old to name a recording. If its run had one, that ends here, since {} is not given",
            checkpoint.display(),
            Setting("record")
        ));
        return None;
    };
    let path = run.find(run.record.as_ref()?, checkpoint, Journal::exists);
    let exists = Journal::exists(&path);
    if !exists {
        control.warn(format_args!("{} is gone, so the rest of this run is not recorded", path.display()));
    }
    exists.then_some(path)
}
