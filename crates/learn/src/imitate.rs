//! Supervised learning of the chosen placement: cross-entropy on a softmax over the legal ones.

use std::path::PathBuf;

use quadrop_base::error::{Place, Result, Setting, ensure};
use quadrop_base::keywords::Options;
use quadrop_base::{Random, options};
use quadrop_engine::eval::ModelEvaluator;
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_game::{Columns, Mix};
use quadrop_jobs::Deal;
use quadrop_jobs::settings::ModelChoice;
use quadrop_model::{Model, Objective};
use quadrop_run::settings::exclusive;
use quadrop_run::stats::wilson_ci95;
use quadrop_run::{Budget, Stop};
use quadrop_training::checkpoint::Format;
use quadrop_training::{Adam, Grade, Learner, Measures, StepResult, Tape, Trained, positive_or};
use smallvec::SmallVec;

use super::dataset::{Dataset, Example, Source, teach};
use super::shape::POLICY;
use super::trainable::{PolicyState as State, softmax};
use super::trainer::Job;
use super::{Trainable, checkpoint_v1, recorded};

/// Shards in a batch, and moves in each. With a teacher, each move comes from a game of its own.
const SHARDS: usize = 8;
const MOVES: usize = 16;
/// Placements less likely than this are left out of the gradient.
const NEGLIGIBLE: f64 = 0.01;

options! {
    /// Learns to play the moves of a teacher, or of recordings. It is graded by its agreement on held-out games.
    ///
    /// The default is an MLP taught by the model `mlp`, for 120 seconds. A step learns from 128 moves.
    ///
    /// ```
    /// use quadrop::Model;
    /// use quadrop::learn::{Imitation, NetKind, Trainer};
    ///
    /// let imitation = Imitation::new().teacher(Model::builtin("dt10")?);
    /// let report = Trainer::new(imitation).net(NetKind::Linear).stages([20]).run()?;
    /// println!("{:.0}% agreement", report.curve[0].grade);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Imitation {
        /// Recordings, traces or fumens to learn from. Recordings set the rules; a fumen is guideline unless the run
        /// names others
        data: Vec<PathBuf>,
        /// A model whose greedy moves to learn, in place of any data [default: mlp]
        teacher: Option<ModelChoice> by_hand,
        /// The learning rate at the start. It falls to zero [default: 0.005, or 0.1 for a linear model]
        rate: Option<f64>,
    }
}

impl Imitation {
    /// Learns this model's greedy moves.
    #[must_use]
    pub fn teacher(self, model: impl Into<ModelChoice>) -> Self {
        Self { teacher: Some(model.into()), ..self }
    }

    pub(crate) fn train(mut self, job: Job) -> Result<Trained<Model>> {
        exclusive(("data", !self.data.is_empty()), ("teacher", self.teacher.is_some()))?;
        let (trainer, control, mix) = (job.trainer, job.session.control, job.mix()?);
        let (dataset, rules) = if self.data.is_empty() {
            let teacher = self.teacher.get_or_insert("mlp".into()).load(control);
            let teacher = teacher.and_then(|model| model.require(Objective::Survive).map(|()| model));
            let deal = Deal { rules: job.rules(None)?, randomizer: mix.randomizer(), seed: job.seed };
            (Dataset::from_teacher(teacher.at(Setting("teacher"))?, &deal), deal.rules)
        } else {
            ensure!(
                mix == Mix::EVEN,
                "{} has its own pieces, so leave out {}",
                Setting("data"),
                Setting("randomizer")
            );
            let rules_or = |name: &str| trainer.rules.map_or_else(|| trainer.game.rules_or(name, None), Ok);
            let (dataset, rules) = recorded::load(&self.data, rules_or, control)?;
            (dataset, job.rules(Some(rules))?)
        };
        let (trainable, recipe) = job.trainable(rules, POLICY)?;
        let rate = positive_or("rate", &mut self.rate, if trainable.is_linear() { 0.1 } else { 0.005 })?;
        let recipe = dataset.identify(recipe).typed(&self.keywords()).fact("rate", rate);
        job.session.run(&ImitationLearner { trainable, dataset, rate }, recipe, Budget::Seconds(120.0))
    }
}

struct ImitationLearner {
    trainable: Trainable,
    dataset: Dataset,
    rate: f64,
}

impl ImitationLearner {
    fn batch(&self, boards: &mut [Columns], random: &mut Random) -> Vec<Example> {
        match &self.dataset.source {
            Source::Recorded(examples) => {
                boards.iter().map(|_| examples[random.below(examples.len())]).collect()
            }
            Source::Teacher(model) => {
                let mut teacher = Bot::build(model, Lookahead::GREEDY, self.trainable.backend);
                let game = (self.trainable.rules, self.trainable.mix.bag());
                boards.iter_mut().map(|board| teach(&mut teacher, game, board, random, true)).collect()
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
    const FORMAT: Format = Format::first(Some(checkpoint_v1::POLICY));
    const MEASURES: Measures = Measures { training: "loss", score: "agreement_percent" };

    fn start(&self) -> State {
        State {
            adam: Adam::new(self.trainable.first_weights(0)),
            boards: vec![Columns::default(); SHARDS * MOVES],
        }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, _: &Stop) -> Result<StepResult> {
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
    fn grade(&self, weights: &Self::Weights, _: u64, stop: &Stop) -> Result<Grade> {
        let mut evaluator = ModelEvaluator::new(&self.trainable.model(weights)?, self.trainable.backend);
        let agrees = |Example { board, choice }: &Example| {
            evaluator.start(self.trainable.rules, board);
            evaluator.best(board, choice.piece.into(), false).is_some_and(|best| best.placement == *choice)
        };
        let (held_out, mut hits, mut count) = (&self.dataset.held_out, 0, 0);
        for agrees in held_out.iter().map(agrees) {
            (hits, count) = (hits + u64::from(agrees), count + 1);
            if stop.is_requested() {
                break;
            }
        }
        let percents = wilson_ci95(hits, count).map(|share| 100.0 * share);
        Ok(Grade::new(100.0 * hits as f64 / count as f64, percents, count == held_out.len() as u64))
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        self.trainable.file(weights, command)
    }
}
