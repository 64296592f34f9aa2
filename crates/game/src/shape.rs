//! The rotation tables, built from `tables/pieces.txt` at compile time.

use super::{Piece, WIDTH};

/// One rotation of a piece, trimmed to its cells.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub width: u8,
    pub height: u8,
    /// Each cell as `[x, y]`.
    pub cells: [[u8; 2]; 4],
    /// Row masks, bottom first.
    pub rows: [u16; 4],
    /// Column masks, left first, with the bottom row in bit 3.
    pub columns: [u8; 4],
    /// The same masks with nine empty columns before them, so that ten in a row span the board.
    padded: [u32; 2 * WIDTH - 1],
    /// How far each column's lowest cell is above the bottom row. Past the shape's width, more than any height.
    pub undersides: [u8; 4],
    /// Empty columns of the rotation's box to the left of the cells.
    pub box_left: u8,
    /// Empty rows of the rotation's box above the cells.
    pub box_top: u8,
}

/// Each piece's rotations, and how many it has.
static ROTATIONS: [([Shape; 4], usize); 7] = parse(quadrop_tables::PIECES);

impl Piece {
    /// The piece's distinct rotations, clockwise from the one that it appears in.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn shapes(self) -> &'static [Shape] {
        let (shapes, count) = &ROTATIONS[self as usize];
        shapes.split_at(*count).0
    }
}

const fn parse(text: &[u8]) -> [([Shape; 4], usize); 7] {
    let mut table = [([Shape::BLANK; 4], 0); 7];
    let mut piece = 0;
    while piece < 7 {
        let mut at = 0;
        while !(text[at] == b'\n' && text[at + 1] == Piece::ALL[piece].letter() as u8) {
            at += 1;
        }
        let boxes = text.split_at(at + 3).1;
        let (size, stride) = (span(boxes, b' '), span(boxes, b'\n') + 1);
        let count = stride / (size + 1);
        let mut rotation = 0;
        while rotation < count {
            table[piece].0[rotation] = Shape::read(boxes.split_at(rotation * (size + 1)).1, size, stride);
            rotation += 1;
        }
        table[piece].1 = count;
        piece += 1;
    }
    table
}

/// The bytes before the first `end` or line break.
const fn span(text: &[u8], end: u8) -> usize {
    let mut length = 0;
    while text[length] != end && text[length] != b'\n' {
        length += 1;
    }
    length
}

impl Shape {
    const BLANK: Self = Self {
        width: 0,
        height: 0,
        cells: [[0; 2]; 4],
        rows: [0; 4],
        columns: [0; 4],
        padded: [0; _],
        undersides: [u8::MAX; 4],
        box_left: 0,
        box_top: 0,
    };

    /// The shape's mask in each column of the board, with its left edge in column `x`.
    #[inline(always)]
    pub(crate) fn across(&self, x: usize) -> &[u32; WIDTH] {
        self.padded[WIDTH - 1 - x..].first_chunk().expect("the padding is a board wide")
    }

    /// Reads a drawn box of `size` by `size` cells whose rows start `stride` bytes apart.
    const fn read(drawing: &[u8], size: usize, stride: usize) -> Self {
        let mut cells = [(0, 0); 4];
        let (mut found, mut left, mut i) = (0, size, 0);
        while i < size * size {
            let (down, across) = (i / size, i % size);
            if drawing[down * stride + across] == b'#' {
                cells[found] = (down, across);
                found += 1;
                left = if across < left { across } else { left };
            }
            i += 1;
        }
        assert!(found == 4, "every box in tables/pieces.txt needs four cells");

        let (top, bottom) = (cells[0].0, cells[3].0);
        let mut shape = Self {
            height: (bottom - top + 1) as u8,
            box_left: left as u8,
            box_top: top as u8,
            ..Self::BLANK
        };
        i = 0;
        while i < 4 {
            let (x, y) = (cells[i].1 - left, bottom - cells[i].0);
            shape.cells[i] = [x as u8, y as u8];
            shape.rows[y] |= 1 << x;
            shape.columns[x] |= 8 >> y;
            shape.padded[WIDTH - 1 + x] |= 8 >> y;
            // Cells come from the top down, so the last in a column is its lowest.
            shape.undersides[x] = y as u8;
            shape.width = if x as u8 >= shape.width { x as u8 + 1 } else { shape.width };
            i += 1;
        }
        shape
    }
}
