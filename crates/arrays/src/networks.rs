//! Networks as plain numbers, on their way to and from other frameworks.

use std::path::Path;

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::{Layer, files};
use quadrop_engine::eval::patterns_of;
use quadrop_game::{Columns, WIDTH};
use quadrop_model::{Family, Model, Network, Output, PatternNet, View, Weights};
use quadrop_simd::Backend;
use quadrop_training::{Net, Tape};

use super::board_of;

/// For each layer, `weights[unit][input]` and the biases.
pub type Layers = Vec<(Vec<Vec<f64>>, Vec<f64>)>;

/// The names of the inputs, what the output means, the height and depth of any view, and the layers.
pub type Parts = (Vec<String>, String, Option<(u32, u32)>, Layers);

const OUTPUTS: [(&str, Output); 2] = [("value", Output::Value), ("log-risk", Output::LogRisk)];

fn to_layers(layers: Layers) -> Vec<Layer> {
    layers.into_iter().map(|(weights, biases)| Layer { weights, biases }).collect()
}

fn from_layers(layers: Vec<Layer>) -> Layers {
    layers.into_iter().map(|layer| (layer.weights, layer.biases)).collect()
}

/// The parts of a model. A linear model is one layer. A pattern network has no inputs, and its
/// first layer is its table, with a row for each pattern.
pub fn read(model: &Model) -> Result<Parts> {
    let name = model.name();
    let inputs = model.inputs().iter().map(|input| input.name().to_owned()).collect();
    let (output, view, layers) = match model.weights() {
        Weights::Linear(linear) => {
            (Output::Value, None, vec![(vec![linear.terms().map(|term| term.1).collect()], vec![0.0])])
        }
        Weights::Network(network) => (network.output, network.view, from_layers(network.layers.clone())),
        Weights::Patterns(net) => {
            let table =
                net.rows().map(|row| row.iter().map(|&unit| PatternNet::to_float(unit).into()).collect());
            let layers =
                [vec![(table.collect(), Vec::new())], from_layers(net.head_in_floats().into())].concat();
            (Output::LogRisk, Some(net.view), layers)
        }
        Weights::Cnn(_) | Weights::Terms(_) | Weights::Attack(_) => {
            let kind =
                if matches!(model.weights(), Weights::Cnn(_)) { "a CNN" } else { "for attack or score" };
            return Err(invalid!("{} is {kind}, which does not convert", quote(name)));
        }
    };
    let output = OUTPUTS.iter().find(|known| known.1 == output);
    let output = output
        .ok_or_else(|| invalid!("{} has the Java program's layout, which does not convert", quote(name)))?;
    Ok((inputs, output.0.to_owned(), view.map(|view| (view.height, view.depth)), layers))
}

/// Checks a network, and writes it as a model file.
pub fn write(path: &Path, (inputs, output, view, layers): Parts, source: &str) -> Result<()> {
    let known = OUTPUTS.iter().find(|known| known.0 == output);
    let network = Network {
        inputs: inputs.iter().map(|name| name.parse()).collect::<Result<_>>()?,
        output: known.ok_or_else(|| invalid!("output must be value or log-risk, not {}", quote(&output)))?.1,
        view: view.map(|(height, depth)| View { height, depth }),
        layers: to_layers(layers),
    };
    files::write(path, &Model::new("", "", Weights::Network(network.checked()?)).to_file(source, 0))
}

/// The rows of a pattern network's table.
pub const PATTERNS: usize = Family::PATTERNS;

/// Rounds a pattern network to fixed point, and writes it as a model file. `table` holds a row for each pattern.
pub fn write_patterns(
    path: &Path,
    table: &[f32],
    head: Layers,
    (height, depth): (u32, u32),
    source: &str,
) -> Result<()> {
    let width = table.len() / PATTERNS;
    ensure!(table.len() == width * PATTERNS, "the table needs {PATTERNS} rows");
    let row =
        |pattern| std::array::from_fn(|unit| if unit < width { table[pattern * width + unit] } else { 0.0 });
    let net = PatternNet::rounded(width, row, &to_layers(head), View { height, depth })?;
    files::write(path, &Model::new("", "", Weights::Patterns(net)).to_file(source, 0))
}

/// The table's row for each pattern of each board, which has `height` rows of cells.
pub fn patterns(cells: &[u8], height: usize) -> Result<Vec<i64>> {
    let most = PatternNet::ROWS;
    ensure!(
        (4..=most).contains(&height),
        "a pattern network sees from 4 to {most} rows, and these boards have {height}"
    );
    let (backend, mut patterns) = (Backend::default(), Vec::new());
    for (number, cells) in cells.chunks(height * WIDTH).enumerate() {
        let board = board_of(cells).at(format_args!("board {number}"))?;
        patterns.extend(patterns_of(backend, &Columns::of(&board), height).map(i64::from));
    }
    Ok(patterns)
}

/// What the trainer's backpropagation makes of rows of inputs and the loss's slope at each output.
pub fn gradient(layers: Layers, inputs: Vec<f32>, slopes: &[f32]) -> Result<Layers> {
    let layers = to_layers(layers);
    let first = layers.first().and_then(|layer| layer.weights.first()).map_or(0, Vec::len);
    let sizes: Vec<_> = [first].into_iter().chain(layers.iter().map(|layer| layer.biases.len())).collect();
    ensure!(!sizes.contains(&0) && inputs.len().is_multiple_of(first), "the inputs do not fit the layers");
    (1..).zip(&layers).try_for_each(|(number, layer)| layer.check(number, sizes[number - 1]))?;
    let (net, parameters, mut tape) = (Net::dense(&sizes), Net::flatten(&layers), Tape::default());
    tape.inputs = inputs;
    ensure!(net.forward(&parameters, &mut tape).len() == slopes.len(), "each output needs one slope");
    tape.slopes.copy_from_slice(slopes);
    let mut gradient = vec![0.0; parameters.len()];
    net.backward(&parameters, &mut tape, &mut gradient);
    Ok(from_layers(net.layers(&gradient)))
}
