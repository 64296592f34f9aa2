//! The forward pass in 16-bit integers, for networks with two hidden layers.
//!
//! Each unit has its own scale, the finest at which no board can overflow it. So nothing saturates,
//! and every back end agrees.

use super::Sheet;
use super::float_net::{HALF_TILE, TILE};
use crate::model::{Feature, Layer, Network};
use crate::simd::*;

#[derive(Clone, Debug)]
struct Tile {
    biases: [i32; TILE],
    /// One entry for each pair of inputs.
    weights: Vec<[[i16; 2]; TILE]>,
}

/// What is known about an integer that flows through the network.
#[derive(Clone, Copy, Debug)]
struct Signal {
    /// The integer is this many times the real number.
    scale: f64,
    least: f64,
    most: f64,
}

type Pairs = Vec<Aligned<[i32; LANES]>>;

#[derive(Clone, Debug)]
pub(super) struct IntNet {
    inputs: Vec<[Feature; 2]>,
    /// Each tile, with the right shifts that bring its sums back to 16 bits.
    first: Vec<(Tile, [u32; TILE])>,
    /// Each tile, with the output's weights on its sums.
    second: Vec<(Tile, [f32; TILE])>,
    last_bias: f32,
    counts: Pairs,
    activations: Pairs,
}

impl IntNet {
    /// Returns `None` unless the network has two hidden layers.
    pub(super) fn new(network: &Network) -> Option<Self> {
        let [first, second, last] = &network.layers[..] else { return None };
        let counts = network.inputs.iter().enumerate().map(|(i, input)| Signal {
            scale: network.input_divisor(i),
            least: f64::from(*input.counts().start()),
            most: f64::from(*input.counts().end()),
        });
        let (first, sums) = quantise(first, &counts.collect::<Vec<_>>());
        let shifts: Vec<u32> = sums.iter().map(|sum| (sum.most.max(1.0) as u32).ilog2().saturating_sub(14)).collect();
        let activations = sums.iter().zip(&shifts).map(|(sum, &shift)| {
            let divisor = f64::from(1 << shift);
            Signal { scale: sum.scale / divisor, least: 0.0, most: sum.most.max(0.0) / divisor }
        });
        let (second, sums) = quantise(second, &activations.collect::<Vec<_>>());
        let outputs: Vec<f32> = sums.iter().zip(&last.weights[0]).map(|(sum, w)| (w / sum.scale) as f32).collect();
        let zeros = |count| vec![Aligned([0; LANES]); count];
        Some(Self {
            inputs: network.inputs.chunks(2).map(|pair| [pair[0], pair[pair.len() - 1]]).collect(),
            counts: zeros(network.inputs.len().div_ceil(2)),
            activations: zeros(first.len() * TILE / 2),
            first: first.into_iter().zip(shifts.chunks(TILE).map(padded)).collect(),
            second: second.into_iter().zip(outputs.chunks(TILE).map(padded)).collect(),
            last_bias: last.biases[0] as f32,
        })
    }

    #[inline(never)]
    pub(super) fn forward(&mut self, backend: Backend, sheet: &Sheet) -> [f32; LANES] {
        with_simd!(backend, simd => self.forward_with(simd, sheet))
    }

    #[inline(always)]
    fn forward_with<S: Simd>(&mut self, simd: S, sheet: &Sheet) -> [f32; LANES] {
        for (&[a, b], counts) in self.inputs.iter().zip(&mut self.counts) {
            pair(sheet.load(simd, a), sheet.load(simd, b)).store_array(&mut counts.0);
        }
        for ((tile, shifts), out) in self.first.iter().zip(self.activations.as_chunks_mut::<HALF_TILE>().0) {
            let sums = tile.sums(simd, &self.counts);
            for i in 0..HALF_TILE {
                let (a, b) = (sums[2 * i].max(0) >> shifts[2 * i], sums[2 * i + 1].max(0) >> shifts[2 * i + 1]);
                (a | (b << 16)).store_array(&mut out[i].0);
            }
        }
        let mut output = f32x16::splat(simd, self.last_bias);
        for (tile, weights) in &self.second {
            let sums = tile.sums(simd, &self.activations);
            for i in 0..TILE {
                output += sums[i].max(0).to_float::<f32x16<S>>() * weights[i];
            }
        }
        output.to_array()
    }
}

impl Tile {
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, inputs: &Pairs) -> [i32x16<S>; TILE] {
        let mut sums = [i32x16::splat(simd, 0); TILE];
        for i in 0..TILE {
            sums[i] = i32x16::splat(simd, self.biases[i]);
        }
        if has_wide_registers::<S>() {
            self.add::<S, 0, TILE>(inputs, &mut sums);
        } else {
            self.add::<S, 0, HALF_TILE>(inputs, &mut sums);
            self.add::<S, HALF_TILE, TILE>(inputs, &mut sums);
        }
        sums
    }

    #[inline(always)]
    fn add<S: Simd, const FIRST: usize, const END: usize>(&self, inputs: &Pairs, sums: &mut [i32x16<S>; TILE]) {
        for (pair, weights) in inputs.iter().zip(&self.weights) {
            let pair = i32x16::load_array_ref(sums[0].simd, &pair.0);
            for i in FIRST..END {
                sums[i] += weigh_pair(pair, weights[i]);
            }
        }
    }
}

fn padded<T: Copy + Default>(values: &[T]) -> [T; TILE] {
    std::array::from_fn(|i| values.get(i).copied().unwrap_or_default())
}

/// Rounds a layer's weights. Returns its tiles, and what is known about each unit's sum.
fn quantise(layer: &Layer, inputs: &[Signal]) -> (Vec<Tile>, Vec<Signal>) {
    let blank = Tile { biases: [0; TILE], weights: vec![[[0; 2]; TILE]; inputs.len().div_ceil(2)] };
    let mut tiles = vec![blank; layer.biases.len().div_ceil(TILE)];
    let mut sums = Vec::new();
    for (unit, (row, bias)) in layer.weights.iter().zip(&layer.biases).enumerate() {
        let terms = row.iter().zip(inputs).map(|(weight, input)| (weight / input.scale, input));
        let largest = terms.clone().fold(1e-20, |largest, (weight, _)| weight.abs().max(largest));
        let (least, most) = range(*bias, terms.clone());
        // Sums may wrap on the way; only the total must fit. Rounding the weights adds under 2^24 to it.
        let scale = (f64::from(i16::MAX) / largest).min(f64::from(i32::MAX - (1 << 24)) / most.max(-least));
        let rounded = terms.map(|(weight, input)| ((weight * scale).round(), input));
        let tile = &mut tiles[unit / TILE];
        tile.biases[unit % TILE] = (bias * scale).round() as i32;
        for (i, (weight, _)) in rounded.clone().enumerate() {
            tile.weights[i / 2][unit % TILE][i % 2] = weight as i16;
        }
        let (least, most) = range((bias * scale).round(), rounded);
        sums.push(Signal { scale, least, most });
    }
    (tiles, sums)
}

/// Bounds on a weighted sum.
fn range<'a>(bias: f64, terms: impl Iterator<Item = (f64, &'a Signal)>) -> (f64, f64) {
    terms.fold((bias, bias), |(least, most), (weight, input)| {
        let (a, b) = (weight * input.least, weight * input.most);
        (least + a.min(b), most + a.max(b))
    })
}
