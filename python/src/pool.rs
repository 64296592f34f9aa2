//! The games behind an environment, single or vector.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadwriteArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use quadrop::arrays::{self, Environment, Observations, TetrisEnvironment, TetrisStart, Twenty48Environment};
use quadrop::model::Feature;
use quadrop::settings::GameSettings;
use quadrop::{Piece, twenty48};

use crate::OrRaise;
use crate::arrays::Array;

/// Smaller pools keep the GIL, since winning it back can take longer than their step.
const FEWEST_TO_DETACH: usize = 256;

#[derive(Clone)]
enum Games {
    Tetris(arrays::Pool<TetrisEnvironment>),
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
struct PoolSettings {
    count: usize,
    illegal: String,
    threads: Option<usize>,
    max_steps: Option<u64>,
    autoreset: bool,
}

impl PoolSettings {
    fn pool<E: Environment>(&self, environment: E) -> quadrop::Result<arrays::Pool<E>> {
        let mut pool = arrays::Pool::new(environment, self.count, &self.illegal)?.threads(self.threads)?;
        (pool.max_steps, pool.autoreset) = (self.max_steps.unwrap_or(u64::MAX), self.autoreset);
        Ok(pool)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct TetrisSettings {
    rules: String,
    height: usize,
    hold: bool,
    tucks: bool,
    randomizer: Option<String>,
    reward: String,
    garbage: Option<f64>,
    preview: usize,
    actions: Option<usize>,
    features: Option<String>,
    is_drawn: bool,
}

impl TetrisSettings {
    fn environment(self) -> quadrop::Result<TetrisEnvironment> {
        let rules = GameSettings::default().rules_or(&self.rules, Some(self.height))?;
        let rules = if self.hold { rules } else { rules.without_hold() };
        let rules = if self.tucks { rules } else { rules.without_tucks() };
        let randomizer = self.randomizer.map_or(Ok(rules.usual_randomizer()), |name| name.parse());
        let randomizer =
            randomizer.map_err(|error| quadrop::Error::Invalid(format!("randomizer: {error}")))?;
        let features = self.features.as_deref().map_or(Ok(Vec::new()), Feature::parse_list)?;
        let tetris = TetrisEnvironment::new(rules).randomizer(randomizer)?.reward(self.reward.parse()?)?;
        let tetris = self.garbage.into_iter().try_fold(tetris, TetrisEnvironment::garbage)?;
        let mut tetris = tetris.preview(self.preview)?.features(&features);
        tetris.is_drawn = self.is_drawn;
        self.actions.into_iter().try_fold(tetris, TetrisEnvironment::actions)
    }
}

/// A board's cells, and the letters of the queue and of the held piece.
fn tetris_start(
    (cells, queue, hold): (Vec<u8>, Option<String>, Option<char>),
) -> quadrop::Result<TetrisStart> {
    Ok(TetrisStart {
        board: arrays::board_of(&cells)?,
        queue: queue.map_or(Ok(Vec::new()), |letters| Piece::parse_queue(&letters))?,
        hold: hold.map(Piece::try_from).transpose()?,
    })
}

/// The arrays that a call fills: the cells or the features, the masks, and the counts.
#[derive(FromPyObject)]
struct Arrays<'py>(
    Option<PyReadwriteArrayDyn<'py, u8>>,
    Option<PyReadwriteArrayDyn<'py, f32>>,
    PyReadwriteArrayDyn<'py, i8>,
    PyReadwriteArrayDyn<'py, i64>,
);

impl Arrays<'_> {
    fn observations(&mut self) -> PyResult<Observations<'_>> {
        let cells = self.0.as_mut().map(|cells| cells.as_slice_mut()).transpose()?.unwrap_or_default();
        let features =
            self.1.as_mut().map(|features| features.as_slice_mut()).transpose()?.unwrap_or_default();
        Ok(Observations { cells, features, masks: self.2.as_slice_mut()?, counts: self.3.as_slice_mut()? })
    }
}

#[pyclass(module = "quadrop._native")]
pub(crate) struct Pool {
    games: Games,
    /// What made it, and makes it again from a pickle.
    settings: Py<PyDict>,
}

#[pymethods]
impl Pool {
    #[classattr]
    const GREY: [u8; 3] = arrays::GREY;

    #[new]
    fn new(settings: Bound<'_, PyDict>) -> PyResult<Self> {
        let shared: PoolSettings = settings.extract()?;
        let games = match settings.get_item("four_chance")? {
            Some(chance) => {
                let four_chance = chance.str()?.to_string().parse().or_raise()?;
                shared.pool(Twenty48Environment { four_chance }).map(Games::Twenty48)
            }
            None => {
                let tetris = settings.extract::<TetrisSettings>()?.environment().or_raise()?;
                shared.pool(tetris).map(Games::Tetris)
            }
        };
        Ok(Self { games: games.or_raise()?, settings: settings.unbind() })
    }

    /// One game's numbers of cells, features, actions and counts.
    fn layout(&self) -> (usize, usize, usize, usize) {
        let layout = on_pool!(&self.games, pool => pool.environment().layout());
        (layout.cells, layout.features, layout.actions, layout.counts)
    }

    /// The least and the greatest value of each feature.
    fn bounds(&self) -> PyResult<Vec<[f32; 2]>> {
        Ok(self.tetris()?.environment().bounds())
    }

    /// A start is what `tetris_start` takes, or the text of a 2048 board.
    fn reset(
        &mut self,
        chosen: PyReadonlyArray1<bool>,
        seeds: Vec<Option<u64>>,
        starts: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let (chosen, starts) = (chosen.as_slice()?, starts.iter());
        match &mut self.games {
            Games::Tetris(pool) => {
                let starts: PyResult<Vec<_>> =
                    starts.map(|start| tetris_start(start.extract()?).or_raise()).collect();
                pool.reset(chosen, &seeds, &starts?)
            }
            Games::Twenty48(pool) => {
                let board = |start: &Bound<'_, PyAny>| {
                    start.extract::<String>()?.parse::<twenty48::Board>().or_raise()
                };
                pool.reset(chosen, &seeds, &starts.map(board).collect::<PyResult<Vec<_>>>()?)
            }
        }
        .or_raise()
    }

    fn reseed(&mut self, seeds: Vec<Option<u64>>) -> PyResult<()> {
        on_pool!(&mut self.games, pool => pool.reseed(&seeds)).or_raise()
    }

    /// Returns the rewards, the terminations and the truncations.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        mut arrays: Arrays,
    ) -> PyResult<(Array<'py, f64>, Array<'py, bool>, Array<'py, bool>)> {
        // Another Python thread could change the caller's array between its check and its use.
        let (actions, seen) = (actions.as_slice()?.to_vec(), arrays.observations()?);
        let step = || {
            on_pool!(&mut self.games, pool => pool.step(&actions, seen).map(|()| {
                pool.transitions().map(|step| (step.reward, step.terminated, step.truncated)).collect()
            }))
        };
        let steps: quadrop::Result<(Vec<_>, Vec<_>, Vec<_>)> =
            if actions.len() < FEWEST_TO_DETACH { step() } else { py.detach(step) };
        let (rewards, terminations, truncations) = steps.or_raise()?;
        Ok((rewards.into_pyarray(py), terminations.into_pyarray(py), truncations.into_pyarray(py)))
    }

    /// A step of a pool of one, which spares making arrays.
    fn step_one(&mut self, action: i64, mut arrays: Arrays) -> PyResult<(f64, bool)> {
        let step = on_pool!(&mut self.games, pool => {
            pool.step(&[action], arrays.observations()?).or_raise()?;
            pool.transitions().next().unwrap_or_default()
        });
        Ok((step.reward, step.terminated))
    }

    fn observe(&mut self, mut arrays: Arrays) -> PyResult<()> {
        on_pool!(&mut self.games, pool => pool.observe(arrays.observations()?)).or_raise()
    }

    /// Which episodes ended with the last step.
    fn ended<'py>(&self, py: Python<'py>) -> Array<'py, bool> {
        on_pool!(&self.games, pool => PyArray1::from_iter(py, pool.transitions().map(|step| step.ended())))
    }

    fn legal_moves<'py>(&self, py: Python<'py>, rows: usize) -> PyResult<(Array<'py, i64>, Array<'py, u16>)> {
        let (numbers, boards) = self.tetris()?.legal_moves(rows);
        Ok((numbers.into_pyarray(py), boards.into_pyarray(py)))
    }

    fn pictures<'py>(&self, py: Python<'py>) -> Array<'py, u8> {
        on_pool!(&self.games, pool => pool.pictures()).into_pyarray(py)
    }

    fn __getstate__(&self) -> Vec<u8> {
        on_pool!(&self.games, pool => pool.state())
    }

    fn __setstate__(&mut self, state: &[u8]) -> PyResult<()> {
        on_pool!(&mut self.games, pool => pool.set_state(state)).or_raise()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Py<PyDict>,), Vec<u8>) {
        (py.get_type::<Self>(), (self.settings.clone_ref(py),), self.__getstate__())
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> Self {
        Self { games: self.games.clone(), settings: self.settings.clone_ref(memo.py()) }
    }
}

impl Pool {
    fn tetris(&self) -> PyResult<&arrays::Pool<TetrisEnvironment>> {
        match &self.games {
            Games::Tetris(pool) => Ok(pool),
            Games::Twenty48(_) => Err(PyValueError::new_err("these are games of 2048")),
        }
    }
}
