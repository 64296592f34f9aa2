//! The CNN's forward pass, a board at a time, in `f32` sums of a fixed order.
//!
//! A row's features depend on three row masks alone. The boards of one search share most of those,
//! so they are cached.

use quadrop_base::Layer;
use quadrop_game::{Columns, FULL_ROW, MAX_HEIGHT, Placement, WIDTH};
use quadrop_model::{Cnn, Network, PATCH};
use quadrop_simd::*;

use crate::eval::features::Frame;
use crate::eval::moves::DropVector;

const CACHE_BITS: u32 = 9;

/// The rows that a CNN of some height sees, between a full floor and an empty sky.
pub struct Window([u16; MAX_HEIGHT + 2]);

impl Window {
    /// `columns` has `ceiling` rows. If that is fewer than `height`, full rows make up the rest below.
    pub fn new(columns: &Columns, ceiling: usize, height: usize) -> Self {
        let (mut rows, floor) = ([0; MAX_HEIGHT + 2], 1 + height - ceiling);
        rows[..floor].fill(FULL_ROW);
        for (y, row) in rows[floor..][..ceiling.min(columns.top() as usize)].iter_mut().enumerate() {
            *row = columns.row(y);
        }
        Self(rows)
    }

    /// Row `y` with its neighbours, ten bits each, lowest first.
    fn band(&self, y: usize) -> u32 {
        u32::from(self.0[y]) | u32::from(self.0[y + 1]) << 10 | u32::from(self.0[y + 2]) << 20
    }

    /// The patch around each cell of row `y`, from left to right.
    pub fn patches(&self, y: usize) -> [usize; WIDTH] {
        patches(self.band(y))
    }
}

/// Bit `3 dy + dx` of a patch is the cell `dy` up and `dx` across from its lower left corner.
fn patches(band: u32) -> [usize; WIDTH] {
    let walled = [0, 10, 20].map(|shift| (band as usize >> shift & 0x3ff) << 1 | 0x801);
    std::array::from_fn(|x| (walled[0] >> x & 7) | (walled[1] >> x & 7) << 3 | (walled[2] >> x & 7) << 6)
}

/// A layer in blocks of sixteen units: the biases, then the weights of each input.
#[derive(Clone, Debug)]
struct Dense {
    blocks: Vec<Vec<[f32; LANES]>>,
    units: usize,
}

impl Dense {
    fn new(layer: &Layer) -> Self {
        let block = |(rows, biases): (&[Vec<f64>], &[f64])| {
            let biases = std::array::from_fn(|unit| biases.get(unit).map_or(0.0, |&bias| bias as f32));
            let weights = |input| {
                std::array::from_fn(|unit| rows.get(unit).map_or(0.0, |row: &Vec<f64>| row[input] as f32))
            };
            [biases].into_iter().chain((0..rows[0].len()).map(weights)).collect()
        };
        let blocks = layer.weights.chunks(LANES).zip(layer.biases.chunks(LANES)).map(block).collect();
        Self { blocks, units: layer.biases.len() }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, inputs: &[f32], floor: f32, outputs: &mut [f32]) {
        for (block, outputs) in self.blocks.iter().zip(outputs.chunks_mut(LANES)) {
            // Two sums hide the latency of an addition.
            let mut sums = [f32x16::load_array_ref(simd, &block[0]), f32x16::splat(simd, 0.0)];
            for (weights, &input) in block[1..].iter().zip(inputs) {
                sums = [sums[1], sums[0] + f32x16::load_array_ref(simd, weights) * input];
            }
            outputs.copy_from_slice(&(sums[0] + sums[1]).max(floor).to_array()[..outputs.len()]);
        }
    }
}

#[derive(Clone, Debug)]
pub struct CnnKernel {
    height: usize,
    layers: [Dense; 4],
    /// The first layer's output for every patch.
    by_patch: Vec<f32>,
    cached_bands: Vec<u32>,
    cached_rows: Vec<f32>,
    /// The inputs of the last three layers.
    signals: [Vec<f32>; 3],
}

impl CnnKernel {
    pub(crate) fn new(cnn: &Cnn) -> Self {
        let (layers, [cell, row, dense]) = (cnn.layers.each_ref().map(Dense::new), cnn.sizes());
        let mut by_patch = vec![0.0; cell << PATCH];
        for (patch, outputs) in by_patch.chunks_mut(cell).enumerate() {
            let cells: [f32; PATCH] = std::array::from_fn(|bit| (patch >> bit & 1) as f32);
            layers[0].apply(portable(), &cells, 0.0, outputs);
        }
        Self {
            height: cnn.height,
            layers,
            by_patch,
            cached_bands: vec![u32::MAX; 1 << CACHE_BITS],
            cached_rows: vec![0.0; row << CACHE_BITS],
            signals: [WIDTH * cell, cnn.height * row, dense].map(|length| vec![0.0; length]),
        }
    }

    /// Scores the `legal` drops of a vector, which rest on `rows`.
    #[inline(never)]
    pub(crate) fn score(
        &mut self,
        backend: Backend,
        parent: &Columns,
        vector: &DropVector,
        rows: &[i16; LANES],
        legal: u16,
        frame: Frame,
    ) -> [f64; LANES] {
        std::array::from_fn(|lane| {
            if legal >> lane & 1 == 0 {
                return f64::NEG_INFINITY;
            }
            let mut child = *parent;
            child.place(Placement { y: rows[lane] as u8, ..vector.drops[lane] });
            self.value(backend, child, frame)
        })
    }

    fn value(&mut self, backend: Backend, board: Columns, frame: Frame) -> f64 {
        let seen = Columns(board.0.map(|column| column << frame.hidden));
        if seen.top() > frame.ceiling as u32 {
            return Network::OUT_OF_VIEW;
        }
        let window = Window::new(&seen, frame.ceiling as usize, self.height);
        with_simd!(backend, simd => self.forward(simd, &window)).into()
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, window: &Window) -> f32 {
        let ([first, second, third, last], [cells, rows, hidden]) = (&self.layers, &mut self.signals);
        for (y, row) in rows.chunks_exact_mut(second.units).enumerate() {
            let band = window.band(y);
            let slot = (band.wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS)) as usize;
            let cached = &mut self.cached_rows[slot * second.units..][..second.units];
            if std::mem::replace(&mut self.cached_bands[slot], band) != band {
                for (cell, patch) in cells.chunks_exact_mut(first.units).zip(patches(band)) {
                    cell.copy_from_slice(&self.by_patch[patch * first.units..][..first.units]);
                }
                second.apply(simd, cells, 0.0, cached);
            }
            row.copy_from_slice(cached);
        }
        third.apply(simd, rows, 0.0, hidden);
        let mut value = [0.0];
        last.apply(simd, hidden, f32::MIN, &mut value);
        value[0]
    }
}
