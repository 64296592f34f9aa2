//! Garbage that waits, and where its holes fall.

use quadrop_base::{Random, Seed};
use serde::{Deserialize, Serialize};

use crate::{Board, FULL_ROW, MAX_ROWS, Rules, WIDTH};

/// The attacks that are told apart. Any more join the last.
const MAX_ATTACKS: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Attack {
    rows: u32,
    due: u64,
}

/// Attacks that have not yet risen, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Garbage {
    attacks: [Attack; MAX_ATTACKS],
    len: usize,
    /// Each attack that rises draws its holes from this, and leaves the next one's.
    seed: Seed,
    /// The column of the latest hole.
    hole: u8,
}

impl Garbage {
    pub(super) fn new(seed: Seed) -> Self {
        Self { attacks: [Attack::default(); _], len: 0, seed, hole: Random::new(seed, 0).below(WIDTH) as u8 }
    }

    pub(super) fn rows(&self) -> u32 {
        self.attacks[..self.len].iter().fold(0, |rows, attack| rows.saturating_add(attack.rows))
    }

    pub(super) fn push(&mut self, rows: u32, due: u64) {
        if self.len == MAX_ATTACKS {
            let last = &mut self.attacks[MAX_ATTACKS - 1];
            last.rows = last.rows.saturating_add(rows);
        } else if rows > 0 {
            self.attacks[self.len] = Attack { rows, due };
            self.len += 1;
        }
    }

    /// Takes up to `attack` rows from the oldest, and returns how many it took.
    pub(super) fn cancel(&mut self, attack: u32) -> u32 {
        let mut left = attack;
        while left > 0 && self.len > 0 {
            let taken = left.min(self.attacks[0].rows);
            left -= taken;
            self.attacks[0].rows -= taken;
            if self.attacks[0].rows == 0 {
                self.pop();
            }
        }
        attack - left
    }

    /// Takes the attacks that are due, and returns the hole of each row, in the order that they rise.
    pub(super) fn take_due(&mut self, rules: Rules, now: u64) -> Vec<u8> {
        let mut holes = Vec::new();
        while self.len > 0 && self.attacks[0].due <= now {
            let mut random = Random::new(self.seed, 1);
            self.seed = Seed(random.bits());
            // More rows than the board has would only push each other out.
            for row in 0..self.pop().rows.min(MAX_ROWS as u32) {
                if row == 0 || random.unit() < rules.table().messiness {
                    self.hole = (self.hole + 1 + random.below(WIDTH - 1) as u8) % WIDTH as u8;
                }
                holes.push(self.hole);
            }
        }
        holes
    }

    /// Gives the rows that have yet to rise other holes.
    pub(super) fn reseed(&mut self, seed: Seed) {
        self.seed = seed;
    }

    fn pop(&mut self) -> Attack {
        self.attacks.rotate_left(1);
        self.len -= 1;
        std::mem::take(&mut self.attacks[MAX_ATTACKS - 1])
    }
}

impl Board {
    /// Pushes a row in from below for each hole. Cells that pass 40 rows are lost.
    #[doc(hidden)]
    pub fn raise(&mut self, holes: &[u8]) {
        let garbage = holes.iter().rev().map(|hole| FULL_ROW ^ 1 << hole);
        let rows: Vec<_> = garbage.chain(self.rows().iter().copied()).take(MAX_ROWS).collect();
        *self = Self::from_rows(&rows).expect("no row is full");
    }
}
