//! Work that takes many moves: batches of games, estimates, comparisons, cross-checks and the benchmark.

mod batch;
pub(crate) mod bench;
pub(crate) mod check;
mod compare;
mod control;
mod danger;
mod ensemble;
mod estimate;
mod farm;
mod journal;
mod length;
mod perft;
mod seeker;
mod setup;
mod stats;
mod summary;
mod tbp;
mod verify;

pub(crate) use batch::{Batch, Event};
pub(crate) use compare::{Comparison, Survival};
pub(crate) use control::{Budget, Stop, on_threads};
pub(crate) use danger::Bins;
pub(crate) use estimate::{Estimate, Estimator};
pub use farm::Farm;
#[cfg(feature = "internals")]
pub use farm::run_job;
pub(crate) use farm::{Task, spread};
pub(crate) use journal::Journal;
pub(crate) use length::game_length;
pub(crate) use perft::perft;
pub(crate) use seeker::Seeker;
pub(crate) use setup::{Setup, rules_flags};
pub(crate) use stats::Ratio;
pub(crate) use summary::Summary;
pub(crate) use tbp::TbpBot;
pub(crate) use verify::verify;
