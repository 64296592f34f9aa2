//! The settings that choose a game.

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::{Seed, options};
use quadrop_game::{Randomizer, Rules};

options! {
    /// The rules and the pieces.
    pub struct GameSettings {
        /// classic, reference, guideline or tetrio [default: classic]
        rules: Option<String>,
        /// Rows on the board, from 4 to 24; under guideline and tetrio rules the visible ones, up to 20 [default: 20]
        height: Option<usize>,
        /// Guideline or tetrio rules without hold
        no_hold: bool,
        /// Guideline or tetrio rules without moves that end beneath an overhang
        no_tucks: bool,
        /// uniform, bag, java, or letters in the pieces' proportions, such as sz or SSZZI [default: uniform, or bag
        /// under guideline and tetrio rules]
        randomizer: Option<Randomizer> = "NAME|LETTERS",
        /// Fixes every random choice [default: 0]
        seed: Option<Seed>,
    }
}

impl GameSettings {
    /// The settings that give these rules.
    pub fn of(rules: Rules) -> Self {
        let lacks = |has: bool| rules.offers_hold_and_tucks() && !has;
        let named = Self::default().rules(rules.name()).height(rules.height());
        named.no_hold(lacks(rules.has_hold())).no_tucks(lacks(rules.has_tucks()))
    }

    /// The rules, with this name and height where the settings give none.
    pub fn rules_or(&self, name: &str, height: Option<usize>) -> Result<Rules> {
        let rules = Rules::named(self.rules.as_deref().unwrap_or(name), self.height.or(height))?;
        ensure!(
            rules.offers_hold_and_tucks() || !(self.no_hold || self.no_tucks),
            "{} and {} are for guideline rules or tetrio rules",
            Setting("no_hold"),
            Setting("no_tucks")
        );
        Ok(rules.allowing(!self.no_hold, !self.no_tucks))
    }
}
