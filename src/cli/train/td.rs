//! `quadrop train td`.

use quadrop_base::error::Result;
use quadrop_learn::settings::TdSettings;

use super::model::ModelFlags;
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::positive;

/// Learn the logarithm of the risk of losing, by temporal differences. This trains the strongest players
///
/// The default budget is 120 seconds. A step learns from 2,048 new boards, or 8,192 with --net patterns.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  quadrop train td --height 10 --seconds 120 --out mine.safetensors --curve mine"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    session: SessionFlags,
    /// The discount on the risk of each later piece, below 1 [default: 0.98, or 0.997 with --net patterns]
    #[arg(long, value_name = "X", value_parser = positive)]
    gamma: Option<f64>,
    /// The learning rate at the start. It falls to zero [default: 0.008, or 0.002 with --net patterns]
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    /// Play an eighth of the games on shorter boards, down to this height
    #[arg(long, value_name = "N")]
    shortest: Option<usize>,
    /// With --net patterns, the share of a preview's worth that the targets count, from 0 to 1. More suits a
    /// search, and less suits greedy play [default: 0]
    #[arg(long, value_name = "X")]
    foresight: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { session, gamma, rate, shortest, foresight, model } = self;
        let (training, model) = model.settings(&session);
        let settings = TdSettings { training, model, gamma, rate, shortest, foresight };
        session.run(console, |control, on_stage| settings.train(control, on_stage))
    }
}
