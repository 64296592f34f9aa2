//! Fills in a method's defaults, checks its options, and runs it.

use quadrop_base::error::{Place, Result, Setting, check_positive, check_range, ensure};
use quadrop_run::{Budget, Control};
use quadrop_training::{Command, Report, RunOptions, Session, Stage, run_builders};

use super::dqn::{DqnLearner, Hyperparameters};
use super::ntuple_td::NTupleLearner;
use super::{Dqn, DqnPreset, FourChance, Method, Model, NTupleTd, Rewards, Tuple, UpdateRule};

const MAX_REWARD: f64 = 1e6;

/// A training run for a 2048 model. A step is one finished game.
///
/// A run has 20 stages, and its model is graded after each. Settings are checked when it starts.
///
/// ```
/// use quadrop::twenty48::{Batch, Bot, NTupleTd, Trainer};
///
/// let report = Trainer::new(NTupleTd::new().tuples("012,456")).stages([20, 20]).run()?;
/// let played = Batch::new().games(10).run(&Bot::new(report.model()?))?;
/// println!("{:?} points", played.mean_score);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trainer {
    pub(crate) method: Method,
    pub(crate) four_chance: FourChance,
    pub(crate) options: RunOptions,
}

impl Trainer {
    /// A run of one method: [`Dqn`] or [`NTupleTd`].
    pub fn new(method: impl Into<Method>) -> Self {
        Self { method: method.into(), four_chance: FourChance::default(), options: RunOptions::default() }
    }

    /// The chance that a new tile is a 4, in training and in grading.
    #[must_use]
    pub fn four_chance(self, four_chance: FourChance) -> Self {
        Self { four_chance, ..self }
    }

    run_builders!(Model);

    /// Like [`Self::run_with`], and calls `on_stage` as each stage is graded.
    pub fn run_with_stages(
        &self,
        control: &Control,
        mut on_stage: impl FnMut(&Stage) + Send,
    ) -> Result<Report<Model>> {
        control.refuse_cluster()?;
        let RunOptions { seed, backend, .. } = self.options;
        let (four_chance, checkpoint) = (self.four_chance, self.options.checkpoint.as_ref());
        let finish = |command: Command| {
            command.with_some("four_chance", four_chance.if_unusual()).with("seed", seed.0)
        };
        let session =
            Session { options: &self.options, control, on_stage: &mut on_stage, read: Model::from_bytes };
        match &self.method {
            Method::Dqn(dqn) => {
                let settings = dqn.hyperparameters()?;
                let games = if settings.preset == DqnPreset::Classic { 1000 } else { 70_000 };
                let learner = DqnLearner { settings, four_chance, seed, backend, stop: control.stop.clone() };
                learner.check_memory(checkpoint.is_some())?;
                session.run(&learner, finish(dqn.command(settings.preset)), Budget::Steps(games))
            }
            Method::NTupleTd(method) => {
                let learner = method.learner(self, control)?;
                // A checkpoint is held as bytes and as numbers while its tables are filled.
                let saved = checkpoint.and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
                learner.need(2 * saved as usize).check(0)?;
                let command = Command::new("quadrop 2048 train ntuple")
                    .with("tuples", Tuple::list(&learner.tuples))
                    .with("update", learner.rule)
                    .with("rate", learner.rate)
                    .with("restarts", learner.restarts);
                session.run(&learner, finish(command), Budget::Steps(100_000))
            }
        }
    }
}

impl NTupleTd {
    fn learner(&self, trainer: &Trainer, control: &Control) -> Result<NTupleLearner> {
        let tuples = Tuple::parse_list(self.tuples.as_deref().unwrap_or("4x6")).at(Setting("tuples"))?;
        let (rule, restarts) = (self.update.unwrap_or(UpdateRule::Tc), self.restarts.unwrap_or(0.0));
        let rate = self.rate.unwrap_or(if rule == UpdateRule::Tc { 0.5 } else { 0.1 });
        check_positive("rate", rate)?;
        check_range("restarts", restarts, 0.0..=1.0)?;
        let (RunOptions { seed, backend, .. }, four_chance) = (trainer.options.clone(), trainer.four_chance);
        Ok(NTupleLearner {
            tuples,
            rule,
            rate,
            restarts,
            four_chance,
            seed,
            backend,
            stop: control.stop.clone(),
        })
    }
}

impl Dqn {
    fn given_rewards(&self) -> [(&'static str, Option<f64>); 4] {
        [
            ("merge_reward", self.merge_reward),
            ("win_reward", self.win_reward),
            ("corner_reward", self.corner_reward),
            ("survival_reward", self.survival_reward),
        ]
    }

    /// The rewards, if the preset has any or the options name one.
    fn rewards(&self, preset: Option<Rewards>) -> Result<Option<Rewards>> {
        let mut names_one = self.reward_scale.is_some();
        for (name, given) in self.given_rewards() {
            given.map_or(Ok(()), |reward| check_range(name, reward, 0.0..=MAX_REWARD))?;
            names_one |= given.is_some();
        }
        self.reward_scale.map_or(Ok(()), |scale| check_positive("reward_scale", scale))?;
        Ok(preset.or(names_one.then_some(Rewards::CLASSIC)).map(|usual| Rewards {
            merge: self.merge_reward.unwrap_or(usual.merge),
            win: self.win_reward.unwrap_or(usual.win),
            corner: self.corner_reward.unwrap_or(usual.corner),
            survival: self.survival_reward.unwrap_or(usual.survival),
            scale: self.reward_scale.unwrap_or(usual.scale),
        }))
    }

    fn hyperparameters(&self) -> Result<Hyperparameters> {
        let preset = match self.preset.unwrap_or(DqnPreset::Tuned) {
            DqnPreset::Tuned => Hyperparameters::TUNED,
            DqnPreset::Classic => Hyperparameters::CLASSIC,
        };
        let own = Hyperparameters {
            gamma: self.gamma.unwrap_or(preset.gamma),
            rate: self.rate.unwrap_or(preset.rate),
            batch: self.batch.unwrap_or(preset.batch),
            replay: self.replay.unwrap_or(preset.replay),
            target_every: self.target_every.unwrap_or(preset.target_every),
            epsilon_decay: self.epsilon_decay.unwrap_or(preset.epsilon_decay),
            least_epsilon: self.least_epsilon.unwrap_or(preset.least_epsilon),
            rewards: self.rewards(preset.rewards)?,
            ..preset
        };
        check_range("gamma", own.gamma, 0.0..=1.0)?;
        check_positive("gamma", own.gamma)?;
        check_positive("rate", own.rate)?;
        check_range("batch", own.batch, 1..=4096)?;
        let (batch, replay) = (own.batch, own.replay);
        ensure!(
            (batch..=10_000_000).contains(&replay),
            "{} must be from the batch's {batch} to 10M, not {replay}",
            Setting("replay")
        );
        ensure!(own.target_every > 0, "{} must be at least 1", Setting("target_every"));
        check_range("epsilon_decay", own.epsilon_decay, 0.0..=1.0)?;
        check_range("least_epsilon", own.least_epsilon, 0.0..=1.0)?;
        Ok(own)
    }

    /// The preset, and the options that were given.
    fn command(&self, preset: DqnPreset) -> Command {
        let command = Command::new("quadrop 2048 train dqn")
            .with("preset", preset)
            .with_some("gamma", self.gamma)
            .with_some("rate", self.rate)
            .with_some("batch", self.batch)
            .with_some("replay", self.replay)
            .with_some("target_every", self.target_every)
            .with_some("epsilon_decay", self.epsilon_decay)
            .with_some("least_epsilon", self.least_epsilon);
        let rewards = self.given_rewards().into_iter().chain([("reward_scale", self.reward_scale)]);
        rewards.fold(command, |command, (name, given)| command.with_some(name, given))
    }
}
