//! `quadrop._native`: the engine, for the Python package that wraps it.

mod arrays;
mod call;
mod jobs;
mod model;
mod networks;
mod players;
mod pool;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

/// Turns the engine's errors into ordinary exceptions.
trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for quadrop::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error {
            // With a number, `OSError` becomes `FileNotFoundError` and its kin.
            quadrop::Error::Io { path, cause } => {
                PyOSError::new_err((cause.raw_os_error(), cause.to_string(), path.into_os_string()))
            }
            other => PyValueError::new_err(other.to_string()),
        })
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::arrays::{afterstates, board_features, feature_names, parse_board};
    #[pymodule_export]
    use super::jobs::{
        analyze, analyze_2048, compare, estimate, flags, main, models, perfect, play, play_2048, round_robin,
        run_job, train, train_2048, versus,
    };
    #[pymodule_export]
    use super::model::Model;
    #[pymodule_export]
    use super::networks::{gradient, patterns, read_network, write_network, write_patterns};
    #[pymodule_export]
    use super::players::Bot;
    #[pymodule_export]
    use super::pool::Pool;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const COLOURS: [[u8; 3]; 7] = quadrop::arrays::PIECE_COLOURS;
    #[pymodule_export]
    const BACKGROUND: [[u8; 3]; 2] = [quadrop::arrays::FRAME, quadrop::arrays::EMPTY];
    #[pymodule_export]
    const PATTERNS: usize = quadrop::arrays::networks::PATTERNS;
    #[pymodule_export]
    const SKY: usize = quadrop::arrays::TetrisEnvironment::SKY;
}
