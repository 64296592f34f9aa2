//! What `models` says about the players of both games.

use quadrop_base::Result;
use quadrop_model::{DEFAULT_MODEL, Feature, Model, Strategy};
use quadrop_twenty48 as twenty48;
use serde_json::{Value, json};

/// The JSON of `quadrop models`: the built-in models of both games, and where each came from.
///
/// ```
/// assert_eq!(quadrop::settings::list_models()["default"], "patterns");
/// ```
pub fn list_models() -> Value {
    let tetris: Vec<_> = Model::builtins().map(|model| tetris_json(&model)).collect();
    let find = |name| twenty48::Model::find(name).expect("a built-in model opens");
    let others: Vec<_> = twenty48::BUILTINS.into_iter().map(|name| twenty48_json(&find(name))).collect();
    let strategies = [Strategy::attack(), Strategy::score()].each_ref().map(strategy_json);
    json!({"default": DEFAULT_MODEL, "models": tetris, "objectives": strategies, "2048": others})
}

/// The JSON of `quadrop models NAME`, for a model of either game. If it is neither's, the error is Tetris's.
///
/// ```
/// assert_eq!(quadrop::settings::describe_model("dellacherie")?["weights"]["holes"], -4.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub fn describe_model(name: &str) -> Result<Value> {
    if let Some(strategy) = Strategy::find(name)? {
        return Ok(strategy_json(&strategy));
    }
    let other = |error| twenty48::Model::find(name).map(|model| twenty48_json(&model)).map_err(|_| error);
    Model::find(name).map(|model| tetris_json(&model)).or_else(other)
}

fn tetris_json(model: &Model) -> Value {
    let inputs: Vec<_> = model.inputs().into_iter().map(Feature::name).collect();
    let mut fields =
        json!({"name": model.name(), "shape": model.shape(), "source": model.source(), "inputs": inputs});
    if let Some(weights) = model.linear_weights() {
        fields["weights"] = weights.into_iter().map(|(feature, weight)| (feature.name(), weight)).collect();
    }
    if !model.warnings().is_empty() {
        fields["warnings"] = model.warnings().into();
    }
    fields
}

fn strategy_json(strategy: &Strategy) -> Value {
    let mut fields = json!({
        "name": strategy.name(),
        "objective": strategy.goal().to_string(),
        "shape": format!("{} terms", strategy.weights().count()),
        "source": strategy.source(),
        "weights": strategy.weights().collect::<Value>(),
    });
    if !strategy.warnings().is_empty() {
        fields["warnings"] = strategy.warnings().into();
    }
    fields
}

fn twenty48_json(model: &twenty48::Model) -> Value {
    json!({"name": model.name, "shape": model.shape(), "source": model.source})
}
