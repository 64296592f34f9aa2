//! The players: their one interface, the searches, and the kernels that score boards.
//!
//! It needs no file, thread, clock or process, unless a caller asks for one.

pub mod attack;
pub mod eval;
mod play;
mod player;
pub mod search;

pub use play::Game;
pub use player::{BareTurn, Player, Sealed};
