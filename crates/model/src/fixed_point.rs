//! Rounds a pattern network that was trained in floats to the integers that it plays with.

use quadrop_base::Layer;
use quadrop_base::error::{Result, ensure};

use super::patterns::reach_of_sums;
use super::{FixedLayer, PatternNet, View};

const ONE: f32 = PatternNet::ONE as f32;
/// The most that a scaled sum may reach. The rest of 16 bits is room for the rounding of its terms.
const ROOM: f32 = 32_700.0;

impl PatternNet {
    /// Rounds a table of `width` units, whose rows `row` gives, and a head of two layers.
    ///
    /// A unit whose sum might overflow is scaled down, and the weights that read it are scaled up.
    pub fn rounded(
        width: usize,
        row: impl Fn(usize) -> [f32; Self::MAX_WIDTH],
        head: &[Layer],
        view: View,
    ) -> Result<Self> {
        ensure!(head.len() == 2, "a pattern network has 2 dense layers, and not {}", head.len());
        Self::check_sizes(&[width, head[0].biases.len()])?;
        head[0].check(1, width)?;
        head[1].check(2, head[0].biases.len())?;
        let scales = reach_of_sums(&row).map(|reach| ONE.min(ROOM / reach));
        let mut is_finite = true;
        let fill = |pattern, units: &mut [i16]| {
            for ((unit, value), scale) in units.iter_mut().zip(row(pattern)).zip(scales) {
                is_finite &= value.is_finite();
                *unit = round_small(value * scale);
            }
        };
        let head = [
            rounded_layer(&head[0], &scales, Self::SUM_SCALES[0])?,
            rounded_layer(
                &head[1],
                &[Self::SUM_SCALES[1] as f32 / ONE; Self::MAX_HIDDEN],
                Self::SUM_SCALES[1],
            )?,
        ];
        let net = Self::new(width, fill, head, view);
        ensure!(is_finite, "the table holds a number that is not finite");
        net
    }
}

/// Rounds a number that fits 16 bits. Adding 1.5 · 2²³ leaves it in the low bits, in a way that vectorises.
fn round_small(value: f32) -> i16 {
    (value + 12_582_912.0).to_bits() as i16
}

/// `scales` holds what 1 is in each input, and `sum_scale` what it is in a sum.
fn rounded_layer(layer: &Layer, scales: &[f32], sum_scale: f64) -> Result<FixedLayer> {
    let round = |number: f64, scale: f32, most: f64| {
        let scaled = (number * sum_scale / f64::from(scale)).round();
        ensure!(scaled.abs() <= most, "the weight {number} is too large for a pattern network's fixed point");
        Ok(scaled)
    };
    let weight = |(&weight, &scale): (&f64, &f32)| Ok(round(weight, scale, i16::MAX.into())? as i16);
    let bias = |&bias: &f64| Ok(round(bias, 1.0, i32::MAX.into())? as i32);
    Ok(FixedLayer {
        weights: layer
            .weights
            .iter()
            .map(|row| row.iter().zip(scales).map(weight).collect())
            .collect::<Result<_>>()?,
        biases: layer.biases.iter().map(bias).collect::<Result<_>>()?,
    })
}

impl PatternNet {
    /// The hidden layer and the output, in floats.
    pub fn head_in_floats(&self) -> [Layer; 2] {
        let row = |row: &Vec<i16>| row.iter().map(|&weight| Self::to_float(weight).into()).collect();
        [(&self.hidden, Self::SUM_SCALES[0]), (&self.output, Self::SUM_SCALES[1])].map(|(layer, scale)| {
            Layer {
                weights: layer.weights.iter().map(row).collect(),
                biases: layer.biases.iter().map(|&bias| f64::from(bias) / scale).collect(),
            }
        })
    }

    /// What a weight or an entry of the table stands for.
    pub fn to_float(number: i16) -> f32 {
        f32::from(number) / ONE
    }
}
