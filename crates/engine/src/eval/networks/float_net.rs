//! The forward pass in `f32`, with a board in each lane and a tile of units held in registers.
//!
//! Products and sums are rounded apart and added in a fixed order, so every back end agrees. A caller
//! that scores its close calls again may let them fuse.

use quadrop_model::{Feature, Network};
use quadrop_simd::*;

use crate::eval::FeatureCounts;

/// Units whose weights are stored side by side.
const TILE: usize = 8;

/// Units to hold in registers at once, on an instruction set with few registers.
const HALF_TILE: usize = TILE / 2;

/// Up to this many boards are faster one at a time than in a vector.
const FEW_BOARDS: u32 = 5;

#[derive(Clone, Debug)]
struct Tile {
    biases: [f32; TILE],
    /// One entry for each input, and zeros up to a power of two, so that a mask can bound an index.
    weights: Vec<[f32; TILE]>,
}

/// One unit's activation in each lane.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct Activation {
    values: [f32; LANES],
    unit: usize,
}

/// The activations of a layer, less those that are zero in every lane. About half are.
struct ActiveUnits<'a> {
    slots: &'a mut [Activation],
    count: usize,
}

impl ActiveUnits<'_> {
    #[inline(always)]
    fn push<S: Simd>(&mut self, unit: usize, value: f32x16<S>) {
        self.slots[self.count] = Activation { values: value.to_array(), unit };
        self.count += usize::from(value.simd_eq(0.0).any_false());
    }

    #[inline(always)]
    fn units(&self) -> &[Activation] {
        &self.slots[..self.count]
    }
}

#[derive(Clone, Debug)]
pub struct FloatNet {
    inputs: Vec<Feature>,
    hidden: Vec<Vec<Tile>>,
    last: Vec<f32>,
    last_bias: f32,
    active: [Vec<Activation>; 2],
    /// Lets the last bits of the outputs differ from one back end to another, for speed.
    pub may_fuse: bool,
    /// The active units of one board, and their values.
    one_board: [Vec<(usize, f32)>; 2],
}

impl FloatNet {
    pub(crate) fn new(network: &Network) -> Self {
        let mut layers = network.layers.clone();
        for row in &mut layers[0].weights {
            row.iter_mut().enumerate().for_each(|(i, weight)| *weight /= network.input_divisor(i));
        }
        let last = layers.pop().expect("a checked network has a layer");
        let tile = |(rows, biases): (&[Vec<f64>], &[f64])| {
            let weight =
                |unit: usize, input| rows.get(unit).and_then(|row| row.get(input)).map_or(0.0, |&w| w as f32);
            Tile {
                biases: std::array::from_fn(|unit| biases.get(unit).map_or(0.0, |&bias| bias as f32)),
                weights: (0..rows[0].len().next_power_of_two())
                    .map(|input| std::array::from_fn(|unit| weight(unit, input)))
                    .collect(),
            }
        };
        let widest =
            layers.iter().map(|layer| layer.biases.len()).fold(network.inputs.len(), usize::max) + TILE;
        let active = vec![Activation { values: [0.0; LANES], unit: 0 }; widest];
        Self {
            inputs: network.inputs.clone(),
            hidden: (layers.iter())
                .map(|layer| layer.weights.chunks(TILE).zip(layer.biases.chunks(TILE)).map(tile).collect())
                .collect(),
            last: last.weights[0].iter().map(|&weight| weight as f32).collect(),
            last_bias: last.biases[0] as f32,
            active: [active.clone(), active],
            may_fuse: false,
            one_board: [(); 2].map(|()| vec![(0, 0.0); widest]),
        }
    }

    /// The outputs for the boards whose bits are set in `lanes`.
    #[inline(never)]
    pub(crate) fn forward(
        &mut self,
        backend: Backend,
        counts: &FeatureCounts,
        mut lanes: u16,
    ) -> [f32; LANES] {
        if lanes.count_ones() > FEW_BOARDS {
            return match self.may_fuse {
                true => with_simd!(backend, simd => self.forward_with::<_, true>(simd, counts)),
                false => with_simd!(backend, simd => self.forward_with::<_, false>(simd, counts)),
            };
        }
        let mut outputs = [0.0; LANES];
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            outputs[lane] = with_simd!(backend, simd => self.forward_one(simd, counts, lane));
            lanes &= lanes - 1;
        }
        outputs
    }

    /// One board, with its units in the lanes. Each sum has the same terms in the same order, less some zeros.
    #[inline(always)]
    fn forward_one<S: Simd>(&mut self, simd: S, counts: &FeatureCounts, lane: usize) -> f32 {
        let [first, second] = &mut self.one_board;
        let (mut from, mut to, mut count) = (&mut first[..], &mut second[..], self.inputs.len());
        for (i, &input) in self.inputs.iter().enumerate() {
            from[i] = (i, f32::from(counts.count(input, lane)));
        }
        for layer in &self.hidden {
            let (active, mut unit) = (&from[..count], 0);
            count = 0;
            for tiles in layer.chunks(4) {
                let (mut sums, mut weights) = ([f32x8::splat(simd, 0.0); 4], [&[][..]; 4]);
                for i in 0..4 {
                    let tile = &tiles[i.min(tiles.len() - 1)];
                    (sums[i], weights[i]) =
                        (f32x8::load_array_ref(simd, &tile.biases), &tile.weights[..tiles[0].weights.len()]);
                }
                for &(input, value) in active {
                    for i in 0..4 {
                        sums[i] += f32x8::load_array_ref(simd, &weights[i][input]) * value;
                    }
                }
                for sum in &sums[..tiles.len()] {
                    for value in sum.to_array() {
                        to[count] = (unit, value);
                        (count, unit) = (count + usize::from(value > 0.0), unit + 1);
                    }
                }
            }
            std::mem::swap(&mut from, &mut to);
        }
        let mut sum = self.last_bias;
        for &(unit, value) in &from[..count] {
            sum += value * self.last[unit];
        }
        sum
    }

    #[inline(always)]
    fn forward_with<S: Simd, const MAY_FUSE: bool>(
        &mut self,
        simd: S,
        counts: &FeatureCounts,
    ) -> [f32; LANES] {
        let [first, second] = &mut self.active;
        let (mut from, mut to) =
            (ActiveUnits { slots: first, count: 0 }, ActiveUnits { slots: second, count: 0 });
        for (i, &input) in self.inputs.iter().enumerate() {
            let (low, high) = counts.load(simd, input).widen();
            from.push(i, low.combine(high).to_float::<f32x16<S>>());
        }
        for layer in &self.hidden {
            to.count = 0;
            for (i, tile) in layer.iter().enumerate() {
                if has_wide_registers::<S>() {
                    tile.run::<S, TILE, MAY_FUSE>(simd, 0, &from, &mut to, i * TILE);
                } else {
                    tile.run::<S, HALF_TILE, MAY_FUSE>(simd, 0, &from, &mut to, i * TILE);
                    tile.run::<S, HALF_TILE, MAY_FUSE>(simd, HALF_TILE, &from, &mut to, i * TILE);
                }
            }
            std::mem::swap(&mut from, &mut to);
        }
        let mut sum = f32x16::splat(simd, self.last_bias);
        for Activation { values, unit } in from.units() {
            sum += f32x16::load_array_ref(simd, values) * self.last[*unit];
        }
        sum.to_array()
    }
}

impl Tile {
    /// Computes `N` units starting at `first`. The tile's own first unit is number `base` of its layer.
    #[inline(always)]
    fn run<S: Simd, const N: usize, const MAY_FUSE: bool>(
        &self,
        simd: S,
        first: usize,
        from: &ActiveUnits,
        to: &mut ActiveUnits,
        base: usize,
    ) {
        let mut sums = [f32x16::splat(simd, 0.0); N];
        for i in 0..N {
            sums[i] = f32x16::splat(simd, self.biases[first + i]);
        }
        assert!(!self.weights.is_empty());
        for Activation { values, unit } in from.units() {
            let value = f32x16::load_array_ref(simd, values);
            let weights = &self.weights[unit & (self.weights.len() - 1)];
            for i in 0..N {
                let weight = weights[first + i];
                sums[i] = if MAY_FUSE { value.mul_add(weight, sums[i]) } else { sums[i] + value * weight };
            }
        }
        let (mut count, slots) = (0, &mut to.slots[to.count..][..N]);
        for i in 0..N {
            let value = sums[i].max(0.0);
            slots[count % N] = Activation { values: value.to_array(), unit: base + first + i };
            count += usize::from(value.simd_eq(0.0).any_false());
        }
        to.count += count;
    }
}
