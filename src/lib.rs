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

mod error;
mod files;
mod keywords;
mod text;

pub mod arrays;
mod eval;
mod formats;
mod game;
pub mod learn;
mod model;
mod reference;
mod run;
mod search;
pub mod settings;
mod simd;
pub mod twenty48;
pub mod versus;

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

pub use error::{Error, Message, Result};
pub use eval::{Afterstate, Afterstates, Evaluate, IntoEvaluator, ModelEvaluator, Objective, ScoreEvaluator};
pub use formats::positions::Position;
pub use game::{
    Board, Clear, End, Game, Key, Limit, Mix, Outcome, Piece, Placement, Player, Randomizer, Rules, Seed,
    Turn,
};
pub use learn::Trainer;
pub use model::{Feature, Goal, Model, Strategy};
pub use run::{
    Analysis, AnyPlayer, Batch, BatchReport, Bins, CloseCall, Cluster, Comparison, Control, Counterexample,
    CrossCheck, Difference, Ending, EngineCheck, Estimate, Estimator, Findings, FinishedGame, Match,
    MatchGame, MatchRecording, MatchReport, Mistake, Progress, Rating, RecordedGame, Recording, Review,
    ReviewReport, SpeedComparison, SpeedRatio, SpeedReport, Sprt, Stop, Summary, Survival, Sweep,
    SweepReport, SweepStep, TbpPlayer, Timing, TraceCheck, TraceWriter, Verdict, Workload, perft, run_job,
    run_job_with, serve_attack_tbp, serve_tbp,
};
pub use search::{Beam, Bot, Lookahead, RankedMove};
pub use simd::Backend;
