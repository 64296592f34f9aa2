//! The garbage that a clear sends, by the `ppt` table of tetris-bot-protocol/battletris.

use serde::{Deserialize, Serialize};

use super::{Columns, Placement, Rules, Spin};

const PERFECT_CLEAR: u32 = 10;
/// By the clears in a row before this one. The last entry goes on for ever.
const COMBO: [u32; 12] = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5];

/// What earlier clears add to the next one.
///
/// ```
/// use quadrop::versus::Streak;
///
/// let streak = Streak::new(2, true);
/// assert!(streak.combo == 2 && streak.back_to_back);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Streak {
    /// How many of the latest moves in a row have cleared lines. It stops at 255.
    pub combo: u8,
    /// Whether the last clear was a tetris or a T-spin.
    pub back_to_back: bool,
}

/// What a move cleared, and the attack that this makes.
///
/// ```
/// use quadrop::versus::State;
/// use quadrop::{Board, Piece, Rules, Seed};
///
/// let board = Board::from_rows(&[0b11_1111_0000])?;
/// let flat = Rules::GUIDELINE.placements(&board, Piece::I).next().unwrap();
/// let lock = State::new(Rules::GUIDELINE, Seed(1))?.with_board(board).apply(Piece::I, flat)?;
/// assert!(lock.is_perfect_clear && lock.attack == 10);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LockResult {
    /// The lines that it cleared.
    pub lines: u32,
    /// The best spin of any way to make the move. One that clears nothing has none.
    pub spin: Spin,
    /// Whether it left the board empty.
    pub is_perfect_clear: bool,
    /// Its rows of garbage.
    pub attack: u32,
    /// Those of them that cancelled waiting garbage. The rest go to the opponent.
    pub cancelled: u32,
}

impl LockResult {
    /// The rows that go to the opponent.
    pub fn sent(&self) -> u32 {
        self.attack - self.cancelled
    }
}

impl Streak {
    /// As a game starts.
    pub const NONE: Self = Self::new(0, false);

    /// A streak in the middle of a game.
    pub const fn new(combo: u8, back_to_back: bool) -> Self {
        Self { combo, back_to_back }
    }

    /// Counts a legal move that is about to be made on `columns`.
    #[doc(hidden)]
    pub fn lock(&mut self, rules: Rules, columns: &Columns, placement: Placement) -> LockResult {
        let mut after = *columns;
        let lines = after.place(placement).lines;
        let spin = if lines == 0 { Spin::None } else { Spin::best(rules, columns, placement) };
        self.count(lines, spin, after.top() == 0)
    }

    /// Counts a move whose result is known.
    #[inline(always)]
    #[doc(hidden)]
    pub fn count(&mut self, lines: u32, spin: Spin, is_perfect_clear: bool) -> LockResult {
        if lines == 0 {
            self.combo = 0;
            return LockResult::default();
        }
        let is_difficult = lines == 4 || spin != Spin::None;
        let attack = match spin {
            _ if lines == 4 => 4,
            Spin::Full => 2 * lines,
            Spin::Mini | Spin::None => lines - 1,
        };
        let bonus = u32::from(is_difficult && self.back_to_back)
            + COMBO[usize::from(self.combo).min(COMBO.len() - 1)];
        *self = Self::new(self.combo.saturating_add(1), is_difficult);
        let attack = if is_perfect_clear { PERFECT_CLEAR } else { attack + bonus };
        LockResult { lines, spin, is_perfect_clear, attack, cancelled: 0 }
    }
}
