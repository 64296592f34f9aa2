//! The library's jobs. Each returns its result as JSON.

use std::ffi::OsString;

use pyo3::prelude::*;
use quadrop::settings::{self, Options};
use quadrop::{Batch, Comparison, Error, Estimator, Match, Trainer, twenty48};

use crate::OrRaise;
use crate::call::{Call, json};
use crate::players::Player;

#[pyfunction]
pub(crate) fn play(py: Python<'_>, player: Option<Player>, call: Call) -> PyResult<String> {
    call.run_calling_back(py, |keywords, control, caller| {
        let (mut batch, own) =
            (Batch::from_keywords(keywords)?, player.map(|own| own.ready(caller)).transpose()?);
        caller.lend(&mut batch.settings.player.model);
        json(batch.start(own.as_deref(), control, &mut |_| Ok(()))?.whole())
    })
}

#[pyfunction]
pub(crate) fn estimate(py: Python<'_>, player: Option<Player>, call: Call) -> PyResult<String> {
    call.run_calling_back(py, |keywords, control, caller| {
        let (mut estimator, own) =
            (Estimator::from_keywords(keywords)?, player.map(|own| own.ready(caller)).transpose()?);
        caller.lend(&mut estimator.settings.player.model);
        json(estimator.start(own.as_deref(), control))
    })
}

#[derive(FromPyObject)]
pub(crate) enum Side {
    Text(String),
    Own(Player),
}

#[pyfunction]
pub(crate) fn compare(py: Python<'_>, sides: Vec<Side>, call: Call) -> PyResult<String> {
    call.run_calling_back(py, |keywords, control, caller| {
        let ready = |side| match side {
            Side::Text(text) => {
                Ok(caller.model(&text).map_or(settings::Side::Text(text), settings::Side::Model))
            }
            Side::Own(player) => player.ready(caller).map(settings::Side::Own),
        };
        let sides = sides.into_iter().map(ready).collect::<quadrop::Result<Vec<_>>>()?;
        json(Comparison::from_keywords(keywords)?.run_sides(&sides, control))
    })
}

#[pyfunction]
pub(crate) fn versus(py: Python<'_>, sides: [String; 2], call: Call) -> PyResult<String> {
    call.run(py, |keywords, control| {
        Match::from_keywords(keywords)?.run_sides(&sides.clone().map(settings::Side::Text), control)
    })
}

#[pyfunction]
pub(crate) fn analyze(py: Python<'_>, text: &str, call: Call) -> PyResult<String> {
    call.run(py, |keywords, control| {
        let mut analyses = quadrop::analysis::Analyzer::from_keywords(keywords)?.run(text, control)?;
        match analyses.len() {
            1 => Ok(analyses.remove(0)),
            count => Err(Error::Invalid(format!("this gives {count} results, and a call returns one"))),
        }
    })
}

#[pyfunction]
pub(crate) fn train(py: Python<'_>, method: &str, call: Call) -> PyResult<String> {
    call.run_calling_back(py, |keywords, control, caller| {
        let mut trainer = Trainer::named(method, keywords)?;
        trainer.models_mut().for_each(|choice| caller.lend(choice));
        json(trainer.run_with(control))
    })
}

#[pyfunction]
pub(crate) fn play_2048(py: Python<'_>, call: Call) -> PyResult<String> {
    call.run(py, |keywords, control| twenty48::Batch::from_keywords(keywords)?.run_bot(control))
}

#[pyfunction]
pub(crate) fn analyze_2048(py: Python<'_>, text: &str, call: Call) -> PyResult<String> {
    call.run(py, |keywords, control| {
        twenty48::Analyzer::from_keywords(keywords)?.run("the board".as_ref(), text.as_bytes(), control)
    })
}

#[pyfunction]
pub(crate) fn train_2048(py: Python<'_>, method: &str, call: Call) -> PyResult<String> {
    call.run(py, |keywords, control| twenty48::Trainer::named(method, keywords)?.run_with(control))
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
