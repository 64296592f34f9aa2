//! Settings as text. A shell's flags and Python's keywords both arrive as words, which may be paths that are not
//! Unicode, and a result spells its settings as a command that repeats it.

mod choice;
pub mod numbers;
pub mod options;
mod word;

use std::ffi::OsString;
use std::fmt::Display;

pub use choice::{Choice, choices};
pub use options::{Arity, Flag, Options};
use serde_json::{Map, Value, json};
pub use word::{Counts, Text, Word, words};

use crate::error::{Place, Result, Setting, ensure, invalid, quote};
use crate::text::shell_word;

/// Named values as a user types them, in order. Every job's [`Options`] reads them.
///
/// ```
/// use quadrop::settings::{Keywords, Options};
///
/// let keywords = Keywords::default().with("max_pieces", "1M").with("preset", "Greedy");
/// assert_eq!(quadrop::Batch::from_keywords(keywords)?.max_pieces, Some(quadrop::Limit::pieces(1_000_000)));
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
    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Whether this setting is given.
    pub fn has(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    /// The names of the settings.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|entry| entry.0.as_str())
    }

    /// Only the settings whose names pass this test.
    #[must_use]
    pub fn keeping(mut self, mut keeps: impl FnMut(&str) -> bool) -> Self {
        self.0.retain(|entry| keeps(&entry.0));
        self
    }

    /// Each setting's name and words.
    pub fn entries(&self) -> &[(String, Vec<OsString>)] {
        &self.0
    }

    fn from_json(words: Value) -> Self {
        let words: Map<String, Value> = serde_json::from_value(words).expect("options are an object");
        let read = |words| serde_json::from_value::<Vec<Text>>(words).expect("each is a list of words");
        Self(
            words
                .into_iter()
                .map(|(name, words)| (name, read(words).iter().map(Text::word).collect()))
                .collect(),
        )
    }

    fn read_options<T: Options>(&self) -> Result<T> {
        let (flags, mut all) = (T::flags(), Map::new());
        for (name, words) in &self.0 {
            ensure!(
                flags.iter().any(|flag| flag.name == name),
                "there is no setting called {} here",
                quote(name)
            );
            let words = json!(Vec::from_iter(words.iter().map(Text::new)));
            ensure!(all.insert(name.clone(), words).is_none(), "{} is given twice", quote(name));
        }
        let read = |words| serde_json::from_value::<T>(words).map_err(|error| invalid!("{error}"));
        // serde does not say which field it refused, so each is then tried alone.
        read(all.clone().into()).or_else(|error| {
            all.into_iter()
                .try_for_each(|(name, words)| read(json!({&name: words})).map(drop).at(Setting(&name)))?;
            Err(error)
        })
    }

    /// A line for a shell: `start`, such as `quadrop estimate`, and then these settings.
    pub fn command(&self, start: &str) -> String {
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
    pub fn flag(name: &str) -> String {
        format!("--{}", name.replace('_', "-"))
    }
}
