//! The settings that most jobs have.

use quadrop_base::Seed;
use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::{Word, settings};
use quadrop_game::Rules;

settings! {
    /// The rules and the seed.
    ///
    /// ```
    /// use quadrop::settings::{GameSettings, Keywords};
    ///
    /// assert_eq!(GameSettings::from_keywords(Keywords::default().with("height", 10))?.height, Some(10));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct GameSettings {
        /// `classic`, `reference` or `guideline`.
        rules: Option<String>,
        /// Rows on the board, or under guideline rules the visible ones.
        height: Option<usize>,
        /// Guideline rules without hold.
        no_hold: bool,
        /// Guideline rules without moves that end beneath an overhang.
        no_tucks: bool,
        /// Fixes every random choice.
        seed: Option<Seed>,
    }
}

impl GameSettings {
    /// The rules, with this name and height where the settings give none.
    pub fn rules_or(&self, name: &str, height: Option<usize>) -> Result<Rules> {
        let rules = Rules::named(self.rules.as_deref().unwrap_or(name), self.height.or(height))?;
        ensure!(
            rules.offers_hold_and_tucks() || !(self.no_hold || self.no_tucks),
            "{} and {} are for guideline rules",
            Setting("no_hold"),
            Setting("no_tucks")
        );
        Ok(rules.allowing(!self.no_hold, !self.no_tucks))
    }
}
