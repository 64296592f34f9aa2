//! The noisy cross-entropy method of Szita and Lőrincz (2006), with a full covariance.
//!
//! As in CMA-ES, the covariance is that of the elite's steps from the mean that they were drawn around,
//! over several generations. So it does not collapse, and the added noise can fade to almost nothing.

use quadrop_base::error::{Result, Setting, invalid};
use quadrop_base::keywords::Options;
use quadrop_base::{Random, options};
use quadrop_model::Model;
use quadrop_run::{Budget, Cluster, Stop};
use quadrop_training::checkpoint::Format;
use quadrop_training::{Grade, Learner, Measures, StepResult, Trained, check_stop, positive_or};
use serde::{Deserialize, Serialize};

use super::fitness::{self, centroid, rescale};
use super::shape::EVOLVED;
use super::trainable::approach;
use super::trainer::Job;
use super::{Trainable, checkpoint_v1};

/// The generations whose steps make up the covariance.
const MEMORY: usize = 3;
/// The share of the added noise that is left at the end of a run.
const LAST_NOISE: f64 = 0.01;

options! {
    /// Tunes weights by the noisy cross-entropy method. A step is a generation.
    ///
    /// The default is a linear model on the classic features, for 60 seconds. For attack or for score it tunes that
    /// evaluator's terms, by default for 100 steps.
    ///
    /// ```
    /// use quadrop::learn::{CrossEntropy, Trainer};
    /// use quadrop::model::Objective;
    ///
    /// let method = CrossEntropy::new().population(4).max_pieces(10);
    /// let report = Trainer::new(method).objective(Objective::Score).steps(1).run()?;
    /// assert_eq!(report.model()?.objective(), Objective::Score);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct CrossEntropy {
        /// Candidates in a generation, from 4 to 2000 [default: 100, 40 for a network, 32 for attack or score]
        population: Option<usize>,
        /// For attack or score, the pieces that a candidate plays [default: 1000 for attack, 8000 for score]
        max_pieces: Option<u64>,
        /// The noise added to each weight at the start, as a share of the weights' size [default: 0.2, or 0.3 for
        /// attack or score]
        noise: Option<f64>,
        /// For attack, the moves scored for each one made [default: 4000]
        nodes: Option<u64>,
        /// For attack, the rows of garbage that arrive in 30 frames, up to 3 [default: 0.9]
        garbage: Option<f64>,
    }
}

impl CrossEntropy {
    pub(crate) fn train(mut self, job: Job) -> Result<Trained<Model>> {
        if let Some(name) = self.keywords().names().find(|name| !["population", "noise"].contains(name)) {
            return Err(invalid!("{} needs another {} than survive", Setting(name), Setting("objective")));
        }
        let (trainable, recipe) = job.trainable(job.rules(None)?, EVOLVED)?;
        let learner = CrossEntropyLearner {
            cluster: job.session.control.cluster,
            population: fitness::population(&mut self.population, &trainable)?,
            noise: positive_or("noise", &mut self.noise, 0.2)?,
            trainable,
        };
        job.session.run(&learner, recipe.with_all(&self.keywords()), Budget::Seconds(60.0))
    }
}

struct CrossEntropyLearner<'a> {
    /// Where the candidates are judged, unless that is here.
    cluster: Option<&'a dyn Cluster>,
    trainable: Trainable,
    population: usize,
    noise: f64,
}

#[derive(Serialize, Deserialize)]
struct State {
    mean: Vec<f32>,
    /// How far the best candidates were from their mean, oldest first. They stand for a covariance.
    steps: Vec<Vec<f32>>,
    /// A running average of the Gaussian's mean, which is the model that is kept.
    average: Vec<f32>,
    is_long: bool,
}

impl Learner for CrossEntropyLearner<'_> {
    type State = State;
    type Weights = Vec<f32>;
    const FORMAT: Format = Format::first(Some(checkpoint_v1::CE));
    const MEASURES: Measures = fitness::MEASURES;
    const STEP_SETTING: &'static str = "noise";

    fn start(&self) -> State {
        let mut first: Vec<_> =
            (0..self.population as u64).map(|i| self.trainable.first_weights(i)).collect();
        first.iter_mut().for_each(|weights| rescale(weights, self.trainable.net().usual_size()));
        let mean = centroid(&first);
        State { steps: steps_from(&mean, &first), average: mean.clone(), mean, is_long: false }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let (seed, size) = (self.trainable.seed.branch(step), self.trainable.net().usual_size());
        let mut random = Random::new(seed.branch(0), 0);
        let noise = size * (self.noise * libm::pow(LAST_NOISE, progress)) as f32;
        // A random mix of the steps has their covariance.
        let draw = |_| {
            check_stop(stop)?;
            let mut weights: Vec<f32> =
                state.mean.iter().map(|mean| mean + noise * random.normal() as f32).collect();
            for step in &state.steps {
                let share = (random.normal() / (state.steps.len() as f64).sqrt()) as f32;
                weights.iter_mut().zip(step).for_each(|(weight, step)| *weight += share * step);
            }
            rescale(&mut weights, size);
            Ok(weights)
        };
        let candidates = (0..self.population).map(draw).collect::<Result<_>>()?;
        let (candidates, work) = fitness::rank(
            &self.trainable,
            self.cluster,
            candidates,
            seed,
            &mut state.is_long,
            progress,
            stop,
        )?;
        let elite = &candidates[..self.population.div_ceil(5)];
        state.steps.extend(steps_from(&state.mean, elite));
        state.steps.drain(..state.steps.len().saturating_sub(MEMORY * elite.len()));
        state.mean = centroid(elite);
        approach(&mut state.average, &state.mean, (1.0 - 0.85 * progress) as f32);
        Ok(work)
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.average.clone()
    }

    fn grade(&self, weights: &Self::Weights, samples: u64, stop: &Stop) -> Result<Grade> {
        self.trainable.grade(weights, samples / 30, stop)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}

fn steps_from(mean: &[f32], candidates: &[Vec<f32>]) -> Vec<Vec<f32>> {
    candidates
        .iter()
        .map(|weights| weights.iter().zip(mean).map(|(own, mean)| own - mean).collect())
        .collect()
}
