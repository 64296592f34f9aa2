//! Finds and scores the moves from one position.

use quadrop_game::{
    Clearing, Columns, LockResult, Piece, Placement, ReachAcross, Rules, State, Streak, WIDTH,
};
use quadrop_simd::*;

use super::judge::{Batch, Boards, Judge, Ply};
use super::terms::clear_lines;
use crate::phase::Phase;

/// Room for two pieces in every rotation and column, each at rest in more rows than any board has room for.
const MAX_MOVES: usize = 1024;

/// A position on a path of the search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub state: State,
    pub streak: Streak,
    /// Garbage that is due. A move cancels it, and what is left then rises as the rules say.
    pub waiting: u8,
    /// Garbage that has risen on the path. Its holes are unknown, so it lowers the ceiling and leaves the board alone.
    pub lifted: u8,
    /// What the moves so far are worth.
    pub earned: i32,
}

/// A move, and the position that it leads to, less its board.
#[derive(Clone, Copy, Debug)]
pub(super) struct Child {
    pub placement: Placement,
    pub streak: Streak,
    pub waiting: u8,
    pub lifted: u8,
    pub earned: i32,
    /// That, and what the position is worth.
    pub value: i32,
    /// Equal for equal positions.
    pub hash: u32,
}

impl Node {
    #[inline(always)]
    pub(super) fn after(&self, current: Piece, child: &Child) -> Self {
        let mut state = self.state;
        state.apply(current, child.placement);
        Self {
            state,
            streak: child.streak,
            waiting: child.waiting,
            lifted: child.lifted,
            earned: child.earned,
        }
    }

    /// What a move clears and sends.
    pub(super) fn lock(&self, rules: Rules, placement: Placement) -> LockResult {
        self.count(rules, Clearing::of(rules.lowered(self.lifted), &self.state.board, placement, self.streak))
            .0
    }

    #[inline(always)]
    fn count(&self, rules: Rules, clearing: Clearing) -> (LockResult, Streak) {
        let (mut streak, is_perfect_clear) = (self.streak, clearing.is_perfect_clear && self.lifted == 0);
        let mut lock = streak.count(rules, Clearing { is_perfect_clear, ..clearing });
        lock.cancelled = lock.attack.min(self.waiting.into());
        (lock, streak)
    }
}

/// Takes the children that are worth more than its bar.
pub(super) trait Keeper {
    fn bar(&self) -> i32;

    fn keep(&mut self, child: Child);
}

/// The moves from one position, laid out for vector lanes.
#[derive(Clone, Debug)]
pub(super) struct Moves {
    placements: [Placement; MAX_MOVES],
    /// A nibble for each column, as [`Shape::columns`](quadrop_game::Shape) has them: columns 0 to 7.
    low: [u32; MAX_MOVES],
    /// Columns 8 and 9, and above them the shift that lifts a nibble to the piece's row.
    high: [u32; MAX_MOVES],
    len: usize,
    reach: ReachAcross,
    locks: [(LockResult, Streak); LANES],
}

impl Moves {
    pub(super) fn new() -> Box<Self> {
        let blank = Placement { piece: Piece::I, rotation: 0, x: 0, y: 0 };
        Box::new(Self {
            placements: [blank; _],
            low: [0; _],
            high: [0; _],
            len: 0,
            reach: ReachAcross::default(),
            locks: Default::default(),
        })
    }

    #[inline(always)]
    fn add(&mut self, backend: Backend, rules: Rules, columns: &Columns, piece: Piece) {
        let Some(spawn) = rules.spawn(columns, piece) else { return };
        self.reach.find(backend, rules, columns, spawn);
        let mut len = self.len;
        for (rotation, shape) in piece.shapes().iter().enumerate() {
            let nibbles = shape.columns.iter().rev().fold(0, |all, &column| all << 4 | u64::from(column));
            for x in 0..=WIDTH - usize::from(shape.width) {
                let (mut rows, cells) = (self.reach.resting[rotation][x], nibbles << (4 * x));
                if !rules.has_tucks() {
                    rows &= (1_u32 << 31).unbounded_shr(columns.landing(shape, x));
                }
                while rows != 0 {
                    let (y, at) = (31 - rows.trailing_zeros(), len % MAX_MOVES);
                    self.placements[at] =
                        Placement { piece, rotation: rotation as u8, x: x as u8, y: y as u8 };
                    (self.low[at], self.high[at]) = (cells as u32, (cells >> 32) as u32 | (28 - y) << 8);
                    (rows, len) = (rows & (rows - 1), len + 1);
                }
            }
        }
        self.len = len;
    }

    /// The boards of sixteen moves, before their lines clear.
    #[inline(always)]
    fn boards<S: Simd>(&self, simd: S, columns: &Columns, first: usize) -> Boards<S> {
        let low = Wide::from_slice(simd, &self.low[first..first + LANES]);
        let high = Wide::from_slice(simd, &self.high[first..first + LANES]);
        let (mut boards, lift) = ([low; WIDTH], high >> 8);
        for x in 0..WIDTH {
            let nibbles = (if x < 8 { low } else { high } >> (4 * x as u32 % 32)) & 15;
            boards[x] = nibbles << lift | columns.0[x];
        }
        boards
    }

    /// Scores every move from `node`, hands `keeper` those above its bar, and returns how many there were in all.
    #[inline(always)]
    pub(super) fn expand<S: Simd>(
        &mut self,
        (simd, backend): (S, Backend),
        (ply, judge): (&Ply, &mut impl Judge),
        node: &Node,
        keeper: &mut impl Keeper,
    ) -> usize {
        let rules = ply.rules.lowered(node.lifted).after_clear(node.streak.combo > 0);
        let (columns, hand) = (&node.state.board, node.state.hand(ply.piece));
        let swap = rules.swap(columns, hand);
        self.len = 0;
        for piece in [Some(hand.piece), swap].into_iter().flatten() {
            let _span = Phase::Moves.enter();
            self.add(backend, rules, columns, piece);
        }
        let quiet = node.count(rules, Clearing::default());

        for first in (0..self.len).step_by(LANES) {
            let span = Phase::Network.enter();
            let used = u64::MAX >> (64 - (self.len - first).min(LANES));
            let mut boards = self.boards(simd, columns, first);
            let lines = clear_lines(&mut boards);
            let (mut cells, mut hash) = (boards[0], boards[0]);
            for x in 1..WIDTH {
                cells |= boards[x];
                hash = (hash ^ hash >> 15) * 0x9e37_79b1 + boards[x];
            }

            let clears = lines.simd_gt(0).to_bitmask() & used;
            let mut lifted = i32x16::splat(simd, i32::from(node.lifted + node.waiting));
            for lane in lanes(clears) {
                let placement = self.placements[first + lane];
                let spin = self.reach.spin(rules, columns, placement);
                let dug = columns.rows_filled(placement, node.streak.garbage_rows.into());
                let counted = node.count(
                    rules,
                    Clearing { lines: lines[lane] as u32, dug, spin, is_perfect_clear: cells[lane] == 0 },
                );
                if node.waiting > 0 {
                    lifted[lane] -= counted.0.cancelled as i32;
                }
                self.locks[lane] = counted;
            }
            let placements = &self.placements[first..self.len.min(first + LANES)];
            let batch = Batch {
                ply,
                node,
                hand,
                placements,
                boards,
                lines,
                lifted,
                clears,
                locks: &self.locks,
                quiet: &quiet,
            };
            let (scores, most) = judge.score(&batch);
            drop(span);

            for lane in lanes((most + node.earned).simd_gt(keeper.bar()).to_bitmask() & used | clears) {
                let (value, earned) = judge.weigh(&scores, &batch, lane);
                let (value, earned) = (node.earned + value, node.earned + earned);
                if value > keeper.bar() {
                    let (placement, &(lock, streak)) = (placements[lane], batch.lock(lane));
                    let (streak, left) =
                        (rules.table().attack.essence(streak), node.waiting - lock.cancelled as u8);
                    let risen = rules.table().garbage.most_after(lock.lines > 0).min(left.into()) as u8;
                    let held = hand.held_after(placement).map_or(7, |held| held as u8);
                    let rest = [held, streak.combo, streak.back_to_back as u8, lifted[lane] as u8];
                    let hash =
                        (hash[lane] ^ hash[lane] >> 15).wrapping_mul(0x85eb_ca6b) ^ u32::from_le_bytes(rest);
                    let (waiting, lifted) = (left - risen, node.lifted + risen);
                    keeper.keep(Child { placement, streak, waiting, lifted, earned, value, hash });
                }
            }
        }
        self.len
    }
}

#[inline(always)]
fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
