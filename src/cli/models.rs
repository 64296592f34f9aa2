//! `quadrop models`.

use quadrop_base::error::Result;
use quadrop_base::text::printable;
use quadrop_model::{Feature, Model, Weights};
use serde_json::{Value, json};

use super::Status;
use super::console::Console;
use crate::models::{describe_model, list_models};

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
            (Some(name), _, true) => {
                let model = describe_model(name)?;
                let warnings = model["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str);
                warnings.for_each(|warning| console.warnings().warn(warning));
                console.print(model)
            }
            (Some(name), _, false) => console.print(show(name, console)?),
            (None, true, true) => console.print(json!({"features": names().collect::<Vec<_>>()})),
            (None, true, false) => names().try_for_each(|line| console.print(line)),
            (None, false, true) => console.print(list_models()),
            (None, false, false) => console.print(list()),
        }?;
        Ok(Status::Done)
    }
}

/// The name, shape and source in a model's JSON.
fn summary(model: &Value) -> [&str; 3] {
    ["name", "shape", "source"].map(|field| model[field].as_str().unwrap_or_default())
}

fn show(name: &str, console: &Console) -> Result<String> {
    match Model::find(name) {
        Ok(model) => {
            model.warnings().iter().for_each(|warning| console.warnings().warn(warning));
            Ok(describe(&model))
        }
        Err(error) => {
            // A pipe cannot be read again, so the first error is the true one.
            let model = describe_model(name).map_err(|_| error)?;
            let [name, shape, source] = summary(&model);
            Ok(format!("{}\n{shape}, for 2048", printable(&format!("{name}: {source}"))))
        }
    }
}

fn list() -> String {
    let all = list_models();
    let row = |[name, shape, source]: [&str; 3]| format!("{name:<12} {shape:<18} {source}\n");
    let [tetris, objectives, others]: [String; 3] = ["models", "objectives", "2048"]
        .map(|game| all[game].as_array().into_iter().flatten().map(summary).map(row).collect());
    format!(
        "{tetris}\nFor attack and for score:\n{objectives}\nFor `quadrop 2048 play`:\n{}",
        others.trim_end()
    )
}

fn describe(model: &Model) -> String {
    let source = if model.source().is_empty() { "no source is recorded" } else { model.source() };
    let title = printable(&format!("{}: {source}", model.name()));
    match model.weights() {
        Weights::Linear(linear) => format!("# {title}\n{}", linear.to_string().trim_end()),
        Weights::Terms(_) => String::from_utf8_lossy(&model.to_bytes()).trim_end().to_owned(),
        Weights::Attack(nets) => {
            let rules = Vec::from_iter(nets.iter().map(|net| printable(&net.rules))).join(" and ");
            format!("{title}\n{}, for {rules} rules", model.shape())
        }
        Weights::Cnn(cnn) => format!("{title}\n{} on {} rows of the board", model.shape(), cnn.height),
        Weights::Patterns(net) => {
            format!("{title}\n{} on {} rows of the board", model.shape(), net.view.height)
        }
        Weights::Network(_) => format!(
            "{title}\n{} on {}",
            model.shape(),
            model.inputs().into_iter().map(Feature::name).collect::<Vec<_>>().join(", ")
        ),
    }
}
