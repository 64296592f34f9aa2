//! A genetic algorithm: tournament selection, blend crossover and Gaussian mutation.

use quadrop_base::error::Result;
use quadrop_base::keywords::Options;
use quadrop_base::{Random, options};
use quadrop_model::Model;
use quadrop_run::{Budget, Cluster, Stop};
use quadrop_training::checkpoint::Format;
use quadrop_training::{Grade, Learner, Measures, StepResult, Trained, check_stop, positive_or};
use serde::{Deserialize, Serialize};

use super::fitness::{self, centroid, rescale};
use super::shape::EVOLVED;
use super::trainer::Job;
use super::{Trainable, checkpoint_v1};

/// Candidates in a tournament.
const TOURNAMENT: usize = 4;
/// The best few pass on unchanged, to be judged again.
const SURVIVORS: usize = 2;

options! {
    /// Evolves weights by selection, crossover and mutation.
    ///
    /// The default is a linear model on the classic features, for 60 seconds. A step is a generation.
    pub struct Genetic {
        /// Candidates in a generation, from 4 to 2000 [default: 100, or 40 for a network]
        population: Option<usize>,
        /// The size of a mutation at the start, as a share of the weights' size [default: 0.2, or 0.5 for a network]
        mutation: Option<f64>,
    }
}

impl Genetic {
    pub(crate) fn train(mut self, job: Job) -> Result<Trained<Model>> {
        let (trainable, recipe) = job.trainable(job.rules(None)?, EVOLVED)?;
        let learner = GeneticLearner {
            cluster: job.session.control.cluster,
            population: fitness::population(&mut self.population, &trainable)?,
            mutation: positive_or(
                "mutation",
                &mut self.mutation,
                if trainable.is_linear() { 0.2 } else { 0.5 },
            )?,
            trainable,
        };
        job.session.run(&learner, recipe.with_all(&self.keywords()), Budget::Seconds(60.0))
    }
}

struct GeneticLearner<'a> {
    /// Where the candidates are judged, unless that is here.
    cluster: Option<&'a dyn Cluster>,
    trainable: Trainable,
    population: usize,
    mutation: f64,
}

#[derive(Serialize, Deserialize)]
struct State {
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
    const FORMAT: Format = Format::first(Some(checkpoint_v1::GA));
    const MEASURES: Measures = fitness::MEASURES;
    const STEP_SETTING: &'static str = "mutation";

    fn start(&self) -> State {
        State {
            population: (0..self.population as u64).map(|i| self.trainable.first_weights(i)).collect(),
            is_long: false,
        }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let seed = self.trainable.seed.branch(step);
        let mut random = Random::new(seed.branch(0), 0);
        let member = |(i, parent): (usize, &Vec<f32>)| match step == 0 || i < SURVIVORS {
            true => parent.clone(),
            false => self.breed(&state.population, progress, &mut random),
        };
        let members = state.population.iter().enumerate().map(member);
        let generation = members.map(|member| check_stop(stop).map(|()| member));
        let generation = generation.collect::<Result<_>>()?;
        let (ranked, work) = fitness::rank(
            &self.trainable,
            self.cluster,
            generation,
            seed,
            &mut state.is_long,
            progress,
            stop,
        )?;
        state.population = ranked;
        Ok(work)
    }

    /// The single best candidate is mostly the luckiest. The mean of the best quarter plays better.
    fn weights(&self, state: &State) -> Vec<f32> {
        centroid(&state.population[..self.population.div_ceil(4)])
    }

    fn grade(&self, weights: &Self::Weights, samples: u64, stop: &Stop) -> Result<Grade> {
        self.trainable.grade(weights, samples / 30, stop)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}
