//! A loaded model.

use std::path::PathBuf;

use pyo3::prelude::*;
use quadrop::model::Feature;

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
    fn linear(weights: Vec<(String, f64)>) -> PyResult<Self> {
        let terms = weights.iter().map(|(name, weight)| Ok((name.parse()?, *weight)));
        terms.collect::<quadrop::Result<Vec<_>>>().and_then(quadrop::Model::linear).map(Self).or_raise()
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
    fn weights(&self) -> Option<Vec<(&'static str, f64)>> {
        Some(self.0.linear_weights()?.into_iter().map(|(feature, weight)| (feature.name(), weight)).collect())
    }
}
