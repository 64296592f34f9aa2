//! Puts a method and a game together, and runs them.

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::{Seed, options};
use quadrop_run::settings::exclusive;
use quadrop_run::{Budget, Control, Stop};
use quadrop_simd::Backend;
use quadrop_training::{
    Grade, Learner, Measures, OnStage, Recipe, RunOptions, Session, Trained, check_stop, trainer,
};

use super::{Batch, BatchReport, Bot, Dqn, FourChance, Model, NTupleTd};

/// The fewest games that a model in training is graded on, and the most.
const GRADED_GAMES: [u64; 2] = [20, 2000];

pub(crate) const MEASURES: Measures = Measures { training: "training_score", score: "mean_score" };

options! {
    /// A training run for a 2048 model, by [`Dqn`] or [`NTupleTd`]. A step is one finished game.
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
    pub struct Trainer {
        /// Train for this many games. A step is a game, so this is --steps by another name
        episodes: Option<u64>,
        /// The chance that a new tile is a 4 and not a 2, in training and in grading [default: 0.1]
        four_chance: Option<FourChance>,
        /// Fixes every random choice [default: 0]
        seed: Option<Seed>,
        ..training: RunOptions,
        ; method: Method,
    }
}

trainer!(Model, Dqn = "dqn", NTupleTd = "ntuple");

impl Trainer {
    /// Like [`Self::run_with_stages`], but a run whose files could not be written still has its report.
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Trained<Model>> {
        control.refuse_cluster()?;
        let (mut options, episodes) = (self.training.clone(), ("episodes", self.episodes.is_some()));
        exclusive(episodes, ("steps", options.steps.is_some()))?;
        exclusive(episodes, ("seconds", options.seconds.is_some()))?;
        ensure!(self.episodes != Some(0), "{} must be at least 1", Setting("episodes"));
        options.steps = options.steps.or(self.episodes);
        let conditions = Conditions {
            four_chance: self.four_chance.unwrap_or_default(),
            seed: self.seed.unwrap_or_default(),
            backend: options.machine.backend.unwrap_or_default(),
            stop: control.stop.clone(),
        };
        let session = Session { options: &options, control, on_stage, read: Model::from_bytes };
        let recipe = Recipe::new("quadrop 2048 train", self.method.name());
        match self.method.clone() {
            Method::Dqn(method) => method.train(conditions, recipe, session),
            Method::NTupleTd(method) => method.train(conditions, recipe, session),
        }
    }
}

/// What both methods play their games under.
#[derive(Clone, Debug)]
pub(crate) struct Conditions {
    pub four_chance: FourChance,
    pub seed: Seed,
    pub backend: Backend,
    /// The user's. The clock gives up no step here, since one that is half done has changed the weights.
    pub stop: Stop,
}

impl Conditions {
    /// Trains, by default for this many games. The `recipe` has the method's own settings.
    pub(crate) fn run(
        &self,
        session: Session<Model>,
        learner: &(impl Learner + Sync),
        recipe: Recipe,
        games: u64,
    ) -> Result<Trained<Model>> {
        let recipe = recipe.with_some("four_chance", self.four_chance.if_unusual()).with("seed", self.seed.0);
        session.run(learner, recipe, Budget::Steps(games))
    }

    /// The mean score with no search, from roughly `moves` moves of games that training never sees.
    pub(crate) fn grade(&self, model: Model, moves: u64) -> Result<Grade> {
        let (bot, control) = (Bot::new(model).backend(self.backend), Control::new().stop(self.stop.clone()));
        let batch = Batch::new().seed(self.seed.branch(u64::MAX)).four_chance(self.four_chance);
        let play = |numbers| {
            let games = batch.play(&|| Box::new(bot.clone()), numbers, &control)?;
            check_stop(&self.stop).map(|()| games)
        };
        let [fewest, most] = GRADED_GAMES;
        let mut games = play(0..fewest)?;
        let wanted = fewest * moves / games.iter().map(|game| game.moves).sum::<u64>();
        games.extend(play(fewest..wanted.clamp(fewest, most))?);
        let BatchReport { mean_score, ci95, .. } = batch.report(games, 0.0);
        let (score, ci95) = mean_score.zip(ci95).expect("there are many games");
        Ok(Grade::new(score, ci95, true))
    }
}
