//! `quadrop bench`.

use std::ffi::OsString;
use std::path::Path;

use quadrop_base::error::{Result, io_error};
use quadrop_base::text::{grouped, rounded};
use quadrop_jobs::Attempt;
use quadrop_jobs::bench::{
    Bench, BenchReport, Profile, Results, SpeedRatio, SpeedReport, SweepReport, SweepStep, Timing, Verdict,
};

use super::Status;
use super::console::Console;
use super::flags::Flags;
use super::table::table;

/// Measure throughput on one thread, alone or against another build, with a signature of every move
///
/// The signature is the same on every machine, back end and thread count. Any flag that changes the
/// player or the game times that workload in place of the standard ones. With --fail-under the exit
/// status is 1 if any workload fails, or else 3 if any is inconclusive.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop bench\n  quadrop bench --model mine.txt --preset two-piece\n  \
    quadrop bench --against ./quadrop-old --fail-under 0.97\n  quadrop bench --sweep depth --plot depth.svg")]
#[command(mut_arg("threads", |arg| arg.help("Threads to use. They never change a move [default: 1]")))]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bench: Flags<Bench>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { json, bench: Flags(mut bench) } = self;
        if bench.against.is_some() {
            bench = bench.this_build(this_build()?);
        }
        let Attempt { done: report, error } = bench.start(None, &console.control())?;
        let printed = if json { console.print_serialized(&report) } else { console.print(describe(&report)) };
        let verdict = if let Results::Comparison(report) = &report.results { report.verdict() } else { None };
        let status = match (verdict, console.status()) {
            (Some(Verdict::Fail), _) => Status::Difference,
            (Some(Verdict::Inconclusive), Status::Done) => Status::Inconclusive,
            (_, status) => status,
        };
        // A reader that has gone away must not turn the gate's answer into a pass.
        error.or(printed.err().filter(|_| status == Status::Done)).map_or(Ok(status), Err)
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

fn describe(report: &BenchReport) -> String {
    let BenchReport { version, cpu, backend, threads, signature, .. } = report;
    let figures = match &report.results {
        Results::Timings { results } => describe_timings(results),
        Results::Sweep(sweep) => describe_sweep(sweep),
        Results::Comparison(comparison) => describe_comparison(comparison),
    };
    let signature = signature.as_deref().unwrap_or("none, since the run was cut short");
    let gate =
        if let Results::Comparison(comparison) = &report.results { describe_gate(comparison) } else { None };
    format!(
        "quadrop {version} on {cpu}, back end {backend}, threads {threads}\n{figures}\nSignature: {signature}{}",
        gate.map_or(String::new(), |gate| format!("\n{gate}"))
    )
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".to_owned())
}

/// Columns of speeds, with the cycles and instructions if any were counted.
fn speeds(timings: &[&Timing]) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let mut headings = vec![">pieces/s", ">spread", ">evaluations/s", ">CPU µs/piece"];
    if timings.iter().any(|timing| timing.median.cycles.or(timing.median.instructions).is_some()) {
        headings.extend([">cycles/piece", ">instructions/piece"]);
    }
    let row = |timing: &&Timing| {
        let (cost, each) = (timing.median, |all: f64| all / timing.pieces as f64);
        let count = |count: Option<u64>| count.map(|count| rounded(each(count as f64)));
        let cells = [
            Some(grouped(timing.pieces_per_second() as u64)),
            timing.spread().map(|spread| format!("{:.1}%", 100.0 * spread)),
            (timing.evaluations > 0).then(|| grouped(timing.evaluations_per_second() as u64)),
            cost.cpu_seconds.map(|seconds| format!("{:.3}", each(1e6 * seconds))),
            count(cost.cycles),
            count(cost.instructions),
        ];
        cells.into_iter().take(headings.len()).map(or_dash).collect()
    };
    let rows = timings.iter().map(row).collect();
    (headings, rows)
}

fn describe_timings(timings: &[Timing]) -> String {
    let (headings, speeds) = speeds(&Vec::from_iter(timings));
    let row = |(timing, speeds): (&Timing, Vec<String>)| {
        [vec![timing.name.to_owned()], speeds, vec![timing.conditions.player_and_rules()]].concat()
    };
    table(&[&["workload"], &headings[..], &["player"]].concat(), timings.iter().zip(speeds).map(row))
        + &describe_profiles(timings)
}

fn describe_profiles(timings: &[Timing]) -> String {
    let row = |timing: &Timing| {
        let Profile { moves, first_pass, network, search, .. } = timing.profile?;
        let shares = [moves, first_pass, network, search].map(|share| format!("{:.0}%", 100.0 * share));
        Some([timing.name.to_owned()].into_iter().chain(shares))
    };
    let (headings, rows) = (
        ["time in", ">moves", ">first pass", ">network", ">search"],
        Vec::from_iter(timings.iter().filter_map(row)),
    );
    if rows.is_empty() { String::new() } else { format!("\n\n{}", table(&headings, rows)) }
}

fn describe_sweep(report: &SweepReport) -> String {
    let is_depth = report.sweep == "depth";
    let (headings, speeds) = speeds(&Vec::from_iter(report.results.iter().map(|step| &step.timing)));
    let row = |(SweepStep { timing, depth, threads, speedup, .. }, speeds): (&SweepStep, Vec<String>)| {
        let (step, change) = if is_depth { (depth, speedup.recip()) } else { (threads, *speedup) };
        let end = vec![format!("{}x", rounded(change)), timing.conditions.player_and_rules()];
        [vec![timing.name.to_owned(), step.to_string()], speeds, end].concat()
    };
    let (step, change) = if is_depth { (">depth", ">cost") } else { (">threads", ">speedup") };
    table(
        &[&["workload", step], &headings[..], &[change, "player"]].concat(),
        report.results.iter().zip(speeds).map(row),
    )
}

fn describe_comparison(report: &SpeedReport) -> String {
    let headings =
        ["workload", ">pieces/s", ">theirs", ">ratio", "95% interval", "by", ">rounds", "moves", "player"];
    let row =
        |SpeedRatio { name, ours, theirs, ratio, ci95, measure, rounds, same_moves, .. }: &SpeedRatio| {
            let speed =
                |side: &Option<Timing>| side.as_ref().map(|side| grouped(side.pieces_per_second() as u64));
            [
                Some(name.to_string()),
                speed(ours),
                speed(theirs),
                ratio.map(|ratio| format!("{ratio:.3}")),
                ci95.map(|[low, high]| format!("{low:.3} to {high:.3}")),
                measure.map(|measure| measure.to_string()),
                Some(rounds.to_string()),
                same_moves.map(|same| if same { "same" } else { "differ" }.to_owned()),
                ours.as_ref().map(|ours| ours.conditions.player_and_rules()),
            ]
            .map(or_dash)
        };
    let note = |result: &SpeedRatio| result.note.as_ref().map(|note| format!("\nIn {}, {note}", result.name));
    format!(
        "Against {}: a ratio above 1 means that ours is faster\n{}{}",
        report.against,
        table(&headings, report.results.iter().map(row)),
        String::from_iter(report.results.iter().filter_map(note))
    )
}

fn describe_gate(report: &SpeedReport) -> Option<String> {
    let gate = report.fail_under?;
    let names = |verdict| {
        let results = report.results.iter().filter(|result| result.verdict == Some(verdict));
        Some(Vec::from_iter(results.map(|result| result.name)).join(", ")).filter(|names| !names.is_empty())
    };
    let failed =
        names(Verdict::Fail).map(|names| format!("Failed: the whole interval is under {gate} in {names}"));
    let open = names(Verdict::Inconclusive).map(|names| {
        format!("Inconclusive: {names} may be above or under {gate}; more --seconds or rounds may tell")
    });
    let troubles = failed.into_iter().chain(open).reduce(|first, second| format!("{first}\n{second}"));
    troubles.or_else(|| Some(format!("Passed: every interval is wholly above {gate}")))
}
