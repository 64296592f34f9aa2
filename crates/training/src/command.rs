//! The command that repeats a run. Model files hold it, so its spelling decides their bytes.

use std::fmt::{self, Display};

use quadrop_base::keywords::Keywords;
use quadrop_base::text::shell_word;

#[derive(Clone, Debug)]
pub struct Command(String);

impl Command {
    pub fn new(start: impl Into<String>) -> Self {
        Self(start.into())
    }

    /// Adds a setting whose value is a number, a list of them or a choice, and so needs no quoting.
    pub fn with(self, name: &str, value: impl Display) -> Self {
        Self(format!("{self} {} {value}", Keywords::flag(name)))
    }

    pub fn with_some(self, name: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |command, value| command.with(name, value))
    }

    /// Adds a setting whose values are a user's own text, if there are any.
    pub fn with_text(self, name: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        let words: Vec<_> = values.into_iter().map(|value| shell_word(&value.to_string())).collect();
        self.with_some(name, (!words.is_empty()).then(|| words.join(" ")))
    }
}

impl Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
