//! The naive simulator that the engine is checked against: a grid of cells and plain loops.
//!
//! It depends on no crate that holds a rule or a search, so it shares no table or logic with the engine.
//! It is meant to be read against docs/rules.md.

mod attack;
mod attack_net;
mod auto;
mod calm;
mod duel;
mod features;
mod grid;
mod moves;
mod patterns;
mod perfect;
mod rules;
mod search;
mod srs;
mod tetrio;
mod value;
mod versus;

pub use attack::{Terms, appraise};
pub use attack_net::value_for_attack;
pub use auto::{AutoSearch, Coming, Comparison};
pub use duel::{Duel, Tempo};
pub use features::Measured;
pub use grid::Grid;
pub use moves::{Move, make_move, moves_with_hold, press_keys};
pub use perfect::{Clearing, PerfectSolver, Tiling};
pub use rules::{Figures, GUIDELINE, Key, Kind, Piece, Rules, Spin};
pub use search::{Deal, Search};
pub use tetrio::TETRIO;
pub use value::Judge;
pub use versus::{Fighter, Lock};
