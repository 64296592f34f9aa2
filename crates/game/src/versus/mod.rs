//! The rules of a match: a [`State`] that attacks and takes garbage, and the time that moves take.

mod garbage;
mod pace;
mod position;
mod state;
mod stream;

pub use garbage::GarbageTable;
pub use pace::{Pace, Tempo};
pub use position::{Event, MatchPosition, Side};
pub use state::State;
pub use stream::Stream;

pub use crate::{LockResult, Spin, Streak};
