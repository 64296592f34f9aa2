//! The noisy cross-entropy method of Szita and Lőrincz (2006), with a full covariance.
//!
//! As in CMA-ES, the covariance is that of the elite's steps from the mean that they were drawn around,
//! over several generations. So it does not collapse, and the added noise can fade to almost nothing.

use quadrop_base::Random;
use quadrop_base::error::Result;
use quadrop_run::Cluster;
use quadrop_training::Grade;
use quadrop_training::checkpoint::{Format, Identity, v1};
use quadrop_training::curve::Measures;
use quadrop_training::cutoff::{self, Cutoff};
use quadrop_training::session::{Learner, StepResult};
use serde::{Deserialize, Serialize};

use super::Trainable;
use super::fitness::{self, Ranking, centroid, rescale};

/// The generations whose steps make up the covariance.
const MEMORY: usize = 3;
/// The share of the added noise that is left at the end of a run.
const LAST_NOISE: f64 = 0.01;

pub(crate) struct CrossEntropyLearner<'a> {
    /// Where the candidates are judged, unless that is here.
    pub cluster: Option<&'a dyn Cluster>,
    pub trainable: Trainable,
    pub population: usize,
    /// The noise added to each weight at the start, as a share of their size. It falls over the run.
    pub noise: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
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
    const FORMAT: Format = Format::first(Some(v1::CE));
    const MEASURES: Measures = Measures { training: "median_pieces", score: "estimated_lines" };
    const STEP_SETTING: &'static str = "noise";

    fn identity(&self) -> Identity {
        self.trainable.identity("ce").with("population", self.population).with("noise", self.noise)
    }

    fn cutoff(&self) -> Cutoff {
        self.trainable.cutoff.clone()
    }

    fn start(&self) -> State {
        let mut first: Vec<_> =
            (0..self.population as u64).map(|i| self.trainable.first_weights(i)).collect();
        first.iter_mut().for_each(|weights| rescale(weights, self.trainable.net().usual_size()));
        let mean = centroid(&first);
        State { steps: steps_from(&mean, &first), average: mean.clone(), mean, is_long: false }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64) -> Result<StepResult> {
        let (seed, size) = (self.trainable.seed.branch(step), self.trainable.net().usual_size());
        let mut random = Random::new(seed.branch(0), 0);
        let noise = size * (self.noise * libm::pow(LAST_NOISE, progress)) as f32;
        // A random mix of the steps has their covariance.
        let draw = |_| {
            cutoff::check(&self.trainable.cutoff.steps)?;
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
        let Ranking { candidates, is_long, work } =
            fitness::rank(&self.trainable, self.cluster, candidates, seed, state.is_long, progress)?;
        let elite = &candidates[..self.population.div_ceil(5)];
        state.steps.extend(steps_from(&state.mean, elite));
        state.steps.drain(..state.steps.len().saturating_sub(MEMORY * elite.len()));
        (state.mean, state.is_long) = (centroid(elite), is_long);
        let pull = (1.0 - 0.85 * progress) as f32;
        state
            .average
            .iter_mut()
            .zip(&state.mean)
            .for_each(|(average, mean)| *average += pull * (mean - *average));
        Ok(work)
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.average.clone()
    }

    fn grade(&self, weights: &Self::Weights, samples: u64) -> Result<Grade> {
        self.trainable.grade(weights, samples / 30)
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
