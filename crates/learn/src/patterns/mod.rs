//! Temporal-difference learning of the pattern network's log risk. docs/training.md gives the method.

mod parts;
mod table;

use quadrop_base::error::{Result, Setting, ensure, invalid};
use quadrop_base::{Random, Seed};
use quadrop_engine::eval::{ModelEvaluator, patterns_of};
use quadrop_game::{Columns, Rules};
use quadrop_model::{Model, PatternNet, View, Weights};
use quadrop_run::{Stop, parallel};
use quadrop_simd::LANES;
use quadrop_training::checkpoint::Format;
use quadrop_training::{Adam, Grade, Learner, Measures, Net, Recipe, StepResult, comma_separated};
use serde::{Deserialize, Serialize};

use self::table::{BatchPatterns, Strip, Units, ZEROS};
use super::self_play::{Sample, SelfPlay};
use super::trainable::approach;
use super::trainer::Job;

/// Pieces that each game plays in a step.
const PIECES: usize = 16;
/// Boards in a shard of a batch, and shards in a batch.
const SHARD: usize = 256;
const SHARDS: usize = 4;
/// Batches learned from in a step.
const UPDATES: usize = 24;
/// The steps whose boards the replay holds.
const REPLAY_STEPS: u64 = 16;
/// How far the average moves toward the weights after each step.
const AVERAGING: f32 = 0.5;
/// The table's learning rate, as a share of the head's.
const TABLE_RATE: f32 = 0.5;
/// The steps over which the rate rises from zero.
const WARM_UP: f64 = 50.0;
/// The discount that random weights start with. A short horizon learns fast, and a long one plays better.
const FIRST_GAMMA: f64 = 0.95;
/// The share of an empty board's risk that is taken off every target.
///
/// Under a plain discount, most of a safe board's risk is the steady rate of loss that every board shares, and the
/// part that tells two moves apart is too small to learn. Taking a constant off, as relative value iteration
/// does, changes no choice and leaves that part about ten times larger.
const BASELINE: f64 = 0.2;

#[derive(Clone, Debug)]
pub struct PatternLearner {
    games: SelfPlay,
    /// The units of the table, and of the hidden layer.
    sizes: [usize; 2],
    head: Net,
    init: Option<Model>,
    seed: Seed,
    gamma: f64,
    rate: f64,
}

/// A network in floats.
#[derive(Clone, Serialize, Deserialize)]
pub struct Floats {
    table: Vec<Strip>,
    head: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    /// Each strip of the table, and the mean squares of its slopes.
    table: Vec<[Strip; 2]>,
    head: Adam,
    /// A running average of the weights. It plays, gives the targets, and is the model that is kept.
    average: Floats,
    boards: Vec<Columns>,
    replay: Vec<Sample>,
}

impl PatternLearner {
    /// The learner, and a recipe that lacks only the method's own options.
    pub(crate) fn new(job: &Job, games: SelfPlay, gamma: f64, rate: f64) -> Result<(Self, Recipe)> {
        let (sizes, init, features) = (job.layers()?, job.init.clone(), Setting("features"));
        ensure!(
            job.trainer.features.is_none(),
            "a pattern network sees the raw board, so it takes no {features}"
        );
        let (height, most) = (games.rules.height(), PatternNet::ROWS);
        ensure!(
            height <= most,
            "a pattern network trains on at most {most} rows, not {height}; it then plays any height"
        );
        let own_sizes = init.as_ref().map(|model| match model.weights() {
            Weights::Patterns(net) => Ok(net.sizes().to_vec()),
            _ => Err(invalid!(
                "a pattern network can start only from another, and {} is not one",
                model.name()
            )),
        });
        let own_sizes = own_sizes.transpose()?;
        let sizes = sizes.or(own_sizes.clone()).unwrap_or(vec![64, 16]);
        PatternNet::check_sizes(&sizes)?;
        ensure!(
            own_sizes.is_none_or(|own| own == sizes),
            "the network to start from has other layers; leave out {} to use its own",
            Setting("layers")
        );
        let (head, sizes) = (Net::dense(&[sizes[0], sizes[1], 1]), [sizes[0], sizes[1]]);
        let recipe = job.recipe(games.rules)?.fact("net", "patterns").fact("layers", comma_separated(&sizes));
        let recipe = recipe
            .fact_if("init_checksum", init.as_ref().map(Model::fingerprint))
            .fact("foresight", games.foresight);
        Ok((Self { games, sizes, head, init, seed: job.seed, gamma, rate }, recipe))
    }

    fn first_weights(&self) -> Floats {
        let strips = 0..self.sizes[0].div_ceil(LANES);
        let Some(Weights::Patterns(net)) = self.init.as_ref().map(Model::weights) else {
            let mut random = Random::new(self.seed, 0);
            let mut head = self.head.layers(&self.head.random_parameters(&mut random));
            // Every hidden unit starts well above zero, so that none dies while the risks find their level.
            head[0].biases.fill(1.0);
            head[1].weights[0] = (0..self.sizes[1]).map(|unit| [-0.6, 0.6][unit % 2]).collect();
            // Risks are capped at 1, and a network that starts there sees no difference between moves.
            head[1].biases[0] = -6.0;
            let head = Net::flatten(&head);
            return Floats { table: strips.map(|_| Strip::random(&mut random)).collect(), head };
        };
        let strip = |number: usize| {
            let mut strip = Strip::zeros();
            for (part, row) in strip.0.iter_mut().zip(net.rows()) {
                part.0
                    .iter_mut()
                    .zip(&row[number * LANES..])
                    .for_each(|(unit, &fixed)| *unit = PatternNet::to_float(fixed));
            }
            strip
        };
        Floats { table: strips.map(strip).collect(), head: Net::flatten(&net.head_in_floats()) }
    }

    /// The model that some weights make. Weights that have blown up are an error.
    fn model(&self, weights: &Floats) -> Result<Model> {
        let strips = parallel::map(&weights.table, |strip| strip.folded(self.games.backend));
        let row = |pattern: usize| {
            let mut row = [0.0; PatternNet::MAX_WIDTH];
            row.as_chunks_mut()
                .0
                .iter_mut()
                .zip(&strips)
                .for_each(|(units, strip)| *units = strip[pattern].0);
            row
        };
        let height = self.games.rules.height() as u32;
        let view = View { height, depth: height - 2 };
        let net = PatternNet::rounded(self.sizes[0], row, &self.head.layers(&weights.head), view)?;
        Ok(Model::new("", "", Weights::Patterns(net)))
    }

    /// Plays a step's pieces.
    fn gather(&self, state: &mut State, seed: Seed, progress: f64, stop: &Stop) -> Result<Vec<Sample>> {
        let model = self.model(&state.average)?;
        let first = if self.init.is_some() { self.gamma } else { self.gamma.min(FIRST_GAMMA) };
        let gamma = first + (self.gamma - first) * ((progress - 0.05) / 0.1).clamp(0.0, 1.0);
        let (mut evaluator, mut empty_risks) =
            (ModelEvaluator::new(&model, self.games.backend), [0.0; PatternNet::ROWS + 1]);
        for height in self.games.shortest..=self.games.rules.height() {
            evaluator.start(Rules::classic(height)?, &Columns::default());
            empty_risks[height] =
                self.games.risk(self.games.best_of_each(&mut evaluator, &Columns::default()));
        }
        let discount = |height: usize, risk: f64| {
            risk + libm::log(gamma * (1.0 - BASELINE * libm::exp(empty_risks[height] - risk)).max(0.5))
        };
        self.games.play(&model, &mut state.boards, PIECES, seed, &discount, stop)
    }

    /// The patterns and the targets of random boards from the replay.
    fn batch(&self, replay: &[Sample], mut random: Random) -> (BatchPatterns, Vec<f32>) {
        let draw = |i: usize| {
            let Sample { board, height, target } = replay[random.below(replay.len())];
            let board = self.games.shown(board, i);
            (patterns_of(self.games.backend, &board, height.into()), target)
        };
        let (boards, targets) = (0..SHARD * SHARDS).map(draw).unzip();
        (BatchPatterns::new(boards), targets)
    }

    /// Learns from one batch, and returns its mean loss.
    fn learn(&self, state: &mut State, batch: &BatchPatterns, targets: &[f32], rate: f32) -> f64 {
        let (backend, width, weight) = (self.games.backend, self.sizes[0], 1.0 / targets.len() as f32);
        let sums = parallel::map(&state.table, |[strip, _]| strip.forward(backend, batch));
        let parameters = &state.head.parameters;
        let (shards, gradient) = self.head.sum_shards(SHARDS, |shard, tape, gradient| {
            tape.inputs.clear();
            for board in shard * SHARD..(shard + 1) * SHARD {
                sums.iter().for_each(|strip| tape.inputs.extend(strip[board].0.map(|sum| sum.max(0.0))));
                tape.inputs.truncate((board % SHARD + 1) * width);
            }
            self.head.forward(parameters, tape);
            let total = tape.huber_loss(targets[shard * SHARD..].iter().copied(), weight);
            self.head.backward(parameters, tape, gradient);
            let mut slopes = self.head.input_slopes(parameters, tape);
            slopes
                .iter_mut()
                .zip(&tape.inputs)
                .for_each(|(slope, &input)| *slope = if input > 0.0 { *slope } else { 0.0 });
            (total, slopes)
        });
        state.head.descend(&gradient, rate);
        parallel::map(state.table.iter_mut().enumerate(), |(number, [strip, squares])| {
            let units = |row: &[f32]| {
                let mut units = ZEROS;
                units.0.iter_mut().zip(&row[number * LANES..]).for_each(|(unit, &slope)| *unit = slope);
                units
            };
            let slopes: Vec<Units> =
                shards.iter().flat_map(|shard| shard.1.chunks(width)).map(units).collect();
            strip.descend(backend, squares, batch, &slopes, rate * TABLE_RATE);
        });
        shards.iter().map(|shard| shard.0).sum()
    }
}

impl Learner for PatternLearner {
    type State = State;
    type Weights = Floats;
    const FORMAT: Format = Format::first(None);
    const MEASURES: Measures = Measures { training: "loss", score: "estimated_lines" };

    fn start(&self) -> State {
        let average = self.first_weights();
        let table = average.table.iter().map(|strip| [strip.clone(), Strip::zeros()]).collect();
        let (head, boards) = (Adam::new(average.head.clone()), SelfPlay::first_boards());
        State { table, head, average, boards, replay: Vec::new() }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let (seed, rate) = (
            self.seed.branch(step),
            (self.rate * (1.0 - progress) * ((step + 1) as f64 / WARM_UP).min(1.0)) as f32,
        );
        let samples = self.gather(state, seed, progress, stop)?;
        Sample::remember(&samples, step % REPLAY_STEPS, &mut state.replay);
        let batch = |update: usize| self.batch(&state.replay, Random::new(seed.branch(update as u64), 0));
        let batches = parallel::map(0..UPDATES, batch);
        let loss: f64 = batches.iter().map(|(batch, targets)| self.learn(state, batch, targets, rate)).sum();

        let Floats { table, head } = &mut state.average;
        parallel::map(table.iter_mut().zip(&state.table), |(average, [strip, _])| {
            average.approach(strip, AVERAGING)
        });
        approach(head, &state.head.parameters, AVERAGING);
        Ok(StepResult { samples: samples.len() as u64, training: loss / UPDATES as f64 })
    }

    fn weights(&self, state: &State) -> Floats {
        state.average.clone()
    }

    fn grade(&self, weights: &Floats, samples: u64, stop: &Stop) -> Result<Grade> {
        let (rules, mix) = (self.games.rules, self.games.mix);
        crate::grade::grade(self.model(weights)?, rules, mix, self.seed, samples / 3, stop)
    }

    /// Foresight gives up some of the greedy play that is graded.
    fn aims_at_its_grade(&self) -> bool {
        self.games.foresight == 0.0
    }

    fn file(&self, weights: &Floats, command: &str) -> Result<Vec<u8>> {
        Ok(self.model(weights)?.to_file(command, self.seed.0))
    }
}
