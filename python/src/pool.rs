//! The games behind an environment, single or vector.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use quadrop::arrays::{self, TetrisEnvironment, Twenty48Environment};

use crate::OrRaise;
use crate::arrays::Array;

#[derive(Clone)]
enum Games {
    Tetris(Box<arrays::Pool<TetrisEnvironment>>),
    Twenty48(arrays::Pool<Twenty48Environment>),
}

/// Runs the same code on either kind of pool.
macro_rules! on_pool {
    ($games:expr, $pool:ident => $body:expr) => {
        match $games {
            Games::Tetris($pool) => $body,
            Games::Twenty48($pool) => $body,
        }
    };
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct TetrisSettings {
    rules: String,
    height: usize,
    randomizer: String,
    reward: String,
    preview: usize,
    features: Option<String>,
    is_drawn: bool,
}

#[pyclass(module = "quadrop._native")]
pub(crate) struct Pool {
    games: Games,
    /// The least and the greatest value of each feature.
    #[pyo3(get)]
    bounds: Vec<[f32; 2]>,
}

#[pymethods]
impl Pool {
    #[staticmethod]
    fn tetris(count: usize, illegal: &str, settings: TetrisSettings) -> PyResult<Self> {
        let TetrisSettings { rules, height, randomizer, reward, preview, features, is_drawn } = settings;
        let features =
            features.as_deref().map(arrays::features_named).transpose().or_raise()?.unwrap_or_default();
        let rules = arrays::dropping_rules(&rules, height).or_raise()?;
        let tetris =
            TetrisEnvironment::new(rules, &randomizer, &reward, preview, &features, is_drawn).or_raise()?;
        let bounds = tetris.bounds();
        Ok(Self {
            games: Games::Tetris(arrays::Pool::new(tetris, count, illegal).or_raise()?.into()),
            bounds,
        })
    }

    #[staticmethod]
    fn twenty48(count: usize, illegal: &str) -> PyResult<Self> {
        Ok(Self {
            games: Games::Twenty48(arrays::Pool::new(Twenty48Environment, count, illegal).or_raise()?),
            bounds: Vec::new(),
        })
    }

    fn reset(&mut self, chosen: PyReadonlyArray1<bool>, seeds: Vec<Option<u64>>) -> PyResult<()> {
        on_pool!(&mut self.games, pool => pool.reset(chosen.as_slice()?, &seeds)).or_raise()
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        idle: PyReadonlyArray1<bool>,
    ) -> PyResult<(Array<'py, f64>, Array<'py, bool>)> {
        let (actions, idle) = (actions.as_slice()?, idle.as_slice()?);
        let (rewards, ends) = on_pool!(&mut self.games, pool => pool.step(actions, idle)).or_raise()?;
        Ok((rewards.into_pyarray(py), ends.into_pyarray(py)))
    }

    /// A step of a pool of one, which spares making arrays.
    fn step_one(&mut self, action: i64) -> PyResult<(f64, bool)> {
        let (rewards, ends) = on_pool!(&mut self.games, pool => pool.step(&[action], &[])).or_raise()?;
        Ok((rewards[0], ends[0]))
    }

    /// Returns the cells, the features, the masks and the counts.
    fn observe<'py>(
        &mut self,
        py: Python<'py>,
    ) -> (Array<'py, u8>, Array<'py, f32>, Array<'py, i8>, Array<'py, i64>) {
        let seen = on_pool!(&mut self.games, pool => pool.observe());
        (
            seen.cells.into_pyarray(py),
            seen.features.into_pyarray(py),
            seen.masks.into_pyarray(py),
            seen.counts.into_pyarray(py),
        )
    }

    fn pictures<'py>(&self, py: Python<'py>) -> Array<'py, u8> {
        on_pool!(&self.games, pool => pool.pictures()).into_pyarray(py)
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        Self { games: self.games.clone(), bounds: self.bounds.clone() }
    }
}
