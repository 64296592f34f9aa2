//! The settings of `compare`.

use super::{BudgetSettings, Keywords, MachineSettings, PlayerSettings};
use crate::error::{Place, Result, Setting, ensure, quote};
use crate::keywords::settings;
use crate::run::{Comparison, Control, Setup, Verdict};
use crate::text::shell_word;

settings! {
    /// A [`Comparison`] of two models.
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
        /// What the two sides share. It names no model.
        player: PlayerSettings,
    }
}

impl CompareSettings {
    /// Each side is a model, with any settings of its own after commas: `mlp,preview=0,beam=6,3`.
    pub fn run(&self, a: &str, b: &str, control: &Control) -> Result<Verdict> {
        ensure!(
            self.player.model.is_none(),
            "each side names its own model, so leave out {}",
            Setting("model")
        );
        let [first, second] = [a, b].map(|side| self.side(side, control).at(quote(side)));
        let (first, second) = (first?, second?);
        let mut comparison = Comparison::new(first.rules);
        (comparison.deals, comparison.budget) =
            ([first.deal(), second.deal()], self.budget.or(comparison.budget)?);
        let mut verdict =
            comparison.run_with(&first.bot(), &second.bot(), &self.player.machine.control(control))?;
        let keywords = self.player.portable().keywords().with("steps", verdict.steps);
        verdict.command =
            Some(keywords.command(&format!("quadrop compare {} {}", shell_word(a), shell_word(b))));
        Ok(verdict)
    }

    fn side(&self, text: &str, control: &Control) -> Result<Setup> {
        // A comma that no `name=` follows belongs to the value before it, as in `beam=6,3`.
        let mut parts = vec!["model=".to_owned()];
        for (i, part) in text.split(',').enumerate() {
            match parts.last_mut().filter(|_| i == 0 || !(part.contains('=') || part.starts_with("no-"))) {
                Some(last) => last.extend([if i == 0 { "" } else { "," }, part]),
                None => parts.push(part.trim().to_owned()),
            }
        }
        let mut keywords = Keywords::default();
        for part in &parts {
            let (name, value) = part.split_once('=').unzip();
            keywords.push(name.unwrap_or(part), value.into_iter().map(Into::into).collect());
        }
        let own = PlayerSettings::from_keywords(keywords)?;
        let [threads, backend] = ["threads", "backend"].map(Setting);
        ensure!(
            own.machine == MachineSettings::default(),
            "{threads} and {backend} are for both sides at once"
        );
        own.over(&self.player).setup(control)
    }
}
