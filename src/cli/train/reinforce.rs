//! `quadrop train reinforce`.

use quadrop_base::error::Result;
use quadrop_learn::settings::ReinforceSettings;

use super::model::ModelFlags;
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::positive;

/// Learn a policy by REINFORCE with a baseline
///
/// The default is an MLP, for 300 seconds. A step is 192 rollouts of 12 pieces.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop train reinforce --seconds 60 --out mine.safetensors")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    session: SessionFlags,
    /// The learning rate at the start. It falls to zero [default: 0.003, or 0.1 for a linear model]
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { session, rate, model } = self;
        let (training, model) = model.settings(&session);
        let settings = ReinforceSettings { training, model, rate };
        session.run(console, |control, on_stage| settings.train(control, on_stage))
    }
}
