//! The board on its side, as the search and the kernels want it.

use quadrop_base::Seed;
use serde::{Deserialize, Serialize};

use super::{Board, Placement, Shape, WIDTH};

/// A board as ten column masks, each with the bottom row in bit 31.
///
/// Upside down like this, a carry runs down the column. So `c | -c` is every cell at or below the
/// column's top, and one addition follows a well to its floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Columns(pub [u32; WIDTH]);

/// What a placement cleared.
///
/// ```
/// use quadrop::game::Clear;
/// use quadrop::{Afterstates, Board, Bot, Evaluate, Lookahead, Piece, Placement, Rules};
///
/// /// Counts the lines of every move on a path.
/// #[derive(Clone)]
/// struct Lines;
///
/// impl Evaluate for Lines {
///     fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
///         batch.iter().zip(scores).for_each(|(after, score)| *score = after.cleared.into());
///     }
///
///     fn reward(&self, _: Placement, clear: Clear) -> f64 {
///         clear.lines.into()
///     }
/// }
///
/// let board = Board::from_rows(&[0b11_1111_0000; 2])?;
/// let mut bot = Bot::new(Lines).lookahead(Lookahead::TWO_PIECE);
/// assert_eq!(bot.rank(Rules::classic(20)?, &board, &[Piece::I, Piece::I])?[0].value, 2.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clear {
    /// The lines that it filled.
    pub lines: u32,
    /// The piece's own cells in those lines.
    pub piece_cells: u32,
}

impl Columns {
    /// Rows from 32 up are left out. No piece can reach them.
    pub fn of(board: &Board) -> Self {
        let mut columns = [0; WIDTH];
        for (y, &row) in board.rows().iter().enumerate().take(32) {
            for (x, column) in columns.iter_mut().enumerate() {
                *column |= u32::from(row >> x & 1) << (31 - y);
            }
        }
        Self(columns)
    }

    /// The same cells as rows.
    pub fn to_board(self) -> Board {
        let rows: [u16; 32] = std::array::from_fn(|y| if y < self.top() as usize { self.row(y) } else { 0 });
        Board::from_rows(&rows).expect("full rows have been cleared")
    }

    #[inline(always)]
    pub fn height(&self, x: usize) -> u32 {
        32 - self.0[x].trailing_zeros()
    }

    /// The mask of row `y`.
    #[inline(always)]
    pub fn row(&self, y: usize) -> u16 {
        self.0.iter().rev().fold(0, |row, column| row << 1 | (column >> (31 - y)) as u16 & 1)
    }

    pub fn cell_count(&self) -> u32 {
        self.0.iter().map(|column| column.count_ones()).sum()
    }

    /// The height of the tallest column.
    #[inline(always)]
    pub fn top(&self) -> u32 {
        32 - self.0.iter().fold(0, |any, column| any | column).trailing_zeros()
    }

    /// Where `shape` rests when it falls from above the stack with its left edge in column `x`.
    #[inline(always)]
    pub fn landing(&self, shape: &Shape, x: usize) -> u32 {
        let mut y = 0;
        for i in 0..4 {
            // A fixed count of columns spares a branch on the width.
            y = y.max(self.height((x + i).min(WIDTH - 1)) as i32 - i32::from(shape.undersides[i]));
        }
        y as u32
    }

    /// Whether `shape` overlaps the stack with its lower left corner at `x`, `y`.
    #[inline(always)]
    pub(crate) fn collides(&self, shape: &Shape, x: usize, y: u32) -> bool {
        self.0[x..]
            .iter()
            .zip(shape.columns)
            .any(|(column, cells)| column & u32::from(cells) << (28 - y) != 0)
    }

    /// Locks a legal placement and clears the rows that it fills.
    #[inline(always)]
    pub fn place(&mut self, placement: Placement) -> Clear {
        let shape = placement.shape();
        let lift = 28 - placement.y;
        let mut full = u32::MAX;
        for (column, cells) in self.0.iter_mut().zip(shape.across(placement.x())) {
            *column |= cells << lift;
            full &= *column;
        }
        let mut clear = Clear::default();
        while full != 0 {
            let row = 31 - full.trailing_zeros() - u32::from(placement.y);
            clear.lines += 1;
            clear.piece_cells += shape.rows[row as usize % 4].count_ones();
            let falling = full ^ (full - 1);
            for column in &mut self.0 {
                *column = *column & !falling | *column << 1 & falling;
            }
            full &= full - 1;
        }
        clear
    }

    /// How many of the lowest `rows` a legal placement fills.
    #[inline(always)]
    pub fn rows_filled(&self, placement: Placement, rows: u32) -> u32 {
        let cells = placement.shape().across(placement.x());
        let full = (0..WIDTH).fold(u32::MAX, |full, x| full & (self.0[x] | cells[x] << (28 - placement.y)));
        (full & !u32::MAX.unbounded_shr(rows)).count_ones()
    }

    /// Only the lowest `rows`, which are fewer than 32.
    pub fn cut(self, rows: u32) -> Self {
        Self(self.0.map(|column| column & !(u32::MAX >> rows)))
    }

    /// A seed that depends on the board alone.
    pub fn seed(&self) -> Seed {
        Seed(self.0.iter().fold(0, |hash, &column| hash.rotate_left(11) ^ u64::from(column)))
    }

    /// The same board seen in a mirror.
    pub fn mirrored(mut self) -> Self {
        self.0.reverse();
        self
    }
}
