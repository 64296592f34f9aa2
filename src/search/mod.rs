//! Looking ahead: expectimax over known and unknown pieces.

mod bot;
mod chance;
mod expectimax;
mod lookahead;

pub use bot::{Bot, RankedMove};
pub use lookahead::{Beam, Lookahead};
