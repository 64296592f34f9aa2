//! Jobs, which take many moves: batches of games, estimates, comparisons, cross-checks and the benchmark.

mod analysis;
mod batch;
mod bench;
pub(crate) mod check;
mod cluster;
mod compare;
mod conditions;
mod control;
mod estimate;
mod perft;
mod recording;
mod setup;
mod stats;
mod tbp;
mod tbp_server;

pub(crate) use analysis::Question;
pub use analysis::{Analysis, Rating};
pub use batch::{Batch, BatchReport, FinishedGame, Summary};
pub use bench::{Timing, Workload};
pub use check::{CrossCheck, Difference, Findings, TraceCheck, TraceWriter};
pub use cluster::{Cluster, run_job};
pub(crate) use cluster::{Task, spread};
pub use compare::{Comparison, Survival, Verdict};
pub(crate) use conditions::{Conditions, Deal, rules_keywords};
pub(crate) use control::Budget;
pub use control::{Control, Progress, Stop};
pub(crate) use estimate::game_length;
pub use estimate::{Bins, Estimate, Estimator};
pub use perft::perft;
pub(crate) use recording::Journal;
pub use recording::{RecordedGame, Recording};
pub(crate) use setup::Setup;
pub(crate) use stats::Ratio;
pub(crate) use tbp::TbpBot;
pub use tbp_server::serve_tbp;
