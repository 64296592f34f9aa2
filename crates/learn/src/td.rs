//! Temporal-difference learning of an MLP's log risk: the logarithm of the discounted chance of losing.

use quadrop_base::error::{Result, Setting, check_range, ensure};
use quadrop_base::keywords::Options;
use quadrop_base::{Random, Seed, options};
use quadrop_game::{Columns, Mix};
use quadrop_model::Model;
use quadrop_run::{Budget, Stop};
use quadrop_simd::LANES;
use quadrop_training::checkpoint::Format;
use quadrop_training::{Adam, Grade, Learner, Measures, StepResult, Trained, positive_or};
use serde::{Deserialize, Serialize};

use super::patterns::PatternLearner;
use super::self_play::{Sample, SelfPlay};
use super::shape::RISK;
use super::trainable::approach;
use super::trainer::Job;
use super::{Architecture, Trainable, checkpoint_v1};

/// Pieces that each game plays in a step.
const PIECES: usize = 4;
/// Boards in a shard of a batch, and shards in a batch.
const SHARD: usize = 128;
const SHARDS: usize = 4;
/// Batches learned from in a step.
const UPDATES: u64 = 12;
/// The steps whose boards the replay holds. Targets are not refreshed, so a long replay learns slowly.
const REPLAY_STEPS: u64 = 16;
/// How far the average moves toward the weights after each batch.
const AVERAGING: f32 = 0.1;

options! {
    /// Learns the logarithm of the risk of losing, by temporal differences. This trains the strongest players.
    ///
    /// The default is an MLP, for 120 seconds. A step learns from 2,048 new boards, or 8,192 for a pattern network.
    /// For attack it learns the attack to come, from 1,024 searches in a step.
    pub struct Td {
        /// The discount on the risk of each later piece, below 1; for attack, on each five pieces [default: 0.98, or 0.997
        /// for a pattern network, or 0.95 for attack]
        gamma: Option<f64>,
        /// The learning rate at the start. It falls to zero [default: 0.008, or 0.002 for a pattern network, or 0.25 for
        /// a new network for attack and 0.08 to go on from one]
        rate: Option<f64>,
        /// Play an eighth of the games on shorter boards, down to this height
        shortest: Option<usize>,
        /// For a pattern network, the share of a preview's worth that the targets count, from 0 to 1. More suits a
        /// search, and less suits greedy play [default: 0]
        foresight: Option<f64>,
    }
}

impl Td {
    pub(crate) fn train(mut self, job: Job) -> Result<Trained<Model>> {
        let (rules, mix, is_patterns) = (job.rules(None)?, job.mix()?, job.asks_for_patterns());
        let gamma = positive_or("gamma", &mut self.gamma, if is_patterns { 0.997 } else { 0.98 })?;
        let rate = positive_or("rate", &mut self.rate, if is_patterns { 0.002 } else { 0.008 })?;
        let (shortest, foresight) =
            (*self.shortest.get_or_insert(rules.height()), self.foresight.unwrap_or(0.0));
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
        ensure!(mix == Mix::EVEN || foresight == 0.0, "{} needs uniform pieces", Setting("foresight"));
        self.foresight.take_if(|share| *share == 0.0);

        let (games, budget) =
            (SelfPlay { rules, mix, shortest, foresight, backend: job.backend }, Budget::Seconds(120.0));
        if is_patterns {
            let (learner, recipe) = PatternLearner::new(&job, games, gamma, rate)?;
            return job.session.run(&learner, recipe.with_all(&self.keywords()), budget);
        }
        let (trainable, recipe) = job.trainable(rules, RISK)?;
        job.session.run(
            &TdLearner { trainable, games, gamma, rate },
            recipe.with_all(&self.keywords()),
            budget,
        )
    }
}

struct TdLearner {
    /// Its output is a log risk, so it is an MLP.
    trainable: Trainable,
    games: SelfPlay,
    gamma: f64,
    rate: f64,
}

#[derive(Serialize, Deserialize)]
struct State {
    adam: Adam,
    /// A running average of the weights. It plays, gives the targets, and is the model that is kept.
    average: Vec<f32>,
    boards: Vec<Columns>,
    replay: Vec<Sample>,
}

impl TdLearner {
    /// A short horizon learns fast, and a long one plays better.
    fn discount(&self, progress: f64) -> f64 {
        let first = if self.trainable.init.is_some() { self.gamma } else { self.gamma.min(0.8) };
        first + (self.gamma - first) * ((progress - 0.05) / 0.3).clamp(0.0, 1.0)
    }

    /// Each shard's part of the mean loss of a random batch from the replay, and its gradient.
    fn gradient(&self, state: &State, seed: Seed) -> (Vec<f64>, Vec<f32>) {
        let Architecture::Mlp(mlp) = &self.trainable.architecture else {
            unreachable!("only an MLP has a log risk")
        };
        let (net, parameters) = (&mlp.net, &state.adam.parameters);
        let weight = 1.0 / (SHARD * SHARDS) as f32;
        net.sum_shards(SHARDS, |shard, tape, gradient| {
            let mut random = Random::new(seed, shard as u64);
            let batch: [Sample; SHARD] =
                std::array::from_fn(|_| state.replay[random.below(state.replay.len())]);
            let mut counter = mlp.counter(self.trainable.backend);
            tape.inputs.clear();
            for (i, samples) in batch.chunks(LANES).enumerate() {
                let seen = |board| self.games.shown(board, i);
                let sheet =
                    counter.boards(samples.iter().map(|sample| (seen(sample.board), sample.height.into())));
                (0..LANES).for_each(|lane| mlp.push_row(sheet, lane, &mut tape.inputs));
            }
            net.forward(parameters, tape);
            let total = tape.huber_loss(batch.iter().map(|sample| sample.target), weight);
            net.backward(parameters, tape, gradient);
            total
        })
    }
}

impl Learner for TdLearner {
    type State = State;
    type Weights = Vec<f32>;
    const FORMAT: Format = Format::first(Some(checkpoint_v1::TD));
    const MEASURES: Measures = Measures { training: "loss", score: "estimated_lines" };

    fn start(&self) -> State {
        let mut parameters = self.trainable.first_weights(0);
        // Risks are capped at 1, and a network that starts there sees no difference between moves.
        if let (None, Some(bias)) = (&self.trainable.init, parameters.last_mut()) {
            *bias = -3.0;
        }
        let boards = SelfPlay::first_boards();
        State { average: parameters.clone(), adam: Adam::new(parameters), boards, replay: Vec::new() }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let seed = self.trainable.seed.branch(step);
        let (model, discount) = (self.trainable.model(&state.average)?, libm::log(self.discount(progress)));
        let samples =
            self.games.play(&model, &mut state.boards, PIECES, seed, &|_, risk| discount + risk, stop)?;
        Sample::remember(&samples, step % REPLAY_STEPS, &mut state.replay);

        let mut loss = 0.0;
        for update in 0..UPDATES {
            let (losses, gradient) = self.gradient(state, seed.branch(update));
            loss += losses.iter().sum::<f64>() / UPDATES as f64;
            state.adam.descend(&gradient, (self.rate * (1.0 - progress)) as f32);
            approach(&mut state.average, &state.adam.parameters, AVERAGING);
        }
        Ok(StepResult { samples: samples.len() as u64, training: loss })
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.average.clone()
    }

    fn grade(&self, weights: &Self::Weights, samples: u64, stop: &Stop) -> Result<Grade> {
        self.trainable.grade(weights, samples / 3, stop)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}
