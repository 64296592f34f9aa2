//! What a player sees when it must move.

use super::{Board, Columns, Key, Piece, Placement, Route, Rules, Streak, Supply};

/// The most pieces that a player can see after the current one.
pub const MAX_PREVIEW: usize = 7;

/// What a player sees when it must move.
///
/// ```
/// use quadrop::{Game, Limit, Placement, Player, Rules, Seed, Turn};
///
/// /// Makes the move that leaves the fewest holes.
/// struct Tidy;
///
/// impl Player for Tidy {
///     fn choose(&mut self, turn: &Turn) -> Option<Placement> {
///         turn.placements().min_by_key(|&placement| {
///             let (after, _lines) = turn.rules().apply(turn.board(), placement).unwrap();
///             (after.holes(), placement.y())
///         })
///     }
/// }
///
/// assert_eq!(Game::new(Rules::GUIDELINE, Seed(1)).play(&mut Tidy, Limit::pieces(10)).pieces, 10);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    #[doc(hidden)]
    pub rules: Rules,
    #[doc(hidden)]
    pub board: &'a Board,
    #[doc(hidden)]
    pub columns: &'a Columns,
    #[doc(hidden)]
    pub supply: Supply<'a>,
    #[doc(hidden)]
    pub streak: Streak,
    #[doc(hidden)]
    pub waiting: u32,
    #[doc(hidden)]
    pub is_match: bool,
}

impl<'a> Turn<'a> {
    /// With no streak and no garbage. `columns` is the same board.
    #[doc(hidden)]
    pub fn alone(rules: Rules, board: &'a Board, columns: &'a Columns, supply: Supply<'a>) -> Self {
        Self { rules, board, columns, supply, streak: Streak::NONE, waiting: 0, is_match: false }
    }

    /// The rules of this move, which may depend on the one before.
    #[inline(always)]
    #[doc(hidden)]
    pub fn move_rules(&self) -> Rules {
        self.rules.after_clear(self.streak.combo > 0)
    }

    /// The rules that a move is judged by. A match's take more moves than a search plans with.
    #[inline(always)]
    fn referee(&self) -> Rules {
        if self.is_match { self.move_rules().in_match() } else { self.move_rules() }
    }

    /// Every move that [`Self::allows`] takes, for a player whose search has found none. The best by a rule of thumb is first.
    #[doc(hidden)]
    pub fn last_resorts(&self) -> impl Iterator<Item = Route> + use<'a> {
        self.referee().last_resorts(*self.columns, self.supply.hand())
    }

    #[doc(hidden)]
    pub fn allows(&self, placement: Placement) -> bool {
        let (rules, hand) = (self.referee(), self.supply.hand());
        (placement.piece == hand.piece || Some(placement.piece) == rules.swap(self.columns, hand))
            && rules.allows(self.columns, placement)
    }

    /// Every move that [`Self::allows`] takes.
    #[doc(hidden)]
    pub fn allowed(&self) -> impl Iterator<Item = Placement> + use<> {
        self.referee().moves(*self.columns, self.supply.hand())
    }

    /// The rules of the game.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The board.
    pub fn board(&self) -> &'a Board {
        self.board
    }

    /// The piece to place, followed by the preview.
    pub fn queue(&self) -> &'a [Piece] {
        self.supply.queue
    }

    /// The held piece. Where the rules have hold, a game starts with its first piece held.
    pub fn held(&self) -> Option<Piece> {
        self.supply.held
    }

    /// The combo and back-to-back that the next clear would add to. Only guideline and tetrio rules count them.
    pub fn streak(&self) -> Streak {
        self.streak
    }

    /// The rows of garbage that wait to rise.
    pub fn waiting_garbage(&self) -> u32 {
        self.waiting
    }

    /// The legal placements of the current piece, and of the held one.
    pub fn placements(&self) -> impl Iterator<Item = Placement> + use<> {
        self.move_rules().moves(*self.columns, self.supply.hand())
    }

    /// The fewest key presses that make a move, with the spin that it is credited with, starting with any hold.
    /// `None` if the move is illegal.
    pub fn keys(&self, placement: Placement) -> Option<Vec<Key>> {
        let route = self.referee().route(self.board, placement).filter(|_| self.allows(placement))?;
        Some(route.with_current(self.supply.queue[0]).keys)
    }
}
