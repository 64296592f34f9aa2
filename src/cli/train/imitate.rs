//! `quadrop train imitate`.

use std::path::PathBuf;

use quadrop_base::error::Result;
use quadrop_learn::settings::ImitateSettings;

use super::model::ModelFlags;
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::positive;

/// Learn to play the moves of recordings, or of a teacher
///
/// The default is an MLP taught by `mlp`, for 120 seconds. A step learns from 128 moves. Agreement is
/// measured on held-out games.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop train imitate --teacher dt10 --net cnn --out cnn.safetensors\n  \
    quadrop train imitate --data monday.rec tuesday.rec --out me.safetensors"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    session: SessionFlags,
    /// Recordings or fumens to learn from. Recordings set the rules; a fumen is guideline unless --rules says otherwise
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "teacher")]
    data: Vec<PathBuf>,
    /// A model whose greedy moves to learn [default: mlp]
    #[arg(long, value_name = "NAME|FILE")]
    teacher: Option<String>,
    /// The learning rate at the start. It falls to zero [default: 0.005, or 0.1 for a linear model]
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { session, data, teacher, rate, model } = self;
        let (training, model) = model.settings(&session);
        let settings = ImitateSettings { training, model, data, teacher, rate };
        session.run(console, |control, on_stage| settings.train(control, on_stage))
    }
}
