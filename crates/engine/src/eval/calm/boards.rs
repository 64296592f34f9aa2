//! Sixteen low boards, with one in each vector lane.

use quadrop_game::{Columns, WIDTH};
use quadrop_model::{CalmNet, PatternNet};
use quadrop_simd::*;

/// A column has its bottom row in the highest bit, so these bits lie above the rows that are seen.
const ABOVE: u16 = u16::MAX >> PatternNet::ROWS;

/// A drop for each lane. A lane with no cells copies its parent.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Drops {
    /// The piece's four columns, from the lowest nibble up, each with its bottom row in bit 3.
    pub cells: [u16; LANES],
    /// The column of its left edge.
    pub x: [u16; LANES],
    /// The lane of the board that it falls on.
    pub parent: [u16; LANES],
}

#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub struct Boards {
    pub(super) columns: [[u16; LANES]; WIDTH],
    /// How full each row is, as the high bit and the low bit of a number: 1 from four cells, 2 from six, 3 from eight.
    pub(super) fullness: [[u16; LANES]; 2],
    /// The steps to each pattern's row of the narrow network, from the first row for that pattern.
    pub(super) patterns: [[u16; LANES]; CalmNet::PATTERNS],
    /// All ones where this drop or an earlier one did not fit in ten rows. The rest of that lane is nonsense.
    pub(super) overflows: [i16; LANES],
}

impl Boards {
    /// Puts a board of at most ten rows in every lane.
    #[inline(never)]
    pub fn start_with(&mut self, backend: Backend, board: &Columns) {
        self.overflows = [0; _];
        with_simd!(backend, simd => {
            let mut columns = [Narrow::splat(simd, 0); WIDTH];
            for x in 0..WIDTH {
                columns[x] = Narrow::column(simd, board.0[x]);
            }
            self.describe(columns);
        })
    }

    #[inline(always)]
    pub fn board(&self, lane: usize) -> Columns {
        Columns(std::array::from_fn(|x| u32::from(self.columns[x][lane % LANES]) << 16))
    }

    /// Becomes the boards that the drops leave on some `parents`.
    #[inline(never)]
    pub fn follow(&mut self, backend: Backend, parents: &Self, drops: &Drops) {
        with_simd!(backend, simd => {
            let (zero, lanes) = (Narrow::splat(simd, 0), Narrow::load_array_ref(simd, &drops.parent));
            let bytes = (lanes * 0x0202 + 0x0100).to_bytes();
            let (shape, left) = (Narrow::load_array_ref(simd, &drops.cells), Narrow::load_array_ref(simd, &drops.x));

            // The rows in which the piece's bottom row cannot rest: those under each column's top, less the gap
            // beneath the piece there.
            let (mut columns, mut cells, mut rest, mut blocked) = ([zero; WIDTH], [zero; WIDTH], zero, zero);
            for x in 0..WIDTH {
                apart!(simd, {
                    columns[x] = Narrow::load_array_ref(simd, &parents.columns[x]).to_bytes().swizzle_dyn(bytes).bitcast();
                    rest = rest >> 4 | left.simd_eq(x as u16).select(shape, zero);
                    cells[x] = rest & 15;
                    blocked |= columns[x].and_below() * small_lookup([0, 8, 4, 4, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1], cells[x]);
                });
            }
            let lift = (!blocked >> 4) + 1;
            let (mut full, mut any) = (!zero, zero);
            for x in 0..WIDTH {
                apart!(simd, {
                    columns[x] |= cells[x] * lift;
                    (full, any) = (full & columns[x], any | columns[x]);
                });
            }
            let earlier: Words<_> = Words::load_array_ref(simd, &parents.overflows).to_bytes().swizzle_dyn(bytes).bitcast();
            (any & ABOVE).simd_eq(0).select(earlier, Words::splat(simd, -1)).store_array(&mut self.overflows);

            // Some lane clears two lines about half the time, which no branch could foresee.
            loop {
                apart!(simd, clear_highest(&mut columns, &mut full));
                apart!(simd, clear_highest(&mut columns, &mut full));
                if !full.any() {
                    break;
                }
            }
            self.describe(columns);
        })
    }

    #[inline(always)]
    fn describe<S: Simd>(&mut self, columns: [Narrow<S>; WIDTH]) {
        let simd = columns[0].simd;
        let zero = Narrow::splat(simd, 0);
        let (mut heights, mut holes, mut caps) = ([zero; WIDTH], zero, zero);
        for x in 0..WIDTH {
            apart!(simd, {
                let column = columns[x];
                column.store_array(&mut self.columns[x]);
                let top = column & (zero - column);
                heights[x] = small_lookup(HEIGHT_STEPS, (top * DE_BRUIJN) >> 12);
                holes |= column.and_below() ^ column;
                // The carry runs down the top run of cells. It stops in a hole, or else leaves nothing.
                let carried = column + top;
                caps |= (column & !carried).min(carried);
            });
        }
        for x in 0..CalmNet::WINDOWS {
            apart!(
                simd,
                ((heights[x] * 11 + heights[x + 1]) * 11 + heights[x + 2]).store_array(&mut self.patterns[x])
            );
        }
        let [four, six, eight] = apart!(simd, rows_with_cells(columns));
        six.store_array(&mut self.fullness[0]);
        (eight | four & !six).store_array(&mut self.fullness[1]);
        let masks = [holes, caps, eight, six];
        for i in 0..masks.len() {
            let steps = masks[i] >> (ABOVE.count_ones() - CalmNet::ROW_STEPS.ilog2());
            steps.store_array(&mut self.patterns[CalmNet::WINDOWS + i]);
        }
    }
}

/// Its product with a power of two has a top nibble that tells which.
const DE_BRUIJN: u16 = 0x09af;

/// By that nibble for a column's top cell: its height, in the steps of that many rows.
const HEIGHT_STEPS: [u8; 16] = {
    let (mut steps, mut height) = ([0; 16], 1);
    while height <= PatternNet::ROWS {
        steps[(DE_BRUIJN << (16 - height) >> 12) as usize] = height as u8 * CalmNet::ROW_STEPS as u8;
        height += 1;
    }
    steps
};

/// Removes each lane's highest full row, if it has one.
#[inline(always)]
fn clear_highest<S: Simd>(columns: &mut [Narrow<S>; WIDTH], full: &mut Narrow<S>) {
    let row = *full & (Narrow::splat(full.simd, 0) - *full);
    let above = row.saturating_sub(1);
    for column in columns {
        // Doubling the cells above the row moves them down.
        *column += (*column & above) - row;
    }
    *full ^= row;
}

/// The rows with at least four, six and eight cells, by adding the columns as bits.
#[inline(always)]
fn rows_with_cells<S: Simd>(c: [Narrow<S>; WIDTH]) -> [Narrow<S>; 3] {
    let [first, second, third] = [add([c[0], c[1], c[2]]), add([c[3], c[4], c[5]]), add([c[6], c[7], c[8]])];
    let (ones, carry) = add([first.0, second.0, third.0]);
    let (some_twos, four) = add([first.1, second.1, third.1]);
    let (twos, other_four) = add([some_twos, carry, ones & c[9]]);
    let (at_least_four, at_least_eight) = (four | other_four, four & other_four);
    [at_least_four, at_least_eight | at_least_four & twos, at_least_eight]
}

/// The low bit and the high bit of the sum of three bits.
#[inline(always)]
fn add<S: Simd>([a, b, c]: [Narrow<S>; 3]) -> (Narrow<S>, Narrow<S>) {
    apart!(a.simd, (a ^ b ^ c, a & b | (a ^ b) & c))
}
