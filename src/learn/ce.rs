//! The noisy cross-entropy method of Szita and Lőrincz (2006), with a full covariance.

use serde::{Deserialize, Serialize};

use super::Student;
use super::curve::Measures;
use super::fitness::{self, Ranking, centroid, rescale};
use super::grade::Grade;
use super::session::{Learner, Work};
use crate::error::Result;
use crate::game::Random;

#[derive(Clone, Debug)]
pub(crate) struct CrossEntropy {
    pub student: Student,
    pub population: usize,
    /// The noise added to each weight at the start, as a share of their size. It falls over the run.
    pub noise: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    /// The best of the last generation. They stand for the Gaussian that fits them.
    elite: Vec<Vec<f32>>,
    /// A running average of the Gaussian's mean, which is the model that is kept.
    average: Vec<f32>,
    is_long: bool,
}

impl Learner for CrossEntropy {
    type State = State;
    const MEASURES: Measures = Measures { training: "median_pieces", score: "estimated_lines" };

    fn settings(&self) -> String {
        format!(
            "the method ce\n{}\n--population {}\n--noise {}",
            self.student.settings(),
            self.population,
            self.noise
        )
    }

    fn start(&self) -> State {
        let mut elite: Vec<_> = (0..self.population as u64).map(|i| self.student.first_weights(i)).collect();
        elite.iter_mut().for_each(|weights| rescale(weights, self.student.net().usual_size()));
        State { average: centroid(&elite), elite, is_long: false }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64) -> Result<Work> {
        let (seed, size) = (self.student.seed.branch(step), self.student.net().usual_size());
        let (mut random, mean) = (Random::new(seed.branch(0), 0), centroid(&state.elite));
        let noise = size * (self.noise * (1.0 - 0.8 * progress)) as f32;
        // A random mix of the elite's deviations has the elite's covariance.
        let draw = |_| {
            let mut weights: Vec<f32> =
                mean.iter().map(|mean| mean + noise * random.normal() as f32).collect();
            for member in &state.elite {
                let share = (random.normal() / (state.elite.len() as f64).sqrt()) as f32;
                weights
                    .iter_mut()
                    .zip(member.iter().zip(&mean))
                    .for_each(|(w, (own, mean))| *w += share * (own - mean));
            }
            rescale(&mut weights, size);
            weights
        };
        let candidates = (0..self.population).map(draw).collect();
        let Ranking { mut candidates, is_long, work } =
            fitness::rank(&self.student, candidates, seed, state.is_long)?;
        candidates.truncate(self.population.div_ceil(5));
        let pull = (1.0 - 0.85 * progress) as f32;
        state
            .average
            .iter_mut()
            .zip(centroid(&candidates))
            .for_each(|(average, mean)| *average += pull * (mean - *average));
        (state.elite, state.is_long) = (candidates, is_long);
        Ok(work)
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.average.clone()
    }

    fn grade(&self, weights: &[f32], samples: u64) -> Result<Grade> {
        self.student.grade(weights, samples / 30)
    }

    fn file(&self, weights: &[f32], command: &str) -> Result<Vec<u8>> {
        self.student.file(weights, command)
    }
}
