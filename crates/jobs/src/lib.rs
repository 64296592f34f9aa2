//! The jobs, each written once for every player.

mod analysis;
mod analyzer;
mod batch;
pub mod bench;
pub mod check;
mod cluster;
mod compare;
mod conditions;
mod estimate;
mod live;
mod perfect;
mod perft;
mod recording;
mod review;
pub mod settings;
mod tbp;
mod versus;

pub use analysis::{Analysis, Question, Rating};
pub use analyzer::{Analyzer, Cells, open_or_stdin};
pub use batch::{Attempt, Batch, BatchReport, FinishedGame, Summary};
pub use check::{
    Check, CheckReport, Counterexample, CrossCheck, Difference, EngineCheck, TraceCheck, TraceWriter,
};
pub use cluster::{Task, run_job, run_job_with, spread};
pub use compare::{Comparison, ComparisonReport};
pub use conditions::{Conditions, Deal};
pub use estimate::{BinBy, Estimate, Estimator, game_length};
pub use live::{Danger, Decision, Handling, Live, View};
pub use perfect::{BestPlay, FirstMove, PerfectClear, PerfectReport, Solution, Step};
pub use perft::{Perft, PerftReport, perft};
pub use recording::{Journal, RecordedGame, Recording, Replay, open as open_recording};
pub use review::{CloseCall, Ending, Mistake, Review, ReviewReport, Scale};
pub use tbp::{TbpBot, TbpPlayer, serve_tbp};
pub use versus::{
    Match, MatchGame, MatchRecording, MatchReport, Pairing, Referee, RoundRobin, Ruling, Sprt, Standing,
};
