//! The forward pass in 16-bit integers, for networks with two hidden layers.
//!
//! Units go in the lanes and boards run two at a time, so no work is spent on an illegal or spare lane.
//! Each unit has its own scale, the finest at which no board can overflow it. So nothing saturates,
//! and every back end agrees.

use quadrop_base::Layer;
use quadrop_model::{Feature, Network};
use quadrop_simd::*;

use crate::eval::FeatureCounts;

/// Units whose sums stay in registers: two vectors.
const TILE: usize = 2 * LANES;

/// A number for each unit of a tile.
type PerUnit<T> = Aligned<[[T; LANES]; 2]>;

#[derive(Clone, Debug)]
struct Tile {
    biases: PerUnit<i32>,
    /// One entry for each pair of inputs, with a unit's two weights in one word.
    weights: Vec<PerUnit<i32>>,
}

/// What is known about an integer that flows through the network.
#[derive(Clone, Copy, Debug)]
struct Signal {
    /// The integer is this many times the real number.
    scale: f64,
    least: f64,
    most: f64,
}

/// How the first layer's sums are brought back to 16 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rounding {
    Down,
    Nearest,
}

#[derive(Clone, Debug)]
pub struct IntNet {
    inputs: Vec<[Feature; 2]>,
    /// Each tile, with the right shifts that bring its sums back to 16 bits.
    first: Vec<(Tile, PerUnit<i32>)>,
    /// Each tile, with the output's weights on its sums.
    second: Vec<(Tile, PerUnit<f32>)>,
    last_bias: f32,
    /// Pairs of inputs, with a board in each lane.
    input_pairs: Vec<Aligned<[i32; LANES]>>,
    /// For each of two boards, pairs of the first layer's units: one from each half of a tile.
    activations: [Vec<[i32; LANES]>; 2],
}

impl IntNet {
    /// Returns `None` unless the network has two hidden layers.
    pub(super) fn new(network: &Network, rounding: Rounding) -> Option<Self> {
        let [first, second, last] = &network.layers[..] else { return None };
        let counts = network.inputs.iter().enumerate().map(|(i, input)| Signal {
            scale: network.input_divisor(i),
            least: f64::from(*input.counts().start()),
            most: f64::from(*input.counts().end()),
        });
        let (mut first, mut sums) =
            quantise(first, &counts.collect::<Vec<_>>(), |input| (input / 2, input % 2));
        let mut shifts = Vec::new();
        for (unit, sum) in sums.iter_mut().enumerate() {
            let shift = ((sum.most.max(1.0) as u32).ilog2() as i32 - 14).max(0);
            // Half a step on the bias makes the shift round to nearest, if the largest sum has room for it.
            let half = (1 << shift) / 2;
            if rounding == Rounding::Nearest && sum.most + f64::from(half) < f64::from(1_u32 << (15 + shift))
            {
                first[unit / TILE].biases.0[unit % TILE / LANES][unit % LANES] += half;
                sum.most += f64::from(half);
            }
            shifts.push(shift);
        }
        let activations = sums.iter().zip(&shifts).map(|(sum, &shift)| {
            let divisor = f64::from(1 << shift);
            Signal { scale: sum.scale / divisor, least: 0.0, most: sum.most.max(0.0) / divisor }
        });
        let pairing = |unit| (unit / TILE * LANES + unit % LANES, unit % TILE / LANES);
        let (second, sums) = quantise(second, &activations.collect::<Vec<_>>(), pairing);
        let outputs: Vec<f32> =
            sums.iter().zip(&last.weights[0]).map(|(sum, w)| (w / sum.scale) as f32).collect();
        Some(Self {
            inputs: network.inputs.chunks(2).map(|pair| [pair[0], pair[pair.len() - 1]]).collect(),
            input_pairs: vec![Aligned([0; LANES]); network.inputs.len().div_ceil(2)],
            activations: [(); 2].map(|()| vec![[0; LANES]; first.len()]),
            first: first.into_iter().zip(shifts.chunks(TILE).map(per_unit)).collect(),
            second: second.into_iter().zip(outputs.chunks(TILE).map(per_unit)).collect(),
            last_bias: last.biases[0] as f32,
        })
    }

    /// The outputs for the boards whose bits are set in `lanes`.
    #[inline(never)]
    pub(crate) fn forward(&mut self, backend: Backend, counts: &FeatureCounts, lanes: u16) -> [f32; LANES] {
        with_simd!(backend, simd => self.forward_with(simd, counts, lanes))
    }

    #[inline(always)]
    fn forward_with<S: Simd>(&mut self, simd: S, counts: &FeatureCounts, mut lanes: u16) -> [f32; LANES] {
        for (&[a, b], pairs) in self.inputs.iter().zip(&mut self.input_pairs) {
            pair(counts.load(simd, a), counts.load(simd, b)).store_array(&mut pairs.0);
        }
        let mut outputs = [0.0; LANES];
        while lanes != 0 {
            // An odd board out is paired with lane 0.
            let mut boards = [0; 2];
            for board in &mut boards {
                *board = lanes.trailing_zeros() as usize % LANES;
                lanes &= lanes.wrapping_sub(1);
            }
            self.first_layer(simd, boards);
            [outputs[boards[0]], outputs[boards[1]]] = self.other_layers(simd);
        }
        outputs
    }

    #[inline(always)]
    fn first_layer<S: Simd>(&mut self, simd: S, boards: [usize; 2]) {
        for (i, (tile, shifts)) in self.first.iter().enumerate() {
            let mut sums = [load(simd, &tile.biases); 2];
            for (weights, pairs) in tile.weights.iter().zip(&self.input_pairs) {
                accumulate(&mut sums, weights, [pairs.0[boards[0]], pairs.0[boards[1]]]);
            }
            let shifts = load(simd, shifts);
            for board in 0..2 {
                let (low, high) = (sums[board][0].max(0) >> shifts[0], sums[board][1].max(0) >> shifts[1]);
                (low | (high << 16)).store_array(&mut self.activations[board][i]);
            }
        }
    }

    #[inline(always)]
    fn other_layers<S: Simd>(&self, simd: S) -> [f32; 2] {
        let mut terms = [f32x16::splat(simd, 0.0); 2];
        let (first, second) = (self.activations[0].as_flattened(), self.activations[1].as_flattened());
        for (tile, last) in &self.second {
            let mut sums = [load(simd, &tile.biases); 2];
            for ((weights, &first), &second) in tile.weights.iter().zip(first).zip(second) {
                accumulate(&mut sums, weights, [first, second]);
            }
            for board in 0..2 {
                for half in 0..2 {
                    let units = sums[board][half].max(0).to_float::<f32x16<S>>();
                    terms[board] += units * f32x16::load_array_ref(simd, &last.0[half]);
                }
            }
        }
        [sum_of(terms[0]) + self.last_bias, sum_of(terms[1]) + self.last_bias]
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, numbers: &PerUnit<i32>) -> [i32x16<S>; 2] {
    [i32x16::load_array_ref(simd, &numbers.0[0]), i32x16::load_array_ref(simd, &numbers.0[1])]
}

/// Adds what one pair of inputs gives each unit of a tile, for two boards.
#[inline(always)]
fn accumulate<S: Simd>(sums: &mut [[i32x16<S>; 2]; 2], weights: &PerUnit<i32>, pairs: [i32; 2]) {
    let weights = load(sums[0][0].simd, weights);
    for board in 0..2 {
        for half in 0..2 {
            sums[board][half] += dot_pairs(weights[half], pairs[board]);
        }
    }
}

fn per_unit<T: Copy + Default>(values: &[T]) -> PerUnit<T> {
    Aligned(
        [0, LANES].map(|start| std::array::from_fn(|i| values.get(start + i).copied().unwrap_or_default())),
    )
}

/// Rounds a layer's weights. Returns its tiles, and what is known about each unit's sum.
/// `pairing` gives the pair that an input travels in, and which half of it.
fn quantise(
    layer: &Layer,
    inputs: &[Signal],
    pairing: fn(usize) -> (usize, usize),
) -> (Vec<Tile>, Vec<Signal>) {
    let pairs = (0..inputs.len()).map(|input| pairing(input).0 + 1).max().unwrap_or(0);
    let blank = Tile { biases: per_unit(&[]), weights: vec![per_unit(&[]); pairs] };
    let mut tiles = vec![blank; layer.biases.len().div_ceil(TILE)];
    let mut sums = Vec::new();
    for (unit, (row, bias)) in layer.weights.iter().zip(&layer.biases).enumerate() {
        let terms = row.iter().zip(inputs).map(|(weight, input)| (weight / input.scale, input));
        let largest = terms.clone().fold(1e-20, |largest, (weight, _)| weight.abs().max(largest));
        let (least, most) = range(*bias, terms.clone());
        // Sums may wrap on the way; only the total must fit. Rounding the weights adds under 2^24 to it.
        let scale = (f64::from(i16::MAX) / largest).min(f64::from(i32::MAX - (1 << 24)) / most.max(-least));
        let rounded = terms.map(|(weight, input)| ((weight * scale).round(), input));
        let (tile, half, lane) = (&mut tiles[unit / TILE], unit % TILE / LANES, unit % LANES);
        tile.biases.0[half][lane] = (bias * scale).round() as i32;
        for (i, (weight, _)) in rounded.clone().enumerate() {
            let (pair, side) = pairing(i);
            tile.weights[pair].0[half][lane] |= i32::from(weight as i16 as u16) << (16 * side);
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
