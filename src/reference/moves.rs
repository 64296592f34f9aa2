//! Legal moves, found by dropping each rotation a row at a time.

use super::Grid;
use super::grid::{COLUMNS, Cell};
use crate::game::{Key, Piece, Rules};

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub rotation: usize,
    /// Sorted.
    pub cells: [Cell; 4],
    /// The rows that it fills.
    pub full_rows: Vec<i32>,
    pub after: Grid,
    /// Whether it ends the game.
    pub over: bool,
}

/// The side of a piece's box, and the piece's cells in it before any turn.
fn boxed(piece: Piece) -> (i32, [Cell; 4]) {
    match piece {
        Piece::I => (4, [[0, 2], [1, 2], [2, 2], [3, 2]]),
        Piece::O => (2, [[0, 0], [1, 0], [0, 1], [1, 1]]),
        Piece::T => (3, [[0, 1], [1, 1], [2, 1], [1, 2]]),
        Piece::S => (3, [[0, 1], [1, 1], [1, 2], [2, 2]]),
        Piece::Z => (3, [[1, 1], [2, 1], [0, 2], [1, 2]]),
        Piece::J => (3, [[0, 1], [1, 1], [2, 1], [0, 2]]),
        Piece::L => (3, [[0, 1], [1, 1], [2, 1], [2, 2]]),
    }
}

/// The piece's cells after some clockwise turns, with the lower left corner of its box at `corner`.
pub(super) fn cells_at(piece: Piece, turns: usize, corner: Cell) -> [Cell; 4] {
    let (side, mut cells) = boxed(piece);
    for _ in 0..turns {
        cells = cells.map(|[x, y]| [y, side - 1 - x]);
    }
    cells.map(|[x, y]| [corner[0] + x, corner[1] + y])
}

/// Where the cells come to rest, sorted.
pub(super) fn fall(grid: &Grid, mut cells: [Cell; 4]) -> [Cell; 4] {
    while grid.has_room_for(cells.map(|[x, y]| [x, y - 1])) {
        cells = cells.map(|[x, y]| [x, y - 1]);
    }
    cells.sort_unstable();
    cells
}

/// Where a box with its left edge in `column` lands, if that is a legal move.
fn drop_box(rules: Rules, grid: &Grid, piece: Piece, turns: usize, column: i32) -> Option<[Cell; 4]> {
    let height = grid.height() as i32;
    let bottom = if rules == Rules::REFERENCE { height - boxed(piece).0 } else { height };
    let start = cells_at(piece, turns, [column, bottom]);
    grid.has_room_for(start).then(|| fall(grid, start)).filter(|cells| cells.iter().all(|&[_, y]| y < height))
}

/// Every legal move, by rotation and then from left to right.
pub(crate) fn moves(rules: Rules, grid: &Grid, piece: Piece) -> Vec<Move> {
    let rotations = match piece {
        Piece::O => 1,
        Piece::I | Piece::S | Piece::Z => 2,
        Piece::T | Piece::J | Piece::L => 4,
    };
    let mut moves = Vec::new();
    for rotation in 0..rotations {
        for column in -3..COLUMNS as i32 {
            if let Some(cells) = drop_box(rules, grid, piece, rotation, column) {
                let mut after = grid.clone();
                let full_rows = after.lock(cells);
                let over = rules == Rules::REFERENCE && after.stack_height() == after.height();
                moves.push(Move { rotation, cells, full_rows, after, over });
            }
        }
    }
    moves
}

/// Where some key presses put a piece, if they make a legal move.
pub(crate) fn press_keys(rules: Rules, grid: &Grid, piece: Piece, keys: &[Key]) -> Option<[Cell; 4]> {
    let (&Key::Drop, steering) = keys.split_last()? else { return None };
    let (mut turns, mut column) = (0, if piece == Piece::O { 4 } else { 3 });
    for key in steering {
        match key {
            Key::Cw => turns += 1,
            Key::Left => column -= 1,
            Key::Right => column += 1,
            _ => return None,
        }
    }
    drop_box(rules, grid, piece, turns, column)
}
