//! The library's jobs, and their flags.

use std::ffi::OsString;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use quadrop::analysis::Analyzer;
use quadrop::settings::{self, Arity, Flag, Options, Settings};
use quadrop::{Batch, Comparison, Control, Error, Estimator, Match, PerfectClear, Trainer, learn, twenty48};

use crate::OrRaise;
use crate::call::{Call, Caller, Reply, whole};
use crate::model::Model;
use crate::players::Player;

/// A flag's name, its help, what stands for its value, how many values it takes, and its choices.
type Described = (&'static str, &'static str, &'static str, &'static str, Vec<&'static str>);

type FlagsOf = fn(&str) -> quadrop::Result<Vec<Flag>>;

/// The flags of the function of this name, for each of its methods. With no methods, there is one with no name.
#[pyfunction]
pub(crate) fn flags(function: &str) -> PyResult<Vec<(&'static str, Vec<Described>)>> {
    let (methods, flags_of): (&[&str], FlagsOf) = match function {
        "Bot" => (&[""], |_| Ok(Settings::flags())),
        "play" => (&[""], |_| Ok(Batch::flags())),
        "estimate" => (&[""], |_| Ok(Estimator::flags())),
        "compare" => (&[""], |_| Ok(Comparison::flags())),
        "versus" => (&[""], |_| Ok(Match::flags())),
        "analyze" => (&[""], |_| Ok(Analyzer::flags())),
        "perfect" => (&[""], |_| Ok(PerfectClear::flags())),
        "train" => (learn::Method::NAMES, Trainer::flags_of),
        "play_2048" => (&[""], |_| Ok(twenty48::Batch::flags())),
        "analyze_2048" => (&[""], |_| Ok(twenty48::Analyzer::flags())),
        "train_2048" => (twenty48::Method::NAMES, twenty48::Trainer::flags_of),
        _ => return Err(PyValueError::new_err(format!("{function} is not a job"))),
    };
    let describe = |flag: Flag| {
        let arity = match flag.arity {
            Arity::Switch => "0",
            Arity::One => "1",
            Arity::OneOr(_) => "?",
            Arity::Many => "+",
        };
        (
            flag.name,
            flag.help.trim(),
            flag.value_name,
            arity,
            flag.choices.iter().map(|choice| choice.0).collect(),
        )
    };
    let own = |&method| Ok((method, flags_of(method).or_raise()?.into_iter().map(describe).collect()));
    methods.iter().map(own).collect()
}

#[pyfunction]
pub(crate) fn play(py: Python<'_>, player: Option<Player>, call: Call) -> Reply {
    call.run(py, |keywords, control, caller| {
        let mut batch = Batch::from_keywords(keywords)?;
        caller.lend("model", &mut batch.settings.player.model);
        let own = player.map(|own| own.ready(control, caller)).transpose()?;
        batch.start(own.as_deref(), control, &mut |_| Ok(()))
    })
}

#[pyfunction]
pub(crate) fn estimate(py: Python<'_>, player: Option<Player>, call: Call) -> Reply {
    call.run(py, |keywords, control, caller| {
        let mut estimator = Estimator::from_keywords(keywords)?;
        caller.lend("model", &mut estimator.settings.player.model);
        let own = player.map(|own| own.ready(control, caller)).transpose()?;
        estimator.start(own.as_deref(), control).map(whole)
    })
}

#[derive(FromPyObject)]
pub(crate) enum Side {
    Text(String),
    Model(Model),
    Own(Player),
}

impl Side {
    fn ready(self, control: &Control, caller: &Caller) -> quadrop::Result<settings::Side<'static>> {
        match self {
            Self::Text(text) => Ok(settings::Side::Text(text)),
            Self::Model(model) => Ok(settings::Side::Model(model.0)),
            Self::Own(player) => player.ready(control, caller).map(settings::Side::Own),
        }
    }
}

#[pyfunction]
pub(crate) fn compare(py: Python<'_>, sides: Vec<Side>, call: Call) -> Reply {
    call.run(py, |keywords, control, caller| {
        let sides: quadrop::Result<Vec<_>> =
            sides.into_iter().map(|side| side.ready(control, caller)).collect();
        Comparison::from_keywords(keywords)?.attempt(&sides?, control)
    })
}

#[pyfunction]
pub(crate) fn versus(py: Python<'_>, sides: [Side; 2], call: Call) -> Reply {
    call.run(py, |keywords, control, caller| {
        let [a, b] = sides.map(|side| side.ready(control, caller));
        Match::from_keywords(keywords)?.attempt(&[a?, b?], control)
    })
}

#[pyfunction]
pub(crate) fn round_robin(py: Python<'_>, sides: Vec<Side>, call: Call) -> Reply {
    call.run(py, |keywords, control, caller| {
        let sides =
            sides.into_iter().map(|side| side.ready(control, caller)).collect::<Result<Vec<_>, _>>()?;
        Match::from_keywords(keywords)?.round_robin(&sides, control)
    })
}

#[pyfunction]
pub(crate) fn analyze(py: Python<'_>, text: &str, call: Call) -> Reply {
    call.run(py, |keywords, control, caller| {
        let mut analyzer = Analyzer::from_keywords(keywords)?;
        caller.lend("model", &mut analyzer.settings.player.model);
        only(analyzer.run(text, control)?).map(whole)
    })
}

fn only<T>(mut results: Vec<T>) -> quadrop::Result<T> {
    match results.len() {
        1 => Ok(results.remove(0)),
        count => Err(Error::Invalid(format!("this gives {count} results, and a call returns one"))),
    }
}

#[pyfunction]
pub(crate) fn perfect(py: Python<'_>, text: &str, call: Call) -> Reply {
    call.run(py, |keywords, control, _| {
        let perfect = PerfectClear::from_keywords(keywords)?;
        perfect.run_with(&only(perfect.read(text, control)?)?, control).map(whole)
    })
}

#[pyfunction]
pub(crate) fn train(py: Python<'_>, method: &str, call: Call) -> Reply {
    call.run(py, |keywords, control, caller| {
        let mut trainer = Trainer::named(method, keywords)?;
        trainer
            .models_mut()
            .zip(["init", "teacher"])
            .for_each(|(option, keyword)| caller.lend(keyword, option));
        trainer.train(control, &mut |_| ())
    })
}

#[pyfunction]
pub(crate) fn play_2048(py: Python<'_>, call: Call) -> Reply {
    call.run(py, |keywords, control, _| twenty48::Batch::from_keywords(keywords)?.run_bot(control).map(whole))
}

#[pyfunction]
pub(crate) fn analyze_2048(py: Python<'_>, text: &str, call: Call) -> Reply {
    call.run(py, |keywords, control, _| {
        twenty48::Analyzer::from_keywords(keywords)?
            .run("the board".as_ref(), text.as_bytes(), control)
            .map(whole)
    })
}

#[pyfunction]
pub(crate) fn train_2048(py: Python<'_>, method: &str, call: Call) -> Reply {
    call.run(py, |keywords, control, _| {
        twenty48::Trainer::named(method, keywords)?.train(control, &mut |_| ())
    })
}

#[pyfunction]
pub(crate) fn models(py: Python<'_>, name: Option<&str>) -> PyResult<String> {
    let json =
        py.detach(|| name.map_or_else(|| Ok(quadrop::model::list_models()), quadrop::model::describe_model));
    Ok(json.or_raise()?.to_string())
}

/// One job of a cluster.
#[pyfunction]
pub(crate) fn run_job(py: Python<'_>, job: &[u8], call: Call) -> PyResult<Vec<u8>> {
    call.run_calling_back(py, |_, control, _| quadrop::control::run_job_with(job, control))
}

/// The `quadrop` command, which the package installs.
#[pyfunction]
pub(crate) fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| quadrop::cli::run(arguments))
}
