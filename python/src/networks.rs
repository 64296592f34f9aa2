//! Networks as lists of numbers.

use std::path::PathBuf;

use pyo3::prelude::*;
use quadrop::internals::networks::{self, Layers, Parts};

use crate::OrRaise;

#[pyfunction]
pub(crate) fn read_network(name: &str) -> PyResult<Parts> {
    networks::read(name).or_raise()
}

#[pyfunction]
pub(crate) fn write_network(path: PathBuf, parts: Parts, source: &str) -> PyResult<()> {
    networks::write(&path, parts, source).or_raise()
}

#[pyfunction]
pub(crate) fn gradient(layers: Layers, inputs: Vec<f32>, slopes: Vec<f32>) -> PyResult<Layers> {
    networks::gradient(layers, inputs, &slopes).or_raise()
}
