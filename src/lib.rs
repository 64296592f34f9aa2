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
//! println!("{:?} times the lines of dt20", verdict.ratio);
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("game.rec");
//! Batch::new(rules).limit(Limit::pieces(1000)).record(path).run(&mine)?;
//! # Ok::<(), quadrop::Error>(())
//! ```
//!
//! The root has the game, the players and one type for each job. What a job returns, and its rarer options, are in
//! the module that is named for it.
//!
//! | To | Start from | More |
//! |---|---|---|
//! | Play one game, or many on every core | [`Game`], [`Batch`] | [`game`], [`play`] |
//! | Write a player, or search further ahead | [`Player`], [`Evaluate`], [`Lookahead`] | [`search`], [`model`] |
//! | Measure a player whose games are too long to play out | [`Estimator`], [`Comparison`] | [`estimate`] |
//! | Time a player | [`Workload`], [`SpeedComparison`], [`Sweep`] | [`bench`](mod@bench) |
//! | Read a board or a fumen, and rank its moves | [`Position`], [`Analysis`] | [`analysis`] |
//! | Find perfect clears, for one queue or a pattern | [`PerfectClear`] | [`perfect`] |
//! | Verify, export or review recorded games | [`Recording`], [`Review`] | [`review`] |
//! | Check this engine, or another against it | [`CrossCheck`], [`EngineCheck`], [`TraceCheck`], [`perft()`] | [`check`] |
//! | Train a model | [`Trainer`] | [`learn`] |
//! | Be a bot in a real game, or play one | [`serve_tbp`], [`TbpPlayer`] | |
//! | Attack, take garbage, and play matches | [`Match`] | [`versus`] |
//! | Play and learn 2048 | | [`twenty48`] |
//! | Watch a job, stop it, or choose its threads | [`Control`] | [`control`] |
//! | Write a front end or a binding | | [`settings`], [`live`], [`arrays`] |
//!
//! The examples/ folder goes from simple to advanced. The default `cli` feature builds the `quadrop` command, and a
//! program needs none of it.

#![deny(missing_docs)]

mod models;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

pub use quadrop_base::Seed;
pub use quadrop_base::error::{Error, Message, Result};
pub use quadrop_engine::eval::{Afterstates, Evaluate, ScoreEvaluator};
pub use quadrop_engine::search::{Beam, Bot, Lookahead};
pub use quadrop_engine::{AnyPlayer, Game, Player};
pub use quadrop_game::notation::positions::Position;
pub use quadrop_game::{Board, End, Limit, Piece, Placement, Randomizer, Rules, Turn};
pub use quadrop_jobs::bench::{SpeedComparison, Sweep, Workload};
pub use quadrop_jobs::{
    Analysis, Batch, Comparison, CrossCheck, EngineCheck, Estimator, Match, MatchRecording, PerfectClear,
    Recording, Review, TbpPlayer, TraceCheck, TraceWriter, perft, serve_tbp,
};
pub use quadrop_learn::Trainer;
pub use quadrop_model::Model;
pub use quadrop_run::{Control, Stop};
pub use quadrop_simd::Backend;
#[doc(inline)]
pub use {quadrop_arrays as arrays, quadrop_twenty48 as twenty48};

/// The rest of the game's types.
pub mod game {
    pub use quadrop_game::{Clear, Key, Mix, Outcome};
}

/// What a model reads, and what it plays for.
pub mod model {
    pub use quadrop_model::{Feature, Objective, Output};

    pub use crate::models::{describe_model, list_models};
}

/// What evaluators are given, and what players say.
pub mod search {
    pub use quadrop_engine::eval::{Afterstate, ModelEvaluator};
    pub use quadrop_engine::{Description, Effort, RankedMove, Suggestion};
}

/// What a [`Batch`] returns.
pub mod play {
    pub use quadrop_jobs::{Attempt, BatchReport, FinishedGame, Summary};
}

/// What an [`Estimator`] and a [`Comparison`] return.
pub mod estimate {
    pub use quadrop_jobs::{BinBy, ComparisonReport, Estimate};
}

/// The whole benchmark, and what its parts return.
pub mod bench {
    pub use quadrop_jobs::bench::{
        Axis, Bench, BenchReport, Cost, Measure, Profile, Results, SIGNATURE, SpeedRatio, SpeedReport,
        SweepReport, SweepStep, Timing, Verdict,
    };
}

/// Analyses of whole files, and of one move.
pub mod analysis {
    pub use quadrop_jobs::{Analyzer, Cells, Rating};
}

/// The solver for one queue, and what a [`PerfectClear`] returns.
pub mod perfect {
    pub use quadrop_jobs::{BestPlay, FirstMove, PerfectReport, Solution, Step};
    pub use quadrop_perfect::{Answer, Limits, Solver};
}

/// What a [`Recording`] holds, and what a [`Review`] finds in it.
pub mod review {
    pub use quadrop_jobs::{CloseCall, Ending, Mistake, RecordedGame, ReviewReport, Scale};
}

/// The whole check and the whole perft, and what they return.
pub mod check {
    pub use quadrop_jobs::{Check, CheckReport, Counterexample, Difference, Perft, PerftReport};
}

/// The training methods, which a [`Trainer`] takes. docs/training.md says how each learns.
pub mod learn {
    pub use quadrop_learn::*;
    pub use quadrop_training::{RunOptions, Stage};

    /// What a training run made.
    pub type Report<M = crate::Model> = quadrop_training::Report<M>;
}

/// Play with garbage: the state of a side, the player that attacks, and what a [`Match`] returns.
pub mod versus {
    pub use quadrop_engine::attack::{Attacker, Plan, PlannedMove};
    pub use quadrop_game::versus::{LockResult, MatchPosition, Side, Spin, State, Streak};
    pub use quadrop_jobs::{MatchGame, MatchReport, RoundRobin, Sprt, Standing};
}

/// For a front end that has the keys and the screen: a game under a person's control, a recording to step through, and a
/// bot that is handed its messages.
pub mod live {
    pub use quadrop_game::scene::{PIECE_COLOURS, Scene, Tile};
    pub use quadrop_jobs::{Danger, Decision, Handling, Live, Replay, TbpBot, View};
}

/// A job's progress, and the other processes that can share its work.
pub mod control {
    pub use quadrop_jobs::{run_job, run_job_with};
    pub use quadrop_run::{Cluster, Progress};
}

/// The options that jobs share, and how a front end reads them.
///
/// Each job is one struct of options, such as [`Batch`]. Its fields are the command's flags and Python's keywords.
///
/// ```
/// use quadrop::settings::{Keywords, Options};
/// use quadrop::{Batch, Control};
///
/// let batch = Batch::from_keywords(Keywords::default().with("model", "dt10").with("max_pieces", "1k"))?;
/// let report = batch.start(None, &Control::new(), &mut |_| Ok(()))?.whole()?;
/// assert_eq!(report.summary.pieces, 1000);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub mod settings {
    pub use quadrop_base::keywords::{Arity, Flag, Keywords, Options};
    pub use quadrop_jobs::settings::{
        GameSettings, ModelChoice, PlayerSettings, Preset, Search, Settings, Side,
    };
    pub use quadrop_run::settings::MachineSettings;
}

// A plain `cargo test` replays the fuzz corpus too.
#[cfg(all(test, not(feature = "internals")))]
mod internals {
    mod fuzz;
}
