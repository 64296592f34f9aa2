//! The settings that a run must share with its checkpoint.

use std::fmt::Display;

use quadrop_base::error::{Result, Setting};
use quadrop_base::text::printable;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::mismatch;

/// Whatever decides a run, by name and as text. A name that ends in `_checksum` stands for a file's contents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity(Map<String, Value>);

impl Identity {
    pub fn new(method: &str) -> Self {
        Self(Map::new()).with("method", method)
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.0.insert(name.to_owned(), value.to_string().into());
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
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
