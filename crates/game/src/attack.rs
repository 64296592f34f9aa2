//! The garbage that a clear sends.

use serde::{Deserialize, Serialize};

use super::{Columns, Placement, Rules, Spin};
use crate::table::{figure, figures};

/// The attack of a [`Table`](crate::table::Table), in rows.
pub struct AttackTable {
    /// By the spin, and then from 1 to 4 lines.
    clears: [[u32; 4]; 3],
    back_to_back: u32,
    /// By the clears in a row before this one. The last entry goes on for ever.
    combo: [u32; 32],
    /// What the combo adds to this many clears in a row, in all.
    pub combo_totals: [u8; 32],
    perfect_clear: u32,
}

impl AttackTable {
    pub(crate) const fn read(text: &str) -> Self {
        let (combo, mut combo_totals, mut clears) = (figures(text, "combo"), [0_u8; 32], 1);
        while clears < 32 {
            combo_totals[clears] = combo_totals[clears - 1].saturating_add(combo[clears - 1] as u8);
            clears += 1;
        }
        Self {
            clears: [figures(text, "clear"), figures(text, "mini_spin"), figures(text, "full_spin")],
            back_to_back: figure(text, "back_to_back"),
            combo,
            combo_totals,
            perfect_clear: figure(text, "perfect_clear"),
        }
    }
}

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
        self.count(rules, lines, spin, after.top() == 0)
    }

    /// The streak after a move that clears these lines.
    #[inline(always)]
    #[doc(hidden)]
    pub fn after(self, lines: u32, spin: Spin) -> Self {
        match lines {
            0 => Self::new(0, self.back_to_back),
            _ => Self::new(self.combo.saturating_add(1), lines == 4 || spin != Spin::None),
        }
    }

    /// Counts a move whose result is known.
    #[inline(always)]
    #[doc(hidden)]
    pub fn count(&mut self, rules: Rules, lines: u32, spin: Spin, is_perfect_clear: bool) -> LockResult {
        let (table, before) = (&rules.table().attack, std::mem::replace(self, self.after(lines, spin)));
        let attack = match lines {
            0 => return LockResult::default(),
            _ if is_perfect_clear => table.perfect_clear,
            _ => {
                table.clears[spin as usize][lines as usize - 1]
                    + table.back_to_back * u32::from(before.back_to_back && self.back_to_back)
                    + table.combo[usize::from(before.combo).min(table.combo.len() - 1)]
            }
        };
        LockResult { lines, spin, is_perfect_clear, attack, cancelled: 0 }
    }
}
