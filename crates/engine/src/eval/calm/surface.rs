//! The first pass of the calm search.
//!
//! A row of the surface tables has a cost for every piece and rotation. Three rows are added for each column, which
//! weighs every drop whose left edge is there. A cost is then joined to a tag that names its drop, so that the least
//! of those numbers is the best drop and its name at once.

use quadrop_game::{Piece, Placement, WIDTH};
use quadrop_model::CalmNet;
use quadrop_simd::*;

use super::{Boards, Drops};

/// Column x lies in lane x + 2, so that the steps to its left have lanes too.
const MARGIN: usize = 2;

/// The best drop of each piece, and eight lanes later its second best.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Shortlists {
    cells: [u16; LANES],
    x: [u16; LANES],
    rotations: [u16; LANES],
}

impl Shortlists {
    /// A piece's drop of this rank, which is 0 or 1. It has no row yet.
    #[inline(always)]
    pub fn placement(&self, piece: Piece, rank: usize) -> Placement {
        let lane = rank % 2 * 8 + piece as usize;
        Placement { piece, rotation: self.rotations[lane] as u8, x: self.x[lane] as u8, y: 0 }
    }

    /// Puts a piece's two drops on a `parent` in the lanes of one `pair`.
    #[inline(always)]
    pub fn list_two(&self, piece: Piece, parent: usize, drops: &mut Drops, pair: usize) {
        let (lane, pair) = (piece as usize, pair % 8);
        drops.cells.as_chunks_mut().0[pair] = [self.cells[lane], self.cells[lane + 8]];
        drops.x.as_chunks_mut().0[pair] = [self.x[lane], self.x[lane + 8]];
        drops.parent.as_chunks_mut().0[pair] = [parent as u16; 2];
    }

    /// Puts every piece's best drop on a `parent` in one `half` of the lanes.
    #[inline(always)]
    pub fn list_each(&self, parent: usize, drops: &mut Drops, half: usize) {
        drops.cells.as_chunks_mut::<8>().0[half] = self.cells.as_chunks().0[0];
        drops.x.as_chunks_mut::<8>().0[half] = self.x.as_chunks().0[0];
        drops.parent.as_chunks_mut().0[half] = [parent as u16; 8];
    }

    /// Weighs the drops on the board in one lane.
    #[inline(never)]
    pub fn make(&mut self, backend: Backend, net: &CalmNet, boards: &Boards, lane: usize) {
        let tables = net.steps();
        with_simd!(backend, simd => {
            let keys = apart!(simd, Keys::of(simd, boards, lane));
            // Hidden from the compiler, which would pick each key out of a vector, and not load it.
            let Keys { steps, level } = std::hint::black_box(&keys);

            // Read as words, a row has a piece in each lane of each half, and two rotations in a lane.
            let mut best = Best([Narrow::splat(simd, u16::MAX); 2]);
            for x in 0..WIDTH {
                apart!(simd, {
                    let costs: Narrow<_> = (Octets::load_array_ref(simd, tables.surface(0, steps[x]))
                        + Octets::load_array_ref(simd, tables.surface(1, steps[x + 1]))
                        + Octets::load_array_ref(simd, tables.surface(CalmNet::STEP_ROWS, level[x + MARGIN])))
                    .bitcast();
                    let even = costs << 8 | Narrow::load_array_ref(simd, &TAGS.0[x][0]);
                    let odd = costs & 0xff00 | Narrow::load_array_ref(simd, &TAGS.0[x][1]);
                    best = best.merged(Best([even.min(odd), even.max(odd)]));
                });
            }
            apart!(simd, {
                let [first, second] = best.0;
                let Best([first, second]) = best.merged(Best([first.slide::<8>(first), second.slide::<8>(second)]));
                let tags = first.slide::<8>(second);
                let (rotations, cells) = (tags >> 4 & 3, &CELLS.0);
                let is_even = (rotations & 1).simd_eq(0);
                let early = is_even.select(Narrow::load_array_ref(simd, &cells[0]), Narrow::load_array_ref(simd, &cells[1]));
                let late = is_even.select(Narrow::load_array_ref(simd, &cells[2]), Narrow::load_array_ref(simd, &cells[3]));
                (rotations & 2).simd_eq(0).select(early, late).store_array(&mut self.cells);
                (tags & 15).store_array(&mut self.x);
                rotations.store_array(&mut self.rotations);
            });
        })
    }
}

/// The least number so far in each lane, and the next.
#[derive(Clone, Copy)]
struct Best<S: Simd>([Narrow<S>; 2]);

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn merged(self, Self([first, second]): Self) -> Self {
        Self([self.0[0].min(first), self.0[0].max(first).min(second).min(self.0[1])])
    }
}

/// How far into the tables each column's rows lie.
#[repr(C, align(32))]
struct Keys {
    /// By four steps of the surface, which start two columns to the left. Two rows lie there: one for this column, and
    /// one for the column before.
    steps: [u16; LANES],
    /// By the column, its height, how full the two rows there are, and whether it or the next has a hole.
    level: [u16; LANES],
}

impl Keys {
    #[inline(always)]
    fn of<S: Simd>(simd: S, boards: &Boards, lane: usize) -> Self {
        let (lane, zero, mut columns) = (lane % LANES, Narrow::splat(simd, 0), [0; LANES]);
        for x in 0..WIDTH {
            columns[x + MARGIN] = boards.columns[x][lane];
        }
        let columns = Narrow::load_array(simd, columns);
        let under = columns.and_below();
        let heights = under.count();

        let rises = (heights.slide::<1>(heights) - heights).max(-3).min(3) + 4;
        let steps = rises.bitcast::<Narrow<S>>()
            & Narrow::load_array(simd, const { by_column(WIDTH - 1, 0, u16::MAX) });
        let pairs = (steps << 3) + steps.slide::<1>(zero);
        let steps = ((pairs << 6) + pairs.slide::<2>(zero)) * (2 * CalmNet::ROW_STEPS);

        let row = (under >> 1 | 0x8000) ^ under;
        let [high, low] = [boards.fullness[0][lane], boards.fullness[1][lane]];
        let (here, above) = (
            (row & high).min(1) * 2 + (row & low).min(1),
            (row >> 1 & high).min(1) * 2 + (row >> 1 & low).min(1),
        );
        let has_hole = (under ^ columns).min(1);
        let buried = (has_hole + has_hole).max(has_hole.slide::<1>(zero));
        let place =
            Narrow::load_array(simd, const { by_column(WIDTH, 11, 0) }) + heights.bitcast::<Narrow<S>>();
        let level = (((place << 4) + (here << 2) + above) * 3 + buried) * CalmNet::ROW_STEPS;
        Self { steps: steps.to_array(), level: level.to_array() }
    }
}

/// `each * x + base` in the lanes of the first columns, and zero in the rest.
const fn by_column(columns: usize, each: u16, base: u16) -> [u16; LANES] {
    let (mut lanes, mut x) = ([0; LANES], 0);
    while x < columns {
        lanes[x + MARGIN] = each * x as u16 + base;
        x += 1;
    }
    lanes
}

/// By column, for even rotations and for odd ones: 16 times the rotation plus the column. All ones for no drop.
static TAGS: Aligned<[[[u16; LANES]; 2]; WIDTH]> = {
    let (mut tags, mut i) = ([[[u16::MAX; LANES]; 2]; WIDTH], 0);
    while i < 7 * 4 * WIDTH {
        let (piece, rotation, x) = (i / (4 * WIDTH), i / WIDTH % 4, i % WIDTH);
        let (shapes, slot) = (Piece::ALL[piece].shapes(), CalmNet::slot(piece, rotation));
        if rotation < shapes.len() && x + shapes[rotation].width as usize <= WIDTH {
            tags[x][slot % 2][slot / 2] = (16 * rotation + x) as u16;
        }
        i += 1;
    }
    Aligned(tags)
};

/// By rotation, the cells of each piece as [`Drops`] has them, in both halves of the lanes.
static CELLS: Aligned<[[u16; LANES]; 4]> = {
    let (mut cells, mut i) = ([[0; LANES]; 4], 0);
    while i < 7 * 4 * 4 {
        let (piece, rotation, column) = (i / 16, i / 4 % 4, i % 4);
        if rotation < Piece::ALL[piece].shapes().len() {
            cells[rotation][piece] |=
                (Piece::ALL[piece].shapes()[rotation].columns[column] as u16) << (4 * column);
            cells[rotation][piece + 8] = cells[rotation][piece];
        }
        i += 1;
    }
    Aligned(cells)
};

/// The rows that each column of the first board picks.
pub(super) fn rows(backend: Backend, boards: &Boards) -> [[u16; 3]; WIDTH] {
    let Keys { steps, level } = with_simd!(backend, simd => Keys::of(simd, boards, 0));
    let row = |first: usize, steps: u16| first as u16 + steps / CalmNet::ROW_STEPS;
    std::array::from_fn(|x| {
        [row(0, steps[x]), row(1, steps[x + 1]), row(CalmNet::STEP_ROWS, level[x + MARGIN])]
    })
}
