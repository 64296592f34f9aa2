//! Players of different types, as one type.

use std::any::Any;
use std::fmt;

use quadrop_base::error::Error;
use quadrop_engine::search::Profile;
use quadrop_engine::{BareTurn, Player, Sealed};
use quadrop_game::{Placement, Turn};

/// Any player that a job can take, in a box, so that a list can hold several kinds.
///
/// ```
/// use quadrop::{AnyPlayer, Bot, Model, Placement, Player, Turn};
///
/// #[derive(Clone)]
/// struct Lowest;
///
/// impl Player for Lowest {
///     fn choose(&mut self, turn: &Turn) -> Option<Placement> {
///         turn.placements().min_by_key(|placement| placement.y())
///     }
/// }
///
/// let players = [AnyPlayer::new(Lowest), AnyPlayer::new(Bot::new(Model::builtin("dt20")?))];
/// assert_eq!(players.map(|player| player.name().unwrap()), ["Lowest", "dt20"]);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct AnyPlayer {
    player: Box<dyn Boxed>,
    profile: Profile,
}

trait Boxed: Player + Send {
    fn copy(&self) -> Box<dyn Boxed>;
}

impl<P: Player + Clone + Send + 'static> Boxed for P {
    fn copy(&self) -> Box<dyn Boxed> {
        Box::new(self.clone())
    }
}

impl AnyPlayer {
    /// Boxes a player.
    pub fn new(player: impl Player + Clone + Send + 'static) -> Self {
        Self::with_profile(Profile::of(&player), player)
    }

    pub(crate) fn with_profile(profile: Profile, player: impl Player + Clone + Send + 'static) -> Self {
        Self { profile, player: Box::new(player) }
    }
}

impl Clone for AnyPlayer {
    fn clone(&self) -> Self {
        Self { player: (*self.player).copy(), profile: self.profile.clone() }
    }
}

impl fmt::Debug for AnyPlayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnyPlayer").field(&self.profile.name).finish()
    }
}

impl Player for AnyPlayer {
    fn preview(&self) -> usize {
        self.profile.preview
    }

    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.player.choose(turn)
    }

    fn name(&self) -> Option<String> {
        Some(self.profile.name.clone())
    }

    fn failure(&mut self) -> Option<Error> {
        self.player.failure()
    }

    fn is_trusted(&self, sealed: Sealed) -> bool {
        self.player.is_trusted(sealed)
    }

    fn profile(&self, _: Sealed) -> Option<Box<dyn Any>> {
        Some(Box::new(self.profile.clone()))
    }

    fn effort(&self, sealed: Sealed) -> [u64; 2] {
        self.player.effort(sealed)
    }

    fn choose_scored(&mut self, turn: BareTurn) -> Option<(Placement, f64)> {
        self.player.choose_scored(turn)
    }
}
