//! The library, translated for a web worker. Settings come in as JSON objects of words, and results go out as JSON.

mod analyse;
mod host;
mod play;
mod replay;
mod watch;

use std::collections::BTreeMap;

use quadrop::bench::{Bench, SIGNATURE};
use quadrop::live::{PIECE_COLOURS, TbpBot};
use quadrop::{Model, Piece};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::host::{Result, control, options};

/// The built-in players, the pieces' colours, and the signature of the native benchmark.
#[wasm_bindgen]
pub fn catalog() -> String {
    let colours: BTreeMap<_, _> = Piece::ALL.map(Piece::letter).into_iter().zip(PIECE_COLOURS).collect();
    json!({"models": Vec::from_iter(Model::builtin_names()), "colours": colours, "signature": SIGNATURE})
        .to_string()
}

/// Hands over the file that a [`host::Missing`] named.
#[wasm_bindgen]
pub fn supply(file: &str, bytes: &[u8]) -> Result<()> {
    Ok(Model::supply(file, bytes)?)
}

/// What `quadrop bench --json` prints.
#[wasm_bindgen]
pub fn bench(settings: &str) -> Result<String> {
    let report = options::<Bench>(settings)?.time(&control())?;
    Ok(json!(report).to_string())
}

/// A bot of the Tetris Bot Protocol.
#[wasm_bindgen]
pub struct Bot(TbpBot<'static>);

#[wasm_bindgen]
impl Bot {
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str) -> Result<Self> {
        Ok(Self(TbpBot::named(&options(settings)?, &control())?))
    }

    pub fn info() -> String {
        TbpBot::info().to_string()
    }

    pub fn answer(&mut self, message: &str) -> Result<Option<String>> {
        Ok(self.0.answer(message)?.map(|reply| reply.to_string()))
    }
}
