//! Runs the pattern network on the boards that placements leave.
//!
//! A placement that clears no line changes about 10 of a board's 38 patterns. So its first layer starts as the
//! parent board's, and only those rows of the table are taken out and put in.

mod batch;
mod head;
mod planes;

use std::fmt;
use std::sync::Arc;

use quadrop_game::{Columns, Piece, Placement};
use quadrop_model::{Family, Network, PatternNet, Table};
use quadrop_simd::*;

pub(crate) use self::batch::Upper;
pub use self::batch::{PatternBatch, Shortlist};
use self::head::{Head, Inputs};
use self::planes::{Indexes, PLACES, Planes, USED_LANES};
use crate::eval::features::Frame;

/// Boards go through each stage this many at a time, so that the CPU can overlap their work.
const BATCH: usize = 32;
/// With fewer placements than this, summing the parent's rows costs more than updating them saves.
const FEWEST_TO_UPDATE: usize = 16;
/// A change reads two rows, and the loop over changes ends unpredictably. Past this many, a fresh sum is quicker.
const MOST_CHANGES: u32 = 12;

/// The first layer, before its ReLU.
type Sums<S> = [i16x32<S>; 2];

#[derive(Clone)]
pub struct PatternKernel {
    backend: Backend,
    net: Arc<PatternNet>,
    head: Head,
    /// For each board of a batch: its patterns and its first layer.
    patterns: [Indexes; BATCH],
    inputs: [Inputs; BATCH],
}

impl PatternKernel {
    pub(super) fn new(net: &PatternNet, backend: Backend) -> Self {
        Self {
            backend,
            net: Arc::new(net.clone()),
            head: Head::new(net),
            patterns: [Aligned([[0; _]; _]); _],
            inputs: [Aligned([[0; _]; _]); _],
        }
    }

    /// Writes minus the log risk of the board that each placement leaves.
    #[inline(never)]
    pub(crate) fn score(
        &mut self,
        board: &Columns,
        frame: Frame,
        placements: &[Placement],
        scores: &mut [f64],
    ) {
        with_simd!(self.backend, simd => self.score_with(simd, board, frame, placements, scores))
    }

    /// The score of an empty board of this height, which is what an O leaves when it fills the last gap.
    fn score_empty_board(&mut self, height: u32) -> f64 {
        let (mut board, mut score) = (Columns([0b11 << 30; _]), [0.0]);
        board.0[..2].fill(0);
        let filler = Placement { piece: Piece::O, rotation: 0, x: 0, y: 0 };
        self.score(&board, Frame { hidden: 0, ceiling: height as i16 }, &[filler], &mut score);
        score[0]
    }

    #[inline(always)]
    fn score_with<S: Simd>(
        &mut self,
        simd: S,
        board: &Columns,
        frame: Frame,
        placements: &[Placement],
        scores: &mut [f64],
    ) {
        let (table, planes) = (self.net.table(), Planes::new(simd, board, frame));
        let (is_in_view, mut parent) = (!planes.overflows(), Aligned([[0; LANES]; 4]));
        let is_updated = placements.len() >= FEWEST_TO_UPDATE;
        let mut parent_sums = [i16x32::splat(simd, 0); 2];
        if is_updated {
            apart!(simd, planes.write_patterns(&mut parent));
            parent_sums = sum_all(simd, table, &parent);
        }

        for (placements, scores) in placements.chunks(BATCH).zip(scores.chunks_mut(BATCH)) {
            let (count, mut out_of_view) = (placements.len().min(BATCH), 0_u32);
            for i in 0..count {
                let child = match planes.after(placements[i], frame) {
                    Some(child) if is_in_view => child,
                    _ => {
                        let mut child = *board;
                        child.place(placements[i]);
                        apart!(simd, Planes::new(simd, &child, frame))
                    }
                };
                out_of_view |= u32::from(child.overflows()) << i;
                apart!(simd, child.write_patterns(&mut self.patterns[i]));
            }
            for i in 0..count {
                let patterns = &self.patterns[i];
                let mut changed =
                    if is_updated { changed_lanes(simd, patterns, &parent) } else { USED_LANES };
                let mut sums = parent_sums;
                if changed.count_ones() > MOST_CHANGES {
                    sums = sum_all(simd, table, patterns);
                } else {
                    while changed != 0 {
                        let lane = changed.trailing_zeros() as usize;
                        let new = row(simd, table, patterns.0.as_flattened()[lane]);
                        let old = row(simd, table, parent.0.as_flattened()[lane]);
                        sums = [sums[0] + new[0] - old[0], sums[1] + new[1] - old[1]];
                        changed &= changed - 1;
                    }
                }
                for half in 0..2 {
                    sums[half].max(0).bitcast::<i32x16<S>>().store_array(&mut self.inputs[i].0[half]);
                }
            }
            apart!(simd, self.head.score(simd, &self.inputs[..count], scores));
            while out_of_view != 0 {
                scores[out_of_view.trailing_zeros() as usize] = Network::OUT_OF_VIEW;
                out_of_view &= out_of_view - 1;
            }
        }
    }
}

#[inline(always)]
fn row<S: Simd>(simd: S, table: &Table, pattern: u16) -> Sums<S> {
    let (halves, _) = table[usize::from(pattern)].as_chunks();
    [i16x32::load_array_ref(simd, &halves[0]), i16x32::load_array_ref(simd, &halves[1])]
}

/// The first layer from scratch.
#[inline(always)]
fn sum_all<S: Simd>(simd: S, table: &Table, patterns: &Indexes) -> Sums<S> {
    // Hidden from the compiler, which would pick each index out of a vector, and not load it.
    let patterns = std::hint::black_box(patterns);
    let mut sums = [i16x32::splat(simd, 0); 2];
    for &pattern in &patterns.0[0][..PLACES[0]] {
        add_row(simd, table, pattern, &mut sums);
    }
    for &pattern in &patterns.0[1][..PLACES[1]] {
        add_row(simd, table, pattern, &mut sums);
    }
    for &pattern in &patterns.0[2][..PLACES[2]] {
        add_row(simd, table, pattern, &mut sums);
    }
    for &pattern in &patterns.0[3][..PLACES[3]] {
        add_row(simd, table, pattern, &mut sums);
    }
    sums
}

#[inline(always)]
fn add_row<S: Simd>(simd: S, table: &Table, pattern: u16, sums: &mut Sums<S>) {
    let row = row(simd, table, pattern);
    *sums = [sums[0] + row[0], sums[1] + row[1]];
}

/// A bit for each pattern in which two boards differ.
#[inline(always)]
fn changed_lanes<S: Simd>(simd: S, a: &Indexes, b: &Indexes) -> u64 {
    let mut kept = 0;
    for family in 0..4 {
        let same =
            Narrow::load_array_ref(simd, &a.0[family]).simd_eq(Narrow::load_array_ref(simd, &b.0[family]));
        kept |= same.to_bitmask() << (LANES * family);
    }
    USED_LANES & !kept
}

/// The table's row for each pattern of a board of at most ten rows.
#[inline(never)]
pub fn patterns_of(backend: Backend, board: &Columns, height: usize) -> [u16; Family::ON_A_BOARD] {
    let frame = Frame { hidden: 0, ceiling: height as i16 };
    let (mut indexes, mut patterns, mut start) = (Aligned([[0; LANES]; 4]), [0; _], 0);
    with_simd!(backend, simd => Planes::new(simd, board, frame).write_patterns(&mut indexes));
    for (lanes, places) in indexes.0.iter().zip(PLACES) {
        patterns[start..start + places].copy_from_slice(&lanes[..places]);
        start += places;
    }
    patterns
}

impl fmt::Debug for PatternKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PatternKernel").finish_non_exhaustive()
    }
}
