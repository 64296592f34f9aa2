//! Temporal-difference learning of the log risk: the logarithm of the discounted chance of losing.
//!
//! A board's target is `ln(γ · mean over the 7 pieces of the least risk among the piece's placements)`.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::adam::Adam;
use super::curve::Measures;
use super::grade::Grade;
use super::net::huber;
use super::session::{Learner, Work};
use super::{Shape, Student};
use crate::error::Result;
use crate::eval::{Evaluator, Scored};
use crate::game::{Columns, Piece, Random, Rules, Seed};
use crate::simd::LANES;

/// Games played side by side, in teams that each take one thread.
const TEAMS: usize = 16;
const GAMES_IN_TEAM: usize = 32;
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
/// Pieces are dealt in proportion to this power of their risk, so that play keeps visiting danger.
const RISK_APPETITE: f64 = 0.8;
/// The scale of the Gumbel noise on the choice of move, in log risk.
const TEMPERATURE: f64 = 0.02;

#[derive(Clone, Debug)]
pub(crate) struct Td {
    /// Its output is a log risk, so it is an MLP.
    pub student: Student,
    /// An eighth of the games are on shorter boards, down to this height.
    pub shortest: usize,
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

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sample {
    board: Columns,
    height: u8,
    target: f32,
}

impl Td {
    fn rules_of(&self, game: usize) -> Rules {
        let shorter = self.student.rules.height() - self.shortest;
        if shorter == 0 || !game.is_multiple_of(8) {
            return self.student.rules;
        }
        Rules::classic(self.shortest + game / 8 % shorter).unwrap_or(self.student.rules)
    }

    /// A short horizon learns fast, and a long one plays better.
    fn discount(&self, progress: f64) -> f64 {
        let first = if self.student.init.is_some() { self.gamma } else { self.gamma.min(0.8) };
        first + (self.gamma - first) * ((progress - 0.05) / 0.3).clamp(0.0, 1.0)
    }

    /// Returns a board's sample, and plays a piece on it.
    fn play(
        evaluator: &mut Evaluator,
        rules: Rules,
        board: &mut Columns,
        discount: f64,
        random: &mut Random,
    ) -> Sample {
        evaluator.aim(rules, board);
        let scores = evaluator.score_all_of_each(board);
        let target = (libm::log(discount) - evaluator.average(&scores)) as f32;
        let sample = Sample { board: *board, height: rules.height() as u8, target };

        let piece = random.weighted(&scores.map(|score| libm::exp(-RISK_APPETITE * score.max(0.0))));
        let close = |scored: &Scored| scored.score > scores[piece] - 8.0 * TEMPERATURE;
        let with_noise = |scored: Scored| {
            (scored.score - TEMPERATURE * libm::log(-libm::log(random.unit())), scored.placement)
        };
        let moves = evaluator.last_scored_of_each(Piece::ALL[piece]).filter(close).map(with_noise);
        let choice = moves.max_by(|a, b| a.0.total_cmp(&b.0));
        choice.map(|(_, placement)| board.place(placement));
        if choice.is_none() || rules.is_topped_out(board) {
            *board = Columns::default();
        }
        sample
    }

    fn gather(&self, state: &mut State, seed: Seed, discount: f64) -> Result<Vec<Sample>> {
        let evaluator = Evaluator::new(self.student.model(&state.average)?.weights(), self.student.backend);
        let play_team = |(team, boards): (usize, &mut [Columns])| {
            let (mut evaluator, mut random) = (evaluator.clone(), Random::new(seed, team as u64));
            let mut samples = Vec::with_capacity(GAMES_IN_TEAM * PIECES);
            for (game, board) in (team * GAMES_IN_TEAM..).zip(boards) {
                let rules = self.rules_of(game);
                samples.extend(
                    (0..PIECES).map(|_| Self::play(&mut evaluator, rules, board, discount, &mut random)),
                );
            }
            samples
        };
        Ok(state.boards.par_chunks_mut(GAMES_IN_TEAM).enumerate().map(play_team).collect::<Vec<_>>().concat())
    }

    /// Each shard's part of the mean loss of a random batch from the replay, and its gradient.
    fn gradient(&self, state: &State, seed: Seed) -> (Vec<f64>, Vec<f32>) {
        let Shape::Mlp(mlp) = &self.student.shape else { unreachable!("only an MLP has a log risk") };
        let (net, parameters) = (&mlp.net, &state.adam.parameters);
        let weight = 1.0 / (SHARD * SHARDS) as f32;
        net.sum_shards(SHARDS, |shard, tape, gradient| {
            let mut random = Random::new(seed, shard as u64);
            let batch: [Sample; SHARD] =
                std::array::from_fn(|_| state.replay[random.below(state.replay.len())]);
            let mut measurer = mlp.measurer(self.student.backend);
            tape.inputs.clear();
            for (i, samples) in batch.chunks(LANES).enumerate() {
                // A board and its mirror image are equally risky.
                let seen = |board: Columns| if i % 2 == 0 { board } else { board.mirrored() };
                let sheet =
                    measurer.boards(samples.iter().map(|sample| (seen(sample.board), sample.height.into())));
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

impl Learner for Td {
    type State = State;
    type Weights = Vec<f32>;
    const MEASURES: Measures = Measures { training: "loss", score: "estimated_lines" };

    fn settings(&self) -> String {
        let Self { student, shortest, gamma, rate } = self;
        format!(
            "the method td\n{}\n--shortest {shortest}\n--gamma {gamma}\n--rate {rate}",
            student.settings()
        )
    }

    fn start(&self) -> State {
        let mut parameters = self.student.first_weights(0);
        // Risks are capped at 1, and a network that starts there sees no difference between moves.
        if let (None, Some(bias)) = (&self.student.init, parameters.last_mut()) {
            *bias = -3.0;
        }
        let boards = vec![Columns::default(); TEAMS * GAMES_IN_TEAM];
        State { average: parameters.clone(), adam: Adam::new(parameters), boards, replay: Vec::new() }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64) -> Result<Work> {
        let seed = self.student.seed.branch(step);
        let samples = self.gather(state, seed, self.discount(progress))?;
        let start = (step % REPLAY_STEPS) as usize * samples.len();
        state.replay.splice(start..state.replay.len().min(start + samples.len()), samples.iter().copied());

        let mut loss = 0.0;
        for update in 0..UPDATES {
            let (losses, gradient) = self.gradient(state, seed.branch(update));
            loss += losses.iter().sum::<f64>() / UPDATES as f64;
            state.adam.descend(&gradient, (self.rate * (1.0 - progress)) as f32);
            for (average, weight) in state.average.iter_mut().zip(&state.adam.parameters) {
                *average += AVERAGING * (weight - *average);
            }
        }
        Ok(Work { samples: samples.len() as u64, training: loss })
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.average.clone()
    }

    fn grade(&self, weights: &Self::Weights, samples: u64) -> Result<Grade> {
        self.student.grade(weights, samples / 3)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.student.file(weights, command)
    }
}
