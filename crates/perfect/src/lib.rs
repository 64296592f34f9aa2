//! Finds perfect clears. It uses no thread, file or clock, so it runs wherever the engine does.
//!
//! Every search places pieces in the order of play, and drops a field as soon as its empty cells cannot be tiled with
//! the pieces that are left. `single` solves one queue, `cover` a thousand at once, and `seen` plays without knowing
//! the whole queue.

mod counts;
mod cover;
mod field;
mod graph;
mod limits;
mod moves;
mod seen;
mod single;
mod solver;
mod tiles;
mod tiling;

pub use cover::{BLOCK, Cover, Found};
pub use limits::{GaveUp, Limits};
pub use solver::{Answer, MAX_LINES, Setup, Solver, heights};
pub use tiles::Tiles;
