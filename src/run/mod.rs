//! Work that takes many moves: batches of games, estimates, comparisons, cross-checks and the benchmark.

mod batch;
pub(crate) mod bench;
pub(crate) mod check;
mod cluster;
mod compare;
mod control;
mod danger;
mod ensemble;
mod estimate;
mod journal;
mod length;
mod perft;
mod playback;
mod setup;
mod stats;
mod summary;
mod tbp;
mod verify;

pub(crate) use batch::{Batch, Event};
pub use cluster::Cluster;
#[cfg(feature = "internals")]
pub use cluster::run_job;
pub(crate) use cluster::{Task, spread};
pub(crate) use compare::{Comparison, Survival};
pub(crate) use control::{Budget, Stop, on_threads};
pub(crate) use danger::Bins;
pub(crate) use estimate::{Estimate, Estimator};
pub(crate) use journal::Journal;
pub(crate) use length::game_length;
pub(crate) use perft::perft;
pub(crate) use playback::Playback;
pub(crate) use setup::{Setup, rules_flags};
pub(crate) use stats::Ratio;
pub(crate) use summary::Summary;
pub(crate) use tbp::TbpBot;
pub(crate) use verify::verify;
