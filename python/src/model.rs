//! A loaded model.

use std::path::PathBuf;

use pyo3::prelude::*;
use quadrop::model::{Feature, Objective};

use crate::OrRaise;

#[pyclass(frozen, from_py_object, module = "quadrop._native")]
#[derive(Clone)]
pub(crate) struct Model(pub quadrop::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn find(name: &str) -> PyResult<Self> {
        quadrop::Model::find(name).map(Self).or_raise()
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        quadrop::Model::load(path).map(Self).or_raise()
    }

    #[staticmethod]
    fn weighing(weights: Vec<(String, f64)>, objective: &str) -> PyResult<Self> {
        weighing(&weights, objective.parse().or_raise()?).map(Self).or_raise()
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        quadrop::Model::from_bytes(bytes).map(Self).or_raise()
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).or_raise()
    }

    fn with_name(&self, name: &str) -> Self {
        Self(self.0.clone().with_name(name))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn shape(&self) -> String {
        self.0.shape()
    }

    #[getter]
    fn source(&self) -> &str {
        self.0.source()
    }

    #[getter]
    fn inputs(&self) -> Vec<&'static str> {
        self.0.inputs().into_iter().map(Feature::name).collect()
    }

    #[getter]
    fn objective(&self) -> String {
        self.0.objective().to_string()
    }

    #[getter]
    fn weights(&self) -> Option<Vec<(&'static str, f64)>> {
        self.0.named_weights()
    }
}

fn weighing(weights: &[(String, f64)], objective: Objective) -> quadrop::Result<quadrop::Model> {
    if objective == Objective::Survive {
        let terms = weights.iter().map(|(name, weight)| Ok((name.parse()?, *weight)));
        return terms.collect::<quadrop::Result<Vec<_>>>().and_then(quadrop::Model::linear);
    }
    // In a file, a line that names no term may pass for a title.
    let example = if objective == Objective::Attack { "fourwide" } else { "score" };
    let terms = quadrop::Model::builtin(example)?.named_weights().unwrap_or_default();
    let mut text = String::new();
    for (name, weight) in weights {
        if !terms.iter().any(|term| term.0 == name) || !weight.is_finite() {
            let cause = format!("{name:?}: {weight} is not a term for {objective} with a finite weight");
            return Err(quadrop::Error::Invalid(format!(
                "{cause}; Model(\"{example}\").weights has each term"
            )));
        }
        text += &format!("{name} {weight}\n");
    }
    quadrop::Model::from_bytes(format!("{text}objective {objective}\n").as_bytes())
        .map(|model| model.with_name("terms"))
}
