//! Finds the patterns of one board, with a column or a row in each vector lane.

use quadrop_game::{Columns, Piece, Placement, WIDTH};
use quadrop_model::{Family, PatternNet};
use quadrop_simd::*;

use crate::eval::features::Frame;

const ROWS: u32 = PatternNet::ROWS as u32;
const FULL_ROW: u16 = (1 << WIDTH) - 1;

/// A board's rows of the table: a vector for each [`Family`], and a lane for each place in it.
pub(super) type Indexes = Aligned<[[u16; LANES]; 4]>;

/// The lanes of each vector of [`Indexes`] that are in use.
pub(super) const PLACES: [usize; 4] =
    [Family::Column.places(), Family::Window.places(), Family::Row.places(), Family::Level.places()];

/// A bit for each lane of [`Indexes`] that is a pattern. The others hold nonsense.
pub(super) const USED_LANES: u64 = {
    let (mut lanes, mut family) = (0, 0);
    while family < 4 {
        lanes |= ((1 << PLACES[family]) - 1) << (LANES * family);
        family += 1;
    }
    lanes
};

/// Each rotation's columns, with its bottom row in the highest bit, and its rows. Zeros lie on both sides, so
/// that a load from the right place moves the piece across, or up.
static STAMPS: [[[[u16; 2 * LANES]; 2]; 4]; 7] = {
    let (mut stamps, mut i) = ([[[[0; _]; 2]; 4]; 7], 0);
    while i < 7 * 4 * 4 {
        let (piece, rotation, line) = (i / 16, i / 4 % 4, i % 4);
        if rotation < Piece::ALL[piece].shapes().len() {
            let shape = &Piece::ALL[piece].shapes()[rotation];
            stamps[piece][rotation][0][LANES + line] = (shape.columns[line] as u16) << 12;
            stamps[piece][rotation][1][LANES + line] = shape.rows[line];
        }
        i += 1;
    }
    stamps
};

static ZEROS_THEN_ONES: [u16; 2 * LANES] = {
    let (mut lanes, mut lane) = ([0; _], LANES);
    while lane < 2 * LANES {
        lanes[lane] = u16::MAX;
        lane += 1;
    }
    lanes
};

/// The ten rows of a board that the network sees, by column and by row.
#[derive(Clone, Copy)]
pub(super) struct Planes<S: Simd> {
    /// The bottom row is in the highest bit.
    columns: Narrow<S>,
    rows: Narrow<S>,
}

/// The full rows that lift a short board to the network's ceiling.
#[inline(always)]
fn floor_rows(frame: Frame) -> u32 {
    ROWS - frame.ceiling as u32
}

impl<S: Simd> Planes<S> {
    /// Rows far above the frame are left out, but a board that [`Self::overflows`] still does.
    #[inline(always)]
    pub(super) fn new(simd: S, board: &Columns, frame: Frame) -> Self {
        let floor = floor_rows(frame);
        let columns = column_lanes(simd, &board.0, 0) << frame.hidden >> floor;
        let (low, high) = (columns >> 16 | (columns & 0xffff).min(1) | !(0xffff >> floor) & 0xffff).split();
        let columns = low.relaxed_narrow(high);
        Self { columns, rows: transpose(columns) }
    }

    /// The planes once a piece has locked and its lines have cleared, unless it rests beneath the frame or above it.
    #[inline(always)]
    pub(super) fn after(self, placement: Placement, frame: Frame) -> Option<Self> {
        let (simd, floor) = (self.rows.simd, floor_rows(frame));
        let y = u32::from(placement.y).checked_sub(frame.hidden).filter(|&y| y < ROWS - floor)? + floor;
        let [columns, rows] = &STAMPS[placement.piece as usize][placement.rotation() % 4];
        let x = placement.x() % LANES;
        let mut columns = self.columns | Narrow::from_slice(simd, &columns[LANES - x..][..LANES]) >> y;
        let mut rows =
            self.rows | Narrow::from_slice(simd, &rows[LANES - y as usize % LANES..][..LANES]) << x as u32;
        // Each pass removes the lowest full row. With none it changes nothing, which spares a branch on most clears.
        let mut full = rows.simd_eq(FULL_ROW).to_bitmask() as u16 >> floor << floor;
        loop {
            let lowest = full.trailing_zeros() as usize;
            columns ^= (columns ^ (columns + columns)) & (0xffff_u32 >> lowest) as u16;
            let falling = Narrow::from_slice(simd, &ZEROS_THEN_ONES[LANES - lowest..][..LANES]);
            rows ^= (rows ^ rows.slide::<1>(Narrow::splat(simd, 0))) & falling;
            full = (full & full.wrapping_sub(1)) >> 1;
            if full == 0 {
                return Some(Self { columns, rows });
            }
        }
    }

    /// Whether a cell stands above the frame. The patterns then mean nothing.
    #[inline(always)]
    pub(super) fn overflows(self) -> bool {
        (self.columns << ROWS).any()
    }

    /// A hole is an empty cell beneath a filled one.
    ///
    /// ```text
    /// y  cells       holes  open  kind
    /// 3  .#........    0     9    2    a cell is somewhere above a hole
    /// 2  .##.......    0     8    4    a cell is right above a hole
    /// 1  #.##..####    1     2    1    the row has a hole
    /// 0  #####.####    0     1    0
    /// ```
    #[inline(always)]
    pub(super) fn write_patterns(self, indexes: &mut Indexes) {
        let (simd, rows) = (self.rows.simd, self.rows);
        let zero = Narrow::splat(simd, 0);
        let heights = self.columns.and_below().count().bitcast::<Narrow<S>>();
        let window = heights * 121 + heights.slide::<1>(zero) * 11 + heights.slide::<2>(zero);

        let mut covered = rows | rows.slide::<1>(zero);
        covered |= covered.slide::<2>(zero);
        covered |= covered.slide::<4>(zero);
        covered |= covered.slide::<8>(zero);
        let holes = covered ^ rows;
        let right_above = zero.slide::<15>(holes);
        let mut above = right_above | zero.slide::<15>(right_above);
        above |= zero.slide::<14>(above);
        above |= zero.slide::<12>(above);
        above |= zero.slide::<8>(above);
        let covers = (rows & right_above).min(1) + (rows & above).min(1);
        let kind = holes.min(1) + covers + covers;
        let hole_count = holes.count().bitcast::<Narrow<S>>().min(3);
        let open_count = (covered ^ FULL_ROW).count().bitcast::<Narrow<S>>();
        let patterns = [
            Narrow::load_array(simd, const { starts(Family::Column) }) + (self.columns >> (16 - ROWS)),
            Narrow::load_array(simd, const { starts(Family::Window) }) + window,
            (kind << WIDTH as u32) + rows + const { Family::Row.rows().start as u16 },
            Narrow::load_array(simd, const { starts(Family::Level) })
                + (kind * 4 + hole_count) * 11
                + open_count,
        ];
        for family in 0..4 {
            patterns[family].store_array(&mut indexes.0[family]);
        }
    }
}

/// The first row of the table for each place of a family.
const fn starts(family: Family) -> [u16; LANES] {
    let (mut starts, mut place, rows) = ([0; LANES], 0, family.rows());
    while place < family.places() {
        starts[place] = (rows.start + place * ((rows.end - rows.start) / family.places())) as u16;
        place += 1;
    }
    starts
}
