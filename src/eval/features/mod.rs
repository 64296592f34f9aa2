//! Counts features, as whole numbers. [`Feature`](crate::Feature) names them, and docs/models.md defines them.

mod boards;
mod counter;
mod counts;
mod holes;
pub(super) mod scalar;
mod surface;
mod table;

pub(crate) use counter::FeatureCounter;
pub(super) use counter::Frame;
pub(crate) use counts::FeatureCounts;
pub(crate) use table::FeatureTable;
