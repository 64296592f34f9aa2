//! Work that takes many moves: batches of games, estimates, comparisons, cross-checks and the benchmark.

mod control;
mod danger;
mod ensemble;
mod estimate;
mod setup;
mod stats;

pub(crate) use control::{Budget, Stop};
pub(crate) use danger::Bins;
pub(crate) use estimate::{Estimate, Estimator};
pub(crate) use setup::Setup;
