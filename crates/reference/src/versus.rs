//! One side of a match, to be read against docs/versus.md.

use super::grid::{COLUMNS, Cell};
use super::srs::{Flying, Way};
use super::{Grid, Piece, Rules, Spin, make_move, tetrio};

#[derive(Clone, Debug)]
pub struct Fighter {
    pub rules: Rules,
    pub grid: Grid,
    pub held: Option<Piece>,
    /// The moves in a row that have cleared lines.
    pub combo: usize,
    /// The clears in a row that were tetrises or spins.
    pub back_to_back: u32,
    /// The rows at the bottom that came as garbage.
    pub garbage_rows: usize,
    /// For each row of garbage that waits, the time when it is due and the number of its attack.
    pub waiting: Vec<(u64, usize)>,
    /// The attacks that it has received, the pieces that it has placed, and the rows that it has sent.
    pub received: usize,
    pub pieces: u32,
    pub sent: u32,
    /// The time of the next move.
    pub seconds: f64,
}

/// What a move did.
#[derive(Clone, Debug)]
pub struct Lock {
    pub rotation: usize,
    pub lines: usize,
    /// The best of any way to make the move, if it clears a line.
    pub spin: Spin,
    pub is_perfect_clear: bool,
    pub attack: u32,
    /// The attacks that were left after cancelling.
    pub sent: Vec<u32>,
}

impl Fighter {
    pub fn new(rules: Rules, rows: &[u16]) -> Self {
        let grid = Grid::from_masks(rows, 40);
        let (held, combo, back_to_back, garbage_rows, waiting, received, pieces, sent, seconds) =
            Default::default();
        Self {
            rules,
            grid,
            held,
            combo,
            back_to_back,
            garbage_rows,
            waiting,
            received,
            pieces,
            sent,
            seconds,
        }
    }

    /// The rules of its next move.
    pub fn move_rules(&self) -> Rules {
        Rules { has_cleared: self.combo > 0, ..self.rules }
    }

    fn ways(&self, piece: Piece, cells: [Cell; 4], drops_softly: bool) -> Vec<Way> {
        let start = Flying::spawn(self.move_rules(), &self.grid, piece);
        start.map_or(Vec::new(), |start| start.ways_onto(&self.grid, cells, drops_softly))
    }

    /// The best spin of any way to make a move onto some sorted cells, whether or not it clears a line.
    pub fn spin(&self, piece: Piece, cells: [Cell; 4]) -> Spin {
        let can_spin = piece == Piece::T && Flying::has_corners(self.rules, &self.grid, cells)
            || self.rules.figures.is_tetrio && tetrio::is_stuck(&self.grid, cells);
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
        let (figures, rules) = (self.rules.figures, Rules { locks_out: false, ..self.move_rules() });
        let can_hold = !figures.is_tetrio || Flying::spawn(rules, &self.grid, current).is_some();
        let made = make_move(rules, &self.grid, piece, cells)
            .filter(|_| piece == current || Some(piece) == self.held && can_hold)?;
        let (lines, is_perfect_clear) = (made.full_rows.len(), made.after.stack_height() == 0);
        let spin = if lines > 0 { self.spin(piece, cells) } else { Spin::None };
        let dug = made.full_rows.iter().filter(|&&y| (y as usize) < self.garbage_rows).count();
        let keeps_chain = spin != Spin::None || lines == 4 || figures.is_tetrio && is_perfect_clear;
        let attacks = if lines == 0 {
            Vec::new()
        } else if figures.is_tetrio {
            tetrio::attacks(self, lines, spin, dug > 0, is_perfect_clear)
        } else if is_perfect_clear {
            vec![figures.perfect_clear]
        } else {
            let bonus = if keeps_chain && self.back_to_back > 0 { figures.back_to_back } else { 0 };
            vec![(figures.attack)(spin, lines) + bonus + (figures.combo)(self.combo)]
        };
        let sent = attacks.iter().map(|&rows| self.cancel(rows)).filter(|&rows| rows > 0).collect();
        self.combo = if lines > 0 { self.combo + 1 } else { 0 };
        if lines > 0 {
            self.back_to_back = if keeps_chain { self.back_to_back + 1 } else { 0 };
        }
        (self.garbage_rows, self.pieces) = (self.garbage_rows - dug, self.pieces + 1);
        (self.held, self.grid) = (made.held_after(current, self.held), made.after);
        Some(Lock {
            rotation: made.rotation,
            lines,
            spin,
            is_perfect_clear,
            attack: attacks.iter().sum(),
            sent,
        })
    }

    /// Takes an attack from the garbage that waits, and returns what is left of it.
    fn cancel(&mut self, attack: u32) -> u32 {
        let is_doubled =
            self.rules.figures.is_tetrio && self.pieces < 14 && self.waiting.len() as u32 >= self.sent;
        let sent = attack.saturating_sub(self.waiting.len() as u32);
        let rows = if is_doubled { 2 * attack } else { attack };
        self.waiting.drain(..self.waiting.len().min(rows as usize));
        self.sent += sent;
        sent
    }

    pub fn receive(&mut self, rows: u32, due: u64) {
        self.received += 1;
        self.waiting.extend((0..rows).map(|_| (due, self.received)));
    }

    /// How many rows rise after its latest move, if that ends at this time.
    pub fn due(&self, now: u64) -> usize {
        let due = self.waiting.iter().filter(|row| row.0 <= now).count();
        match self.rules.figures.is_tetrio {
            true if self.combo > 0 => 0,
            true => due.min(8),
            false => due,
        }
    }

    /// Raises a row for each hole, and says whether those are just the rows that are due.
    pub fn rise(&mut self, now: u64, holes: &[u8]) -> bool {
        let due = self.due(now);
        self.waiting.drain(..due);
        for &hole in holes {
            let row: [bool; COLUMNS] = std::array::from_fn(|x| x != usize::from(hole));
            self.grid.rows.insert(0, row);
            self.grid.rows.pop();
            self.garbage_rows = (self.garbage_rows + 1).min(self.grid.height());
        }
        due == holes.len() && holes.iter().all(|&hole| usize::from(hole) < COLUMNS)
    }
}
