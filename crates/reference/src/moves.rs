//! Legal moves, found by dropping each rotation a row at a time.

use super::grid::{COLUMNS, Cell};
use super::srs::Flying;
use super::{Grid, Key, Kind, Piece, Rules};

/// No piece locks with its lowest cell above this row, under any rules.
pub(crate) const HIGHEST_LOCK: i32 = 28;

#[derive(Clone, Debug)]
pub struct Move {
    pub piece: Piece,
    pub rotation: usize,
    /// Sorted.
    pub cells: [Cell; 4],
    /// The rows that it fills.
    pub full_rows: Vec<i32>,
    pub after: Grid,
    /// Whether it ends the game.
    pub over: bool,
    /// The rows of the board before the move that a model sees.
    pub(crate) field: usize,
}

impl Move {
    /// The board that it leaves, less any cells that lay above the field.
    pub(crate) fn seen(&self) -> Grid {
        let mut rows = self.after.rows[..self.field - self.full_rows.len()].to_vec();
        rows.resize(self.field, [false; COLUMNS]);
        Grid { rows }
    }

    /// What is held afterwards, when `piece` was the current one.
    pub(crate) fn held_after(&self, piece: Piece, held: Option<Piece>) -> Option<Piece> {
        if self.piece == piece { held } else { Some(piece) }
    }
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
pub(crate) fn cells_at(piece: Piece, turns: usize, corner: Cell) -> [Cell; 4] {
    let (side, mut cells) = boxed(piece);
    for _ in 0..turns {
        cells = cells.map(|[x, y]| [y, side - 1 - x]);
    }
    cells.map(|[x, y]| [corner[0] + x, corner[1] + y])
}

/// How many turns give the piece a new outline.
pub(crate) fn rotations(piece: Piece) -> usize {
    match piece {
        Piece::O => 1,
        Piece::I | Piece::S | Piece::Z => 2,
        Piece::T | Piece::J | Piece::L => 4,
    }
}

/// Where the cells come to rest, sorted.
pub(crate) fn fall(grid: &Grid, mut cells: [Cell; 4]) -> [Cell; 4] {
    while grid.has_room_for(cells.map(|[x, y]| [x, y - 1])) {
        cells = cells.map(|[x, y]| [x, y - 1]);
    }
    cells.sort_unstable();
    cells
}

/// Where a box with its left edge in `column` lands, if that is a legal move.
fn drop_box(rules: Rules, grid: &Grid, piece: Piece, turns: usize, column: i32) -> Option<[Cell; 4]> {
    let height = grid.height() as i32;
    let bottom = if rules.kind == Kind::Java { height - boxed(piece).0 } else { height };
    let start = cells_at(piece, turns, [column, bottom]);
    grid.has_room_for(start).then(|| fall(grid, start)).filter(|cells| cells.iter().all(|&[_, y]| y < height))
}

/// Whether a piece that has been steered onto some cells may lock there.
fn may_lock(rules: Rules, grid: &Grid, cells: [Cell; 4]) -> bool {
    let highest = if rules.locks_out { rules.height as i32 - 1 } else { HIGHEST_LOCK };
    cells.iter().any(|&[_, y]| y <= highest) && (rules.has_tucks || !grid.covers(cells))
}

/// The rotation and the cells of every legal move, by rotation and then from left to right.
fn places(rules: Rules, grid: &Grid, piece: Piece) -> Vec<(usize, [Cell; 4])> {
    let rotations = rotations(piece);
    let mut places = Vec::new();
    if rules.steers() {
        let flying = Flying::spawn(rules, grid, piece);
        places.extend(
            flying
                .into_iter()
                .flat_map(|flying| flying.resting_places(grid))
                .map(|(turns, cells)| (turns % rotations, cells)),
        );
        places.retain(|&(_, cells)| may_lock(rules, grid, cells));
        places.sort_unstable();
        places.dedup();
    } else {
        for rotation in 0..rotations {
            let landings =
                (-3..COLUMNS as i32).filter_map(|column| drop_box(rules, grid, piece, rotation, column));
            places.extend(landings.map(|cells| (rotation, cells)));
        }
    }
    places
}

fn lock(rules: Rules, grid: &Grid, piece: Piece, (rotation, cells): (usize, [Cell; 4])) -> Move {
    let mut after = grid.clone();
    let full_rows = after.lock(cells);
    let over = rules.kind == Kind::Java && after.stack_height() == after.height();
    Move { piece, rotation, cells, full_rows, after, over, field: rules.field() }
}

/// The move onto some sorted cells, if it is legal.
pub fn make_move(rules: Rules, grid: &Grid, piece: Piece, cells: [Cell; 4]) -> Option<Move> {
    let rotation = if rules.steers() {
        let flying = Flying::spawn(rules, grid, piece).filter(|_| may_lock(rules, grid, cells))?;
        [false, true]
            .into_iter()
            .find_map(|drops_softly| flying.ways_onto(grid, cells, drops_softly).pop())?
            .turns
            % rotations(piece)
    } else {
        places(rules, grid, piece).into_iter().find(|place| place.1 == cells)?.0
    };
    Some(lock(rules, grid, piece, (rotation, cells)))
}

/// The moves of the current piece and then of the held one, unless the current one cannot appear.
pub fn moves_with_hold(rules: Rules, grid: &Grid, piece: Piece, held: Option<Piece>) -> Vec<Move> {
    let is_alive = || Flying::spawn(rules, grid, piece).is_some();
    let other = held.filter(|&held| held != piece && is_alive());
    [piece]
        .into_iter()
        .chain(other)
        .flat_map(|piece| {
            places(rules, grid, piece).into_iter().map(move |place| lock(rules, grid, piece, place))
        })
        .collect()
}

/// Where some key presses and a hard drop put a piece, if they make a legal move.
pub fn press_keys(rules: Rules, grid: &Grid, piece: Piece, steering: &[Key]) -> Option<[Cell; 4]> {
    if rules.steers() {
        let flying = steering
            .iter()
            .try_fold(Flying::spawn(rules, grid, piece)?, |flying, &key| flying.press(grid, key));
        return Some(fall(grid, flying?.cells()));
    }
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
