//! `quadrop check`.

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable};
use quadrop_game::Key;
use quadrop_jobs::{Check, CheckReport, Counterexample, Difference};
use serde_json::Value;

use super::Status;
use super::console::Console;
use super::flags::Flags;
use super::picture::{Picture, side_by_side};

/// Check the engine against the naive reference simulator, or another engine against this one
///
/// Rules, heights, models and searches vary from position to position, and every back end is checked.
/// Flags narrow that. docs/checking.md gives the lines of an --engine, and the layouts of a trace.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop check --positions 100k\n  quadrop check --engine \"python3 examples/engine.py\"\n  \
        quadrop check --trace my-engine.jsonl"
)]
#[command(mut_arg("pieces", |arg| arg.hide(true)))]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    check: Flags<Check>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { json, check: Flags(check) } = self;
        let [reads, writes] =
            [&check.trace, &check.emit].map(|path| path.as_ref().is_some_and(|path| path == "-"));
        // A caught signal could not end a wait for standard input, and a progress bar would mix with a trace.
        let control = if reads { console.warnings() } else { console.control() };
        let control = if writes { control.on_progress(|_| ()) } else { control };
        let report = check.start(None, &mut std::io::stdout(), &control)?;
        let printed = match (writes, json) {
            (true, _) => Ok(()),
            (false, true) => console.print_serialized(&report),
            (false, false) => console.print(describe(&check, &report)),
        };
        // A reader that has gone away must not hide a difference.
        if report.differences > 0 { Ok(Status::Difference) } else { printed.map(|()| console.status()) }
    }
}

fn describe(check: &Check, report: &CheckReport) -> String {
    if let Some(((moves, _), path)) = report.emitted.as_ref().zip(check.emit.as_ref()) {
        return format!("Wrote {} moves to {}", grouped(*moves), printable(&path.display().to_string()));
    }
    let CheckReport { positions, placements, searches, differences, first, compared, command, .. } = report;
    let [positions, placements, searches, differences] =
        [positions, placements, searches, differences].map(|&n| grouped(n));
    let other = if check.trace.is_some() { "trace" } else { "reference" };
    let totals = match check.engine {
        None => format!(
            "Checked {placements} placements and {searches} searches in {positions} positions against the {other}: {differences} differ"
        ),
        Some(_) => format!(
            "Checked {placements} placements in {positions} positions of your engine{}\nCompared: {}",
            if first.is_some() { ", up to the first that differs" } else { ": 0 differ" },
            Vec::from_iter(compared.iter().copied()).join(", ")
        ),
    };
    match first.as_ref().zip(command.as_ref()) {
        Some((first, command)) => format!("{}\nRepeat with: {command}\n{totals}", show(check, first, other)),
        None => totals,
    }
}

fn show(check: &Check, difference: &Difference, other: &str) -> String {
    let Difference { place, what, before, ours, theirs, counterexample, .. } = difference;
    if let Some(counterexample) = counterexample {
        return show_counterexample(difference, counterexample);
    }
    let place = match &check.trace {
        Some(path) => format!("{}, line {place}", path.display()),
        None => format!("position {place}"),
    };
    let boards = [("before", Some(before)), ("engine", ours.as_ref()), (other, theirs.as_ref())];
    let picture = |(caption, rows): (&str, Option<_>)| {
        rows.map(|rows: &Vec<u16>| Picture { captions: vec![caption.to_owned()], rows, marks: Vec::new() })
    };
    let pictures: Vec<_> = boards.into_iter().filter_map(picture).collect();
    format!("{}\n{}", printable(&format!("First difference, at {place}: {what}")), side_by_side(&pictures))
}

/// Each side's move on the shrunk position, the board that it leaves, and its line of JSON.
fn show_counterexample(difference: &Difference, found: &Counterexample) -> String {
    let Difference { place, what, before, ours, theirs, .. } = difference;
    let letter = found.position["piece"].as_str().and_then(|piece| piece.chars().next()).unwrap_or('?');
    let picture = |captions: [&str; 2], rows, marks| Picture {
        captions: captions.map(str::to_owned).to_vec(),
        rows,
        marks,
    };
    let mut pictures = vec![picture(["", "position"], before, Vec::new())];
    for (side, step, after) in
        [("quadrop", &found.our_move, ours), ("your engine", &found.their_move, theirs)]
    {
        let Some(step) = step else { continue };
        // A wrong cell may lie off the board.
        let cells = step["cells"].as_array().into_iter().flatten();
        let marks = cells.filter_map(|cell| Some((serde_json::from_value(cell.clone()).ok()?, letter)));
        pictures.push(picture([side, "move"], before, marks.collect()));
        pictures.extend(after.iter().map(|rows| picture([side, "after"], rows, Vec::new())));
    }
    let cells: u32 = before.iter().map(|row| row.count_ones()).sum();
    let written = |step: &Option<Value>| step.as_ref().map_or("no such move".to_owned(), Value::to_string);
    let mut lines = vec![
        format!("First difference, at position {place}: {what}"),
        side_by_side(&pictures),
        format!("Position:    {}", found.position),
        format!("quadrop:     {}", written(&found.our_move)),
        format!("Your engine: {}", written(&found.their_move)),
    ];
    let pressed = |keys: &Vec<_>| Vec::from_iter(keys.iter().map(Key::to_string)).join(" ");
    lines.extend(found.keys.as_ref().map(|keys| format!("The keys for quadrop's move: {}", pressed(keys))));
    lines.push(
        match found.needs_earlier_positions {
            true => "Started afresh, your engine gets this position right, so its answers depend on more than the line \
                that it is sent".to_owned(),
            false => format!("The board was shrunk from {} filled cells to {cells}", found.shrunk_from),
        },
    );
    lines.extend(
        found
            .convention
            .iter()
            .map(|words| format!("A convention would explain your engine's answer: {words}")),
    );
    lines.join("\n")
}
