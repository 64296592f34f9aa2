//! Backpropagation for every network that quadrop trains.
//!
//! A network's parameters are one flat list: each layer's weights, input by input, then its biases.

use std::slice::Chunks;

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};
use quadrop_base::{Layer, Random};
use quadrop_run::parallel;

/// The shape of a stack of layers, with ReLU after all but the last.
#[derive(Clone, Debug)]
pub struct Net {
    layers: Vec<Dense>,
    /// How many inputs of a row are 1, if all the others are 0.
    ones: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Dense {
    inputs: usize,
    units: usize,
    /// Where its parameters start.
    start: usize,
}

/// What a forward pass leaves behind for the backward one.
#[derive(Clone, Debug, Default)]
pub struct Tape {
    /// The rows of inputs. The caller fills these.
    pub inputs: Vec<f32>,
    /// In place of `inputs`, for a [`Net::one_hot`]: for each row, the inputs that are 1.
    pub ones: Vec<usize>,
    outputs: Vec<Vec<f32>>,
    /// The slope of the loss at each output. The caller fills these after the forward pass.
    pub slopes: Vec<f32>,
    spare: Vec<f32>,
}

impl Tape {
    /// The last layer's rows, and the slopes to fill in for them.
    pub fn ends(&mut self) -> (&[f32], &mut [f32]) {
        (self.outputs.last().map_or(&[], Vec::as_slice), &mut self.slopes)
    }

    /// Returns the outputs' Huber losses, each times `weight`, summed. It fills in their slopes.
    pub fn huber_loss(&mut self, targets: impl Iterator<Item = f32>, weight: f32) -> f64 {
        let ((outputs, slopes), mut total) = (self.ends(), 0.0);
        for ((output, target), slope) in outputs.iter().zip(targets).zip(slopes) {
            let (loss, steepness) = huber(output - target);
            total += f64::from(loss * weight);
            *slope = steepness * weight;
        }
        total
    }
}

fn matrix(numbers: &[f32], columns: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((numbers.len() / columns, columns), numbers).expect("the rows are whole")
}

fn matrix_mut(numbers: &mut [f32], columns: usize) -> ArrayViewMut2<'_, f32> {
    ArrayViewMut2::from_shape((numbers.len() / columns, columns), numbers).expect("the rows are whole")
}

impl Dense {
    fn weight_count(self) -> usize {
        self.inputs * self.units
    }

    fn end(self) -> usize {
        self.start + self.weight_count() + self.units
    }

    fn split(self, parameters: &[f32]) -> (&[f32], &[f32]) {
        parameters[self.start..self.end()].split_at(self.weight_count())
    }

    fn forward(self, parameters: &[f32], inputs: &[f32], outputs: &mut Vec<f32>) {
        let (weights, biases) = self.split(parameters);
        outputs.clear();
        (0..inputs.len() / self.inputs).for_each(|_| outputs.extend_from_slice(biases));
        let (inputs, weights) = (matrix(inputs, self.inputs), matrix(weights, self.units));
        general_mat_mul(1.0, &inputs, &weights, 1.0, &mut matrix_mut(outputs, self.units));
    }

    fn add_gradient(self, inputs: &[f32], slopes: &[f32], gradient: &mut [f32]) {
        let (weights, biases) = gradient[self.start..self.end()].split_at_mut(self.weight_count());
        let inputs = matrix(inputs, self.inputs).reversed_axes();
        general_mat_mul(1.0, &inputs, &matrix(slopes, self.units), 1.0, &mut matrix_mut(weights, self.units));
        slopes.chunks_exact(self.units).for_each(|row| add(biases, row));
    }

    fn forward_ones(self, parameters: &[f32], rows: Chunks<usize>, outputs: &mut Vec<f32>) {
        let (weights, biases) = self.split(parameters);
        outputs.clear();
        for row in rows {
            let start = outputs.len();
            outputs.extend_from_slice(biases);
            row.iter().for_each(|&input| add(&mut outputs[start..], &weights[input * self.units..]));
        }
    }

    fn add_gradient_of_ones(self, rows: Chunks<usize>, slopes: &[f32], gradient: &mut [f32]) {
        for (row, slopes) in rows.zip(slopes.chunks_exact(self.units)) {
            // The biases lie where the weights of one more input would.
            for input in row.iter().chain([&self.inputs]) {
                add(&mut gradient[self.start + input * self.units..], slopes);
            }
        }
    }

    fn input_slopes(self, parameters: &[f32], slopes: &[f32], out: &mut Vec<f32>) {
        out.resize(slopes.len() / self.units * self.inputs, 0.0);
        let weights = matrix(self.split(parameters).0, self.units).reversed_axes();
        general_mat_mul(1.0, &matrix(slopes, self.units), &weights, 0.0, &mut matrix_mut(out, self.inputs));
    }
}

fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

impl Net {
    /// Dense layers. `sizes` starts with the inputs and ends with the outputs.
    pub fn dense(sizes: &[usize]) -> Self {
        Self::shared(&sizes.windows(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>())
    }

    /// Layers of so many inputs and units. A layer that takes several rows of the one before as one
    /// row makes that one a convolution, since the same weights served each.
    pub fn shared(shapes: &[(usize, usize)]) -> Self {
        let mut start = 0;
        let layer = |&(inputs, units)| {
            let layer = Dense { inputs, units, start };
            start = layer.end();
            layer
        };
        Self { layers: shapes.iter().map(layer).collect(), ones: None }
    }

    /// Dense layers whose inputs are all 0 but for `ones` of them. The first layer then only adds up rows.
    pub fn one_hot(sizes: &[usize], ones: usize) -> Self {
        Self { ones: Some(ones), ..Self::dense(sizes) }
    }

    /// About the root mean square of the parameters, when signals keep their size from layer to layer.
    pub fn usual_size(&self) -> f32 {
        (self.layers.iter().map(|layer| 2 * layer.units).sum::<usize>() as f32
            / self.parameter_count() as f32)
            .sqrt()
    }

    pub fn parameter_count(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.end())
    }

    /// The parameters as a model holds them.
    pub fn layers(&self, parameters: &[f32]) -> Vec<Layer> {
        let layer = |layer: &Dense| {
            let (weights, biases) = layer.split(parameters);
            let row = |unit| weights.iter().skip(unit).step_by(layer.units).map(|&w| f64::from(w)).collect();
            Layer {
                weights: (0..layer.units).map(row).collect(),
                biases: biases.iter().map(|&b| b.into()).collect(),
            }
        };
        self.layers.iter().map(layer).collect()
    }

    /// Undoes [`Self::layers`].
    pub fn flatten(layers: &[Layer]) -> Vec<f32> {
        let mut parameters = Vec::new();
        for Layer { weights, biases } in layers {
            let by_input = (0..weights[0].len()).flat_map(|input| weights.iter().map(move |row| &row[input]));
            parameters.extend(by_input.chain(biases).map(|&number| number as f32));
        }
        parameters
    }

    /// Random weights that keep the size of a signal from layer to layer, but for a quiet last one.
    pub fn random_parameters(&self, random: &mut Random) -> Vec<f32> {
        let mut parameters = vec![0.0; self.parameter_count()];
        for (i, layer) in self.layers.iter().enumerate() {
            let variance = if i + 1 == self.layers.len() { 0.1 } else { 2.0 };
            let spread = (variance / self.ones.filter(|_| i == 0).unwrap_or(layer.inputs) as f64).sqrt();
            parameters[layer.start..][..layer.weight_count()].fill_with(|| (random.normal() * spread) as f32);
        }
        parameters
    }

    /// Runs the rows in `tape.inputs`, and returns a row of outputs for each.
    pub fn forward<'a>(&self, parameters: &[f32], tape: &'a mut Tape) -> &'a [f32] {
        tape.outputs.resize(self.layers.len(), Vec::new());
        let mut inputs = &tape.inputs;
        for (i, (layer, outputs)) in self.layers.iter().zip(&mut tape.outputs).enumerate() {
            match self.ones.filter(|_| i == 0) {
                Some(ones) => layer.forward_ones(parameters, tape.ones.chunks(ones), outputs),
                None => layer.forward(parameters, inputs, outputs),
            }
            if i + 1 < self.layers.len() {
                outputs.iter_mut().for_each(|output| *output = output.max(0.0));
            }
            inputs = outputs;
        }
        tape.slopes.clear();
        tape.slopes.resize(inputs.len(), 0.0);
        inputs
    }

    /// Adds to `gradient` what `tape.slopes` imply for each parameter.
    pub fn backward(&self, parameters: &[f32], tape: &mut Tape, gradient: &mut [f32]) {
        for (i, layer) in self.layers.iter().enumerate().skip(1).rev() {
            let inputs = &tape.outputs[i - 1];
            layer.add_gradient(inputs, &tape.slopes, gradient);
            layer.input_slopes(parameters, &tape.slopes, &mut tape.spare);
            for (slope, &input) in tape.spare.iter_mut().zip(inputs) {
                *slope = if input > 0.0 { *slope } else { 0.0 };
            }
            std::mem::swap(&mut tape.slopes, &mut tape.spare);
        }
        match self.ones {
            Some(ones) => self.layers[0].add_gradient_of_ones(tape.ones.chunks(ones), &tape.slopes, gradient),
            None => self.layers[0].add_gradient(&tape.inputs, &tape.slopes, gradient),
        }
    }

    /// After [`Self::backward`]: the slope of the loss at each input.
    pub fn input_slopes(&self, parameters: &[f32], tape: &Tape) -> Vec<f32> {
        let mut slopes = Vec::new();
        self.layers[0].input_slopes(parameters, &tape.slopes, &mut slopes);
        slopes
    }

    /// Sums a gradient over the shards of a batch, and collects what each returns. The shards run in
    /// parallel and are added in order, so the number of threads changes nothing.
    pub fn sum_shards<T: Send>(
        &self,
        shards: usize,
        work: impl Fn(usize, &mut Tape, &mut [f32]) -> T + Sync,
    ) -> (Vec<T>, Vec<f32>) {
        thread_local!(static TAPE: std::cell::RefCell<Tape> = Default::default());
        let run = |shard| {
            let mut gradient = vec![0.0; self.parameter_count()];
            (TAPE.with_borrow_mut(|tape| work(shard, tape, &mut gradient)), gradient)
        };
        let (results, mut gradients): (Vec<_>, Vec<_>) = parallel::map(0..shards, run).into_iter().unzip();
        let mut sum = gradients.remove(0);
        gradients.iter().for_each(|gradient| add(&mut sum, gradient));
        (results, sum)
    }
}

/// The Huber loss of an error, and its slope: squared up to 1, and straight beyond.
pub fn huber(error: f32) -> (f32, f32) {
    let slope = error.clamp(-1.0, 1.0);
    (slope * (error - slope / 2.0), slope)
}

#[cfg(test)]
mod tests {
    use quadrop_base::Seed;

    use super::*;

    fn assert_matches_finite_differences(net: &Net, inputs: usize) {
        let mut random = Random::new(Seed::for_tests(), 0);
        let mut parameters = net.random_parameters(&mut random);
        parameters.iter_mut().for_each(|parameter| *parameter += 0.2 * random.normal() as f32);
        let mut tape = Tape {
            inputs: (0..3 * inputs).map(|_| random.normal() as f32).collect(),
            ones: vec![0, 3, 1, 3, 2, 4],
            ..Tape::default()
        };
        let slopes: Vec<f32> =
            net.forward(&parameters, &mut tape).iter().map(|_| random.normal() as f32).collect();
        let mut gradient = vec![0.0; parameters.len()];
        tape.slopes.clone_from(&slopes);
        net.backward(&parameters, &mut tape, &mut gradient);

        for i in 0..parameters.len() {
            let mut loss = |nudge: f32| {
                let mut nudged = parameters.clone();
                nudged[i] += nudge;
                net.forward(&nudged, &mut tape).iter().zip(&slopes).map(|(y, slope)| y * slope).sum::<f32>()
            };
            // The loss is piecewise linear, so at least one side is clear of a kink.
            let (here, step) = (loss(0.0), 2e-3);
            let sides = [(loss(step) - here) / step, (here - loss(-step)) / step];
            assert!(
                sides.iter().any(|side| (side - gradient[i]).abs() < 0.01),
                "{i}: {sides:?} {}",
                gradient[i]
            );
        }
        assert!(gradient.iter().filter(|slope| slope.abs() > 0.05).count() > gradient.len() / 4);
    }

    #[test]
    fn convolution_gradients_match_finite_differences() {
        assert_matches_finite_differences(
            &Net::shared(&quadrop_model::Cnn::shapes(2, [2, 3, 4])),
            2 * 10 * 9,
        );
    }

    #[test]
    fn dense_gradients_match_finite_differences() {
        assert_matches_finite_differences(&Net::dense(&[5, 9, 6, 2]), 5);
        assert_matches_finite_differences(&Net::dense(&[4, 1]), 4);
        assert_matches_finite_differences(&Net::one_hot(&[5, 9, 6, 2], 2), 5);
    }
}
