//! Reading files up to a limit, and replacing them atomically.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Place, Result, ensure, io_error};

/// Reads a whole file of at most `limit_mb` megabytes.
pub(crate) fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(io_error(path))?;
    let size = file.metadata().map_err(io_error(path))?.len();
    check_size(size, limit_mb).in_file(path)?;
    read_stream(file, path, limit_mb)
}

/// The first few kilobytes of a regular file, or nothing if they cannot be read.
pub(crate) fn start(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut bytes));
    }
    bytes
}

pub(crate) fn read_stream(stream: impl Read, name: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take((limit_mb << 20) + 1).read_to_end(&mut bytes).map_err(io_error(name))?;
    check_size(bytes.len() as u64, limit_mb).in_file(name)?;
    Ok(bytes)
}

pub(crate) fn check_size(size: u64, limit_mb: u64) -> Result<()> {
    ensure!(size <= limit_mb << 20, "this file is larger than the limit of {limit_mb} MB");
    Ok(())
}

/// Replaces a file with `bytes`, or leaves it as it was.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |out| out.write_all(bytes).map_err(io_error(path)))
}

/// Replaces a file with what `fill` writes, or leaves it as it was.
pub(crate) fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let draft = draft_beside(path)?;
    let mut out = BufWriter::new(draft.as_file());
    let result = fill(&mut out)?;
    out.flush().map_err(io_error(path))?;
    drop(out);
    draft.as_file().sync_all().map_err(io_error(path))?;
    draft.persist(target_of(path)).map_err(|failure| io_error(path)(failure.error))?;
    Ok(result)
}

/// Fails now if any of `paths` could not be written later, so that no work is lost to a typo.
pub(crate) fn check_outputs(paths: &[impl AsRef<Path>]) -> Result<()> {
    for (i, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        draft_beside(path)?;
        let repeats = paths[..i].iter().any(|other| is_same(other.as_ref(), path));
        ensure!(!repeats, "{}: two of this run's files have this name", path.display());
    }
    Ok(())
}

/// Refuses to write over a file that the same run reads.
pub(crate) fn check_not_inputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = PathBuf>,
) -> Result<()> {
    let inputs: Vec<_> = inputs.into_iter().filter(|input| input.exists()).collect();
    for output in outputs {
        let is_input = inputs.iter().any(|input| is_same(input, output));
        ensure!(!is_input, "{}: this run reads this file, and would write over it", output.display());
    }
    Ok(())
}

/// Whether two paths name one file, which need not exist yet.
fn is_same(a: &Path, b: &Path) -> bool {
    let full = |path: &Path| {
        path.canonicalize()
            .ok()
            .or_else(|| Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)))
    };
    a == b || full(a).is_some_and(|a| Some(a) == full(b))
}

/// The file that a link points to, so that the link itself is not replaced.
fn target_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    // Renaming over a device or a pipe would destroy it.
    ensure!(!path.exists() || path.is_file(), "{}: this is not a regular file", path.display());
    let target = target_of(path);
    let folder = folder_of(&target);
    ensure!(folder.is_dir(), "{}: the folder {} does not exist", path.display(), folder.display());
    // Opening the file ourselves gives it the user's usual permissions.
    let draft = tempfile::Builder::new()
        .prefix(".quadrop-draft-")
        .make_in(folder, |draft| File::create_new(draft))
        .map_err(io_error(path))?;
    if let Ok(old) = target.metadata() {
        // Some file systems keep no permissions, and that is no reason to fail.
        _ = draft.as_file().set_permissions(old.permissions());
    }
    Ok(draft)
}
