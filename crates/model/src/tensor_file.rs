//! What a Tetris network's file says about it.

use quadrop_base::container::{Reader, Title, Writer};
use quadrop_base::error::{Result, ensure, invalid};
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::{AttackNet, CalmNet, Cnn, Family, FixedLayer, Network, Output, PatternNet, View, Weights};

#[derive(Serialize, Deserialize)]
struct Description {
    /// The rows that a CNN sees. An MLP has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cnn_height: Option<usize>,
    /// Whether it is a pattern network.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    patterns: bool,
    /// The rules and the cost of a frame of each network for attack. Its table has the rules' name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    attack: Vec<(String, i32)>,
    #[serde(default)]
    inputs: Vec<String>,
    output: Output,
    #[serde(default)]
    view: Option<View>,
}

impl Description {
    const VALUE: Self = Self {
        cnn_height: None,
        patterns: false,
        attack: Vec::new(),
        inputs: Vec::new(),
        output: Output::Value,
        view: None,
    };
}

/// Returns the network and the command that made it.
pub(crate) fn read(bytes: &[u8]) -> Result<(Weights, String)> {
    let file = Reader::<Description>::new(bytes, Title::Tetris)?;
    if file.description.patterns {
        return Ok((Weights::Patterns(read_patterns(&file)?), file.command));
    } else if !file.description.attack.is_empty() {
        return Ok((Weights::Attack(read_attack(&file)?), file.command));
    }
    let (layers, Description { cnn_height, inputs, output, view, .. }) = (file.layers()?, file.description);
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

pub(crate) fn write_mlp(network: &Network, command: &str, seed: u64) -> Vec<u8> {
    let inputs = network.inputs.iter().map(|input| input.name().to_owned()).collect();
    let description =
        Description { inputs, output: network.output, view: network.view, ..Description::VALUE };
    Writer::of_layers(&network.layers).finish(Title::Tetris, description, command, seed)
}

pub(crate) fn write_cnn(cnn: &Cnn, command: &str, seed: u64) -> Vec<u8> {
    let description = Description { cnn_height: Some(cnn.height), ..Description::VALUE };
    Writer::of_layers(&cnn.layers).finish(Title::Tetris, description, command, seed)
}

/// The dense layers of a pattern network.
const HEAD: [&str; 2] = ["hidden", "output"];

fn read_patterns(file: &Reader<Description>) -> Result<PatternNet> {
    let Description { cnn_height, inputs, output, view, .. } = &file.description;
    ensure!(
        *output == Output::LogRisk && inputs.is_empty() && cnn_height.is_none(),
        "a pattern network has no named inputs and no `cnn_height`, and its output is a log risk"
    );
    let view = view.ok_or_else(|| invalid!("a pattern network needs a `view`"))?;
    let tensors =
        ["table", "hidden.weight", "hidden.bias", "output.weight", "output.bias", "surface", "narrow"];
    file.refuse_extras(
        |name| tensors.contains(&name),
        &format!("a pattern network has {}", tensors.join(", ")),
    )?;
    let layer = |name: &str| -> Result<FixedLayer> {
        let (weights, inputs) = file.words(&format!("{name}.weight"), Dtype::I16, 2)?;
        let (biases, _) = file.words(&format!("{name}.bias"), Dtype::I32, 1)?;
        ensure!(!weights.is_empty(), "{name}.weight is empty");
        let row = |row: &[[u8; 2]]| row.iter().copied().map(i16::from_le_bytes).collect();
        let biases = biases.iter().copied().map(i32::from_le_bytes).collect();
        Ok(FixedLayer { weights: weights.chunks(inputs).map(row).collect(), biases })
    };
    let (head, (table, width)) = ([layer(HEAD[0])?, layer(HEAD[1])?], file.words("table", Dtype::I16, 2)?);
    let rows = table.len() / width.max(1);
    ensure!(rows == Family::PATTERNS, "table has {rows} rows, and it needs {}", Family::PATTERNS);
    let fill = |pattern: usize, row: &mut [i16]| {
        row.iter_mut()
            .zip(&table[pattern * width..])
            .for_each(|(unit, &bytes)| *unit = i16::from_le_bytes(bytes));
    };
    let net = PatternNet::new(width, fill, head, view)?;
    if file.has("surface") || file.has("narrow") { net.with_calm(read_calm(file)?) } else { Ok(net) }
}

fn read_calm(file: &Reader<Description>) -> Result<CalmNet> {
    let ((costs, slots), (entries, units)) =
        (file.words::<1>("surface", Dtype::U8, 2)?, file.words("narrow", Dtype::I16, 2)?);
    ensure!((slots, units) == (32, 16), "surface and narrow need 32 and 16 columns, not {slots} and {units}");
    let entries: Vec<_> = entries.iter().copied().map(i16::from_le_bytes).collect();
    CalmNet::new(costs.as_flattened().as_chunks().0, entries.as_chunks().0)
}

pub(crate) fn write_patterns(net: &PatternNet, command: &str, seed: u64) -> Vec<u8> {
    let mut file = Writer::default();
    file.needs_version(2);
    if let Some(calm) = &net.calm {
        file.needs_version(3);
        let (surface, narrow) = (calm.surface().concat(), bytes(calm.narrow().as_flattened()));
        file.add("surface".to_owned(), Dtype::U8, vec![CalmNet::SURFACE_ROWS, 32], surface);
        file.add("narrow".to_owned(), Dtype::I16, vec![CalmNet::NARROW_ROWS, 16], narrow);
    }
    let table = net.rows().collect::<Vec<_>>().concat();
    file.add("table".to_owned(), Dtype::I16, vec![Family::PATTERNS, net.width], bytes(&table));
    for (name, FixedLayer { weights, biases }) in HEAD.into_iter().zip([&net.hidden, &net.output]) {
        let shape = vec![weights.len(), weights[0].len()];
        file.add(format!("{name}.weight"), Dtype::I16, shape, bytes(&weights.concat()));
        file.add_list(
            format!("{name}.bias"),
            Dtype::I32,
            biases.iter().map(|bias| bias.to_le_bytes()).collect(),
        );
    }
    let description =
        Description { patterns: true, output: Output::LogRisk, view: Some(net.view), ..Description::VALUE };
    file.finish(Title::Tetris, description, command, seed)
}

pub(crate) fn bytes(numbers: &[i16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn read_attack(file: &Reader<Description>) -> Result<Vec<AttackNet>> {
    let Description { attack, cnn_height, inputs, output, view, .. } = &file.description;
    ensure!(
        *output == Output::Value && inputs.is_empty() && cnn_height.is_none() && view.is_none(),
        "a network for attack has no named inputs, no `cnn_height` and no `view`, and its output is a value"
    );
    let is_named = |name: &str| attack.iter().filter(|net| net.0 == name).count() == 1;
    file.refuse_extras(is_named, "a network for attack has one table for each rule set that it names")?;
    let read = |(rules, frame_cost): &(String, i32)| {
        let (entries, units) = file.words(rules, Dtype::I16, 2)?;
        ensure!(
            units == AttackNet::UNITS,
            "a table for attack needs {} columns, not {units}",
            AttackNet::UNITS
        );
        AttackNet::new(
            rules,
            *frame_cost,
            entries.as_chunks().0.iter().map(|row| row.map(i16::from_le_bytes)),
        )
    };
    attack.iter().map(read).collect()
}

pub(crate) fn write_attack(nets: &[AttackNet], command: &str, seed: u64) -> Vec<u8> {
    let mut file = Writer::default();
    file.needs_version(4);
    for net in nets {
        let shape = vec![AttackNet::ROWS, AttackNet::UNITS];
        file.add(net.rules.clone(), Dtype::I16, shape, bytes(net.rows().as_flattened()));
    }
    let attack = nets.iter().map(|net| (net.rules.clone(), net.frame_cost)).collect();
    file.finish(Title::Tetris, Description { attack, ..Description::VALUE }, command, seed)
}
