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
mod setup;
mod stats;
mod summary;

pub(crate) use batch::{Batch, Event};
pub(crate) use compare::{Comparison, Survival};
pub(crate) use control::{Budget, Stop};
pub(crate) use danger::Bins;
pub(crate) use estimate::{Estimate, Estimator, quick_estimate};
pub(crate) use setup::Setup;
pub(crate) use summary::Summary;
