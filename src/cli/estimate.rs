//! `quadrop estimate`.

use quadrop_base::error::Result;
use quadrop_base::text::grouped;
use quadrop_jobs::{Estimate, Estimator};

use super::Status;
use super::console::Console;
use super::flags::{Flags, hide};
use super::play::{describe_survival, figure};

/// Estimate the mean lines of a game without playing games out
///
/// Weighted copies of the game are pushed toward danger, so that even a loss in a trillion pieces is
/// measured. A step is one piece in every copy. With no budget it works until it has converged, and
/// shows the time left. A run that ends before that, as at Ctrl-C, gives only a lower bound.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop estimate --model dt20 --preset greedy\n  quadrop estimate --bot ./my-bot --height 8"
)]
#[command(mut_args(hide(&["pieces"])))]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    estimator: Flags<Estimator>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let estimate = self.estimator.0.start(None, &console.control())?;
        if self.json {
            console.print_serialized(&estimate)?;
        } else {
            console.print(&estimate.plan.conditions)?;
            console.print(describe(&estimate))?;
            if let Some(command) = estimate.command() {
                console.print(format_args!("Repeat with: {command}"))?;
            }
        }
        Ok(console.status())
    }
}

pub(super) fn describe(estimate: &Estimate) -> String {
    let (pieces, [low, high]) = (grouped(estimate.pieces), estimate.ci95.map(figure));
    match (estimate.doubt, &estimate.played) {
        (Some(_), _) if estimate.pieces == 0 => {
            "No estimate: the run ended before its first step was done".to_owned()
        }
        (Some(_), _) => format!(
            "No estimate, since it has not converged: {pieces} pieces show that mean lines are more than {low}"
        ),
        (None, Some(summary)) => format!("{}, from {pieces} pieces", describe_survival(summary)),
        (None, None) => format!(
            "Estimated mean lines: {} (95% interval {low} to {high}), from {pieces} pieces",
            figure(estimate.mean_lines)
        ),
    }
}
