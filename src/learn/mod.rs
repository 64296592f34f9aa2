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

mod adam;
mod attack;
mod ce;
pub(crate) mod checkpoint;
mod command;
mod curve;
mod cutoff;
mod dataset;
mod fitness;
mod foresight;
mod ga;
mod grade;
mod imitate;
mod method;
mod mlp;
mod model_options;
mod net;
mod options;
mod patterns;
mod recorded;
mod reinforce;
mod report;
mod self_play;
mod session;
mod stages;
mod td;
mod trainable;
mod trainer;
mod tuner;

pub use method::{CrossEntropy, Genetic, Imitation, Method, Reinforce, Td};
pub use model_options::NetKind;
pub use report::{Report, Stage};
pub use trainer::Trainer;
pub use tuner::Tuner;

pub(crate) use adam::Adam;
pub(crate) use command::Command;
pub(crate) use curve::Measures;
pub(crate) use cutoff::DIVERGED;
pub(crate) use grade::Grade;
use mlp::Mlp;
pub(crate) use model_options::ModelOptions;
pub(crate) use net::{Net, Tape, huber};
pub(crate) use options::{Named, RunOptions, options, run_builders};
pub(crate) use recorded::Recorded;
pub(crate) use session::{Learner, OnStage, Session, StepResult};
use trainable::{Architecture, Trainable};
pub(crate) use trainer::DEFAULT_HEIGHT;

/// A list as a setting takes it.
pub(crate) fn comma_separated(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}
