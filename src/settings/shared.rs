//! The settings that most jobs have.

use std::ffi::OsString;

use crate::error::{Result, Setting, ensure, invalid, quote};
use crate::game::{Piece, Randomizer, Rules, Seed};
use crate::keywords::{Word, numbers, settings, words};
use crate::run::{Budget, Control};
use crate::search::Beam;
use crate::simd::Backend;

words! {
    Beam: str::parse,
    Backend: str::parse,
    Randomizer: str::parse,
    Piece: |text: &str| text.trim().parse::<char>().map_err(|_| invalid!("{} is not one piece", quote(text)))?.try_into(),
}

impl Word for Seed {
    fn parse(text: &str) -> Result<Self> {
        numbers::seed(text).map(Self)
    }

    fn word(&self) -> OsString {
        self.0.word()
    }
}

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
    pub(crate) fn rules_or(&self, name: &str, height: Option<usize>) -> Result<Rules> {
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

settings! {
    /// Where a job runs. Neither setting changes a move.
    ///
    /// ```
    /// let mut machine = quadrop::settings::MachineSettings::default();
    /// machine.backend = Some("scalar".parse()?);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct MachineSettings {
        /// Threads to use.
        threads: Option<usize>,
        /// The instruction set.
        backend: Option<Backend>,
    }
}

impl MachineSettings {
    /// `control`, with these threads if any are given.
    pub(crate) fn control<'a>(&self, control: &Control<'a>) -> Control<'a> {
        self.threads.into_iter().fold(control.clone(), Control::threads)
    }
}

settings! {
    /// How much work a job does. Give one of the two at most.
    ///
    /// ```
    /// let mut budget = quadrop::settings::BudgetSettings::default();
    /// budget.steps = Some(500);
    /// ```
    pub struct BudgetSettings {
        /// Work for this long.
        seconds: Option<f64>,
        /// Work for this many steps, which repeats exactly.
        steps: Option<u64>,
    }
}

impl BudgetSettings {
    pub(crate) fn or(&self, default: Budget) -> Result<Budget> {
        Ok(self.given()?.unwrap_or(default))
    }

    pub(super) fn given(&self) -> Result<Option<Budget>> {
        exclusive(("seconds", self.seconds.is_some()), ("steps", self.steps.is_some()))?;
        Ok(self.steps.map(Budget::Steps).or(self.seconds.map(Budget::Seconds)))
    }
}

/// Refuses two settings that are both given.
pub(super) fn exclusive((one, has_one): (&str, bool), (other, has_other): (&str, bool)) -> Result<()> {
    ensure!(!(has_one && has_other), "{} cannot be used with {}", Setting(one), Setting(other));
    Ok(())
}
