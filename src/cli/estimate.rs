//! `quadrop estimate`.

use serde_json::{Value, json};

use super::Status;
use super::console::{Console, Progress, note};
use super::flags::{BudgetFlags, PlayerFlags};
use super::numbers::size;
use crate::error::Result;
use crate::run::{Bins, Budget, Estimate, Estimator};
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
    #[arg(long, ignore_case = true)]
    bins: Option<BinsName>,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum BinsName {
    /// A fixed formula of the board, independent of the player
    Board,
    /// The network's own risk
    Model,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let mut estimator = Estimator::new(self.player.setup()?);
        estimator.copies = self.copies.unwrap_or(estimator.copies);
        estimator.replicas = self.replicas.unwrap_or(estimator.replicas);
        estimator.bins = match self.bins {
            Some(BinsName::Board) => Bins::Board,
            Some(BinsName::Model) => Bins::Model,
            None => estimator.bins,
        };
        let (stop, budget) = (console.catch_signals(), self.budget.or(Budget::Seconds(10.0)));
        let estimate = self.player.machine.install(|| {
            if let Some(cluster) = console.cluster() {
                return estimator.run_on(cluster, budget);
            }
            let progress = Progress::new();
            estimator.run(budget, &stop, &mut |share| progress.set(share))
        })?;

        let Estimator { setup, bins, copies, replicas } = &estimator;
        let (flags, bins, steps) = (setup.flags(), bins.name(), estimate.steps);
        let command = format!(
            "quadrop estimate {flags} --bins {bins} --copies {copies} --replicas {replicas} --steps {steps}"
        );
        warn_of_doubt("this estimate", &estimate);
        if self.json {
            let method = json!({"bins": bins, "copies": copies, "replicas": replicas, "steps": steps, "command": command});
            console.print_json([to_json(&estimate), method, setup.to_json()])?;
        } else {
            console.print(setup)?;
            console.print(describe(&estimate))?;
            console.print(format_args!("Repeat with: {command}"))?;
        }
        Ok(console.status())
    }
}

pub(super) fn warn_of_doubt(subject: &str, estimate: &Estimate) {
    if let Some(doubt) = estimate.doubt {
        note(format_args!(
            "warning: {subject} has not converged: {doubt}; a short run can be far too high, so give it a larger budget"
        ));
    }
}

pub(super) fn to_json(estimate: &Estimate) -> Value {
    json!({
        "method": "estimated",
        "mean_lines": estimate.lines.map(|lines| lines.value),
        "ci95": estimate.lines.map(|lines| lines.ci95()),
        "lower_bound": estimate.lower_bound,
        "converged": estimate.doubt.is_none(),
        "pieces": estimate.pieces,
    })
}

pub(super) fn describe(estimate: &Estimate) -> String {
    let pieces = grouped(estimate.pieces);
    match estimate.lines {
        Some(lines) => {
            let (mean, [low, high]) = (rounded(lines.value), lines.ci95().map(rounded));
            let doubt = if estimate.doubt.is_some() { ", not converged" } else { "" };
            format!(
                "Estimated mean lines: {mean} (95% interval {low} to {high}), from {pieces} pieces{doubt}"
            )
        }
        None => format!(
            "Estimated mean lines: more than {}; no loss in {pieces} pieces",
            rounded(estimate.lower_bound)
        ),
    }
}
