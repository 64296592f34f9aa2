//! The garbage that a clear sends.

use quadrop_base::error::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Board, Columns, MAX_ROWS, Placement, Rules, Spin};
use crate::table::{figure, figures};

/// The attack of a [`Table`](crate::table::Table), in rows.
pub struct AttackTable {
    /// By the spin, and then from 1 to 4 lines.
    clears: [[u32; 4]; 3],
    back_to_back: u32,
    /// By the clears in a row before this one. The last entry goes on for ever.
    combo: [u32; 32],
    /// These two are for each of those clears.
    combo_share: f64,
    combo_floor: f64,
    /// What the combo adds to this many singles in a row, in all.
    pub combo_totals: [u8; 32],
    digging: u32,
    /// 0 if there is no surge.
    surge_from: u32,
    perfect_clear: u32,
    perfect_adds: bool,
    /// The second from which attacks grow, and by how many thousandths in each.
    margin: [u32; 2],
}

impl AttackTable {
    pub(crate) const fn read(text: &str) -> Self {
        let (combo, combo_floor) = (figures(text, "combo"), figure(text, "combo_floor") as f64 / 100.0);
        let (mut combo_totals, mut before, mut least, mut power) = ([0_u8; 32], 0, 0, std::f64::consts::E);
        while before < 31 {
            if before >= 2 && 1.0 + combo_floor * before as f64 >= power {
                (least, power) = (least + 1, power * std::f64::consts::E);
            }
            let attack = if combo[before] > least { combo[before] } else { least };
            combo_totals[before + 1] = combo_totals[before].saturating_add(attack as u8);
            before += 1;
        }
        Self {
            clears: [figures(text, "clear"), figures(text, "mini_spin"), figures(text, "full_spin")],
            back_to_back: figure(text, "back_to_back"),
            combo,
            combo_share: figure(text, "combo_percent") as f64 / 100.0,
            combo_floor,
            combo_totals,
            digging: figure(text, "digging"),
            surge_from: figure(text, "surge_from"),
            perfect_clear: figure(text, "perfect_clear"),
            perfect_adds: figure(text, "perfect_adds") == 1,
            margin: figures(text, "margin"),
        }
    }

    /// The rows that breaking a chain of this length would send.
    #[inline(always)]
    pub fn surge(&self, chain: u32) -> u32 {
        if self.surge_from > 0 && chain >= self.surge_from { chain - 1 } else { 0 }
    }

    /// A streak less whatever cannot change an attack, so that equal prospects compare equal.
    #[inline(always)]
    pub fn essence(&self, streak: Streak) -> Streak {
        Streak {
            back_to_back: if self.surge_from > 0 { streak.back_to_back } else { streak.back_to_back.min(1) },
            garbage_rows: if self.digging > 0 { streak.garbage_rows } else { 0 },
            ..streak
        }
    }
}

/// What a game's past adds to its next clear.
///
/// ```
/// use quadrop::versus::Streak;
///
/// let streak = Streak::new(2, 5).with_garbage_rows(3);
/// assert_eq!((streak.combo, streak.back_to_back, streak.garbage_rows), (2, 5, 3));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredStreak", into = "StoredStreak")]
#[non_exhaustive]
pub struct Streak {
    /// How many of the latest moves in a row have cleared lines. It stops at 255.
    pub combo: u8,
    /// The chain: how many of the latest clears in a row were hard ones, which are tetrises and spins.
    pub back_to_back: u32,
    /// How many of the board's bottom rows came as garbage.
    pub garbage_rows: u8,
}

/// A file may say only whether there is a chain.
#[derive(Serialize, Deserialize)]
struct StoredStreak {
    combo: u8,
    back_to_back: bool,
    #[serde(default)]
    chain: u32,
    #[serde(default)]
    garbage_rows: u8,
}

impl From<StoredStreak> for Streak {
    fn from(StoredStreak { combo, back_to_back, chain, garbage_rows }: StoredStreak) -> Self {
        Self { combo, back_to_back: chain.max(back_to_back.into()), garbage_rows }
    }
}

impl From<Streak> for StoredStreak {
    fn from(Streak { combo, back_to_back, garbage_rows }: Streak) -> Self {
        Self { combo, back_to_back: back_to_back > 0, chain: back_to_back, garbage_rows }
    }
}

/// What a move does to a board, as far as that decides its attack.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct Clearing {
    pub lines: u32,
    /// Those of them that came as garbage.
    pub dug: u32,
    pub spin: Spin,
    pub is_perfect_clear: bool,
}

impl Clearing {
    /// For a legal move that is about to be made on `columns`.
    pub fn of(rules: Rules, columns: &Columns, placement: Placement, streak: Streak) -> Self {
        let mut after = *columns;
        match after.place(placement).lines {
            0 => Self::default(),
            lines => Self {
                lines,
                dug: columns.rows_filled(placement, streak.garbage_rows.into()),
                spin: Spin::best(rules, columns, placement),
                is_perfect_clear: after.top() == 0,
            },
        }
    }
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
    /// What goes to the opponent, as the attacks that it is made of.
    #[serde(skip)]
    pub(crate) sends: [u32; 5],
}

impl LockResult {
    /// The rows that go to the opponent.
    pub fn sent(&self) -> u32 {
        self.attack - self.cancelled
    }

    /// The same rows, as the attacks that each get a hole. Under tetrio rules a surge is three, and a perfect clear is
    /// one more.
    pub fn sent_attacks(&self) -> impl Iterator<Item = u32> + use<> {
        self.sends.into_iter().filter(|&rows| rows > 0)
    }
}

impl Streak {
    /// As a game starts.
    pub const NONE: Self = Self::new(0, 0);

    /// A streak in the middle of a game, on a board with no garbage.
    pub const fn new(combo: u8, back_to_back: u32) -> Self {
        Self { combo, back_to_back, garbage_rows: 0 }
    }

    /// The same, on a board whose lowest `rows` came as garbage.
    #[must_use]
    pub const fn with_garbage_rows(self, rows: u8) -> Self {
        Self { garbage_rows: rows, ..self }
    }

    /// Refuses one that cannot go with this board.
    #[doc(hidden)]
    pub fn check(self, board: &Board) -> Result<()> {
        let (rows, most) = (usize::from(self.garbage_rows), board.rows().len());
        ensure!(rows <= most, "garbage_rows is {rows}, and the stack is only {most} rows high");
        Ok(())
    }

    /// Counts rows of garbage that have risen.
    #[doc(hidden)]
    pub fn raise(&mut self, rows: usize) {
        self.garbage_rows = (usize::from(self.garbage_rows) + rows).min(MAX_ROWS) as u8;
    }

    /// Counts a legal move that is about to be made on `columns`.
    #[doc(hidden)]
    pub fn lock(&mut self, rules: Rules, columns: &Columns, placement: Placement) -> LockResult {
        self.count(rules, Clearing::of(rules, columns, placement, *self))
    }

    /// Counts a move whose result is known.
    #[inline(always)]
    #[doc(hidden)]
    pub fn count(&mut self, rules: Rules, clearing: Clearing) -> LockResult {
        self.count_at(0.0, rules, clearing)
    }

    /// The same, this many seconds into a match.
    #[inline]
    pub(crate) fn count_at(&mut self, seconds: f64, rules: Rules, clearing: Clearing) -> LockResult {
        let (table, before) = (&rules.table().attack, *self);
        let Clearing { lines, dug, spin, is_perfect_clear } = clearing;
        if lines == 0 {
            self.combo = 0;
            return LockResult::default();
        }
        let is_hard = lines == 4 || spin != Spin::None;
        let keeps_chain = is_hard || is_perfect_clear && table.perfect_adds;
        self.combo = before.combo.saturating_add(1);
        self.back_to_back = if keeps_chain { before.back_to_back.saturating_add(1) } else { 0 };
        self.garbage_rows -= dug as u8;

        let growth =
            1.0 + (seconds - f64::from(table.margin[0])).max(0.0) * f64::from(table.margin[1]) / 1000.0;
        let (grown, combo) = (|rows: f64| (rows * growth) as u32, f64::from(before.combo));
        let base = table.clears[spin as usize][lines as usize - 1]
            + table.back_to_back * u32::from(keeps_chain && before.back_to_back > 0)
            + table.combo[usize::from(before.combo).min(table.combo.len() - 1)];
        // The floor is below any attack that is not 0.
        let main = match base {
            _ if is_perfect_clear && !table.perfect_adds => 0,
            0 if before.combo >= 2 && table.combo_floor > 0.0 => {
                grown(libm::log1p(table.combo_floor * combo))
            }
            base => grown(f64::from(base) * (1.0 + table.combo_share * combo)),
        };
        let surge = if keeps_chain { 0 } else { grown(table.surge(before.back_to_back).into()) };
        let third = surge / 3 + u32::from(surge % 3 == 2);
        let sends = [
            third,
            third,
            surge - 2 * third,
            main + table.digging * u32::from(is_hard && dug > 0),
            if is_perfect_clear { grown(table.perfect_clear.into()) } else { 0 },
        ];
        let attack = sends.into_iter().fold(0, u32::saturating_add);
        LockResult { lines, spin, is_perfect_clear, attack, cancelled: 0, sends }
    }
}
