//! `quadrop train`.

use std::path::PathBuf;

use quadrop_base::error::{Place, Result, Setting, invalid, quote};
use quadrop_base::keywords::{Keywords, settings};
use quadrop_game::Rules;
use quadrop_jobs::settings::GameSettings;
use quadrop_model::{Model, Objective};
use quadrop_run::Control;
use quadrop_run::settings::exclusive;
use quadrop_training::settings::{TrainingSettings, runs};
use quadrop_training::{Named, OnStage, Report};

use crate::{
    CrossEntropy, DEFAULT_HEIGHT, Genetic, Imitation, Method, ModelOptions, NetKind, Recorded, Reinforce, Td,
    Trainer, Tuner,
};

/// Trains a Tetris model by `td`, `ga`, `ce`, `reinforce` or `imitate`. The keywords are those of the method's
/// settings, such as [`TdSettings`].
///
/// ```
/// use quadrop::Control;
/// use quadrop::settings::{Keywords, train};
///
/// let folder = tempfile::tempdir()?;
/// let keywords = Keywords::default().with("population", 4).with("height", 4).with("steps", 1);
/// let report = train("ce", keywords.with("out", folder.path().join("mine.txt").display()), &Control::new())?;
/// assert!(report.finished);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn train(method: &str, keywords: Keywords, control: &Control) -> Result<Report<Model>> {
    match &*method.trim().to_lowercase() {
        "td" => TdSettings::from_keywords(keywords)?.run(control),
        "ga" => GaSettings::from_keywords(keywords)?.run(control),
        "ce" => CeSettings::from_keywords(keywords)?.run(control),
        "reinforce" => ReinforceSettings::from_keywords(keywords)?.run(control),
        "imitate" => ImitateSettings::from_keywords(keywords)?.run(control),
        _ => Err(invalid!(
            "there is no method called {}; choose td, ga, ce, reinforce or imitate",
            quote(method)
        )),
    }
}

settings! {
    /// The kind of Tetris model to train, and its game.
    ///
    /// ```
    /// use quadrop::settings::{Keywords, NetSettings};
    ///
    /// let model = NetSettings::from_keywords(Keywords::default().with("net", "cnn").with("height", 8))?;
    /// assert_eq!(model.net, Some(quadrop::learn::NetKind::Cnn));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct NetSettings {
        /// What it learns to play for. Only `ce` can train for attack or for score.
        objective: Option<Objective>,
        /// The kind of model.
        net: Option<NetKind>,
        /// The inputs: names of features or of sets, separated by commas.
        features: Option<String>,
        /// The sizes of the hidden layers, separated by commas, or `none`.
        layers: Option<String>,
        /// A built-in model's name, or a model file, to start from.
        init: Option<String>,
        /// The rules and the seed.
        game: GameSettings,
    }
}

impl NetSettings {
    /// The rules, where those of any recordings fill in what is not given.
    fn rules(&self, recorded: Option<Rules>) -> Result<Rules> {
        let name = self.game.rules.as_deref().unwrap_or(recorded.unwrap_or_default().name());
        let usual = name.eq_ignore_ascii_case("classic").then_some(DEFAULT_HEIGHT);
        self.game.rules_or(name, recorded.map(Rules::height).or(usual))
    }

    fn train(
        &self,
        method: Method,
        training: &TrainingSettings,
        control: &Control,
        on_stage: OnStage,
    ) -> Result<Report<Model>> {
        if let Some(goal) = self.objective.filter(|&goal| goal != Objective::Survive) {
            return Err(invalid!("only the method ce trains for {} {goal}", Setting("objective")));
        }
        let options = training.options(self.game.seed, control)?;
        let recorded = match &method {
            Method::Imitation(Imitation { data, .. }) if !data.is_empty() => {
                Some(Recorded::load(data, |name| self.game.rules_or(name, None), control)?)
            }
            _ => None,
        };
        let rules = Some(self.rules(recorded.as_ref().map(|recorded| recorded.rules))?);
        let model = ModelOptions {
            net: self.net,
            features: self.features.clone(),
            layers: named("layers", &self.layers, layer_sizes)?,
            init: named("init", &self.init, |name| find_model(name, control))?,
        };
        let randomizer = self.game.randomizer.clone().unwrap_or_default();
        Trainer { method, rules, randomizer, model, options }.train(
            recorded,
            &training.machine.control(control),
            on_stage,
        )
    }
}

/// Reads a setting, and keeps its text as it was typed.
fn named<T>(name: &str, text: &Option<String>, read: impl Fn(&str) -> Result<T>) -> Result<Option<Named<T>>> {
    let named = |text: &String| Ok(Named { value: read(text)?, text: text.clone() });
    text.as_ref().map(named).transpose().at(Setting(name))
}

fn layer_sizes(list: &str) -> Result<Vec<usize>> {
    if ["none", "0", ""].contains(&&*list.trim().to_lowercase()) {
        return Ok(Vec::new());
    }
    let sizes: Result<_, _> = list.split([',', 'x']).map(|size| size.trim().parse()).collect();
    sizes.map_err(|_| invalid!("{} is not a list of sizes such as 64,32, or `none`", quote(list)))
}

settings! {
    /// `quadrop train td`, which runs [`Td`].
    ///
    /// ```
    /// use quadrop::settings::{Keywords, TdSettings};
    ///
    /// assert_eq!(TdSettings::from_keywords(Keywords::default().with("gamma", 0.9))?.gamma, Some(0.9));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct TdSettings {
        /// The budget and the files.
        training: TrainingSettings,
        /// The model and its game.
        model: NetSettings,
        /// The discount on the risk of each later piece.
        gamma: Option<f64>,
        /// The learning rate at the start.
        rate: Option<f64>,
        /// The least height of the shorter boards that an eighth of the games are on.
        shortest: Option<usize>,
        /// The share of a preview's worth that a pattern network's targets count.
        foresight: Option<f64>,
    }
}

impl TdSettings {
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        let &Self { gamma, rate, shortest, foresight, .. } = self;
        self.model.train(Td { gamma, rate, shortest, foresight }.into(), &self.training, control, on_stage)
    }
}

settings! {
    /// `quadrop train ga`, which runs [`Genetic`].
    ///
    /// ```
    /// let mut settings = quadrop::settings::GaSettings::default();
    /// settings.training.out = Some("mine.txt".into());
    /// settings.population = Some(50);
    /// ```
    pub struct GaSettings {
        /// The budget and the files.
        training: TrainingSettings,
        /// The model and its game.
        model: NetSettings,
        /// Candidates in a generation.
        population: Option<usize>,
        /// The size of a mutation at the start.
        mutation: Option<f64>,
    }
}

impl GaSettings {
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        let &Self { population, mutation, .. } = self;
        self.model.train(Genetic { population, mutation }.into(), &self.training, control, on_stage)
    }
}

settings! {
    /// `quadrop train ce`, which runs [`CrossEntropy`], or for attack or score a [`Tuner`]. That writes a file for
    /// [`Strategy::load`], and its report has no model.
    ///
    /// ```
    /// let error = quadrop::settings::CeSettings::default().run(&quadrop::Control::new()).unwrap_err();
    /// assert_eq!(error.to_string(), "training needs `out`, a file for the model");
    /// ```
    pub struct CeSettings {
        /// The budget and the files.
        training: TrainingSettings,
        /// The model and its game.
        model: NetSettings,
        /// Candidates in a generation.
        population: Option<usize>,
        /// The noise added to each weight at the start.
        noise: Option<f64>,
        /// For attack or score, the pieces that a candidate plays.
        max_pieces: Option<u64>,
        /// For attack, the nodes of each move's search.
        nodes: Option<u64>,
        /// For attack, the rows of garbage that arrive in 30 frames.
        garbage: Option<f64>,
    }
}

impl CeSettings {
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        // A start that cannot be read is refused later.
        let implied = || Some(Model::find(self.model.init.as_ref()?).ok()?.objective());
        if let Some(goal) = self.model.objective.or_else(implied).filter(|&goal| goal != Objective::Survive) {
            return self.tune(goal, control, on_stage);
        }
        let &Self { population, noise, max_pieces, nodes, garbage, .. } = self;
        if let Some((name, _)) =
            (Self { max_pieces, nodes, garbage, ..Self::default() }).keywords().entries().first()
        {
            return Err(invalid!("{} needs another {} than survive", Setting(name), Setting("objective")));
        }
        self.model.train(CrossEntropy { population, noise }.into(), &self.training, control, on_stage)
    }

    fn tune(&self, goal: Objective, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        let NetSettings { init, game, .. } = &self.model;
        let keywords = self.model.keywords();
        let mut names = keywords.entries().iter().map(|entry| entry.0.as_str());
        if let Some(name) = names.find(|name| !["objective", "init", "seed"].contains(name)) {
            return Err(invalid!(
                "{} {goal} has its own terms and game, so it takes no {}",
                Setting("objective"),
                Setting(name)
            ));
        }
        let find = |name: &str| Model::find(name);
        let mut tuner = Tuner::of(goal);
        (tuner.options, tuner.init) =
            (self.training.options(game.seed, control)?, named("init", init, find)?);
        (tuner.population, tuner.noise) = (self.population, self.noise);
        (tuner.pieces, tuner.nodes, tuner.garbage) = (self.max_pieces, self.nodes, self.garbage);
        tuner.init.iter().flat_map(|init| init.value.warnings()).for_each(|warning| control.warn(warning));
        tuner
            .run_with_stages(&self.training.machine.control(control), on_stage)
            .map(|report| report.read_as(Model::from_bytes))
    }
}

settings! {
    /// `quadrop train reinforce`, which runs [`Reinforce`].
    ///
    /// ```
    /// let mut settings = quadrop::settings::ReinforceSettings::default();
    /// settings.training.out = Some("mine.safetensors".into());
    /// settings.model.layers = Some("32,16".into());
    /// ```
    pub struct ReinforceSettings {
        /// The budget and the files.
        training: TrainingSettings,
        /// The model and its game.
        model: NetSettings,
        /// The learning rate at the start.
        rate: Option<f64>,
    }
}

impl ReinforceSettings {
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        self.model.train(Reinforce { rate: self.rate }.into(), &self.training, control, on_stage)
    }
}

settings! {
    /// `quadrop train imitate`, which runs [`Imitation`]. Give `data` or `teacher`, and not both.
    ///
    /// ```
    /// let mut settings = quadrop::settings::ImitateSettings::default();
    /// settings.training.out = Some("me.safetensors".into());
    /// settings.data = vec!["monday.rec".into(), "tuesday.rec".into()];
    /// ```
    pub struct ImitateSettings {
        /// The budget and the files.
        training: TrainingSettings,
        /// The model and its game.
        model: NetSettings,
        /// Recordings or fumens to learn from.
        data: Vec<PathBuf>,
        /// A built-in model's name, or a model file, whose greedy moves to learn.
        teacher: Option<String>,
        /// The learning rate at the start.
        rate: Option<f64>,
    }
}

impl ImitateSettings {
    pub fn train(&self, control: &Control, on_stage: OnStage) -> Result<Report<Model>> {
        exclusive(("data", !self.data.is_empty()), ("teacher", self.teacher.is_some()))?;
        let teacher = named("teacher", &self.teacher, |name| find_model(name, control))?;
        let method = Imitation { rate: self.rate, teacher, data: self.data.clone() };
        self.model.train(method.into(), &self.training, control, on_stage)
    }
}

runs!(Model: TdSettings, GaSettings, CeSettings, ReinforceSettings, ImitateSettings);

fn find_model(name: &str, control: &Control) -> Result<Model> {
    let model = quadrop_jobs::settings::ModelChoice::from(name).load(control)?;
    model.require(Objective::Survive).map(|()| model)
}
