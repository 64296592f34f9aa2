//! `quadrop estimate`.

use super::Status;
use super::console::Console;
use super::flags::{BudgetFlags, PlayerFlags, choice};
use crate::error::Result;
use crate::keywords::numbers::size;
use crate::run::{Bins, Estimate};
use crate::settings::EstimateSettings;
use crate::text::{grouped, rounded};

/// Estimate the mean lines of a game without playing games out
///
/// Weighted copies of the game are pushed toward danger, so that even a loss in a trillion pieces is
/// measured. The default budget is 10 seconds. A step is one piece in every copy.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop estimate --model dt20 --preset greedy --seconds 30")]
#[command(mut_arg("pieces", |arg| arg.hide(true)))]
pub(super) struct Args {
    #[command(flatten)]
    budget: BudgetFlags,
    /// What to sort the copies by [default: model where it can, or else board]
    #[arg(long, ignore_case = true, value_parser = choice::<Bins>())]
    bins: Option<Bins>,
    /// Copies of the game in each bin [default: fewer for slower players]
    #[arg(long, value_name = "N", value_parser = size)]
    copies: Option<usize>,
    /// Independent ensembles, whose spread gives the interval [default: 16]
    #[arg(long, value_name = "N", value_parser = size)]
    replicas: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    player: PlayerFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { budget, bins, copies, replicas, json, player } = self;
        let settings =
            EstimateSettings { budget: budget.into(), bins, copies, replicas, player: player.into() };
        let estimate = settings.run(&console.control())?;
        if json {
            console.print_serialized(&estimate)?;
        } else {
            console.print(&estimate.plan.conditions)?;
            console.print(describe(&estimate))?;
            console.print(format_args!("Repeat with: {}", estimate.command().unwrap_or_default()))?;
        }
        Ok(console.status())
    }
}

pub(super) fn describe(estimate: &Estimate) -> String {
    let (pieces, [low, high]) = (grouped(estimate.pieces), estimate.ci95.map(rounded));
    if estimate.mean_lines.is_infinite() {
        return format!("Estimated mean lines: more than {low}; no loss in {pieces} pieces");
    }
    let (mean, doubt) =
        (rounded(estimate.mean_lines), if estimate.doubt.is_some() { ", not converged" } else { "" });
    format!("Estimated mean lines: {mean} (95% interval {low} to {high}), from {pieces} pieces{doubt}")
}
