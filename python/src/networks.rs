//! Networks as lists of numbers.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use quadrop::arrays::networks::{self, Layers, Parts};

use crate::OrRaise;
use crate::arrays::Array;
use crate::model::Model;

#[pyfunction]
pub(crate) fn read_network(model: &Model) -> PyResult<Parts> {
    networks::read(&model.0).or_raise()
}

#[pyfunction]
pub(crate) fn write_network(path: PathBuf, parts: Parts, source: &str) -> PyResult<()> {
    networks::write(&path, parts, source).or_raise()
}

#[pyfunction]
pub(crate) fn write_patterns(
    path: PathBuf,
    table: PyReadonlyArray1<f32>,
    head: Layers,
    view: (u32, u32),
    source: &str,
) -> PyResult<()> {
    networks::write_patterns(&path, table.as_slice()?, head, view, source).or_raise()
}

#[pyfunction]
pub(crate) fn patterns<'py>(py: Python<'py>, cells: &[u8], height: usize) -> PyResult<Array<'py, i64>> {
    Ok(networks::patterns(cells, height).or_raise()?.into_pyarray(py))
}

#[pyfunction]
pub(crate) fn gradient(layers: Layers, inputs: Vec<f32>, slopes: Vec<f32>) -> PyResult<Layers> {
    networks::gradient(layers, inputs, &slopes).or_raise()
}
