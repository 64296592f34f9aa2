//! The flags of the commands of 2048.

mod analyze;
mod play;
mod train;

pub use analyze::{Analyze2048Report, Analyze2048Settings};
pub use play::{Play2048Report, Play2048Settings};
pub use train::{DqnSettings, NTupleSettings, Training2048Settings, train_2048};
