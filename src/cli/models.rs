//! `quadrop models`.

use serde_json::{Value, json};

use super::Status;
use super::console::{print, print_json};
use crate::error::Result;
use crate::model::{BUILTINS, DEFAULT_MODEL, Feature, Model, Weights};
use crate::text::printable;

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
    pub(super) fn run(self) -> Result<Status> {
        let builtins = BUILTINS.iter().map(|builtin| builtin.model());
        let names = || Feature::all().map(Feature::name);
        match (self.model.as_deref().map(Model::find).transpose()?, self.features, self.json) {
            (Some(model), _, true) => print_json([to_json(&model)]),
            (Some(model), _, false) => print(describe(&model)),
            (None, true, true) => print_json([json!({"features": names().collect::<Vec<_>>()})]),
            (None, true, false) => names().try_for_each(print),
            (None, false, true) => print_json([
                json!({"default": DEFAULT_MODEL, "models": builtins.map(|m| to_json(&m)).collect::<Vec<_>>()}),
            ]),
            (None, false, false) => builtins.into_iter().try_for_each(|model| {
                print(format_args!("{:<12} {:<16} {}", model.name(), shape(&model), model.source()))
            }),
        }?;
        Ok(Status::Done)
    }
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
    }
}

fn to_json(model: &Model) -> Value {
    let mut fields = json!({"name": model.name(), "shape": shape(model), "source": model.source(), "inputs": inputs(model)});
    if let Weights::Linear(linear) = model.weights() {
        fields["weights"] = linear.terms().map(|(feature, weight)| (feature.name(), weight)).collect();
    }
    fields
}

fn describe(model: &Model) -> String {
    let source = if model.source().is_empty() { "no source is recorded" } else { model.source() };
    let title = printable(&format!("{}: {source}", model.name()));
    match model.weights() {
        Weights::Linear(linear) => format!("# {title}\n{}", linear.to_string().trim_end()),
        Weights::Cnn(cnn) => format!("{title}\n{} on {} rows of the board", shape(model), cnn.height),
        Weights::Network(_) => format!("{title}\n{} on {}", shape(model), inputs(model).join(", ")),
    }
}
