//! The file that lets a training run resume. docs/formats.md gives the layout.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Place, Result, ensure, invalid};
use crate::files;
use crate::text::printable;

const MAGIC: &[u8] = b"quadrop training\n";
const VERSION: u8 = 1;
const LIMIT_MB: u64 = 2048;

/// Saves `state`, with the `settings` that a later run must share.
pub(super) fn save(path: &Path, settings: &str, state: &impl Serialize) -> Result<()> {
    let mut bytes = postcard::to_extend(&(settings, state), [MAGIC, &[VERSION]].concat())
        .map_err(|error| invalid!("{}: {error}", path.display()))?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    files::write(path, &bytes)
}

/// The saved state, if the file exists.
pub(super) fn load<T: DeserializeOwned>(path: &Path, settings: &str) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    parse(&files::read(path, LIMIT_MB)?, settings).map(Some).in_file(path)
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8], settings: &str) -> Result<T> {
    let damaged = || invalid!("this checkpoint is cut short or damaged");
    let rest =
        bytes.strip_prefix(MAGIC).ok_or_else(|| invalid!("this is not a checkpoint of `quadrop train`"))?;
    let (&version, rest) = rest.split_first().ok_or_else(damaged)?;
    ensure!(
        version == VERSION,
        "this checkpoint has format version {version}, and quadrop reads version {VERSION}"
    );
    let (body, crc) = rest.split_last_chunk().ok_or_else(damaged)?;
    if u32::from_le_bytes(*crc) != crc32fast::hash(&bytes[..bytes.len() - 4]) {
        return Err(damaged());
    }
    let (saved, state) = postcard::take_from_bytes::<&str>(body).map_err(|_| damaged())?;
    if saved != settings {
        let differing = saved.lines().zip(settings.lines()).find(|(a, b)| a != b);
        let (theirs, ours) = differing.unwrap_or((saved, settings));
        return Err(invalid!(
            "this checkpoint was made with {}, and this run has {ours}; use the same settings or another file",
            printable(theirs)
        ));
    }
    postcard::from_bytes(state).map_err(|_| damaged())
}
