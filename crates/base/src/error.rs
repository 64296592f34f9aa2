//! The crate's one error type.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Why a request was refused. The message names the place and the cause.
///
/// ```
/// let error = quadrop::Rules::classic(99).unwrap_err();
/// assert_eq!(error.to_string(), "the height must be from 4 to 24, not 99");
/// ```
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
    /// A setting of a job made no sense, alone or beside another. The message names it.
    #[error("{0}")]
    Setting(Message),
}

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[doc(hidden)]
    pub fn from_text(text: String) -> Self {
        if text.contains(MARK) { Self::Setting(Message(text)) } else { Self::Invalid(text) }
    }

    /// The message, whichever kind of error this is.
    pub fn message(&self) -> Message {
        match self {
            Self::Setting(message) => message.clone(),
            other => Message(other.to_string()),
        }
    }
}

/// An error or a warning that may name settings, which each front end spells its own way.
///
/// ```
/// use quadrop::{Bot, Estimator, Model, Rules};
///
/// let bot = Bot::new(Model::builtin("dt20")?);
/// let message = Estimator::new(Rules::default()).replicas(1).run(&bot).unwrap_err().message();
/// assert_eq!(message.to_string(), "`replicas` must be from 2 to 256, not 1");
/// assert_eq!(message.spelled(str::to_uppercase), "REPLICAS must be from 2 to 256, not 1");
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message(#[doc(hidden)] pub String);

/// Stands on both sides of a setting's name. Unicode keeps this code point for a program's own use.
const MARK: char = '\u{fdd0}';

/// The name of a setting, in snake case, for the text of a [`Message`].
pub struct Setting<'a>(pub &'a str);

impl Display for Setting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{MARK}{}{MARK}", self.0)
    }
}

impl Message {
    /// The text, with `spell` writing the name of each setting. It is given names in snake case.
    pub fn spelled(&self, spell: impl Fn(&str) -> String) -> String {
        let parts = self.0.split(MARK).zip([false, true].into_iter().cycle());
        parts.map(|(part, is_name)| if is_name { spell(part) } else { part.to_owned() }).collect()
    }
}

/// Names stand in backticks.
impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(|name| format!("`{name}`")))
    }
}

/// Builds an [`Error::Invalid`] from a format string, or an [`Error::Setting`] if that holds a [`Setting`].
#[macro_export]
macro_rules! invalid {
    ($($message:tt)*) => { $crate::error::Error::from_text(format!($($message)*)) };
}

/// Returns that error unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::invalid!($($message)*));
        }
    };
}

pub use crate::{ensure, invalid};

/// Refuses a setting that is outside its range.
pub fn check_range<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    ensure!(range.contains(&value), "{} must be from {least} to {most}, not {value}", Setting(name));
    Ok(())
}

/// Refuses a setting that is not a finite number above zero.
pub fn check_positive(name: &str, value: f64) -> Result<()> {
    ensure!(value.is_finite() && value > 0.0, "{} must be a number above 0, not {value}", Setting(name));
    Ok(())
}

/// Says where an error happened.
pub trait Place<T>: Sized {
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
            Error::Invalid(cause) | Error::Setting(Message(cause)) => invalid!("{place}: {cause}"),
            other => other,
        })
    }
}

/// Names the file behind an I/O error.
pub fn io_error(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}

/// Quotes a user's text for a message: shortened, and with control characters escaped.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = text.chars().take(LONGEST).flat_map(char::escape_debug).collect();
    let rest = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{shown}{rest}`")
}
