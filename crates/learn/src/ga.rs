//! A genetic algorithm: tournament selection, blend crossover and Gaussian mutation.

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

/// Candidates in a tournament.
const TOURNAMENT: usize = 4;
/// The best few pass on unchanged, to be judged again.
const SURVIVORS: usize = 2;

pub(crate) struct GeneticLearner<'a> {
    /// Where the candidates are judged, unless that is here.
    pub cluster: Option<&'a dyn Cluster>,
    pub trainable: Trainable,
    pub population: usize,
    /// The size of a mutation at the start, as a share of the weights' size. It falls over the run.
    pub mutation: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    /// Best first, once it has been judged.
    population: Vec<Vec<f32>>,
    is_long: bool,
}

impl GeneticLearner<'_> {
    fn breed(&self, ranked: &[Vec<f32>], progress: f64, random: &mut Random) -> Vec<f32> {
        let mut winner = || &ranked[(0..TOURNAMENT).map(|_| random.below(ranked.len())).min().unwrap_or(0)];
        let (mother, father, size) = (winner(), winner(), self.trainable.net().usual_size());
        // The child lies on the line through its parents, and may be beyond either.
        let blend = (2.0 * random.unit() - 0.5) as f32;
        let mutation = size * (self.mutation * (1.0 - 0.8 * progress)) as f32;
        let gene = |(a, b): (&f32, &f32)| a + blend * (b - a) + mutation * random.normal() as f32;
        let mut child: Vec<f32> = mother.iter().zip(father).map(gene).collect();
        rescale(&mut child, size);
        child
    }
}

impl Learner for GeneticLearner<'_> {
    type State = State;
    type Weights = Vec<f32>;
    const FORMAT: Format = Format::first(Some(v1::GA));
    const MEASURES: Measures = Measures { training: "median_pieces", score: "estimated_lines" };
    const STEP_SETTING: &'static str = "mutation";

    fn identity(&self) -> Identity {
        self.trainable.identity("ga").with("population", self.population).with("mutation", self.mutation)
    }

    fn cutoff(&self) -> Cutoff {
        self.trainable.cutoff.clone()
    }

    fn start(&self) -> State {
        State {
            population: (0..self.population as u64).map(|i| self.trainable.first_weights(i)).collect(),
            is_long: false,
        }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64) -> Result<StepResult> {
        let seed = self.trainable.seed.branch(step);
        let mut random = Random::new(seed.branch(0), 0);
        let member = |(i, parent): (usize, &Vec<f32>)| match step == 0 || i < SURVIVORS {
            true => parent.clone(),
            false => self.breed(&state.population, progress, &mut random),
        };
        let members = state.population.iter().enumerate().map(member);
        let generation = members.map(|member| cutoff::check(&self.trainable.cutoff.steps).map(|()| member));
        let generation = generation.collect::<Result<_>>()?;
        let Ranking { candidates, is_long, work } =
            fitness::rank(&self.trainable, self.cluster, generation, seed, state.is_long, progress)?;
        *state = State { population: candidates, is_long };
        Ok(work)
    }

    /// The single best candidate is mostly the luckiest. The mean of the best quarter plays better.
    fn weights(&self, state: &State) -> Vec<f32> {
        centroid(&state.population[..self.population.div_ceil(4)])
    }

    fn grade(&self, weights: &Self::Weights, samples: u64) -> Result<Grade> {
        self.trainable.grade(weights, samples / 30)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}
