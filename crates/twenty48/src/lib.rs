//! The game 2048, with its own board, players and training. docs/2048.md gives the rules and the results.
//!
//! ```
//! use quadrop::twenty48::{Batch, Bot, Model};
//!
//! let bot = Bot::new(Model::builtin("heuristic")?).depth(0)?;
//! let report = Batch::new().games(10).run(&bot)?;
//! println!("{:?} points, and 256 in {:.0}% of games", report.mean_score, 100.0 * report.reached[&256]);
//! # Ok::<(), quadrop::Error>(())
//! ```

mod analysis;
mod batch;
mod board;
mod checkpoint_v1;
mod dqn;
mod dqn_options;
mod four_chance;
mod game;
mod heuristic;
mod memory;
mod model;
mod ntuple;
mod ntuple_td;
mod player;
mod q_network;
pub mod reader;
#[cfg(test)]
mod reference;
mod rewards;
mod search;
mod table;
mod trainer;

pub use analysis::{Analysis, Analyzer, RankedSlide};
pub use batch::{Batch, BatchReport, Outcome};
pub use board::{Board, Direction};
pub use dqn_options::{Dqn, DqnPreset};
pub use four_chance::FourChance;
pub use game::Game;
pub use model::{BUILTINS, Model};
use ntuple::Tuple;
pub use ntuple_td::{NTupleTd, UpdateRule};
pub use player::{Bot, Player, PlayerSettings};
use rewards::Rewards;
pub use trainer::{Method, Trainer};
