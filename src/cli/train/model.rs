//! The flags that say what kind of Tetris model to train.

use quadrop_learn::NetKind;
use quadrop_learn::settings::NetSettings;
use quadrop_model::Objective;
use quadrop_training::settings::TrainingSettings;

use super::SessionFlags;
use crate::cli::flags::{Flags, MachineFlags, choice};

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
#[command(mut_arg("height", |arg| arg.help("Rows on the board, from 4 to 24 [default: 10]")))]
pub(super) struct ModelFlags {
    /// What it learns to play for. Only ce can train for attack or score [default: survive]
    #[arg(long, ignore_case = true, value_parser = choice::<Objective>())]
    objective: Option<Objective>,
    /// The kind of model
    #[arg(long, ignore_case = true, value_parser = choice::<NetKind>())]
    net: Option<NetKind>,
    /// The inputs: a set (mlp, classic or reference), or names from `quadrop models --features`
    #[arg(long, value_name = "LIST")]
    features: Option<String>,
    /// The sizes of the hidden layers, or `none` [default: 64,32 for an MLP, 16,16,32 for a CNN, 64,16 for patterns]
    #[arg(long, value_name = "N,N...")]
    layers: Option<String>,
    /// Start from this model, and not from random weights
    #[arg(long, value_name = "NAME|FILE")]
    init: Option<String>,
    #[command(flatten)]
    game: Flags<quadrop_jobs::settings::GameSettings>,
    #[command(flatten)]
    machine: MachineFlags,
}

impl ModelFlags {
    pub(super) fn settings(self, session: &SessionFlags) -> (TrainingSettings, NetSettings) {
        let Self { objective, net, features, layers, init, game, machine } = self;
        (session.settings(machine), NetSettings { objective, net, features, layers, init, game: game.0 })
    }
}
