//! Settings as text. A shell's flags and Python's keywords both arrive as words, which may be paths that are not
//! Unicode, and a result spells its settings as a command that repeats it.

mod declare;
pub(crate) mod numbers;
mod word;

use std::ffi::OsString;
use std::fmt::Display;

pub(crate) use declare::{Choice, Field, choices, settings};
pub(crate) use word::{Word, words};

use crate::error::{Result, invalid, quote};
use crate::text::shell_word;

/// Named values as a user types them, in order. Each of the [`settings`](crate::settings) reads them.
///
/// ```
/// use quadrop::settings::{Keywords, PlaySettings};
///
/// let keywords = Keywords::default().with("max_pieces", "1M").with("preset", "Greedy");
/// assert_eq!(PlaySettings::from_keywords(keywords)?.max_pieces, Some(1_000_000));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keywords(Vec<(String, Vec<OsString>)>);

impl Keywords {
    /// Adds a setting with one value.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.push(name, vec![value.to_string().into()]);
        self
    }

    /// Adds a setting with a list of values. With none it is a switch, and is turned on. A name may have hyphens
    /// for its underscores.
    pub fn push(&mut self, name: &str, words: Vec<OsString>) {
        self.0.push((name.replace('-', "_"), words));
    }

    /// These settings, and then those.
    #[must_use]
    pub(crate) fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Each setting's name and words.
    pub(crate) fn entries(&self) -> &[(String, Vec<OsString>)] {
        &self.0
    }

    fn take(&mut self, name: &str) -> Option<Vec<OsString>> {
        let place = self.0.iter().position(|(own, _)| own == name)?;
        Some(self.0.remove(place).1)
    }

    /// Reads settings that must use up every keyword.
    pub(crate) fn read<T: Field>(self) -> Result<T> {
        let mut left = self.clone();
        let settings = T::take("", &mut left)?;
        match left.0.first() {
            Some((name, _)) if self.0.iter().filter(|other| other.0 == *name).count() > 1 => {
                Err(invalid!("{} is given twice", quote(name)))
            }
            Some((name, _)) => Err(invalid!("there is no setting called {} here", quote(name))),
            None => Ok(settings),
        }
    }

    /// A line for a shell: `start`, such as `quadrop estimate`, and then these settings.
    pub(crate) fn command(&self, start: &str) -> String {
        let mut command = start.to_owned();
        for (name, words) in &self.0 {
            command += &format!(" {}", Self::flag(name));
            for word in words.iter().map(|word| word.to_string_lossy()) {
                let is_numbers = !word.is_empty() && word.chars().all(|c| c.is_ascii_digit() || c == ',');
                command += &format!(" {}", if is_numbers { word.into_owned() } else { shell_word(&word) });
            }
        }
        command
    }

    /// How a shell spells a setting.
    pub(crate) fn flag(name: &str) -> String {
        format!("--{}", name.replace('_', "-"))
    }
}
