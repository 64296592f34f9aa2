//! The pattern network's dense layers, unrolled, in integers.

use quadrop_model::PatternNet;
use quadrop_simd::*;

/// Pairs of inputs. One instruction multiplies a pair by the weights of sixteen units, and adds.
const PAIRS: usize = PatternNet::MAX_WIDTH / 2;

/// The first layer of one board, after its ReLU.
pub(super) type Inputs = Aligned<[[i32; LANES]; PAIRS / LANES]>;

/// A hidden unit is a lane of each vector.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Head {
    weights: [[i16; 2 * LANES]; PAIRS],
    biases: [i32; LANES],
    /// Each unit's weight in the output, and then a zero.
    outputs: [i16; 2 * LANES],
    bias: i32,
}

impl Head {
    pub(super) fn new(net: &PatternNet) -> Self {
        let mut head =
            Self { weights: [[0; _]; _], biases: [0; _], outputs: [0; _], bias: net.output.biases[0] };
        for (unit, weights) in net.hidden.weights.iter().enumerate() {
            for (input, &weight) in weights.iter().enumerate() {
                head.weights[input / 2][2 * unit + input % 2] = weight;
            }
            head.biases[unit] = net.hidden.biases[unit];
            head.outputs[2 * unit] = net.output.weights[0][unit];
        }
        head
    }

    /// Writes minus the log risk for each board. No sum overflows: [`PatternNet::new`] has checked.
    #[inline(always)]
    pub(super) fn score<S: Simd>(&self, simd: S, boards: &[Inputs], scores: &mut [f64]) {
        let zero = i32x16::splat(simd, 0);
        for (inputs, score) in boards.iter().zip(scores) {
            // Hidden from the compiler, which would copy all the weights to the stack ahead of the loop.
            let weights = std::hint::black_box(&self.weights);
            // Two sums halve the chain of additions.
            let mut sums = [i32x16::load_array_ref(simd, &self.biases), zero];
            for lane in 0..LANES {
                for half in 0..2 {
                    let weights = i16x32::load_array_ref(simd, &weights[half * LANES + lane]);
                    sums[half] += dot_pairs(weights.bitcast(), inputs.0[half][lane]);
                }
            }
            let units = ((sums[0] + sums[1]) >> PatternNet::HIDDEN_SHIFT).max(zero).min(i32::from(i16::MAX));
            let terms = units
                .bitcast::<i16x32<S>>()
                .pairwise_dot_product(i16x32::load_array_ref(simd, &self.outputs));
            *score = f64::from(self.bias + terms.reduce_sum()) * (-1.0 / PatternNet::SUM_SCALES[1]);
        }
    }
}
