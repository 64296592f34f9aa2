//! A very fast Tetris engine, checked against a naive reference simulator.
//!
//! A [`Bot`] searches with a [`Model`] or with an [`Evaluate`] of your own, and any other [`Player`] can stand in for
//! it. This writes an evaluator, estimates its life, compares it with `dt20`, and records a game:
//!
//! ```
//! use quadrop::{Afterstates, Batch, Bot, Comparison, Estimator, Evaluate, Limit, Model, Rules};
//!
//! #[derive(Clone)]
//! struct Solid;
//!
//! impl Evaluate for Solid {
//!     fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
//!         for (after, score) in batch.iter().zip(scores) {
//!             *score = -4.0 * f64::from(after.board.holes()) - after.placement.y() as f64;
//!         }
//!     }
//! }
//!
//! let (rules, mine) = (Rules::classic(6)?, Bot::new(Solid));
//! let estimate = Estimator::new(rules).replicas(4).steps(80).run(&mine)?;
//! println!("{} lines, 95% in {:?}", estimate.mean_lines, estimate.ci95);
//!
//! let verdict = Comparison::new(rules).steps(2).run(&mine, &Bot::new(Model::builtin("dt20")?))?;
//! assert!(verdict.ratio.is_some_and(|(ratio, _)| ratio < 1.0));
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("game.rec");
//! Batch::new(rules).limit(Limit::pieces(1000)).record(path).run(&mine)?;
//! # Ok::<(), quadrop::Error>(())
//! ```
//!
//! | To | Start from |
//! |---|---|
//! | Play one game, or many on every core | [`Game`], [`Batch`] |
//! | Search further ahead | [`Lookahead`] |
//! | Measure a player whose games are too long to play out | [`Estimator`], [`Comparison`] |
//! | Time a player | [`Workload`], [`SpeedComparison`], [`Sweep`] |
//! | Read a board or a fumen, and rank its moves | [`Position`], [`Analysis`] |
//! | Read, verify or export recorded games | [`Recording`] |
//! | Find a recording's closest calls and mistakes | [`Review`] |
//! | Check this engine, or another against it | [`CrossCheck`], [`EngineCheck`], [`TraceCheck`], [`TraceWriter`], [`perft`] |
//! | Train a model | [`Trainer`], and its methods in [`learn`] |
//! | Play in a real game | [`serve_attack_tbp`], [`serve_tbp`] |
//! | Play or measure a bot that is another program | [`TbpPlayer`] |
//! | Attack, take garbage, and play matches | [`versus`], [`Match`] |
//! | Play for score | [`ScoreEvaluator`] |
//! | Play and learn 2048 | [`twenty48`] |
//! | Watch a job, stop it, or choose its threads | [`Control`] |
//! | Write a front end or a binding | [`settings`], [`arrays`] |
//!
//! The examples/ folder goes from simple to advanced. The default `cli` feature builds the `quadrop` command, and a
//! program needs none of it.

mod models;

pub use quadrop_arrays as arrays;
pub use quadrop_twenty48 as twenty48;

pub mod learn {
    pub use quadrop_learn::*;
    pub use quadrop_training::Stage;
    pub type Report<M = crate::Model> = quadrop_training::Report<M>;
}
pub mod versus {
    pub use quadrop_engine::attack::*;
    pub use quadrop_game::versus::*;
}
pub mod settings {
    pub use quadrop_jobs::settings::*;
    pub use quadrop_learn::settings::*;
    pub use quadrop_run::settings::*;
    pub use quadrop_training::settings::*;
    pub use quadrop_twenty48::settings::*;

    pub use crate::models::*;
}

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
// A plain `cargo test` replays the fuzz corpus too.
#[cfg(all(test, not(feature = "internals")))]
mod internals {
    mod fuzz;
}

pub use quadrop_base::Seed;
pub use quadrop_base::error::{Error, Message, Result};
pub use quadrop_engine::eval::{
    Afterstate, Afterstates, Evaluate, IntoEvaluator, ModelEvaluator, Objective, ScoreEvaluator,
};
pub use quadrop_engine::search::{Beam, Bot, Lookahead, RankedMove};
pub use quadrop_engine::{Game, Player};
pub use quadrop_game::notation::positions::Position;
pub use quadrop_game::{
    Board, Clear, End, Key, Limit, Mix, Outcome, Piece, Placement, Randomizer, Rules, Turn,
};
pub use quadrop_jobs::{
    Analysis, AnyPlayer, Batch, BatchReport, Bins, CloseCall, Comparison, Counterexample, CrossCheck,
    Difference, Ending, EngineCheck, Estimate, Estimator, Findings, FinishedGame, Match, MatchGame,
    MatchRecording, MatchReport, Mistake, Rating, RecordedGame, Recording, Review, ReviewReport,
    SpeedComparison, SpeedRatio, SpeedReport, Sprt, Summary, Survival, Sweep, SweepReport, SweepStep,
    TbpPlayer, Timing, TraceCheck, TraceWriter, Verdict, Workload, perft, run_job, run_job_with,
    serve_attack_tbp, serve_tbp,
};
pub use quadrop_learn::Trainer;
pub use quadrop_model::{Feature, Goal, Model, Strategy};
pub use quadrop_run::{Cluster, Control, Progress, Stop};
pub use quadrop_simd::Backend;
