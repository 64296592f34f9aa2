//! Networks in safetensors files. docs/formats.md gives the layout.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::{Deserialize, Serialize};

use super::{Cnn, Layer, Network, Output, View, Weights};
use crate::error::{Place, Result, ensure, invalid, quote};

const VERSION: u32 = 1;
/// The one metadata entry. Several would be written in an order that varies from run to run.
const KEY: &str = "quadrop";
const GAME: &str = "tetris";

/// What is read first, so that a newer file or another game's is named as such.
#[derive(Deserialize)]
struct Identity {
    version: u32,
    game: String,
}

#[derive(Serialize, Deserialize)]
struct Description {
    version: u32,
    game: String,
    /// The rows that a CNN sees. An MLP has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cnn_height: Option<usize>,
    #[serde(default)]
    inputs: Vec<String>,
    output: Output,
    #[serde(default)]
    view: Option<View>,
    #[serde(default)]
    command: String,
    #[serde(default)]
    seed: Option<u64>,
}

/// A safetensors file starts with a 64-bit length and a JSON object. No text does.
pub(super) fn recognises(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0, 0, 0, 0, ..] | [_, _, _, _, _, _, _, 0, b'{', b'"', ..])
}

/// Returns the network and the command that made it.
pub(super) fn read(bytes: &[u8]) -> Result<(Weights, String)> {
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let description = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY)).ok_or_else(|| {
        invalid!("this safetensors file has no `{KEY}` metadata to name its inputs; see docs/formats.md")
    })?;
    let metadata = format_args!("the `{KEY}` metadata");
    let Identity { version, game } = crate::text::json(description).at(metadata)?;
    ensure!(game == GAME, "this model plays {}, not Tetris", quote(&game));
    ensure!(
        version == VERSION,
        "this model has format version {version}, and quadrop reads version {VERSION}"
    );
    let Description { cnn_height, inputs, output, view, command, .. } =
        crate::text::json(description).at(metadata)?;

    let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let layers = (0..tensors.len().div_ceil(2)).map(|n| read_layer(&tensors, n)).collect::<Result<_>>()?;
    if let Some(height) = cnn_height {
        ensure!(
            output == Output::Value && inputs.is_empty(),
            "a CNN has no named inputs, and its output is a value"
        );
        return Ok((Weights::Cnn(Cnn::new(height, layers)?), command));
    }
    let inputs = inputs.iter().map(|name| name.parse()).collect::<Result<_>>()?;
    Ok((Weights::Network(Network { inputs, layers, output, view }.checked()?), command))
}

fn damaged(error: SafeTensorError) -> crate::Error {
    invalid!("this safetensors file is cut short or damaged ({error})")
}

fn read_layer(tensors: &SafeTensors, n: usize) -> Result<Layer> {
    let read = |part: &str, dimensions: usize| {
        let name = format!("layers.{n}.{part}");
        let tensor = tensors.tensor(&name).map_err(|_| invalid!("the tensor {name} is missing"))?;
        ensure!(tensor.dtype() == Dtype::F32, "{name} holds {}, and it must hold F32", tensor.dtype());
        let shape = tensor.shape();
        ensure!(shape.len() == dimensions && !shape.contains(&0), "{name} cannot have the shape {shape:?}");
        let numbers = tensor.data().as_chunks().0.iter().map(|&bytes| f64::from(f32::from_le_bytes(bytes)));
        Ok((numbers.collect::<Vec<_>>(), shape[dimensions - 1]))
    };
    let ((weights, inputs), (biases, _)) = (read("weight", 2)?, read("bias", 1)?);
    Ok(Layer { weights: weights.chunks(inputs).map(<[f64]>::to_vec).collect(), biases })
}

impl Description {
    fn new(command: &str, seed: u64) -> Self {
        let (game, command, seed) = (GAME.to_owned(), command.to_owned(), Some(seed));
        Self {
            version: VERSION,
            game,
            cnn_height: None,
            inputs: Vec::new(),
            output: Output::Value,
            view: None,
            command,
            seed,
        }
    }
}

pub(super) fn write_mlp(network: &Network, command: &str, seed: u64) -> Vec<u8> {
    let inputs = network.inputs.iter().map(|input| input.name().to_owned()).collect();
    let Network { output, view, .. } = *network;
    write(&Description { inputs, output, view, ..Description::new(command, seed) }, &network.layers)
}

pub(super) fn write_cnn(cnn: &Cnn, command: &str, seed: u64) -> Vec<u8> {
    write(&Description { cnn_height: Some(cnn.height), ..Description::new(command, seed) }, &cnn.layers)
}

fn write(description: &Description, layers: &[Layer]) -> Vec<u8> {
    let description = serde_json::to_string(description).expect("Java networks are never saved");
    let bytes = |numbers: &[f64]| numbers.iter().flat_map(|&x| (x as f32).to_le_bytes()).collect::<Vec<_>>();
    let mut parts = Vec::new();
    for (n, Layer { weights, biases }) in layers.iter().enumerate() {
        parts.push((
            format!("layers.{n}.weight"),
            vec![weights.len(), weights[0].len()],
            bytes(&weights.concat()),
        ));
        parts.push((format!("layers.{n}.bias"), vec![biases.len()], bytes(biases)));
    }
    let views = parts.iter().map(|(name, shape, data)| {
        (name, TensorView::new(Dtype::F32, shape.clone(), data).expect("the data has the shape's size"))
    });
    safetensors::serialize(views, Some(HashMap::from([(KEY.to_owned(), description)])))
        .expect("the tensors are well formed")
}
