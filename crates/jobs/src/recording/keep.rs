//! Keeping the file that a new recording would replace.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use quadrop_base::error::{Result, io_error};
use quadrop_base::files;
use quadrop_formats::recording::{Entry, Reader, Recording};
use quadrop_run::Control;

use super::Journal;
use super::journal::settings_of;

/// The names under which the former contents of `game.rec` are kept: `game.1.rec`, `game.2.rec` and so on.
pub(super) fn names(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let path = files::target_of(path);
    (1_u64..).map(move |number| {
        let mut ending = OsString::from(number.to_string());
        ending.extend(path.extension().into_iter().flat_map(|own| [".".as_ref(), own]));
        path.with_extension(ending)
    })
}

/// Makes sure that the contents of `old` are under one of the [`names`] for `path`, and returns that, and whether it is new.
pub(super) fn set_aside(old: &Path, path: &Path) -> Result<(PathBuf, bool)> {
    let length = |path: &Path| path.metadata().ok().map(|file| file.len());
    for name in names(path) {
        if name.symlink_metadata().is_err() && !Journal::partial_path(&name).exists() {
            std::fs::rename(files::target_of(old), &name).map_err(io_error(old))?;
            return Ok((name, true));
        }
        if length(&name) == length(old) && is_within(old, &name) {
            return Ok((name, false));
        }
    }
    unreachable!("the names never end")
}

/// Moves a file out of the way of a new recording, with a warning.
pub(super) fn make_way(path: &Path, control: &Control) -> Result<()> {
    if !is_blank(path) {
        let (kept, _) = set_aside(path, path)?;
        let [old, new] = [path, &kept].map(|path| path.display());
        control.warn(format_args!("{old} held something other than this run; that is kept as {new}"));
    }
    Ok(())
}

/// Whether nothing is lost with the file `old`, given the recording `new`.
pub(super) fn is_within(old: &Path, new: &Path) -> bool {
    is_blank(old) || holds_moves_of(new, old).unwrap_or(false)
}

/// Whether a file is absent, empty, or a recording of no moves.
pub(super) fn is_blank(path: &Path) -> bool {
    let has_no_moves = |mut file: Reader| match file.header.is_match() {
        true => file.next_frame().is_ok_and(|frame| frame.is_none()),
        false => file.index().is_ok_and(|index| index.iter().all(|entry| entry.moves == 0)),
    };
    !path.metadata().is_ok_and(|file| file.len() > 0) || Reader::open(path).is_ok_and(has_no_moves)
}

fn holds_moves_of(new: &Path, old: &Path) -> Result<bool> {
    let (mut old, mut new) = (Reader::open(old)?, Reader::open(new)?);
    if settings_of(&old.header) != settings_of(&new.header) {
        return Ok(false);
    }
    if old.header.is_match() {
        while let Some(frame) = old.next_frame()? {
            if new.next_frame()? != Some(frame) {
                return Ok(false);
            }
        }
        return Ok(true);
    }
    let (mut old, mut new) = (Recording::new(old)?, Recording::new(new)?);
    for entry in old.index.clone() {
        let (moves, mut found) = (old.chunk(entry)?.moves, 0);
        for other in overlapping(&new.index, entry) {
            let (start, end) = (entry.start.max(other.start), entry.reach().min(other.reach()));
            let shared = |entry: Entry| (start - entry.start) as usize..(end - entry.start) as usize;
            if moves[shared(entry)] != new.chunk(other)?.moves[shared(other)] {
                return Ok(false);
            }
            found += (end - start) as usize;
        }
        if found < moves.len() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The chunks in an index that share moves with `entry`.
fn overlapping(index: &[Entry], entry: Entry) -> Vec<Entry> {
    let first = index.partition_point(|other| (other.game, other.reach()) <= (entry.game, entry.start));
    let later = index[first..].iter().copied();
    let near = later.take_while(|other| other.game == entry.game && other.start < entry.reach());
    near.filter(|other| other.reach() > entry.start).collect()
}
