//! Boards, placements and features. Arrays are flat here, and get their shapes in Python.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use quadrop::model::Feature;
use quadrop::{Board, arrays};

use crate::OrRaise;

pub(crate) type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyfunction]
pub(crate) fn feature_names(list: Option<&str>) -> PyResult<Vec<&'static str>> {
    let features = list.map_or_else(|| Ok(Feature::all().collect()), Feature::parse_list).or_raise()?;
    Ok(features.into_iter().map(Feature::name).collect())
}

/// Returns the row masks, from the bottom up.
#[pyfunction]
pub(crate) fn parse_board(text: &str) -> PyResult<Vec<u16>> {
    Ok(text.parse::<Board>().or_raise()?.rows().to_vec())
}

/// Returns each placement's action, lines and cells; the boards; and the features.
#[pyfunction]
pub(crate) fn afterstates<'py>(
    py: Python<'py>,
    rules: &str,
    cells: &[u8],
    piece: &str,
    features: &str,
) -> PyResult<(Array<'py, i64>, Array<'py, u8>, Array<'py, f32>)> {
    let (numbers, boards, rows) = arrays::drops(rules, cells, piece, features).or_raise()?;
    Ok((numbers.into_pyarray(py), boards.into_pyarray(py), rows.into_pyarray(py)))
}

#[pyfunction]
pub(crate) fn board_features<'py>(
    py: Python<'py>,
    cells: &[u8],
    height: usize,
    features: &str,
) -> PyResult<Array<'py, f32>> {
    let rows = py.detach(|| arrays::board_features(cells, height, &Feature::parse_list(features)?));
    Ok(rows.or_raise()?.into_pyarray(py))
}
