//! What the trainers of both games share: the run loop, its checkpoints and curves, and backpropagation.

pub mod adam;
pub mod checkpoint;
mod command;
pub mod curve;
pub mod cutoff;
mod grade;
pub mod net;
pub mod options;
mod report;
pub mod session;
pub mod settings;
mod stages;

pub use adam::Adam;
pub use command::Command;
pub use curve::Measures;
pub use cutoff::DIVERGED;
pub use grade::Grade;
pub use net::{Net, Tape, huber};
pub use options::{Named, RunOptions};
pub use report::{Report, Stage};
pub use session::{Learner, OnStage, Session, StepResult};

/// A list as a setting takes it.
pub fn comma_separated(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}
