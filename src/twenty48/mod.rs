//! 2048: its own board and players, over the network trainer, run loop and model files of Tetris.

mod batch;
mod board;
mod checkpoint_v1;
mod dqn;
mod game;
mod heuristic;
mod model;
mod ntuple;
mod ntuple_td;
mod player;
mod q_network;
#[cfg(test)]
mod reference;
mod rewards;
mod search;
mod table;

pub(crate) use batch::{Batch, Summary};
pub(crate) use board::{Board, Direction};
pub(crate) use dqn::{Dqn, DqnSettings};
pub(crate) use game::Game;
pub(crate) use model::Model;
pub(crate) use ntuple::Tuple;
pub(crate) use ntuple_td::{NTupleTd, UpdateRule};
pub(crate) use player::Player;
pub(crate) use rewards::Rewards;
