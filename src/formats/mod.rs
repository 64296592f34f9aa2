//! What users' files hold. docs/formats.md describes each format, and each parser has a fuzz target.

pub(crate) mod animation;
pub(crate) mod checkpoint;
pub(crate) mod drawing;
pub(crate) mod fumen;
pub(crate) mod plot;
pub(crate) mod positions;
pub(crate) mod queue;
pub(crate) mod recording;
pub(crate) mod records;
pub(crate) mod scene;
pub(crate) mod speed_plot;
pub(crate) mod tbp;
pub(crate) mod trace;
