//! The settings of `estimate`.

use quadrop_base::error::Result;
use quadrop_base::keywords::settings;
use quadrop_engine::Player;
use quadrop_run::Control;
use quadrop_run::settings::BudgetSettings;

use super::PlayerSettings;
use crate::{AnyPlayer, Bins, Deal, Estimate, Estimator};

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
        if let Some((deal, player)) = self.player.other_player(control)? {
            return self.estimate(deal, &player, control);
        }
        let setup = self.player.setup(control)?;
        self.estimate(setup.deal(), &setup.bot(), control)
    }

    /// Like [`Self::run`], with a player of your own in place of a model. The player chooses its own preview.
    pub fn run_player(&self, player: &AnyPlayer, control: &Control) -> Result<Estimate> {
        self.estimate(self.player.deal_for_own_player(control)?, player, control)
    }

    fn estimate(
        &self,
        deal: Deal,
        player: &(impl Player + Clone + Send),
        control: &Control,
    ) -> Result<Estimate> {
        let mut estimator = Estimator::of(deal);
        (estimator.bins, estimator.copies, estimator.replicas) = (self.bins, self.copies, self.replicas);
        estimator.budget = self.budget.given()?;
        estimator.run_with(player, &self.player.machine.control(control))
    }
}
