//! `quadrop play`.

use std::path::PathBuf;
use std::time::Instant;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Status;
use super::console::{Console, Progress, note};
use super::flags::PlayerFlags;
use super::numbers::count;
use crate::error::{Result, ensure, quote};
use crate::files;
use crate::formats::checkpoint::BatchState;
use crate::formats::plot;
use crate::game::{End, Limit, Outcome, Randomizer};
use crate::run::{Batch, Event, Summary};
use crate::text::{grouped, rounded};

/// Play games with no display, and summarise them
///
/// Ctrl-C or SIGTERM saves and reports what has been played.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop play\n  quadrop play --model dt10 --preset greedy --height 10 --games 1000"
)]
pub(super) struct Args {
    /// How many games
    #[arg(long, value_name = "N", default_value = "1", value_parser = count)]
    games: u64,
    /// Play only this game of the seed, counting from 0
    #[arg(long, value_name = "K", value_parser = count, conflicts_with = "games")]
    game: Option<u64>,
    /// Stop each game after this many pieces; 0 lifts the cap [default: 1M]
    #[arg(long, value_name = "N", value_parser = count)]
    max_pieces: Option<u64>,
    /// Record every move
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Save the run here as it goes, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Draw the distributions of game length and stack height, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print each game as a line of JSON when it ends, and nothing else
    #[arg(long, conflicts_with = "json")]
    jsonl: bool,
    #[command(flatten)]
    player: PlayerFlags,
}

#[derive(Serialize)]
struct GameJson<'a> {
    game: u64,
    seed: u64,
    #[serde(flatten)]
    outcome: &'a Outcome,
}

impl<'a> GameJson<'a> {
    fn new(batch: &Batch, game: u64, outcome: &'a Outcome) -> Self {
        let offset = if batch.setup.randomizer == Randomizer::Java { game } else { 0 };
        Self { game, seed: batch.setup.seed.0.wrapping_add(offset), outcome }
    }
}

/// The games are written one at a time, since a batch can hold millions.
#[derive(Serialize)]
struct BatchJson<'a> {
    #[serde(serialize_with = "each_game")]
    games: (&'a Batch, &'a [Outcome]),
    #[serde(flatten)]
    summary: Value,
    #[serde(flatten)]
    settings: Value,
}

fn each_game<S: Serializer>(
    &(batch, games): &(&Batch, &[Outcome]),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer
        .collect_seq((0..).zip(games).map(|(i, outcome)| GameJson::new(batch, batch.first_game + i, outcome)))
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        ensure!(
            self.player.pieces.is_none() || self.games == 1,
            "--pieces gives one game, and --games asks for more"
        );
        self.player.refuse_to_overwrite_inputs([&self.record, &self.checkpoint, &self.plot])?;
        files::check_outputs(
            &[&self.record, &self.checkpoint, &self.plot].into_iter().flatten().collect::<Vec<_>>(),
        )?;
        if let Some(end) = self
            .plot
            .as_ref()
            .and_then(|path| path.extension())
            .filter(|end| !end.eq_ignore_ascii_case("svg"))
        {
            note(format_args!("warning: --plot writes SVG, not {}", quote(&end.to_string_lossy())));
        }
        let cap = self.max_pieces.unwrap_or(if self.player.is_java() { 10_000 } else { 1_000_000 });
        let mut batch = Batch {
            setup: self.player.setup()?,
            first_game: self.game.unwrap_or(0),
            games: self.games,
            limit: if cap == 0 { Limit::NONE } else { Limit::pieces(cap) },
            checkpoint: self.checkpoint.clone(),
            record: self.record.clone(),
        };
        if self.player.leaves_the_model_to_the_default() {
            batch.keep_former_default()?;
        }
        let stop = console.catch_signals();
        let standing = self.player.machine.install(|| {
            if let Some(cluster) = console.cluster() {
                return batch.run_on(cluster);
            }
            let (progress, mut shown) = (Progress::new(), Instant::now());
            batch.run(&stop, &mut |event| match event {
                Event::Ended(number, outcome) if self.jsonl => {
                    progress.aside(|| console.print_serialized(&GameJson::new(&batch, number, outcome)))
                }
                Event::Progress { ended, pieces } if shown.elapsed().as_millis() >= 100 => {
                    shown = Instant::now();
                    let of_cap = pieces as f64 / batch.limit.pieces as f64;
                    progress.set(of_cap.max(ended as f64) / batch.games as f64);
                    progress.describe(|| {
                        format!("{} pieces, {ended} of {} games over", grouped(pieces), batch.games)
                    });
                    Ok(())
                }
                _ => Ok(()),
            })
        })?;

        if let Some(path) = &self.plot {
            let games: Vec<_> = standing.games.iter().map(|game| (game.lines, game.end.is_loss())).collect();
            files::write(
                path,
                plot::distributions(&batch.setup.to_string(), &games, &standing.stack_heights)?.as_bytes(),
            )?;
        }
        let summary = Summary::of(&standing.games);
        if self.json {
            let (games, settings) = ((&batch, &standing.games[..]), batch.setup.to_json());
            console.print_serialized(&BatchJson {
                games,
                summary: summary_json(&summary, &standing, cap),
                settings,
            })?;
        } else if !self.jsonl {
            console.print(&batch.setup)?;
            describe(&summary, &standing).into_iter().try_for_each(|line| console.print(line))?;
        }
        if stop.is_requested() {
            let advice = if self.checkpoint.is_some() {
                "run the same command to resume"
            } else {
                "--checkpoint would let it resume"
            };
            note(format_args!("interrupted; {advice}"));
        }
        Ok(console.status())
    }
}

fn summary_json(summary: &Summary, standing: &BatchState, cap: u64) -> Value {
    json!({
        "pieces": summary.pieces,
        "lines": summary.lines,
        "mean_lines": summary.mean_lines(),
        "losses": summary.losses,
        "capped": summary.capped,
        "unfinished": summary.games - summary.losses - summary.capped,
        "lines_per_loss": summary.lines_per_loss.map(|(lines, _)| lines),
        "ci95": [Some(summary.lower_bound()), summary.lines_per_loss.map(|(_, [_, high])| high)],
        "lower_bound": summary.lower_bound(),
        "stack_heights": standing.stack_heights,
        "seconds": standing.seconds,
        "pieces_per_second": summary.pieces as f64 / standing.seconds,
        "evaluations": standing.evaluations,
        "evaluations_per_second": standing.evaluations as f64 / standing.seconds,
        "chance_share": standing.chance.share(),
        "max_pieces": cap,
    })
}

fn describe(summary: &Summary, standing: &BatchState) -> Vec<String> {
    let Summary { games, pieces, lines, losses, capped, .. } = *summary;
    let totals = format!("{} pieces, {} lines", grouped(pieces), grouped(lines));
    let highest = standing.stack_heights.iter().rposition(|&count| count > 0).unwrap_or(0);
    let mut report = match &standing.games[..] {
        [game] => {
            let end = match game.end {
                End::TopOut => "topped out",
                End::NoMove => "lost with no legal move",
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
        report.push(describe_survival(summary));
    }
    let [pieces, evaluations] =
        [pieces, standing.evaluations].map(|count| rounded(count as f64 / standing.seconds));
    report.push(format!("Highest stack: {highest} rows"));
    if let Some(share) = standing.chance.share().filter(|&share| share > 0.0) {
        report.push(format!("Averaged over an unknown piece on {:.1}% of moves", 100.0 * share));
    }
    report.push(format!("{:.2} s: {pieces} pieces/s, {evaluations} evaluations/s", standing.seconds));
    report
}

pub(super) fn describe_survival(summary: &Summary) -> String {
    let Some((lines, interval)) = summary.lines_per_loss else {
        return format!(
            "Lines per loss: more than {} (95% confidence; no game was lost)",
            rounded(summary.lower_bound())
        );
    };
    let name = if summary.losses == summary.games { "Mean lines, played out" } else { "Lines per loss" };
    format!("{name}: {} (95% interval {} to {})", rounded(lines), rounded(interval[0]), rounded(interval[1]))
}
