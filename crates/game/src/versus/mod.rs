//! The rules of a match: a [`State`] that attacks and takes garbage, and the time that moves take.

mod bout;
mod garbage;
pub mod pace;
mod state;
mod stream;

pub use bout::{Bout, Event, Seat};
pub use state::State;
pub use stream::Stream;

pub use crate::{Spin, Streak, Strike};
