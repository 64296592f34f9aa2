//! The hard drops, one in each byte of a vector, with the cells that each one touches. Built at compile time.

use quadrop_game::{Piece, Placement, WIDTH};

use crate::eval::moves::drops::{self, ALL_DROPS, DROPS};

/// The column that stands for either wall.
const WALL: u8 = 15;

/// The two cells beyond one end of a row of a piece. Every field has a byte for each of `N` drops.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct RunEnd<const N: usize> {
    /// All ones if the cells are in the board's right-hand table of rows.
    pub is_right: [u8; N],
    /// The bits of the nearer cell and of the farther. A wall has none, so it always tests as filled.
    pub near: [u8; N],
    pub far: [u8; N],
    /// The nearer cell's column, and how far the cell is above the piece's own cells there, if it has any.
    pub column: [u8; N],
    pub clearance: [u8; N],
    /// All ones if the row beneath has its nearer cell in the same column.
    pub continues: [u8; N],
}

/// One row of a piece, which is an unbroken run of cells. Above a piece's top, both ends are walls.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Run<const N: usize> {
    pub ends: [RunEnd<N>; 2],
    pub length: [u8; N],
    /// The column of a run of one cell. A longer run has a wall's, which no well is deep in.
    pub only_column: [u8; N],
}

/// The left or the right side of a piece.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Side<const N: usize> {
    /// The column beside the piece, and all ones unless that is a wall.
    pub column: [u8; N],
    pub is_inside: [u8; N],
    /// The height of the piece's outermost column, from the piece's bottom row.
    pub top: [u8; N],
}

/// `N` drops.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct DropBytes<const N: usize> {
    /// The board's columns under the piece, how far the piece's lowest cell in each is above its bottom row, and
    /// how many cells it has there. A narrow piece repeats its last column, and has zero in `is_own` there.
    pub columns: [[u8; N]; 4],
    pub undersides: [[u8; N]; 4],
    pub is_own: [[u8; N]; 4],
    pub cells: [[u8; N]; 4],
    /// A spare lane's height is more than any board's, which makes it illegal.
    pub height: [u8; N],
    pub runs: [Run<N>; 4],
    pub sides: [Side<N>; 2],
    /// The [`step_bit`] of each pair of the piece's own columns.
    pub steps: [u8; N],
    /// The height of the tallest drop.
    pub tallest: u8,
}

/// The drops of each piece, and of all seven packed end to end.
pub(super) struct Layout<const N: usize, const EACH: usize, const ALL: usize> {
    each: [[DropBytes<N>; EACH]; 7],
    all: [DropBytes<N>; ALL],
}

pub(super) static NARROW: Layout<32, 2, { ALL_DROPS.div_ceil(32) }> = Layout::new();
pub(super) static WIDE: Layout<64, 1, { ALL_DROPS.div_ceil(64) }> = Layout::new();

impl<const N: usize, const EACH: usize, const ALL: usize> Layout<N, EACH, ALL> {
    const fn new() -> Self {
        let (mut each, mut piece) = ([[DropBytes::SPARE; EACH]; 7], 0);
        while piece < 7 {
            each[piece] = vectors(drops::list(Piece::ALL[piece]));
            piece += 1;
        }
        Self { each, all: vectors(&DROPS) }
    }

    /// The drops of one piece, or of all.
    #[inline(always)]
    pub(super) fn of(&self, piece: Option<Piece>) -> &[DropBytes<N>] {
        match piece {
            Some(piece) => &self.each[piece as usize][..drops::list(piece).len().div_ceil(N)],
            None => &self.all,
        }
    }
}

const fn vectors<const N: usize, const COUNT: usize>(drops: &[Placement]) -> [DropBytes<N>; COUNT] {
    let (mut vectors, mut lane) = ([DropBytes::SPARE; COUNT], 0);
    while lane < drops.len() {
        vectors[lane / N].put(lane % N, drops[lane]);
        lane += 1;
    }
    vectors
}

/// The bit that stands for a rise from one column to the next, of from -2 to 2 rows.
pub(super) const fn step_bit(rise: i32) -> u8 {
    if rise.abs() <= 2 { 1 << (rise + 2) } else { 0 }
}

const fn is_inside(x: i32) -> bool {
    0 <= x && x < WIDTH as i32
}

const fn mask(holds: bool) -> u8 {
    if holds { u8::MAX } else { 0 }
}

/// The height of one of a piece's columns, from the piece's bottom row.
const fn top(drop: Placement, column: u8) -> u8 {
    4 - drop.shape().columns[column as usize].trailing_zeros() as u8
}

impl<const N: usize> DropBytes<N> {
    const SPARE: Self = {
        let (zeros, walls) = ([0; N], [WALL; N]);
        let clearance = [u8::MAX; N];
        let end =
            RunEnd { is_right: zeros, near: zeros, far: zeros, column: walls, clearance, continues: zeros };
        Self {
            columns: [zeros; 4],
            undersides: [zeros; 4],
            is_own: [zeros; 4],
            cells: [zeros; 4],
            height: [100; N],
            runs: [Run { ends: [end; 2], length: zeros, only_column: walls }; 4],
            sides: [Side { column: walls, is_inside: zeros, top: zeros }; 2],
            steps: zeros,
            tallest: 0,
        }
    };

    const fn put(&mut self, lane: usize, drop: Placement) {
        let shape = drop.shape();
        self.height[lane] = shape.height;
        self.tallest = if shape.height > self.tallest { shape.height } else { self.tallest };
        self.sides[0].put(lane, drop.x as i32 - 1, top(drop, 0));
        self.sides[1].put(lane, (drop.x + shape.width) as i32, top(drop, shape.width - 1));
        let mut i = 0;
        while i < 4 {
            let column = if i < shape.width { i } else { shape.width - 1 };
            self.columns[i as usize][lane] = drop.x + column;
            self.undersides[i as usize][lane] = shape.undersides[column as usize];
            self.is_own[i as usize][lane] = mask(i == column);
            self.cells[i as usize][lane] = shape.columns[i as usize].count_ones() as u8;
            if i + 1 < shape.width {
                self.steps[lane] |= step_bit(top(drop, i + 1) as i32 - top(drop, i) as i32);
            }
            if i < shape.height {
                self.put_run(lane, drop, i as usize);
            }
            i += 1;
        }
    }

    const fn put_run(&mut self, lane: usize, drop: Placement, row: usize) {
        let (cells, run) = (drop.shape().rows[row] << drop.x, &mut self.runs[row]);
        let (first, last) = (cells.trailing_zeros() as i32, cells.ilog2() as i32);
        run.length[lane] = cells.count_ones() as u8;
        run.only_column[lane] = if first == last { first as u8 } else { WALL };
        run.ends[0].put(lane, drop, row, first - 1, first - 2);
        run.ends[1].put(lane, drop, row, last + 1, last + 2);
        if row > 0 {
            let beneath = drop.shape().rows[row - 1] << drop.x;
            run.ends[0].continues[lane] = mask(beneath.trailing_zeros() as i32 == first);
            run.ends[1].continues[lane] = mask(beneath.ilog2() as i32 == last);
        }
    }
}

impl<const N: usize> Side<N> {
    const fn put(&mut self, lane: usize, column: i32, top: u8) {
        self.column[lane] = if is_inside(column) { column as u8 } else { WALL };
        self.is_inside[lane] = mask(is_inside(column));
        self.top[lane] = top;
    }
}

impl<const N: usize> RunEnd<N> {
    const fn put(&mut self, lane: usize, drop: Placement, row: usize, near: i32, far: i32) {
        if !is_inside(near) {
            return;
        }
        let first = if near > 4 { 2 } else { 0 };
        self.is_right[lane] = mask(first > 0);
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
