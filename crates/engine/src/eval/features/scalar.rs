//! Counts the classic features of one placement, without vectors.
//!
//! Most pieces have 17 or 34 drops, which leaves one or two over after the full vectors. Those cost less
//! here than in a vector of their own.

use quadrop_game::{Columns, Placement, WIDTH};
use quadrop_model::{Feature, FeatureSet};
use quadrop_simd::LANES;

use crate::eval::moves::DropVector;

const WORDS: usize = WIDTH / 2;
/// The lowest bit of both halves of a word.
const ONES: u64 = 1 << 32 | 1;

/// The most drops of a vector that are counted here.
pub const MOST_LANES: usize = 2;

/// The features that are counted here.
pub const FEATURES: FeatureSet = FeatureSet::of(&Feature::CLASSIC).with(Feature::LINES_CLEARED);

/// The counts of [`Feature::CLASSIC`], in order, and then the lines cleared.
pub type Counts = [u32; Feature::CLASSIC.len() + 1];

/// The feature that has place `i` among the counts.
#[inline(always)]
pub fn feature(i: usize) -> Feature {
    Feature::CLASSIC.get(i).copied().unwrap_or(Feature::LINES_CLEARED)
}

/// Each legal drop of a vector that rests on rows `y`, with its lane.
#[inline(always)]
pub fn drops(vector: &DropVector, y: [i16; LANES], legal: u16) -> impl Iterator<Item = (usize, Placement)> {
    let lanes = (0..MOST_LANES).filter(move |lane| legal >> lane & 1 == 1);
    lanes.map(move |lane| (lane, Placement { y: y[lane] as u8, ..vector.drops[lane] }))
}

/// Counts at least the features in `wanted`, on a board of `rows` rows. With no placement, those of a move are zero.
#[inline(always)]
pub fn count(wanted: FeatureSet, mut board: Columns, placement: Option<Placement>, rows: u32) -> Counts {
    let (landing, clear) = match placement {
        Some(placement) => (placement.landing_height(), board.place(placement)),
        None => Default::default(),
    };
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
    let (mut well_cells, mut well_runs, mut hole_depth, mut hole_rows, mut steps) = (0, 0, 0, 0, 0_u64);
    if wanted.has(Feature::WELLS) {
        well_cells = depths(wells, &words);
    }
    if wanted.has(Feature::WELL_RUNS) {
        for x in 0..WORDS {
            wells[x] |= ((!words[x] + wells[x]) ^ !words[x]) & !words[x];
        }
        well_runs = depths(wells, &words);
    }
    if wanted.meets(const { FeatureSet::of(&[Feature::HOLE_DEPTH, Feature::ROWS_WITH_HOLES]) }) && holes > 0 {
        for column in board.0 {
            let holes = column.wrapping_neg() & !column;
            hole_depth += (column & u32::MAX.unbounded_shr(holes.leading_zeros())).count_ones();
            hole_rows |= holes;
        }
    }
    if wanted.has(Feature::DIVERSITY) {
        for x in 1..WIDTH {
            steps |= 1 << (32 + board.height(x) - board.height(x - 1));
        }
    }
    [
        landing.into(),
        clear.lines * clear.piece_cells,
        2 * row_runs,
        2 * column_runs + WIDTH as u32,
        holes,
        well_cells,
        well_runs,
        hole_depth,
        hole_rows.count_ones(),
        (steps >> 30 & 0b11111).count_ones(),
        clear.lines,
    ]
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
