//! How long work is watched, stopped and spread.

use std::fmt::{self, Display};
use std::io::ErrorKind;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use quadrop_base::error::{Error, Message, Result, check_range, ensure, invalid};

use super::Cluster;

const MAX_THREADS: usize = 1024;

/// Asks a job to save what it has and return. Clones share one flag, so another thread can hold one.
#[derive(Clone, Debug, Default)]
pub struct Stop(pub Arc<AtomicBool>);

impl Stop {
    /// Sets the flag. It stays set.
    pub fn request(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Whether the flag is set.
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The error of whatever gives up waiting for a stop's sake.
    #[doc(hidden)]
    pub fn interruption() -> Error {
        interrupted("the job")
    }

    /// Whether `error` says only that this stop was obeyed, which is no failure.
    #[doc(hidden)]
    pub fn explains(&self, error: &Error) -> bool {
        self.is_requested()
            && matches!(error, Error::Io { cause, .. } if cause.kind() == ErrorKind::Interrupted)
    }
}

fn interrupted(work: &str) -> Error {
    Error::Io { path: work.into(), cause: ErrorKind::Interrupted.into() }
}

/// How far a job has come, as [`Control::on_progress`] hears it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The share of the work that is done, from 0 to 1.
    pub share: f64,
    /// A few words on it, which may be empty.
    pub status: &'a dyn Display,
}

type OnProgress<'a> = dyn Fn(Progress) + Send + Sync + 'a;

/// Watches a job, stops it, and says where it runs. None of that changes a move.
///
/// ```
/// use quadrop::{Batch, Bot, Control, End, Limit, Model, Rules, Stop};
///
/// let stop = Stop::default();
/// let control = Control::new().threads(1).stop(stop.clone()).on_progress(|progress| {
///     println!("{}", progress.status);
///     stop.request();
/// });
/// let endless = Batch::new(Rules::classic(20)?).limit(Limit::NONE);
/// let report = endless.run_with(&Bot::new(Model::builtin("dt20")?), &control)?;
/// assert_eq!(report.games[0].end, End::Unfinished);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Control<'a> {
    #[doc(hidden)]
    pub stop: Stop,
    threads: Option<usize>,
    on_progress: Option<Arc<OnProgress<'a>>>,
    on_warning: Option<Arc<dyn Fn(Message) + Send + Sync + 'a>>,
    #[doc(hidden)]
    pub cluster: Option<&'a dyn Cluster>,
}

impl<'a> Control<'a> {
    /// Runs a job to its end, in silence, on the current rayon pool or else on every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// A job returns what it has once this is requested.
    #[must_use]
    pub fn stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Gives a job a pool of its own, with from 1 to 1,024 threads.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Calls this several times a second, from any of the job's threads.
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(Progress) + Send + Sync + 'a) -> Self {
        Self { on_progress: Some(Arc::new(callback)), ..self }
    }

    /// Calls this with whatever looks like a mistake and is not an error.
    #[must_use]
    pub fn on_warning(self, callback: impl Fn(Message) + Send + Sync + 'a) -> Self {
        Self { on_warning: Some(Arc::new(callback)), ..self }
    }

    /// Sends the work to other processes. Batches, estimates and the evolutionary methods can, with a
    /// `Model` for their player.
    #[must_use]
    pub fn cluster(self, cluster: &'a dyn Cluster) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// For the jobs within a job, which stop with it and say nothing.
    #[doc(hidden)]
    pub fn quiet(&self) -> Control<'static> {
        Control::new().stop(self.stop.clone())
    }

    /// For a part of a job, whose progress fills `span` of the whole.
    #[doc(hidden)]
    pub fn part(&self, span: Range<f64>) -> Self {
        let whole = self.clone();
        self.clone().on_progress(move |Progress { share, status }| {
            whole.progress((1.0 - share) * span.start + share * span.end, status);
        })
    }

    #[doc(hidden)]
    pub fn is_stopped(&self) -> bool {
        self.stop.is_requested()
    }

    /// For work that is of no use unless it is whole.
    #[inline(always)]
    #[doc(hidden)]
    pub fn fail_if_stopped(&self, work: &str) -> Result<()> {
        if self.is_stopped() { Err(interrupted(work)) } else { Ok(()) }
    }

    #[doc(hidden)]
    pub fn progress(&self, share: f64, status: impl Display) {
        if let Some(callback) = &self.on_progress {
            callback(Progress { share: share.clamp(0.0, 1.0), status: &status });
        }
    }

    #[doc(hidden)]
    pub fn warn(&self, warning: impl Display) {
        if let Some(callback) = &self.on_warning {
            callback(Message(warning.to_string()));
        }
    }

    /// For a job that cannot use a cluster.
    #[doc(hidden)]
    pub fn refuse_cluster(&self) -> Result<()> {
        ensure!(self.cluster.is_none(), "only play, estimate, ga and ce run on a cluster");
        Ok(())
    }

    /// Runs `work` with the job's threads at its disposal.
    #[doc(hidden)]
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let (mut work, mut result) = (Some(work), None);
        self.enter_pool(&mut || result = work.take().map(|work| work()))?;
        result.expect("the work has run")
    }

    /// It is not generic, so that rayon's code is compiled once.
    fn enter_pool(&self, work: &mut (dyn FnMut() + Send)) -> Result<()> {
        // A browser starts no threads, and there rayon makes a pool of the caller's.
        if cfg!(target_family = "wasm") || self.threads.is_none() && rayon::current_thread_index().is_some() {
            work();
            return Ok(());
        }
        // The global pool would not survive a fork, as Python's multiprocessing makes.
        let threads =
            self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        check_range("threads", threads, 1..=MAX_THREADS)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| invalid!("could not start {threads} threads: {error}"))?.install(work);
        Ok(())
    }
}

impl fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("stop", &self.stop)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}

/// What a job got done, and the error that cut it short, if one did.
pub struct Attempt<T> {
    pub done: T,
    pub error: Option<Error>,
}

impl<T> Attempt<T> {
    #[doc(hidden)]
    pub fn whole(self) -> Result<T> {
        self.error.map_or(Ok(self.done), Err)
    }
}
