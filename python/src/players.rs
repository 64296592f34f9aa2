//! Bots, and the Python functions that choose moves or value boards.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use quadrop::arrays::{self, ActionPlayer, BoardEvaluator, Labeller};
use quadrop::model::Output;
use quadrop::settings::{Options, Settings};
use quadrop::{AnyPlayer, Control, Rules};

use crate::OrRaise;
use crate::arrays::Array;
use crate::call::{Call, Caller};
use crate::model::Model;

/// A name; a function from cells and a height to scores; whether those are minus a log risk; and what clears earn.
#[derive(FromPyObject)]
pub(crate) struct Evaluator(String, Py<PyAny>, bool, [f64; 4]);

impl Evaluator {
    fn ready(self, caller: &Caller) -> BoardEvaluator {
        let Self(name, function, is_risk, rewards) = self;
        let (function, caller) = (Arc::new(function), caller.clone());
        let evaluator = BoardEvaluator::new(&name, move |cells, height| {
            let function = function.clone();
            caller.ask(move |py| {
                let scores = function.bind(py).call1((cells.into_pyarray(py), height))?;
                Ok(scores.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
            })
        });
        evaluator.output(if is_risk { Output::LogRisk } else { Output::Value }).rewards(rewards)
    }
}

#[derive(FromPyObject)]
pub(crate) enum Player {
    Bot(Py<Bot>, Option<Evaluator>),
    /// A name, a function from cells and a queue to an action, and its preview.
    Function(String, Py<PyAny>, usize),
}

impl Player {
    pub(crate) fn ready(self, caller: &Caller) -> quadrop::Result<Box<dyn AnyPlayer>> {
        match self {
            Self::Bot(bot, None) => Ok(bot.get().0.player()),
            Self::Bot(bot, Some(own)) => Ok(bot.get().0.with_evaluator(own.ready(caller)).player()),
            Self::Function(name, function, preview) => {
                let (function, caller) = (Arc::new(function), caller.clone());
                let player = ActionPlayer::new(&name, preview, move |cells, queue| {
                    let (function, queue): (_, Vec<_>) =
                        (function.clone(), queue.iter().map(|&piece| piece as i64).collect());
                    caller.ask(move |py| {
                        function.bind(py).call1((cells.into_pyarray(py), queue.into_pyarray(py)))?.extract()
                    })
                });
                Ok(Box::new(player?))
            }
        }
    }
}

/// The rules' name, the height, the cells and the queues.
#[derive(FromPyObject)]
struct Boards<'py>(String, usize, PyReadonlyArray1<'py, u8>, PyReadonlyArray1<'py, i64>);

impl Boards<'_> {
    fn parts(&self) -> PyResult<(Rules, &[u8], &[i64])> {
        Ok((arrays::dropping_rules(&self.0, self.1).or_raise()?, self.2.as_slice()?, self.3.as_slice()?))
    }
}

#[pyclass(frozen, module = "quadrop._native")]
pub(crate) struct Bot(Labeller);

impl Bot {
    /// Runs `label` as a job, whose one keyword is `threads`.
    fn label<T: Send>(
        &self,
        (py, call, evaluator): (Python<'_>, Call, Option<Evaluator>),
        label: impl FnOnce(&Labeller, &Control) -> quadrop::Result<T> + Send,
    ) -> PyResult<T> {
        call.run_calling_back(py, |keywords, control, caller| {
            let threads = Settings::from_keywords(keywords)?.machine.threads;
            let own = evaluator.map(|own| self.0.with_evaluator(own.ready(caller)));
            label(
                own.as_ref().unwrap_or(&self.0),
                &threads.into_iter().fold(control.clone(), Control::threads),
            )
        })
    }
}

#[pymethods]
impl Bot {
    #[new]
    fn new(py: Python<'_>, call: Call) -> PyResult<Self> {
        call.run_calling_back(py, |keywords, control, _| {
            Labeller::of(&Settings::from_keywords(keywords)?, control).map(Self)
        })
    }

    #[getter]
    fn model(&self) -> Model {
        Model(self.0.model().clone())
    }

    fn choose<'py>(
        &self,
        py: Python<'py>,
        boards: Boards,
        evaluator: Option<Evaluator>,
        call: Call,
    ) -> PyResult<Array<'py, i64>> {
        let (rules, cells, queues) = boards.parts()?;
        let choose = |labeller: &Labeller, control: &Control| labeller.choose(rules, cells, queues, control);
        let count = cells.len() / (10 * rules.height());
        // Starting the job's thread would cost more than a few searches.
        let actions = if evaluator.is_none() && self.0.is_quick(count, queues.len() / count.max(1)) {
            py.detach(|| choose(&self.0, &Control::new())).or_raise()?
        } else {
            self.label((py, call, evaluator), choose)?
        };
        Ok(actions.into_pyarray(py))
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        boards: Boards,
        evaluator: Option<Evaluator>,
        call: Call,
    ) -> PyResult<Array<'py, f64>> {
        let (rules, cells, queues) = boards.parts()?;
        let values = |labeller: &Labeller, control: &Control| labeller.values(rules, cells, queues, control);
        Ok(self.label((py, call, evaluator), values)?.into_flattened().into_pyarray(py))
    }
}
