//! Recording games while they are played.
//!
//! Chunks go to `FILE.partial` in whatever order the threads finish them. When the run stops, they
//! are put in order and joined to one size, so the recording's bytes depend on the moves alone.
//! A match's games come whole and in order.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use quadrop_base::error::{Place, Result, ensure, invalid, io_error};
use quadrop_base::files::{self, Lock, RECORDING_MAGIC};
use quadrop_formats::checkpoint::{Clears, check_settings};
use quadrop_formats::recording::{CHUNK_MOVES, Chunk, Entry, Header, Reader, Recording};
use quadrop_game::{End, Outcome, Streak};
use quadrop_run::Control;
use serde_json::{Map, Value};

use super::keep;

/// The setting under which a partial file names its checkpoint. That run alone may drop the moves since its last save.
const OWNER: &str = "checkpoint";

pub struct Journal {
    path: PathBuf,
    partial: PathBuf,
    out: BufWriter<File>,
    /// Where another run's partial file was moved. It goes if this run repeats its moves.
    displaced: Option<PathBuf>,
    /// The recording that this run resumed, if it has no further moves.
    superseded: Option<PathBuf>,
    _locks: [Lock; 2],
}

impl Journal {
    pub fn partial_path(path: &Path) -> PathBuf {
        let mut name = path.as_os_str().to_owned();
        name.push(".partial");
        name.into()
    }

    /// Whether there is a recording of this name, finished or not.
    pub(crate) fn exists(path: &Path) -> bool {
        [path, &Self::partial_path(path)].iter().any(|path| files::start(path).starts_with(RECORDING_MAGIC))
    }

    /// The most moves in a chunk that starts here. No chunk may straddle two of the finished recording's, which can
    /// then be joined without playing a move.
    pub(crate) fn room_after(start: &Outcome) -> usize {
        CHUNK_MOVES - (start.pieces % CHUNK_MOVES as u64) as usize
    }

    /// Starts recording to `path`, from the first move.
    pub fn start(path: &Path, header: Header, control: &Control) -> Result<Self> {
        Ok(Self::resume(path, header, None, 0, &[], control)?.0)
    }

    /// Goes on recording to `path`. The moves that led to `played` are taken from the run that made them, and their
    /// clears are returned.
    pub(crate) fn resume(
        path: &Path,
        mut header: Header,
        checkpoint: Option<&Path>,
        first_game: u64,
        played: &[Outcome],
        control: &Control,
    ) -> Result<(Self, Clears)> {
        let partial = Self::partial_path(path);
        let _locks = [Lock::on(path)?, Lock::on(&partial)?];
        let source = find_source(path, &header, first_game, played)?;
        header.player = source.as_ref().map_or(&header, |(_, recording)| &recording.header).player.clone();
        let owner = checkpoint.and_then(Path::file_name).map(|name| Value::from(name.to_string_lossy()));
        header.settings.extend(owner.clone().map(|owner| (OWNER.to_owned(), owner)));

        let (mut clears, mut displaced, mut superseded) = ([0; 4], None, None);
        files::replace_with(&partial, |out| {
            out.write_all(&header.to_bytes()).map_err(io_error(&partial))?;
            let mut is_own = false;
            // The source is closed at the end of its block, since Windows renames no file that is open.
            if let Some((name, mut recording)) = source {
                clears = copy_moves(&mut recording, first_game, played, out, &name)?;
                let moves: u64 = recording.index.iter().map(|entry| u64::from(entry.moves)).sum();
                let is_all = moves == played.iter().map(|game| game.pieces).sum::<u64>();
                is_own =
                    name == partial && (is_all || recording.header.settings.get(OWNER) == owner.as_ref());
                superseded = is_all.then_some(name);
            }
            out.flush().map_err(io_error(&partial))?;
            if !is_own && !keep::is_blank(&partial) {
                let (kept, is_new) = keep::set_aside(&partial, path)?;
                let [old, new] = [&partial, &kept].map(|path| path.display());
                control.warn(format_args!(
                    "another run left {old}; it is kept as {new}, unless this run repeats it"
                ));
                displaced = is_new.then_some(kept);
            }
            Ok(())
        })?;
        let file = File::options().append(true).open(&partial).map_err(io_error(&partial))?;
        let out = BufWriter::with_capacity(1 << 16, file);
        Ok((Self { path: path.to_owned(), partial, out, displaced, superseded, _locks }, clears))
    }

    pub fn append(&mut self, chunk: &Chunk) -> Result<()> {
        self.out.write_all(&chunk.to_bytes()).map_err(io_error(&self.partial))
    }

    /// Adds whole frames, such as those of a match's game. No kill can lose them once this returns.
    pub fn append_frames(&mut self, frames: &[u8]) -> Result<()> {
        self.out.write_all(frames).and_then(|()| self.out.flush()).map_err(io_error(&self.partial))
    }

    /// Puts every chunk so far on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.out.flush().and_then(|()| self.out.get_ref().sync_data()).map_err(io_error(&self.partial))
    }

    /// Writes the recording proper.
    pub fn finish(mut self, control: &Control) -> Result<()> {
        self.sync()?;
        let Self { path, partial, out, displaced, superseded, _locks } = self;
        drop(out);
        let saved = files::replace_with(&path, |out| {
            let reader = Reader::open(&partial)?;
            if reader.header.is_match() {
                File::open(&partial)
                    .and_then(|mut games| std::io::copy(&mut games, out))
                    .map_err(io_error(&path))?;
                out.flush().map_err(io_error(&path))?;
            } else {
                join_chunks(&mut Recording::new(reader)?, out, &path)?;
            }
            if superseded.as_ref() != Some(&path) && !keep::is_within(&path, &partial) {
                keep::make_way(&path, control)?;
            }
            Ok(())
        });
        saved.inspect_err(|_| control.warn(format_args!("the games are kept in {}", partial.display())))?;
        let repeated = displaced.filter(|old| keep::is_within(old, &path));
        [partial]
            .iter()
            .chain(&repeated)
            .try_for_each(|file| std::fs::remove_file(file).map_err(io_error(file)))
    }
}

/// What decided the moves of a recording, finished or not.
pub(super) fn settings_of(header: &Header) -> Map<String, Value> {
    let mut settings = header.settings.clone();
    settings.retain(|name, _| name != OWNER);
    settings
}

/// The file that has the moves that led to `played`, if there are any. Another run may have set it aside.
fn find_source(
    path: &Path,
    header: &Header,
    first_game: u64,
    played: &[Outcome],
) -> Result<Option<(PathBuf, Recording)>> {
    if played.iter().all(|game| game.pieces == 0 && game.end == End::Unfinished) {
        return Ok(None);
    }
    let open = |name: PathBuf| {
        let recording = Recording::open(&name)?;
        check_settings("recording", &settings_of(&recording.header), &header.settings).in_file(&name)?;
        for (game, target) in (first_game..=u64::MAX).zip(played) {
            let reach = recording.index[recording.entries_of(game)].last().map_or(0, |entry| entry.reach());
            check_recorded(reach >= target.pieces, game, &name)?;
        }
        Ok((name, recording))
    };
    let own = [Journal::partial_path(path), path.to_owned()].into_iter().filter(|name| name.exists());
    let mut first_error = None;
    let found = (own.chain(keep::names(path).take_while(|name| name.is_file())))
        .find_map(|name| open(name).map_err(|error| _ = first_error.get_or_insert(error)).ok());
    let absent = || invalid!("{}: the checkpoint has moves that were not recorded here", path.display());
    found.map(Some).ok_or_else(|| first_error.unwrap_or_else(absent))
}

fn check_recorded(holds: bool, game: u64, name: &Path) -> Result<()> {
    ensure!(holds, "{}: the checkpoint has moves of game {game} that were not recorded here", name.display());
    Ok(())
}

/// Plays and writes the moves that lead to each of `played`, and no later ones, in full chunks. Returns their clears.
fn copy_moves(
    recording: &mut Recording,
    first_game: u64,
    played: &[Outcome],
    out: &mut dyn Write,
    name: &Path,
) -> Result<Clears> {
    let (mut written, mut clears) = (Ok(()), [0; 5]);
    for (game, target) in (first_game..=u64::MAX).zip(played) {
        let (mut chunk, mut lines) = (Chunk { game, ..Chunk::default() }, 0);
        recording.replay(game, |before, placement| {
            if before.pieces >= target.pieces {
                return;
            }
            clears[(before.lines - std::mem::replace(&mut lines, before.lines)) as usize] += 1;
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
        let mut recorded = *target;
        (recorded.held, recorded.attack, recorded.streak) = (None, 0, Streak::NONE);
        check_recorded(chunk.replay(recording.rules, |_, _| ())? == recorded, game, name)?;
        clears[(target.lines - lines) as usize] += 1;
        written = written.and_then(|()| out.write_all(&chunk.to_bytes()));
    }
    written.map_err(io_error(name))?;
    Ok(std::array::from_fn(|size| clears[size + 1]))
}

/// Writes a partial file's games in order, in full chunks.
fn join_chunks(partial: &mut Recording, out: &mut dyn Write, name: &Path) -> Result<()> {
    let header = Header { settings: settings_of(&partial.header), ..partial.header.clone() };
    out.write_all(&header.to_bytes()).map_err(io_error(name))?;
    let index = partial.index.clone();
    // A chunk with no moves says only how a game ended, and joins the one before it.
    let opens_chunk =
        |entry: &Entry| entry.moves > 0 && entry.start > 0 && entry.start.is_multiple_of(CHUNK_MOVES as u64);
    for entries in index.chunk_by(|a, b| a.game == b.game && !opens_chunk(b)) {
        let mut chunk = partial.chunk(entries[0])?;
        for &entry in &entries[1..] {
            chunk.moves.extend(partial.chunk(entry)?.moves);
            chunk.end = entry.end;
        }
        if !chunk.moves.is_empty() || chunk.end != End::Unfinished {
            out.write_all(&chunk.to_bytes()).map_err(io_error(name))?;
        }
    }
    out.flush().map_err(io_error(name))
}
