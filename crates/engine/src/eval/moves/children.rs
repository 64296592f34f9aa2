//! Lands sixteen drops on one board and clears their lines. The boards stay in registers.

use quadrop_game::{Columns, Rules, WIDTH};
use quadrop_model::Feature;
use quadrop_simd::*;

use super::DropVector;
use crate::eval::FeatureCounts;

/// The board that pieces fall on.
pub struct Parent<'a> {
    rules: Rules,
    pub columns: &'a Columns,
    heights: [u8; 16],
    top: u32,
}

/// Where sixteen drops come to rest.
pub struct Landings<S: Simd> {
    pub y: Words<S>,
    /// A bit for each lane whose drop is a legal move.
    pub legal: u16,
}

impl<'a> Parent<'a> {
    #[inline(always)]
    pub(crate) fn new(rules: Rules, columns: &'a Columns) -> Self {
        let mut heights = 0;
        for x in 0..WIDTH {
            heights |= u128::from(columns.height(x)) << (8 * x);
        }
        Self { rules, columns, heights: heights.to_le_bytes(), top: columns.top() }
    }

    #[inline(always)]
    pub(crate) fn top(&self) -> u32 {
        self.top
    }

    /// Whether any piece on this board stays within the rows of `V`.
    #[inline(always)]
    pub(crate) fn fits<S: Simd, V: Bits<S>>(&self) -> bool {
        self.top + 4 <= V::ROWS
    }

    #[inline(always)]
    pub(crate) fn land<S: Simd>(&self, simd: S, vector: &DropVector) -> Landings<S> {
        if !self.rules.lands_on_column_tops(self.top) {
            let (y, legal) = land_one_by_one(self.rules, self.columns, vector);
            return Landings { y: Words::load_array(simd, y), legal };
        }
        let mut y = Words::splat(simd, 0);
        for i in 0..4 {
            let column_top = lookup(self.heights, Words::load_array_ref(simd, &vector.columns[i]));
            y = y.max(column_top - Words::load_array_ref(simd, &vector.undersides[i]));
        }
        let reach = y + Words::load_array_ref(simd, &vector.height);
        Landings { y, legal: reach.simd_le(self.rules.height() as i16).to_bitmask() as u16 }
    }
}

#[inline(never)]
fn land_one_by_one(rules: Rules, columns: &Columns, vector: &DropVector) -> ([i16; LANES], u16) {
    let (mut rows, mut legal) = ([0; LANES], 0);
    for (lane, drop) in vector.drops.iter().enumerate().filter(|&(lane, _)| !vector.is_spare(lane)) {
        if let Some(y) =
            if rules.steers() { Some(drop.y) } else { rules.landing(columns, drop.shape(), drop.x()) }
        {
            rows[lane] = y.into();
            legal |= 1 << lane;
        }
    }
    (rows, legal)
}

/// The boards that the drops leave when they rest on rows `y`. Writes the features of the moves.
#[inline(always)]
pub fn place_and_clear<S: Simd, V: Bits<S>>(
    parent: &Columns,
    vector: &DropVector,
    y: Words<S>,
    counts: &mut FeatureCounts,
) -> [V; WIDTH] {
    let simd = y.simd;
    let (zero, lift) = (V::zero(simd), V::lift(y));
    let mut columns = [zero; WIDTH];
    let mut full = !zero;
    for x in 0..WIDTH {
        columns[x] = V::column(simd, parent.0[x]) | (V::nibbles(simd, &vector.cells[x]) * lift);
        full &= columns[x];
    }

    counts.store(Feature::LANDING_HEIGHT, y + y + Words::load_array_ref(simd, &vector.height) - 1);
    if !full.any() {
        counts.store(Feature::LINES_CLEARED, Words::splat(simd, 0));
        counts.store(Feature::ERODED_CELLS, Words::splat(simd, 0));
        return columns;
    }

    let rows = full.nibble_at(y);
    let lines = rows.count_ones();
    let piece_cells = ((rows * 0x1111) & Words::load_array_ref(simd, &vector.nibbles)).count_ones();
    counts.store(Feature::LINES_CLEARED, lines);
    counts.store(Feature::ERODED_CELLS, lines * piece_cells);
    // Each pass removes a lane's highest full row.
    loop {
        let below = full + !zero;
        let falling = full.simd_eq(zero).select(zero, full ^ below);
        for column in &mut columns {
            *column ^= (*column ^ (*column + *column)) & falling;
        }
        full &= below;
        if !full.any() {
            return columns;
        }
    }
}
