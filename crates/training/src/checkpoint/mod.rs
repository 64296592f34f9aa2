//! The file that lets a training run resume. docs/formats.md gives the layout.
//!
//! State is stored under the names of its fields, so those names are part of the format. To change one, keep the
//! old name with `#[serde(rename)]`, or raise the method's [`Format::state_version`] and convert the old state.

mod identity;
pub mod packed;
pub mod v1;

use std::path::Path;

use quadrop_base::error::{Error, Place, Result, ensure, invalid};
use quadrop_base::files;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::identity::Identity;

const MAGIC: &[u8] = b"quadrop training\n";
const VERSION: u8 = 2;
const LIMIT_MB: u64 = 2048;

/// How a method's state is stored.
#[derive(Clone, Copy)]
pub struct Format {
    pub state_version: u32,
    /// How to read it from a version 1 file, if the method is that old.
    pub v1: Option<v1::Layout>,
}

impl Format {
    /// For a method whose state has had one set of names.
    pub const fn first(v1: Option<v1::Layout>) -> Self {
        Self { state_version: 1, v1 }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    settings: Identity,
    state_version: u32,
}

fn damaged() -> Error {
    invalid!("this checkpoint is cut short or damaged")
}

/// The error for a checkpoint of another run, given the first setting in which they differ.
fn mismatch(theirs: &str, ours: &str) -> Error {
    invalid!(
        "this checkpoint was made with {theirs}, and this run has {ours}; use the same settings or another file"
    )
}

/// Saves a `run`, with the `settings` that a later one must share.
pub(crate) fn save(path: &Path, format: Format, settings: &Identity, run: &impl Serialize) -> Result<()> {
    files::write(path, &to_bytes(format, settings, run))
}

fn to_bytes(format: Format, settings: &Identity, run: &impl Serialize) -> Vec<u8> {
    let header = Header { settings: settings.clone(), state_version: format.state_version };
    let mut bytes = [MAGIC, &[VERSION]].concat();
    rmp_serde::encode::write_named(&mut bytes, &header).expect("a header is plain data");
    rmp_serde::encode::write_named(&mut bytes, run).expect("a run is plain data");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub(crate) fn load<T: DeserializeOwned>(path: &Path, format: Format, settings: &Identity) -> Result<T> {
    parse(&files::read(path, LIMIT_MB)?, format, settings).in_file(path)
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8], format: Format, settings: &Identity) -> Result<T> {
    let rest =
        bytes.strip_prefix(MAGIC).ok_or_else(|| invalid!("this is not a checkpoint of `quadrop train`"))?;
    let (&version, rest) = rest.split_first().ok_or_else(damaged)?;
    ensure!(
        (1..=VERSION).contains(&version),
        "this checkpoint has format version {version}, and quadrop reads versions 1 to {VERSION}"
    );
    let (body, crc) = rest.split_last_chunk().ok_or_else(damaged)?;
    if u32::from_le_bytes(*crc) != crc32fast::hash(&bytes[..bytes.len() - 4]) {
        return Err(damaged());
    }
    if version == 1 {
        return rmp_serde::from_slice(&v1::upgrade(body, format.v1, settings)?).map_err(|_| damaged());
    }
    let mut reader = rmp_serde::Deserializer::from_read_ref(body);
    let Header { settings: saved, state_version } =
        Header::deserialize(&mut reader).map_err(|_| damaged())?;
    settings.check_resumes(&saved)?;
    ensure!(
        state_version == format.state_version,
        "this checkpoint's state has version {state_version}, and quadrop reads version {}",
        format.state_version
    );
    T::deserialize(&mut reader).map_err(|_| damaged())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: Format = Format::first(None);

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Run {
        steps: u64,
        #[serde(with = "packed")]
        weights: Vec<f32>,
    }

    fn settings() -> Identity {
        Identity::new("td").with("seed", 0)
    }

    fn saved() -> Vec<u8> {
        to_bytes(FORMAT, &settings(), &Run { steps: 3, weights: vec![0.1; 1000] })
    }

    #[test]
    fn state_is_read_by_name_and_a_packed_weight_takes_four_bytes() {
        #[derive(Deserialize)]
        struct Reordered {
            #[serde(with = "packed")]
            weights: Vec<f32>,
            steps: u64,
        }
        let Reordered { weights, steps } = parse(&saved(), FORMAT, &settings()).unwrap();
        assert_eq!((steps, weights), (3, vec![0.1; 1000]));
        assert!(saved().len() < 4100);
    }

    #[test]
    fn another_run_is_refused_with_the_first_difference() {
        for (ours, cause) in [
            (Identity::new("ce").with("seed", 1), "the method td, and this run has the method ce;"),
            (Identity::new("td").with("seed", 1), "`seed` 0, and this run has `seed` 1;"),
            (Identity::new("td"), "`seed` 0, and this run has no `seed`;"),
            (
                settings().with("init_checksum", "0a"),
                "no `init`, and this run has `init` whose checksum is 0a;",
            ),
        ] {
            let message = parse::<Run>(&saved(), FORMAT, &ours).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn damage_and_newer_versions_are_named() {
        let refusal =
            |bytes: &[u8], format| parse::<Run>(bytes, format, &settings()).unwrap_err().to_string();
        let mut bytes = saved();
        assert!(refusal(&bytes[..200], FORMAT).contains("cut short"));
        assert!(refusal(&bytes, Format { state_version: 2, v1: None }).contains("state has version 1"));
        bytes[MAGIC.len()] = 3;
        assert!(refusal(&bytes, FORMAT).contains("format version 3"));
    }
}
