//! Whether some pieces can fill a field at all, in any order and with no keys. Most fields fail here, far sooner than
//! they would in play.
//!
//! A piece that locks after a clear may have lain across the cleared rows. So a *tile* is a piece whose rows may be
//! any distance apart. Here the S waits for the middle row to clear:
//!
//! ```text
//! ###SS#####
//! ######IIII
//! ##SS######
//! ```
//!
//! The search always fills the lowest cell of the leftmost column, so it meets each tiling once.

use quadrop_game::{Piece, Shape};

use crate::counts::Counts;
use crate::field::{Field, Word};
use crate::limits::{Budget, GaveUp, Memo};

/// Up to 64 tiles that start in the same row. Each table gives a set of them.
#[derive(Clone)]
struct Shelf {
    /// Each as a field whose first column is the tile's.
    tiles: Vec<(u64, Piece)>,
    /// Those that fit the empty cells of each of four columns.
    fitting: [[u64; 256]; 4],
    /// Those of each set of pieces.
    of_kinds: [u64; 128],
}

impl Shelf {
    fn new<W: Word>(tiles: &[(u64, Piece)]) -> Self {
        let those = |test: &dyn Fn(u64, Piece) -> bool| {
            tiles.iter().rfold(0, |set, &(cells, piece)| set << 1 | u64::from(test(cells, piece)))
        };
        let mut shelf = Self { tiles: tiles.to_vec(), fitting: [[u64::MAX; 256]; 4], of_kinds: [0; 128] };
        for (x, fitting) in (0..).zip(&mut shelf.fitting) {
            for y in 0..W::LINES {
                let avoiding = those(&|cells, _| cells >> (x * W::STRIDE + y) & 1 == 0);
                (0..1 << W::LINES)
                    .filter(|empty| empty >> y & 1 == 0)
                    .for_each(|empty| fitting[empty] &= avoiding);
            }
        }
        for piece in Piece::ALL {
            let (own, bit) = (those(&|_, other| other == piece), 1 << piece as usize);
            (0..bit).for_each(|kinds| shelf.of_kinds[kinds | bit] = shelf.of_kinds[kinds] | own);
        }
        shelf
    }
}

type Known<W> = Memo<(W, Counts), bool>;

#[derive(Clone)]
pub(crate) struct Tiler<W> {
    /// By the row of the first cell.
    shelves: Vec<Vec<Shelf>>,
    pub known: Known<W>,
}

/// The cells of a shape whose rows lie in those of the mask `rows`.
fn spread<W: Word>(shape: &Shape, rows: u32) -> u64 {
    let row = |y| (0..y).fold(rows, |rows, _| rows & (rows - 1)).trailing_zeros();
    shape.cells.iter().map(|&[x, y]| 1 << (u32::from(x) * W::STRIDE + row(y))).sum()
}

impl<W: Word> Tiler<W> {
    pub(crate) fn new() -> Self {
        let mut tiles = vec![Vec::new(); W::LINES as usize];
        for rows in 1..1_u32 << W::LINES {
            for piece in Piece::ALL {
                for shape in
                    piece.shapes().iter().filter(|shape| u32::from(shape.height) == rows.count_ones())
                {
                    let cells = spread::<W>(shape, rows);
                    tiles[cells.trailing_zeros() as usize].push((cells, piece));
                }
            }
        }
        let shelves = tiles.iter().map(|tiles| tiles.chunks(64).map(Shelf::new::<W>).collect()).collect();
        Self { shelves, known: Memo::default() }
    }

    /// Whether `needed` of the pieces that are `left` can tile the field, which has four cells for each.
    pub(crate) fn can_fill(
        &mut self,
        field: Field<W>,
        left: Counts,
        needed: u32,
        budget: &mut Budget,
    ) -> Result<bool, GaveUp> {
        Ok(needed == 0 || fill(&self.shelves, &mut self.known, field.0, left, needed, budget)?)
    }
}

/// Whether the pieces can make up the difference between the even columns and the odd ones. Against two cells in each,
/// a J or an L is always off by one, an upright T by one, and an upright I by two.
#[inline(always)]
fn has_parity<W: Word>(empty: W, left: Counts, needed: u32) -> bool {
    let even = (0..5).fold(W::ZERO, |even, pair| even | W::columns(1) << (2 * pair * W::STRIDE));
    let excess = (empty & even).count().abs_diff(2 * needed);
    let (hooks, tees) = (left.get(Piece::J) + left.get(Piece::L), left.get(Piece::T));
    let is_fixed = tees == 0 && (hooks == 0 || left.total() == needed);
    excess <= hooks + tees + 2 * left.get(Piece::I) && !(is_fixed && (excess + hooks) % 2 == 1)
}

fn fill<W: Word>(
    shelves: &[Vec<Shelf>],
    known: &mut Known<W>,
    empty: W,
    left: Counts,
    needed: u32,
    budget: &mut Budget,
) -> Result<bool, GaveUp> {
    if !has_parity(empty, left, needed) {
        return Ok(false);
    }
    budget.spend()?;
    let is_worth_keeping = needed >= 4;
    if is_worth_keeping && let Some(&can) = known.get(&(empty, left)) {
        return Ok(can);
    }
    let row = empty.first() % W::STRIDE;
    let start = empty.first() - row;
    let (window, mut can) = ((empty >> start).low(), false);
    let column = |x: usize| (window >> (x as u32 * W::STRIDE)) as usize & ((1 << W::LINES) - 1);
    for shelf in &shelves[row as usize] {
        let mut fitting =
            (0..4).fold(shelf.of_kinds[left.kinds()], |set, x| set & shelf.fitting[x][column(x)]);
        while fitting != 0 && !can {
            let (cells, piece) = shelf.tiles[fitting.trailing_zeros() as usize];
            fitting &= fitting - 1;
            let rest = empty ^ W::from(cells) << start;
            can = needed == 1 || fill(shelves, known, rest, left.without(piece), needed - 1, budget)?;
        }
    }
    if is_worth_keeping {
        *known.entry((empty, left)) = can;
    }
    Ok(can)
}
