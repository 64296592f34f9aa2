//! Puts a method, a kind of model and a game together, and runs them.

use std::path::PathBuf;

use quadrop_base::error::{Place, Result, Setting, check_positive, check_range, ensure, invalid};
use quadrop_game::{Mix, Randomizer, Rules};
use quadrop_jobs::Deal;
use quadrop_model::{Model, Output};
use quadrop_run::{Budget, Control};
use quadrop_training::cutoff::Cutoff;
use quadrop_training::{
    Command, Named, OnStage, Report, RunOptions, Session, Stage, comma_separated, run_builders,
};

use super::ce::CrossEntropyLearner;
use super::dataset::Dataset;
use super::ga::GeneticLearner;
use super::imitate::ImitationLearner;
use super::model_options::Defaults;
use super::patterns::PatternLearner;
use super::reinforce::ReinforceLearner;
use super::self_play::SelfPlay;
use super::td::TdLearner;
use super::{
    CrossEntropy, Genetic, Imitation, Method, ModelOptions, NetKind, Recorded, Reinforce, Td, Trainable,
};

/// Games of this height end soon enough to learn from.
pub const DEFAULT_HEIGHT: usize = 10;

const EVOLVED: Defaults = Defaults { net: NetKind::Linear, mlp_inputs: "reference", output: Output::Value };
const POLICY: Defaults = Defaults { net: NetKind::Mlp, mlp_inputs: "mlp", output: Output::Value };
const RISK: Defaults = Defaults { output: Output::LogRisk, ..POLICY };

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
#[derive(Clone, Debug)]
pub struct Trainer {
    pub(crate) method: Method,
    pub(crate) rules: Option<Rules>,
    pub(crate) randomizer: Randomizer,
    pub(crate) model: ModelOptions,
    pub(crate) options: RunOptions,
}

impl Trainer {
    /// A run of one method, such as [`Td`] or [`CrossEntropy`].
    pub fn new(method: impl Into<Method>) -> Self {
        Self {
            method: method.into(),
            rules: None,
            randomizer: Randomizer::Uniform,
            model: ModelOptions::default(),
            options: RunOptions::default(),
        }
    }

    /// The game. The default is classic rules on 10 rows, or the rules of the recordings that are imitated.
    #[must_use]
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// The odds of the pieces: uniform, which is the default, or a [`Mix`].
    #[must_use]
    pub fn randomizer(self, randomizer: Randomizer) -> Self {
        Self { randomizer, ..self }
    }

    /// The kind of model.
    #[must_use]
    pub fn net(mut self, net: NetKind) -> Self {
        self.model.net = Some(net);
        self
    }

    /// The model's inputs, separated by commas: the names of [`Feature`](quadrop_model::Feature)s, or of the sets `classic`,
    /// `reference` and `mlp`.
    #[must_use]
    pub fn features(mut self, list: impl Into<String>) -> Self {
        self.model.features = Some(list.into());
        self
    }

    /// The sizes of the hidden layers. The default is 64 and 32 for an MLP, 16, 16 and 32 for a CNN, and 64 and 16
    /// for a pattern network.
    #[must_use]
    pub fn layers(mut self, sizes: impl IntoIterator<Item = usize>) -> Self {
        let sizes: Vec<_> = sizes.into_iter().collect();
        let text = if sizes.is_empty() { "none".to_owned() } else { comma_separated(&sizes) };
        self.model.layers = Some(Named { value: sizes, text });
        self
    }

    /// Starts from this model, and takes its shape. [`Report::command`] calls it by its name.
    #[must_use]
    pub fn init(mut self, model: Model) -> Self {
        self.model.init = Some(Named { text: model.name().to_owned(), value: model });
        self
    }

    run_builders!(Model);

    /// Like [`Self::run_with`], and calls `on_stage` as each stage is graded.
    pub fn run_with_stages(
        &self,
        control: &Control,
        mut on_stage: impl FnMut(&Stage) + Send,
    ) -> Result<Report<Model>> {
        let recorded = match &self.method {
            Method::Imitation(Imitation { data, .. }) if !data.is_empty() => {
                Some(Recorded::load(data, |name| self.rules.map_or(Rules::named(name, None), Ok), control)?)
            }
            _ => None,
        };
        self.train(recorded, control, &mut on_stage)
    }

    /// `recorded` is the data of an [`Imitation`] that has any.
    pub(crate) fn train(
        &self,
        recorded: Option<Recorded>,
        control: &Control,
        on_stage: OnStage,
    ) -> Result<Report<Model>> {
        if !matches!(self.method, Method::Genetic(_) | Method::CrossEntropy(_)) {
            control.refuse_cluster()?;
        }
        self.options.refuse_to_overwrite(self.inputs())?;
        let recorded_rules = recorded.as_ref().map(|recorded| recorded.rules);
        let rules = self.rules.or(recorded_rules).map_or_else(|| Rules::classic(DEFAULT_HEIGHT), Ok)?;
        if let Some(played) = recorded_rules {
            ensure!(
                played == rules,
                "the recordings were played under {played}, and this run asks for {rules}"
            );
        }
        let mix = self.mix()?;
        ensure!(
            recorded.is_none() || mix == Mix::EVEN,
            "{} has its own pieces, so leave out {}",
            Setting("data"),
            Setting("randomizer")
        );
        let start =
            quadrop_base::keywords::Options::keywords(&quadrop_jobs::settings::GameSettings::of(rules))
                .command(&format!("quadrop train {}", self.method.name()));
        let command = self
            .model
            .add_to(Command::new(start).with_some("randomizer", mix.if_uneven()))
            .with("seed", self.options.seed.0);
        let session = Session { options: &self.options, control, on_stage, read: Model::from_bytes };
        let job = Job { trainer: self, rules, mix, command, session };
        match &self.method {
            Method::Td(td) => job.td(td),
            Method::Genetic(genetic) => job.genetic(genetic),
            Method::CrossEntropy(cross_entropy) => job.cross_entropy(cross_entropy),
            Method::Reinforce(reinforce) => job.reinforce(reinforce),
            Method::Imitation(imitation) => {
                job.imitation(imitation, recorded.map(|recorded| recorded.dataset))
            }
        }
    }

    fn mix(&self) -> Result<Mix> {
        match &self.randomizer {
            Randomizer::Uniform => Ok(Mix::EVEN),
            Randomizer::Mix(mix) => Ok(*mix),
            other => Err(invalid!(
                "training deals independent pieces, so {} is uniform or letters such as sz, and not {other}; \
                 the model then plays under any",
                Setting("randomizer")
            )),
        }
    }

    /// Whatever may be a file that the run has read.
    fn inputs(&self) -> Vec<PathBuf> {
        let (teacher, data) = match &self.method {
            Method::Imitation(imitation) => (imitation.teacher.as_ref(), &imitation.data[..]),
            _ => (None, &[][..]),
        };
        self.model.init.iter().chain(teacher).map(|model| (&model.text).into()).chain(data.to_vec()).collect()
    }
}

/// A run whose method has yet to fill in its defaults.
struct Job<'a> {
    trainer: &'a Trainer,
    rules: Rules,
    mix: Mix,
    command: Command,
    session: Session<'a, Model>,
}

impl Job<'_> {
    fn trainable(&self, defaults: Defaults) -> Result<Trainable> {
        let Trainer { model, options: RunOptions { seed, backend, .. }, .. } = self.trainer;
        let architecture = model.architecture(defaults, self.rules, self.session.control)?;
        let init = model.init().map(|init| architecture.weights_of(init)).transpose().at(Setting("init"))?;
        Ok(Trainable {
            architecture,
            rules: self.rules,
            mix: self.mix,
            seed: *seed,
            init,
            backend: *backend,
            cutoff: Cutoff::default(),
        })
    }

    fn td(self, td: &Td) -> Result<Report<Model>> {
        let (Trainer { model, options, .. }, rules) = (self.trainer, self.rules);
        let is_patterns = model.asks_for_patterns();
        let gamma = positive("gamma", td.gamma, if is_patterns { 0.997 } else { 0.98 })?;
        let rate = positive("rate", td.rate, if is_patterns { 0.002 } else { 0.008 })?;
        let (shortest, foresight) = (td.shortest.unwrap_or(rules.height()), td.foresight.unwrap_or(0.0));
        ensure!(
            !rules.steers(),
            "td trains under classic or reference rules; its models play guideline rules too"
        );
        ensure!(gamma < 1.0, "{} must be below 1, not {gamma}", Setting("gamma"));
        check_range("shortest", shortest, 4..=rules.height())?;
        check_range("foresight", foresight, 0.0..=1.0)?;
        ensure!(
            is_patterns || foresight == 0.0,
            "{} needs {} patterns",
            Setting("foresight"),
            Setting("net")
        );
        ensure!(self.mix == Mix::EVEN || foresight == 0.0, "{} needs uniform pieces", Setting("foresight"));

        let command = self.command.clone().with("gamma", gamma).with("rate", rate).with("shortest", shortest);
        let command = command.with_some("foresight", (foresight > 0.0).then_some(foresight));
        let (games, budget) = (
            SelfPlay { rules, mix: self.mix, shortest, foresight, backend: options.backend },
            Budget::Seconds(120.0),
        );
        if !is_patterns {
            let learner = TdLearner { trainable: self.trainable(RISK)?, games, gamma, rate };
            return self.session.run(&learner, command, budget);
        }
        let features = Setting("features");
        ensure!(model.features.is_none(), "a pattern network sees the raw board, so it takes no {features}");
        let learner =
            PatternLearner::new(games, model.layers(), model.init().cloned(), options.seed, gamma, rate)?;
        self.session.run(&learner, command, budget)
    }

    fn genetic(self, genetic: &Genetic) -> Result<Report<Model>> {
        let trainable = self.trainable(EVOLVED)?;
        let population = population(genetic.population, &trainable)?;
        let mutation = positive("mutation", genetic.mutation, if trainable.is_linear() { 0.2 } else { 0.5 })?;
        let command = self.command.with("population", population).with("mutation", mutation);
        let learner =
            GeneticLearner { cluster: self.session.control.cluster, trainable, population, mutation };
        self.session.run(&learner, command, Budget::Seconds(60.0))
    }

    fn cross_entropy(self, cross_entropy: &CrossEntropy) -> Result<Report<Model>> {
        let trainable = self.trainable(EVOLVED)?;
        let population = population(cross_entropy.population, &trainable)?;
        let noise = positive("noise", cross_entropy.noise, 0.2)?;
        let command = self.command.with("population", population).with("noise", noise);
        let learner =
            CrossEntropyLearner { cluster: self.session.control.cluster, trainable, population, noise };
        self.session.run(&learner, command, Budget::Seconds(60.0))
    }

    fn reinforce(self, reinforce: &Reinforce) -> Result<Report<Model>> {
        let trainable = self.trainable(POLICY)?;
        let rate = positive("rate", reinforce.rate, if trainable.is_linear() { 0.1 } else { 0.003 })?;
        let command = self.command.with("rate", rate);
        self.session.run(&ReinforceLearner { trainable, rate }, command, Budget::Seconds(300.0))
    }

    fn imitation(self, imitation: &Imitation, recorded: Option<Dataset>) -> Result<Report<Model>> {
        let trainable = self.trainable(POLICY)?;
        let rate = positive("rate", imitation.rate, if trainable.is_linear() { 0.1 } else { 0.005 })?;
        let (dataset, command) = match recorded {
            Some(dataset) => {
                (dataset, self.command.with_text("data", imitation.data.iter().map(|path| path.display())))
            }
            None => {
                let (teacher, name) = match &imitation.teacher {
                    Some(Named { value, text }) => (value.clone(), text.as_str()),
                    None => (Model::builtin("mlp")?, "mlp"),
                };
                let randomizer = self.mix.randomizer();
                let setup = Deal { randomizer, rules: self.rules, seed: trainable.seed };
                (Dataset::from_teacher(teacher, &setup), self.command.with_text("teacher", [name]))
            }
        };
        let learner = ImitationLearner { trainable, dataset, rate };
        self.session.run(&learner, command.with("rate", rate), Budget::Seconds(120.0))
    }
}

fn positive(name: &str, given: Option<f64>, usual: f64) -> Result<f64> {
    let value = given.unwrap_or(usual);
    check_positive(name, value).map(|()| value)
}

/// A network's games are slower, and it gains more from many generations than from large ones.
fn population(given: Option<usize>, trainable: &Trainable) -> Result<usize> {
    let population = given.unwrap_or(if trainable.is_linear() { 100 } else { 40 });
    check_range("population", population, 4..=2000).map(|()| population)
}
