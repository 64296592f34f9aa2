//! The features of every move of a position, as a table of floats with a row for each move.
//!
//! The kernel counts one feature of sixteen moves at a time, and a row wants all the features of one move. So blocks
//! of 16 features by 16 moves are transposed in registers.

use quadrop_game::{Columns, Piece, Placement, Rules};
use quadrop_model::Feature;
use quadrop_simd::*;

use super::{FeatureCounter, Frame};
use crate::eval::moves::{DropVector, Parent, drops};

/// Up to sixteen of the features.
#[derive(Clone, Debug)]
struct Block {
    features: Vec<Feature>,
    /// What turns each count into a feature.
    factors: [f32; LANES],
    /// The counts of each move, after a vector's worth of zeros for the rows that have no move.
    counts: Vec<[i16; LANES]>,
}

#[derive(Clone, Debug)]
pub struct FeatureTable {
    counter: FeatureCounter,
    blocks: Vec<Block>,
    width: usize,
    listed: Vec<DropVector>,
}

impl FeatureTable {
    pub fn new(backend: Backend, features: &[Feature]) -> Self {
        let block = |features: &[Feature]| Block {
            features: features.to_vec(),
            factors: std::array::from_fn(|i| {
                features.get(i).map_or(0.0, |own| own.denominator().recip() as f32)
            }),
            counts: vec![[0; LANES]; LANES],
        };
        Self {
            counter: FeatureCounter::new(backend, features.iter().copied().collect()),
            blocks: features.chunks(LANES).map(block).collect(),
            width: features.len(),
            listed: Vec::new(),
        }
    }

    /// Writes all `N` rows: each legal drop's in the one that `row_of` gives, and zeros in the others. Returns a 1
    /// for each row that has a drop.
    #[inline(always)]
    pub fn of_drops<const N: usize>(
        &mut self,
        (rules, columns): (Rules, &Columns),
        piece: Piece,
        row_of: impl Fn(Placement) -> usize,
        table: &mut [f32],
    ) -> [i8; N] {
        let (vectors, mut moves) = (drops::of(piece), [0_u8; N]);
        self.count(rules, columns, vectors, |number, mut legal| {
            while legal != 0 {
                let lane = legal.trailing_zeros() as usize % LANES;
                moves[row_of(vectors[number].drops[lane])] = (LANES * (1 + number) + lane) as u8;
                legal &= legal - 1;
            }
        });
        self.write(moves.iter().map(|&counted| counted.into()), table);
        moves.map(|counted| i8::from(counted != 0))
    }

    /// Writes a row for each of some legal guideline moves, and zeros after them.
    pub fn of_listed(&mut self, (rules, columns): (Rules, &Columns), moves: &[Placement], table: &mut [f32]) {
        let mut vectors = std::mem::take(&mut self.listed);
        drops::listed(moves.iter().copied(), &mut vectors);
        self.count(rules, columns, &vectors, |_, _| ());
        self.listed = vectors;
        let (used, rest) = table.split_at_mut(moves.len() * self.width);
        self.write(LANES..LANES + moves.len(), used);
        rest.fill(0.0);
    }

    /// Fills the blocks' counts, and hands `visit` each vector's number and its legal lanes.
    #[inline(always)]
    fn count(
        &mut self,
        rules: Rules,
        columns: &Columns,
        vectors: &[DropVector],
        mut visit: impl FnMut(usize, u16),
    ) {
        let (frame, seen) = (Frame::new(rules, None, columns), columns.cut(rules.lock_rows() as u32));
        let parent = Parent::new(rules, &seen);
        for (number, vector) in vectors.iter().enumerate() {
            let (_, legal) = self.counter.vector(&parent, vector, frame);
            self.keep_counts(1 + number);
            visit(number, legal);
        }
    }

    fn keep_counts(&mut self, place: usize) {
        let counted = &self.counter.counts;
        for Block { features, counts, .. } in &mut self.blocks {
            counts.resize(counts.len().max(LANES * (place + 1)), [0; LANES]);
            let kept = &mut counts.as_chunks_mut::<LANES>().0[place];
            with_simd!(self.counter.backend, simd => {
                let mut rows = [Words::splat(simd, 0); LANES];
                for i in 0..LANES {
                    if let Some(&feature) = features.get(i) {
                        rows[i] = counted.load(simd, feature);
                    }
                }
                // Four perfect shuffles swap the four bits of a number's row with the four of its lane.
                let rows = shuffled(shuffled(shuffled(shuffled(rows))));
                for i in 0..LANES {
                    rows[i].store_array(&mut kept[i]);
                }
            });
        }
    }

    /// Writes a row of the table from each of these places in the counts.
    #[inline(always)]
    fn write(&self, places: impl Iterator<Item = usize> + Clone, table: &mut [f32]) {
        // A short block is written whole and spills into what follows, so it goes first and is then written over.
        for (number, block) in self.blocks.iter().enumerate().rev() {
            let (factors, counts, width) = (block.factors, &block.counts[..], self.width);
            with_simd!(self.counter.backend, _simd => {
                let mut start = LANES * number;
                for place in places.clone() {
                    let (counts, mut row) = (counts[place], [0.0; LANES]);
                    for i in 0..LANES {
                        row[i] = f32::from(counts[i]) * factors[i];
                    }
                    match table.get_mut(start..start + LANES) {
                        Some(whole) => whole.copy_from_slice(&row),
                        None => write_end(&mut table[start..], row),
                    }
                    start += width;
                }
            });
        }
    }
}

#[cold]
fn write_end(end: &mut [f32], row: [f32; LANES]) {
    end.copy_from_slice(&row[..end.len()]);
}

#[inline(always)]
fn shuffled<S: Simd>(rows: [Words<S>; LANES]) -> [Words<S>; LANES] {
    let mut mixed = rows;
    for i in 0..LANES / 2 {
        (mixed[2 * i], mixed[2 * i + 1]) = rows[i].interleave(rows[i + LANES / 2]);
    }
    mixed
}
