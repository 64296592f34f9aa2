//! What the long jobs of both games share: control, budgets, statistics, plots and other programs.

pub mod budget;
mod cluster;
mod control;
pub mod parallel;
pub mod plot;
mod program;
pub mod settings;
pub mod stats;

pub use budget::{Budget, Halt};
pub use cluster::Cluster;
pub use control::{Attempt, Control, Progress, Stop};
pub use program::Program;
pub use stats::{Ratio, student_975};
