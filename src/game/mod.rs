//! The game itself: boards, pieces, rules, randomizers and the loop that plays.

mod board;
mod columns;
mod java_random;
mod piece;
mod placement;
mod play;
mod randomizer;
mod rules;
mod shape;

pub use board::Board;
pub(crate) use board::{FULL_ROW, MAX_HEIGHT, WIDTH};
pub(crate) use columns::{Clear, Columns};
pub(crate) use java_random::JavaRandom;
pub(crate) use piece::Bag;
pub use piece::Piece;
pub use placement::{Key, Placement};
pub use play::{End, Game, Limit, Outcome, Player, Turn};
pub(crate) use play::{MAX_PREVIEW, Sealed};
pub(crate) use randomizer::{Dealer, Random};
pub use randomizer::{Randomizer, Seed};
pub use rules::Rules;
pub(crate) use shape::Shape;
