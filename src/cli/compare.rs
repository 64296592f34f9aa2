//! `quadrop compare`.

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable, rounded};
use quadrop_jobs::settings::Side;
use quadrop_jobs::{Comparison, Survival, Verdict};
use serde_json::Value;

use super::console::Console;
use super::flags::{Flags, hide};
use super::table::table;
use super::{Status, estimate};

/// Rank players by how long they survive
///
/// Short games are played out, and long ones are estimated. The default budget is 5 seconds a player.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop compare mlp dt20 lee --preset greedy --height 8\n  \
    quadrop compare dt20,beam=full dt20,beam=4,2 --preset two-piece --height 6\n  \
    quadrop compare 'think=0.05,bot=./my-bot --depth 2' dt20 patterns")]
#[command(mut_args(hide(&["bot", "pieces", "model"])))]
pub(super) struct Args {
    /// Two or more. Each is a model with any flags of its own after commas, as in mlp,preview=0,beam=full, or
    /// bot=COMMAND with any before it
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
        let verdict = self.comparison.0.run_sides(&sides, &console.control())?;
        match (self.json, self.csv) {
            (true, _) => console.print_serialized(&verdict)?,
            (_, true) => console.print(csv(&verdict).trim_end())?,
            _ => console.print(describe(&verdict).join("\n"))?,
        }
        Ok(console.status())
    }
}

fn describe(verdict: &Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    if let [a, b] = &verdict.sides[..] {
        for ((letter, side), (_, conditions)) in [("A", a), ("B", b)].into_iter().zip(&verdict.players) {
            let figures = match side {
                Survival::Played(summary) => estimate::describe_games(summary),
                Survival::Estimated(estimate) => estimate::describe(estimate),
            };
            lines.push(format!("{letter}: {conditions}\n   {figures}"));
        }
        lines.push(ranking(verdict));
        lines.push(conclusion(verdict, a, b));
    } else {
        let deals: Vec<_> = verdict.players.iter().map(|player| player.1.deal.to_string()).collect();
        lines.extend(deals.first().filter(|&first| deals.iter().all(|deal| deal == first)).cloned());
        lines.push(ranking(verdict));
        let open = (0..deals.len()).filter(|&place| verdict.beats_next(place) == Some(false));
        let open: Vec<_> = open.map(|place| format!("{} and {}", place + 1, place + 2)).collect();
        lines.push(match open.is_empty() {
            true => "Each survives longer than the next, with 95% confidence".to_owned(),
            false => format!("Too close to call: ranks {}", open.join(", ")),
        });
    }
    lines.extend(verdict.command.iter().map(|command| format!("Repeat with: {command}")));
    lines
}

fn ranking(verdict: &Verdict) -> String {
    let mut rows = Vec::new();
    for (rank, &index) in (1..).zip(&verdict.ranking) {
        let side = &verdict.sides[index];
        let (mean, [low, high]) = (side.mean_lines(), side.ci95());
        let mean = match mean.is_finite() {
            true => rounded(mean),
            false if side.is_measured() => "no loss".to_owned(),
            false => "unknown".to_owned(),
        };
        let interval = match high.is_finite() {
            true => format!("{} to {}", rounded(low), rounded(high)),
            false => format!("{} or more", rounded(low)),
        };
        let mut method = side.method().to_owned();
        if !side.has_converged() {
            method += ", not converged";
        }
        if side.forfeits() > 0 {
            method += &format!(", {} forfeited", grouped(side.forfeits()));
        }
        rows.push([format!("{rank}"), mean, interval, method, verdict.players[index].0.clone()]);
    }
    table(&[">Rank", ">Mean lines", "95% interval", "Method", "Player"], rows)
}

fn conclusion(verdict: &Verdict, a: &Survival, b: &Survival) -> String {
    let has_converged = a.has_converged() && b.has_converged();
    let winner = match (a.beats(b), b.beats(a)) {
        (true, _) => "A survives longer",
        (_, true) => "B survives longer",
        _ if has_converged => "Too close to call",
        _ => "Too early to call",
    };
    let Some((ratio, [low, high])) = verdict.ratio else {
        return format!("{winner}. There is no ratio until both players have lost and cleared a line");
    };
    let [ratio, low, high] =
        [ratio, low, high].map(|x| if x > 0.0 && x < 0.1 { format!("{x:.2e}") } else { rounded(x) });
    match has_converged {
        true => format!("{winner}: A / B = {ratio} (95% interval {low} to {high}), {}", verdict.method()),
        false => format!("{winner}: A / B is roughly {ratio}, not converged"),
    }
}

fn csv(verdict: &Verdict) -> String {
    const COLUMNS: [(&str, &str); 15] = [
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
    ];
    let row = |row: Value| COLUMNS.map(|column| cell(row.pointer(column.1).unwrap_or(&Value::Null)));
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [COLUMNS.map(|column| column.0.to_owned())].into_iter().chain(verdict.rows().map(row)) {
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
