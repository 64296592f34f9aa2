//! REINFORCE (Williams, 1992) on a softmax over placements.
//!
//! Several rollouts start from one board and meet the same pieces. Each one's baseline is the mean
//! return of the others, which takes the luck of the pieces out of the gradient.

use quadrop_base::error::Result;
use quadrop_base::keywords::Options;
use quadrop_base::{Random, options};
use quadrop_engine::eval::{ModelEvaluator, Scored};
use quadrop_game::{Columns, Piece};
use quadrop_model::Model;
use quadrop_run::{Budget, Stop};
use quadrop_training::checkpoint::Format;
use quadrop_training::{Adam, Grade, Learner, Measures, StepResult, Tape, Trained, check_stop, positive_or};

use super::shape::POLICY;
use super::trainable::{PolicyState as State, softmax};
use super::trainer::Job;
use super::{Trainable, checkpoint_v1};

/// Starting boards in a step, rollouts from each, and pieces in a rollout.
const BOARDS: usize = 32;
const ROLLOUTS: usize = 6;
const HORIZON: usize = 12;
const DISCOUNT: f64 = 0.9;
/// The reward for the policy's entropy. Without it the rollouts soon all agree, and learning stops.
const CURIOSITY: f64 = 0.01;
/// How many rows of height a hole costs as much as.
const HOLE_COST: f64 = 0.3;
/// The cost of each piece after a loss. A stack at the ceiling costs 1.
const LOST: f64 = 2.0;
/// Placements less likely than this are left out of the gradient.
const NEGLIGIBLE: f64 = 1e-3;

options! {
    /// Learns a policy by REINFORCE with a baseline.
    ///
    /// The default is an MLP, for 300 seconds. A step is 192 rollouts of 12 pieces.
    pub struct Reinforce {
        /// The learning rate at the start. It falls to zero [default: 0.003, or 0.1 for a linear model]
        rate: Option<f64>,
    }
}

impl Reinforce {
    pub(crate) fn train(mut self, job: Job) -> Result<Trained<Model>> {
        let (trainable, recipe) = job.trainable(job.rules(None)?, POLICY)?;
        let rate = positive_or("rate", &mut self.rate, if trainable.is_linear() { 0.1 } else { 0.003 })?;
        job.session.run(
            &ReinforceLearner { trainable, rate },
            recipe.with_all(&self.keywords()),
            Budget::Seconds(300.0),
        )
    }
}

struct ReinforceLearner {
    trainable: Trainable,
    rate: f64,
}

struct Rollout {
    /// The discounted reward from each piece on.
    returns: [f64; HORIZON],
    /// For each row of inputs: its piece's number, and the slopes of the move's log probability and of the entropy.
    rows: Vec<(usize, f64, f64)>,
    /// Empty after a loss.
    end: Columns,
    pieces: u64,
}

impl ReinforceLearner {
    /// Good players seldom lose, so every piece also costs more as the stack gains height and holes.
    fn reward(&self, board: &Columns) -> f64 {
        let filled = f64::from((0..10).map(|x| board.height(x)).sum::<u32>()) / 10.0;
        let holes = filled * 10.0 - f64::from(board.cell_count());
        -((f64::from(board.top()).midpoint(filled) + HOLE_COST * holes)
            / self.trainable.rules.height() as f64)
            .min(1.1)
            .powi(3)
    }

    fn roll(
        &self,
        evaluator: &mut ModelEvaluator,
        mut board: Columns,
        pieces: &[Piece; HORIZON],
        random: &mut Random,
        inputs: &mut Vec<f32>,
    ) -> Rollout {
        let rules = self.trainable.rules;
        let mut rollout =
            Rollout { returns: [-LOST; HORIZON], rows: Vec::new(), end: Columns::default(), pieces: 0 };
        for (time, &piece) in pieces.iter().enumerate() {
            evaluator.start(rules, &board);
            if evaluator.score_all(&board, piece).is_none() {
                break;
            }
            let value = |Scored { placement, score }| (placement, evaluator.value(score));
            let (placements, mut chances): (Vec<_>, Vec<_>) = evaluator.last_scored(piece).map(value).unzip();
            softmax(&mut chances);
            let choice = random.weighted(&chances);
            let surprise = |chance: f64| -libm::log(chance.max(1e-30));
            let entropy: f64 = chances.iter().map(|&chance| chance * surprise(chance)).sum();
            let mut slopes = (chances.iter().enumerate()).map(|(i, &chance)| {
                (time, f64::from(i == choice) - chance, chance * (surprise(chance) - entropy))
            });
            let matters = |_| {
                let slope = slopes.next().filter(|slope| slope.1.abs() > NEGLIGIBLE);
                rollout.rows.extend(slope);
                slope.is_some()
            };
            self.trainable.push_inputs(&board, piece, matters, inputs);
            board.place(placements[choice]);
            rollout.pieces += 1;
            if rules.is_topped_out(&board) {
                break;
            }
            rollout.returns[time] = self.reward(&board);
            rollout.end = if time + 1 == HORIZON { board } else { rollout.end };
        }
        // The last board stands for all that would follow it.
        rollout.returns[HORIZON - 1] /= 1.0 - DISCOUNT;
        for time in (1..HORIZON).rev() {
            rollout.returns[time - 1] += DISCOUNT * rollout.returns[time];
        }
        rollout
    }

    /// Adds one board's share of the gradient, and returns its rollouts.
    fn learn(
        &self,
        mut evaluator: ModelEvaluator,
        state: &State,
        slot: usize,
        mut random: Random,
        tape: &mut Tape,
        gradient: &mut [f32],
    ) -> Vec<Rollout> {
        let pieces = std::array::from_fn(|_| self.trainable.mix.bag().draw(&mut random));
        tape.inputs.clear();
        let roll = |_| self.roll(&mut evaluator, state.boards[slot], &pieces, &mut random, &mut tape.inputs);
        let rollouts: Vec<_> = (0..ROLLOUTS).map(roll).collect();
        let advantage = |own: &Rollout, time: usize| {
            let total: f64 = rollouts.iter().map(|rollout| rollout.returns[time]).sum();
            own.returns[time] - (total - own.returns[time]) / (ROLLOUTS - 1) as f64
        };
        let net = self.trainable.net();
        net.forward(&state.adam.parameters, tape);
        let slopes = rollouts.iter().flat_map(|own| {
            own.rows.iter().map(|&(time, slope, spread)| -slope * advantage(own, time) - CURIOSITY * spread)
        });
        tape.slopes.iter_mut().zip(slopes).for_each(|(slot, slope)| *slot = slope as f32);
        net.backward(&state.adam.parameters, tape, gradient);
        rollouts
    }
}

impl Learner for ReinforceLearner {
    type State = State;
    type Weights = Vec<f32>;
    const FORMAT: Format = Format::first(Some(checkpoint_v1::POLICY));
    const MEASURES: Measures = Measures { training: "return", score: "estimated_lines" };

    fn start(&self) -> State {
        State { adam: Adam::new(self.trainable.first_weights(0)), boards: vec![Columns::default(); BOARDS] }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let evaluator =
            ModelEvaluator::new(&self.trainable.model(&state.adam.parameters)?, self.trainable.backend);
        let seed = self.trainable.seed.branch(step);
        let (groups, gradient) = self.trainable.net().sum_shards(BOARDS, |slot, tape, gradient| {
            check_stop(stop)?;
            Ok(self.learn(evaluator.clone(), state, slot, Random::new(seed, slot as u64), tape, gradient))
        });
        let groups = groups.into_iter().collect::<Result<Vec<_>>>()?;
        state.adam.descend(&gradient, (self.rate * (1.0 - progress)) as f32);
        // Each game goes on from the worst of three rollouts that were not lost, so that play keeps visiting danger.
        for (board, rollouts) in state.boards.iter_mut().zip(&groups) {
            let ends = rollouts.iter().map(|rollout| rollout.end);
            *board =
                ends.take(3).min_by(|a, b| self.reward(a).total_cmp(&self.reward(b))).unwrap_or_default();
        }
        let rollouts = groups.iter().flatten();
        let training =
            rollouts.clone().map(|rollout| rollout.returns[0]).sum::<f64>() / (BOARDS * ROLLOUTS) as f64;
        Ok(StepResult { samples: rollouts.map(|rollout| rollout.pieces).sum(), training })
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.adam.parameters.clone()
    }

    fn grade(&self, weights: &Self::Weights, samples: u64, stop: &Stop) -> Result<Grade> {
        self.trainable.grade(weights, samples / 10, stop)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}
