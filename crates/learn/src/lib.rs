//! Trains Tetris models. A [`Trainer`] takes a [`Method`], and says what kind of model it trains and for how long.
//!
//! ```
//! use quadrop::learn::{CrossEntropy, Trainer};
//! use quadrop::{Bot, Game, Limit, Rules, Seed};
//!
//! let rules = Rules::classic(5)?;
//! let report = Trainer::new(CrossEntropy::new().population(10)).rules(rules).steps(2).run()?;
//! let outcome = Game::new(rules, Seed(1)).play(&mut Bot::new(report.model()?), Limit::pieces(100));
//! println!("{} lines, by {}", outcome.lines, report.command);
//! # Ok::<(), quadrop::Error>(())
//! ```
//!
//! docs/training.md says how each method learns, and what it reaches.

mod attack;
mod ce;
mod checkpoint_v1;
mod dataset;
mod distil;
mod fitness;
mod foresight;
mod ga;
mod grade;
mod imitate;
mod mlp;
mod patterns;
mod recorded;
mod reinforce;
mod self_play;
mod shape;
mod td;
mod trainable;
mod trainer;
mod tuner;

pub use ce::CrossEntropy;
pub use distil::Distil;
pub use ga::Genetic;
pub use imitate::Imitation;
use mlp::Mlp;
pub use reinforce::Reinforce;
pub use shape::NetKind;
pub use td::Td;
use trainable::{Architecture, Trainable};
pub use trainer::{Method, Trainer};
