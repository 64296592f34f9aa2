//! Versus play: a [`State`] that attacks and takes garbage, and an [`Attacker`] that searches for attack.
//!
//! ```
//! use quadrop::versus::Attacker;
//! use quadrop::{Game, Limit, Randomizer, Rules, Seed};
//!
//! let mut attacker = Attacker::default().nodes(2000)?;
//! let mut game = Game::numbered(Rules::GUIDELINE, &Randomizer::Bag, Seed(1), 0);
//! assert!(game.play(&mut attacker, Limit::pieces(100)).attack > 30);
//! # Ok::<(), quadrop::Error>(())
//! ```
//!
//! A [`Match`](crate::Match) sets two players against each other. docs/versus.md has the rules, the search and the evaluator's terms.

mod attacker;
mod beam;
mod bout;
mod children;
mod garbage;
mod kernel;
pub(crate) mod pace;
mod state;
mod stream;
mod weights;

pub use attacker::{Attacker, Plan, PlannedMove};
pub(crate) use bout::Event;
pub use bout::{Bout, Seat};
pub use state::State;
pub(crate) use stream::Stream;

pub use crate::game::{Spin, Streak, Strike};
