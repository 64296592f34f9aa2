//! `quadrop versus`.

use std::ffi::OsString;

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable, rounded};
use quadrop_jobs::settings::Side;
use quadrop_jobs::{Attempt, Match, MatchReport};

use super::Status;
use super::console::Console;
use super::flags::{Flags, hide};

/// Play a match in which two players send each other garbage
///
/// The rules are guideline, and games come in pairs that swap their pieces. An attacker or a bot sees 4 previews.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop versus attack patterns --games 20 --record match.rec\n  \
    quadrop versus attack bot=./my-bot --think 0.05\n  quadrop versus mine.txt attack --nodes 10k --sprt 0,50")]
#[command(mut_args(hide(&["bot", "pieces", "model"])))]
pub(super) struct Args {
    /// A model with any flags of its own after commas, as in attack,nodes=10k, or bot=COMMAND with any before it
    a: String,
    /// Its opponent, written in the same way
    b: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    games: Flags<Match>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { a, b, json, games: Flags(games) } = self;
        let sides = [a, b];
        let Attempt { done: report, error } =
            games.attempt(&sides.clone().map(Side::Text), &console.control())?;
        if json { console.print_serialized(&report) } else { console.print(describe(&report, &sides)) }?;
        error.map_or(Ok(console.status()), Err)
    }
}

/// Clap would read the value of `--sprt -20,20` as flags, so this joins the two words.
pub(super) fn join_bounds(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = Vec::new();
    for word in arguments {
        match (words.last_mut(), word.as_encoded_bytes()) {
            (Some(flag), [b'-', b'0'..=b'9' | b'.', ..]) if flag == "--sprt" => {
                flag.extend(["=".into(), word])
            }
            _ => words.push(word),
        }
    }
    words
}

fn describe(report: &MatchReport, sides: &[String; 2]) -> String {
    if report.games.is_empty() {
        return "Stopped before the first game was over".to_owned();
    }
    let mut lines = vec![report.conditions[0].deal.to_string()];
    for (side, letter) in ["A", "B"].into_iter().enumerate() {
        let forfeits = Some(report.forfeits()[side]).filter(|&count| count > 0);
        let figures = match report.attack_per_piece()[side] {
            attack if attack.is_nan() => "it placed no piece".to_owned(),
            attack => {
                format!("{attack:.3} attack a piece, {} pieces/s", rounded(report.pieces_per_second()[side]))
            }
        };
        lines.push(format!(
            "{letter}: {}\n   {} wins, {figures}{}",
            printable(&sides[side]),
            grouped(report.wins()[side]),
            forfeits.map_or(String::new(), |count| format!(", {count} forfeits"))
        ));
    }
    let ([a, b], [low, high]) = (report.wins(), report.ci95().map(|share| 100.0 * share));
    lines.push(format!(
        "{a} to {b}, with {} drawn: A's share is {:.1}% (95% interval {low:.1} to {high:.1})",
        report.draws(),
        100.0 * report.share()
    ));
    lines.extend(report.sprt.map(|sprt| {
        let answer = report
            .decision()
            .map_or("neither yet", |is_high| if is_high { "the higher" } else { "the lower" });
        format!("Of the leads {sprt} in Elo, the test accepts {answer}")
    }));
    lines.join("\n")
}
