//! Networks as plain numbers, on their way to and from other frameworks.

use std::path::Path;

use crate::error::{Result, ensure, invalid, quote};
use crate::learn::{Net, Tape};
use crate::model::{Layer, Network, Output, View, Weights};
use crate::{Model, files};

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

/// The parts of a built-in model or a file. A linear model is one layer.
pub fn read(name: &str) -> Result<Parts> {
    let model = Model::find(name)?;
    let inputs = model.inputs().iter().map(|input| input.name().to_owned()).collect();
    let (output, view, layers) = match model.weights() {
        Weights::Linear(linear) => {
            (Output::Value, None, vec![(vec![linear.terms().map(|term| term.1).collect()], vec![0.0])])
        }
        Weights::Network(network) => (network.output, network.view, from_layers(network.layers.clone())),
        Weights::Cnn(_) => {
            return Err(invalid!("{} is a CNN, and only models over features convert", quote(name)));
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
