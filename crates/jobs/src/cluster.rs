//! Work that is sent to other processes. A job's result depends on the job alone, so one that is lost
//! can simply be run again.

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_base::keywords::{Keywords, Options};
use quadrop_engine::AnyPlayer;
use quadrop_game::{Limit, Piece, Randomizer};
use quadrop_model::Model;
use quadrop_run::{Cluster, Control, Halt, Stop};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::estimate::Replica;
use super::{BinBy, Conditions, game_length};
use crate::batch::Plan;
use crate::settings::Settings;

/// Jobs are not stored, so they have no format version. Both ends must be the same release.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Task {
    Games { first_game: u64, games: u64, cap: u64 },
    Replica { bins: BinBy, copies: usize, index: u64, steps: u64 },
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

/// A task and its conditions. Each worker picks its own back end.
#[derive(Serialize, Deserialize)]
struct Job {
    task: Task,
    model: SentModel,
    /// All other settings of the player and its game.
    settings: Vec<(String, Vec<String>)>,
    sequence: Option<Vec<Piece>>,
}

impl Job {
    fn new(conditions: &Conditions, task: Task) -> Result<Self> {
        let (player, keywords) = (&conditions.player, conditions.keywords());
        let (model, keywords) = (player.model.as_ref().zip(keywords)).ok_or_else(|| {
            invalid!("only a model can be sent to a cluster, and {} is not one", player.name)
        })?;
        let sequence = match &conditions.deal.randomizer {
            Randomizer::Sequence(pieces) => Some(pieces.to_vec()),
            _ => None,
        };
        let keywords = keywords.keeping(|name| name != "randomizer" || sequence.is_none());
        let text =
            |words: &[std::ffi::OsString]| words.iter().map(|word| word.to_string_lossy().into()).collect();
        let settings = keywords.entries().iter().map(|(name, words)| (name.clone(), text(words))).collect();
        Ok(Self { task, model: SentModel::new(model), settings, sequence })
    }

    fn open(self, control: &Control) -> Result<(Conditions, Box<dyn AnyPlayer>)> {
        let mut keywords = Keywords::default();
        self.settings
            .into_iter()
            .for_each(|(name, words)| keywords.push(&name, words.iter().map(Into::into).collect()));
        let mut settings = Settings::from_keywords(keywords)?;
        settings.player.model = Some(self.model.open()?.into());
        settings.game.randomizer =
            self.sequence.map(|pieces| Randomizer::Sequence(pieces.into())).or(settings.game.randomizer);
        settings.resolve(None, control)
    }
}

/// Has the cluster do each task, and returns their results in order.
pub fn spread<'a, T: DeserializeOwned>(
    cluster: &dyn Cluster,
    tasks: impl Iterator<Item = (&'a Conditions, Task)>,
) -> Result<Vec<T>> {
    let pack = |(conditions, task)| {
        Ok(postcard::to_stdvec(&(RELEASE, Job::new(conditions, task)?)).expect("a job is plain data"))
    };
    let jobs: Vec<_> = tasks.map(pack).collect::<Result<_>>()?;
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
    let (task, (conditions, mut player)) = (job.task, job.open(control)?);
    let result = match task {
        Task::Games { first_game, games, cap } => {
            let plan = Plan::new(conditions, first_game, games, Some(Limit::pieces(cap)));
            let control = control.clone().threads(1);
            serde_json::to_vec(&plan.play_here(&*player, &control, &mut |_| Ok(()))?.whole()?)
        }
        Task::Replica { bins, copies, index, steps } => {
            let replica = Replica::new(&conditions, bins, copies, index);
            let run = |halt: &Halt| replica.run(&mut *player, steps, halt);
            serde_json::to_vec(&Halt::after(f64::INFINITY, control, || control.progress(0.0, ""), run))
        }
        Task::GameLength { is_long } => {
            serde_json::to_vec(&game_length(&conditions, is_long, &Stop::default())?)
        }
    };
    control.fail_if_stopped("the job")?;
    Ok(result.expect("a result is plain data"))
}
