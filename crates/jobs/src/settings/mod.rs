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
pub mod models;
mod objective;
mod play;
mod player;
mod resume;
mod shared;
mod side;
mod versus;

pub use analyze::AnalyzeSettings;
pub use bot::BotSettings;
pub use compare::CompareSettings;
pub use estimate::EstimateSettings;
pub use play::PlaySettings;
pub use player::{PlayerSettings, Preset, Search};
pub use quadrop_base::keywords::Keywords;
pub use shared::GameSettings;
pub use side::Side;
pub use versus::VersusSettings;
