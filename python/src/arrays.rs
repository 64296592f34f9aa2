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
    let (rules, board) =
        (arrays::dropping_rules(rules, cells.len() / 10).or_raise()?, arrays::board_of(cells).or_raise()?);
    let all = arrays::drops(rules, &board, piece, &Feature::parse_list(features).or_raise()?).or_raise()?;
    let numbers = all.placements.iter().flat_map(|&(placement, lines)| {
        [arrays::action_of(placement), lines as usize]
            .into_iter()
            .chain(placement.cells().into_iter().flatten())
    });
    let numbers = PyArray1::from_iter(py, numbers.map(|number| number as i64));
    Ok((numbers, all.boards.into_pyarray(py), all.features.into_pyarray(py)))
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
