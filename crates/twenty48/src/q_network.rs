//! The DQN's network, 192 → 256 → 128 → 4, and its forward pass for one board.
//!
//! Sixteen of the inputs are 1 and most hidden units are 0, so each layer adds up only the rows of weights
//! that matter. Sums are unfused and in a fixed order, so every back end agrees.

use quadrop_base::error::{Result, ensure};
use quadrop_base::{Layer, Random};
use quadrop_simd::*;
use quadrop_training::Net;

use super::{Board, Direction};

/// A cell is empty or holds 2, 4 … 2048. Larger tiles share the last class.
const CLASSES: usize = 12;
const INPUTS: usize = 16 * CLASSES;
const FIRST: usize = 256;
const SECOND: usize = 128;
const SIZES: [usize; 4] = [INPUTS, FIRST, SECOND, 4];

/// Units whose sums stay in registers.
const TILE: usize = 4 * LANES;

#[derive(Clone, Debug)]
pub struct QNetwork {
    parameters: Vec<f32>,
    /// Whether it is shown [`canonical`] boards.
    pub(crate) is_symmetric: bool,
}

pub(crate) fn shape() -> Net {
    Net::one_hot(&SIZES, 16)
}

/// Small random weights, to which the first layer adds comparisons of neighbouring cells.
///
/// One-hot inputs say nothing of which tiles are equal or larger, and gradient descent is slow to find
/// that out. So each pair of neighbours starts with ten units: five codes of a tile, subtracted both ways.
pub(crate) fn first_parameters(random: &mut Random) -> Vec<f32> {
    let mut parameters = shape().random_parameters(random);
    let (first, rest) = parameters.split_at_mut((INPUTS + 1) * FIRST);
    first.iter_mut().for_each(|weight| *weight *= 0.3);
    rest[(FIRST + 1) * SECOND..].iter_mut().for_each(|weight| *weight *= 0.1);
    let neighbours =
        |cell: usize| [(cell % 4 < 3).then_some([cell, cell + 1]), (cell < 12).then_some([cell, cell + 4])];
    for (pair, [a, b]) in (0..16).flat_map(neighbours).flatten().enumerate() {
        for class in 0..CLASSES {
            let quarters =
                [class, 4 * (class % 2), 4 * (class / 2 % 2), 2 * class.min(3), 4 * (class.div_ceil(2) % 2)];
            for (code, quarters) in quarters.into_iter().enumerate() {
                for (unit, [plus, minus]) in (10 * pair + 2 * code..).zip([[a, b], [b, a]]) {
                    first[(plus * CLASSES + class) * FIRST + unit] += quarters as f32 / 4.0;
                    first[(minus * CLASSES + class) * FIRST + unit] -= quarters as f32 / 4.0;
                }
            }
        }
    }
    parameters
}

/// The inputs that are 1.
#[inline(always)]
pub(crate) fn ones(board: Board) -> [usize; 16] {
    let exponents = board.exponents();
    std::array::from_fn(|cell| cell * CLASSES + usize::from(exponents[cell]).min(CLASSES - 1))
}

/// The greatest of a board's images, which has its largest corner at the bottom right, and that image's number.
pub(crate) fn canonical(board: Board) -> (Board, usize) {
    board
        .images()
        .into_iter()
        .zip(0..)
        .fold((board, 0), |best, image| if image.0 > best.0 { image } else { best })
}

impl QNetwork {
    /// Weights that have blown up are an error.
    pub(crate) fn new(layers: &[Layer], is_symmetric: bool) -> Result<Self> {
        let units: Vec<_> = layers.iter().map(|layer| layer.biases.len()).collect();
        ensure!(units == SIZES[1..], "a DQN's layers have {:?} units, and these have {units:?}", &SIZES[1..]);
        (0..3).try_for_each(|i| layers[i].check(i + 1, SIZES[i]))?;
        Ok(Self { parameters: Net::flatten(layers), is_symmetric })
    }

    /// The value of each direction, legal or not.
    pub(crate) fn values(&self, backend: Backend, board: Board) -> [f32; 4] {
        let (seen, symmetry) = if self.is_symmetric { canonical(board) } else { (board, 0) };
        let values = forward(backend, &self.parameters, seen);
        Direction::ALL.map(|direction| values[direction.in_image(symmetry) as usize])
    }
}

/// The outputs for parameters in the layout of [`shape`].
pub(crate) fn forward(backend: Backend, parameters: &[f32], board: Board) -> [f32; 4] {
    let (first, rest) = parameters.split_at((INPUTS + 1) * FIRST);
    let (second, last) = rest.split_at((FIRST + 1) * SECOND);
    with_simd!(backend, simd => {
        let mut live = [(0, 1.0); FIRST + 1];
        for (slot, input) in live.iter_mut().zip(ones(board)) {
            slot.0 = input;
        }
        let hidden = layer::<_, FIRST>(simd, first, &live[..16]);
        let count = keep_positive(&hidden, &mut live);
        let hidden = layer::<_, SECOND>(simd, second, &live[..count]);
        let count = keep_positive(&hidden, &mut live);
        let rows = last.as_chunks::<4>().0;
        let mut outputs = rows[SECOND];
        for &(unit, value) in &live[..count] {
            for i in 0..4 {
                outputs[i] += value * rows[unit][i];
            }
        }
        outputs
    })
}

/// `parameters` has a row of `N` weights for each input, and then the biases.
#[inline(always)]
fn layer<S: Simd, const N: usize>(simd: S, parameters: &[f32], live: &[(usize, f32)]) -> [f32; N] {
    let rows = parameters.as_chunks::<N>().0;
    let mut outputs = rows[rows.len() - 1];
    for (tile, outputs) in outputs.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
        let mut sums = [f32x16::splat(simd, 0.0); TILE / LANES];
        for &(input, value) in live {
            let weights = rows[input].as_chunks::<TILE>().0[tile].as_chunks().0;
            for i in 0..TILE / LANES {
                sums[i] += f32x16::load_array_ref(simd, &weights[i]) * value;
            }
        }
        for (sum, outputs) in sums.into_iter().zip(outputs.as_chunks_mut().0) {
            (sum + f32x16::load_array_ref(simd, outputs)).store_array(outputs);
        }
    }
    outputs
}

#[inline(always)]
fn keep_positive(units: &[f32], live: &mut [(usize, f32)]) -> usize {
    let mut count = 0;
    for (unit, &value) in units.iter().enumerate() {
        live[count] = (unit, value);
        count += usize::from(value > 0.0);
    }
    count
}
