//! Recording a batch while it runs.
//!
//! Chunks go to `FILE.partial` in whatever order the threads finish them. When the run stops, they
//! are put in order and cut to one size, so the recording's bytes depend on the moves alone.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Place, Result, ensure, io_error};
use crate::files;
use crate::formats::checkpoint::check_settings;
use crate::formats::recording::{CHUNK_MOVES, Chunk, Header, Recording};
use crate::game::{End, Outcome};

pub(crate) struct Journal {
    path: PathBuf,
    partial: PathBuf,
    out: BufWriter<File>,
}

impl Journal {
    pub(crate) fn partial_path(path: &Path) -> PathBuf {
        let mut name = path.as_os_str().to_owned();
        name.push(".partial");
        name.into()
    }

    /// Starts recording to `path`. The moves that led to `played` are taken from the run that made them.
    pub(crate) fn open(path: &Path, header: &Header, first_game: u64, played: &[Outcome]) -> Result<Self> {
        let partial = Self::partial_path(path);
        if played.iter().all(|game| game.pieces == 0) {
            files::write(&partial, &header.to_bytes())?;
        } else {
            let source = if partial.exists() { &partial } else { path };
            ensure!(
                source.exists(),
                "{}: the checkpoint has moves that were not recorded here",
                path.display()
            );
            let mut recording = Recording::open(source)?;
            check_settings("recording", &recording.header.settings, &header.settings).in_file(source)?;
            files::write_with(&partial, |out| tidy(&mut recording, first_game, played, out, source))?;
        }
        let file = File::options().append(true).open(&partial).map_err(io_error(&partial))?;
        Ok(Self { path: path.to_owned(), partial, out: BufWriter::with_capacity(1 << 16, file) })
    }

    pub(crate) fn append(&mut self, chunk: &Chunk) -> Result<()> {
        self.out.write_all(&chunk.to_bytes()).map_err(io_error(&self.partial))
    }

    /// Puts every chunk so far on the disk.
    pub(crate) fn sync(&mut self) -> Result<()> {
        self.out.flush().and_then(|()| self.out.get_ref().sync_data()).map_err(io_error(&self.partial))
    }

    /// Writes the recording proper, of the moves that led to `played`.
    pub(crate) fn finish(mut self, first_game: u64, played: &[Outcome]) -> Result<()> {
        self.sync()?;
        let mut recording = Recording::open(&self.partial)?;
        files::write_with(&self.path, |out| tidy(&mut recording, first_game, played, out, &self.path))?;
        std::fs::remove_file(&self.partial).map_err(io_error(&self.partial))
    }
}

/// Writes the moves that lead to each of `played`, and no later ones, in full chunks.
fn tidy(
    recording: &mut Recording,
    first_game: u64,
    played: &[Outcome],
    out: &mut dyn Write,
    name: &Path,
) -> Result<()> {
    let mut written = out.write_all(&recording.header.to_bytes());
    for (game, target) in (first_game..=u64::MAX).zip(played) {
        let mut chunk = Chunk { game, ..Chunk::default() };
        recording.replay(game, |before, placement| {
            if before.pieces >= target.pieces {
                return;
            }
            if chunk.moves.len() == CHUNK_MOVES {
                if written.is_ok() {
                    written = out.write_all(&chunk.to_bytes());
                }
                chunk.start = *before;
                chunk.moves.clear();
            }
            chunk.moves.push(placement);
        })?;
        chunk.end = target.end;
        let is_whole = chunk.replay(recording.rules, |_, _| ())? == Outcome { held: None, ..*target };
        ensure!(
            is_whole,
            "{}: the checkpoint has moves of game {game} that were not recorded here",
            name.display()
        );
        if target.pieces > 0 || target.end != End::Unfinished {
            written = written.and_then(|()| out.write_all(&chunk.to_bytes()));
        }
    }
    written.map_err(io_error(name))
}
