//! Scores one placement on the classic features, without vectors.
//!
//! Most pieces have 17 or 34 drops, which leaves one or two over after the full vectors. Those cost less
//! here than in a vector of their own.

use crate::game::{Columns, Placement, WIDTH};
use crate::model::Feature;

const WORDS: usize = WIDTH / 2;
/// The lowest bit of both halves of a word.
const ONES: u64 = 1 << 32 | 1;

/// Whole weights for the counts of [`Feature::CLASSIC`].
#[derive(Clone, Debug)]
pub(super) struct Lone([i64; Feature::CLASSIC.len()]);

impl Lone {
    /// `None` if there is a weight for any other feature.
    pub(super) fn new(terms: &[(Feature, i32)]) -> Option<Self> {
        let mut lone = Self([0; _]);
        for &(feature, weight) in terms {
            *lone.0.get_mut(feature.index())? = weight.into();
        }
        Some(lone)
    }

    #[inline(always)]
    fn reads(&self, feature: Feature) -> bool {
        self.0[feature.index()] != 0
    }

    #[inline(always)]
    fn weigh(&self, feature: Feature, count: u32) -> i64 {
        self.0[feature.index()] * i64::from(count)
    }

    /// The board has `rows` rows.
    #[inline(always)]
    pub(super) fn score(&self, mut board: Columns, placement: Placement, rows: u32) -> f64 {
        let clear = board.place(placement);
        // Word x holds columns x and x + 5, each on a filled floor that stops carries and borrows.
        let mut words = [0; WORDS];
        for x in 0..WORDS {
            words[x] = (u64::from(board.0[x + WORDS]) << 32 | u64::from(board.0[x])) >> 1 | ONES << 31;
        }
        let (mut holes, mut row_runs, mut column_runs, mut wells) = (0, 0, 0, [0; WORDS]);
        for x in 0..WORDS {
            let (word, wall) = (words[x], u64::from(u32::MAX));
            let left = if x > 0 { words[x - 1] } else { words[WORDS - 1] << 32 | wall };
            let right = if x + 1 < WORDS { words[x + 1] } else { words[0] >> 32 | wall << 32 };
            holes += (word | (word - ONES)).count_zeros();
            row_runs += (left & !word).count_ones();
            column_runs += (word << 1 & !word).count_ones();
            wells[x] = left & right & !word;
        }
        // The left wall starts a run in each row above the board, and each low floor one in the high half.
        let (row_runs, column_runs) = (row_runs - (31 - rows), column_runs - WORDS as u32);
        let mut score = self
            .weigh(Feature::LANDING_HEIGHT, (2 * placement.y + placement.shape().height - 1).into())
            + self.weigh(Feature::ERODED_CELLS, clear.lines * clear.piece_cells)
            + self.weigh(Feature::ROW_TRANSITIONS, 2 * row_runs)
            + self.weigh(Feature::COLUMN_TRANSITIONS, 2 * column_runs + WIDTH as u32)
            + self.weigh(Feature::HOLES, holes);
        if self.reads(Feature::WELLS) {
            score += self.weigh(Feature::WELLS, depths(wells, &words));
        }
        if self.reads(Feature::WELL_RUNS) {
            for x in 0..WORDS {
                wells[x] |= ((!words[x] + wells[x]) ^ !words[x]) & !words[x];
            }
            score += self.weigh(Feature::WELL_RUNS, depths(wells, &words));
        }
        if holes > 0 && (self.reads(Feature::HOLE_DEPTH) || self.reads(Feature::ROWS_WITH_HOLES)) {
            let (mut depth, mut hole_rows) = (0, 0);
            for column in board.0 {
                let holes = column.wrapping_neg() & !column;
                depth += (column & u32::MAX.unbounded_shr(holes.leading_zeros())).count_ones();
                hole_rows |= holes;
            }
            score += self.weigh(Feature::HOLE_DEPTH, depth)
                + self.weigh(Feature::ROWS_WITH_HOLES, hole_rows.count_ones());
        }
        if self.reads(Feature::DIVERSITY) {
            let mut steps = 0_u64;
            for x in 1..WIDTH {
                steps |= 1 << (32 + board.height(x) - board.height(x - 1));
            }
            score += self.weigh(Feature::DIVERSITY, (steps >> 30 & 0b11111).count_ones());
        }
        score as f64
    }
}

/// Sums the empty cells from each of `cells` down to its floor.
#[inline(always)]
fn depths(mut cells: [u64; WORDS], words: &[u64; WORDS]) -> u32 {
    let mut total = 0;
    loop {
        let mut left = 0;
        for x in 0..WORDS {
            // Two rows a pass make the number of passes easier to predict.
            let next = cells[x] << 1 & !words[x];
            total += cells[x].count_ones() + next.count_ones();
            cells[x] = next << 1 & !words[x];
            left |= cells[x];
        }
        if left == 0 {
            return total;
        }
    }
}
