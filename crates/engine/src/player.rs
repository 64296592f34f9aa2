//! The interface of whoever plays.

use dyn_clone::DynClone;
use quadrop_base::{Error, Result};
use quadrop_game::{Columns, Placement, Rules, State, Streak, Supply, Turn};

use crate::search::Bot;
use crate::{Description, RankedMove};
/// Anything that chooses moves. Only [`Self::choose`] must be written, and every job then takes the player.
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

    /// One of [`Turn::placements`]. `None`, or any other placement, loses the game by forfeit.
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

    /// Every legal move, best first. A player that has no values puts its own choice first.
    fn rank_turn(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        let choice = self.choose(turn);
        self.failure().map_or_else(|| Ok(RankedMove::in_order(turn, choice.as_slice())), Err)
    }

    /// The legal move `first`, and those that the player would make after it with the rest of the known pieces.
    fn line(&mut self, turn: &Turn, first: Placement) -> Vec<Placement> {
        let (mut state, mut streak) = (State { board: *turn.columns, held: turn.held() }, turn.streak);
        let (Supply { queue, bag, .. }, mut line) = (turn.supply.with_preview(self.preview()), vec![first]);
        for next in 1..queue.len() {
            if turn.rules.steers() {
                streak.lock(turn.rules, &state.board, line[next - 1]);
            }
            state.apply(queue[next - 1], line[next - 1]);
            let supply = Supply { queue: &queue[next..], held: state.held, bag };
            match self.choose_scored(BareTurn { rules: turn.rules, columns: &state.board, supply, streak }) {
                Some((choice, _)) if !turn.rules.is_topped_out(&state.board) => line.push(choice),
                _ => break,
            }
        }
        line
    }

    /// Thinks about a turn that it will be asked to [suggest](Self::suggest) moves for, until `is_interrupted`.
    fn ponder(&mut self, turn: &Turn, is_interrupted: &dyn Fn() -> bool) {
        _ = (turn, is_interrupted);
    }

    /// The moves that it would make, for a front end that waits. It should answer soon once it `is_late`.
    fn suggest(&mut self, turn: &Turn, is_late: &dyn Fn() -> bool) -> Result<Suggestion> {
        _ = is_late;
        Ok(Suggestion::of(self.rank_turn(turn)?.iter().map(|ranked| ranked.placement)))
    }

    /// Nobody wants its next move for now, so any thinking in the background may stop.
    fn rest(&mut self) {}

    /// What results and files say about the player.
    fn describe(&self) -> Description {
        Description::new(self.name().as_deref().unwrap_or(type_name::<Self>()), self.preview())
    }

    /// The work that it has done so far.
    fn effort(&self) -> Effort {
        Effort::default()
    }

    /// Whether the player's moves need no second look. Only a built-in player can say so.
    #[doc(hidden)]
    #[inline(always)]
    fn is_trusted(&self, _: Sealed) -> bool {
        false
    }

    /// The player as a bot, whose moves can be so quick that a game must not call through a pointer for each.
    #[doc(hidden)]
    fn as_bot(&mut self, _: Sealed) -> Option<&mut Bot> {
        None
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

/// A player that a job can copy for each of its threads. Any `&player` that is `Clone + Send` is a `&dyn AnyPlayer`,
/// and a `Box<dyn AnyPlayer>` holds a player of any kind.
pub trait AnyPlayer: Player + DynClone + Send {}

impl<P: Player + Clone + Send> AnyPlayer for P {}

dyn_clone::clone_trait_object!(AnyPlayer);

impl dyn AnyPlayer + '_ {
    /// A copy of the player.
    pub fn boxed(&self) -> Box<Self> {
        dyn_clone::clone_box(self)
    }
}

impl std::fmt::Debug for dyn AnyPlayer + '_ {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.describe().name.fmt(f)
    }
}

/// The work that a player has done. One that does not count it has done none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effort {
    /// The placements that it has scored.
    pub evaluations: u64,
    /// The moves on which it has averaged over an unknown piece.
    pub chance_moves: u64,
}

/// What a player tells a front end.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// Legal moves, best first.
    pub moves: Vec<Placement>,
    /// How many pieces it looked at.
    pub depth: usize,
    /// A few words for a spectator.
    pub remark: Option<String>,
}

impl Suggestion {
    /// These moves, best first, from a look at the current piece.
    pub fn of(moves: impl IntoIterator<Item = Placement>) -> Self {
        Self { moves: moves.into_iter().collect(), depth: 1, remark: None }
    }
}

/// The name of a type, less its path and its parameters.
pub(crate) fn type_name<T: ?Sized>() -> &'static str {
    let path = std::any::type_name::<T>().split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}

/// A turn without its board in rows, which a bot has no use for. Users cannot name this type.
#[derive(Clone, Copy, Debug)]
pub struct BareTurn<'a> {
    pub rules: Rules,
    pub columns: &'a Columns,
    pub supply: Supply<'a>,
    pub streak: Streak,
}

/// Makes a pointer to a player a player, given the signature of each method.
macro_rules! forward {
    (for $pointer:ty: $(fn $name:ident($(&$self:ident)? $([$mut_self:ident])? $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        impl<P: Player + ?Sized> Player for $pointer {$(
            fn $name($(&$self)? $(&mut $mut_self)? $(, $argument: $type)*) $(-> $result)? {
                (**$($self)? $($mut_self)?).$name($($argument),*)
            }
        )*}
    };
    ($($methods:tt)*) => {
        forward! { for &mut P: $($methods)* }
        forward! { for Box<P>: $($methods)* }
    };
}

// `[self]` is `&mut self`.
forward! {
    fn preview(&self) -> usize;
    fn choose([self], turn: &Turn) -> Option<Placement>;
    fn name(&self) -> Option<String>;
    fn failure([self]) -> Option<Error>;
    fn rank_turn([self], turn: &Turn) -> Result<Vec<RankedMove>>;
    fn line([self], turn: &Turn, first: Placement) -> Vec<Placement>;
    fn ponder([self], turn: &Turn, is_interrupted: &dyn Fn() -> bool);
    fn suggest([self], turn: &Turn, is_late: &dyn Fn() -> bool) -> Result<Suggestion>;
    fn rest([self]);
    fn describe(&self) -> Description;
    fn effort(&self) -> Effort;
    fn is_trusted(&self, sealed: Sealed) -> bool;
    fn as_bot([self], sealed: Sealed) -> Option<&mut Bot>;
    fn choose_scored([self], turn: BareTurn) -> Option<(Placement, f64)>;
}

/// Users cannot name this type.
#[derive(Clone, Copy, Debug)]
pub struct Sealed;
