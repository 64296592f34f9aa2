//! Temporal-difference learning of an MLP's log risk: the logarithm of the discounted chance of losing.

use quadrop_base::error::Result;
use quadrop_base::{Random, Seed};
use quadrop_game::Columns;
use quadrop_simd::LANES;
use quadrop_training::Grade;
use quadrop_training::adam::Adam;
use quadrop_training::checkpoint::{Format, Identity, v1};
use quadrop_training::curve::Measures;
use quadrop_training::cutoff::Cutoff;
use quadrop_training::net::huber;
use quadrop_training::session::{Learner, StepResult};
use serde::{Deserialize, Serialize};

use super::self_play::{Sample, SelfPlay};
use super::{Architecture, Trainable};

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

#[derive(Clone, Debug)]
pub(crate) struct TdLearner {
    /// Its output is a log risk, so it is an MLP.
    pub trainable: Trainable,
    pub games: SelfPlay,
    pub gamma: f64,
    pub rate: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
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
            let (outputs, slopes) = tape.ends();
            let mut total = 0.0;
            for ((output, sample), slope) in outputs.iter().zip(&batch).zip(slopes) {
                let (loss, steepness) = huber(output - sample.target);
                total += f64::from(loss * weight);
                *slope = steepness * weight;
            }
            net.backward(parameters, tape, gradient);
            total
        })
    }
}

impl Learner for TdLearner {
    type State = State;
    type Weights = Vec<f32>;
    const FORMAT: Format = Format::first(Some(v1::TD));
    const MEASURES: Measures = Measures { training: "loss", score: "estimated_lines" };

    fn identity(&self) -> Identity {
        self.trainable
            .identity("td")
            .with("shortest", self.games.shortest)
            .with("gamma", self.gamma)
            .with("rate", self.rate)
    }

    fn cutoff(&self) -> Cutoff {
        self.trainable.cutoff.clone()
    }

    fn start(&self) -> State {
        let mut parameters = self.trainable.first_weights(0);
        // Risks are capped at 1, and a network that starts there sees no difference between moves.
        if let (None, Some(bias)) = (&self.trainable.init, parameters.last_mut()) {
            *bias = -3.0;
        }
        let boards = SelfPlay::first_boards();
        State { average: parameters.clone(), adam: Adam::new(parameters), boards, replay: Vec::new() }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64) -> Result<StepResult> {
        let seed = self.trainable.seed.branch(step);
        let (model, discount) = (self.trainable.model(&state.average)?, libm::log(self.discount(progress)));
        let samples = self.games.play(
            &model,
            &mut state.boards,
            PIECES,
            seed,
            &|_, risk| discount + risk,
            &self.trainable.cutoff.steps,
        )?;
        Sample::remember(&samples, step % REPLAY_STEPS, &mut state.replay);

        let mut loss = 0.0;
        for update in 0..UPDATES {
            let (losses, gradient) = self.gradient(state, seed.branch(update));
            loss += losses.iter().sum::<f64>() / UPDATES as f64;
            state.adam.descend(&gradient, (self.rate * (1.0 - progress)) as f32);
            for (average, weight) in state.average.iter_mut().zip(&state.adam.parameters) {
                *average += AVERAGING * (weight - *average);
            }
        }
        Ok(StepResult { samples: samples.len() as u64, training: loss })
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.average.clone()
    }

    fn grade(&self, weights: &Self::Weights, samples: u64) -> Result<Grade> {
        self.trainable.grade(weights, samples / 3)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}
