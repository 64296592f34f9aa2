//! What a Tetris network's file says about it.

use serde::{Deserialize, Serialize};

use super::container::{Reader, Title, Writer};
use super::{Cnn, Network, Output, View, Weights};
use crate::error::{Result, ensure};

#[derive(Serialize, Deserialize)]
struct Description {
    /// The rows that a CNN sees. An MLP has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cnn_height: Option<usize>,
    #[serde(default)]
    inputs: Vec<String>,
    output: Output,
    #[serde(default)]
    view: Option<View>,
}

/// Returns the network and the command that made it.
pub(super) fn read(bytes: &[u8]) -> Result<(Weights, String)> {
    let file = Reader::new(bytes, Title::Tetris)?;
    let (layers, Description { cnn_height, inputs, output, view }) = (file.layers()?, file.description);
    if let Some(height) = cnn_height {
        ensure!(
            output == Output::Value && inputs.is_empty(),
            "a CNN has no named inputs, and its output is a value"
        );
        return Ok((Weights::Cnn(Cnn::new(height, layers)?), file.command));
    }
    let inputs = inputs.iter().map(|name| name.parse()).collect::<Result<_>>()?;
    Ok((Weights::Network(Network { inputs, layers, output, view }.checked()?), file.command))
}

pub(super) fn write_mlp(network: &Network, command: &str, seed: u64) -> Vec<u8> {
    let inputs = network.inputs.iter().map(|input| input.name().to_owned()).collect();
    let description = Description { cnn_height: None, inputs, output: network.output, view: network.view };
    Writer::of_layers(&network.layers).finish(Title::Tetris, description, command, seed)
}

pub(super) fn write_cnn(cnn: &Cnn, command: &str, seed: u64) -> Vec<u8> {
    let description =
        Description { cnn_height: Some(cnn.height), inputs: Vec::new(), output: Output::Value, view: None };
    Writer::of_layers(&cnn.layers).finish(Title::Tetris, description, command, seed)
}
