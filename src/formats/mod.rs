//! What users' files hold. docs/formats.md describes each format, and each parser has a fuzz target.

pub(crate) mod checkpoint;
pub(crate) mod drawing;
pub(crate) mod positions;
pub(crate) mod queue;
pub(crate) mod recording;
pub(crate) mod trace;
