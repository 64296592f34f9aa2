//! What every other crate of quadrop stands on: errors, text, files, settings and random numbers.

pub mod container;
pub mod error;
pub mod files;
mod java_random;
pub mod keywords;
mod layer;
mod random;
pub mod text;

pub use error::{Error, Result};
pub use java_random::JavaRandom;
pub use layer::Layer;
pub use random::{Random, Seed};
/// The standard library's, except in a browser, where that one panics.
pub use web_time::Instant;
