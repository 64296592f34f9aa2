//! The values that a setting can have.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Arity;
use super::numbers::{count, size};
use crate::Seed;
use crate::error::{Result, invalid, quote};

/// A value that is typed as one word.
pub trait Word: Sized {
    /// What stands for it in a help text.
    const NAME: &'static str = "NAME";
    const ARITY: Arity = Arity::One;

    /// The values that it can have, each with a line about it, if they are few.
    fn choices() -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    fn parse(text: &str) -> Result<Self>;

    fn word(&self) -> OsString;

    fn read(word: &OsStr) -> Result<Self> {
        Self::parse(
            word.to_str().ok_or_else(|| invalid!("{} is not Unicode", quote(&word.to_string_lossy())))?,
        )
    }
}

/// Makes a [`Word`] of each type that displays as it is typed, given its parser.
#[macro_export]
macro_rules! words {
    ($($type:ty $(as $name:literal)?: $parse:expr,)*) => {$(
        impl $crate::keywords::Word for $type {
            $(const NAME: &'static str = $name;)?

            fn parse(text: &str) -> $crate::error::Result<Self> {
                $parse(text)
            }

            fn word(&self) -> std::ffi::OsString {
                self.to_string().into()
            }
        }
    )*};
}
pub use crate::words;

words! {
    u64 as "N": count,
    usize as "N": size,
    f64 as "X": |text: &str| text.trim().parse().map_err(|_| invalid!("{} is not a number", quote(text))),
    String: |text: &str| Ok(text.to_owned()),
}

/// Counts that are typed with commas between them.
pub type Counts = Vec<u64>;

impl Word for Counts {
    const NAME: &'static str = "N,N...";

    fn parse(text: &str) -> Result<Self> {
        text.split(',').map(count).collect()
    }

    fn word(&self) -> OsString {
        self.iter().map(u64::to_string).collect::<Vec<_>>().join(",").into()
    }
}

impl Word for PathBuf {
    const NAME: &'static str = "FILE";

    fn parse(text: &str) -> Result<Self> {
        Ok(text.into())
    }

    fn word(&self) -> OsString {
        self.into()
    }

    fn read(word: &OsStr) -> Result<Self> {
        Ok(word.into())
    }
}

impl Word for Seed {
    const NAME: &'static str = "N";

    fn parse(text: &str) -> Result<Self> {
        super::numbers::seed(text).map(Self)
    }

    fn word(&self) -> OsString {
        self.0.word()
    }
}

/// A word of a command. A path need not be Unicode.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Text {
    Unicode(String),
    #[cfg_attr(not(any(unix, windows)), serde(skip))]
    Raw(OsString),
}

impl Text {
    pub fn new(word: impl Into<OsString>) -> Self {
        word.into().into_string().map_or_else(Self::Raw, Self::Unicode)
    }

    pub fn word(&self) -> OsString {
        match self {
            Self::Unicode(text) => text.into(),
            Self::Raw(word) => word.clone(),
        }
    }
}
