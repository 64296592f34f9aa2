//! Counts features, as whole numbers. [`Feature`](quadrop_model::Feature) names them, and docs/models.md defines them.

mod boards;
mod counter;
mod counts;
mod holes;
pub(super) mod scalar;
mod surface;
mod table;

pub use counter::FeatureCounter;
pub(super) use counter::Frame;
pub use counts::FeatureCounts;
pub use table::FeatureTable;
