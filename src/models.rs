//! What `models` says about the players of both games.

use quadrop_base::Result;
use quadrop_model::{ATTACK_TERMS_MODEL, DEFAULT_MODEL, Feature, Model};
use quadrop_twenty48 as twenty48;
use serde_json::{Value, json};

/// The JSON of `quadrop models`: the built-in models of both games, and where each came from.
pub fn list_models() -> Value {
    let tetris: Vec<_> = Model::builtins().map(|model| tetris_json(&model)).collect();
    let find = |name| twenty48::Model::find(name).expect("a built-in model opens");
    let others: Vec<_> = twenty48::BUILTINS.into_iter().map(|name| twenty48_json(&find(name))).collect();
    let objectives = ["attack", "score", ATTACK_TERMS_MODEL]
        .map(|name| tetris_json(&Model::builtin(name).expect("it is built in")));
    json!({"default": DEFAULT_MODEL, "models": tetris, "objectives": objectives, "2048": others})
}

/// The JSON of `quadrop models NAME`, for a model of either game. If it is neither's, the error is Tetris's.
pub fn describe_model(name: &str) -> Result<Value> {
    let other = |error| twenty48::Model::find(name).map(|model| twenty48_json(&model)).map_err(|_| error);
    Model::find(name).map(|model| tetris_json(&model)).or_else(other)
}

fn tetris_json(model: &Model) -> Value {
    let inputs: Vec<_> = model.inputs().into_iter().map(Feature::name).collect();
    let mut fields =
        json!({"name": model.name(), "shape": model.shape(), "source": model.source(), "inputs": inputs});
    fields["objective"] = model.objective().to_string().into();
    if let Some(weights) = model.named_weights() {
        fields["weights"] = weights.into_iter().collect();
    }
    if !model.warnings().is_empty() {
        fields["warnings"] = model.warnings().into();
    }
    fields
}

fn twenty48_json(model: &twenty48::Model) -> Value {
    json!({"name": model.name, "shape": model.shape(), "source": model.source})
}
