//! `quadrop versus`.

use std::ffi::OsString;

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable, rounded};
use quadrop_jobs::settings::Side;
use quadrop_jobs::{Attempt, Match, MatchReport, RoundRobin, Standing};

use super::Status;
use super::console::Console;
use super::flags::{Flags, hide};
use super::table::table;

/// Play a match in which two players send each other garbage
///
/// The rules are guideline or tetrio, and games come in pairs that swap their pieces. An attacker or a bot sees 4
/// previews, or 5 under tetrio rules. Three sides or more play a round robin, and are ranked by Elo.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop versus attack patterns --games 20 --record match.rec\n  \
    quadrop versus attack bot=./my-bot --think 0.05\n  quadrop versus mine.txt attack --nodes 10k --sprt 0,50\n  \
    quadrop versus attack attack,pps=3 patterns --rules tetrio")]
#[command(mut_arg("rules", |arg| arg.help("guideline or tetrio [default: guideline]")))]
#[command(mut_args(hide(&["bot", "pieces", "model"])))]
pub(super) struct Args {
    /// A model with any flags of its own after commas, as in attack,nodes=10k, or bot=COMMAND with any before it
    a: String,
    /// Its opponent, written in the same way
    b: String,
    /// More sides, for a round robin
    more: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    games: Flags<Match>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { a, b, more, json, games: Flags(games) } = self;
        let sides = [a, b];
        if !more.is_empty() {
            let sides = Vec::from_iter(sides.into_iter().chain(more).map(Side::Text));
            let Attempt { done, error } = games.round_robin(&sides, &console.control())?;
            if json { console.print_serialized(&done) } else { console.print(standings(&done)) }?;
            return error.map_or(Ok(console.status()), Err);
        }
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

fn standings(RoundRobin { ranking, pairs, names, .. }: &RoundRobin) -> String {
    let mut lines = vec![pairs[0].1.conditions[0].deal.to_string()];
    for ([a, b], report) in pairs {
        let ([won, lost], [a, b]) = (report.wins(), [a, b].map(|&side| printable(&names[side])));
        lines.push(format!("{a} against {b}: {won} to {lost}, with {} drawn", report.draws()));
    }
    let row = |(rank, Standing { player, share, elo, ci95, .. }): (usize, &Standing)| {
        let interval = match *ci95 {
            [low, f64::INFINITY] => format!("above {low:+.0}"),
            [f64::NEG_INFINITY, high] => format!("below {high:+.0}"),
            [low, high] => format!("{low:+.0} to {high:+.0}"),
        };
        [rank.to_string(), format!("{elo:+.0}"), interval, format!("{:.1}%", 100.0 * share), player.clone()]
    };
    lines.push(match ranking.is_empty() {
        true => "Stopped before every match was over, so there is no ranking".to_owned(),
        false => table(&[">Rank", ">Elo", "95% interval", ">Share", "Player"], (1..).zip(ranking).map(row)),
    });
    lines.join("\n")
}
