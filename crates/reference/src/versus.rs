//! One side of a match, to be read against docs/versus.md.

use quadrop_game::{Piece, Rules};

use super::grid::{COLUMNS, Cell};
use super::srs::Flying;
use super::{Grid, moves_with_hold};

#[derive(Clone, Debug)]
pub struct Fighter {
    pub rules: Rules,
    pub grid: Grid,
    pub held: Option<Piece>,
    /// The moves in a row that have cleared lines.
    pub combo: usize,
    pub back_to_back: bool,
    /// For each row of garbage that waits, the time when it is due.
    pub waiting: Vec<u64>,
}

impl Fighter {
    pub fn new(rules: Rules, rows: &[u16]) -> Self {
        let grid = Grid::from_masks(rows, 40);
        Self { rules, grid, held: None, combo: 0, back_to_back: false, waiting: Vec::new() }
    }

    /// 0 for no spin, 1 for a mini and 2 for a full one: the best that any last turn gives.
    fn spin(&self, piece: Piece, cells: [Cell; 4]) -> u32 {
        let start = Flying::spawn(&self.grid, piece, self.rules.height()).filter(|_| piece == Piece::T);
        let grade = |([x, y], turns, took_fifth_kick): (Cell, usize, bool)| {
            let nose = [[0, 1], [1, 0], [0, -1], [-1, 0]][turns];
            let corners = [[-1, -1], [-1, 1], [1, -1], [1, 1]];
            let filled: Vec<_> =
                corners.into_iter().filter(|c| self.grid.is_filled([x + c[0], y + c[1]])).collect();
            let in_front = filled.iter().filter(|c| c[0] * nose[0] + c[1] * nose[1] > 0).count();
            if filled.len() < 3 { 0 } else { 1 + u32::from(in_front == 2 || took_fifth_kick) }
        };
        start.into_iter().flat_map(|start| start.turns_onto(&self.grid, cells)).map(grade).max().unwrap_or(0)
    }

    /// Makes a move onto some sorted cells if it is legal, and returns its attack and the part that is sent.
    pub fn place(&mut self, current: Piece, piece: Piece, cells: [Cell; 4]) -> Option<(u32, u32)> {
        let moves = moves_with_hold(self.rules, &self.grid, current, self.held);
        let made = moves.into_iter().find(|legal| legal.piece == piece && legal.cells == cells)?;
        let lines = made.full_rows.len();
        let spin = if lines > 0 { self.spin(piece, cells) } else { 0 };
        (self.held, self.grid) = (made.held_after(current, self.held), made.after);
        if lines == 0 {
            self.combo = 0;
            return Some((0, 0));
        }
        let mut attack = match (spin, lines) {
            (0 | 1, 1) => 0,
            (0 | 1, 2) => 1,
            (0 | 1, 3) | (2, 1) => 2,
            (2, 3) => 6,
            _ => 4,
        };
        let is_difficult = spin > 0 || lines == 4;
        if is_difficult && self.back_to_back {
            attack += 1;
        }
        attack += match self.combo {
            0..=7 => self.combo as u32 / 2,
            8..=10 => 4,
            _ => 5,
        };
        if self.grid.stack_height() == 0 {
            attack = 10;
        }
        (self.combo, self.back_to_back) = (self.combo + 1, is_difficult);
        let mut sent = attack;
        while sent > 0 && !self.waiting.is_empty() {
            self.waiting.remove(0);
            sent -= 1;
        }
        Some((attack, sent))
    }

    pub fn receive(&mut self, rows: u32, due: u64) {
        self.waiting.extend((0..rows).map(|_| due));
    }

    /// Raises a row for each hole, and says whether those are just the rows that are due.
    pub fn rise(&mut self, now: u64, holes: &[u8]) -> bool {
        let before = self.waiting.len();
        self.waiting.retain(|&due| due > now);
        for &hole in holes {
            let row: [bool; COLUMNS] = std::array::from_fn(|x| x != usize::from(hole));
            self.grid.rows.insert(0, row);
            self.grid.rows.pop();
        }
        before - self.waiting.len() == holes.len()
    }
}
