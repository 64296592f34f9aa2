//! The settings of `estimate`.

use super::{BudgetSettings, PlayerSettings};
use crate::error::Result;
use crate::keywords::settings;
use crate::run::{Bins, Control, Estimate, Estimator};

settings! {
    /// An [`Estimator`], and the model that it measures.
    ///
    /// ```
    /// use quadrop::settings::{EstimateSettings, Keywords};
    ///
    /// let keywords = Keywords::default().with("model", "lee").with("preset", "greedy").with("steps", 20);
    /// assert_eq!(EstimateSettings::from_keywords(keywords)?.run(&quadrop::Control::new())?.steps, 20);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct EstimateSettings {
        /// How long to work.
        budget: BudgetSettings,
        /// What to sort the copies by.
        bins: Option<Bins>,
        /// Copies of the game in each bin.
        copies: Option<usize>,
        /// Independent ensembles, whose spread gives the interval.
        replicas: Option<usize>,
        /// The player and its game.
        player: PlayerSettings,
    }
}

impl EstimateSettings {
    /// Works until the budget is spent or a stop is requested.
    pub fn run(&self, control: &Control) -> Result<Estimate> {
        let setup = self.player.setup(control)?;
        let mut estimator = Estimator::of(setup.deal());
        (estimator.bins, estimator.copies, estimator.replicas) = (self.bins, self.copies, self.replicas);
        estimator.budget = self.budget.or(estimator.budget)?;
        estimator.run_with(&setup.bot(), &self.player.machine.control(control))
    }
}
