//! A player's settings as a teacher.

use super::PlayerSettings;
use crate::arrays::Labeller;
use crate::error::Result;
use crate::run::Control;

impl PlayerSettings {
    /// This model, search and back end, for labelling boards whose unknown pieces come from this randomizer.
    ///
    /// ```
    /// use quadrop::settings::{Keywords, PlayerSettings};
    ///
    /// let settings = PlayerSettings::from_keywords(Keywords::default().with("model", "dt20"))?;
    /// assert_eq!(settings.labeller(&quadrop::Control::new())?.model().name(), "dt20");
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn labeller(&self, control: &Control) -> Result<Labeller> {
        let setup = self.setup(control)?;
        let mut labeller = Labeller::new(setup.model, setup.lookahead).randomizer(&setup.randomizer);
        labeller.backend = setup.backend;
        Ok(labeller)
    }
}
