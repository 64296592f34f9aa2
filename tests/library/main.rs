//! The library as a caller sees it.

mod convergence;
mod coverage;
mod engine;
mod failure;
mod jobs;
mod live;
mod own_players;
mod search;
mod stopping;
mod training;
mod values;
