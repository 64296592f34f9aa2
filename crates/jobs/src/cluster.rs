//! Work that is sent to other processes. A job's result depends on the job alone, so one that is lost
//! can simply be run again.

use quadrop_base::Seed;
use quadrop_base::error::{Result, ensure, invalid};
use quadrop_engine::search::Lookahead;
use quadrop_game::{Limit, Piece, Randomizer, Rules};
use quadrop_model::Model;
use quadrop_run::{Cluster, Control, Halt, Stop};
use quadrop_simd::Backend;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::estimate::Replica;
use super::{Batch, Bins, Setup, game_length};

/// Jobs are not stored, so they have no format version. Both ends must be the same release.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Task {
    Games { first_game: u64, games: u64, cap: u64 },
    Replica { bins: Bins, copies: usize, index: u64, steps: u64 },
    GameLength { is_long: bool },
}

/// A built-in model goes by its name, since a pattern network's file would be megabytes in every job.
#[derive(Serialize, Deserialize)]
enum SentModel {
    Builtin(String),
    File(Vec<u8>),
}

impl SentModel {
    fn new(model: &Model) -> Self {
        match Model::builtin(model.name()) {
            Ok(builtin) if builtin.weights() == model.weights() => Self::Builtin(model.name().to_owned()),
            _ => Self::File(model.to_file("", 0)),
        }
    }

    fn open(&self) -> Result<Model> {
        match self {
            Self::Builtin(name) => Model::builtin(name),
            Self::File(bytes) => Model::from_bytes(bytes),
        }
    }
}

/// A task and its [`Setup`]. Each worker picks its own back end.
#[derive(Serialize, Deserialize)]
struct Job {
    task: Task,
    model: SentModel,
    rules: (String, usize, bool, bool),
    lookahead: (usize, usize, String, Option<u32>),
    randomizer: (String, Vec<u8>),
    seed: Seed,
}

impl Job {
    fn new(setup: &Setup, task: Task) -> Self {
        let Setup { model, rules, lookahead, randomizer, seed, .. } = setup;
        let pieces = if let Randomizer::Sequence(pieces) = randomizer { &pieces[..] } else { &[] };
        Self {
            task,
            model: SentModel::new(model),
            rules: (rules.name().to_owned(), rules.height(), rules.has_hold(), rules.has_tucks()),
            lookahead: (
                lookahead.preview(),
                lookahead.chance(),
                lookahead.beam().to_string(),
                lookahead.simulations(),
            ),
            randomizer: (randomizer.to_string(), pieces.iter().map(|&piece| piece as u8).collect()),
            seed: *seed,
        }
    }

    fn setup(&self) -> Result<Setup> {
        let ((name, height, hold, tucks), (preview, chance, beam, simulations)) =
            (&self.rules, &self.lookahead);

        let sequence = || self.randomizer.1.iter().map(|&piece| Piece::ALL[usize::from(piece) % 7]).collect();

        Ok(Setup {
            model: self.model.open()?,
            rules: Rules::named(name, Some(*height))?.allowing(*hold, *tucks),
            lookahead: match simulations {
                Some(simulations) => Lookahead::mcts(*preview, *simulations)?,
                None => Lookahead::new(*preview, *chance, beam.parse()?)?,
            },
            randomizer: self.randomizer.0.parse().unwrap_or_else(|_| Randomizer::Sequence(sequence())),
            seed: self.seed,
            backend: Backend::default(),
        })
    }
}

/// Has the cluster do each task, and returns their results in order.
pub fn spread<'a, T: DeserializeOwned>(
    cluster: &dyn Cluster,
    tasks: impl Iterator<Item = (&'a Setup, Task)>,
) -> Result<Vec<T>> {
    let pack =
        |(setup, task)| postcard::to_stdvec(&(RELEASE, Job::new(setup, task))).expect("a job is plain data");
    let jobs: Vec<_> = tasks.map(pack).collect();
    let (count, results) = (jobs.len(), cluster.map(jobs)?);
    ensure!(results.len() == count, "the cluster gave {} results for {count} jobs", results.len());
    let unpack = |result: &Vec<u8>| {
        serde_json::from_slice(result).map_err(|error| invalid!("a worker's result is damaged: {error}"))
    };
    results.iter().map(unpack).collect()
}

/// Does one of a [`Cluster`]'s jobs, on one thread. Its result depends on the job alone.
pub fn run_job(job: &[u8]) -> Result<Vec<u8>> {
    run_job_with(job, &Control::new())
}

/// Like [`run_job`], with progress. A job that is stopped gives an I/O error.
pub fn run_job_with(job: &[u8], control: &Control) -> Result<Vec<u8>> {
    let damaged = |error| invalid!("this job is damaged: {error}");
    let (release, job) = postcard::take_from_bytes::<&str>(job).map_err(damaged)?;
    ensure!(
        release == RELEASE,
        "the client has quadrop {release}, and this worker has {RELEASE}; they must match"
    );
    let job: Job = postcard::from_bytes(job).map_err(damaged)?;
    let setup = job.setup()?;
    let result = match job.task {
        Task::Games { first_game, games, cap } => {
            let batch = Batch::of(setup.deal()).first_game(first_game).games(games).limit(Limit::pieces(cap));
            let control = control.clone().threads(1);
            serde_json::to_vec(&batch.play(setup.bot(), &setup.conditions(), &control, &mut |_| Ok(()))?)
        }
        Task::Replica { bins, copies, index, steps } => {
            let replica = Replica::new(&setup.conditions(), bins, copies, index);
            let run = |halt: &Halt| replica.run(setup.bot(), steps, halt);
            serde_json::to_vec(&Halt::after(f64::INFINITY, control, || control.progress(0.0, ""), run))
        }
        Task::GameLength { is_long } => serde_json::to_vec(&game_length(&setup, is_long, &Stop::default())),
    };
    control.fail_if_stopped("the job")?;
    Ok(result.expect("a result is plain data"))
}
