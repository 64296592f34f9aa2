//! Puts a method, a kind of model and a game together, and runs them.

use std::path::PathBuf;

use quadrop_base::error::{Place, Result, Setting, ensure, invalid};
use quadrop_base::keywords::{Keywords, Options};
use quadrop_base::{Seed, files, options};
use quadrop_game::{Mix, Randomizer, Rules};
use quadrop_jobs::settings::{GameSettings, ModelChoice};
use quadrop_model::{Model, Objective};
use quadrop_run::Control;
use quadrop_simd::Backend;
use quadrop_training::{OnStage, Recipe, RunOptions, Session, Trained, comma_separated, trainer};

use super::shape::Defaults;
use super::{CrossEntropy, Distil, Genetic, Imitation, NetKind, Reinforce, Td, Trainable, attack, tuner};

/// Games of this height end soon enough to learn from.
const DEFAULT_HEIGHT: usize = 10;

options! {
    /// A training run for a Tetris model. The method has a default for whatever is left out.
    ///
    /// A run has 20 stages, and its model is graded after each. Settings are checked when it starts.
    ///
    /// ```
    /// use quadrop::learn::{CrossEntropy, Trainer};
    /// use quadrop::{Model, Rules, Seed};
    ///
    /// let trainer = Trainer::new(CrossEntropy::new().population(5)).init(Model::builtin("dellacherie")?);
    /// let report = trainer.rules(Rules::classic(4)?).seed(Seed(7)).steps(2).run()?;
    /// assert!(report.model()?.source().starts_with("quadrop train ce"));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Trainer {
        /// What it learns to play for. Only td and ce can train for attack, and only ce for score [default: survive]
        objective: Option<Objective>,
        /// The kind of model
        net: Option<NetKind>,
        /// The inputs: a set (mlp, classic or reference), or names from `quadrop models --features`
        features: Option<String> = "LIST",
        /// The sizes of the hidden layers, or `none` [default: 64,32 for an MLP, 16,16,32 for a CNN, 64,16 for
        /// patterns]
        layers: Option<String> = "N,N..." by_hand,
        /// Start from this model, and take its shape
        init: Option<ModelChoice> by_hand,
        ..training: RunOptions,
        ..game: GameSettings,
        ; method: Method, rules: Option<Rules>,
    }
}

trainer!(
    Model,
    Td = "td",
    Genetic = "ga",
    CrossEntropy = "ce",
    Reinforce = "reinforce",
    Imitation = "imitate",
    Distil = "distil"
);

impl Trainer {
    /// The game. The default is classic rules on 10 rows, or the rules of the recordings that are imitated.
    #[must_use]
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// The odds of the pieces: uniform, which is the default, or a [`Mix`].
    #[must_use]
    pub fn randomizer(self, randomizer: Randomizer) -> Self {
        Self { game: self.game.randomizer(randomizer), ..self }
    }

    /// Fixes every random choice. The default is 0.
    #[must_use]
    pub fn seed(self, seed: Seed) -> Self {
        Self { game: self.game.seed(seed), ..self }
    }

    /// The sizes of the hidden layers.
    #[must_use]
    pub fn layers(self, sizes: impl IntoIterator<Item = usize>) -> Self {
        let list = comma_separated(&Vec::from_iter(sizes));
        Self { layers: Some(if list.is_empty() { "none".to_owned() } else { list }), ..self }
    }

    /// Starts from this model, and takes its shape. The command that repeats the run calls it by its name.
    #[must_use]
    pub fn init(self, model: impl Into<ModelChoice>) -> Self {
        Self { init: Some(model.into()), ..self }
    }

    /// The options `init` and `teacher`, for a front end that has loaded their models.
    pub fn models_mut(&mut self) -> impl Iterator<Item = &mut Option<ModelChoice>> {
        let teacher =
            if let Method::Imitation(method) = &mut self.method { Some(&mut method.teacher) } else { None };
        [&mut self.init].into_iter().chain(teacher)
    }

    /// Like [`Self::run_with_stages`], but a run whose files could not be written still has its report.
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Trained<Model>> {
        files::check_not_inputs(&self.training.outputs(), self.inputs())?;
        let init = self.init.as_ref().map(|init| init.load(control)).transpose().at(Setting("init"))?;
        let is_ce = matches!(self.method, Method::CrossEntropy(_));
        let is_td = matches!(self.method, Method::Td(_));
        let can_train =
            |objective| is_ce || objective == Objective::Survive || is_td && objective == Objective::Attack;
        let implied = init.as_ref().map(Model::objective).filter(|&objective| can_train(objective));
        let objective = self.objective.or(implied).unwrap_or(Objective::Survive);
        let methods =
            if objective == Objective::Attack { "methods td and ce train" } else { "method ce trains" };
        ensure!(can_train(objective), "only the {methods} for {} {objective}", Setting("objective"));
        init.as_ref().map_or(Ok(()), |init| init.require(objective)).at(Setting("init"))?;
        if objective != Objective::Survive || !(is_ce || matches!(self.method, Method::Genetic(_))) {
            control.refuse_cluster()?;
        }
        let job = Job {
            trainer: self,
            init,
            seed: self.game.seed.unwrap_or_default(),
            backend: self.training.machine.backend.unwrap_or_default(),
            session: Session { options: &self.training, control, on_stage, read: Model::from_bytes },
        };
        match self.method.clone() {
            Method::Td(method) if objective == Objective::Attack => attack::train(method, job),
            Method::Td(method) => method.train(job),
            Method::Genetic(method) => method.train(job),
            Method::CrossEntropy(method) if objective == Objective::Survive => method.train(job),
            Method::CrossEntropy(method) => tuner::train(method, objective, job),
            Method::Reinforce(method) => method.train(job),
            Method::Imitation(method) => method.train(job),
            Method::Distil(method) => method.train(job),
        }
    }

    /// Whatever may be a file that the run reads.
    fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs: Vec<_> =
            self.clone().models_mut().flatten().map(|model| model.name().into()).collect();
        if let Method::Imitation(method) = &self.method {
            inputs.extend(method.data.clone());
        }
        inputs
    }

    /// The options that describe the model, as they were given.
    pub(crate) fn shape(&self) -> Keywords {
        self.keywords().keeping(|name| ["net", "features", "layers", "init"].contains(&name))
    }
}

/// A run whose method has yet to fill in its defaults.
pub(crate) struct Job<'a> {
    pub trainer: &'a Trainer,
    pub init: Option<Model>,
    pub seed: Seed,
    pub backend: Backend,
    pub session: Session<'a, Model>,
}

impl Job<'_> {
    /// The rules, where those of any recordings fill in what is not given.
    pub(crate) fn rules(&self, recorded: Option<Rules>) -> Result<Rules> {
        let Trainer { game, rules, .. } = self.trainer;
        let name = game.rules.as_deref().unwrap_or(recorded.unwrap_or_default().name());
        let usual = name.eq_ignore_ascii_case("classic").then_some(DEFAULT_HEIGHT);
        let rules = rules.map_or_else(|| game.rules_or(name, recorded.map(Rules::height).or(usual)), Ok)?;
        let played = recorded.unwrap_or(rules);
        ensure!(played == rules, "the recordings were played under {played}, and this run asks for {rules}");
        Ok(rules)
    }

    pub(crate) fn mix(&self) -> Result<Mix> {
        match &self.trainer.game.randomizer {
            None | Some(Randomizer::Uniform) => Ok(Mix::EVEN),
            Some(Randomizer::Mix(mix)) => Ok(*mix),
            Some(other) => Err(invalid!(
                "training deals independent pieces, so {} is uniform or letters such as sz, and not {other}; \
                 the model then plays under any",
                Setting("randomizer")
            )),
        }
    }

    /// The game, the model as it was typed, and the seed.
    pub(crate) fn recipe(&self, rules: Rules) -> Result<Recipe> {
        let recipe = Recipe::new("quadrop train", self.trainer.method.name())
            .with_all(&GameSettings::of(rules).keywords());
        let recipe = recipe.with_some("randomizer", self.mix()?.if_uneven());
        Ok(recipe.typed(&self.trainer.shape()).with("seed", self.seed.0))
    }

    /// Any model but a pattern network, and a recipe that lacks only the method's own options.
    pub(crate) fn trainable(&self, rules: Rules, defaults: Defaults) -> Result<(Trainable, Recipe)> {
        let architecture = self.architecture(defaults, rules)?;
        let init =
            self.init.as_ref().map(|init| architecture.weights_of(init)).transpose().at(Setting("init"))?;
        let trainable =
            Trainable { architecture, rules, mix: self.mix()?, seed: self.seed, init, backend: self.backend };
        let recipe = trainable.identify(self.recipe(rules)?);
        Ok((trainable, recipe))
    }
}
