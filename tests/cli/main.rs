//! The `quadrop` command, run as a user runs it.

mod analyze;
mod bench;
mod browser;
mod check;
mod endurance;
mod check_engine;
mod estimate;
mod faults;
mod guideline;
mod harness;
mod mix_ups;
mod model_files;
mod outside_bots;
mod outputs;
mod patterns;
mod play;
mod ranking;
mod readers;
mod release;
mod replay;
mod resume;
mod review;
mod stored;
mod terminal;
mod train;
mod twenty48;
