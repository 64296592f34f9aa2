//! Guideline moves, found by trying every key in every position.
//!
//! Turns follow the other description of SRS: the cells turn about a centre, and a kick is the
//! difference between two orientations' offsets.

use quadrop_game::{Key, Piece};

use super::Grid;
use super::grid::Cell;
use super::moves::{cells_at, fall};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Flying {
    piece: Piece,
    pub turns: usize,
    centre: Cell,
}

fn offsets(piece: Piece, turns: usize) -> &'static [Cell] {
    match (piece, turns) {
        (Piece::O, 0) => &[[0, 0]],
        (Piece::O, 1) => &[[0, -1]],
        (Piece::O, 2) => &[[-1, -1]],
        (Piece::O, _) => &[[-1, 0]],
        (Piece::I, 0) => &[[0, 0], [-1, 0], [2, 0], [-1, 0], [2, 0]],
        (Piece::I, 1) => &[[-1, 0], [0, 0], [0, 0], [0, 1], [0, -2]],
        (Piece::I, 2) => &[[-1, 1], [1, 1], [-2, 1], [1, 0], [-2, 0]],
        (Piece::I, _) => &[[0, 1], [0, 1], [0, 1], [0, -1], [0, 2]],
        (_, 1) => &[[0, 0], [1, 0], [1, -1], [0, 2], [1, 2]],
        (_, 3) => &[[0, 0], [-1, 0], [-1, -1], [0, 2], [-1, 2]],
        _ => &[[0, 0]; 5],
    }
}

impl Flying {
    /// A piece appears centred in column 4 of the top visible row, or else a row higher.
    pub(crate) fn spawn(grid: &Grid, piece: Piece, visible_rows: usize) -> Option<Self> {
        let at = |y| Self { piece, turns: 0, centre: [4, visible_rows as i32 + y] };
        [at(-1), at(0)].into_iter().find(|flying| grid.has_room_for(flying.cells()))
    }

    pub(crate) fn cells(self) -> [Cell; 4] {
        let corner = match self.piece {
            Piece::I => [-1, -2],
            Piece::O => [0, 0],
            _ => [-1, -1],
        };
        cells_at(self.piece, 0, corner).map(|cell| {
            let [x, y] = (0..self.turns).fold(cell, |[x, y], _| [y, -x]);
            [self.centre[0] + x, self.centre[1] + y]
        })
    }

    /// Where a key takes the piece, unless it is blocked.
    pub(crate) fn press(self, grid: &Grid, key: Key) -> Option<Self> {
        let moved = |turns, [x, y]: Cell| {
            Some(Self { turns, centre: [self.centre[0] + x, self.centre[1] + y], ..self })
                .filter(|flying| grid.has_room_for(flying.cells()))
        };
        let turned = |turns| {
            let mut pairs = offsets(self.piece, self.turns).iter().zip(offsets(self.piece, turns));
            pairs.find_map(|(from, to)| moved(turns, [from[0] - to[0], from[1] - to[1]]))
        };
        match key {
            Key::Left => moved(self.turns, [-1, 0]),
            Key::Right => moved(self.turns, [1, 0]),
            Key::Down => moved(self.turns, [0, -1]),
            Key::Cw => turned((self.turns + 1) % 4),
            Key::Ccw => turned((self.turns + 3) % 4),
            _ => None,
        }
    }

    /// Every position in which the piece can lock, as its turns and its sorted cells.
    pub(crate) fn resting_places(self, grid: &Grid) -> Vec<(usize, [Cell; 4])> {
        let resting = self.reach(grid).into_iter().filter(|flying| flying.press(grid, Key::Down).is_none());
        resting.map(|flying| (flying.turns, fall(grid, flying.cells()))).collect()
    }

    /// Each way in which a turn brings the piece onto some sorted cells: its centre, its turns, and whether it took
    /// the fifth kick.
    pub(crate) fn turns_onto(self, grid: &Grid, cells: [Cell; 4]) -> Vec<(Cell, usize, bool)> {
        let mut ways = Vec::new();
        for from in self.reach(grid) {
            for to in [Key::Cw, Key::Ccw].into_iter().filter_map(|key| from.press(grid, key)) {
                let fifth = [from, to].map(|flying| offsets(self.piece, flying.turns).get(4).copied());
                let took_fifth = matches!(fifth, [Some(a), Some(b)]
                    if to.centre == [from.centre[0] + a[0] - b[0], from.centre[1] + a[1] - b[1]]);
                if to.cells().iter().all(|cell| cells.contains(cell)) {
                    ways.push((to.centre, to.turns, took_fifth));
                }
            }
        }
        ways
    }

    /// Every position that the keys can bring the piece to.
    fn reach(self, grid: &Grid) -> Vec<Self> {
        let mut seen = vec![[[false; 4]; 10]; grid.height() + 8];
        let (mut waiting, mut reached) = (vec![self], Vec::new());
        while let Some(flying) = waiting.pop() {
            let [x, y] = flying.centre.map(|n| n as usize);
            if std::mem::replace(&mut seen[y][x][flying.turns], true) {
                continue;
            }
            reached.push(flying);
            let keys = [Key::Left, Key::Right, Key::Down, Key::Cw, Key::Ccw];
            waiting.extend(keys.into_iter().filter_map(|key| flying.press(grid, key)));
        }
        reached
    }
}
