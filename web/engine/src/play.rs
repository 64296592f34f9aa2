//! A visitor's own game. Times are the seconds of play so far.

use quadrop::game::Key;
use quadrop::live::{Decision, Live};
use quadrop::settings::Side;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::analyse::picture;
use crate::host::{Result, control, options};

/// How many of the costliest moves are shown.
const SHOWN: usize = 6;

#[wasm_bindgen]
pub struct Play {
    live: Live,
    record: Vec<u8>,
}

#[wasm_bindgen]
impl Play {
    /// With an `opponent`, written as for `quadrop versus`, it is a match.
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str, handling: &str, opponent: Option<String>, pps: f64) -> Result<Self> {
        let (settings, handling, control) = (&options(settings)?, &options(handling)?, &control());
        let live = match opponent {
            Some(side) => Live::against(Side::Text(side), pps, settings, handling, control),
            None => Live::alone(settings, handling, control),
        }?;
        Ok(Self { record: live.start_of_record(), live })
    }

    pub fn key(&mut self, name: &str, is_down: bool, now: f64) -> Result<()> {
        let key: Key = serde_json::from_value(name.into())?;
        match is_down {
            true => self.live.press(key, now)?,
            false => self.live.release(key, now),
        }
        Ok(())
    }

    pub fn tick(&mut self, now: f64) -> Result<()> {
        Ok(self.live.tick(now)?)
    }

    pub fn think(&mut self) -> Result<()> {
        Ok(self.live.think()?)
    }

    pub fn view(&self, shows_hint: bool) -> String {
        let live = &self.live;
        json!({"views": live.views(shows_hint), "perfect": live.perfect_clear().len(), "over": live.is_over()}).to_string()
    }

    /// Ends the game, and says how it went.
    pub fn leave(&mut self) -> String {
        self.live.leave();
        let shown = |Decision { number, board, played, best, rank, cost, .. }: &Decision| {
            let [played, best] = [*played, *best].map(|placement| picture(board, placement));
            json!({"number": number, "rank": rank, "cost": cost, "played": played, "best": best})
        };
        let (moves, mistakes) = (self.live.decisions().len(), self.live.mistakes());
        let (best, worst) =
            (moves - mistakes.len(), Vec::from_iter(mistakes.into_iter().take(SHOWN).map(shown)));
        json!({"result": self.live.result(), "moves": moves, "best": best, "mistakes": worst}).to_string()
    }

    /// A file that the command opens.
    pub fn recording(&mut self) -> Vec<u8> {
        self.record.extend(self.live.take_record());
        self.record.clone()
    }
}
