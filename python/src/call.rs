//! Runs a job on a thread of its own. The calling thread answers signals, and does all that needs Python: warnings,
//! progress, talking to a cluster, and the user's own functions.

use std::collections::HashMap;
use std::ffi::{CString, OsString};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use quadrop::control::Cluster;
use quadrop::play::Attempt;
use quadrop::settings::{Keywords, ModelChoice};
use quadrop::{Control, Stop};
use serde::Serialize;

use crate::OrRaise;
use crate::model::Model;

/// The time between looks at the signals.
const POLL: Duration = Duration::from_millis(50);
/// The frames from a native function up to the user's code: `call`, the public function, and its wrapper.
const USERS_FRAME: i32 = 4;

type Jobs = Vec<Vec<u8>>;
/// What a job asks of the calling thread. An exception stops the job, and is what the call raises.
type Request = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// A job's line to the calling thread, which serves until every clone is dropped.
#[derive(Clone)]
pub(crate) struct Caller {
    requests: Sender<Request>,
    stop: Stop,
    models: HashMap<String, Model>,
}

impl Caller {
    /// Fills in the option of this name, if its keyword was given a loaded model.
    pub(crate) fn lend(&self, keyword: &str, option: &mut Option<ModelChoice>) {
        if let Some(model) = self.models.get(keyword) {
            *option = Some(model.0.clone().into());
        }
    }

    fn tell(&self, request: impl FnOnce(Python<'_>) -> PyResult<()> + Send + 'static) {
        _ = self.requests.send(Box::new(request));
    }

    /// Waits for the answer. Once the calling thread has an exception to raise, there is none.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> quadrop::Result<T> {
        let ((reply, answer), stop) = (mpsc::channel(), self.stop.clone());
        // The flag must be up before the reply is dropped, or a stop would look like a failure.
        self.tell(move |py| question(py).map(|found| _ = reply.send(found)).inspect_err(|_| stop.request()));
        let cause = std::io::ErrorKind::Interrupted;
        answer.recv().map_err(|_| quadrop::Error::Io { path: "Python".into(), cause: cause.into() })
    }
}

struct Relay {
    caller: Caller,
    map: Arc<Py<PyAny>>,
    threads: usize,
}

impl Cluster for Relay {
    fn map(&self, jobs: Jobs) -> quadrop::Result<Jobs> {
        let map = self.map.clone();
        self.caller.ask(move |py| map.bind(py).call1((jobs,))?.extract())
    }

    fn threads(&self) -> usize {
        self.threads
    }
}

/// The keywords, each with its words; the loaded models, by their keywords; a function from jobs to their results, with
/// how many it can run at once; and a function that hears of progress.
#[derive(FromPyObject)]
pub(crate) struct Call(
    Vec<(String, Vec<OsString>)>,
    HashMap<String, Model>,
    Option<(Py<PyAny>, usize)>,
    Option<Py<PyAny>>,
);

/// The JSON of what a job got done, and the exception for any error that came with that.
pub(crate) type Reply = PyResult<(String, Option<PyErr>)>;

pub(crate) fn whole<T>(done: T) -> Attempt<T> {
    Attempt { done, error: None }
}

impl Call {
    pub(crate) fn run<T: Serialize>(
        self,
        py: Python<'_>,
        job: impl FnOnce(Keywords, &Control, &Caller) -> quadrop::Result<Attempt<T>> + Send,
    ) -> Reply {
        let (json, error) = self.run_calling_back(py, |keywords, control, caller| {
            let Attempt { done, error } = job(keywords, control, caller)?;
            Ok((serde_json::to_string(&done).expect("a result is plain data"), error))
        })?;
        Ok((json, error.map_or(Ok(()), Err).or_raise().err()))
    }

    /// The job's result must hold no [`Caller`].
    pub(crate) fn run_calling_back<T: Send>(
        self,
        py: Python<'_>,
        job: impl FnOnce(Keywords, &Control, &Caller) -> quadrop::Result<T> + Send,
    ) -> PyResult<T> {
        let (stop, (sender, requests)) = (Stop::default(), mpsc::channel());
        let caller = Caller { requests: sender, stop: stop.clone(), models: self.1.clone() };
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || self.work(&caller, job));
            let served = serve(py, requests, &stop);
            let result = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            served.and_then(|()| result.or_raise())
        })
    }

    fn work<T>(self, caller: &Caller, job: impl FnOnce(Keywords, &Control, &Caller) -> T) -> T {
        let (Self(words, _, cluster, hear), mut keywords) = (self, Keywords::default());
        words.into_iter().for_each(|(name, words)| keywords.push(&name, words));
        let relay = cluster.map(|(map, threads)| Relay { caller: caller.clone(), map: map.into(), threads });
        let mut control = Control::new().stop(caller.stop.clone()).on_warning(|warning| {
            let text = warning.to_string().replace('\0', "\\0");
            caller.tell(|py| {
                PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(text)?, USERS_FRAME)
            });
        });
        if let Some(hear) = hear.map(Arc::new) {
            control = control.on_progress(move |now| {
                let (hear, news) = (hear.clone(), (now.share, now.status.to_string()));
                caller.tell(move |py| hear.call1(py, news).map(drop));
            });
        }
        if let Some(relay) = &relay {
            control = control.cluster(relay);
        }
        job(keywords, &control, caller)
    }
}

/// Answers requests until the job ends or there is an exception.
fn serve(py: Python<'_>, requests: Receiver<Request>, stop: &Stop) -> PyResult<()> {
    let requests = Mutex::new(requests);
    loop {
        let request = match py.detach(|| requests.lock().expect("only this thread locks").recv_timeout(POLL))
        {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            request => request.ok(),
        };
        py.check_signals().inspect_err(|_| stop.request())?;
        request.map_or(Ok(()), |request| request(py)).inspect_err(|_| stop.request())?;
    }
}
