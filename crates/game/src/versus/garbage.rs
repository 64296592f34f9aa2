//! Garbage that waits, and where its holes fall.

use quadrop_base::{Random, Seed};
use serde::{Deserialize, Serialize};

use crate::table::figure;
use crate::{Board, FULL_ROW, MAX_ROWS, Rules, WIDTH};

/// The attacks that are told apart. Any more join the last.
const MAX_ATTACKS: usize = 16;

/// How the garbage of a [`Table`](crate::table::Table) rises.
#[doc(hidden)]
pub struct GarbageTable {
    /// As a chance.
    pub messiness: f64,
    holes_repeat: bool,
    clears_block: bool,
    most_rise: u32,
    pub(super) opener_pieces: u32,
}

impl GarbageTable {
    pub(crate) const fn read(text: &str) -> Self {
        let most_rise = figure(text, "most_rise");
        Self {
            messiness: figure(text, "messiness") as f64 / 100.0,
            holes_repeat: figure(text, "holes_repeat") == 1,
            clears_block: figure(text, "clears_block") == 1,
            most_rise: if most_rise == 0 { u32::MAX } else { most_rise },
            opener_pieces: figure(text, "opener_pieces"),
        }
    }

    /// The most rows that rise after a move.
    #[inline(always)]
    pub fn most_after(&self, has_cleared: bool) -> u32 {
        if has_cleared && self.clears_block { 0 } else { self.most_rise }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Attack {
    rows: u32,
    due: u64,
    /// Whether some of its rows have risen, and so have settled its hole.
    #[serde(default)]
    has_begun: bool,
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
            self.attacks[self.len] = Attack { rows, due, has_begun: false };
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

    /// Takes the rows that are due after a move, and returns the hole of each, in the order that they rise.
    pub(super) fn take_due(&mut self, rules: Rules, now: u64, has_cleared: bool) -> Vec<u8> {
        let (table, mut holes) = (&rules.table().garbage, Vec::new());
        let mut room = table.most_after(has_cleared);
        while self.len > 0 && self.attacks[0].due <= now && room > 0 {
            let (mut random, attack) = (Random::new(self.seed, 1), &mut self.attacks[0]);
            self.seed = Seed(random.bits());
            let rows = attack.rows.min(room);
            // More rows than the board has would only push each other out.
            for _ in 0..rows.min(MAX_ROWS as u32) {
                let is_first = !std::mem::replace(&mut attack.has_begun, true);
                if is_first && table.holes_repeat {
                    self.hole = random.below(WIDTH) as u8;
                } else if is_first || random.unit() < table.messiness {
                    self.hole = (self.hole + 1 + random.below(WIDTH - 1) as u8) % WIDTH as u8;
                }
                holes.push(self.hole);
            }
            (attack.rows, room) = (attack.rows - rows, room - rows);
            if attack.rows == 0 {
                self.pop();
            }
        }
        holes
    }

    /// Gives the rows that have yet to rise other holes.
    pub(super) fn reseed(&mut self, seed: Seed) {
        self.seed = seed;
    }

    fn pop(&mut self) {
        self.attacks.rotate_left(1);
        self.len -= 1;
        self.attacks[MAX_ATTACKS - 1] = Attack::default();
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
