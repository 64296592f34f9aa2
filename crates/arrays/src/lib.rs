//! Boards, features, environments and networks as flat arrays, for machine-learning frameworks and other languages.
//! The Python package gives them their shapes, and docs/python.md describes them.
//!
//! A board is a byte a cell, from its top row down. An action is a hard drop, numbered by [`action_of`], or under
//! guideline rules a number in the list of legal placements.

mod action_player;
mod board_evaluator;
mod boards;
mod crew;
mod environment;
mod labeller;
pub mod networks;
mod pool;
mod positions;
mod saved;
mod tetris;
mod tetris_game;
mod twenty48;

pub use action_player::{ActionPlayer, Observation};
pub use board_evaluator::BoardEvaluator;
pub use boards::{action_of, board_features, board_of, drops};
pub use environment::{Environment, Layout, Observations};
pub use labeller::Labeller;
pub use pool::{Pool, Transition};
pub use positions::Positions;
pub use quadrop_game::scene::{EMPTY, FRAME, GREY, PIECE_COLOURS};
pub use tetris::{Reward, TetrisEnvironment, TetrisStart};
pub use tetris_game::TetrisGame;
pub use twenty48::Twenty48Environment;
