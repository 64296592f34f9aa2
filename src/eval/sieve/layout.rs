//! The hard drops, 32 to a vector, with the cells that each one touches. Built at compile time.

use crate::eval::drops::{self, DROPS};
use crate::game::{Piece, Placement, WIDTH};
use crate::simd::BYTE_LANES;

/// A byte for each drop.
pub(super) type Lanes = [u8; BYTE_LANES];

/// The column that stands for either wall.
const WALL: u8 = 15;

/// The two cells beyond one end of a row of a piece.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct End {
    /// All ones if the cells are in the board's right-hand table of rows.
    pub is_right: Lanes,
    /// The bits of the nearer cell and of the farther. A wall has none, so it always tests as filled.
    pub near: Lanes,
    pub far: Lanes,
    /// The nearer cell's column, and how far the cell is above the piece's own cells there, if it has any.
    pub column: Lanes,
    pub clearance: Lanes,
}

/// One row of a piece, which is an unbroken run of cells. Above a piece's top, both ends are walls.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Run {
    pub ends: [End; 2],
    pub length: Lanes,
    /// The column of a run of one cell. A longer run has a wall's, which no well is deep in.
    pub only_column: Lanes,
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Group {
    /// The board's columns under the piece, and how far the piece's lowest cell in each is above its bottom row.
    /// A narrow piece repeats its last column, and has zero in `is_own` there.
    pub columns: [Lanes; 4],
    pub undersides: [Lanes; 4],
    pub is_own: [Lanes; 4],
    /// A spare lane's height is more than any board's, which makes it illegal.
    pub height: Lanes,
    pub runs: [Run; 4],
    /// The height of the tallest drop.
    pub tallest: u8,
}

/// Groups that hold all seven pieces, packed end to end.
pub(super) const ALL_GROUPS: usize = DROPS.len().div_ceil(BYTE_LANES);

pub(super) static ALL: [Group; ALL_GROUPS] = layout(&DROPS);
static EACH: [[Group; 2]; 7] = {
    let (mut each, mut piece) = ([[Group::SPARE; 2]; 7], 0);
    while piece < 7 {
        each[piece] = layout(drops::list(Piece::ALL[piece]));
        piece += 1;
    }
    each
};

#[inline(always)]
pub(super) fn of(piece: Piece) -> &'static [Group] {
    &EACH[piece as usize][..drops::list(piece).len().div_ceil(BYTE_LANES)]
}

const fn layout<const N: usize>(drops: &[Placement]) -> [Group; N] {
    let (mut groups, mut lane) = ([Group::SPARE; N], 0);
    while lane < drops.len() {
        groups[lane / BYTE_LANES].put(lane % BYTE_LANES, drops[lane]);
        lane += 1;
    }
    groups
}

impl Group {
    const SPARE: Self = {
        let (zeros, walls) = ([0; BYTE_LANES], [WALL; BYTE_LANES]);
        let end = End { is_right: zeros, near: zeros, far: zeros, column: walls, clearance: [u8::MAX; _] };
        Self {
            columns: [zeros; 4],
            undersides: [zeros; 4],
            is_own: [zeros; 4],
            height: [100; _],
            runs: [Run { ends: [end; 2], length: zeros, only_column: walls }; 4],
            tallest: 0,
        }
    };

    const fn put(&mut self, lane: usize, drop: Placement) {
        let shape = drop.shape();
        self.height[lane] = shape.height;
        self.tallest = if shape.height > self.tallest { shape.height } else { self.tallest };
        let mut i = 0;
        while i < 4 {
            let column = if i < shape.width { i } else { shape.width - 1 };
            self.columns[i as usize][lane] = drop.x + column;
            self.undersides[i as usize][lane] = shape.undersides[column as usize];
            self.is_own[i as usize][lane] = if i == column { u8::MAX } else { 0 };
            if i < shape.height {
                self.runs[i as usize].put(lane, drop, i as usize);
            }
            i += 1;
        }
    }
}

impl Run {
    const fn put(&mut self, lane: usize, drop: Placement, row: usize) {
        let cells = drop.shape().rows[row] << drop.x;
        let (first, last) = (cells.trailing_zeros() as i32, cells.ilog2() as i32);
        self.length[lane] = cells.count_ones() as u8;
        self.only_column[lane] = if first == last { first as u8 } else { WALL };
        self.ends[0].put(lane, drop, row, first - 1, first - 2);
        self.ends[1].put(lane, drop, row, last + 1, last + 2);
    }
}

impl End {
    const fn put(&mut self, lane: usize, drop: Placement, row: usize, near: i32, far: i32) {
        const fn is_inside(x: i32) -> bool {
            0 <= x && x < WIDTH as i32
        }
        if !is_inside(near) {
            return;
        }
        let first = if near > 4 { 2 } else { 0 };
        self.is_right[lane] = if first > 0 { u8::MAX } else { 0 };
        self.near[lane] = 1 << (near - first);
        self.far[lane] = if is_inside(far) { 1 << (far - first) } else { 0 };
        self.column[lane] = near as u8;
        let mut below = 0;
        while below < row {
            if drop.shape().rows[below] << drop.x >> near & 1 == 1 {
                self.clearance[lane] = (row - below) as u8;
            }
            below += 1;
        }
    }
}
