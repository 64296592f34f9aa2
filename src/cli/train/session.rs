//! The flags and the report that every training method shares.

use std::path::PathBuf;

use quadrop_base::error::Result;
use quadrop_base::keywords::numbers::count;
use quadrop_base::text::printable;
use quadrop_run::Control;
use quadrop_training::settings::TrainingSettings;
use quadrop_training::{OnStage, Report};

use crate::cli::Status;
use crate::cli::console::{Console, note};
use crate::cli::flags::{BudgetFlags, MachineFlags};

#[derive(clap::Args)]
pub(in crate::cli) struct SessionFlags {
    /// Where to write the best model. It is replaced as training improves it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    budget: BudgetFlags,
    /// The steps of each stage, as the command that repeats a timed run gives them
    #[arg(long, value_name = "N,N...", value_delimiter = ',', value_parser = count, requires = "steps")]
    stages: Option<Vec<u64>>,
    /// Write the learning curve, as both FILE.csv and FILE.svg
    #[arg(long, value_name = "FILE")]
    curve: Option<PathBuf>,
    /// Save the run here every few seconds, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl SessionFlags {
    pub(in crate::cli) fn settings(&self, machine: MachineFlags) -> TrainingSettings {
        TrainingSettings {
            out: Some(self.out.clone()),
            budget: self.budget.clone().into(),
            stages: self.stages.clone(),
            curve: self.curve.clone(),
            checkpoint: self.checkpoint.clone(),
            machine: machine.into(),
        }
    }

    /// Trains, with a line for each stage, and prints the report.
    pub(in crate::cli) fn run<M>(
        &self,
        console: &Console,
        train: impl FnOnce(&Control, OnStage) -> Result<Report<M>>,
    ) -> Result<Status> {
        let report = train(&console.control(), &mut |stage| {
            console.aside(|| note(format_args!("{:>7.1} s  {stage}", stage.seconds)))
        })?;
        if self.json { console.print_serialized(&report) } else { self.describe(console, &report) }?;
        Ok(console.status())
    }

    fn describe<M>(&self, console: &Console, report: &Report<M>) -> Result<()> {
        let out = printable(&self.out.display().to_string());
        match report.best {
            Some(best) => console.print(format_args!("Wrote {out}: {best}"))?,
            None => console.print("Stopped before the first model was graded, so none was written")?,
        }
        match (report.finished, &self.checkpoint) {
            (true, _) => console.print(format_args!("Repeat with: {}", report.command)),
            (false, Some(_)) => console.print("Interrupted. Run the same command to resume"),
            (false, None) => console.print("Interrupted. A run with --checkpoint can resume"),
        }
    }
}
