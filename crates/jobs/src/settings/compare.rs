//! The settings of `compare`.

use quadrop_base::error::Result;
use quadrop_base::keywords::settings;
use quadrop_base::text::shell_word;
use quadrop_run::Control;
use quadrop_run::settings::BudgetSettings;

use super::side::Sides;
use super::{PlayerSettings, Side};
use crate::{Comparison, Entrant, Verdict};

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
        let budget = self.budget.given()?;
        let (entrants, shared) = (self.entrants(sides, control)?, &self.player);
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

    fn entrants(&self, sides: &[Side], control: &Control) -> Result<Vec<Entrant>> {
        let Sides { shared, each } = self.player.of_sides(sides, None, control)?;
        let entrant = |(side, settings): (&Side, Option<PlayerSettings>)| match side {
            Side::Own(player) => Entrant::new(None, &shared.deal(control)?, player.clone()),
            Side::Text(text) => {
                let (deal, player) = side.blame(settings.unwrap_or_default().any_player(control))?;
                Entrant::new(Some(text), &deal, player)
            }
        };
        sides.iter().zip(each).map(entrant).collect()
    }
}
