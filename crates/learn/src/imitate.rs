//! Supervised learning of the chosen placement: cross-entropy on a softmax over the legal ones.

use quadrop_base::Random;
use quadrop_base::error::Result;
use quadrop_engine::eval::ModelEvaluator;
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_game::Columns;
use quadrop_training::Grade;
use quadrop_training::adam::Adam;
use quadrop_training::checkpoint::{Format, Identity, v1};
use quadrop_training::curve::Measures;
use quadrop_training::cutoff::Cutoff;
use quadrop_training::net::Tape;
use quadrop_training::session::{Learner, StepResult};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Trainable;
use super::dataset::{Dataset, Example, Source, teach};
use super::trainable::softmax;

/// Shards in a batch, and moves in each. With a teacher, each move comes from a game of its own.
const SHARDS: usize = 8;
const MOVES: usize = 16;
/// Placements less likely than this are left out of the gradient.
const NEGLIGIBLE: f64 = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct ImitationLearner {
    pub trainable: Trainable,
    pub dataset: Dataset,
    pub rate: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    adam: Adam,
    /// The teacher's games.
    boards: Vec<Columns>,
}

impl ImitationLearner {
    fn batch(&self, boards: &mut [Columns], random: &mut Random) -> Vec<Example> {
        match &self.dataset.source {
            Source::Recorded(examples) => {
                boards.iter().map(|_| examples[random.below(examples.len())]).collect()
            }
            Source::Teacher(model) => {
                let mut teacher = Bot::build(model, Lookahead::GREEDY, self.trainable.backend);
                boards
                    .iter_mut()
                    .map(|board| {
                        teach(
                            &mut teacher,
                            (self.trainable.rules, self.trainable.mix.bag()),
                            board,
                            random,
                            true,
                        )
                    })
                    .collect()
            }
        }
    }

    /// Adds some examples' share of the gradient, and returns the sum of their losses.
    ///
    /// The player's own kernel gives the probabilities, so that only the few placements with any
    /// need the slower pass that keeps what backpropagation needs.
    fn learn(
        &self,
        mut evaluator: ModelEvaluator,
        examples: &[Example],
        weights: &[f32],
        tape: &mut Tape,
        gradient: &mut [f32],
    ) -> f64 {
        let (mut loss, mut slopes) = (0.0, Vec::new());
        tape.inputs.clear();
        for Example { board, choice } in examples {
            evaluator.start(self.trainable.rules, board);
            evaluator.score_all(board, choice.piece);
            let mut chances: SmallVec<[f64; 34]> =
                evaluator.last_scored(choice.piece).map(|s| evaluator.value(s.score)).collect();
            softmax(&mut chances);
            let (mut chances, first) = (chances.into_iter(), slopes.len());
            let mut chosen = first;
            let matters = |placement| {
                let chance = chances.next().unwrap_or_default();
                if placement == *choice {
                    (chosen, loss) = (slopes.len(), loss - libm::log(chance.max(1e-30)));
                }
                let matters = placement == *choice || chance > NEGLIGIBLE;
                slopes.extend(matters.then_some(chance as f32));
                matters
            };
            self.trainable.push_inputs(board, choice.piece, matters, &mut tape.inputs);
            slopes[chosen] -= slopes[first..].iter().sum::<f32>();
        }
        self.trainable.net().forward(weights, tape);
        tape.slopes.copy_from_slice(&slopes);
        self.trainable.net().backward(weights, tape, gradient);
        loss
    }
}

impl Learner for ImitationLearner {
    type State = State;
    type Weights = Vec<f32>;
    const FORMAT: Format = Format::first(Some(v1::IMITATE));
    const MEASURES: Measures = Measures { training: "loss", score: "agreement_percent" };

    fn identity(&self) -> Identity {
        self.dataset.identify(self.trainable.identity("imitate")).with("rate", self.rate)
    }

    fn cutoff(&self) -> Cutoff {
        self.trainable.cutoff.clone()
    }

    fn start(&self) -> State {
        State {
            adam: Adam::new(self.trainable.first_weights(0)),
            boards: vec![Columns::default(); SHARDS * MOVES],
        }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64) -> Result<StepResult> {
        let examples = self.batch(&mut state.boards, &mut Random::new(self.trainable.seed.branch(step), 0));
        let mut evaluator =
            ModelEvaluator::new(&self.trainable.model(&state.adam.parameters)?, self.trainable.backend);
        evaluator.sees_top_outs = false;
        let (losses, gradient) = self.trainable.net().sum_shards(SHARDS, |shard, tape, gradient| {
            self.learn(
                evaluator.clone(),
                &examples[shard * MOVES..][..MOVES],
                &state.adam.parameters,
                tape,
                gradient,
            )
        });
        state.adam.descend(&gradient, (self.rate * (1.0 - progress)) as f32);
        Ok(StepResult {
            samples: examples.len() as u64,
            training: losses.iter().sum::<f64>() / examples.len() as f64,
        })
    }

    fn weights(&self, state: &State) -> Vec<f32> {
        state.adam.parameters.clone()
    }

    /// The share of held-out moves that the model would play too, with its Wilson interval.
    fn grade(&self, weights: &Self::Weights, _: u64) -> Result<Grade> {
        let mut evaluator = ModelEvaluator::new(&self.trainable.model(weights)?, self.trainable.backend);
        let agrees = |Example { board, choice }: &Example| {
            evaluator.start(self.trainable.rules, board);
            evaluator.best(board, choice.piece.into(), false).is_some_and(|best| best.placement == *choice)
        };
        let (mut hits, mut n) = (0.0, 0.0);
        for agrees in self.dataset.held_out.iter().map(agrees) {
            (hits, n) = (hits + f64::from(agrees), n + 1.0);
            if self.trainable.cutoff.grading.is_requested() {
                break;
            }
        }
        let (middle, reach) = (hits + 1.92, 1.96 * (hits * (n - hits) / n + 0.96).sqrt());
        let percent = |count: f64| 100.0 * count / (n + 3.84);
        Ok(Grade { score: 100.0 * hits / n, low: percent(middle - reach), high: percent(middle + reach) })
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}
