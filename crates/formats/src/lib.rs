//! What users' files hold. docs/formats.md describes each format, and each parser has a fuzz target.

pub mod animation;
pub mod checkpoint;
pub mod recording;
pub mod speed_plot;
pub mod tbp;
pub mod trace;
