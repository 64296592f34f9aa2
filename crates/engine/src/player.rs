//! The interface of whoever plays.

use std::any::Any;

use quadrop_base::error::Error;
use quadrop_game::{Columns, Placement, Rules, Streak, Supply, Turn};

/// Anything that chooses moves.
///
/// ```
/// use quadrop::{End, Game, Limit, Placement, Player, Rules, Seed, Turn};
///
/// struct Lowest;
///
/// impl Player for Lowest {
///     fn choose(&mut self, turn: &Turn) -> Option<Placement> {
///         turn.placements().min_by_key(|placement| placement.y())
///     }
/// }
///
/// let outcome = Game::new(Rules::classic(10)?, Seed(1)).play(&mut Lowest, Limit::NONE);
/// assert_eq!(outcome.end, End::TopOut);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub trait Player {
    /// How many pieces after the current one the player wants to see. It gets at most 7.
    fn preview(&self) -> usize {
        0
    }

    /// One of [`Turn::placements`]. `None`, or any other placement, loses the game [by forfeit](super::End::Forfeit).
    fn choose(&mut self, turn: &Turn) -> Option<Placement>;

    /// What results and files call the player, if not by the name of its type.
    fn name(&self) -> Option<String> {
        None
    }

    /// Why [`Self::choose`] has just given no move, if the player broke down and did not lose. A job then stops, keeps
    /// its finished games, and returns this error.
    fn failure(&mut self) -> Option<Error> {
        None
    }

    /// Whether the player's moves need no second look. Only this crate can say so.
    #[doc(hidden)]
    #[inline(always)]
    fn is_trusted(&self, _: Sealed) -> bool {
        false
    }

    /// A bot's `search::Profile`, which this folder cannot name.
    #[doc(hidden)]
    fn profile(&self, _: Sealed) -> Option<Box<dyn Any>> {
        None
    }

    /// The placements that a bot has scored, and the moves on which it has averaged over an unknown piece.
    #[doc(hidden)]
    fn effort(&self, _: Sealed) -> [u64; 2] {
        [0, 0]
    }

    /// A legal move and its score, which is 0 from any player but a bot.
    #[doc(hidden)]
    fn choose_scored(
        &mut self,
        BareTurn { rules, columns, supply, streak }: BareTurn,
    ) -> Option<(Placement, f64)> {
        let board = columns.to_board();
        let turn = Turn { streak, ..Turn::alone(rules, &board, columns, supply) };
        self.choose(&turn).filter(|&choice| turn.allows(choice)).map(|choice| (choice, 0.0))
    }
}

/// A turn without its board in rows, which a bot has no use for. Other crates cannot name this type.
#[derive(Clone, Copy, Debug)]
pub struct BareTurn<'a> {
    pub rules: Rules,
    pub columns: &'a Columns,
    pub supply: Supply<'a>,
    pub streak: Streak,
}

macro_rules! forward_player {
    ($($pointer:ty),*) => {$(
        impl<P: Player + ?Sized> Player for $pointer {
            fn preview(&self) -> usize {
                (**self).preview()
            }

            fn choose(&mut self, turn: &Turn) -> Option<Placement> {
                (**self).choose(turn)
            }

            fn name(&self) -> Option<String> {
                (**self).name()
            }

            fn failure(&mut self) -> Option<Error> {
                (**self).failure()
            }

            fn is_trusted(&self, sealed: Sealed) -> bool {
                (**self).is_trusted(sealed)
            }

            fn profile(&self, sealed: Sealed) -> Option<Box<dyn Any>> {
                (**self).profile(sealed)
            }

            fn effort(&self, sealed: Sealed) -> [u64; 2] {
                (**self).effort(sealed)
            }

            fn choose_scored(&mut self, turn: BareTurn) -> Option<(Placement, f64)> {
                (**self).choose_scored(turn)
            }
        }
    )*};
}
forward_player!(&mut P, Box<P>);

/// Other crates cannot name this type.
#[derive(Clone, Copy, Debug)]
pub struct Sealed;
