//! The library as a caller sees it.

mod engine;
mod failure;
mod jobs;
mod released;
mod training;
