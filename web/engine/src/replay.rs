//! A recording that a visitor has opened.

use quadrop::Review;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::host::{Result, control};

#[wasm_bindgen]
pub struct Replay(quadrop::live::Replay);

#[wasm_bindgen]
impl Replay {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(Self(quadrop::live::Replay::new(name, bytes)?))
    }

    /// A game's number is text, since a script's numbers have only 53 bits.
    pub fn about(&self) -> String {
        let (replay, rules) = (&self.0, self.0.rules());
        let game = |(game, pieces): (u64, u64)| json!({"game": game.to_string(), "pieces": pieces});
        json!({
            "players": replay.players(),
            "rules": rules.name(),
            "rows": rules.height(),
            "cut": replay.is_cut(),
            "games": Vec::from_iter(replay.lengths().into_iter().map(game)),
        })
        .to_string()
    }

    pub fn views(&mut self, game: u64, pieces: u64) -> Result<String> {
        Ok(json!(self.0.views(game, pieces)?).to_string())
    }

    /// The page that `quadrop review --html` writes.
    pub fn review(&self) -> Result<Option<String>> {
        Ok(Review::default().page(&self.0, &control())?)
    }
}
