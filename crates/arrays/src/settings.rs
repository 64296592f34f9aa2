//! A player's settings as a teacher.

use quadrop_base::error::Result;
use quadrop_jobs::settings::PlayerSettings;
use quadrop_run::Control;

use crate::Labeller;

impl Labeller {
    /// This model, search and back end, for labelling boards whose unknown pieces come from this randomizer.
    ///
    /// ```
    /// use quadrop::settings::{Keywords, PlayerSettings};
    ///
    /// let settings = PlayerSettings::from_keywords(Keywords::default().with("model", "dt20"))?;
    /// assert_eq!(quadrop::arrays::Labeller::of(&settings, &quadrop::Control::new())?.model().name(), "dt20");
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn of(settings: &PlayerSettings, control: &Control) -> Result<Labeller> {
        let setup = settings.setup(control)?;
        let mut labeller = Labeller::new(setup.model, setup.lookahead).randomizer(&setup.randomizer);
        labeller.backend = setup.backend;
        Ok(labeller)
    }
}
