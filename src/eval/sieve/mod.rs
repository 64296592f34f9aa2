//! Finds the best drops for weights on the classic features, without making the boards that drops leave.
//!
//! A drop changes those features only around the piece, so only the change is counted:
//!
//! ```text
//! ..T.......    One cave, under the T's right arm: 1 more hole, and 2 more column transitions.
//! #TTT.#....    The lower run touches at one end and the upper at neither: 2 more row transitions.
//! ###..####.    The cell right of the lower run becomes a well, 2 deep.
//! ```
//!
//! The changes of 32 or 64 drops are counted at once, in bytes, and weighed roughly, in 16 bits. That sifts out
//! the drops that cannot be the best. The few that are left, the finalists, get an exact score.
//!
//! Some drops, such as those that clear two lines, reach further than the cells that they touch. So each drop
//! has a lower and an upper bound on its rough score. For most, the two are the same.

mod changes;
mod finalists;
mod layout;
mod tables;

use self::changes::{BCTS, DELLACHERIE, DT, FOLLOWED, changes, tallest_stack};
use self::layout::DropVector;
use self::tables::Tables;
use super::drops::ALL_DROPS;
use super::linear::LinearKernel;
use crate::game::{Columns, Piece, Rules};
use crate::model::{Feature, FeatureSet};
use crate::simd::*;

/// Room for every drop, and for the vectors that read past the last piece's.
const SLOTS: usize = ALL_DROPS.next_multiple_of(64);
/// The largest rough score. The rest of 16 bits is room for the rounding of the weights.
const ROUGH_RANGE: f64 = 32_000.0;

/// The features in a set of [`FOLLOWED`].
const fn features_of(set: u16) -> FeatureSet {
    if set == 0 {
        FeatureSet::of(&[])
    } else {
        features_of(set & (set - 1)).with(FOLLOWED[set.trailing_zeros() as usize].0, 1)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sieve {
    backend: Backend,
    linear: LinearKernel,
    /// The set of [`FOLLOWED`] that the weights need.
    set: u16,
    /// For a sieve that only shortlists: the most that a drop is taken to gain from what its steps leave out.
    doubt: Option<i16>,
    /// The weight of one step of each feature, and the same over `divisor` and rounded, so that a sum fits 16 bits.
    weights: [i64; FOLLOWED.len()],
    rough_weights: [Aligned<[i16; 2 * LANES]>; FOLLOWED.len()],
    divisor: f64,
    /// Two rough scores further apart than this are in the right order.
    ///
    /// A rough score differs from the exact one over `divisor` by at most e: the sum, over the features, of the
    /// weight's rounding error times the most steps. So a lead of more than 2e, which this is, is a real one.
    margin: i16,
    /// For each drop of the last board: its row, and the steps of its features.
    rows: Aligned<[u8; SLOTS]>,
    steps: [Aligned<[u8; SLOTS]>; FOLLOWED.len()],
    /// Its rough score if its steps are right, or else the least number.
    lower: Aligned<[i16; SLOTS]>,
    /// The most that its rough score can be. The least number if it is illegal.
    upper: Aligned<[i16; SLOTS]>,
}

/// A board that suits a sieve, and the work done on it.
pub(super) struct LowBoard<'a> {
    columns: &'a Columns,
    height: u32,
    /// Legal drops weighed.
    pub evaluations: u64,
}

impl Sieve {
    /// Returns `None` if the model reads other features, or likes wells: leaving one out must never lower a score.
    pub(super) fn new(backend: Backend, linear: &LinearKernel, wanted: FeatureSet) -> Option<Self> {
        let set = [DELLACHERIE, BCTS, DT].into_iter().find(|&set| wanted.is_within(features_of(set)))?;
        if linear.weight(Feature::WELLS) > 0 || linear.weight(Feature::WELL_RUNS) > 0 {
            return None;
        }
        let weights = FOLLOWED.map(|(feature, step, _)| linear.weight(feature) * step);
        let reach = |sizes: [f64; FOLLOWED.len()]| -> f64 {
            sizes.iter().zip(FOLLOWED).map(|(size, (_, _, most))| size.abs() * most as f64).sum()
        };
        let divisor = (reach(weights.map(|weight| weight as f64)) / ROUGH_RANGE).max(1.0);
        let scaled = weights.map(|weight| weight as f64 / divisor);
        Some(Self {
            backend,
            linear: linear.clone(),
            set,
            doubt: None,
            weights,
            rough_weights: scaled.map(|weight| Aligned([weight.round() as i16; _])),
            divisor,
            margin: (2.0 * reach(scaled.map(|weight| weight - weight.round()))).ceil() as i16,
            rows: Aligned([0; SLOTS]),
            steps: [Aligned([0; SLOTS]); _],
            lower: Aligned([0; SLOTS]),
            upper: Aligned([0; SLOTS]),
        })
    }

    /// Makes this a sieve for shortlists, which guesses where its steps may be wrong. `doubt` is in the model's units.
    pub(super) fn guessing(self, doubt: f64) -> Self {
        Self { doubt: Some(self.to_rough(doubt)), ..self }
    }

    #[inline(always)]
    fn to_rough(&self, value: f64) -> i16 {
        (value * self.linear.scale / self.divisor) as i16
    }

    /// Returns `None` unless the stack is low enough, and every drop lands on its top and leaves the game going.
    #[inline(always)]
    pub(super) fn admit<'a>(&self, rules: Rules, columns: &'a Columns) -> Option<LowBoard<'a>> {
        let top = columns.top();
        let suits =
            top <= tallest_stack(self.set) && rules.lands_on_column_tops(top) && !rules.can_top_out(top);
        suits.then_some(LowBoard { columns, height: rules.height() as u32, evaluations: 0 })
    }

    /// Weighs the drops of one piece, or of all, roughly. Counts the legal ones.
    #[inline(always)]
    fn sift(&mut self, board: &mut LowBoard, piece: Option<Piece>) {
        match self.set {
            DELLACHERIE => self.sift_set::<DELLACHERIE>(board, piece),
            BCTS => self.sift_set::<BCTS>(board, piece),
            _ => self.sift_set::<DT>(board, piece),
        }
    }

    #[inline(never)]
    fn sift_set<const SET: u16>(&mut self, board: &mut LowBoard, piece: Option<Piece>) {
        with_simd!(self.backend, simd => self.sift_natively::<_, SET>(simd, board, piece))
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
        vectors: &[DropVector<N>],
    ) {
        let tables = Tables::<V>::new(simd, board.columns);
        for (drops, start) in vectors.iter().zip((0..SLOTS).step_by(N)) {
            let changes = changes(simd, &tables, drops, SET);
            let is_illegal = (changes.y + V::load_array_ref(simd, &drops.height)).simd_gt(board.height as u8);
            board.evaluations += N as u64 - u64::from(is_illegal.to_bitmask().count_ones());
            changes.y.store_slice(&mut self.rows.0[start..][..N]);
            let mut rough = [V::Words::splat(simd, 0); 2];
            for i in 0..FOLLOWED.len() {
                if SET >> i & 1 == 0 {
                    continue;
                }
                changes.steps[i].store_slice(&mut self.steps[i].0[start..][..N]);
                let (steps, weight) = (
                    changes.steps[i].signed_words(),
                    V::Words::from_slice(simd, &self.rough_weights[i].0[..N / 2]),
                );
                rough = [rough[0] + steps[0] * weight, rough[1] + steps[1] * weight];
            }
            let is_illegal = V::ones_where(simd, is_illegal);
            let is_unsure = (is_illegal | changes.is_unknown | changes.lacks_wells).signed_words();
            let (is_unknown, is_illegal) = (changes.is_unknown.signed_words(), is_illegal.signed_words());
            for half in 0..2 {
                // Flipping a mask's lower bits gives the least number where it holds, and the greatest elsewhere.
                let (rough, if_legal) = (rough[half], is_illegal[half] ^ i16::MAX);
                let (lower, upper) = match self.doubt {
                    Some(doubt) => (rough.min(if_legal), rough.saturating_add(is_unknown[half] & doubt)),
                    None => (rough.min(is_unsure[half] ^ i16::MAX), rough.max(is_unknown[half] ^ i16::MIN)),
                };
                upper.min(if_legal).store_slice(&mut self.upper.0[start + half * N / 2..][..N / 2]);
                lower.store_slice(&mut self.lower.0[start + half * N / 2..][..N / 2]);
            }
        }
    }
}
