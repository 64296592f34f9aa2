//! Runs a command on a thread of its own, while the calling thread answers Ctrl-C and talks to any cluster.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pyo3::prelude::*;
use quadrop::internals::{self, Cluster};

use crate::OrRaise;

/// The time between looks at the signals.
const POLL: Duration = Duration::from_millis(50);

type Jobs = Vec<Vec<u8>>;

/// Hands jobs to the calling thread, with a way to send their results back.
struct Relay {
    requests: Sender<Option<(Jobs, Sender<Jobs>)>>,
    threads: usize,
}

impl Cluster for Relay {
    fn map(&self, jobs: Jobs) -> quadrop::Result<Jobs> {
        let (reply, results) = mpsc::channel();
        _ = self.requests.send(Some((jobs, reply)));
        results.recv().map_err(|_| quadrop::Error::Io {
            path: "the cluster".into(),
            cause: std::io::ErrorKind::Interrupted.into(),
        })
    }

    fn threads(&self) -> usize {
        self.threads
    }
}

/// `cluster` is a function from jobs to their results, and how many it can run at once.
#[pyfunction]
pub(crate) fn call(
    py: Python<'_>,
    arguments: Vec<OsString>,
    input: Vec<u8>,
    cluster: Option<(Bound<'_, PyAny>, usize)>,
) -> PyResult<Vec<u8>> {
    let (stop, (sender, requests)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let relay = |&(_, threads): &(_, usize)| {
        Arc::new(Relay { requests: sender.clone(), threads }) as Arc<dyn Cluster>
    };
    let (farm, flag, requests) = (cluster.as_ref().map(relay), stop.clone(), Mutex::new(requests));
    let worker = std::thread::spawn(move || {
        let output = internals::call(&arguments, input, flag, farm);
        _ = sender.send(None);
        output
    });
    let serve = || loop {
        match py.detach(|| requests.lock().expect("only this thread locks").recv_timeout(POLL)) {
            Ok(Some((jobs, reply))) => {
                let (map, _) = cluster.as_ref().expect("only a cluster is sent jobs");
                let results = map.call1((jobs,)).and_then(|results| results.extract());
                // The flag must be up before the reply is dropped, or a stop would look like a failure.
                _ = reply.send(results.inspect_err(|_| stop.store(true, Ordering::SeqCst))?);
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
        }
    };
    let served = serve();
    stop.store(true, Ordering::SeqCst);
    drop(requests);
    let output = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    served.and_then(|()| output.or_raise())
}

#[pyfunction]
pub(crate) fn run_job(py: Python<'_>, job: &[u8]) -> PyResult<Vec<u8>> {
    py.detach(|| internals::run_job(job)).or_raise()
}

/// The `quadrop` command.
#[pyfunction]
pub(crate) fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| quadrop::cli::run(arguments))
}
