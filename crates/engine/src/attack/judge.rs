//! What values the moves of the attacking search: a network, or weighted terms.

use quadrop_base::error::Result;
use quadrop_game::{Bag, Hand, LockResult, Piece, Placement, Rules, Streak, WIDTH};
use quadrop_model::{AttackNet, Model, Objective, Weights};
use quadrop_simd::{LANES, Simd, Wide, i32x16};

use super::children::Node;
use super::terms::Scaled;

/// The integer that a row of attack is worth to a network, and that a term's weight of 1 becomes.
pub(super) const UNIT: f64 = AttackNet::ROW as f64;

pub(super) type Boards<S> = [Wide<S>; WIDTH];
pub(super) type Counts<S> = i32x16<S>;

/// One level of a search.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ply<'a> {
    pub rules: Rules,
    pub piece: Piece,
    /// The known pieces after it, and what can follow those.
    pub rest: &'a [Piece],
    pub bag: Bag,
}

/// Up to sixteen moves from one position.
pub(super) struct Batch<'a, S: Simd> {
    pub ply: &'a Ply<'a>,
    pub node: &'a Node,
    pub hand: Hand,
    pub placements: &'a [Placement],
    /// What each leaves, once its lines have cleared.
    pub boards: Boards<S>,
    pub lines: Counts<S>,
    /// The garbage that has risen beneath each board, or still waits to.
    pub lifted: Counts<S>,
    /// A bit for each move that clears, and what those do.
    pub clears: u64,
    pub locks: &'a [(LockResult, Streak); LANES],
    /// What any other does.
    pub quiet: &'a (LockResult, Streak),
}

impl<S: Simd> Batch<'_, S> {
    /// What a move sends, and the streak that it leaves.
    #[inline(always)]
    pub(super) fn lock(&self, lane: usize) -> &(LockResult, Streak) {
        if self.clears >> lane & 1 == 1 { &self.locks[lane] } else { self.quiet }
    }
}

/// Values a batch in two steps, since most of its moves are too poor to need the second.
pub(super) trait Judge {
    type Scores<S: Simd>;

    /// Its work on all the boards, and the most that each move is worth if it clears nothing.
    fn score<S: Simd>(&mut self, batch: &Batch<S>) -> (Self::Scores<S>, Counts<S>);

    /// What one move and its position are worth, and the move's part of that.
    fn weigh<S: Simd>(&self, scores: &Self::Scores<S>, batch: &Batch<S>, lane: usize) -> (i32, i32);
}

#[derive(Clone, Debug)]
pub(super) enum Judges {
    Terms(Box<Scaled>),
    Networks(Vec<AttackNet>),
}

impl Judges {
    pub(super) fn of(model: &Model) -> Result<Self> {
        match model.weights() {
            Weights::Attack(nets) => Ok(Self::Networks(nets.clone())),
            _ => model.terms_for(Objective::Attack).map(|terms| Self::Terms(Box::new(Scaled::of(terms)))),
        }
    }
}
