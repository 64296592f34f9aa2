//! The cross-entropy method for attack and for score.
//!
//! Their terms differ widely in size and their fitness is noisy, so the search is not that of survival: each term has
//! noise in proportion to its size, candidates come in mirrored pairs, and no covariance is learned.

use quadrop_base::error::{Result, Setting, check_range, ensure, invalid};
use quadrop_base::keywords::Options;
use quadrop_base::{Random, Seed};
use quadrop_engine::Game;
use quadrop_engine::attack::Attacker;
use quadrop_engine::eval::ScoreEvaluator;
use quadrop_engine::search::{Beam, Bot, Lookahead};
use quadrop_game::versus::Stream;
use quadrop_game::{Limit, Randomizer, Rules};
use quadrop_jobs::settings::GameSettings;
use quadrop_model::{Model, Objective, Terms};
use quadrop_run::{Budget, Stop, parallel, student_975};
use quadrop_simd::Backend;
use quadrop_training::checkpoint::Format;
use quadrop_training::{Grade, Learner, Measures, Recipe, StepResult, Trained, check_stop, positive_or};
use serde::{Deserialize, Serialize};

use super::trainer::Job;
use super::{CrossEntropy, attack};

/// The share of the noise that is left at the end of a run.
const LAST_NOISE: f64 = 0.5;
/// Score is learned on a board so short that losses are common enough to count, and each costs this many points.
const SCORE_HEIGHT: usize = 15;
const PRICE_OF_A_LOSS: f64 = 20_000.0;

pub(crate) fn train(mut method: CrossEntropy, objective: Objective, job: Job) -> Result<Trained<Model>> {
    let (trainer, setting, is_attack) = (job.trainer, Setting("objective"), objective == Objective::Attack);
    let rules = trainer.rules.map(GameSettings::of).unwrap_or_default();
    let given = trainer.shape().and(trainer.game.keywords()).and(rules.keywords());
    if let Some(name) = given.names().find(|name| !["init", "seed"].contains(name)) {
        return Err(invalid!(
            "{setting} {objective} has its own terms and game, so it takes no {}",
            Setting(name)
        ));
    }
    for (name, is_given) in [("nodes", method.nodes.is_some()), ("garbage", method.garbage.is_some())] {
        ensure!(is_attack || !is_given, "{} is for {setting} attack", Setting(name));
    }
    let guesses = Model::untrained(objective);
    let start = job.init.as_ref().unwrap_or(&guesses);
    let tuner = Tuner {
        start: start.terms_for(objective)?.clone(),
        sizes: guesses.terms_for(objective)?.weights.clone(),
        population: *method.population.get_or_insert(32),
        pieces: *method.max_pieces.get_or_insert(if is_attack { 1000 } else { 8000 }),
        noise: positive_or("noise", &mut method.noise, 0.3)?,
        attack: is_attack.then(|| (*method.nodes.get_or_insert(4000), *method.garbage.get_or_insert(0.9))),
        seed: job.seed,
        backend: job.backend,
    };
    check_range("population", tuner.population, 4..=2000)?;
    check_range("max_pieces", tuner.pieces, 1..=1_000_000)?;
    check_range("noise", tuner.noise, 0.0..=10.0)?;
    if let Some((nodes, garbage)) = tuner.attack {
        check_range("garbage", garbage, 0.0..=Stream::MOST)?;
        Attacker::new(&guesses)?.nodes(nodes)?;
    }
    let recipe = Recipe::new("quadrop train", "ce").with("objective", objective).with("seed", job.seed.0);
    let recipe = recipe
        .with_all(&method.keywords())
        .typed(&trainer.shape())
        .fact("init_checksum", start.fingerprint());
    job.session.run(&tuner, recipe, Budget::Steps(100))
}

struct Tuner {
    start: Terms,
    /// How large each weight tends to be.
    sizes: Vec<f64>,
    population: usize,
    pieces: u64,
    noise: f64,
    /// The nodes and the garbage, if it is for attack.
    attack: Option<(u64, f64)>,
    seed: Seed,
    backend: Backend,
}

#[derive(Serialize, Deserialize)]
struct Search {
    mean: Vec<f64>,
    /// A running average of the mean, which is the model that is kept.
    average: Vec<f64>,
}

impl Tuner {
    fn model(&self, weights: &[f64]) -> Model {
        Model::of_terms(self.start.with_weights(weights), "")
    }

    fn fitness(&self, weights: &[f64], seed: Seed, stop: &Stop) -> Result<f64> {
        let model = self.model(weights);
        let Some((nodes, garbage)) = self.attack else { return self.points(&model, seed, stop) };
        let attacker = Attacker::new(&model)?.nodes(nodes)?.backend(self.backend);
        attack::trial::fitness(attacker, garbage, self.pieces, seed, stop)
    }

    /// The points for each ten cells that a search of two pieces places, less the price of its losses.
    fn points(&self, model: &Model, seed: Seed, stop: &Stop) -> Result<f64> {
        let mut bot = Bot::new(ScoreEvaluator::new(model)?.safety(1.0)?.backend(self.backend))
            .lookahead(Lookahead::new(1, 0, Beam::new(&[4])?)?);
        let (mut left, mut points, mut number) = (self.pieces, 0.0, 0);
        while left > 0 {
            let mut game = Game::numbered(Rules::classic(SCORE_HEIGHT)?, &Randomizer::Uniform, seed, number);
            while game.step(&mut bot, Limit::pieces(left)).is_some() {
                check_stop(stop)?;
            }
            let outcome = game.outcome();
            points += outcome.score as f64 - if outcome.end.is_loss() { PRICE_OF_A_LOSS } else { 0.0 };
            (left, number) = (left - outcome.pieces, number + 1);
        }
        Ok(2.5 * points / self.pieces as f64)
    }
}

impl Learner for Tuner {
    type State = Search;
    type Weights = Vec<f64>;
    const FORMAT: Format = Format::first(None);
    const MEASURES: Measures = Measures { training: "median_fitness", score: "fitness" };
    const STEP_SETTING: &'static str = "noise";

    fn start(&self) -> Search {
        let mean: Vec<_> = self.start.weights.clone();
        Search { average: mean.clone(), mean }
    }

    fn step(&self, search: &mut Search, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let (seed, noise) = (self.seed.branch(step), self.noise * libm::pow(LAST_NOISE, progress));
        let judge = |number: usize| {
            let (mut random, side) =
                (Random::new(seed.branch(2), number as u64 / 2), [1.0, -1.0][number % 2]);
            let moved = |(mean, size): (&f64, &f64)| {
                mean + side * noise * 0.5 * (mean.abs() + size.abs()) * random.normal()
            };
            let weights: Vec<_> = search.mean.iter().zip(&self.sizes).map(moved).collect();
            Ok((self.fitness(&weights, seed, stop)?, weights))
        };
        let mut judged = parallel::try_map(0..self.population, judge)?;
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

    fn grade(&self, weights: &Vec<f64>, samples: u64, stop: &Stop) -> Result<Grade> {
        // Grading has its own pieces, which training never sees.
        let (seed, count) = (self.seed.branch(u64::MAX), (samples / self.pieces / 15).clamp(4, 200));
        let judge = |trial| self.fitness(weights, seed.branch(trial), stop).ok();
        let scores: Vec<f64> = parallel::map(0..count, judge).into_iter().flatten().collect();
        let (count, total) = (scores.len(), scores.iter().sum::<f64>());
        let score = total / count.max(1) as f64;
        let squares: f64 = scores.iter().map(|own| (own - score).powi(2)).sum();
        // A grading that was cut short may have too few trials for a spread.
        let margin = match count {
            0 | 1 => PRICE_OF_A_LOSS,
            _ => student_975(count) * (squares / (count * (count - 1)) as f64).sqrt(),
        };
        // A loss is rare and costs much, so a few trials mostly miss the losses, and their spread is too small.
        Ok(Grade::new(score, [score - margin, score + margin], false))
    }

    fn file(&self, weights: &Vec<f64>, command: &str) -> Result<Vec<u8>> {
        Ok(self.model(weights).to_file(command, self.seed.0))
    }
}
