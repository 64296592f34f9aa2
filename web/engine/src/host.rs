//! What passes between the library and the worker, other than results: settings, progress, warnings and errors.

use std::collections::BTreeMap;

use quadrop::settings::{Keywords, Options};
use quadrop::{Control, Error, Message};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = quadropHost)]
extern "C" {
    fn progress(share: f64, status: &str);
    pub fn warn(warning: &str);
}

/// Thrown when a network is needed that has not been supplied. The same call works once it has.
#[wasm_bindgen(getter_with_clone)]
pub struct Missing {
    pub file: String,
}

pub struct Failure(Error);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self(Error::Invalid(error.to_string()))
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> Self {
        match error {
            Error::Io { path, .. } if path.extension().is_some_and(|end| end == "safetensors") => {
                Missing { file: path.display().to_string() }.into()
            }
            error => JsError::new(&spelled(&error.message())).into(),
        }
    }
}

fn spelled(message: &Message) -> String {
    message.spelled(|setting| format!("“{}”", setting.replace('_', " ")))
}

pub fn control() -> Control<'static> {
    let control = Control::new().on_warning(|warning| warn(&spelled(&warning)));
    control.on_progress(|news| progress(news.share, &news.status.to_string()))
}

/// A setting whose word is empty is left out.
pub fn options<T: Options>(settings: &str) -> Result<T> {
    let words: BTreeMap<String, String> = serde_json::from_str(settings)?;
    let given = words.iter().filter(|(_, word)| !word.is_empty());
    Ok(T::from_keywords(given.fold(Keywords::default(), |all, (name, word)| all.with(name, word)))?)
}
