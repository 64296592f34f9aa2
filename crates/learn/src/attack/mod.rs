//! Teaches the attacker's network the values that its own search finds. docs/training.md gives the method.

mod games;
mod student;
pub(crate) mod trial;

use quadrop_base::error::{Result, Setting, ensure, invalid};
use quadrop_base::keywords::Options;
use quadrop_base::{Random, Seed};
use quadrop_engine::attack::{Attacker, Study};
use quadrop_game::versus::Tempo;
use quadrop_game::{Limit, Randomizer, Rules};
use quadrop_model::{ATTACK_TERMS_MODEL, AttackNet, Model, Weights};
use quadrop_run::stats::Ratio;
use quadrop_run::{Budget, Stop, parallel};
use quadrop_simd::Backend;
use quadrop_training::checkpoint::Format;
use quadrop_training::{Grade, Learner, Measures, StepResult, Trained, check_stop, positive_or};
use serde::{Deserialize, Serialize};

use self::games::{Game, Lesson};
use self::student::Student;
use super::Td;
use super::trainer::Job;

/// Games that are played side by side, and how many of them a thread takes at a time.
const GAMES: usize = 256;
const SHARD: usize = 16;
/// One game in this many starts where the weighted terms have played. They know the four-wide combo, which pays only
/// after twenty pieces that look like mistakes.
const TAUGHT: usize = 10;
/// What a loss costs, in rows of attack.
const LOSS: f32 = 40.0;
/// What a frame costs where moves take time, which is about what a good player sends in one.
const FRAME_COST: i32 = 15;
/// The games of a grade, and their nodes.
const GRADED_GAMES: u64 = 8;
const GRADED_NODES: u64 = 1000;

pub(crate) fn train(mut method: Td, job: Job) -> Result<Trained<Model>> {
    let (trainer, objective) = (job.trainer, Setting("objective"));
    let given = trainer.shape().and(method.keywords()).and(trainer.game.keywords());
    if let Some(name) = given
        .names()
        .find(|name| ["net", "features", "layers", "shortest", "foresight", "randomizer"].contains(name))
    {
        return Err(invalid!(
            "{objective} attack has its own network and pieces, so it takes no {}",
            Setting(name)
        ));
    }
    let rules = trainer.rules.map_or_else(|| trainer.game.rules_or(Rules::GUIDELINE.name(), None), Ok)?;
    rules.require_guideline("attack")?;
    let gamma = positive_or("gamma", &mut method.gamma, 0.95)?;
    ensure!(gamma < 1.0, "{} must be below 1, not {gamma}", Setting("gamma"));
    let init = match job.init.as_ref().map(|init| (init.name(), init.weights())) {
        None => None,
        Some((_, Weights::Attack(nets))) => Some(AttackNet::for_rules(nets, rules.name()).clone()),
        Some((name, _)) => {
            return Err(invalid!("td goes on from a network, and {name} has terms, which ce tunes"));
        }
    };
    let rate = positive_or("rate", &mut method.rate, if init.is_some() { 0.08 } else { 0.25 })?;
    let teacher = Study::new(&Model::builtin(ATTACK_TERMS_MODEL)?, rules, job.backend)?;
    let recipe = job.recipe(rules)?.with("objective", "attack").with_all(&method.keywords());
    let recipe = recipe.fact_if("init_checksum", job.init.as_ref().map(Model::fingerprint));
    let learner = AttackLearner {
        init,
        teacher,
        rules,
        gamma: gamma as f32,
        rate,
        seed: job.seed,
        backend: job.backend,
    };
    job.session.run(&learner, recipe, Budget::Seconds(120.0))
}

struct AttackLearner {
    init: Option<AttackNet>,
    teacher: Study,
    rules: Rules,
    gamma: f32,
    rate: f64,
    seed: Seed,
    backend: Backend,
}

#[derive(Serialize, Deserialize)]
struct State {
    student: Student,
    games: Vec<Game>,
}

impl AttackLearner {
    fn model(&self, student: &Student) -> Result<Model> {
        let frame_cost = if Tempo::of(self.rules, None)? == Tempo::Keys { FRAME_COST } else { 0 };
        Ok(Model::new("", "", Weights::Attack(vec![student.rounded(self.rules.name(), frame_cost)?])))
    }

    /// Each game's lessons from one leap, and the game that goes on in its place.
    fn leap(&self, games: &[Game], study: &Study, seed: Seed) -> Vec<([Lesson; 4], Game)> {
        let shards = parallel::map(games.chunks(SHARD).enumerate(), |(shard, games)| {
            let (mut study, mut random) = (study.clone(), Random::new(seed, shard as u64));
            let leap = |mut game: Game| {
                let (lessons, goes_on) = game.leap(&mut study, self.rules, &mut random);
                if !goes_on {
                    let mut teacher = (random.below(TAUGHT) == 0).then(|| self.teacher.clone());
                    game = Game::new(self.rules, teacher.as_mut(), &mut random);
                }
                (lessons, game)
            };
            Vec::from_iter(games.iter().cloned().map(leap))
        });
        shards.into_iter().flatten().collect()
    }
}

impl Learner for AttackLearner {
    type State = State;
    type Weights = Student;
    const FORMAT: Format = Format::first(None);
    const MEASURES: Measures = Measures { training: "loss", score: "attack_in_100_pieces" };

    fn start(&self) -> State {
        let random = &mut Random::new(self.seed, 0);
        let student = self.init.as_ref().map_or_else(|| Student::new(random), Student::of);
        State { student, games: (0..GAMES).map(|_| Game::new(self.rules, None, random)).collect() }
    }

    fn step(&self, state: &mut State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        let study = Study::new(&self.model(&state.student)?, self.rules, self.backend)?;
        let (lessons, games): (Vec<_>, _) =
            self.leap(&state.games, &study, self.seed.branch(step)).into_iter().unzip();
        check_stop(stop)?;
        state.games = games;

        // A value says how much better a position is than the usual one, so it has no large part that all share.
        let survivors = Vec::from_iter(lessons.iter().filter_map(|own| Some(own[0].value? - own[0].promise)));
        let usual = survivors.iter().sum::<f32>() / survivors.len().max(1) as f32;
        let target = |lesson: &Lesson| {
            lesson.value.map_or(-LOSS, |value| (self.gamma * (value - usual)).max(-LOSS)) - lesson.promise
        };
        let (pairs, rate) =
            (lessons.as_flattened().as_chunks::<2>().0, (self.rate * (1.0 - progress)) as f32);
        let mut loss = 0.0;
        for mirror in 0..2 {
            for pair in pairs {
                loss +=
                    state.student.learn(pair.each_ref().map(|own| (&own.inputs[mirror], target(own))), rate);
            }
        }
        let samples = 2 * pairs.len() as u64;
        Ok(StepResult { samples, training: f64::from(loss) / samples as f64 })
    }

    fn weights(&self, state: &State) -> Student {
        state.student.clone()
    }

    /// Its attack alone. A game that is lost counts as if it had gone on with none.
    fn grade(&self, student: &Student, samples: u64, _: &Stop) -> Result<Grade> {
        let attacker = Attacker::new(&self.model(student)?)?.nodes(GRADED_NODES)?.backend(self.backend);
        let pieces = (samples / 400).clamp(10, 200);
        let play = |number| {
            let mut game = quadrop_engine::Game::numbered(
                self.rules,
                &Randomizer::Bag,
                self.seed.branch(u64::MAX),
                number,
            );
            (100.0 * game.play(&mut attacker.clone(), Limit::pieces(pieces)).attack as f64, pieces as f64)
        };
        let attack = Ratio::of_sums(&parallel::map(0..GRADED_GAMES, play)).expect("every game has pieces");
        Ok(Grade::new(attack.value, attack.ci95(), attack.value > 0.0))
    }

    /// It trains to last under garbage, and that costs some attack.
    fn aims_at_its_grade(&self) -> bool {
        false
    }

    fn file(&self, student: &Student, command: &str) -> Result<Vec<u8>> {
        Ok(self.model(student)?.to_file(command, self.seed.0))
    }
}
