//! The options of deep Q-learning, with their presets and checks.

use quadrop_base::error::{Result, Setting, check_range, ensure};
use quadrop_base::keywords::{Options, choices};
use quadrop_base::options;
use quadrop_training::{Recipe, Session, Trained, positive_or};

use super::dqn::{DqnLearner, Experience};
use super::memory::Need;
use super::trainer::Conditions;
use super::{Model, Rewards};

choices! {
    /// The settings that a [`Dqn`] starts from.
    pub enum DqnPreset {
        /// What measured best.
        Tuned = "tuned",
        /// The published configuration.
        Classic = "classic",
    }
}

options! {
    /// Trains a deep Q-network, 192 → 256 → 128 → 4.
    ///
    /// The default is 70,000 games, or 1,000 with the classic preset. The tuned preset learns the risk of losing,
    /// unless a reward is given.
    ///
    /// ```
    /// use quadrop::twenty48::{Dqn, DqnPreset, Trainer};
    ///
    /// let report = Trainer::new(Dqn::new().preset(DqnPreset::Classic).batch(8)).steps(1).run()?;
    /// println!("{}", report.curve[0]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Dqn {
        /// The settings that the others override [default: tuned]
        preset: Option<DqnPreset>,
        /// The discount on each later reward, up to 1 [default: 0.96, or 0.99 if classic]
        gamma: Option<f64>,
        /// The learning rate at the start [default: 0.002, or 0.001 if classic]
        rate: Option<f64>,
        /// Boards in a batch, up to 4,096 [default: 256, or 64 if classic]
        batch: Option<usize>,
        /// Boards that the replay holds, up to 10 million [default: 20k, or 10k if classic]
        replay: Option<usize>,
        /// Games between copies to the target network [default: 3, or 10 if classic]
        target_every: Option<u64>,
        /// The chance of a random move starts at 1, and is multiplied by this after each game [default: 0.995]
        epsilon_decay: Option<f64>,
        /// The least chance of a random move [default: 0, or 0.01 if classic]
        least_epsilon: Option<f64>,
        /// The reward for each point scored [default: 1]
        merge_reward: Option<f64>,
        /// The reward for ending a game with 2048 or more [default: 10000]
        win_reward: Option<f64>,
        /// The reward for each move that leaves the largest tile in a corner [default: 0]
        corner_reward: Option<f64>,
        /// The reward for each move that the game survives [default: 0]
        survival_reward: Option<f64>,
        /// The network learns this many times log2(1 + a move's rewards) [default: 0.1]
        reward_scale: Option<f64>,
    }
}

impl Dqn {
    pub(crate) fn train(
        mut self,
        conditions: Conditions,
        recipe: Recipe,
        session: Session<Model>,
    ) -> Result<Trained<Model>> {
        let is_tuned = *self.preset.get_or_insert(DqnPreset::Tuned) == DqnPreset::Tuned;
        let recipe = recipe.typed(&self.keywords());
        let learner = DqnLearner {
            gamma: positive_or("gamma", &mut self.gamma, if is_tuned { 0.96 } else { 0.99 })?,
            rate: positive_or("rate", &mut self.rate, if is_tuned { 0.002 } else { 0.001 })?,
            batch: *self.batch.get_or_insert(if is_tuned { 256 } else { 64 }),
            replay: *self.replay.get_or_insert(if is_tuned { 20_000 } else { 10_000 }),
            target_every: *self.target_every.get_or_insert(if is_tuned { 3 } else { 10 }),
            epsilon_decay: *self.epsilon_decay.get_or_insert(0.995),
            least_epsilon: *self.least_epsilon.get_or_insert(if is_tuned { 0.0 } else { 0.01 }),
            rewards: (!is_tuned || self.names_a_reward()).then(|| self.rewards()).transpose()?,
            conditions,
            is_tuned,
        };
        let DqnLearner { gamma, batch, replay, target_every, epsilon_decay, least_epsilon, .. } = learner;
        for (name, share) in
            [("gamma", gamma), ("epsilon_decay", epsilon_decay), ("least_epsilon", least_epsilon)]
        {
            check_range(name, share, 0.0..=1.0)?;
        }
        check_range("batch", batch, 1..=4096)?;
        let setting = Setting("replay");
        ensure!(
            (batch..=10_000_000).contains(&replay),
            "{setting} must be from the batch's {batch} to 10M, not {replay}"
        );
        ensure!(target_every > 0, "{} must be at least 1", Setting("target_every"));
        // A buffer that grows by doubling can be twice what it holds, and so can a checkpoint's.
        let bytes =
            replay * size_of::<Experience>() * if session.options.checkpoint.is_some() { 6 } else { 2 };
        Need { bytes, what: "this run", remedy: format!("give a smaller {setting}") }.check(0)?;
        let games = if is_tuned { 70_000 } else { 1000 };
        learner.conditions.run(session, &learner, recipe.facts(&self.keywords()), games)
    }

    fn names_a_reward(&self) -> bool {
        [self.merge_reward, self.win_reward, self.corner_reward, self.survival_reward, self.reward_scale]
            != [None; 5]
    }

    fn rewards(&mut self) -> Result<Rewards> {
        let reward = |name, option: &mut Option<f64>, usual| {
            let reward = *option.get_or_insert(usual);
            check_range(name, reward, 0.0..=1e6).map(|()| reward)
        };
        Ok(Rewards {
            merge: reward("merge_reward", &mut self.merge_reward, 1.0)?,
            win: reward("win_reward", &mut self.win_reward, 10_000.0)?,
            corner: reward("corner_reward", &mut self.corner_reward, 0.0)?,
            survival: reward("survival_reward", &mut self.survival_reward, 0.0)?,
            scale: positive_or("reward_scale", &mut self.reward_scale, 0.1)?,
        })
    }
}
