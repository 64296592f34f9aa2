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

pub(crate) use features::Measured;
pub(crate) use grid::Grid;
pub(crate) use moves::{Move, make_move, moves_with_hold, press_keys};
pub(crate) use search::Search;
pub(crate) use value::Judge;
pub(crate) use versus::Fighter;
