//! The values that a setting can have.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::numbers::{count, size};
use crate::error::{Result, invalid, quote};

/// A value that is typed as one word.
pub(crate) trait Word: Sized {
    fn parse(text: &str) -> Result<Self>;

    fn word(&self) -> OsString;

    fn read(word: &OsStr) -> Result<Self> {
        Self::parse(
            word.to_str().ok_or_else(|| invalid!("{} is not Unicode", quote(&word.to_string_lossy())))?,
        )
    }
}

/// Makes a [`Word`] of each type that displays as it is typed, given its parser.
macro_rules! words {
    ($($type:ty: $parse:expr,)*) => {$(
        impl $crate::keywords::Word for $type {
            fn parse(text: &str) -> $crate::Result<Self> {
                $parse(text)
            }

            fn word(&self) -> std::ffi::OsString {
                self.to_string().into()
            }
        }
    )*};
}
pub(crate) use words;

words! {
    u64: count,
    usize: size,
    f64: |text: &str| text.trim().parse().map_err(|_| invalid!("{} is not a number", quote(text))),
    String: |text: &str| Ok(text.to_owned()),
}

impl Word for Vec<u64> {
    fn parse(text: &str) -> Result<Self> {
        text.split(',').map(count).collect()
    }

    fn word(&self) -> OsString {
        self.iter().map(u64::to_string).collect::<Vec<_>>().join(",").into()
    }
}

impl Word for PathBuf {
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
