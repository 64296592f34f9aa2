//! Networks in the layout of the original Java program, the player that quadrop replaces.

use quadrop_base::error::{Result, ensure};
use quadrop_base::{JavaRandom, Layer, text};
use serde::Deserialize;

use super::{Feature, Network, Output};

/// The reference features, in the order in which that program feeds them.
pub const JAVA_INPUTS: [Feature; 8] = [
    Feature::TOTAL_HEIGHT,
    Feature::HOLES,
    Feature::BUMPINESS,
    Feature::MAX_HEIGHT,
    Feature::FULL_ROWS,
    Feature::HEIGHT_VARIANCE,
    Feature::EMPTIEST_COLUMN,
    Feature::WELL_DEPTHS,
];

/// What the original Java program divides each of them by.
pub const JAVA_DIVISORS: [f64; 8] = [20.0, 10.0, 20.0, 20.0, 4.0, 400.0, 20.0, 20.0];

/// What the original Java program adds to the network's output for clearing `lines`.
#[inline(always)]
pub fn java_bonus(lines: u32) -> f64 {
    f64::from(10 * lines * lines)
}

/// `w1[i][j]` joins input i to unit j.
#[derive(Deserialize)]
struct File {
    #[serde(alias = "W1")]
    w1: Vec<Vec<f64>>,
    #[serde(alias = "B1")]
    b1: Vec<f64>,
    #[serde(alias = "W2")]
    w2: Vec<Vec<f64>>,
    #[serde(alias = "B2")]
    b2: Vec<f64>,
    #[serde(alias = "W3")]
    w3: Vec<Vec<f64>>,
    #[serde(alias = "B3")]
    b3: Vec<f64>,
}

/// Whether a JSON object has any of this layout's keys.
pub(crate) fn recognises(text: &str) -> bool {
    let text = text.to_lowercase();
    ["w1", "b1", "w2", "b2", "w3", "b3"].iter().any(|key| text.contains(&format!("\"{key}\"")))
}

pub(crate) fn parse(text: &str) -> Result<Network> {
    let File { w1, b1, w2, b2, w3, b3 } = text::json(text)?;
    let mut layers = Vec::new();
    let mut inputs = JAVA_INPUTS.len();
    for (n, (weights, biases)) in (1..).zip([(w1, b1), (w2, b2), (w3, b3)]) {
        let units = biases.len();
        ensure!(
            weights.len() == inputs,
            "w{n} has {} rows, and it needs {inputs}, one an input",
            weights.len()
        );
        for (i, row) in weights.iter().enumerate() {
            ensure!(row.len() == units, "w{n}[{i}] has {} weights, and b{n} has {units}", row.len());
        }
        layers.push(transposed(&weights, biases));
        inputs = units;
    }
    network(layers).checked()
}

/// The text that [`parse`] reads.
pub(crate) fn write(network: &Network) -> Vec<u8> {
    let mut file = serde_json::Map::new();
    for (n, layer) in (1..).zip(&network.layers) {
        let by_input =
            (0..layer.weights[0].len()).map(|i| layer.weights.iter().map(|row| row[i]).collect::<Vec<_>>());
        file.insert(format!("w{n}"), by_input.collect());
        file.insert(format!("b{n}"), layer.biases.clone().into());
    }
    serde_json::Value::Object(file).to_string().into_bytes()
}

fn transposed(by_input: &[Vec<f64>], biases: Vec<f64>) -> Layer {
    let weights = (0..biases.len()).map(|unit| by_input.iter().map(|row| row[unit]).collect()).collect();
    Layer { weights, biases }
}

fn network(layers: Vec<Layer>) -> Network {
    Network { inputs: JAVA_INPUTS.to_vec(), layers, output: Output::Java, view: None }
}

/// The original Java program's untrained network: Gaussian weights from seed 42, with the first unit's set by its author.
pub(crate) fn demo() -> Network {
    let mut random = JavaRandom::new(42);
    let layers = [(8, 64), (64, 32), (32, 1)].map(|(inputs, units)| {
        let scale = (2.0 / f64::from(inputs)).sqrt();
        let by_input: Vec<Vec<f64>> =
            (0..inputs).map(|_| (0..units).map(|_| random.gaussian() * scale).collect()).collect();
        transposed(&by_input, vec![0.0; units])
    });
    let mut demo = network(layers.into());
    demo.layers[0].weights[0] = vec![-0.5, -2.0, -0.8, -1.0, 2.0, -0.3, 0.2, -0.4];
    demo
}

/// The demo network with one path rewired to a linear cost, so that its games last a few hundred pieces.
pub(crate) fn steady() -> Network {
    let mut steady = demo();
    steady.layers[0].weights[0] = vec![101.3, 397.1, 36.7, 3.1, 0.0, 53.9, 0.7, 19.3];
    for (unit, weights) in steady.layers[1].weights.iter_mut().enumerate() {
        weights[0] = if unit == 0 { 1.0 } else { 0.0 };
    }
    steady.layers[2].weights[0][0] = -1.0;
    steady
}
