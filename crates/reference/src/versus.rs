//! One side of a match, to be read against docs/versus.md.

use super::grid::{COLUMNS, Cell};
use super::srs::{Flying, Way};
use super::{Grid, Piece, Rules, Spin, make_move};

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

/// What a move did.
#[derive(Clone, Copy, Debug)]
pub struct Lock {
    pub rotation: usize,
    pub lines: usize,
    /// The best of any way to make the move, if it clears a line.
    pub spin: Spin,
    pub is_perfect_clear: bool,
    pub attack: u32,
    /// The attack that was left after cancelling.
    pub sent: u32,
}

impl Fighter {
    pub fn new(rules: Rules, rows: &[u16]) -> Self {
        let grid = Grid::from_masks(rows, 40);
        Self { rules, grid, held: None, combo: 0, back_to_back: false, waiting: Vec::new() }
    }

    fn ways(&self, piece: Piece, cells: [Cell; 4], drops_softly: bool) -> Vec<Way> {
        let start = Flying::spawn(self.rules, &self.grid, piece);
        start.map_or(Vec::new(), |start| start.ways_onto(&self.grid, cells, drops_softly))
    }

    /// The best spin of any way to make a move onto some sorted cells, whether or not it clears a line.
    pub fn spin(&self, piece: Piece, cells: [Cell; 4]) -> Spin {
        let can_spin = piece == Piece::T && Flying::has_corners(self.rules, &self.grid, cells);
        let ways = if can_spin { self.ways(piece, cells, true) } else { Vec::new() };
        ways.into_iter().map(|way| way.spin).max().unwrap_or(Spin::None)
    }

    /// The fewest shifts, turns and soft drops that make a move with at least this spin. Soft drops are a last resort.
    pub fn presses(&self, piece: Piece, cells: [Cell; 4], spin: Spin) -> Option<u64> {
        [false, true].into_iter().find_map(|drops_softly| {
            self.ways(piece, cells, drops_softly)
                .into_iter()
                .filter(|way| way.spin >= spin)
                .map(|way| way.presses)
                .min()
        })
    }

    /// Makes a move of a match onto some sorted cells, if it is legal.
    pub fn place(&mut self, current: Piece, piece: Piece, cells: [Cell; 4]) -> Option<Lock> {
        let (figures, rules) = (self.rules.figures, Rules { kind: super::Kind::Match, ..self.rules });
        let made = make_move(rules, &self.grid, piece, cells)
            .filter(|_| piece == current || Some(piece) == self.held)?;
        let (lines, is_perfect_clear) = (made.full_rows.len(), made.after.stack_height() == 0);
        let spin = if lines > 0 { self.spin(piece, cells) } else { Spin::None };
        let is_difficult = spin != Spin::None || lines == 4;
        let attack = if lines == 0 {
            0
        } else if is_perfect_clear {
            figures.perfect_clear
        } else {
            let bonus = if is_difficult && self.back_to_back { figures.back_to_back } else { 0 };
            (figures.attack)(spin, lines) + bonus + (figures.combo)(self.combo)
        };
        (self.combo, self.back_to_back) =
            if lines > 0 { (self.combo + 1, is_difficult) } else { (0, self.back_to_back) };
        (self.held, self.grid) = (made.held_after(current, self.held), made.after);
        let mut sent = attack;
        while sent > 0 && !self.waiting.is_empty() {
            self.waiting.remove(0);
            sent -= 1;
        }
        Some(Lock { rotation: made.rotation, lines, spin, is_perfect_clear, attack, sent })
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
        before - self.waiting.len() == holes.len() && holes.iter().all(|&hole| usize::from(hole) < COLUMNS)
    }
}
