//! `quadrop estimate`.

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, rounded};
use quadrop_jobs::{Estimate, Estimator, Summary};

use super::console::Console;
use super::flags::{Flags, hide};
use super::{Status, play};

/// Estimate the mean lines of a game without playing games out
///
/// Weighted copies of the game are pushed toward danger, so that even a loss in a trillion pieces is
/// measured. A step is one piece in every copy. With no budget it works for 10 seconds, and then
/// until it converges if a minute is enough; otherwise it says how long it needs.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop estimate --model dt20 --preset greedy --seconds 30\n  quadrop estimate --bot ./my-bot --height 8"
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
            estimate
                .command()
                .iter()
                .try_for_each(|line| console.print(format_args!("Repeat with: {line}")))?;
        }
        Ok(console.status())
    }
}

pub(super) fn describe(estimate: &Estimate) -> String {
    if let Some(summary) = &estimate.played {
        return describe_games(summary);
    }
    let (pieces, mean, least) =
        (grouped(estimate.pieces), rounded(estimate.mean_lines), rounded(estimate.lower_bound));
    let [low, high] = estimate.ci95.map(rounded);
    match estimate.doubt {
        None => format!("Estimated mean lines: {mean} (95% interval {low} to {high}), from {pieces} pieces"),
        Some(_) if estimate.steps == 0 => {
            "No estimate: the run ended before its first step was done".to_owned()
        }
        Some(_) if estimate.mean_lines.is_infinite() => format!(
            "No estimate yet: no loss in {pieces} pieces. Mean lines are more than {least}, and may be any amount more"
        ),
        Some(_) => format!(
            "Estimated mean lines: roughly {mean}, not converged; {pieces} pieces show more than {least}"
        ),
    }
}

pub(super) fn describe_games(summary: &Summary) -> String {
    format!("{}, from {} pieces", play::describe_survival(summary), grouped(summary.pieces))
}
