//! Runs a job on a thread of its own. The calling thread answers Ctrl-C, and does all that needs Python: warnings,
//! progress and talking to a cluster.

use std::ffi::{CString, OsString};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use quadrop::settings::Keywords;
use quadrop::{Cluster, Control, Stop};
use serde::Serialize;

use crate::OrRaise;

/// The time between looks at the signals.
const POLL: Duration = Duration::from_millis(50);
/// The frames from a native function up to the user's code: `call`, the public function, and its wrapper.
const USERS_FRAME: i32 = 4;

type Jobs = Vec<Vec<u8>>;

/// What a job asks of the calling thread.
enum Request {
    Warn(String),
    Progress(f64, String),
    /// Jobs for the cluster, and where their results go.
    Map(Jobs, Sender<Jobs>),
}

struct Relay {
    requests: Sender<Request>,
    threads: usize,
}

impl Cluster for Relay {
    fn map(&self, jobs: Jobs) -> quadrop::Result<Jobs> {
        let (reply, results) = mpsc::channel();
        _ = self.requests.send(Request::Map(jobs, reply));
        results.recv().map_err(|_| quadrop::Error::Io {
            path: "the cluster".into(),
            cause: std::io::ErrorKind::Interrupted.into(),
        })
    }

    fn threads(&self) -> usize {
        self.threads
    }
}

/// The keywords, each with its words; a function from jobs to their results, with how many it can run at once; and
/// a function that hears of progress.
#[derive(FromPyObject)]
pub(crate) struct Call<'py>(
    Vec<(String, Vec<OsString>)>,
    Option<(Bound<'py, PyAny>, usize)>,
    Option<Bound<'py, PyAny>>,
);

impl Call<'_> {
    /// Returns the JSON of the job's result.
    pub(crate) fn run<T: Serialize>(
        self,
        py: Python<'_>,
        job: impl FnOnce(Keywords, &Control) -> quadrop::Result<T> + Send,
    ) -> PyResult<String> {
        let mut keywords = Keywords::default();
        self.0.iter().for_each(|(name, words)| keywords.push(name, words.clone()));
        let (stop, (sender, requests)) = (Stop::default(), mpsc::channel());
        let (threads, is_watched, flag) =
            (self.1.as_ref().map(|cluster| cluster.1), self.2.is_some(), stop.clone());
        let work = move || {
            let relay = Relay { requests: sender, threads: threads.unwrap_or(0) };
            let ask = |request| _ = relay.requests.send(request);
            let mut control =
                Control::new().stop(flag).on_warning(|warning| ask(Request::Warn(warning.to_string())));
            if is_watched {
                control =
                    control.on_progress(|now| ask(Request::Progress(now.share, now.status.to_string())));
            }
            if threads.is_some() {
                control = control.cluster(&relay);
            }
            job(keywords, &control)
                .map(|result| serde_json::to_string(&result).expect("a result is plain data"))
        };
        std::thread::scope(|scope| {
            let worker = scope.spawn(work);
            let served = self.serve(py, requests, &stop);
            let json = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            served.and_then(|()| json.or_raise())
        })
    }

    /// Answers requests until the job ends. An exception stops the job.
    fn serve(&self, py: Python<'_>, requests: Receiver<Request>, stop: &Stop) -> PyResult<()> {
        let requests = Mutex::new(requests);
        loop {
            let request =
                match py.detach(|| requests.lock().expect("only this thread locks").recv_timeout(POLL)) {
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    request => request.ok(),
                };
            // The flag must be up before a reply is dropped, or a stop would look like a failure.
            let answered = py
                .check_signals()
                .and_then(|()| request.iter().try_for_each(|request| self.answer(py, request)));
            answered.inspect_err(|_| stop.request())?;
        }
    }

    fn answer(&self, py: Python<'_>, request: &Request) -> PyResult<()> {
        match request {
            Request::Warn(text) => {
                let text = CString::new(text.replace('\0', "\\0"))?;
                PyErr::warn(py, &py.get_type::<PyUserWarning>(), &text, USERS_FRAME)
            }
            Request::Progress(share, status) => {
                self.2.iter().try_for_each(|hear| hear.call1((share, status)).map(drop))
            }
            Request::Map(jobs, reply) => {
                let (map, _) = self.1.as_ref().expect("only a cluster is sent jobs");
                _ = reply.send(map.call1((jobs,))?.extract()?);
                Ok(())
            }
        }
    }
}
