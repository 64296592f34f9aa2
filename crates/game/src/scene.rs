//! A board that remembers which piece filled each cell, for whatever draws it in colour.

use serde::{Deserialize, Serialize};

use crate::{Board, Piece, Placement, WIDTH};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tile {
    #[default]
    Empty,
    /// Filled before anyone was watching.
    Grey,
    Of(Piece),
    /// Where a piece would land.
    Ghost(Piece),
    /// Where the bot would put it.
    Hint,
}

/// The guideline colours, in the order of [`Piece::ALL`].
pub const PIECE_COLOURS: [[u8; 3]; 7] = [
    [49, 199, 239],
    [247, 211, 8],
    [173, 77, 186],
    [66, 182, 66],
    [239, 52, 61],
    [90, 111, 223],
    [239, 131, 33],
];
pub const GREY: [u8; 3] = [130, 130, 140];
/// The colours of a picture between its cells, and in the empty ones.
pub const FRAME: [u8; 3] = [18, 18, 24];
pub const EMPTY: [u8; 3] = [34, 34, 44];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    /// From the bottom up, as far as anything has been drawn.
    rows: Vec<[Tile; WIDTH]>,
}

impl Scene {
    pub fn of(board: &Board) -> Self {
        let row = |y| std::array::from_fn(|x| if board.is_filled(x, y) { Tile::Grey } else { Tile::Empty });
        Self { rows: (0..board.rows().len()).map(row).collect() }
    }

    pub fn tile(&self, x: usize, y: usize) -> Tile {
        self.rows.get(y).map_or(Tile::Empty, |row| row[x])
    }

    /// The cells from the bottom up, as far as the last row that has any. Each is a piece's letter, or the small letter
    /// for its ghost, `X` for grey, `+` for a hint, or a dot.
    pub fn letters(&self) -> String {
        let letter = |tile: &Tile| match *tile {
            Tile::Empty => '.',
            Tile::Grey => 'X',
            Tile::Of(piece) => piece.letter(),
            Tile::Ghost(piece) => piece.letter().to_ascii_lowercase(),
            Tile::Hint => '+',
        };
        let top = self.rows.iter().rposition(|row| *row != [Tile::Empty; WIDTH]).map_or(0, |y| y + 1);
        self.rows[..top].as_flattened().iter().map(letter).collect()
    }

    /// The same scene with a piece's cells drawn over it. No row clears.
    #[must_use]
    pub fn with(mut self, placement: Placement, tile: Tile) -> Self {
        self.rows.resize(self.rows.len().max(placement.y() + 4), Default::default());
        placement.cells().into_iter().for_each(|[x, y]| self.rows[y][x] = tile);
        self
    }

    /// Pushes a grey row in from below for each hole.
    pub fn raise(&mut self, holes: &[u8]) {
        let row =
            |&hole| std::array::from_fn(|x| if x == usize::from(hole) { Tile::Empty } else { Tile::Grey });
        self.rows.splice(..0, holes.iter().rev().map(row));
    }

    pub fn lock(&mut self, placement: Placement) {
        *self = std::mem::take(self).with(placement, Tile::Of(placement.piece));
        self.rows.retain(|row| row.contains(&Tile::Empty));
    }
}
