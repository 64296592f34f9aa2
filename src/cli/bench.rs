//! `quadrop bench`.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use quadrop_base::error::{Result, ensure, io_error, quote};
use quadrop_base::files;
use quadrop_base::keywords::numbers::{count, size};
use quadrop_base::text::{grouped, rounded};
use quadrop_engine::Player;
use quadrop_jobs::settings::Settings;
use quadrop_jobs::{Conditions, SpeedComparison, SpeedRatio, Sweep, SweepStep, Timing, Workload};
use quadrop_model::DEFAULT_MODEL;
use quadrop_run::Control;
use quadrop_simd::Backend;
use serde_json::{Value, json};

use super::Status;
use super::console::Console;
use super::flags::{Flags, positive};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Measure throughput on one thread, alone or against another build, with a signature of every move
///
/// The signature is the same on every machine, back end and thread count. Any flag that changes the
/// player or the game times that workload in place of the standard ones.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop bench\n  quadrop bench --model mine.txt --preset two-piece\n  \
    quadrop bench --against ./quadrop-old --fail-under 0.97\n  quadrop bench --sweep depth --plot depth.svg")]
#[command(group = clap::ArgGroup::new("other_side").conflicts_with("sweep"))]
#[command(mut_arg("threads", |arg| arg.help("Threads to use. They never change a move [default: 1]")))]
pub(super) struct Args {
    /// Run only these standard workloads
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// How many times to run each workload [default: 5]; against another side, the most rounds
    #[arg(long, value_name = "N", value_parser = size)]
    repeat: Option<usize>,
    /// Pieces in each run of a workload, which changes the signature
    #[arg(long, value_name = "N", value_parser = count)]
    max_pieces: Option<u64>,
    /// Time this build and another, of any release, in alternating rounds
    #[arg(long, value_name = "BINARY", group = "other_side")]
    against: Option<PathBuf>,
    /// Time --backend and this back end in alternating rounds
    #[arg(long, value_name = "NAME", group = "other_side")]
    against_backend: Option<Backend>,
    /// Exit with 1 if the whole interval of a ratio, our speed over theirs, is under this
    #[arg(long, value_name = "R", value_parser = positive, requires = "other_side")]
    fail_under: Option<f64>,
    /// End the rounds after this long [default: 15 a workload up to 60, and 45 more to settle a likely failure]
    #[arg(long, value_name = "S", value_parser = positive, requires = "other_side")]
    seconds: Option<f64>,
    /// How long the other build may take for one run [default: 10, plus 50 times what this one took]
    #[arg(long, value_name = "S", value_parser = positive, requires = "against")]
    timeout: Option<f64>,
    /// Time the default workload, or those chosen, at each depth or on each number of threads
    #[arg(long, ignore_case = true)]
    sweep: Option<Axis>,
    /// Draw the results as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Flags<Settings>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Axis {
    /// From 0 to 3 pieces after the current one, or to --preview plus --chance
    Depth,
    /// 1, 2, 4 and so on, up to --threads or all cores
    Threads,
}

impl Args {
    fn workloads(&self, player: &Settings, control: &Control) -> Result<Vec<Workload>> {
        if player.portable().names().any(|name| name != "backend") {
            ensure!(
                self.only.is_empty(),
                "--only picks a standard workload, and the other flags describe your own"
            );
            let (Conditions { deal, player: own }, bot) = player.resolve(None, control)?;
            let mut workload = Workload::new(deal.rules, bot).seed(deal.seed).randomizer(deal.randomizer);
            workload.has_default_model = player.player.model.is_none() && own.name == DEFAULT_MODEL;
            return Ok(vec![workload]);
        }
        let mut workloads = Workload::standard(player.machine.backend.unwrap_or_default());
        let names: Vec<_> = workloads.iter().map(Workload::name).collect();
        for name in &self.only {
            let is_known = names.contains(&&*name.to_lowercase());
            ensure!(is_known, "no workload is called {}; choose from {}", quote(name), names.join(", "));
        }
        workloads.retain(|workload| match self.only.is_empty() {
            true => self.sweep.is_none() || workload.has_default_model,
            false => self.only.iter().any(|name| name.eq_ignore_ascii_case(workload.name())),
        });
        Ok(workloads)
    }

    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let player = self.settings.0.clone();
        player.refuse_to_overwrite_inputs([&self.plot])?;
        files::check_not_inputs(&self.plot, self.against.clone())?;
        let _lock = files::claim(&self.plot)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads =
            player.machine.threads.unwrap_or(if self.sweep == Some(Axis::Threads) { cores } else { 1 });
        let (control, backend) =
            (console.control().threads(threads), player.machine.backend.unwrap_or_default());
        let ending = self.plot.as_ref().and_then(|path| path.extension());
        if let Some(ending) = ending.filter(|ending| !ending.eq_ignore_ascii_case("svg")) {
            control.warn(format_args!("--plot writes SVG, not {}", quote(&ending.to_string_lossy())));
        }
        let sized = |workload| self.max_pieces.into_iter().fold(workload, Workload::pieces);
        let workloads: Vec<_> = self.workloads(&player, &control)?.into_iter().map(sized).collect();
        let job = Job { args: &self, console, control, backend, threads, workloads };
        match (self.comparison(backend)?, self.sweep) {
            (Some(comparison), _) => job.compare(&comparison),
            (_, Some(Axis::Depth)) => job.sweep(Sweep::depth()),
            (_, Some(Axis::Threads)) => job.sweep(Sweep::threads(threads)),
            _ => job.time(&job.workloads),
        }
    }

    fn comparison(&self, backend: Backend) -> Result<Option<SpeedComparison>> {
        let mut comparison = match (&self.against, self.against_backend) {
            (Some(path), _) => {
                // A bare name would be looked for on the PATH alone.
                let is_here = path.is_file() && path.parent() == Some(Path::new(""));
                let theirs = if is_here { Path::new(".").join(path) } else { path.clone() };
                SpeedComparison::builds(this_build()?, [theirs.into()])
            }
            (_, Some(theirs)) => SpeedComparison::backends(backend, theirs),
            _ => return Ok(None),
        };
        comparison = self.seconds.into_iter().fold(comparison, SpeedComparison::seconds);
        comparison = self.repeat.into_iter().fold(comparison, SpeedComparison::rounds);
        comparison = self.timeout.into_iter().fold(comparison, SpeedComparison::timeout);
        Ok(Some(self.fail_under.into_iter().fold(comparison, SpeedComparison::fail_under)))
    }
}

/// The words that start this command again. In the Python package those are an interpreter and its script.
fn this_build() -> Result<Vec<OsString>> {
    let words: Vec<_> = std::env::args_os().take_while(|word| word != "bench").collect();
    if words.len() > 1 {
        return Ok(words);
    }
    Ok(vec![std::env::current_exe().map_err(io_error(Path::new("this program")))?.into()])
}

struct Job<'a> {
    args: &'a Args,
    console: &'a Console,
    control: Control<'a>,
    backend: Backend,
    threads: usize,
    workloads: Vec<Workload>,
}

impl Job<'_> {
    fn say(&self, line: impl Display) -> Result<()> {
        if self.args.json { Ok(()) } else { self.console.print(line) }
    }

    fn heading(&self, columns: impl Display) -> Result<()> {
        let Self { backend, threads, .. } = self;
        self.say(format_args!(
            "quadrop {VERSION} on {}, back end {backend}, threads {threads}\n{columns}",
            cpu()
        ))
    }

    /// Prints the signature, and any JSON.
    fn finish(&self, timings: &[Timing], report: Value) -> Result<Status> {
        let signature =
            (!self.control.is_stopped()).then(|| format!("{:08x}", Timing::signature_of(timings)));
        self.say(format!(
            "Signature: {}",
            signature.as_deref().unwrap_or("none, since the run was interrupted")
        ))?;
        if self.args.json {
            let machine = json!({"backend": self.backend.name(), "cpu": cpu(), "threads": self.threads, "version": VERSION});
            self.console.print_json([json!({"signature": signature}), machine, report])?;
        }
        Ok(self.console.status())
    }

    /// A stop before the first result leaves an older picture as it is.
    fn plot<T>(&self, results: &[T]) -> Option<&Path> {
        self.args.plot.as_deref().filter(|_| !results.is_empty())
    }

    fn time(&self, workloads: &[Workload]) -> Result<Status> {
        let mut timings = Vec::new();
        for workload in workloads {
            let Some(timing) = workload.time_with(self.args.repeat.unwrap_or(5), &self.control)? else {
                break;
            };
            if timings.is_empty() {
                self.heading(format_args!("{:<11} {SPEED_COLUMNS}  player", "workload"))?;
            }
            let player = timing.conditions.player_and_rules();
            self.say(format_args!("{:<11} {}  {player}", timing.name, speed_columns(&timing)))?;
            timings.push(timing);
        }
        self.plot(&timings).map_or(Ok(()), |path| Timing::save_plot_of(&timings, path))?;
        self.finish(&timings, json!({"results": timings}))
    }

    fn sweep(&self, sweep: Sweep) -> Result<Status> {
        let sweep = self.args.max_pieces.into_iter().fold(sweep, Sweep::pieces);
        let report = self
            .args
            .repeat
            .into_iter()
            .fold(sweep, Sweep::repeat)
            .run_with(&self.workloads, &self.control)?;
        let is_depth = self.args.sweep == Some(Axis::Depth);
        let change = if is_depth { "cost" } else { "speedup" };
        self.heading(format_args!(
            "{:<11} {:>7} {SPEED_COLUMNS} {change:>9}  player",
            "workload", report.sweep
        ))?;
        for SweepStep { timing, depth, threads, speedup, .. } in &report.results {
            let (step, change) = if is_depth { (depth, speedup.recip()) } else { (threads, *speedup) };
            let (speeds, player) = (speed_columns(timing), timing.conditions.player_and_rules());
            self.say(format_args!(
                "{:<11} {step:>7} {speeds} {:>8}x  {player}",
                timing.name,
                rounded(change)
            ))?;
        }
        self.plot(&report.results).map_or(Ok(()), |path| report.save_plot(path))?;
        self.finish(&Vec::from_iter(report.results.iter().map(|step| step.timing.clone())), json!(report))
    }

    fn compare(&self, comparison: &SpeedComparison) -> Result<Status> {
        let report = comparison.run_with(&self.workloads, &self.control)?;
        let line = |[name, ours, theirs, ratio, interval, rounds, moves, player]: [&str; 8]| {
            format!(
                "{name:<11} {ours:>11} {theirs:>11} {ratio:>6}  {interval:<15} {rounds:>6}  {moves:<6}  {player}"
            )
        };
        let columns =
            line(["workload", "pieces/s", "theirs", "ratio", "95% interval", "rounds", "moves", "player"]);
        self.heading(format_args!(
            "Against {}: a ratio above 1 means that ours is faster\n{columns}",
            report.against
        ))?;
        for SpeedRatio { ours, theirs, ratio, ci95, rounds, same_moves, .. } in &report.results {
            self.say(line([
                ours.name,
                &grouped(ours.pieces_per_second() as u64),
                &grouped(theirs.pieces_per_second() as u64),
                &format!("{ratio:.3}"),
                &ci95.map_or("-".to_owned(), |[low, high]| format!("{low:.3} to {high:.3}")),
                &rounds.to_string(),
                if *same_moves { "same" } else { "differ" },
                &ours.conditions.player_and_rules(),
            ]))?;
        }
        for result in &report.results {
            result
                .note
                .iter()
                .try_for_each(|note| self.say(format_args!("In {}, {note}", result.ours.name)))?;
        }
        self.plot(&report.results).map_or(Ok(()), |path| report.save_plot(path))?;
        let status =
            self.finish(&Vec::from_iter(report.results.iter().map(|one| one.ours.clone())), json!(report))?;
        let slow: Vec<_> =
            report.results.iter().filter(|one| one.too_slow).map(|one| one.ours.name).collect();
        match report.fail_under {
            Some(gate) if !report.passes() => {
                self.say(format_args!("Failed: the whole interval is under {gate} in {}", slow.join(", ")))?;
                Ok(Status::Difference)
            }
            Some(gate) if status == Status::Done => {
                self.say(format_args!("Passed: no interval is wholly under {gate}")).map(|()| status)
            }
            _ => Ok(status),
        }
    }
}

const SPEED_COLUMNS: &str = "   pieces/s  spread  evaluations/s";

fn speed_columns(timing: &Timing) -> String {
    let [pieces, evaluations] =
        [timing.pieces_per_second(), timing.evaluations_per_second()].map(|n| grouped(n as u64));
    let spread = timing.spread().map_or("-".to_owned(), |spread| format!("{:.1}%", 100.0 * spread));
    format!("{pieces:>11} {spread:>7} {evaluations:>14}")
}

/// The processor's name where the system gives it, or else its architecture.
fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
