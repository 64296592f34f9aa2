//! Deep Q-learning (Mnih et al., 2015): experience replay, a target network, and ε-greedy legal moves.

use std::collections::VecDeque;

use quadrop_base::error::{Result, ensure};
use quadrop_base::{Random, Seed};
use quadrop_run::Stop;
use quadrop_training::checkpoint::Format;
use quadrop_training::{Adam, Grade, Learner, Measures, StepResult, Tape, huber};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::{self, Model, Weights};
use super::player::{any_legal, best_of, legal_values};
use super::q_network::{self, QNetwork, canonical, forward, ones};
use super::trainer::{Conditions, MEASURES};
use super::{Board, Rewards, checkpoint_v1};

/// Boards in a shard of a batch.
const SHARD: usize = 64;
/// The decay of damped weights, as a share of the rate, and how far their average moves after each update.
const DECAY: f32 = 0.5;
const AVERAGING: f32 = 0.001;

/// The most moves in an episode.
const LONGEST: u32 = 5000;

pub(crate) struct DqnLearner {
    pub conditions: Conditions,
    pub gamma: f64,
    pub rate: f64,
    pub batch: usize,
    pub replay: usize,
    pub target_every: u64,
    pub epsilon_decay: f64,
    pub least_epsilon: f64,
    /// With none, a move's value is minus the logarithm of the discounted chance of losing.
    pub rewards: Option<Rewards>,
    /// The tuned preset plays many games at once, turns boards to their canonical image, learns from an outcome of
    /// every legal move, and lets its rate fall to zero.
    ///
    /// The classic one has a constant rate and 64 uses of each move, so its weights alone learn mostly noise. They
    /// decay, and a running average of them is the model and the source of the target network.
    pub is_tuned: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    adam: Adam,
    average: Option<Vec<f32>>,
    target: Vec<f32>,
    replay: VecDeque<Experience>,
    games: Vec<Episode>,
    /// The scores of the games that have ended and that no step has counted yet.
    ended: VecDeque<u32>,
    /// The random numbers and the samples so far of a step that was stopped. One game can take many seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stopped_step: Option<(Random, u64)>,
}

/// A board, and where each move that was tried on it led.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Experience {
    board: Board,
    outcomes: [Option<Outcome>; 4],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Outcome {
    next: Board,
    reward: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Episode {
    board: Board,
    score: u32,
    moves: u32,
}

/// The loss and its slope, from the logarithm of the target risk over the predicted one. It is least when the
/// prediction is the mean of the targets, where a squared error of logarithms would give their geometric mean.
fn risk_loss(log_ratio: f32) -> (f32, f32) {
    const STEEPEST: f32 = 5.0;
    let excess = (libm::expf(log_ratio) - 1.0).min(STEEPEST);
    ((excess - log_ratio).abs(), excess / STEEPEST)
}

impl DqnLearner {
    /// Games under way. Each makes one move between updates.
    fn games(&self) -> usize {
        if self.is_tuned { 256 } else { 1 }
    }

    /// A board as the network is shown it. An image of a board plays just like the board.
    fn seen(&self, board: Board) -> Board {
        if self.is_tuned { canonical(board).0 } else { board }
    }

    fn new_episode(&self, random: &mut Random) -> Episode {
        Episode { board: self.seen(Board::start(self.conditions.four_chance, random)), score: 0, moves: 0 }
    }

    /// The best legal move on a board that has been [`Self::seen`], and its value.
    fn greedy(&self, parameters: &[f32], board: Board) -> Option<(usize, f32)> {
        best_of(legal_values(board, forward(self.conditions.backend, parameters, board)))
    }

    fn act(&self, parameters: &[f32], game: &mut Episode, epsilon: f64, mut random: Random) -> Experience {
        let (board, rewards) = (game.board, self.rewards);
        let choice = match random.unit() < epsilon {
            true => any_legal(board, &mut random),
            false => self.greedy(parameters, board).map(|best| best.0),
        };
        let mut outcomes = [None; 4];
        for (direction, slide) in board.slides().into_iter().enumerate() {
            let Some(slide) = slide.filter(|_| self.is_tuned || choice == Some(direction)) else {
                continue;
            };
            // The moves share their luck, which steadies the differences between their targets.
            let next = self.seen(slide.after.with_new_tile(self.conditions.four_chance, &mut random.clone()));
            let reward = rewards.map_or(0.0, |rewards| rewards.of(slide.score, next) as f32);
            outcomes[direction] = Some(Outcome { next, reward });
            if choice == Some(direction) {
                *game = Episode { board: next, score: game.score + slide.score, moves: game.moves + 1 };
            }
        }
        Experience { board, outcomes }
    }

    /// Adds some experiences' share of the gradient, and returns the sum of their losses.
    fn learn(&self, state: &State, batch: &[Experience], tape: &mut Tape, gradient: &mut [f32]) -> f32 {
        let (net, gamma, mut total) = (q_network::shape(), self.gamma as f32, 0.0);
        tape.ones.clear();
        tape.ones.extend(batch.iter().flat_map(|experience| ones(experience.board)));
        net.forward(&state.adam.parameters, tape);
        let (values, slopes) = tape.ends();
        let outcomes = batch.iter().flat_map(|experience| experience.outcomes);
        for ((outcome, &value), slope) in outcomes.zip(values).zip(slopes) {
            let Some(Outcome { next, reward }) = outcome else { continue };
            let future = self.greedy(&state.target, next).map_or(0.0, |best| best.1);
            let (loss, steepness) = match self.rewards {
                Some(_) => huber(value - reward - gamma * future),
                None => risk_loss(value - future.max(0.0) + libm::logf(gamma)),
            };
            (total, *slope) = (total + loss, steepness / self.batch as f32);
        }
        net.backward(&state.adam.parameters, tape, gradient);
        total
    }

    /// A move in every game, and then one update.
    fn round(&self, state: &mut State, random: &mut Random, epsilon: f64, rate: f64) -> Result<()> {
        let seed = Seed(random.bits());
        let act = |(i, game)| self.act(&state.adam.parameters, game, epsilon, Random::new(seed, i as u64));
        let fresh: Vec<_> = state.games.par_iter_mut().enumerate().with_min_len(SHARD).map(act).collect();
        state.replay.extend(fresh);
        state.replay.drain(..state.replay.len().saturating_sub(self.replay));
        for game in state.games.iter_mut().filter(|game| game.board.is_over() || game.moves >= LONGEST) {
            state.ended.push_back(std::mem::replace(game, self.new_episode(random)).score);
        }
        if state.replay.len() >= self.batch {
            let batch: Vec<_> =
                (0..self.batch).map(|_| state.replay[random.below(state.replay.len())]).collect();
            let shards: Vec<_> = batch.chunks(SHARD).collect();
            let learn = |shard: usize, tape: &mut _, gradient: &mut _| {
                self.learn(state, shards[shard], tape, gradient)
            };
            let (losses, gradient) = q_network::shape().sum_shards(shards.len(), learn);
            ensure!(
                losses.iter().all(|&loss| loss < 1e12),
                "{}: the loss passed 1e12",
                quadrop_training::DIVERGED
            );
            state.adam.descend(&gradient, rate as f32);
            let average = state.average.as_deref_mut().unwrap_or_default();
            for (average, weight) in average.iter_mut().zip(&mut state.adam.parameters) {
                // The small term keeps an unused weight out of the slow subnormal range.
                *weight = *weight * (1.0 - DECAY * rate as f32) + 1e-30;
                *average += AVERAGING * (*weight - *average);
            }
        }
        Ok(())
    }
}

impl Learner for DqnLearner {
    type State = State;
    type Weights = Vec<f32>;
    const FORMAT: Format = Format::first(Some(checkpoint_v1::DQN));
    const MEASURES: Measures = MEASURES;

    fn start(&self) -> State {
        let mut random = Random::new(self.conditions.seed, 0);
        let parameters = q_network::first_parameters(&mut random);
        State {
            average: (!self.is_tuned).then(|| parameters.clone()),
            target: parameters.clone(),
            adam: Adam::new(parameters),
            replay: VecDeque::new(),
            games: (0..self.games()).map(|_| self.new_episode(&mut random)).collect(),
            ended: VecDeque::new(),
            stopped_step: None,
        }
    }

    /// Plays and learns until one more game has ended.
    fn step(&self, state: &mut State, step: u64, progress: f64, _: &Stop) -> Result<StepResult> {
        let Self { rate, epsilon_decay, least_epsilon, target_every, .. } = *self;
        let epsilon = libm::pow(epsilon_decay, step as f64).max(least_epsilon);
        let rate = if self.is_tuned { rate * (1.0 - progress) } else { rate };
        if step.is_multiple_of(target_every) && state.stopped_step.is_none() {
            state.target = self.weights(state);
        }
        let (mut random, mut samples) = state
            .stopped_step
            .take()
            .unwrap_or_else(|| (Random::new(self.conditions.seed.branch(step), 0), 0));
        loop {
            if let Some(score) = state.ended.pop_front() {
                return Ok(StepResult { samples, training: score.into() });
            }
            if self.conditions.stop.is_requested() {
                state.stopped_step = Some((random, samples));
                return Err(Stop::interruption());
            }
            self.round(state, &mut random, epsilon, rate)?;
            samples += self.games() as u64;
        }
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.average.as_ref().unwrap_or(&state.adam.parameters).clone()
    }

    fn grade(&self, weights: &Self::Weights, samples: u64, _: &Stop) -> Result<Grade> {
        let network = QNetwork::new(&q_network::shape().layers(weights), self.is_tuned)?;
        self.conditions.grade(Model::unnamed(Weights::Dqn(network)), samples / 10)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        let layers = q_network::shape().layers(weights);
        let network = QNetwork::new(&layers, self.is_tuned)?;
        Ok(model::dqn_file(&layers, network.is_symmetric, command, self.conditions.seed))
    }
}
