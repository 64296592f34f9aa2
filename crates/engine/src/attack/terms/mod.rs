//! Values moves by a weighted sum of terms, in integers, so that every CPU adds them alike.

mod kernel;

use std::ops::Index;

use quadrop_game::versus::Pace;
use quadrop_game::{LockResult, Piece, Spin, Streak};
use quadrop_model::{AttackTerm as Term, Terms};
use quadrop_simd::*;

pub(super) use self::kernel::{clear_lines, rows_lacking};
use self::kernel::{stack_score, wide_score};
use super::judge::{Batch, Counts, Judge, UNIT};

const TERMS: usize = Term::NAMES.len();

#[derive(Clone, Debug)]
pub(super) struct Scaled([i32; TERMS]);

impl Scaled {
    pub(super) fn of(terms: &Terms) -> Self {
        Self(std::array::from_fn(|term| (terms.weights[term] * UNIT).round() as i32))
    }
}

impl Index<Term> for Scaled {
    type Output = i32;

    #[inline(always)]
    fn index(&self, term: Term) -> &i32 {
        &self.0[term as usize]
    }
}

impl Judge for Scaled {
    /// Each board's score in the stack style, and in the wide one.
    type Scores<S: Simd> = [Counts<S>; 2];

    #[inline(always)]
    fn score<S: Simd>(&mut self, batch: &Batch<S>) -> (Self::Scores<S>, Counts<S>) {
        let Batch { ply, node, hand, ref boards, lines, lifted, quiet: &(ref quiet, streak), .. } = *batch;
        let combo =
            (lines.min(1) * (i32::from(node.streak.combo) + 1), &ply.rules.table().attack.combo_totals);
        let stack = wide_apart!(lines.simd, stack_score(*boards, lifted, self));
        let wide = wide_apart!(lines.simd, wide_score(boards, combo, lifted, self));

        let own = stack_reward(self, hand.piece, quiet, node.streak) + kept(self, streak, hand.held);
        let swapped = stack_reward(self, hand.held.unwrap_or(hand.piece), quiet, node.streak)
            + kept(self, streak, Some(hand.piece));
        let steering = self[Term::SteeringFrames].max(0) * ply.rules.pace().longest_steering() as i32;
        ([stack, wide], (stack + own.max(swapped)).max(wide) + steering)
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, [stack, wide]: &Self::Scores<S>, batch: &Batch<S>, lane: usize) -> (i32, i32) {
        let (rules, placement, (lock, streak)) = (batch.ply.rules, batch.placements[lane], batch.lock(lane));
        let steering = Pace::steering(rules, &batch.node.state.board, placement, lock.spin);
        let earned = self[Term::Attack] * lock.attack as i32
            + self[Term::SteeringFrames] * steering as i32
            + self[Term::ClearingFrames] * rules.pace().clearing(lock) as i32;
        let as_stack = earned + stack_reward(self, placement.piece, lock, batch.node.streak);
        let position = kept(self, *streak, batch.hand.held_after(placement)) + stack[lane];
        (as_stack + position, as_stack).max((earned + wide[lane], earned))
    }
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
