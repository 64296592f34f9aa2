//! A pool's games as bytes: a title line, a version, MessagePack with named fields, and a CRC-32.

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_base::text::printable;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAGIC: &[u8] = b"quadrop environment\n";
const VERSION: u8 = 1;

pub(crate) fn write(identity: &str, games: &impl Serialize) -> Vec<u8> {
    let mut bytes = [MAGIC, &[VERSION]].concat();
    rmp_serde::encode::write(&mut bytes, identity).expect("text is plain data");
    rmp_serde::encode::write_named(&mut bytes, games).expect("games are plain data");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The games must have been saved with this `identity`.
pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8], identity: &str) -> Result<T> {
    let damaged = || invalid!("this state is cut short or damaged");
    ensure!(bytes.starts_with(MAGIC), "this is not the state of an environment");
    let (whole, crc) = bytes.split_last_chunk().ok_or_else(damaged)?;
    let (&version, body) = whole.get(MAGIC.len()..).and_then(<[u8]>::split_first).ok_or_else(damaged)?;
    ensure!(
        version == VERSION,
        "this state has format version {version}, and quadrop reads version {VERSION}"
    );
    if u32::from_le_bytes(*crc) != crc32fast::hash(whole) {
        return Err(damaged());
    }
    let mut reader = rmp_serde::Deserializer::from_read_ref(body);
    let theirs = String::deserialize(&mut reader).map_err(|_| damaged())?;
    ensure!(
        theirs == identity,
        "this state is of {}, and the environment has {identity}",
        printable(&theirs)
    );
    T::deserialize(&mut reader).map_err(|_| damaged())
}
