//! Boards, queues and positions as people write them. docs/formats.md describes each, and each has a fuzz target.

pub mod drawing;
pub mod fumen;
mod json;
pub mod pattern;
pub mod positions;
pub mod queue;
pub mod records;
mod setup;
