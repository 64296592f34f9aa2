//! Each command's flags as plain values, for front ends. The `quadrop` command and the Python package fill these in
//! and call `run`. A Rust program may too, though the builders, such as [`Batch`](crate::Batch), take its own
//! players as well.
//!
//! A field has its flag's name. One that is left out has the flag's default, which docs/commands.md gives. Each
//! result serialises to the command's JSON.
//!
//! ```
//! use quadrop::Control;
//! use quadrop::settings::{PlaySettings, Preset};
//!
//! let mut settings = PlaySettings::default();
//! settings.player.model = Some("dt10".into());
//! settings.player.preset = Some(Preset::Greedy);
//! settings.max_pieces = Some(1000);
//! assert_eq!(settings.run(&Control::new())?.summary.pieces, 1000);
//! # Ok::<(), quadrop::Error>(())
//! ```

mod analyze;
mod bot;
mod compare;
mod estimate;
mod labeller;
mod models;
mod objective;
mod play;
mod player;
mod resume;
mod shared;
mod side;
mod train;
mod training;
mod twenty48_analyze;
mod twenty48_play;
mod twenty48_train;
mod versus;

pub use analyze::AnalyzeSettings;
pub use bot::BotSettings;
pub use compare::CompareSettings;
pub use estimate::EstimateSettings;
pub use models::{describe_model, list_models};
pub use play::PlaySettings;
pub use player::{PlayerSettings, Preset, Search};
pub use shared::{BudgetSettings, GameSettings, MachineSettings};
pub use side::Side;
pub use train::{CeSettings, GaSettings, ImitateSettings, NetSettings, ReinforceSettings, TdSettings, train};
pub use training::TrainingSettings;
pub use twenty48_analyze::{Analyze2048Report, Analyze2048Settings};
pub use twenty48_play::{Play2048Report, Play2048Settings};
pub use twenty48_train::{DqnSettings, NTupleSettings, Training2048Settings, train_2048};
pub use versus::VersusSettings;

pub use crate::keywords::Keywords;
