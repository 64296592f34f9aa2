//! Looking ahead: expectimax and Monte Carlo tree search, over known and unknown pieces.

mod bot;
mod calm;
mod candidate;
mod chance;
mod expectimax;
mod first_moves;
mod leaves;
mod lookahead;
mod mcts;
mod width;

pub use bot::Bot;
pub use lookahead::{Beam, Lookahead};
