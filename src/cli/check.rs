//! `quadrop check`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Status;
use super::console::{Console, Progress, note};
use super::flags::PlayerFlags;
use super::numbers::count;
use super::picture::{Picture, side_by_side};
use crate::error::{Place, Result, ensure, invalid, quote};
use crate::files;
use crate::run::check::{CrossCheck, Difference, Findings, TraceCheck, emit};
use crate::run::{Setup, Stop};
use crate::text::{grouped, printable, shell_word};

const TRACE_LIMIT_MB: u64 = 1024;
/// Positions between looks at the stop flag.
const ROUND: u64 = 2048;

/// Check the engine against the naive reference simulator, or another engine against this one
///
/// Rules, heights, models and searches vary from position to position, and every back end is checked.
/// Flags narrow that. docs/checking.md gives the layouts of a trace.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop check --positions 100k\n  quadrop check --trace my-engine.jsonl"
)]
#[command(mut_arg("pieces", |arg| arg.hide(true)))]
pub(super) struct Args {
    /// How many random positions to check, or how many moves to emit [default: 10000, or 1000 to emit]
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "trace")]
    positions: Option<u64>,
    /// Check only this position of the seed, counting from 0
    #[arg(long, value_name = "K", value_parser = count, conflicts_with_all = ["positions", "trace", "emit"])]
    position: Option<u64>,
    /// Check another program's trace; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "emit")]
    trace: Option<PathBuf>,
    /// Write a trace of the player's games in the plain layout; - is standard output
    #[arg(long, value_name = "FILE")]
    emit: Option<PathBuf>,
    /// How far two numbers may differ [default: 1e-4, but 0.1 for a log-risk network against the reference]
    #[arg(long, value_name = "X", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    player: PlayerFlags,
}

fn tolerance(text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| invalid!("it must be a number, 0 or more"))
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        ensure!(self.player.pieces.is_none(), "`check` draws its own pieces, so it takes no --pieces");
        ensure!(self.positions != Some(0), "--positions must be at least 1");
        let setup = self.player.setup()?;
        if let Some(path) = &self.emit {
            return self.player.machine.install(|| self.emit(path, &setup, console));
        }
        let (findings, other) = match &self.trace {
            Some(path) => (self.check_trace(path, &setup, console)?, "trace"),
            None => (self.cross_check(&setup, &console.catch_signals())?, "reference"),
        };
        let Findings { positions, placements, searches, differences, first, ignored } = &findings;
        if !ignored.is_empty() {
            let keys: Vec<_> = ignored.iter().map(|key| quote(key)).collect();
            note(format_args!(
                "warning: these keys of the trace are unknown, and were not checked: {}",
                keys.join(", ")
            ));
        }
        let command = first.as_ref().map(|difference| self.command(difference));
        if self.json {
            console.print_json([json!({
                "checked": placements,
                "positions": positions,
                "searches": searches,
                "differences": differences,
                "first_difference": first,
                "command": command,
            })])?;
        } else {
            if let (Some(difference), Some(command)) = (first, command) {
                console.print(self.show(difference, other))?;
                console.print(format_args!("Repeat with: {command}"))?;
            }
            let [positions, placements, searches, differences] =
                [positions, placements, searches, differences].map(|&n| grouped(n));
            console.print(format_args!(
                "Checked {placements} placements and {searches} searches in {positions} positions against the {other}: {differences} differ"
            ))?;
        }
        Ok(if *differences > 0 { Status::Difference } else { console.status() })
    }

    fn emit(&self, path: &Path, setup: &Setup, console: &Console) -> Result<Status> {
        self.player.refuse_to_overwrite_inputs([&self.emit])?;
        let (moves, stop) = (self.positions.unwrap_or(1000), console.catch_signals());
        if path == "-" {
            emit(setup, moves, &stop, &mut std::io::stdout().lock(), Path::new("standard output"))?;
            return Ok(console.status());
        }
        let moves = files::write_with(path, |out| emit(setup, moves, &stop, out, path))?;
        match self.json {
            true => console
                .print_json([json!({"emitted": moves, "checked": 0, "differences": 0}), setup.to_json()])?,
            false => console.print(format_args!(
                "Wrote {} moves to {}",
                grouped(moves),
                printable(&path.display().to_string())
            ))?,
        }
        Ok(console.status())
    }

    fn check_trace(&self, path: &Path, setup: &Setup, console: &Console) -> Result<Findings> {
        let (name, bytes) = files::read_or_stdin(path, TRACE_LIMIT_MB)?;
        let (model, tolerance) =
            (self.player.model.as_ref().map(|_| setup.model.clone()), self.tolerance.unwrap_or(1e-4));
        let check = TraceCheck { rules: setup.rules, model, backend: setup.backend, tolerance };
        check.run(&bytes, &console.catch_signals()).in_file(name)
    }

    fn cross_check(&self, setup: &Setup, stop: &Stop) -> Result<Findings> {
        let PlayerFlags { model, board, machine, .. } = &self.player;
        let mut check = CrossCheck::new(setup.seed);
        check.rules =
            (board.rules.is_some() || board.height.is_some() || self.player.is_java()).then_some(setup.rules);
        check.model = (model.is_some() || self.player.is_java()).then(|| setup.model.clone());
        check.lookahead = self.player.names_a_search().then_some(setup.lookahead);
        ensure!(
            setup.lookahead.simulations().is_none(),
            "the reference simulator has no MCTS to check against"
        );
        check.backends = machine.backend.map_or(check.backends, |backend| vec![backend]);
        check.tolerance = self.tolerance;
        let (first, count) =
            self.position.map_or((0, self.positions.unwrap_or(10_000)), |position| (position, 1));
        ensure!(first.checked_add(count).is_some(), "--position must be below {}", u64::MAX);
        let round =
            check.lookahead.map_or(ROUND, |lookahead| (1e5 / lookahead.most_evaluations()).max(2.0) as u64);
        machine.install(|| {
            let (progress, mut findings) = (Progress::new(), Findings::default());
            while findings.positions < count && !stop.is_requested() {
                let (done, round) = (findings.positions, round * rayon::current_num_threads() as u64);
                findings = findings.merge(check.run(first + done..first + count.min(done + round)));
                progress.set(findings.positions as f64 / count as f64);
            }
            Ok(findings)
        })
    }

    fn command(&self, difference: &Difference) -> String {
        let flags =
            self.player.given() + &self.tolerance.map_or(String::new(), |x| format!(" --tolerance {x}"));
        match &self.trace {
            Some(path) => format!("quadrop check --trace {}{flags}", shell_word(&path.display().to_string())),
            None => format!("quadrop check --position {}{flags}", difference.place),
        }
    }

    fn show(&self, difference: &Difference, other: &str) -> String {
        let Difference { place, what, before, ours, theirs } = difference;
        let place = match &self.trace {
            Some(path) => format!("{}, line {place}", path.display()),
            None => format!("position {place}"),
        };
        let boards = [("before", Some(before)), ("engine", ours.as_ref()), (other, theirs.as_ref())];
        let picture = |(caption, rows): (&str, Option<_>)| {
            rows.map(|rows: &Vec<u16>| Picture {
                captions: vec![caption.to_owned()],
                rows,
                marks: Vec::new(),
            })
        };
        let pictures: Vec<_> = boards.into_iter().filter_map(picture).collect();
        format!(
            "{}\n{}",
            printable(&format!("First difference, at {place}: {what}")),
            side_by_side(&pictures)
        )
    }
}
