//! Reading files up to a limit, replacing them atomically, and keeping other jobs off them.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::error::{Place, Result, ensure, invalid, io_error};

/// How a recording starts. It may hold a night's play, so no other kind of output replaces one.
pub const RECORDING_MAGIC: &[u8] = b"quadrop recording\n";
/// The longest chain of links that is followed, as in Linux.
const MOST_LINKS: usize = 40;

/// Reads a whole file of at most `limit_mb` megabytes.
pub fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(io_error(path))?;
    let size = file.metadata().map_err(io_error(path))?.len();
    check_size(size, limit_mb).in_file(path)?;
    read_stream(file, path, limit_mb)
}

/// The first few kilobytes of a regular file, or nothing if they cannot be read.
pub fn start(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut bytes));
    }
    bytes
}

pub fn read_stream(stream: impl Read, name: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take((limit_mb << 20) + 1).read_to_end(&mut bytes).map_err(io_error(name))?;
    check_size(bytes.len() as u64, limit_mb).in_file(name)?;
    Ok(bytes)
}

pub fn check_size(size: u64, limit_mb: u64) -> Result<()> {
    ensure!(size <= limit_mb << 20, "this file is larger than the limit of {limit_mb} MB");
    Ok(())
}

/// Replaces a file with `bytes`, or leaves it as it was. It refuses one that another process has locked.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    check_not_recording(path)?;
    let is_ours = held_locks().contains(&Lock::path_for(path));
    let _lock = (!is_ours).then(|| Lock::on(path)).transpose()?;
    replace_with(path, |out| out.write_all(bytes).map_err(io_error(path)))
}

/// Replaces a file with what `fill` writes, or leaves it as it was. It has a [`claim`] on the file meanwhile.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let _lock = claim([path])?;
    replace_with(path, fill)
}

/// Like [`write_with`], for a job that holds the file's lock.
pub fn replace_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let draft = draft_beside(path)?;
    let mut out = BufWriter::new(draft.as_file());
    let result = fill(&mut out)?;
    out.flush().map_err(io_error(path))?;
    drop(out);
    draft.as_file().sync_all().map_err(io_error(path))?;
    draft.persist(target_of(path)).map_err(|failure| io_error(path)(failure.error))?;
    Ok(result)
}

/// Fails now if any of a job's outputs could not be written later, so that no work is lost to a typo. Keeps other jobs
/// off them for as long as the result lives.
pub fn claim(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Lock>> {
    let paths: Vec<_> = paths.into_iter().collect();
    check_distinct(&paths)?;
    paths
        .iter()
        .map(AsRef::as_ref)
        .try_for_each(|path| check_writable(path).and(check_not_recording(path)))?;
    paths.iter().map(|path| Lock::on(path.as_ref())).collect()
}

/// The system's lock on a hidden file beside an output, which a kill releases. The output itself will not do, since
/// each save replaces it.
#[must_use]
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

/// The locks of this process. A job claims its outputs at its start, and [`write`] must not take it for a rival.
fn held_locks() -> MutexGuard<'static, Vec<PathBuf>> {
    static HELD: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    HELD.lock().expect("nothing panics while it is held")
}

impl Lock {
    /// Refuses an output that cannot be written, or that another job has locked.
    pub fn on(output: &Path) -> Result<Self> {
        check_writable(output)?;
        let (path, failed) = (Self::path_for(output), io_error(output));
        loop {
            let file = File::options().create(true).append(true).read(true).open(&path).map_err(&failed)?;
            // Any other error is from a file system that has no locks, and that is no reason to fail.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                let name = output.display();
                return Err(invalid!(
                    "{name}: this file is in use by another running job; wait for it, or name another file"
                ));
            }
            // A job that has just ended may have removed the file that was opened here.
            let file = Handle::from_file(file).map_err(&failed)?;
            if Handle::from_path(&path).is_ok_and(|named| named == file) {
                held_locks().push(path.clone());
                return Ok(Self { path, _file: file });
            }
        }
    }

    fn path_for(output: &Path) -> PathBuf {
        let target = absolute(&target_of(output));
        let (name, mut hidden) = (target.file_name().unwrap_or_default(), OsString::from("."));
        // A name has room for 255 bytes.
        match name.len() {
            ..=240 => hidden.push(name),
            _ => hidden.push(crc32fast::hash(name.as_encoded_bytes()).to_string()),
        }
        hidden.push(".quadrop-lock");
        target.with_file_name(hidden)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        held_locks().retain(|path| *path != self.path);
        _ = std::fs::remove_file(&self.path);
    }
}

fn check_writable(path: &Path) -> Result<()> {
    draft_beside(path)?;
    // A rename would replace another user's file too.
    if path.exists() {
        File::options().append(true).open(path).map_err(io_error(path))?;
    }
    Ok(())
}

fn check_not_recording(path: &Path) -> Result<()> {
    ensure!(
        !start(path).starts_with(RECORDING_MAGIC),
        "{}: this is a recording, and the run would write over it; name another file",
        path.display()
    );
    Ok(())
}

/// Refuses two names for one file.
pub fn check_distinct(paths: &[impl AsRef<Path>]) -> Result<()> {
    for (i, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let repeats = paths[..i].iter().any(|other| is_same(other.as_ref(), path));
        ensure!(!repeats, "{}: two of this run's files have this name", path.display());
    }
    Ok(())
}

/// Refuses to write over a file that the same run reads.
pub fn check_not_inputs<'a>(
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
    let full = |path: &Path| path.canonicalize().unwrap_or_else(|_| absolute(&target_of(path)));
    full(a) == full(b)
}

/// A name for a file that holds in any working folder. The file need not exist, but its folder must.
pub fn absolute(path: &Path) -> PathBuf {
    let parts = folder_of(path).canonicalize().ok().zip(path.file_name());
    parts.map_or_else(|| path.to_owned(), |(folder, name)| folder.join(name))
}

/// The file that a link points to, which need not exist yet, so that the link itself is not replaced.
pub fn target_of(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS + 1).last().unwrap_or_default()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    // Renaming over a device or a pipe would destroy it.
    ensure!(!path.exists() || path.is_file(), "{}: this is not a regular file", path.display());
    let target = target_of(path);
    let (folder, name) = (folder_of(&target), path.display());
    ensure!(!target.is_symlink(), "{name}: this link leads back to itself");
    let ends_in_name =
        |last: &std::ffi::OsStr| target.as_os_str().as_encoded_bytes().ends_with(last.as_encoded_bytes());
    ensure!(target.file_name().is_some_and(ends_in_name), "{name}: this is not the name of a file");
    let permissions = target.metadata().ok().map(|old| old.permissions());
    ensure!(!permissions.as_ref().is_some_and(|old| old.readonly()), "{name}: this file is read-only");
    ensure!(folder.is_dir(), "{name}: the folder {} does not exist", folder.display());
    // Opening the file ourselves gives it the user's usual permissions.
    let draft = tempfile::Builder::new()
        .prefix(".quadrop-draft-")
        .make_in(folder, |draft| File::create_new(draft))
        .map_err(io_error(path))?;
    if let Some(old) = permissions {
        // Some file systems keep no permissions, and that is no reason to fail.
        _ = draft.as_file().set_permissions(old);
    }
    Ok(draft)
}
