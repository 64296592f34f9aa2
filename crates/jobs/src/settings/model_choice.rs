//! A model as a setting.

use std::ffi::OsString;
use std::path::Path;

use quadrop_base::container::Title;
use quadrop_base::error::{Place, Result, quote};
use quadrop_base::keywords::Word;
use quadrop_model::Model;
use quadrop_run::Control;

/// A built-in model's name, a model's file, or a model that is already loaded.
#[derive(Clone, Debug)]
pub enum ModelChoice {
    /// It is found when a job starts.
    Named(String),
    /// It goes by its own name.
    Loaded(Model),
}

impl ModelChoice {
    /// What a command would call it.
    pub fn name(&self) -> &str {
        match self {
            Self::Named(name) => name,
            Self::Loaded(model) => model.name(),
        }
    }

    /// The model, with a warning for whatever its file held that was skipped.
    pub fn load(&self, control: &Control) -> Result<Model> {
        let name = match self {
            Self::Loaded(model) => return Ok(model.clone()),
            Self::Named(name) => name,
        };
        if !Path::new(name).exists() && ["dqn", "heuristic", "random"].contains(&&*name.to_lowercase()) {
            return Err(Title::Twenty48.misplaced()).at(quote(name));
        } else if Path::new(name).is_file() && Model::is_builtin(name) {
            control.warn(format_args!("{name} is the built-in model; for the file, write ./{name}"));
        }
        Model::find(name).inspect(|model| model.warnings().iter().for_each(|warning| control.warn(warning)))
    }
}

impl From<Model> for ModelChoice {
    fn from(model: Model) -> Self {
        Self::Loaded(model)
    }
}

impl From<&str> for ModelChoice {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}

impl Word for ModelChoice {
    const NAME: &'static str = "NAME|FILE";

    fn parse(text: &str) -> Result<Self> {
        Ok(text.into())
    }

    fn word(&self) -> OsString {
        self.name().into()
    }
}
