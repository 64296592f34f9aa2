//! `quadrop 2048 train`.

use quadrop_base::Seed;
use quadrop_base::error::{Result, Setting, ensure, invalid, quote};
use quadrop_base::keywords::{Keywords, settings};
use quadrop_run::Control;
use quadrop_run::settings::exclusive;
use quadrop_training::settings::{TrainingSettings, runs};
use quadrop_training::{OnStage, Report};

use crate::{Dqn, DqnPreset, FourChance, Method, Model, NTupleTd, Trainer, UpdateRule};

/// Trains a 2048 model by `dqn` or `ntuple`. The keywords are those of [`DqnSettings`] or [`NTupleSettings`].
///
/// ```
/// use quadrop::Control;
/// use quadrop::settings::{Keywords, train_2048};
///
/// let folder = tempfile::tempdir()?;
/// let keywords = Keywords::default().with("tuples", "012").with("episodes", 2);
/// let keywords = keywords.with("out", folder.path().join("mine.safetensors").display());
/// assert!(train_2048("ntuple", keywords, &Control::new())?.finished);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn train_2048(method: &str, keywords: Keywords, control: &Control) -> Result<Report<Model>> {
    match &*method.trim().to_lowercase() {
        "dqn" => DqnSettings::from_keywords(keywords)?.run(control),
        "ntuple" => NTupleSettings::from_keywords(keywords)?.run(control),
        _ => Err(invalid!("there is no method called {} for 2048; choose dqn or ntuple", quote(method))),
    }
}

settings! {
    /// What both ways to train a 2048 model take.
    ///
    /// ```
    /// use quadrop::settings::{Keywords, Training2048Settings};
    ///
    /// let run = Training2048Settings::from_keywords(Keywords::default().with("episodes", "20k"))?;
    /// assert_eq!(run.episodes, Some(20_000));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Training2048Settings {
        /// The budget and the files.
        training: TrainingSettings,
        /// Games to train for. A step is a game, so this is `steps` by another name.
        episodes: Option<u64>,
        /// The chance that a new tile is a 4.
        four_chance: Option<FourChance>,
        /// Fixes every random choice.
        seed: Option<Seed>,
    }
}

impl Training2048Settings {
    fn train(&self, method: Method, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        let (mut training, episodes) = (self.training.clone(), ("episodes", self.episodes.is_some()));
        exclusive(episodes, ("steps", training.budget.steps.is_some()))?;
        exclusive(episodes, ("seconds", training.budget.seconds.is_some()))?;
        ensure!(self.episodes != Some(0), "{} must be at least 1", Setting("episodes"));
        training.budget.steps = training.budget.steps.or(self.episodes);
        let four_chance = self.four_chance.unwrap_or_default();
        let trainer = Trainer { method, four_chance, options: training.options(self.seed, control)? };
        trainer.run_with_stages(&training.machine.control(control), on_stage)
    }
}

settings! {
    /// `quadrop 2048 train dqn`, which runs [`Dqn`].
    ///
    /// ```
    /// use quadrop::settings::{DqnSettings, Keywords};
    ///
    /// assert_eq!(DqnSettings::from_keywords(Keywords::default().with("replay", "10k"))?.replay, Some(10_000));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct DqnSettings {
        /// The budget, the files and the seed.
        run: Training2048Settings,
        /// The settings that the others override.
        preset: Option<DqnPreset>,
        /// The discount on each later reward.
        gamma: Option<f64>,
        /// The learning rate at the start.
        rate: Option<f64>,
        /// Boards in a batch.
        batch: Option<usize>,
        /// Boards that the replay holds.
        replay: Option<usize>,
        /// Games between copies to the target network.
        target_every: Option<u64>,
        /// What the chance of a random move is multiplied by after each game.
        epsilon_decay: Option<f64>,
        /// The least chance of a random move.
        least_epsilon: Option<f64>,
        /// The reward for each point scored.
        merge_reward: Option<f64>,
        /// The reward for ending a game with 2048 or more.
        win_reward: Option<f64>,
        /// The reward for each move that leaves the largest tile in a corner.
        corner_reward: Option<f64>,
        /// The reward for each move that the game survives.
        survival_reward: Option<f64>,
        /// The factor on log2(1 + a move's rewards).
        reward_scale: Option<f64>,
    }
}

impl DqnSettings {
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        let method = Dqn {
            preset: self.preset,
            gamma: self.gamma,
            rate: self.rate,
            batch: self.batch,
            replay: self.replay,
            target_every: self.target_every,
            epsilon_decay: self.epsilon_decay,
            least_epsilon: self.least_epsilon,
            merge_reward: self.merge_reward,
            win_reward: self.win_reward,
            corner_reward: self.corner_reward,
            survival_reward: self.survival_reward,
            reward_scale: self.reward_scale,
        };
        self.run.train(method.into(), control, on_stage)
    }
}

settings! {
    /// `quadrop 2048 train ntuple`, which runs [`NTupleTd`].
    ///
    /// ```
    /// let mut settings = quadrop::settings::NTupleSettings::default();
    /// settings.run.training.out = Some("mine.safetensors".into());
    /// settings.tuples = Some("8x6".into());
    /// ```
    pub struct NTupleSettings {
        /// The budget, the files and the seed.
        run: Training2048Settings,
        /// `4x6`, `8x6`, or tuples of cells such as `0123,4567`.
        tuples: Option<String>,
        /// How an error moves the weights.
        update: Option<UpdateRule>,
        /// The learning rate, shared among a board's weights.
        rate: Option<f64>,
        /// The share of games that start where the last one made its largest tile.
        restarts: Option<f64>,
    }
}

impl NTupleSettings {
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        let &Self { update, rate, restarts, .. } = self;
        self.run.train(
            NTupleTd { tuples: self.tuples.clone(), update, rate, restarts }.into(),
            control,
            on_stage,
        )
    }
}

runs!(Model: DqnSettings, NTupleSettings);
