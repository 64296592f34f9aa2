//! Picks among the drops that the sieve has weighed: the best, exactly, or all that are close to it.

use std::hint::select_unpredictable;

use quadrop_game::{Piece, Placement};
use quadrop_simd::*;

use super::changes::{BCTS, DELLACHERIE, DT, TRACKED};
use super::{LowBoard, ROUGH_RANGE, Sieve, Task, features_of};
use crate::eval::features::scalar;
use crate::eval::moves::drops::{self, DROPS, MOST_DROPS};
use crate::eval::{Choice, Shortlist};

/// Lanes of words that span one piece's drops.
const SPAN: usize = MOST_DROPS.next_multiple_of(LANES);

/// Read from the right place, these ceilings hide the lanes that are past a piece's drops.
static CEILINGS: [i16; 2 * SPAN] = {
    let (mut ceilings, mut lane) = ([i16::MIN; _], 0);
    while lane < SPAN {
        ceilings[lane] = i16::MAX;
        lane += 1;
    }
    ceilings
};

/// Runs a block once for each piece, unrolled so that the place and the count of its lanes are constants.
macro_rules! for_each_piece {
    ($piece:ident, $lanes:ident => $body:block) => {
        for_each_piece!($piece, $lanes => $body, I O T S Z J L)
    };
    ($piece:ident, $lanes:ident => $body:block, $($letter:ident)*) => {{$(
        let ($piece, $lanes) = (Piece::$letter, const { Lanes::in_all(Piece::$letter) });
        $body
    )*}};
}

/// Where one piece's drops lie.
#[derive(Clone, Copy)]
struct Lanes {
    start: usize,
    count: usize,
    /// How many lanes are read, in whole vectors.
    span: usize,
}

impl Lanes {
    /// Reading the same span for any piece spares a branch.
    #[inline(always)]
    fn alone(piece: Piece) -> Self {
        Self { start: 0, count: drops::list(piece).len(), span: SPAN }
    }

    const fn in_all(piece: Piece) -> Self {
        let (start, count) = (drops::lanes_in_all(piece).start, drops::list(piece).len());
        Self { start, count, span: count.next_multiple_of(LANES) }
    }
}

/// A bit for each of the drops of all the pieces.
#[derive(Clone, Copy, Default)]
struct LaneSet([u64; 3]);

impl LaneSet {
    #[inline(always)]
    fn add(&mut self, lanes: Lanes, bits: u64) {
        let wide = u128::from(bits) << (lanes.start % 64);
        self.0[lanes.start / 64] |= wide as u64;
        self.0[(lanes.start / 64 + 1).min(2)] |= (wide >> 64) as u64;
    }

    /// Takes out the first lane, with no branch but the last, since the number of lanes is hard to predict.
    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        let [a, b, c] = self.0;
        if a | b | c == 0 {
            return None;
        }
        let later = select_unpredictable(b != 0, 64 + b.trailing_zeros(), 128 + c.trailing_zeros());
        self.0 = [
            a & a.wrapping_sub(1),
            b & b.wrapping_sub((a == 0).into()),
            c & c.wrapping_sub((a | b == 0).into()),
        ];
        Some(select_unpredictable(a != 0, a.trailing_zeros(), later) as usize)
    }
}

impl Sieve {
    /// The first of the best drops of `piece`. Unless `needs_score`, it may have no score.
    #[inline(always)]
    pub(crate) fn best(&mut self, board: &mut LowBoard, piece: Piece, needs_score: bool) -> Option<Choice> {
        self.sift(board, Task::Best { piece, needs_score });
        let (lane, score) = board.best;
        let drop = drops::list(piece).get(lane)?;
        Some(Choice {
            placement: Placement { y: self.rows.0[lane], ..*drop },
            score: score.map(|score| score as f64),
        })
    }

    /// Its lane and its score, once the drops have been weighed.
    #[inline(always)]
    pub(super) fn best_sifted<S: Simd, const SET: u16>(
        &self,
        simd: S,
        board: &LowBoard,
        piece: Piece,
        needs_score: bool,
    ) -> (usize, Option<i64>) {
        let (drops, lanes) = (drops::list(piece), Lanes::alone(piece));
        let mut finalists = self.within(simd, lanes, self.leader(simd, lanes, None), self.margin);
        let placement = |lane: usize| Placement { y: self.rows.0[lane], ..drops[lane] };
        if !needs_score && finalists.is_power_of_two() {
            return (finalists.trailing_zeros() as usize, None);
        }
        let (base, mut best) = (self.score_set::<SET>(board, None), (usize::MAX, i64::MIN));
        while finalists != 0 {
            let lane = finalists.trailing_zeros() as usize;
            let score = match self.lower.0[lane] {
                i16::MIN => self.score_set::<SET>(board, Some(placement(lane))),
                rough if self.is_exact() => base + i64::from(rough),
                _ => base + self.change(lane),
            };
            best = select_unpredictable(score > best.1, (lane, score), best);
            finalists &= finalists - 1;
        }
        (best.0, Some(best.1))
    }

    /// Whether no weight was rounded, so that a rough score is the exact change.
    #[inline(always)]
    pub(crate) fn is_exact(&self) -> bool {
        self.divisor == 1.0
    }

    /// Each piece's best score, or `loss` if it has no move.
    #[inline(never)]
    pub(crate) fn best_of_each(&mut self, board: &mut LowBoard, loss: f64) -> [f64; 7] {
        self.sift(board, Task::All);
        with_simd!(self.backend, simd => {
            let (base, mut best) = (self.score_whole(board, None), [i64::MIN; 7]);
            // With exact rough scores, only a drop that needs a recount can beat the leader.
            let is_exact = self.is_exact();
            let (margin, mut finalists) = (if is_exact { -1 } else { self.margin }, LaneSet::default());
            for_each_piece!(piece, lanes => {
                let leader = self.leader(simd, lanes, None);
                best[piece as usize] = select_unpredictable(is_exact & (leader != i16::MIN), base + i64::from(leader), i64::MIN);
                finalists.add(lanes, self.within(simd, lanes, leader, margin));
            });
            let mut to_recount = if is_exact { std::mem::take(&mut finalists) } else { LaneSet::default() };
            while let Some(lane) = finalists.pop() {
                let (has_true_deltas, best) = (self.lower.0[lane] != i16::MIN, &mut best[DROPS[lane].piece as usize]);
                *best = select_unpredictable(has_true_deltas, (base + self.change(lane)).max(*best), *best);
                to_recount.0[lane / 64] |= u64::from(!has_true_deltas) << (lane % 64);
            }
            while let Some(lane) = to_recount.pop() {
                let score = self.score_whole(board, Some(Placement { y: self.rows.0[lane], ..DROPS[lane] }));
                let best = &mut best[DROPS[lane].piece as usize];
                *best = score.max(*best);
            }
            let mut scores = [loss; 7];
            for piece in 0..7 {
                scores[piece] = select_unpredictable(best[piece] == i64::MIN, loss, best[piece] as f64);
            }
            scores
        })
    }

    /// Appends the drops of `piece` that come within the slack of its best, and the next best until there are the
    /// fewest asked for. The sieve must be exact.
    #[inline(never)]
    pub(crate) fn shortlist(
        &mut self,
        board: &mut LowBoard,
        piece: Piece,
        shortlist: Shortlist,
        list: &mut Vec<Placement>,
    ) {
        self.sift(board, Task::One(piece));
        with_simd!(self.backend, simd => {
            let (drops, lanes) = (drops::list(piece), Lanes::alone(piece));
            let mut doubtful = LaneSet::default();
            doubtful.add(lanes, self.doubtful(simd, lanes, i16::MIN, 0));
            self.recount(board, drops, doubtful);
            let mut leader = self.leader(simd, lanes, None);
            let mut close = self.within(simd, lanes, leader, self.to_rough(shortlist.slack));
            while close.count_ones() < shortlist.fewest && leader != i16::MIN {
                leader = self.leader(simd, lanes, Some(leader));
                close |= self.within(simd, lanes, leader, 0);
            }
            while close != 0 {
                let lane = close.trailing_zeros() as usize;
                list.push(Placement { y: self.rows.0[lane], ..drops[lane] });
                close &= close - 1;
            }
        })
    }

    /// Appends the drops of each piece that come within `slack` of the piece's best. The sieve must be exact.
    #[inline(never)]
    pub(crate) fn shortlist_each(&mut self, board: &mut LowBoard, slack: f64, list: &mut Vec<Placement>) {
        self.sift(board, Task::All);
        with_simd!(self.backend, simd => {
            let (slack, mut doubtful, mut close) = (self.to_rough(slack), LaneSet::default(), LaneSet::default());
            for_each_piece!(_piece, lanes => {
                doubtful.add(lanes, self.doubtful(simd, lanes, self.leader(simd, lanes, None), slack));
            });
            self.recount(board, &DROPS, doubtful);
            for_each_piece!(_piece, lanes => {
                close.add(lanes, self.within(simd, lanes, self.leader(simd, lanes, None), slack));
            });
            while let Some(lane) = close.pop() {
                list.push(Placement { y: self.rows.0[lane], ..DROPS[lane] });
            }
        })
    }

    /// The drops in `lanes` that may come within `margin` of `leader`, and whose deltas may be wrong.
    #[inline(always)]
    fn doubtful<S: Simd>(&self, simd: S, lanes: Lanes, leader: i16, margin: i16) -> u64 {
        let mut unsure = 0;
        for at in (0..lanes.span).step_by(LANES) {
            unsure |= Words::from_slice(simd, &self.lower.0[lanes.start + at..][..LANES])
                .simd_eq(i16::MIN)
                .to_bitmask()
                << at;
        }
        unsure & self.within(simd, lanes, leader, margin)
    }

    /// Gives these drops their true scores.
    #[inline(always)]
    fn recount(&mut self, board: &LowBoard, drops: &[Placement], mut lanes: LaneSet) {
        let mut base = None;
        while let Some(lane) = lanes.pop() {
            let before =
                if let Some(score) = base { score } else { *base.insert(self.score_whole(board, None)) };
            let change =
                self.score_whole(board, Some(Placement { y: self.rows.0[lane], ..drops[lane] })) - before;
            self.lower.0[lane] = change.clamp(-ROUGH_RANGE as i64, ROUGH_RANGE as i64) as i16;
            self.upper.0[lane] = self.lower.0[lane];
        }
    }

    /// The best of the lower bounds in `lanes`, or of those that are `below` some score.
    #[inline(always)]
    fn leader<S: Simd>(&self, simd: S, lanes: Lanes, below: Option<i16>) -> i16 {
        let (ceilings, least) = (&CEILINGS[SPAN - lanes.count..], Words::splat(simd, i16::MIN));
        let mut best = least;
        for at in (0..lanes.span).step_by(LANES) {
            let mut lower = Words::from_slice(simd, &self.lower.0[lanes.start + at..][..LANES]);
            if let Some(limit) = below {
                lower = lower.simd_lt(limit).select(lower, least);
            }
            best = best.max(lower.min(Words::from_slice(simd, &ceilings[at..][..LANES])));
        }
        best.reduce_max()
    }

    /// The legal drops in `lanes` that may come within `margin` of `leader`, as bits from the first.
    #[inline(always)]
    fn within<S: Simd>(&self, simd: S, lanes: Lanes, leader: i16, margin: i16) -> u64 {
        let (beaten, mut close) =
            ((i32::from(leader) - i32::from(margin) - 1).max(i16::MIN.into()) as i16, 0);
        for at in (0..lanes.span).step_by(LANES) {
            close |= Words::from_slice(simd, &self.upper.0[lanes.start + at..][..LANES])
                .simd_gt(beaten)
                .to_bitmask()
                << at;
        }
        close & ((1 << lanes.count) - 1)
    }

    /// What a drop whose deltas are right adds to the board's score.
    #[inline(always)]
    fn change(&self, lane: usize) -> i64 {
        let mut change = 0;
        for i in 0..TRACKED.len() {
            if i == DELLACHERIE.count_ones() as usize && self.set == DELLACHERIE {
                break;
            }
            change += self.weights[i] * i64::from(self.deltas[i].0[lane] as i8);
        }
        change
    }

    /// Counts the whole board, after `placement` if there is one.
    #[inline(always)]
    fn score_whole(&self, board: &LowBoard, placement: Option<Placement>) -> i64 {
        match self.set {
            DELLACHERIE => self.score_set::<DELLACHERIE>(board, placement),
            BCTS => self.score_set::<BCTS>(board, placement),
            _ => self.score_set::<DT>(board, placement),
        }
    }

    #[inline(always)]
    fn score_set<const SET: u16>(&self, board: &LowBoard, placement: Option<Placement>) -> i64 {
        self.linear.score_counts(scalar::count(
            const { features_of(SET) },
            *board.columns,
            placement,
            board.height,
        ))
    }
}
