//! `quadrop compare`.

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable};
use quadrop_jobs::settings::Side;
use quadrop_jobs::{Attempt, Comparison, ComparisonReport, Estimate};
use serde_json::Value;

use super::console::Console;
use super::flags::{Flags, hide};
use super::play::figure;
use super::table::table;
use super::{Status, estimate};

/// Rank players by how long they survive
///
/// Short games are played out, and long ones are estimated. With no budget it works until every
/// figure has converged. A run that ends before that, as at Ctrl-C, gives lower bounds and no ranks.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop compare mlp dt20 lee --preset greedy --height 8\n  \
    quadrop compare 'dt20,preview=0|1,chance=0|1' --height 6 --plot grid.svg\n  \
    quadrop compare 'think=0.05,bot=./my-bot --depth 2' dt20 --height 6 --seconds 60")]
#[command(mut_args(hide(&["bot", "pieces", "model"])))]
pub(super) struct Args {
    /// Two or more. Each is a model with any flags of its own after commas, as in mlp,preview=0,beam=full, or
    /// bot=COMMAND with any before it. Values between bars, as in preview=0|1, give a player for each
    #[arg(value_name = "PLAYER", required = true)]
    sides: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print the ranking as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    comparison: Flags<Comparison>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let sides: Vec<_> = self.sides.into_iter().map(Side::Text).collect();
        let Attempt { done: report, error } = self.comparison.0.attempt(&sides, &console.control())?;
        let printed = match (self.json, self.csv) {
            (true, _) => console.print_serialized(&report),
            (_, true) => console.print(csv(&report).trim_end()),
            _ => console.print(describe(&report).join("\n")),
        };
        error.map_or(printed, Err).map(|()| console.status())
    }
}

fn describe(report: &ComparisonReport) -> Vec<String> {
    let mut lines = Vec::new();
    if let [a, b] = &report.sides[..] {
        for (letter, side) in [("A", a), ("B", b)] {
            lines.push(format!("{letter}: {}\n   {}", side.plan.conditions, estimate::describe(side)));
        }
        lines.extend([ranking(report), conclusion(report, a, b)]);
    } else {
        lines.extend(report.shared_games().into_iter().chain([ranking(report)]));
        let open = (0..report.sides.len()).filter(|&place| report.beats_next(place) == Some(false));
        let open: Vec<_> = open.map(|place| format!("{} and {}", place + 1, place + 2)).collect();
        lines.push(match open.is_empty() {
            true => "Each survives longer than the next, with 95% confidence".to_owned(),
            false if report.sides.iter().any(|side| side.doubt.is_some()) => {
                "Too early to rank them all".to_owned()
            }
            false => format!("Too close to call: ranks {}", open.join(", ")),
        });
    }
    lines.extend(report.command.iter().map(|command| format!("Repeat with: {command}")));
    lines
}

fn ranking(report: &ComparisonReport) -> String {
    let row = |(place, &index): (usize, &usize)| {
        let side = &report.sides[index];
        let ([low, high], mut method) = (side.ci95.map(figure), side.method().to_owned());
        let (mean, interval) = match side.doubt {
            None => (figure(side.mean_lines), format!("{low} to {high}")),
            Some(_) => {
                method += ", not converged";
                ("-".to_owned(), format!("{low} or more"))
            }
        };
        if side.forfeits > 0 {
            method += &format!(", {} forfeited", grouped(side.forfeits));
        }
        let [rank, speed] =
            [report.rank(place).map(|rank| rank.to_string()), side.pieces_per_second.map(figure)]
                .map(|cell| cell.unwrap_or("-".to_owned()));
        [rank, mean, interval, method, speed, report.names[index].clone()]
    };
    let headings = [">Rank", ">Mean lines", "95% interval", "Method", ">Pieces/s", "Player"];
    table(&headings, report.ranking.iter().enumerate().map(row))
}

fn conclusion(report: &ComparisonReport, a: &Estimate, b: &Estimate) -> String {
    let has_converged = a.doubt.or(b.doubt).is_none();
    let winner = match (a.beats(b), b.beats(a)) {
        (true, _) => "A survives longer",
        (_, true) => "B survives longer",
        _ if has_converged => "Too close to call",
        _ => "Too early to call",
    };
    match report.ratio.map(|(ratio, [low, high])| [ratio, low, high].map(figure)) {
        Some([ratio, low, high]) => {
            format!("{winner}: A / B = {ratio} (95% interval {low} to {high}), {}", report.method())
        }
        None if has_converged => format!("{winner}. There is no ratio, since B cleared no line"),
        None => format!("{winner}. There is no ratio until both have converged"),
    }
}

fn csv(report: &ComparisonReport) -> String {
    const COLUMNS: [(&str, &str); 16] = [
        ("rank", "/rank"),
        ("player", "/player"),
        ("mean_lines", "/mean_lines"),
        ("ci95_low", "/ci95/0"),
        ("ci95_high", "/ci95/1"),
        ("lower_bound", "/lower_bound"),
        ("method", "/method"),
        ("converged", "/converged"),
        ("beats_next", "/beats_next"),
        ("pieces", "/pieces"),
        ("forfeits", "/forfeits"),
        ("rules", "/settings/rules"),
        ("height", "/settings/height"),
        ("randomizer", "/settings/randomizer"),
        ("seed", "/settings/seed"),
        ("pieces_per_second", "/pieces_per_second"),
    ];
    let row = |row: Value| COLUMNS.map(|column| cell(row.pointer(column.1).unwrap_or(&Value::Null)));
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [COLUMNS.map(|column| column.0.to_owned())].into_iter().chain(report.rows().map(row)) {
        writer.write_record(row).expect("the rows are of one length");
    }
    String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("the cells are text")
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => {
            // A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first.
            let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            format!("{guard}{}", printable(text))
        }
        other => other.to_string(),
    }
}
