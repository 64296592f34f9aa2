//! What `models` says about the players of both games.

use quadrop_base::container::Title;
use quadrop_base::error::{Place, Result, quote};
use quadrop_model::Model;
use quadrop_run::Control;

/// A model that was lent, or else like [`Model::find`]. It says so if the name is that of a player of 2048.
pub fn find_model(name: &str, control: &Control) -> Result<Model> {
    if let Some((_, model)) = control.models.iter().find(|lent| lent.0 == name) {
        return Ok(model.downcast_ref::<Model>().expect("only models are lent").clone());
    }
    let is_for_2048 = ["dqn", "heuristic", "random"].contains(&&*name.to_lowercase())
        && !std::path::Path::new(name).exists();
    let model =
        if is_for_2048 { Err(Title::Twenty48.misplaced()).at(quote(name)) } else { Model::find(name) }?;
    model.warnings().iter().for_each(|warning| control.warn(warning));
    Ok(model)
}
