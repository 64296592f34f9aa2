//! Finds and scores the moves from one position.

use quadrop_game::versus::Pace;
use quadrop_game::{
    Clearing, Columns, LockResult, Piece, Placement, ReachAcross, Rules, Spin, State, Streak, WIDTH,
};
use quadrop_simd::*;

use super::kernel::{Boards, clear_lines, stack_score, wide_score};
use super::weights::{Scaled, Term};
use crate::phase::Phase;

/// Room for two pieces in every rotation and column, each at rest in every other one of 20 rows.
const MAX_MOVES: usize = 1024;

/// A position on a path of the search.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub state: State,
    pub streak: Streak,
    /// Garbage that rises after the next move, less what that cancels.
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
        (rules, weights): (Rules, &Scaled),
        (node, current): (&Node, Piece),
        keeper: &mut impl Keeper,
    ) -> usize {
        let (rules, columns, hand) = (
            rules.lowered(node.lifted).after_clear(node.streak.combo > 0),
            &node.state.board,
            node.state.hand(current),
        );
        let swap = rules.swap(columns, hand);
        self.len = 0;
        for piece in [Some(current), swap].into_iter().flatten() {
            let _span = Phase::Moves.enter();
            self.add(backend, rules, columns, piece);
        }
        // The most that a move which clears nothing can add to its board's score, in each style.
        let (quiet, quiet_streak) = node.count(rules, Clearing::default());
        let wide_most = weights[Term::SteeringFrames].max(0) * rules.pace().longest_steering() as i32;
        let own =
            stack_reward(weights, current, &quiet, node.streak) + kept(weights, quiet_streak, hand.held);
        let swapped = stack_reward(weights, swap.unwrap_or(current), &quiet, node.streak)
            + kept(weights, quiet_streak, Some(current));
        let stack_most = wide_most + own.max(swapped);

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
            let mut locks = [const { None }; LANES];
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
                locks[lane] = Some(counted);
            }
            let combo = lines.min(1) * (i32::from(node.streak.combo) + 1);
            let stack = wide_apart!(simd, stack_score(boards, lifted, weights));
            let wide = wide_apart!(
                simd,
                wide_score(&boards, (combo, &rules.table().attack.combo_totals), lifted, weights)
            );

            drop(span);
            let most = (stack + stack_most).max(wide + wide_most) + node.earned;
            for lane in lanes(most.simd_gt(keeper.bar()).to_bitmask() & used | clears) {
                let placement = self.placements[first + lane];
                let ((lock, streak), held) =
                    (locks[lane].unwrap_or((quiet, quiet_streak)), hand.held_after(placement));
                let earned = node.earned
                    + weights[Term::Attack] * lock.attack as i32
                    + weights[Term::SteeringFrames]
                        * Pace::steering(rules, columns, placement, lock.spin) as i32
                    + weights[Term::ClearingFrames] * rules.pace().clearing(&lock) as i32;
                let as_stack = earned + stack_reward(weights, placement.piece, &lock, node.streak);
                let (value, earned) = (as_stack + kept(weights, streak, held) + stack[lane], as_stack)
                    .max((earned + wide[lane], earned));
                if value > keeper.bar() {
                    let lifted = lifted[lane] as u8;
                    let rest = [
                        held.map_or(7, |held| held as u8),
                        streak.combo,
                        streak.back_to_back.min(1) as u8,
                        lifted,
                    ];
                    let hash =
                        (hash[lane] ^ hash[lane] >> 15).wrapping_mul(0x85eb_ca6b) ^ u32::from_le_bytes(rest);
                    keeper.keep(Child { placement, streak, waiting: 0, lifted, earned, value, hash });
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

/// What the stack style thinks of a move, beyond its attack and its time.
#[inline(always)]
fn stack_reward(weights: &Scaled, piece: Piece, lock: &LockResult, before: Streak) -> i32 {
    let clear = match (lock.spin, lock.lines) {
        _ if lock.is_perfect_clear => return 0,
        (_, 0) => 0,
        (_, 4) => weights[Term::Tetris],
        (Spin::Mini, _) => weights[Term::SpinMini],
        (Spin::Full, lines) => {
            weights[[Term::SpinSingle, Term::SpinDouble, Term::SpinTriple][lines as usize - 1]]
        }
        (Spin::None, lines) => weights[[Term::Single, Term::Double, Term::Triple][lines as usize - 1]],
    };
    let waste = match piece {
        Piece::T if lock.spin == Spin::None => weights[Term::WastedT],
        Piece::I if lock.lines < 4 => weights[Term::WastedI],
        _ => 0,
    };
    clear + waste + weights[Term::ComboClear] * i32::from(lock.lines > 0 && before.combo > 0)
}

/// What the stack style thinks of all that a position has but its board.
#[inline(always)]
fn kept(weights: &Scaled, streak: Streak, held: Option<Piece>) -> i32 {
    weights[Term::BackToBack] * i32::from(streak.back_to_back > 0)
        + weights[Term::Combo] * i32::from(streak.combo.min(12))
        + weights[Term::HeldT] * i32::from(held == Some(Piece::T))
        + weights[Term::HeldI] * i32::from(held == Some(Piece::I))
}
