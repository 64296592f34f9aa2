//! Work that takes many moves: batches of games, estimates, comparisons, cross-checks and the benchmark.

mod batch;
pub(crate) mod bench;
pub(crate) mod check;
mod compare;
mod control;
mod danger;
mod ensemble;
mod estimate;
mod journal;
mod perft;
mod seeker;
mod setup;
mod stats;
mod summary;
mod tbp;
mod verify;

pub(crate) use batch::{Batch, Event};
pub(crate) use compare::{Comparison, Survival};
pub(crate) use control::{Budget, Stop};
pub(crate) use danger::Bins;
pub(crate) use estimate::{Estimate, Estimator, quick_estimate};
pub(crate) use journal::Journal;
pub(crate) use perft::perft;
pub(crate) use seeker::Seeker;
pub(crate) use setup::{Setup, rules_flags};
pub(crate) use summary::Summary;
pub(crate) use tbp::TbpBot;
pub(crate) use verify::verify;
