//! The kernels: sixteen placements at a time are dropped, cleared, measured and scored.

mod burial;
mod children;
mod cnn;
mod counter;
mod drops;
mod evaluate;
mod evaluator;
mod features;
mod float_net;
mod int_net;
mod java_exact;
mod kernel;
mod linear;
mod lone;
mod patterns;
mod scorer;
mod sheet;
mod sieve;
mod sparser;
mod surface;

pub(crate) use cnn::Window;
pub(crate) use counter::FeatureCounter;
pub(crate) use drops::{ALL_DROPS, MOST_DROPS};
pub use evaluate::{Afterstate, Afterstates, Evaluate, IntoEvaluator, Objective};
pub use evaluator::ModelEvaluator;
pub(crate) use evaluator::{Scored, preference};
pub(crate) use java_exact::JavaExact;
pub(crate) use patterns::{Shortlist, patterns_of};
pub(crate) use scorer::Scorer;
pub(crate) use sheet::FeatureCounts;
