//! `quadrop 2048 play`.

use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_base::keywords::settings;
use quadrop_run::Control;
use quadrop_run::settings::{MachineSettings, exclusive};
use serde::Serialize;

use crate::{Batch, BatchReport, Bot, FourChance, Model};

settings! {
    /// `quadrop 2048 play`, which runs a [`Batch`] of 2048.
    ///
    /// ```
    /// use quadrop::Control;
    /// use quadrop::settings::{Keywords, Play2048Settings};
    ///
    /// let keywords = Keywords::default().with("model", "random").with("games", 3);
    /// let report = Play2048Settings::from_keywords(keywords)?.run(&Control::new())?;
    /// assert_eq!(report.batch.games.len(), 3);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Play2048Settings {
        /// `dqn`, `heuristic`, `random`, or a model file.
        model: Option<String>,
        /// New tiles that expectimax looks past.
        depth: Option<usize>,
        /// How many games.
        games: Option<u64>,
        /// The one game of the seed to play, in place of `games`.
        game: Option<u64>,
        /// The chance that a new tile is a 4.
        four_chance: Option<FourChance>,
        /// Fixes every random choice.
        seed: Option<Seed>,
        /// The threads and the back end.
        machine: MachineSettings,
    }
}

/// A batch of 2048, and the settings that played it. It serialises to the JSON of `quadrop 2048 play`.
///
/// ```
/// let report = quadrop::settings::Play2048Settings::default().run(&quadrop::Control::new())?;
/// assert_eq!((report.model.as_str(), report.depth), ("dqn", 0));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Play2048Report {
    /// The games and their summary.
    #[serde(flatten)]
    pub batch: BatchReport,
    /// The model's name.
    pub model: String,
    /// The depth of its search.
    pub depth: usize,
    /// The chance that a new tile was a 4.
    pub four_chance: FourChance,
    /// The seed of the games.
    pub seed: Seed,
    backend: &'static str,
}

impl Play2048Settings {
    pub fn bot(&self) -> Result<Bot> {
        let bot = Bot::new(Model::find(self.model.as_deref().unwrap_or("dqn"))?);
        let bot = bot.four_chance(self.four_chance.unwrap_or_default());
        self.depth.into_iter().try_fold(bot.backend(self.machine.backend.unwrap_or_default()), Bot::depth)
    }

    /// Plays the games.
    pub fn run(&self, control: &Control) -> Result<Play2048Report> {
        exclusive(("game", self.game.is_some()), ("games", self.games.is_some()))?;
        let (bot, seed) = (self.bot()?, self.seed.unwrap_or_default());
        let batch = Batch::new().seed(seed).first_game(self.game.unwrap_or(0)).games(self.games.unwrap_or(1));
        let four_chance = self.four_chance.unwrap_or_default();
        let batch = batch.four_chance(four_chance).run_with(&bot, &self.machine.control(control))?;
        let (model, depth) = (bot.model.name().to_owned(), bot.depth.into());
        Ok(Play2048Report { batch, model, depth, four_chance, seed, backend: bot.backend.name() })
    }
}
