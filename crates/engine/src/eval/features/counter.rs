//! Counts the features of placements, or of boards.

use quadrop_game::{Columns, Hand, Placement, Rules, WIDTH};
use quadrop_model::{FeatureSet, View};
use quadrop_simd::*;

use super::{FeatureCounts, boards, scalar};
use crate::eval::moves::{DropVector, Parent, drops, place_and_clear};

/// The rows of a board that are measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Rows cut off at the bottom.
    pub hidden: u32,
    /// The height of what is left.
    pub ceiling: i16,
}

impl Frame {
    /// What a model is shown of the boards that follow `root`.
    #[inline(always)]
    pub(crate) fn new(rules: Rules, view: Option<View>, root: &Columns) -> Self {
        Self::lifted(rules, view, root, 0)
    }

    /// The same, with a ceiling that is `lift` rows above the visible ones.
    #[inline(always)]
    pub(crate) fn lifted(rules: Rules, view: Option<View>, root: &Columns, lift: u32) -> Self {
        let Some(view) = view else { return Self { hidden: 0, ceiling: rules.lock_rows() as i16 } };
        // A guideline stack can stand above the visible rows. The ceiling then rises to its top.
        let top = root.top().min(rules.lock_rows() as u32);
        let height = top.max(rules.height() as u32 + lift);
        Self { hidden: view.hidden_rows(height, top), ceiling: view.height.min(height) as i16 }
    }

    /// The rows between its top and the ceiling.
    #[inline(always)]
    pub(crate) fn rows_above(self, rules: Rules) -> u32 {
        (rules.height() as u32).saturating_sub(self.hidden + self.ceiling as u32)
    }
}

/// Counts a chosen set of features.
#[derive(Clone, Debug)]
pub struct FeatureCounter {
    pub backend: Backend,
    pub wanted: FeatureSet,
    pub counts: FeatureCounts,
    /// Applies to [`Self::placements`].
    pub view: Option<View>,
}

impl FeatureCounter {
    pub fn new(backend: Backend, wanted: FeatureSet) -> Self {
        Self { backend, wanted, counts: FeatureCounts::default(), view: None }
    }

    /// Whether a vector has so few drops that they are best counted one at a time.
    #[inline(always)]
    pub(crate) fn is_leftover(&self, vector: &DropVector) -> bool {
        self.wanted.is_within(scalar::FEATURES) && vector.is_spare(scalar::MOST_LANES)
    }

    #[inline(always)]
    fn leftovers(
        &mut self,
        parent: &Columns,
        vector: &DropVector,
        y: [i16; LANES],
        legal: u16,
        frame: Frame,
    ) {
        for (lane, placement) in scalar::drops(vector, y, legal) {
            let counted = scalar::count(self.wanted, *parent, Some(placement), frame.ceiling as u32);
            for i in 0..counted.len() {
                self.counts.set(scalar::feature(i), lane, counted[i] as i16);
            }
        }
    }

    /// Measures the boards that a vector of drops leaves when they rest on rows `y`.
    #[inline(always)]
    pub(crate) fn children<S: Simd>(
        &mut self,
        parent: &Parent,
        vector: &DropVector,
        y: Words<S>,
        frame: Frame,
    ) {
        if parent.fits::<S, Narrow<S>>() {
            self.children_in::<S, Narrow<S>>(parent.columns, vector, y, frame);
        } else {
            self.tall_children(parent.columns, vector, y.to_array(), frame);
        }
    }

    /// Out of line, so that the usual case keeps the registers and the cache to itself.
    #[inline(never)]
    fn tall_children(&mut self, parent: &Columns, vector: &DropVector, y: [i16; LANES], frame: Frame) {
        with_simd!(self.backend, simd => {
            self.children_in::<_, Wide<_>>(parent, vector, Words::load_array(simd, y), frame)
        })
    }

    #[inline(always)]
    fn children_in<S: Simd, V: Bits<S>>(
        &mut self,
        parent: &Columns,
        vector: &DropVector,
        y: Words<S>,
        frame: Frame,
    ) {
        let mut columns = apart!(y.simd, place_and_clear::<S, V>(parent, vector, y, &mut self.counts));
        if frame.hidden > 0 {
            for column in &mut columns {
                // Rows can clear after the frame is set, so all that a lane holds may be hidden.
                *column = if frame.hidden < V::ROWS { *column << frame.hidden } else { V::zero(y.simd) };
            }
        }
        boards::count(columns, Words::splat(y.simd, frame.ceiling), self.wanted, &mut self.counts);
    }

    /// Hands `visit` each legal placement, with the counts and lane that hold its features.
    pub fn placements(
        &mut self,
        rules: Rules,
        columns: &Columns,
        hand: impl Into<Hand>,
        visit: &mut dyn FnMut(Placement, &FeatureCounts, usize),
    ) {
        let (hand, mut listed) = (hand.into(), Vec::new());
        if rules.steers() {
            drops::listed(rules.moves(*columns, hand), &mut listed);
        }
        self.visit_vectors(
            rules,
            columns,
            if rules.steers() { &listed } else { drops::of(hand.piece) },
            visit,
        );
    }

    fn visit_vectors(
        &mut self,
        rules: Rules,
        columns: &Columns,
        vectors: &[DropVector],
        visit: &mut dyn FnMut(Placement, &FeatureCounts, usize),
    ) {
        let (frame, seen) = (Frame::new(rules, self.view, columns), columns.cut(rules.lock_rows() as u32));
        let parent = Parent::new(rules, &seen);
        for vector in vectors {
            let (rows, legal) = self.vector(&parent, vector, frame);
            for lane in (0..LANES).filter(|lane| legal >> lane & 1 == 1) {
                visit(Placement { y: rows[lane] as u8, ..vector.drops[lane] }, &self.counts, lane);
            }
        }
    }

    /// Lands a vector of moves and counts their features. Returns their rows, and a bit for each that is legal.
    pub(super) fn vector(
        &mut self,
        parent: &Parent,
        vector: &DropVector,
        frame: Frame,
    ) -> ([i16; LANES], u16) {
        with_simd!(self.backend, simd => {
            let landings = parent.land(simd, vector);
            if self.is_leftover(vector) && self.view.is_none() {
                self.leftovers(parent.columns, vector, landings.y.to_array(), landings.legal, frame);
            } else if landings.legal != 0 {
                self.children(parent, vector, landings.y, frame);
            }
            (landings.y.to_array(), landings.legal)
        })
    }

    /// Measures up to sixteen boards, each with its height. Features of a move are not written.
    pub fn boards(&mut self, boards: impl Iterator<Item = (Columns, u32)>) -> &FeatureCounts {
        let (mut columns, mut ceilings) = ([[0; LANES]; WIDTH], [0; LANES]);
        for (lane, (board, height)) in boards.enumerate() {
            ceilings[lane] = height as i16;
            for x in 0..WIDTH {
                columns[x][lane] = board.0[x];
            }
        }
        self.count_lanes(&columns, ceilings);
        &self.counts
    }

    /// Not generic, so that the kernel is compiled once for all callers.
    fn count_lanes(&mut self, columns: &[[u32; LANES]; WIDTH], ceilings: [i16; LANES]) {
        with_simd!(self.backend, simd => {
            let mut vectors = [Wide::zero(simd); WIDTH];
            for x in 0..WIDTH {
                vectors[x] = Wide::load_array(simd, columns[x]);
            }
            boards::count(vectors, Words::load_array(simd, ceilings), self.wanted, &mut self.counts);
        });
    }
}
