//! A player's settings as a teacher.

use quadrop_base::error::Result;
use quadrop_jobs::settings::Settings;
use quadrop_run::Control;

use crate::Labeller;

impl Labeller {
    /// This model, search and back end, for labelling boards whose unknown pieces come from this randomizer.
    ///
    /// ```
    /// use quadrop::settings::{Keywords, Settings};
    ///
    /// let settings = Settings::from_keywords(Keywords::default().with("model", "dt20"))?;
    /// assert_eq!(quadrop::arrays::Labeller::of(&settings, &quadrop::Control::new())?.model().name(), "dt20");
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn of(settings: &Settings, control: &Control) -> Result<Labeller> {
        let (setup, _) = settings.resolve(None, control)?;
        let mut labeller = Labeller::new(setup.player.model.unwrap(), setup.player.lookahead.unwrap())
            .randomizer(&setup.deal.randomizer);
        labeller.backend = setup.player.backend.unwrap_or_default();
        Ok(labeller)
    }
}
