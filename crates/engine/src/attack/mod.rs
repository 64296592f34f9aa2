//! The player that searches for attack. docs/versus.md describes its search and its terms.

mod attacker;
mod beam;
mod children;
mod kernel;
mod weights;

pub use attacker::{Attacker, Plan, PlannedMove};
