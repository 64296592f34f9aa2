//! A very fast Tetris engine, checked against a naive reference simulator.
//!
//! ```
//! use quadrop::{Bot, End, Game, Limit, Lookahead, Model, Rules, Seed};
//!
//! let mut bot = Bot::new(Model::builtin("dt20")?).lookahead(Lookahead::EXPECTIMAX);
//! let outcome = Game::new(Rules::classic(20)?, Seed(7)).play(&mut bot, Limit::pieces(1_000));
//! assert_eq!(outcome.end, End::Cap);
//! println!("{} lines", outcome.lines);
//! # Ok::<(), quadrop::Error>(())
//! ```

mod error;
mod files;
mod keywords;
mod text;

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
pub use eval::{Afterstate, Afterstates, Evaluate, IntoEvaluator, ModelEvaluator, Objective};
pub use formats::positions::Position;
pub use game::{
    Board, Clear, End, Game, Key, Limit, Outcome, Piece, Placement, Player, Randomizer, Rules, Seed, Turn,
};
pub use learn::Trainer;
pub use model::{Feature, Model};
pub use run::{
    Analysis, Batch, BatchReport, Bins, Cluster, Comparison, Control, CrossCheck, Difference, Estimate,
    Estimator, Findings, FinishedGame, Progress, Rating, RecordedGame, Recording, Stop, Summary, Survival,
    Timing, TraceCheck, TraceWriter, Verdict, Workload, perft, run_job, serve_tbp,
};
pub use search::{Beam, Bot, Lookahead, RankedMove};
pub use simd::Backend;
