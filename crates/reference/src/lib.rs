//! The naive simulator that the engine is checked against: a grid of cells and plain loops.
//!
//! It shares no table or logic with the engine, and it is meant to be read against docs/rules.md.

mod features;
mod grid;
mod moves;
mod patterns;
mod search;
mod srs;
mod value;
mod versus;

pub use features::Measured;
pub use grid::Grid;
pub use moves::{Move, make_move, moves_with_hold, press_keys};
pub use search::Search;
pub use value::Judge;
pub use versus::Fighter;
