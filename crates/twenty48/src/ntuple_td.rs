//! Afterstate TD(0) on an n-tuple network (Szubert and Jaśkowski, 2014), with temporal coherence (Jaśkowski, 2018).
//!
//! Many games move in step, so that their lookups overlap. Threads share out the tuples, not the games:
//! each table has one writer, and the number of threads changes nothing.

use std::collections::VecDeque;

use quadrop_base::error::{Place, Result, Setting, check_range, ensure};
use quadrop_base::keywords::{Options, choices};
use quadrop_base::{Random, options};
use quadrop_run::{Stop, parallel};
use quadrop_simd::{prefetch, with_simd};
use quadrop_training::checkpoint::Format;
use quadrop_training::{
    Grade, Learner, Measures, Recipe, Session, StepResult, Trained, comma_separated, positive_or,
};
use serde::{Deserialize, Serialize};

use super::memory::Need;
use super::model::{self, Model, Weights};
use super::ntuple::{NTuple, add_weights};
use super::table::{Sparse, Table};
use super::trainer::{Conditions, MEASURES};
use super::{Board, FourChance, Tuple, checkpoint_v1};

/// Games under way. They join one at a time, since games at the same stage would all move the same weights.
const GAMES: usize = 64;
const ROUNDS_BETWEEN_JOINS: u64 = 500;
/// How many games ahead of the updates their weights are asked for.
const AHEAD: usize = 6;
/// Games between checks that there is still memory to save the weights, which grow in number.
const MEMORY_CHECK_EVERY: u64 = 500;

choices! {
    /// How an error moves the weights of an n-tuple network.
    pub enum UpdateRule {
        /// Temporal coherence: each weight's rate falls as its errors cancel out.
        Tc = "tc",
        /// Plain TD(0), which is faster and takes a third of the memory.
        Td = "td",
    }
}

options! {
    /// Trains an n-tuple network, by temporal differences on the boards that slides leave.
    ///
    /// The default is 100,000 games, and takes up to 1.5 GB of memory.
    pub struct NTupleTd {
        /// 4x6, 8x6, or up to 16 tuples of up to 6 cells, which are numbered 0 to f row by row: 0123,4567,0145
        /// [default: 4x6]
        tuples: Option<String> = "LIST",
        /// How an error moves the weights [default: tc]
        update: Option<UpdateRule>,
        /// The learning rate, shared among a board's weights [default: 0.5 for tc, 0.1 for td]
        rate: Option<f64>,
        /// The share of games that start where the last one made its largest tile. It speeds the learning of late
        /// play [default: 0]
        restarts: Option<f64>,
    }
}

impl NTupleTd {
    pub(crate) fn train(
        mut self,
        conditions: Conditions,
        recipe: Recipe,
        session: Session<Model>,
    ) -> Result<Trained<Model>> {
        let tuples = Tuple::parse_list(self.tuples.as_deref().unwrap_or("4x6")).at(Setting("tuples"))?;
        self.tuples = Some(comma_separated(&tuples));
        let (rule, restarts) =
            (*self.update.get_or_insert(UpdateRule::Tc), *self.restarts.get_or_insert(0.0));
        let rate = positive_or("rate", &mut self.rate, if rule == UpdateRule::Tc { 0.5 } else { 0.1 })?;
        check_range("restarts", restarts, 0.0..=1.0)?;
        let learner = NTupleLearner { conditions, tuples, rule, rate, restarts };
        // A checkpoint is held as bytes and as numbers while its tables are filled.
        let saved = session.options.checkpoint.as_ref().and_then(|path| path.metadata().ok());
        learner.need(2 * saved.map_or(0, |file| file.len()) as usize).check(0)?;
        learner.conditions.run(session, &learner, recipe.with_all(&self.keywords()), 100_000)
    }
}

struct NTupleLearner {
    conditions: Conditions,
    tuples: Vec<Tuple>,
    rule: UpdateRule,
    rate: f64,
    restarts: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// None until the first step, which can fail for lack of memory where a start cannot.
    parts: Vec<Part>,
    games: Vec<Episode>,
    feedback: Vec<Feedback>,
    /// The scores of the games that have ended and that no step has counted yet.
    ended: VecDeque<u32>,
    rounds: u64,
    #[serde(skip)]
    scratch: Scratch,
}

/// All that belongs to one tuple.
#[derive(Serialize, Deserialize)]
struct Part {
    weights: Table,
    /// For each weight, the sum of its errors and the sum of their sizes.
    coherence: Option<Table>,
    /// The indices of the last round's afterstates, and of each game's choice in the round before.
    indices: Vec<[u32; 8]>,
    chosen: Vec<[u32; 8]>,
    #[serde(skip)]
    sums: Vec<f32>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Episode {
    board: Board,
    score: u32,
    /// What the last afterstate was thought to be worth.
    last: Option<f32>,
    milestone: Milestone,
}

/// A game just after its largest merge so far, and the tile that this made.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Milestone {
    board: Board,
    score: u32,
    tile: u32,
}

/// What a round found out about one game, for the next round to learn from.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Feedback {
    /// The error in the value of the afterstate before, or 0 if there was none.
    error: f32,
    /// The afterstate that was chosen, if there was one.
    choice: usize,
}

#[derive(Default)]
struct Scratch {
    /// The images of every legal afterstate of every game, and the score of the slide to each.
    afterstates: Vec<[Board; 8]>,
    scores: Vec<u32>,
    /// Where each game's afterstates end.
    ends: Vec<usize>,
    values: Vec<f32>,
}

impl Episode {
    fn new(four_chance: FourChance, random: &mut Random) -> Self {
        let board = Board::start(four_chance, random);
        Self { board, score: 0, last: None, milestone: Milestone { board, score: 0, tile: 0 } }
    }

    fn next(self, restarts: f64, four_chance: FourChance, random: &mut Random) -> Self {
        match restarts > 0.0 && random.unit() < restarts {
            true => Self { board: self.milestone.board, score: self.milestone.score, last: None, ..self },
            false => Self::new(four_chance, random),
        }
    }
}

impl Part {
    /// Learns from the last round, and then sums this round's weights.
    #[inline(always)]
    fn work(&mut self, tuple: Tuple, rate: f32, feedback: &[Feedback], scratch: &Scratch) {
        let weights = &mut *self.weights;
        let coherence = self.coherence.as_deref_mut().unwrap_or_default().as_chunks_mut::<2>().0;
        for (game, &Feedback { error, choice }) in feedback.iter().enumerate() {
            for index in self.chosen[(game + AHEAD) % GAMES] {
                prefetch(&weights[index as usize]);
                coherence.get(index as usize).into_iter().for_each(prefetch);
            }
            for index in self.chosen[game] {
                let mut step = rate * error;
                if let Some([sum, size]) = coherence.get_mut(index as usize) {
                    step *= (sum.abs() + 1e-9) / (*size + 1e-9);
                    (*sum, *size) = (*sum + error, *size + error.abs());
                }
                weights[index as usize] += step;
            }
            self.chosen[game] = self.indices.get(choice).copied().unwrap_or_default();
        }
        tuple.indices(&scratch.afterstates[..scratch.ends[scratch.ends.len() - 1]], &mut self.indices);
        self.sums.clear();
        self.sums.resize(self.indices.len(), 0.0);
        add_weights(weights, &self.indices, &mut self.sums);
    }
}

impl Scratch {
    #[inline(always)]
    fn fill(&mut self, games: &[Episode]) {
        self.afterstates.resize(4 * games.len(), Default::default());
        self.scores.resize(4 * games.len(), 0);
        self.ends.clear();
        let mut count = 0;
        for game in games {
            // An illegal slide is written over, which spares a branch that cannot be predicted.
            for slide in game.board.all_slides() {
                (self.afterstates[count], self.scores[count]) = (slide.after.images(), slide.score);
                count += usize::from(slide.after != game.board);
            }
            self.ends.push(count);
        }
    }
}

impl State {
    /// Makes each game's best move, or starts it again if it has none. Returns how many moved.
    #[inline(always)]
    fn advance(&mut self, restarts: f64, four_chance: FourChance, random: &mut Random) -> u64 {
        let Scratch { afterstates, scores, ends, values, .. } = &mut self.scratch;
        values.clone_from(&self.parts[0].sums);
        for part in &self.parts[1..] {
            values.iter_mut().zip(&part.sums).for_each(|(value, sum)| *value += sum);
        }
        self.feedback.clear();
        let (mut start, mut moves) = (0, 0);
        for (game, &end) in self.games.iter_mut().zip(&*ends) {
            let worth = |i: usize| scores[i] as f32 + values[i];
            let mut best = start;
            for i in start + 1..end {
                best = std::hint::select_unpredictable(worth(i) > worth(best), i, best);
            }
            let best = (start < end).then_some(best);
            let error = game.last.map_or(0.0, |value| best.map_or(0.0, worth) - value);
            self.feedback.push(Feedback { error, choice: best.unwrap_or(0) });
            if let Some(best) = best {
                let after = afterstates[best][0];
                let (board, score) = (after.with_new_tile(four_chance, random), game.score + scores[best]);
                (game.board, game.score, game.last) = (board, score, Some(values[best]));
                if scores[best] >= 2 * game.milestone.tile {
                    game.milestone = Milestone { board, score, tile: 1 << scores[best].max(1).ilog2() };
                }
                moves += 1;
            } else {
                self.ended.push_back(std::mem::replace(game, game.next(restarts, four_chance, random)).score);
            }
            start = end;
        }
        moves
    }
}

impl NTupleLearner {
    /// Tables for each weight: its own, and two sums for its coherence.
    fn tables(&self) -> usize {
        if self.rule == UpdateRule::Tc { 3 } else { 1 }
    }

    fn learning_bytes(&self) -> usize {
        self.tables() * Tuple::table_bytes(&self.tuples)
    }

    /// An index and a value, in the best model and in each table of a checkpoint, whose buffer grows by doubling.
    fn bytes_a_reached_weight(&self) -> usize {
        8 * (2 + 2 * (1 + self.tables()))
    }

    /// The tables, the copy of the weights that is graded, and `more` bytes.
    fn need(&self, more: usize) -> Need<&str, String> {
        let remedy = match self.rule {
            UpdateRule::Tc => {
                format!("give fewer {}, or {} td for half as much", Setting("tuples"), Setting("update"))
            }
            UpdateRule::Td => format!("give fewer {}", Setting("tuples")),
        };
        Need {
            bytes: self.learning_bytes() + Tuple::table_bytes(&self.tuples) + more,
            what: "this run",
            remedy,
        }
    }

    fn new_part(&self, tuple: Tuple) -> Option<Part> {
        Some(Part {
            weights: Table::new(tuple.entries())?,
            coherence: if self.rule == UpdateRule::Tc {
                Some(Table::new(2 * tuple.entries())?)
            } else {
                None
            },
            indices: Vec::new(),
            chosen: vec![[0; 8]; GAMES],
            sums: Vec::new(),
        })
    }

    fn round(&self, state: &mut State, random: &mut Random) -> u64 {
        if state.games.len() < GAMES && state.rounds.is_multiple_of(ROUNDS_BETWEEN_JOINS) {
            state.games.push(Episode::new(self.conditions.four_chance, random));
        }
        state.rounds += 1;
        with_simd!(self.conditions.backend, simd => state.scratch.fill(&state.games));
        let rate = self.rate as f32 / (8 * self.tuples.len()) as f32;
        parallel::map(
            state.parts.iter_mut().zip(&self.tuples),
            |(part, &tuple)| with_simd!(self.conditions.backend, simd => part.work(tuple, rate, &state.feedback, &state.scratch)),
        );
        with_simd!(self.conditions.backend, simd => state.advance(self.restarts, self.conditions.four_chance, random))
    }
}

impl Learner for NTupleLearner {
    type State = State;
    type Weights = Vec<Sparse>;
    const FORMAT: Format = Format::first(Some(checkpoint_v1::NTUPLE));
    const MEASURES: Measures = MEASURES;

    fn start(&self) -> State {
        State::default()
    }

    /// Plays until one more game has ended.
    fn step(&self, state: &mut State, step: u64, _: f64, _: &Stop) -> Result<StepResult> {
        if state.parts.is_empty() {
            let parts: Option<_> = self.tuples.iter().map(|&tuple| self.new_part(tuple)).collect();
            state.parts = parts.ok_or_else(|| self.need(0).refusal())?;
        }
        if step.is_multiple_of(MEMORY_CHECK_EVERY) {
            let reached: usize = state.parts.iter().map(|part| part.weights.reached()).sum();
            self.need(reached * self.bytes_a_reached_weight()).check(self.learning_bytes())?;
        }
        let (mut random, mut samples) = (Random::new(self.conditions.seed.branch(step), 0), 0);
        loop {
            if let Some(score) = state.ended.pop_front() {
                ensure!(
                    state.feedback.iter().all(|game| game.error.abs() < 1e12),
                    "{}: the errors passed 1e12",
                    quadrop_training::DIVERGED
                );
                return Ok(StepResult { samples, training: score.into() });
            }
            samples += self.round(state, &mut random);
        }
    }

    fn weights(&self, state: &State) -> Vec<Sparse> {
        parallel::map(&state.parts, |part| part.weights.to_sparse())
    }

    fn grade(&self, weights: &Self::Weights, samples: u64, _: &Stop) -> Result<Grade> {
        self.conditions
            .grade(Model::unnamed(Weights::NTuple(NTuple::new(&self.tuples, weights)?)), samples / 100)
    }

    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>> {
        model::ntuple_file(&self.tuples, weights, command, self.conditions.seed)
    }
}
