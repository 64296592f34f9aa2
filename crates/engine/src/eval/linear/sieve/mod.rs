//! Finds the best drop for weights on the classic features, without making the boards that drops leave.
//!
//! # Count only what changes
//!
//! Every drop on a board starts from the same features, so the best drop is the one that changes them best. And a
//! drop changes them only around the piece. Take this T, with Dellacherie's weights:
//!
//! ```text
//!                                                                            change   weight
//! row 2  ..T.......    Its middle lands at height 1.5.                          1.5       -1
//! row 1  #TTTw#....    Row 2 goes from one empty run to two. Row 1 keeps two.     2       -1   row transitions
//! row 0  ###c.####.    It leaves a cave, c: the gap beneath it in one column.     2       -1   column transitions
//!                      The cave is one cell deep.                                 1       -4   holes
//!                      Cell w becomes a well, 2 deep.                             2       -1   wells
//! ```
//!
//! So it scores 11.5 less than the board did. Each change is counted as a delta, a signed byte, for 32 or 64 drops at
//! once. (Transitions come in pairs, so their delta here is 1.) The exact weights have up to 30 bits, which is too
//! wide for that many lanes. So they are scaled down and rounded, to give each drop a rough score in 16 bits. Only the
//! drops within a margin of the best rough score, the finalists, get an exact one. Usually there is just one.
//!
//! # Why the best drop is always a finalist
//!
//! Let w be the exact weight of a feature's delta, d that delta, and m the most that |d| can be, which [`TRACKED`]
//! gives. With D the divisor, the rough weight is r = round(w / D). Summing over the features, a drop changes the score
//! by exactly C = Σ w d, and its rough score is R = Σ r d. Then
//!
//! ```text
//! |R - C/D|  =  |Σ (r - w/D) d|  ≤  Σ |r - w/D| m  =  e
//! ```
//!
//! The margin is 2e, rounded up. A drop b is left out only if another, a, has R(a) - R(b) > margin. In that case
//!
//! ```text
//! C(a)/D  ≥  R(a) - e  >  R(b) + e  ≥  C(b)/D
//! ```
//!
//! So b is strictly worse than a. Every drop that is best, or tied for best, is a finalist.
//!
//! That needs true deltas, and two kinds of drop lack them. Neither is ever taken as a, and as a finalist each has
//! its whole board counted again:
//!
//! - A drop that makes a well under an overhang, or the like, may have too few wells counted. No weight on wells is
//!   positive, so C/D ≤ R + e still holds, and that is all that the proof asks of b.
//! - A drop that reaches beyond the cells that it touches, as by clearing two lines, is never left out.
//!
//! No rough score overflows: D makes Σ |w/D| m at most 32,000, and e is at most Σ m / 2, which is 143.

mod changes;
mod finalists;
mod layout;
mod tables;

use quadrop_game::{Columns, Piece, Rules};
use quadrop_model::{Feature, FeatureSet};
use quadrop_simd::*;

use self::changes::{BCTS, DELLACHERIE, DT, TRACKED, changes, tallest_stack};
use self::layout::DropBytes;
use self::tables::Tables;
use super::LinearKernel;
use crate::eval::ALL_DROPS;

/// Room for every drop, and for the vectors that read past the last piece's.
const SLOTS: usize = ALL_DROPS.next_multiple_of(64);
/// The largest rough score. The rest of 16 bits is room for the rounding of the weights.
const ROUGH_RANGE: f64 = 32_000.0;

/// The features in a set of [`TRACKED`].
const fn features_of(set: u16) -> FeatureSet {
    if set == 0 {
        FeatureSet::of(&[])
    } else {
        features_of(set & (set - 1)).with(TRACKED[set.trailing_zeros() as usize].0)
    }
}

#[derive(Clone, Debug)]
pub struct Sieve {
    backend: Backend,
    linear: LinearKernel,
    /// The set of [`TRACKED`] that the weights need.
    set: u16,
    /// The weight of each feature's delta, and the same over `divisor` and rounded, so that a sum fits 16 bits.
    weights: [i64; TRACKED.len()],
    rough_weights: [Aligned<[i16; 2 * LANES]>; TRACKED.len()],
    divisor: f64,
    /// Two rough scores further apart than this are in the right order. The module's comment proves it.
    margin: i16,
    /// For each drop of the last board: its row, and the deltas of its features.
    rows: Aligned<[u8; SLOTS]>,
    deltas: [Aligned<[u8; SLOTS]>; TRACKED.len()],
    /// Its rough score if its deltas are right, or else the least number.
    lower: Aligned<[i16; SLOTS]>,
    /// The most that its rough score can be. The least number if it is illegal.
    upper: Aligned<[i16; SLOTS]>,
}

/// The drops to weigh.
#[derive(Clone, Copy)]
enum Task {
    All,
    One(Piece),
    /// One piece's, and then to pick the best. That is too little work to pay for entering the back end twice.
    Best {
        piece: Piece,
        needs_score: bool,
    },
}

/// A board that suits a sieve, and the work done on it.
pub struct LowBoard<'a> {
    columns: &'a Columns,
    height: u32,
    /// Legal drops weighed.
    pub evaluations: u64,
    /// The lane and the score that [`Task::Best`] found. A returned value would be copied in one load, which must
    /// wait for the kernel's narrower stores.
    best: (usize, Option<i64>),
}

impl Sieve {
    /// Returns `None` if the model reads other features, or likes wells: leaving one out must never lower a score.
    pub(crate) fn new(backend: Backend, linear: &LinearKernel, wanted: FeatureSet) -> Option<Self> {
        let set = [DELLACHERIE, BCTS, DT].into_iter().find(|&set| wanted.is_within(features_of(set)))?;
        if linear.weight(Feature::WELLS) > 0 || linear.weight(Feature::WELL_RUNS) > 0 {
            return None;
        }
        let weights = TRACKED.map(|(feature, step, _)| linear.weight(feature) * step);
        let reach = |sizes: [f64; TRACKED.len()]| -> f64 {
            sizes.iter().zip(TRACKED).map(|(size, (_, _, most))| size.abs() * most as f64).sum()
        };
        let divisor = (reach(weights.map(|weight| weight as f64)) / ROUGH_RANGE).max(1.0);
        let scaled = weights.map(|weight| weight as f64 / divisor);
        Some(Self {
            backend,
            linear: linear.clone(),
            set,
            weights,
            rough_weights: scaled.map(|weight| Aligned([weight.round() as i16; _])),
            divisor,
            margin: (2.0 * reach(scaled.map(|weight| weight - weight.round()))).ceil() as i16,
            rows: Aligned([0; SLOTS]),
            deltas: [Aligned([0; SLOTS]); _],
            lower: Aligned([0; SLOTS]),
            upper: Aligned([0; SLOTS]),
        })
    }

    #[inline(always)]
    fn to_rough(&self, value: f64) -> i16 {
        (value * self.linear.scale / self.divisor).round() as i16
    }

    /// Returns `None` unless the stack is low enough, and every drop lands on its top and leaves the game going.
    #[inline(always)]
    pub(crate) fn admit<'a>(&self, rules: Rules, columns: &'a Columns) -> Option<LowBoard<'a>> {
        let top = columns.top();
        let suits =
            top <= tallest_stack(self.set) && rules.lands_on_column_tops(top) && !rules.can_top_out(top);
        suits.then_some(LowBoard { columns, height: rules.height() as u32, evaluations: 0, best: (0, None) })
    }

    /// Weighs drops roughly, and counts the legal ones.
    #[inline(always)]
    fn sift(&mut self, board: &mut LowBoard, task: Task) {
        match self.set {
            DELLACHERIE => self.sift_set::<DELLACHERIE>(board, task),
            BCTS => self.sift_set::<BCTS>(board, task),
            _ => self.sift_set::<DT>(board, task),
        }
    }

    #[inline(always)]
    fn sift_set<const SET: u16>(&mut self, board: &mut LowBoard, task: Task) {
        with_simd!(self.backend, simd => {
            let piece = if let Task::One(piece) | Task::Best { piece, .. } = task { Some(piece) } else { None };
            self.sift_natively::<_, SET>(simd, board, piece);
            if let Task::Best { piece, needs_score } = task {
                board.best = self.best_sifted::<_, SET>(simd, board, piece, needs_score);
            }
        })
    }

    #[inline(always)]
    fn sift_natively<S: Simd, const SET: u16>(
        &mut self,
        simd: S,
        board: &mut LowBoard,
        piece: Option<Piece>,
    ) {
        if const { has_wide_registers::<S>() } {
            self.sift_vectors::<S, u8x64<S>, 64, SET>(simd, board, layout::WIDE.of(piece));
        } else {
            self.sift_vectors::<S, Octets<S>, 32, SET>(simd, board, layout::NARROW.of(piece));
        }
    }

    #[inline(always)]
    fn sift_vectors<S: Simd, V: ByteLanes<S, N>, const N: usize, const SET: u16>(
        &mut self,
        simd: S,
        board: &mut LowBoard,
        vectors: &[DropBytes<N>],
    ) {
        let tables = apart!(simd, Tables::<V>::new(simd, board.columns));
        for (drops, start) in vectors.iter().zip((0..SLOTS).step_by(N)) {
            let changes = apart!(simd, changes(simd, &tables, drops, SET));
            let is_illegal = (changes.y + V::load_array_ref(simd, &drops.height)).simd_gt(board.height as u8);
            board.evaluations += N as u64 - u64::from(is_illegal.to_bitmask().count_ones());
            changes.y.store_slice(&mut self.rows.0[start..][..N]);
            let mut rough = [V::Words::splat(simd, 0); 2];
            for i in 0..TRACKED.len() {
                if SET >> i & 1 == 0 {
                    continue;
                }
                changes.deltas[i].store_slice(&mut self.deltas[i].0[start..][..N]);
                let (deltas, weight) = (
                    changes.deltas[i].signed_words(),
                    V::Words::from_slice(simd, &self.rough_weights[i].0[..N / 2]),
                );
                rough = [rough[0] + deltas[0] * weight, rough[1] + deltas[1] * weight];
            }
            let is_illegal = V::ones_where(simd, is_illegal);
            let needs_recount = (is_illegal | changes.is_unknown | changes.lacks_wells).signed_words();
            let (is_unknown, is_illegal) = (changes.is_unknown.signed_words(), is_illegal.signed_words());
            for half in 0..2 {
                // Flipping a mask's lower bits gives the least number where it holds, and the greatest elsewhere.
                let (rough, if_legal) = (rough[half], is_illegal[half] ^ i16::MAX);
                let (lower, upper) =
                    (rough.min(needs_recount[half] ^ i16::MAX), rough.max(is_unknown[half] ^ i16::MIN));
                upper.min(if_legal).store_slice(&mut self.upper.0[start + half * N / 2..][..N / 2]);
                lower.store_slice(&mut self.lower.0[start + half * N / 2..][..N / 2]);
            }
        }
    }
}
