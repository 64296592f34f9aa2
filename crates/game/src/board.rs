//! The board as `u16` rows.

use std::fmt;

use quadrop_base::error::{Error, Result, ensure};
use serde::{Deserialize, Serialize, Serializer};

use super::Placement;

/// Columns on every board.
pub const WIDTH: usize = 10;
/// Rows on a guideline board, those above the visible ones included.
pub const MAX_ROWS: usize = 40;
/// The most rows that features are counted on, and the tallest classic board.
pub const MAX_HEIGHT: usize = 24;
/// The mask of a row with every cell filled.
pub const FULL_ROW: u16 = (1 << WIDTH) - 1;

/// The filled cells of a board 10 wide. It never holds a full row.
///
/// ```
/// let board = quadrop::Board::from_rows(&[0b11_1111_1100, 0b00_0000_0100])?;
/// assert_eq!(board.to_string(), "..#.......\n..########\n");
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Vec<u16>")]
pub struct Board {
    /// Three spare rows let a piece be written as four rows wherever it rests.
    rows: [u16; MAX_ROWS + 3],
}

impl Default for Board {
    fn default() -> Self {
        Self { rows: [0; _] }
    }
}

impl Board {
    /// A board from row masks, bottom row first, with bit x for column x.
    pub fn from_rows(rows: &[u16]) -> Result<Self> {
        let rows = trimmed(rows);
        ensure!(rows.len() <= MAX_ROWS, "this board has {} rows, and the limit is {MAX_ROWS}", rows.len());
        for (y, &row) in rows.iter().enumerate() {
            ensure!(
                row <= FULL_ROW,
                "row {y} has the mask {row}, and a row of 10 cells is at most {FULL_ROW}"
            );
            ensure!(row != FULL_ROW, "row {y} is full, so it would have cleared; remove it or empty a cell");
        }
        let mut board = Self::default();
        board.rows[..rows.len()].copy_from_slice(rows);
        Ok(board)
    }

    /// The row masks, bottom row first, up to the top of the stack.
    pub fn rows(&self) -> &[u16] {
        trimmed(&self.rows)
    }

    /// Whether the cell in column `x` and row `y` is filled. Cells off the board are not.
    pub fn is_filled(&self, x: usize, y: usize) -> bool {
        x < WIDTH && self.row(y) >> x & 1 == 1
    }

    /// The mask of any row, however high.
    #[doc(hidden)]
    pub fn row(&self, y: usize) -> u16 {
        self.rows.get(y).copied().unwrap_or(0)
    }

    /// How many cells are filled.
    pub fn cell_count(&self) -> u32 {
        self.rows.iter().map(|row| row.count_ones()).sum()
    }

    /// The height of each column, from left to right: one more than the row of its highest cell.
    pub fn heights(&self) -> [usize; WIDTH] {
        let (mut heights, mut covered) = ([0; WIDTH], 0);
        for (y, &row) in self.rows().iter().enumerate().rev() {
            let mut tops = row & !covered;
            covered |= row;
            while tops != 0 {
                heights[tops.trailing_zeros() as usize] = y + 1;
                tops &= tops - 1;
            }
        }
        heights
    }

    /// How many empty cells have a filled cell somewhere above them.
    pub fn holes(&self) -> u32 {
        self.heights().iter().sum::<usize>() as u32 - self.cell_count()
    }

    /// Locks a legal placement, clears the rows that it fills, and returns how many those are.
    #[inline(always)]
    #[doc(hidden)]
    pub fn place(&mut self, placement: Placement) -> u32 {
        let y = placement.y();
        let mut full = 0_u32;
        for (i, (row, cells)) in self.rows[y..y + 4].iter_mut().zip(placement.shape().rows).enumerate() {
            *row |= cells << placement.x;
            full |= u32::from(*row == FULL_ROW) << i;
        }
        let mut cleared = 0;
        while full != 0 {
            let row = y + (full.trailing_zeros() - cleared) as usize;
            // The spare rows are empty, so copying them down empties the top.
            self.rows.copy_within(row + 1.., row);
            full &= full - 1;
            cleared += 1;
        }
        cleared
    }
}

fn trimmed(rows: &[u16]) -> &[u16] {
    &rows[..rows.iter().rposition(|&row| row != 0).map_or(0, |top| top + 1)]
}

impl TryFrom<Vec<u16>> for Board {
    type Error = Error;

    fn try_from(rows: Vec<u16>) -> Result<Self> {
        Self::from_rows(&rows)
    }
}

impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rows().serialize(serializer)
    }
}

/// Draws the stack from its top row down, with `#` for filled cells and `.` for empty ones.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.rows().len()).rev().try_for_each(|y| {
            let row: String = (0..WIDTH).map(|x| if self.is_filled(x, y) { '#' } else { '.' }).collect();
            writeln!(f, "{row}")
        })
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board{:?}", self.rows())
    }
}
