//! Tunes a [`Model`] by an evolution strategy. Candidates come in mirrored pairs, and a generation shares its games.

use quadrop_base::error::{Result, Setting, check_range, ensure};
use quadrop_base::{Random, Seed};
use quadrop_engine::Game;
use quadrop_engine::attack::Attacker;
use quadrop_engine::eval::ScoreEvaluator;
use quadrop_engine::search::{Beam, Bot, Lookahead};
use quadrop_game::versus::Stream;
use quadrop_game::{Limit, Randomizer, Rules};
use quadrop_model::{Model, Objective};
use quadrop_run::{Budget, Control, Stop, student_975};
use quadrop_training::checkpoint::{Format, Identity};
use quadrop_training::cutoff::{self, Cutoff};
use quadrop_training::{
    Command, Grade, Learner, Measures, Named, Report, RunOptions, Session, Stage, StepResult, run_builders,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::attack;

/// The share of the noise that is left at the end of a run.
const LAST_NOISE: f64 = 0.5;
/// Score is learned on a board so short that losses are common enough to count, and each costs this many points.
const SCORE_HEIGHT: usize = 15;
const PRICE_OF_A_LOSS: f64 = 20_000.0;

/// Trains a [`Model`], for attack or for score. A step is a generation, and the default is 100 of them.
///
/// ```
/// use quadrop::learn::Tuner;
/// use quadrop::versus::Attacker;
///
/// let report = Tuner::attack().population(4).pieces(10).nodes(200).steps(1).run()?;
/// let attacker = Attacker::new(&report.model()?)?;
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tuner {
    goal: Objective,
    pub(crate) options: RunOptions,
    pub(crate) init: Option<Named<Model>>,
    pub(crate) population: Option<usize>,
    pub(crate) pieces: Option<u64>,
    pub(crate) nodes: Option<u64>,
    pub(crate) garbage: Option<f64>,
    pub(crate) noise: Option<f64>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(self, $field: $type) -> Self {
            Self { $field: Some($field), ..self }
        }
    )*};
}

impl Tuner {
    /// Trains the weights of an [`Attacker`].
    pub fn attack() -> Self {
        Self::of(Objective::Attack)
    }

    /// Trains the weights of a [`ScoreEvaluator`].
    pub fn score() -> Self {
        Self::of(Objective::Score)
    }

    pub(crate) fn of(goal: Objective) -> Self {
        let (options, init, population, pieces, nodes, garbage, noise) = Default::default();
        Self { goal, options, init, population, pieces, nodes, garbage, noise }
    }

    setters! {
        /// Candidates in a generation, from 4 to 2,000. The default is 32.
        population: usize,
        /// The pieces that a candidate plays, up to a million. The default is 1,000 for attack, and 8,000 for score.
        pieces: u64,
        /// For attack, the nodes of each move's search. The default is 4,000.
        nodes: u64,
        /// For attack, the rows of garbage that arrive in 30 frames, up to 3. The default is 0.9.
        garbage: f64,
        /// The noise added to each weight at the start, as a share of its size, up to 10. The default is 0.3.
        noise: f64,
    }

    /// Starts from these weights, and not from the built-in guesses.
    #[must_use]
    pub fn init(self, strategy: Model) -> Self {
        Self { init: Some(Named { text: strategy.name().to_owned(), value: strategy }), ..self }
    }

    run_builders!(Model);

    /// Trains under a [`Control`], and tells `on_stage` of each stage as it is graded.
    pub fn run_with_stages(
        &self,
        control: &Control,
        mut on_stage: impl FnMut(&Stage) + Send,
    ) -> Result<Report<Model>> {
        control.refuse_cluster()?;
        let (run, init) = (self.checked()?, self.init.as_ref().map(|init| &init.text));
        self.options.refuse_to_overwrite(init.map(Into::into))?;
        let command = Command::new("quadrop train ce");
        let command =
            run.settings().into_iter().fold(command, |command, (name, value)| command.with(name, value));
        let session =
            Session { options: &self.options, control, on_stage: &mut on_stage, read: Model::from_bytes };
        session.run(&run, command.with_text("init", init), Budget::Steps(100))
    }

    fn checked(&self) -> Result<Run<'_>> {
        let is_attack = self.goal == Objective::Attack;
        for (name, is_given) in [("nodes", self.nodes.is_some()), ("garbage", self.garbage.is_some())] {
            ensure!(is_attack || !is_given, "{} is for {} attack", Setting(name), Setting("objective"));
        }
        let guesses = Model::untrained(self.goal);
        let run = Run {
            options: &self.options,
            start: self.init.as_ref().map_or(&guesses, |init| &init.value).clone(),
            sizes: guesses.terms_for(self.goal)?.weights.clone(),
            population: self.population.unwrap_or(32),
            pieces: self.pieces.unwrap_or(if is_attack { 1000 } else { 8000 }),
            attack: is_attack.then(|| (self.nodes.unwrap_or(4000), self.garbage.unwrap_or(0.9))),
            noise: self.noise.unwrap_or(0.3),
            cutoff: Cutoff::default(),
        };
        run.start.require(self.goal)?;
        check_range("population", run.population, 4..=2000)?;
        check_range("max_pieces", run.pieces, 1..=1_000_000)?;
        check_range("noise", run.noise, 0.0..=10.0)?;
        if let Some((nodes, garbage)) = run.attack {
            check_range("garbage", garbage, 0.0..=Stream::MOST)?;
            Attacker::default().nodes(nodes)?;
        }
        Ok(run)
    }
}

/// A tuner whose settings are sound.
struct Run<'a> {
    options: &'a RunOptions,
    start: Model,
    /// How large each weight tends to be.
    sizes: Vec<f64>,
    population: usize,
    pieces: u64,
    /// The nodes and the garbage, if it is for attack.
    attack: Option<(u64, f64)>,
    noise: f64,
    cutoff: Cutoff,
}

#[derive(Serialize, Deserialize)]
struct Search {
    mean: Vec<f64>,
    /// A running average of the mean, which is the model that is kept.
    average: Vec<f64>,
}

impl Run<'_> {
    fn settings(&self) -> Vec<(&'static str, String)> {
        let mut settings = vec![
            ("objective", self.start.objective().to_string()),
            ("seed", self.options.seed.0.to_string()),
            ("population", self.population.to_string()),
            ("max_pieces", self.pieces.to_string()),
            ("noise", self.noise.to_string()),
        ];
        if let Some((nodes, garbage)) = self.attack {
            settings.extend([("nodes", nodes.to_string()), ("garbage", garbage.to_string())]);
        }
        settings
    }

    fn fitness(&self, weights: &[f64], seed: Seed, stop: &Stop) -> Result<f64> {
        let strategy = self.with(weights, "")?;
        let Some((nodes, garbage)) = self.attack else { return self.points(&strategy, seed, stop) };
        let attacker = Attacker::new(&strategy)?.nodes(nodes)?.backend(self.options.backend);
        attack::fitness(attacker, garbage, self.pieces, seed, stop)
    }

    /// The points for each ten cells that a search of two pieces places, less the price of its losses.
    fn with(&self, weights: &[f64], source: &str) -> Result<Model> {
        Ok(Model::of_terms(self.start.terms_for(self.start.objective())?.with_weights(weights), source))
    }

    fn points(&self, strategy: &Model, seed: Seed, stop: &Stop) -> Result<f64> {
        let mut bot = Bot::new(ScoreEvaluator::new(strategy)?.safety(1.0)?.backend(self.options.backend))
            .lookahead(Lookahead::new(1, 0, Beam::new(&[4])?)?);
        let (mut left, mut points, mut number) = (self.pieces, 0.0, 0);
        while left > 0 {
            let mut game = Game::numbered(Rules::classic(SCORE_HEIGHT)?, &Randomizer::Uniform, seed, number);
            while game.step(&mut bot, Limit::pieces(left)).is_some() {
                cutoff::check(stop)?;
            }
            let outcome = game.outcome();
            points += outcome.score as f64 - if outcome.end.is_loss() { PRICE_OF_A_LOSS } else { 0.0 };
            (left, number) = (left - outcome.pieces, number + 1);
        }
        Ok(2.5 * points / self.pieces as f64)
    }
}

impl Learner for Run<'_> {
    type State = Search;
    type Weights = Vec<f64>;
    const FORMAT: Format = Format::first(None);
    const MEASURES: Measures = Measures { training: "median_fitness", score: "fitness" };
    const STEP_SETTING: &'static str = "noise";

    fn identity(&self) -> Identity {
        let identity = Identity::new("ce").with("init_checksum", self.start.fingerprint());
        self.settings().into_iter().fold(identity, |identity, (name, value)| identity.with(name, value))
    }

    fn cutoff(&self) -> Cutoff {
        self.cutoff.clone()
    }

    fn start(&self) -> Search {
        let mean: Vec<_> = self.start.named_weights().into_iter().flatten().map(|term| term.1).collect();
        Search { average: mean.clone(), mean }
    }

    fn step(&self, search: &mut Search, step: u64, progress: f64) -> Result<StepResult> {
        let (seed, noise) = (self.options.seed.branch(step), self.noise * libm::pow(LAST_NOISE, progress));
        let judge = |number: usize| {
            let (mut random, side) =
                (Random::new(seed.branch(2), number as u64 / 2), [1.0, -1.0][number % 2]);
            let moved = |(mean, size): (&f64, &f64)| {
                mean + side * noise * 0.5 * (mean.abs() + size.abs()) * random.normal()
            };
            let weights: Vec<_> = search.mean.iter().zip(&self.sizes).map(moved).collect();
            Ok((self.fitness(&weights, seed, &self.cutoff.steps)?, weights))
        };
        let mut judged: Vec<_> = (0..self.population).into_par_iter().map(judge).collect::<Result<_>>()?;
        judged.sort_by(|a, b| b.0.total_cmp(&a.0));

        // As in CMA-ES, the better half makes the new mean, and a share falls with the logarithm of the rank.
        let half = judged.len() / 2;
        let shares: Vec<_> = (1..=half).map(|rank| libm::log((half as f64 + 0.5) / rank as f64)).collect();
        let (total, pull) = (shares.iter().sum::<f64>(), 1.0 - 0.85 * progress);
        for (i, (mean, average)) in search.mean.iter_mut().zip(&mut search.average).enumerate() {
            *mean = judged.iter().zip(&shares).map(|(one, share)| one.1[i] * share).sum::<f64>() / total;
            *average += pull * (*mean - *average);
        }
        Ok(StepResult { samples: self.population as u64 * self.pieces, training: judged[half].0 })
    }

    fn weights(&self, search: &Search) -> Vec<f64> {
        search.average.clone()
    }

    fn grade(&self, weights: &Vec<f64>, samples: u64) -> Result<Grade> {
        // Grading has its own pieces, which training never sees.
        let (seed, count) = (self.options.seed.branch(u64::MAX), (samples / self.pieces / 15).clamp(4, 200));
        let judge = |trial| self.fitness(weights, seed.branch(trial), &self.cutoff.grading).ok();
        let scores: Vec<f64> = (0..count).into_par_iter().filter_map(judge).collect();
        let (count, total) = (scores.len(), scores.iter().sum::<f64>());
        let score = total / count.max(1) as f64;
        let squares: f64 = scores.iter().map(|own| (own - score).powi(2)).sum();
        // A grading that was cut short may have too few trials for a spread.
        let margin = match count {
            0 | 1 => PRICE_OF_A_LOSS,
            _ => student_975(count) * (squares / (count * (count - 1)) as f64).sqrt(),
        };
        Ok(Grade { score, low: score - margin, high: score + margin })
    }

    fn file(&self, weights: &Vec<f64>, command: &str) -> Result<Vec<u8>> {
        Ok(self.with(weights, command)?.to_bytes())
    }
}
