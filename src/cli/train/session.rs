//! The flags and the report that every training method shares.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::Status;
use crate::cli::console::{Console, Progress, note};
use crate::cli::flags::{BudgetFlags, MachineFlags};
use crate::error::{Result, invalid};
use crate::keywords::numbers::count;
use crate::learn::{Ending, Learner, Point, Report, Session, curve_paths};
use crate::run::Budget;
use crate::text::{grouped, printable, rounded};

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
    pub(super) fn refuse_to_overwrite(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let curves: Vec<_> = self.curve.iter().flat_map(|path| curve_paths(path)).collect();
        crate::files::check_not_inputs([&self.out].into_iter().chain(&self.checkpoint).chain(&curves), inputs)
    }

    /// Trains and reports. `command` starts this run, less its budget and its files.
    pub(in crate::cli) fn train<L: Learner + Sync>(
        &self,
        console: &Console,
        machine: &MachineFlags,
        learner: &L,
        command: String,
        default: Budget,
    ) -> Result<Status> {
        let session = Session {
            budget: self.budget.or(default),
            stages: self.stages.clone(),
            out: self.out.clone(),
            curve: self.curve.clone(),
            checkpoint: self.checkpoint.clone(),
            command,
            stop: console.catch_signals(),
        };
        let report = machine.install(|| {
            let progress = Progress::new();
            session.run(learner, &mut |share, point| {
                progress.set(share);
                if let Some(point) = point {
                    progress
                        .aside(|| note(format_args!("{:>7.1} s  {}", point.seconds, describe::<L>(point))));
                }
            })
        })?;
        if let Ending::Diverged(cause) = &report.ending {
            let kept = match report.best {
                Some(_) => "the last good model and checkpoint are kept",
                None => "no model was written",
            };
            return Err(invalid!(
                "training diverged and stopped: {cause}; {kept}. Try a lower {}",
                L::STEP_FLAG
            ));
        }
        self.report::<L>(console, &report)?;
        Ok(console.status())
    }

    fn report<L: Learner>(&self, console: &Console, report: &Report) -> Result<()> {
        let (best, last) = (report.best, report.curve.last());
        let out = self.out.display().to_string();
        let command = format!("{} --out {}", report.command, crate::text::shell_word(&out));
        if self.json {
            return console.print_json([json!({
                "out": best.map(|_| &out),
                "finished": report.ending == Ending::Finished,
                "steps": last.map_or(0, |point| point.steps),
                "samples": last.map_or(0, |point| point.samples),
                "seconds": last.map_or(0.0, |point| point.seconds),
                L::MEASURES.score: best.map(|point| point.grade.score),
                "ci95": best.map(|point| [point.grade.low, point.grade.high]),
                L::MEASURES.training: best.map(|point| point.training),
                "command": command,
            })]);
        }
        match best {
            Some(best) => {
                console.print(format_args!("Wrote {}: {}", printable(&out), describe::<L>(&best)))?
            }
            None => console.print("Stopped before the first model was graded, so none was written")?,
        }
        match report.ending {
            Ending::Finished => console.print(format_args!("Repeat with: {command}")),
            _ if self.checkpoint.is_some() => console.print("Interrupted. Run the same command to resume"),
            _ => console.print("Interrupted. A run with --checkpoint can resume"),
        }
    }
}

fn describe<L: Learner>(point: &Point) -> String {
    let [score, low, high] = [point.grade.score, point.grade.low, point.grade.high].map(rounded);
    let [score_name, training_name] =
        [L::MEASURES.score, L::MEASURES.training].map(|name| name.replace('_', " "));
    let samples = grouped(point.samples);
    format!(
        "{samples} samples, {training_name} {:.4}, {score_name} {score} ({low} to {high})",
        point.training
    )
}
