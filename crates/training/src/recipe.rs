//! What decides a run, spelled for a shell and for a checkpoint.

use std::fmt::Display;

use quadrop_base::keywords::Keywords;
use quadrop_base::text::shell_word;

use crate::checkpoint::Identity;

/// The command that repeats a run, and the settings that its checkpoint must share. A model's file holds the
/// command, so the order of the flags decides its bytes.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(crate) command: String,
    pub(crate) identity: Identity,
}

impl Recipe {
    pub fn new(program: &str, method: &str) -> Self {
        Self { command: format!("{program} {method}"), identity: Identity::new(method) }
    }

    /// Adds a setting to both. Its value is a number, a list of them or a choice, and so needs no quotes.
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.command += format!(" {} {value}", Keywords::flag(name)).trim_end();
        self.fact(name, value)
    }

    pub fn with_some(self, name: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |recipe, value| recipe.with(name, value))
    }

    pub fn with_all(self, keywords: &Keywords) -> Self {
        texts(keywords).fold(self, |recipe, (name, text)| recipe.with(name, text))
    }

    /// Adds settings to the command alone, as they were typed. A file's name says nothing of what it holds.
    pub fn typed(mut self, keywords: &Keywords) -> Self {
        for (name, words) in keywords.entries() {
            let words = words.iter().map(|word| shell_word(&word.to_string_lossy()));
            self.command
                .extend([Keywords::flag(name)].into_iter().chain(words).map(|word| format!(" {word}")));
        }
        self
    }

    /// Adds to the checkpoint's settings alone.
    pub fn fact(self, name: &str, value: impl Display) -> Self {
        Self { identity: self.identity.with(name, value), ..self }
    }

    pub fn fact_if(self, name: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |recipe, value| recipe.fact(name, value))
    }

    pub fn facts(self, keywords: &Keywords) -> Self {
        texts(keywords).fold(self, |recipe, (name, text)| recipe.fact(name, text))
    }
}

fn texts(keywords: &Keywords) -> impl Iterator<Item = (&str, String)> {
    let entries = keywords.entries().iter();
    entries.map(|(name, words)| (name.as_str(), words.join(",".as_ref()).to_string_lossy().into_owned()))
}

/// A list as a setting takes it.
pub fn comma_separated(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}
