//! The game itself: boards, pieces, rules, randomizers and the loop that plays.

mod board;
mod columns;
mod java;
mod keys;
mod piece;
mod placement;
mod play;
mod player;
mod randomizer;
mod reach;
mod rules;
mod shape;
mod srs;
mod state;
mod supply;

pub use board::Board;
pub(crate) use board::{FULL_ROW, MAX_HEIGHT, MAX_ROWS, WIDTH};
pub use columns::Clear;
pub(crate) use columns::Columns;
pub(crate) use java::JavaRandom;
pub use keys::Key;
pub(crate) use keys::{Route, Spin};
pub(crate) use piece::Bag;
pub use piece::Piece;
pub use placement::Placement;
pub use play::{End, Game, Limit, Outcome};
pub(crate) use player::{BareTurn, MAX_PREVIEW, Sealed};
pub use player::{Player, Turn};
pub(crate) use randomizer::{Dealer, Random};
pub use randomizer::{Randomizer, Seed};
pub(crate) use reach::{Reachable, Start, resting_places};
pub use rules::Rules;
pub(crate) use shape::Shape;
pub(crate) use srs::Pose;
pub(crate) use state::State;
pub(crate) use supply::{Hand, Supply, fill_hold};
