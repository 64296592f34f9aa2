//! The library as a caller sees it.

mod engine;
mod jobs;
mod released;
mod training;
