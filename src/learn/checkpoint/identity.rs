//! The settings that a run must share with its checkpoint.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::mismatch;
use crate::error::{Result, Setting};
use crate::game::Rules;
use crate::learn::comma_separated;
use crate::text::printable;

/// Whatever decides a run, by name and as text. A name that ends in `_checksum` stands for a file's contents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Identity(Map<String, Value>);

impl Identity {
    pub(crate) fn new(method: &str) -> Self {
        Self(Map::new()).with("method", method)
    }

    pub(crate) fn with(mut self, name: &str, value: impl Display) -> Self {
        self.0.insert(name.to_owned(), value.to_string().into());
        self
    }

    pub(crate) fn with_some(self, name: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |identity, value| identity.with(name, value))
    }

    pub(in crate::learn) fn with_layers(self, sizes: &[usize]) -> Self {
        self.with_some("layers", (!sizes.is_empty()).then(|| comma_separated(sizes)))
    }

    pub(in crate::learn) fn with_rules(self, rules: Rules) -> Self {
        let lacks = |has: bool| (rules.offers_hold_and_tucks() && !has).then_some("");
        self.with("rules", rules.name())
            .with("height", rules.height())
            .with_some("no_hold", lacks(rules.has_hold()))
            .with_some("no_tucks", lacks(rules.has_tucks()))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// Refuses the settings of another run.
    pub(super) fn check_resumes(&self, saved: &Self) -> Result<()> {
        match self.0.keys().chain(saved.0.keys()).find(|name| self.get(name) != saved.get(name)) {
            Some(name) => Err(mismatch(&saved.describe(name), &self.describe(name))),
            None => Ok(()),
        }
    }

    fn describe(&self, name: &str) -> String {
        let file = name.strip_suffix("_checksum");
        let setting = Setting(file.unwrap_or(name));
        printable(&match self.get(name) {
            None => format!("no {setting}"),
            Some("") => setting.to_string(),
            Some(method) if name == "method" => format!("the method {method}"),
            Some(checksum) if file.is_some() => format!("{setting} whose checksum is {checksum}"),
            Some(value) => format!("{setting} {value}"),
        })
    }
}
