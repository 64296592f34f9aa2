//! The settings of `compare`.

use super::{BudgetSettings, PlayerSettings, Side};
use crate::error::{Place, Result, Setting, ensure, quote};
use crate::keywords::settings;
use crate::run::{AnyPlayer, Comparison, Control, Entrant, Verdict};
use crate::text::shell_word;

settings! {
    /// A [`Comparison`] of two players or more.
    ///
    /// ```
    /// use quadrop::settings::{CompareSettings, Keywords};
    ///
    /// let keywords = Keywords::default().with("preset", "greedy").with("height", 5).with("steps", 2);
    /// let verdict = CompareSettings::from_keywords(keywords)?.run("dt10,preview=1", "dt10", &quadrop::Control::new())?;
    /// assert!(verdict.ratio.unwrap().0 > 1.0);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct CompareSettings {
        /// How long to work.
        budget: BudgetSettings,
        /// What the sides share. It names no player, and its search is for the models alone.
        player: PlayerSettings,
    }
}

impl CompareSettings {
    /// Compares two sides that are [text](Side::Text).
    pub fn run(&self, a: &str, b: &str, control: &Control) -> Result<Verdict> {
        self.run_all(&[a, b].map(|text| Side::Text(text.to_owned())), control)
    }

    /// Ranks two sides or more.
    pub fn run_all(&self, sides: &[Side], control: &Control) -> Result<Verdict> {
        let shared = &self.player;
        ensure!(shared.model.is_none(), "each side names its own model, so leave out {}", Setting("model"));
        let budget = self.budget.given()?;
        let entrant = |side: &Side| match side {
            Side::Text(text) => Self::entrant(text, shared, control).at(quote(text)),
            Side::Own(player) => Entrant::new(None, &shared.deal(control)?, player.clone()),
        };
        let entrants = sides.iter().map(entrant).collect::<Result<Vec<_>>>()?;
        let word = |(side, entrant): (&Side, &Entrant)| match side {
            Side::Text(text) if entrant.is_model() => Some(shell_word(text)),
            _ => None,
        };
        let words: Option<Vec<_>> = sides.iter().zip(&entrants).map(word).collect();
        let mut verdict = Comparison::rank(entrants, budget, &shared.machine.control(control))?;
        let keywords = shared.portable().keywords().with("steps", verdict.steps);
        let start =
            words.filter(|_| verdict.steps > 0).map(|words| format!("quadrop compare {}", words.join(" ")));
        verdict.command = start.map(|start| keywords.command(&start));
        Ok(verdict)
    }

    fn entrant(text: &str, shared: &PlayerSettings, control: &Control) -> Result<Entrant> {
        let setup = PlayerSettings::of_side(text)?.over(shared).setup(control)?;
        Entrant::new(Some(text), &setup.deal(), AnyPlayer::new(setup.bot()))
    }
}
