//! `quadrop play`.

use quadrop_base::Error;
use quadrop_base::error::Result;
use quadrop_base::text::{grouped, rounded};
use quadrop_game::End;
use quadrop_jobs::{Attempt, Batch, BatchReport, Summary};

use super::Status;
use super::console::{Console, note};
use super::flags::Flags;

/// Play games with no display, and summarise them
///
/// Ctrl-C or SIGTERM saves and reports what has been played.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop play\n  quadrop play --model dt10 --preset greedy --height 10 --games 1000\n  \
    quadrop play --seconds 60 --record night.rec --checkpoint night.json\n  quadrop play --checkpoint night.json"
)]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print each game as a line of JSON when it ends, and nothing else
    #[arg(long, conflicts_with = "json")]
    jsonl: bool,
    #[command(flatten)]
    batch: Flags<Batch>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { json, jsonl, batch: Flags(batch) } = self;
        let Attempt { done: report, error } = batch.start(None, &console.control(), &mut |game| {
            if jsonl { console.print_meanwhile(&game) } else { Ok(()) }
        })?;
        console.end_progress();
        // A file that could not be saved takes nothing from what was played.
        let has_news = matches!(error, None | Some(Error::Io { .. }))
            || report.summary.losses + report.summary.capped > 0;
        let printed = match (has_news && !jsonl, json) {
            (false, _) => Ok(()),
            (true, true) => console.print_serialized(&report),
            (true, false) => {
                console.print(format_args!("{}\n{}", report.conditions, describe(&report).join("\n")))
            }
        };
        error.map_or(printed, Err)?;
        if !report.finished {
            let cause =
                if console.status() == Status::Interrupted { "interrupted" } else { "stopped on time" };
            note(match batch.checkpoint {
                Some(_) => format!("{cause}; run the same command to resume"),
                None => format!("{cause}; --checkpoint would let it resume"),
            });
        }
        Ok(console.status())
    }
}

fn describe(batch: &BatchReport) -> Vec<String> {
    let Summary { games, pieces, lines, losses, capped, .. } = batch.summary;
    let totals = format!("{} pieces, {} lines", grouped(pieces), grouped(lines));
    let highest = batch.stack_heights.iter().rposition(|&count| count > 0).unwrap_or(0);
    let mut report = match &batch.games[..] {
        [game] => {
            let end = match game.end {
                End::TopOut => "topped out",
                End::NoMove => "lost with no legal move",
                End::Forfeit => "lost by forfeit",
                End::Cap => "reached the cap without a loss",
                _ => "unfinished",
            };
            vec![format!("{}{totals}, score {}: {end}", game.board, grouped(game.score))]
        }
        _ => {
            let [games, losses, capped, open] = [games, losses, capped, games - losses - capped].map(grouped);
            let open = if open == "0" { String::new() } else { format!(", {open} unfinished") };
            vec![format!("{games} games: {losses} lost, {capped} reached the cap{open}; {totals}")]
        }
    };
    if games != 1 || losses == 0 {
        report.push(describe_survival(&batch.summary));
    }
    if batch.summary.forfeits > 0 {
        report.push(format!(
            "Forfeits: {}, where the player had a legal move and gave none",
            batch.summary.forfeits
        ));
    }
    if games > 1 {
        report.push(format!("Score per game: {}", rounded(batch.summary.mean_score)));
    }
    report.push(match batch.summary.clears.map(|clears| clears.map(grouped)) {
        Some([singles, doubles, triples, tetrises]) => {
            format!("Clears: {singles} single, {doubles} double, {triples} triple, {tetrises} tetris")
        }
        None => "Clears: unknown, since the checkpoint is from before they were counted".to_owned(),
    });
    if let Some(each) = batch.attack_per_piece {
        report.push(format!("Attack: {}, or {each:.3} a piece", grouped(batch.summary.attack)));
    } else if lines > 0 {
        report.push(format!("Points a line: {:.1}", batch.summary.mean_score / batch.summary.mean_lines));
    }
    let [pieces, evaluations] =
        [pieces, batch.evaluations].map(|count| rounded(count as f64 / batch.seconds));
    report.push(format!("Highest stack: {highest} rows"));
    if let Some(share) = batch.chance_share.filter(|&share| share > 0.0) {
        report.push(format!("Averaged over an unknown piece on {:.1}% of moves", 100.0 * share));
    }
    report.push(format!("{:.2} s: {pieces} pieces/s, {evaluations} evaluations/s", batch.seconds));
    report
}

pub(super) fn describe_survival(summary: &Summary) -> String {
    let [low, high] = summary.ci95.map(figure);
    let Some(lines) = summary.lines_per_loss else {
        let reason = if summary.losses == 0 {
            "no game was lost"
        } else {
            "the games were stopped too soon to tell more"
        };
        return format!("Lines per loss: more than {low} (95% confidence; {reason})");
    };
    let name = if summary.losses == summary.games { "Mean lines, played out" } else { "Lines per loss" };
    format!("{name}: {} (95% interval {low} to {high})", figure(lines))
}

/// As [`rounded`], but a small figure does not read as zero.
pub(super) fn figure(figure: f64) -> String {
    if figure > 0.0 && figure < 0.1 { format!("{figure:.1e}") } else { rounded(figure) }
}
