//! What the trainers of both games share: the run loop, its checkpoints and curves, and backpropagation.

mod adam;
pub mod checkpoint;
mod curve;
mod grade;
mod net;
mod options;
mod recipe;
mod report;
mod session;
mod stages;
mod trainee;

pub use adam::Adam;
pub use curve::Measures;
pub use grade::Grade;
pub use net::{Net, Tape, huber};
pub use options::{RunOptions, positive_or};
pub use recipe::{Recipe, comma_separated};
pub use report::{Report, Stage, Trained};
pub use session::{DIVERGED, Learner, OnStage, Session, StepResult, check_stop};
