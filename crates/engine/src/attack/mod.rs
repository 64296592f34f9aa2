//! The player that searches for attack. docs/versus.md describes its search, its network and its terms.

mod attacker;
mod beam;
mod children;
mod escort;
mod judge;
mod network;
mod study;
mod terms;

pub use attacker::{Attacker, Plan, PlannedMove};
#[doc(hidden)]
pub use {children::Node, study::Study};
