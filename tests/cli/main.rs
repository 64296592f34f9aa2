//! The `quadrop` command, run as a user runs it.

mod analyze;
mod check;
mod estimate;
mod harness;
mod play;
mod resume;
mod stored;
mod train;
