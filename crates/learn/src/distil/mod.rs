//! Teaches the calm search's two tables a pattern network's values. docs/training.md gives the method.

mod lessons;
mod students;

use quadrop_base::error::{Result, Setting, ensure, invalid};
use quadrop_base::keywords::Options;
use quadrop_base::{Random, Seed, options};
use quadrop_engine::eval::ModelEvaluator;
use quadrop_game::{Columns, Mix, Piece, Rules};
use quadrop_model::{DEFAULT_MODEL, Model, PatternNet, Weights};
use quadrop_run::stats::Ratio;
use quadrop_run::{Budget, Stop, parallel};
use quadrop_simd::Backend;
use quadrop_training::checkpoint::Format;
use quadrop_training::{Grade, Learner, Measures, StepResult, Trained, check_stop, positive_or};
use serde::{Deserialize, Serialize};

use self::lessons::Lesson;
use self::students::Students;
use super::trainer::Job;

/// Games that are played side by side, and the pieces that each plays in a step.
const GAMES: usize = 64;
const PIECES: usize = 64;
/// The games of a grade, which training never sees.
const GRADED_GAMES: usize = 32;

options! {
    /// Gives a pattern network the small tables with which it searches calm boards, several times as fast. The network
    /// is the trainer's `init`, or else `patterns`, and it is not changed.
    ///
    /// The default budget is 120 seconds. A step learns from every drop on 4,096 boards.
    pub struct Distil {
        /// The learning rate at the start. It falls to zero [default: 0.15]
        rate: Option<f64>,
    }
}

impl Distil {
    pub(crate) fn train(mut self, job: Job) -> Result<Trained<Model>> {
        let rate = positive_or("rate", &mut self.rate, 0.15)?;
        let teacher = job.init.clone().map_or_else(|| Model::builtin(DEFAULT_MODEL), Ok)?;
        let Weights::Patterns(net) = teacher.weights() else {
            return Err(invalid!("distil is for a pattern network, and {} is not one", teacher.name()));
        };
        net.check_calm()?;
        let (rules, shape) = (Rules::classic(PatternNet::ROWS)?, job.trainer.shape());
        ensure!(
            job.rules(None)? == rules && job.mix()? == Mix::EVEN,
            "distil trains under {rules} with uniform pieces; its tables then play under any"
        );
        if let Some(name) = shape.names().find(|&name| name != "init") {
            return Err(invalid!(
                "the tables that distil makes have one shape, so it takes no {}",
                Setting(name)
            ));
        }
        let recipe =
            job.recipe(rules)?.fact("init_checksum", teacher.fingerprint()).with_all(&self.keywords());
        let (net, teacher) = (net.clone(), ModelEvaluator::new(&teacher, job.backend));
        let learner = Distiller { net, teacher, rules, rate, seed: job.seed, backend: job.backend };
        job.session.run(&learner, recipe, Budget::Seconds(120.0))
    }
}

struct Distiller {
    net: PatternNet,
    teacher: ModelEvaluator,
    rules: Rules,
    rate: f64,
    seed: Seed,
    backend: Backend,
}

#[derive(Serialize, Deserialize)]
struct State {
    students: Students,
    boards: Vec<Columns>,
}

impl Distiller {
    /// Each game's lessons, and the board that it ends on.
    fn play(&self, boards: &[Columns], pieces: usize, seed: Seed) -> Vec<(Vec<Lesson>, Columns)> {
        parallel::map(boards.iter().enumerate(), |(game, &(mut board))| {
            let (mut teacher, mut random) = (self.teacher.clone(), Random::new(seed, game as u64));
            let lesson = |_| Lesson::play(&mut teacher, self.rules, self.backend, &mut board, &mut random);
            ((0..pieces).map(lesson).collect(), board)
        })
    }
}

impl Learner for Distiller {
    type State = State;
    type Weights = Students;
    const FORMAT: Format = Format::first(None);
    const MEASURES: Measures = Measures { training: "loss", score: "agreement_percent" };

    fn start(&self) -> State {
        State {
            students: Students::new(&mut Random::new(self.seed, 0)),
            boards: vec![Columns::default(); GAMES],
        }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let games = self.play(&state.boards, PIECES, self.seed.branch(step));
        check_stop(stop)?;
        state.students.check()?;
        state.boards = games.iter().map(|game| game.1).collect();
        // A game's boards are much alike, so the games take turns.
        let lessons = (0..PIECES).flat_map(|piece| games.iter().map(move |game| &game.0[piece]));
        let (rate, samples) = ((self.rate * (1.0 - progress)) as f32, games.len() * PIECES);
        let loss: f64 =
            lessons.map(|lesson| f64::from(state.students.learn(lesson, self.backend, rate))).sum();
        Ok(StepResult { samples: samples as u64, training: loss / samples as f64 })
    }

    fn weights(&self, state: &State) -> Students {
        state.students.clone()
    }

    /// How often in a hundred the narrow network's choice between the tables' two best drops is the teacher's best.
    fn grade(&self, students: &Students, _: u64, _: &Stop) -> Result<Grade> {
        students.check()?;
        let games = self.play(&[Columns::default(); GRADED_GAMES], 4 * PIECES, self.seed.branch(u64::MAX));
        let count = |(lessons, _): &(Vec<Lesson>, _)| {
            let agrees = |lesson| Piece::ALL.map(|piece| students.agrees(lesson, piece, self.backend));
            let hits = lessons.iter().flat_map(agrees).filter(|&agrees| agrees).count();
            (100.0 * hits as f64, 7.0 * lessons.len() as f64)
        };
        let share = Ratio::of_sums(&parallel::map(&games, count)).expect("every game has moves");
        Ok(Grade::new(share.value, share.ci95(), true))
    }

    fn file(&self, students: &Students, command: &str) -> Result<Vec<u8>> {
        let net = self.net.clone().with_calm(students.rounded()?)?;
        Ok(Model::new("", "", Weights::Patterns(net)).to_file(command, self.seed.0))
    }
}
