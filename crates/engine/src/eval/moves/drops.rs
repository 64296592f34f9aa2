//! The 162 hard drops, laid out at compile time with one in each vector lane.

use std::ops::Range;

use quadrop_game::{Piece, Placement, WIDTH};
use quadrop_simd::LANES;

/// Sixteen drops. Each field holds one number for each lane.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct DropVector {
    /// The piece's cells in each column of the board, with its bottom row in bit 3.
    pub cells: [[u16; LANES]; WIDTH],
    /// The board columns under the piece. A narrow piece repeats its last.
    pub columns: [[i16; LANES]; 4],
    /// How far the piece's lowest cell in each of those columns is above its bottom row.
    pub undersides: [[i16; LANES]; 4],
    /// The piece's four columns, one in each nibble.
    pub nibbles: [i16; LANES],
    /// The piece's height. A spare lane's is more than any board's, which makes it illegal.
    pub height: [i16; LANES],
    /// The drop itself. Its row is 0, except in a vector of [`listed`] moves.
    pub drops: [Placement; LANES],
}

/// The most drops of one piece, and the vectors that hold them.
pub const MOST_DROPS: usize = 34;
pub const PIECE_VECTORS: usize = MOST_DROPS.div_ceil(LANES);
/// The drops of all seven pieces, and the vectors that hold them, packed end to end.
pub const ALL_DROPS: usize = STARTS[7];
pub const ALL_VECTORS: usize = ALL_DROPS.div_ceil(LANES);

static ALL: [DropVector; ALL_VECTORS] = layout(&DROPS);
static EACH: [[DropVector; PIECE_VECTORS]; 7] = {
    let (mut each, mut piece) = ([[DropVector::SPARE; PIECE_VECTORS]; 7], 0);
    while piece < 7 {
        each[piece] = layout(list(Piece::ALL[piece]));
        piece += 1;
    }
    each
};

/// Every drop, on row 0: by piece, then by rotation, then from left to right.
pub static DROPS: [Placement; ALL_DROPS] = {
    let (mut drops, mut lane, mut piece) = ([DropVector::SPARE.drops[0]; _], 0, 0);
    while piece < 7 {
        let (shapes, mut rotation) = (Piece::ALL[piece].shapes(), 0);
        while rotation < shapes.len() {
            let mut x = 0;
            while x + shapes[rotation].width <= WIDTH as u8 {
                drops[lane] = Placement { piece: Piece::ALL[piece], rotation: rotation as u8, x, y: 0 };
                lane += 1;
                x += 1;
            }
            rotation += 1;
        }
        piece += 1;
    }
    drops
};

/// The lane where each piece's drops start when all are packed, and where the last end.
const STARTS: [usize; 8] = {
    let mut starts = [0; 8];
    let mut piece = 0;
    while piece < 7 {
        let (shapes, mut rotation) = (Piece::ALL[piece].shapes(), 0);
        starts[piece + 1] = starts[piece];
        while rotation < shapes.len() {
            starts[piece + 1] += WIDTH + 1 - shapes[rotation].width as usize;
            rotation += 1;
        }
        piece += 1;
    }
    starts
};

/// One piece's part of [`DROPS`].
#[inline(always)]
pub const fn list(piece: Piece) -> &'static [Placement] {
    DROPS.split_at(STARTS[piece as usize + 1]).0.split_at(STARTS[piece as usize]).1
}

/// How many those are.
#[inline(always)]
pub fn drops_of(piece: Piece) -> u64 {
    lanes_in_all(piece).len() as u64
}

/// The same drops in vectors.
#[inline(always)]
pub fn of(piece: Piece) -> &'static [DropVector] {
    &EACH[piece as usize][..lanes_in_all(piece).len().div_ceil(LANES)]
}

#[inline(always)]
pub fn all() -> &'static [DropVector] {
    &ALL
}

/// Where a piece's drops are in [`all`].
#[inline(always)]
pub const fn lanes_in_all(piece: Piece) -> Range<usize> {
    STARTS[piece as usize]..STARTS[piece as usize + 1]
}

/// Lays out moves that were found some other way than by dropping.
pub fn listed(moves: impl Iterator<Item = Placement>, vectors: &mut Vec<DropVector>) {
    vectors.clear();
    for (lane, placement) in moves.enumerate() {
        if lane % LANES == 0 {
            vectors.push(DropVector::SPARE);
        }
        vectors[lane / LANES].put(lane % LANES, placement);
    }
}

const fn layout<const N: usize>(drops: &[Placement]) -> [DropVector; N] {
    let (mut vectors, mut lane) = ([DropVector::SPARE; N], 0);
    while lane < drops.len() {
        vectors[lane / LANES].put(lane % LANES, drops[lane]);
        lane += 1;
    }
    vectors
}

impl DropVector {
    const SPARE: Self = Self {
        cells: [[0; LANES]; WIDTH],
        columns: [[0; LANES]; 4],
        undersides: [[0; LANES]; 4],
        nibbles: [0; LANES],
        height: [100; LANES],
        drops: [Placement { piece: Piece::I, rotation: 0, x: 0, y: 0 }; LANES],
    };

    const fn put(&mut self, lane: usize, drop: Placement) {
        let shape = drop.shape();
        self.drops[lane] = drop;
        self.height[lane] = shape.height as i16;
        let mut i = 0;
        while i < 4 {
            let column = if i < shape.width as usize { i } else { shape.width as usize - 1 };
            self.cells[drop.x as usize + column][lane] = shape.columns[column] as u16;
            self.columns[i][lane] = (drop.x as usize + column) as i16;
            self.undersides[i][lane] = shape.undersides[column] as i16;
            self.nibbles[lane] |= (shape.columns[i] as i16) << (4 * i);
            i += 1;
        }
    }

    #[inline(always)]
    pub(crate) fn is_spare(&self, lane: usize) -> bool {
        self.height[lane] == Self::SPARE.height[0]
    }
}
