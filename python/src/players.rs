//! Bots, and the Python functions that choose moves or value boards.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use quadrop::arrays::{ActionPlayer, BoardEvaluator, Labeller, Observation, Positions};
use quadrop::model::Output;
use quadrop::settings::{MachineSettings, Options, Settings};
use quadrop::{AnyPlayer, Control, Randomizer, Result};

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
        let output = if is_risk { Output::LogRisk } else { Output::Value };
        BoardEvaluator::new(&name, output, rewards, move |cells, height| {
            let function = function.clone();
            caller.ask(move |py| {
                let scores = function.bind(py).call1((cells.into_pyarray(py), height))?;
                Ok(scores.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
            })
        })
    }
}

/// A name; a function from the parts of an observation to an action; and whether that is always a hard drop.
#[derive(FromPyObject)]
pub(crate) struct Function(String, Py<PyAny>, bool);

impl Function {
    fn ready(self, preview: usize, caller: &Caller) -> Result<ActionPlayer> {
        let Self(name, function, only_drops) = self;
        let (function, caller) = (Arc::new(function), caller.clone());
        ActionPlayer::new(&name, preview, only_drops, move |seen| {
            let (function, Observation { cells, queue, hold, versus, placements }) = (function.clone(), seen);
            caller.ask(move |py| {
                let [cells, placements] = [cells, placements].map(|bytes| bytes.into_pyarray(py));
                function.bind(py).call1((cells, queue.into_pyarray(py), hold, versus, placements))?.extract()
            })
        })
    }
}

/// The Python that plays in a model's place. It needs a call's line to the calling thread, so each call is given it.
#[derive(FromPyObject)]
pub(crate) enum Own {
    Evaluator(Evaluator),
    Function(Function),
}

#[derive(FromPyObject)]
pub(crate) struct Player(Py<Bot>, Option<Own>);

impl Player {
    pub(crate) fn ready(self, control: &Control, caller: &Caller) -> Result<Box<dyn AnyPlayer>> {
        Ok(resolve(&self.0.get().settings, self.1, control, caller)?.1)
    }
}

/// The name of the rules that a player plays unless it is told otherwise, and the player. A program obeys the stop of
/// the call that starts it, so it is started for each.
fn resolve(
    settings: &Settings,
    own: Option<Own>,
    control: &Control,
    caller: &Caller,
) -> Result<(&'static str, Box<dyn AnyPlayer>)> {
    let mut settings = settings.clone();
    let search = &mut settings.player;
    let own: Option<Box<dyn AnyPlayer>> = match own {
        None => None,
        Some(Own::Function(own)) => Some(Box::new(own.ready(search.preview.unwrap_or(1), caller)?)),
        Some(Own::Evaluator(own)) => {
            let lookahead = search.lookahead()?;
            (search.preset, search.chance, search.beam, search.search, search.simulations) =
                Default::default();
            Some(own.ready(caller).player(lookahead))
        }
    };
    settings
        .resolve(own.as_deref(), control)
        .map(|(conditions, player)| (conditions.deal.rules.name(), player))
}

/// The height, the cells, the queues, and under guideline rules the holds, the streaks and the placements.
#[derive(FromPyObject)]
struct Boards<'py>(
    usize,
    Flat<'py, u8>,
    Flat<'py, i64>,
    Option<(Flat<'py, i64>, Flat<'py, i64>, Flat<'py, u8>)>,
);

type Flat<'py, T> = PyReadonlyArray1<'py, T>;

#[pyclass(frozen, module = "quadrop._native")]
pub(crate) struct Bot {
    settings: Settings,
    /// Those that it plays in a job that names none.
    #[pyo3(get)]
    rules: &'static str,
    #[pyo3(get)]
    model: Option<Model>,
    /// A model's is kept from call to call.
    labeller: Option<Labeller>,
}

impl Bot {
    fn positions<'a>(&self, Boards(height, cells, queues, more): &'a Boards) -> PyResult<Positions<'a>> {
        let usual = if more.is_some() { "guideline" } else { "classic" };
        let rules = self.settings.game.rules_or(usual, Some(*height)).or_raise()?;
        let positions = Positions::new(rules, cells.as_slice()?, queues.as_slice()?).or_raise()?;
        let Some((holds, versus, placements)) = more else { return Ok(positions) };
        positions.guideline(holds.as_slice()?, versus.as_slice()?, placements.as_slice()?).or_raise()
    }

    /// Runs `label` as a job, whose one keyword is `threads`.
    fn label<T: Send>(
        &self,
        (py, own, call): (Python<'_>, Option<Own>, Call),
        label: impl FnOnce(&Labeller, &Control) -> Result<T> + Send,
    ) -> PyResult<T> {
        call.run_calling_back(py, |keywords, control, caller| {
            let control = &MachineSettings::from_keywords(keywords)?.control(control);
            let labeller = match (&self.labeller, own) {
                (Some(kept), _) => return label(kept, control),
                (_, Some(Own::Evaluator(own))) => {
                    Labeller::of_evaluator(own.ready(caller), self.settings.player.lookahead()?)
                }
                (_, own) => Labeller::new(resolve(&self.settings, own, control, caller)?.1),
            };
            label(&labeller.randomizer(randomizer(&self.settings)), control)
        })
    }
}

fn randomizer(settings: &Settings) -> &Randomizer {
    settings.game.randomizer.as_ref().unwrap_or(&Randomizer::Uniform)
}

#[pymethods]
impl Bot {
    #[new]
    fn new(py: Python<'_>, own: Option<Own>, call: Call) -> PyResult<Self> {
        call.run_calling_back(py, |keywords, control, caller| {
            let mut settings = Settings::from_keywords(keywords)?;
            caller.lend("model", &mut settings.player.model);
            let (rules, player) = resolve(&settings, own, control, caller)?;
            let model = player.describe().model.map(Model);
            let labeller = model.is_some().then(|| Labeller::new(player).randomizer(randomizer(&settings)));
            Ok(Self { settings, rules, model, labeller })
        })
    }

    fn choose<'py>(
        &self,
        py: Python<'py>,
        boards: Boards,
        own: Option<Own>,
        call: Call,
    ) -> PyResult<Array<'py, i64>> {
        let positions = self.positions(&boards)?;
        let choose = |labeller: &Labeller, control: &Control| labeller.choose(&positions, control);
        // Starting the job's thread would cost more than a few searches.
        let actions = match self.labeller.as_ref().filter(|labeller| labeller.is_quick(&positions)) {
            Some(labeller) => py.detach(|| choose(labeller, &Control::new())).or_raise(),
            None => self.label((py, own, call), choose),
        };
        Ok(actions?.into_pyarray(py))
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        boards: Boards,
        own: Option<Own>,
        call: Call,
    ) -> PyResult<Array<'py, f64>> {
        let positions = self.positions(&boards)?;
        Ok(self
            .label((py, own, call), |labeller, control| labeller.values(&positions, control))?
            .into_pyarray(py))
    }
}
