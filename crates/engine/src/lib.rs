//! The players: their one interface, the searches, and the kernels that score boards.
//!
//! It needs no file, thread, clock or process, unless a caller asks for one.

pub mod attack;
mod description;
pub mod eval;
pub mod phase;
mod play;
mod player;
mod ranked;
pub mod search;

pub use description::Description;
pub use play::Game;
pub use player::{AnyPlayer, BareTurn, Effort, Player, Sealed, Suggestion};
pub use ranked::RankedMove;
