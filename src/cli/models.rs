//! `quadrop models`.

use serde_json::{Value, json};

use super::Status;
use super::console::Console;
use crate::error::Result;
use crate::model::{BUILTINS, DEFAULT_MODEL, Feature, Model, NAMES_2048, Weights};
use crate::text::printable;
use crate::twenty48;

/// List the built-in models and where each came from, or describe one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop models\n  quadrop models dt20 > mine.txt")]
pub(super) struct Args {
    /// A model to describe. A linear one is printed as a weights file
    #[arg(value_name = "NAME|FILE", conflicts_with = "features")]
    model: Option<String>,
    /// List the features that a model can use
    #[arg(long)]
    features: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let names = || Feature::all().map(Feature::name);
        match (self.model.as_deref(), self.features, self.json) {
            (Some(name), _, is_json) => show(console, name, is_json),
            (None, true, true) => console.print_json([json!({"features": names().collect::<Vec<_>>()})]),
            (None, true, false) => names().try_for_each(|line| console.print(line)),
            (None, false, is_json) => list(console, is_json),
        }?;
        Ok(Status::Done)
    }
}

/// Describes a model of either game. If it is neither's, the error is Tetris's.
fn show(console: &Console, name: &str, is_json: bool) -> Result<()> {
    let model = match Model::find(name) {
        Ok(model) if is_json => return console.print_json([to_json(&model)]),
        Ok(model) => return console.print(describe(&model)),
        Err(error) => twenty48::Model::find(name).map_err(|_| error)?,
    };
    if is_json {
        return console.print_json([json_2048(&model)]);
    }
    let title = printable(&format!("{}: {}", model.name, model.source));
    console.print(format_args!("{title}\n{}, for 2048", model.shape()))
}

fn list(console: &Console, is_json: bool) -> Result<()> {
    let tetris = BUILTINS.iter().map(|builtin| builtin.model());
    let others: Vec<_> = NAMES_2048.into_iter().map(twenty48::Model::find).collect::<Result<_>>()?;
    if is_json {
        let models: Vec<_> = tetris.map(|model| to_json(&model)).collect();
        let others: Vec<_> = others.iter().map(json_2048).collect();
        return console.print_json([json!({"default": DEFAULT_MODEL, "models": models, "2048": others})]);
    }
    let row = |name: &str, shape: String, source: &str| format!("{name:<12} {shape:<18} {source}\n");
    let tetris: String = tetris.map(|model| row(model.name(), shape(&model), model.source())).collect();
    let others: String = others.iter().map(|model| row(&model.name, model.shape(), &model.source)).collect();
    console.print(format_args!("{tetris}\nFor `quadrop 2048 play`:\n{}", others.trim_end()))
}

fn inputs(model: &Model) -> Vec<&'static str> {
    model.inputs().into_iter().map(Feature::name).collect()
}

fn shape(model: &Model) -> String {
    let hidden: String = model.hidden_sizes().iter().map(|size| format!("{size}-")).collect();
    match model.weights() {
        Weights::Linear(_) => "linear".to_owned(),
        Weights::Network(network) => format!("MLP {}-{hidden}1", network.inputs.len()),
        Weights::Cnn(_) => format!("CNN {hidden}1"),
        Weights::Patterns(_) => format!("patterns {hidden}1"),
    }
}

fn to_json(model: &Model) -> Value {
    let mut fields = json!({"name": model.name(), "shape": shape(model), "source": model.source(), "inputs": inputs(model)});
    if let Weights::Linear(linear) = model.weights() {
        fields["weights"] = linear.terms().map(|(feature, weight)| (feature.name(), weight)).collect();
    }
    fields
}

fn json_2048(model: &twenty48::Model) -> Value {
    json!({"name": model.name, "shape": model.shape(), "source": model.source})
}

fn describe(model: &Model) -> String {
    let source = if model.source().is_empty() { "no source is recorded" } else { model.source() };
    let title = printable(&format!("{}: {source}", model.name()));
    match model.weights() {
        Weights::Linear(linear) => format!("# {title}\n{}", linear.to_string().trim_end()),
        Weights::Cnn(cnn) => format!("{title}\n{} on {} rows of the board", shape(model), cnn.height),
        Weights::Patterns(net) => {
            format!("{title}\n{} on {} rows of the board", shape(model), net.view.height)
        }
        Weights::Network(_) => format!("{title}\n{} on {}", shape(model), inputs(model).join(", ")),
    }
}
