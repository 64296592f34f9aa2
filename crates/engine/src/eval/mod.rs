//! Scores placements: the [`Evaluate`] trait, and the kernels that run the built-in kinds of model.
//!
//! | Folder | Its job |
//! |---|---|
//! | `moves` | Lays moves out in vector lanes, lands them and clears their lines |
//! | `features` | Counts the features of the boards that they leave |
//! | `linear` | Weighs those counts, or with the sieve only their changes |
//! | `networks` | Forward passes |
//! | `calm` | The surface tables and the narrow network |
//! | `java` | Chooses moves exactly as the original Java program does |

mod beneath;
pub(crate) mod calm;
mod evaluate;
mod evaluator;
mod features;
mod java;
mod kernel;
mod linear;
mod listed;
mod moves;
mod networks;
mod score;
mod scorer;

pub use calm::CalmRows;
pub use evaluate::{Afterstate, Afterstates, Evaluate};
pub use evaluator::{Choice, ModelEvaluator, Scored, preference};
pub use features::{FeatureCounter, FeatureCounts, FeatureTable};
pub use java::JavaExact;
pub(crate) use moves::drops::drops_of;
pub use moves::drops::{ALL_DROPS, MOST_DROPS};
pub use networks::{Shortlist, Window, patterns_of};
pub use score::ScoreEvaluator;
pub use scorer::Scorer;
