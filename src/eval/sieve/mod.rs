//! Finds the best drop for weights on Dellacherie's features, without making the boards that drops leave.
//!
//! A drop changes those features only around the piece. The changes of 32 drops are counted at once, in
//! bytes, and weighed roughly. Only the drops that may then be the best get an exact score.

mod changes;
mod layout;

use std::ops::Range;

use self::changes::{FEATURES, FOLLOWED, Surroundings, TALLEST_STACK};
use self::layout::{ALL_GROUPS, Group};
use super::drops::{self, DROPS, MOST_DROPS};
use super::linear::LinearKernel;
use super::{Scored, lone};
use crate::game::{Columns, Piece, Placement, Rules};
use crate::model::{Feature, FeatureSet};
use crate::simd::*;

/// Vectors of words that span one piece's drops.
const WINDOWS: usize = MOST_DROPS.div_ceil(LANES);
/// Room for every drop, and for the windows of the last piece.
const SLOTS: usize = ALL_GROUPS * BYTE_LANES;

/// Read from the right place, these ceilings hide the lanes of the windows that are past a piece's drops.
static CEILINGS: [i16; 2 * WINDOWS * LANES] = {
    let (mut ceilings, mut lane) = ([i16::MIN; _], 0);
    while lane < WINDOWS * LANES {
        ceilings[lane] = i16::MAX;
        lane += 1;
    }
    ceilings
};

/// A board that suits the sieve, and the work done on it.
pub(super) struct Ground<'a> {
    columns: &'a Columns,
    rows: u32,
    /// Legal drops weighed.
    pub evaluations: u64,
}

impl<'a> Ground<'a> {
    /// Returns `None` unless the stack is low enough, and every drop lands on its top and leaves the game going.
    #[inline(always)]
    pub(super) fn new(rules: Rules, columns: &'a Columns) -> Option<Self> {
        let top = columns.top();
        let suits = top <= TALLEST_STACK && rules.lands_on_column_tops(top) && !rules.can_top_out(top);
        suits.then_some(Self { columns, rows: rules.height() as u32, evaluations: 0 })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sieve {
    backend: Backend,
    linear: LinearKernel,
    /// The weight of one step of each feature, and the same rounded so that a sum fits 16 bits.
    weights: [i64; FOLLOWED.len()],
    rough_weights: [Aligned<[i16; LANES]>; FOLLOWED.len()],
    /// Two rough scores further apart than this are in the right order.
    margin: i16,
    /// For each drop of the last board: its row, and the steps of its features.
    rows: Aligned<[u8; SLOTS]>,
    steps: [Aligned<[u8; SLOTS]>; FOLLOWED.len()],
    /// Its rough score if its steps are right, or else the least number.
    sure: Aligned<[i16; SLOTS]>,
    /// The most that its rough score can be. The least number if it is illegal.
    hoped: Aligned<[i16; SLOTS]>,
}

impl Sieve {
    /// Returns `None` if the model reads other features, or likes wells: leaving one out must never lower a score.
    pub(super) fn new(backend: Backend, linear: &LinearKernel, wanted: FeatureSet) -> Option<Self> {
        if !wanted.is_within(FEATURES) || linear.weight(Feature::WELLS) > 0 {
            return None;
        }
        let weights = FOLLOWED.map(|(feature, step, _)| linear.weight(feature) * step);
        let reach = |sizes: [f64; FOLLOWED.len()]| -> f64 {
            sizes.iter().zip(FOLLOWED).map(|(size, (_, _, most))| size.abs() * most as f64).sum()
        };
        let divisor = (reach(weights.map(|weight| weight as f64)) / 32_000.0).max(1.0);
        let scaled = weights.map(|weight| weight as f64 / divisor);
        Some(Self {
            backend,
            linear: linear.clone(),
            weights,
            rough_weights: scaled.map(|weight| Aligned([weight.round() as i16; LANES])),
            margin: (2.0 * reach(scaled.map(|weight| weight - weight.round()))).ceil() as i16,
            rows: Aligned([0; SLOTS]),
            steps: [Aligned([0; SLOTS]); _],
            sure: Aligned([0; SLOTS]),
            hoped: Aligned([0; SLOTS]),
        })
    }

    /// The first of the best drops of `piece`.
    #[inline(never)]
    pub(super) fn best(&mut self, board: &mut Ground, piece: Piece) -> Option<Scored> {
        with_simd!(self.backend, simd => {
            self.sift(simd, board, layout::of(piece));
            let drops = drops::list(piece);
            self.settle(simd, board, self.score_whole(board, None), drops, 0..drops.len())
        })
    }

    /// Each piece's best score, or `loss` if it has no move.
    #[inline(never)]
    pub(super) fn best_of_each(&mut self, board: &mut Ground, loss: f64) -> [f64; 7] {
        with_simd!(self.backend, simd => {
            self.sift(simd, board, &layout::ALL);
            let (mut best, base) = ([loss; 7], self.score_whole(board, None));
            for piece in Piece::ALL {
                if let Some(scored) = self.settle(simd, board, base, &DROPS, drops::lanes_in_all(piece)) {
                    best[piece as usize] = scored.score;
                }
            }
            best
        })
    }

    /// Weighs the drops roughly, and counts the legal ones.
    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, board: &mut Ground, groups: &[Group]) {
        let surroundings = Surroundings::new(simd, board.columns);
        for (group, start) in groups.iter().zip((0..SLOTS).step_by(BYTE_LANES)) {
            let changes = surroundings.changes(group);
            let is_illegal =
                (changes.y + Octets::load_array_ref(simd, &group.height)).simd_gt(board.rows as u8);
            board.evaluations += u64::from((is_illegal.to_bitmask() as u32).count_zeros());
            changes.y.store_slice(&mut self.rows.0[start..][..BYTE_LANES]);
            let mut rough = [Words::splat(simd, 0); 2];
            for i in 0..FOLLOWED.len() {
                changes.steps[i].store_slice(&mut self.steps[i].0[start..][..BYTE_LANES]);
                let (steps, weight) =
                    (signed_words(changes.steps[i]), Words::load_array_ref(simd, &self.rough_weights[i].0));
                rough = [rough[0] + steps[0] * weight, rough[1] + steps[1] * weight];
            }
            let is_illegal = ones_where(simd, is_illegal);
            let is_unsure = signed_words(is_illegal | changes.is_unknown | changes.lacks_wells);
            let (is_unknown, is_illegal) = (signed_words(changes.is_unknown), signed_words(is_illegal));
            for half in 0..2 {
                // Flipping a mask's lower bits gives the least number where it holds, and the greatest elsewhere.
                let hoped = rough[half].max(is_unknown[half] ^ i16::MIN).min(is_illegal[half] ^ i16::MAX);
                hoped.store_slice(&mut self.hoped.0[start + half * LANES..][..LANES]);
                rough[half]
                    .min(is_unsure[half] ^ i16::MAX)
                    .store_slice(&mut self.sure.0[start + half * LANES..][..LANES]);
            }
        }
    }

    /// The drops in `lanes` that may be the best of them, as bits from the first.
    #[inline(always)]
    fn finalists<S: Simd>(&self, simd: S, lanes: Range<usize>) -> u64 {
        let ceilings = &CEILINGS[WINDOWS * LANES - lanes.len()..];
        let mut best = Words::splat(simd, i16::MIN + 1 + self.margin);
        for at in (0..WINDOWS * LANES).step_by(LANES) {
            let sure = Words::from_slice(simd, &self.sure.0[lanes.start + at..][..LANES]);
            best = best.max(sure.min(Words::from_slice(simd, &ceilings[at..][..LANES])));
        }
        let (beaten, mut finalists) = (best.reduce_max() - self.margin - 1, 0);
        for at in (0..WINDOWS * LANES).step_by(LANES) {
            finalists |= Words::from_slice(simd, &self.hoped.0[lanes.start + at..][..LANES])
                .simd_gt(beaten)
                .to_bitmask()
                << at;
        }
        finalists & ((1 << lanes.len()) - 1)
    }

    /// The first of the best drops in `lanes`, by their exact scores. `base` is the score of the board as it stands.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        board: &Ground,
        base: i64,
        drops: &[Placement],
        lanes: Range<usize>,
    ) -> Option<Scored> {
        let mut finalists = Some(self.finalists(simd, lanes.clone())).filter(|&finalists| finalists != 0)?;
        let placement = |lane: usize| Placement { y: self.rows.0[lane], ..drops[lane] };
        let mut best = (0, i64::MIN);
        while finalists != 0 {
            let (lane, mut score) = (lanes.start + finalists.trailing_zeros() as usize, base);
            finalists &= finalists - 1;
            if self.sure.0[lane] == i16::MIN {
                score = self.score_whole(board, Some(placement(lane)));
            } else {
                for i in 0..FOLLOWED.len() {
                    score += self.weights[i] * i64::from(self.steps[i].0[lane] as i8);
                }
            }
            best = std::hint::select_unpredictable(score > best.1, (lane, score), best);
        }
        Some(Scored { placement: placement(best.0), score: best.1 as f64 })
    }

    /// Counts the whole board, after `placement` if there is one.
    #[inline(always)]
    fn score_whole(&self, board: &Ground, placement: Option<Placement>) -> i64 {
        self.linear.score_counts(lone::count(FEATURES, *board.columns, placement, board.rows))
    }
}
