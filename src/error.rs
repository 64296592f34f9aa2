//! The crate's one error type.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a request was refused. The message names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value, a setting or the contents of a file made no sense.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
}

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Builds an [`Error::Invalid`] from a format string.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// Returns an [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::invalid!($($message)*));
        }
    };
}

pub(crate) use {ensure, invalid};

/// Says where an error happened.
pub(crate) trait Place<T>: Sized {
    /// Puts `place` in front of the message.
    fn at(self, place: impl Display) -> Result<T>;

    fn on_line(self, line: usize) -> Result<T> {
        self.at(format_args!("line {line}"))
    }

    fn in_file(self, path: &Path) -> Result<T> {
        self.at(path.display())
    }
}

impl<T> Place<T> for Result<T> {
    fn at(self, place: impl Display) -> Self {
        self.map_err(|error| match error {
            Error::Invalid(cause) if cause.starts_with("line ") => invalid!("{place}, {cause}"),
            Error::Invalid(cause) => invalid!("{place}: {cause}"),
            other => other,
        })
    }
}

/// Names the file behind an I/O error.
pub(crate) fn io_error(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}

/// Quotes a user's text for a message: shortened, and with control characters escaped.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = text.chars().take(LONGEST).flat_map(char::escape_debug).collect();
    let rest = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{shown}{rest}`")
}
