//! Guideline moves, found by trying every key in every position.
//!
//! Turns follow the other description of SRS: the cells turn about a centre, and a kick is the
//! difference between two orientations' offsets.

use super::grid::Cell;
use super::moves::{HIGHEST_LOCK, cells_at, fall};
use super::rules::Kick;
use super::tetrio::is_stuck;
use super::{Figures, Grid, Key, Piece, Rules, Spin};

const KEYS: [Key; 6] = [Key::Left, Key::Right, Key::Cw, Key::Ccw, Key::Half, Key::Down];

const CORNERS: [Cell; 4] = [[-1, -1], [-1, 1], [1, -1], [1, 1]];

/// A way to make a move.
pub(crate) struct Way {
    pub turns: usize,
    pub spin: Spin,
    pub presses: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flying {
    figures: &'static Figures,
    piece: Piece,
    turns: usize,
    centre: Cell,
    /// The spin that it would have if it locked here.
    spin: Spin,
}

pub(crate) fn offsets(piece: Piece, turns: usize) -> &'static [Cell] {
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

pub(crate) fn srs_kick(piece: Piece, from: usize, to: usize, number: usize) -> Option<Kick> {
    let is_quarter = (from + to) % 2 == 1;
    let (from, to) = (offsets(piece, from).get(number)?, offsets(piece, to)[number]);
    is_quarter.then_some(([from[0] - to[0], from[1] - to[1]], number == 4))
}

impl Flying {
    pub(crate) fn spawn(rules: Rules, grid: &Grid, piece: Piece) -> Option<Self> {
        let (figures, x) = (rules.figures, (rules.figures.spawn_column)(piece));
        let mut rows: Vec<_> = figures.spawn_rows.iter().map(|row| rules.height as i32 + row).collect();
        if figures.is_tetrio && rules.has_cleared {
            rows.extend(rows[0] + 1..=HIGHEST_LOCK);
        }
        let at = |y| Self { figures, piece, turns: 0, centre: [x, y], spin: Spin::None };
        rows.into_iter().map(at).find(|flying| grid.has_room_for(flying.cells()))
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

    /// Where a key takes the piece, unless it is blocked or would rise out of the lowest 32 rows.
    pub(crate) fn press(self, grid: &Grid, key: Key) -> Option<Self> {
        let moved = |turns, [x, y]: Cell| {
            Some(Self { turns, centre: [self.centre[0] + x, self.centre[1] + y], spin: Spin::None, ..self })
                .filter(|flying| {
                    let cells = flying.cells();
                    grid.has_room_for(cells) && cells.iter().any(|&[_, y]| y < 32)
                })
        };
        let turned = |turns| {
            let mut kicks =
                (0..).map_while(|number| (self.figures.kick)(self.piece, self.turns, turns, number));
            kicks.find_map(|(shift, is_full)| Some(moved(turns, shift)?.spun(grid, is_full)))
        };
        match key {
            Key::Left => moved(self.turns, [-1, 0]),
            Key::Right => moved(self.turns, [1, 0]),
            Key::Down => moved(self.turns, [0, -1]),
            Key::Cw => turned((self.turns + 1) % 4),
            Key::Ccw => turned((self.turns + 3) % 4),
            Key::Half => turned((self.turns + 2) % 4),
        }
    }

    /// Grades the turn that brought it here.
    fn spun(self, grid: &Grid, kick_is_full: bool) -> Self {
        let ([x, y], nose) = (self.centre, [[0, 1], [1, 0], [0, -1], [-1, 0]][self.turns]);
        let filled = CORNERS.into_iter().filter(|c| grid.is_filled([x + c[0], y + c[1]]));
        let in_front = filled.clone().filter(|c| c[0] * nose[0] + c[1] * nose[1] > 0);
        let [corners, front_corners] = self.figures.spin_corners;
        if self.piece != Piece::T || filled.count() < corners {
            let is_mini = self.figures.is_tetrio && is_stuck(grid, self.cells());
            return Self { spin: if is_mini { Spin::Mini } else { Spin::None }, ..self };
        }
        Self {
            spin: if kick_is_full || in_front.count() >= front_corners { Spin::Full } else { Spin::Mini },
            ..self
        }
    }

    /// Every position in which the piece can lock, as its turns and its sorted cells.
    pub(crate) fn resting_places(self, grid: &Grid) -> Vec<(usize, [Cell; 4])> {
        let resting =
            self.reach(grid, &KEYS).into_iter().filter(|(flying, _)| flying.press(grid, Key::Down).is_none());
        resting.map(|(flying, _)| (flying.turns, fall(grid, flying.cells()))).collect()
    }

    /// Each way to drop the piece onto some sorted cells, with or without soft drops.
    pub(crate) fn ways_onto(self, grid: &Grid, cells: [Cell; 4], drops_softly: bool) -> Vec<Way> {
        let reached = self.reach(grid, if drops_softly { &KEYS } else { &KEYS[..5] }).into_iter();
        let outline = |mut cells: [Cell; 4]| {
            cells.sort_unstable();
            cells.map(|[x, y]| [x, y - cells[0][1]])
        };
        let ways = reached.filter(|&(flying, _)| {
            outline(flying.cells()) == outline(cells) && fall(grid, flying.cells()) == cells
        });
        // A piece that falls after its last turn has not spun.
        let spin = |flying: Self| flying.press(grid, Key::Down).map_or(flying.spin, |_| Spin::None);
        ways.map(|(flying, presses)| Way { turns: flying.turns, spin: spin(flying), presses }).collect()
    }

    /// Whether a T on these cells has enough filled corners to have spun.
    pub(crate) fn has_corners(rules: Rules, grid: &Grid, cells: [Cell; 4]) -> bool {
        let touches_all = |a: &&Cell| cells.iter().all(|b| (a[0] - b[0]).abs() + (a[1] - b[1]).abs() <= 1);
        let corners = |centre: &Cell| {
            CORNERS.iter().filter(|c| grid.is_filled([centre[0] + c[0], centre[1] + c[1]])).count()
        };
        cells.iter().find(touches_all).is_some_and(|centre| corners(centre) >= rules.figures.spin_corners[0])
    }

    /// Every position that these keys can bring the piece to, and the fewest presses that do.
    fn reach(self, grid: &Grid, keys: &[Key]) -> Vec<(Self, u64)> {
        let mut seen = vec![[[[false; 3]; 4]; 10]; grid.height() + 8];
        let mut is_new = |flying: &Self| {
            let [x, y] = flying.centre.map(|n| n as usize);
            !std::mem::replace(&mut seen[y][x][flying.turns][flying.spin as usize], true)
        };
        let (mut reached, mut next) = (vec![(self, 0)], 0);
        while let Some(&(flying, presses)) = reached.get(next) {
            let moved = keys.iter().filter_map(|&key| flying.press(grid, key)).filter(&mut is_new);
            reached.extend(moved.map(|flying| (flying, presses + 1)));
            next += 1;
        }
        reached
    }
}
