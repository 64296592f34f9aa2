//! `quadrop 2048 play`.

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, rounded};
use quadrop_twenty48::{Batch, BatchReport, Board};

use crate::cli::Status;
use crate::cli::console::{Console, note};
use crate::cli::flags::{Flags, positive};

/// Play games of 2048 and summarise them, or watch one
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop 2048 play --games 1000\n  quadrop 2048 play --model heuristic --watch"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    batch: Flags<Batch>,
    /// Show one game in the terminal
    #[arg(long, conflicts_with_all = ["games", "json"])]
    watch: bool,
    /// Moves a second at the start of --watch [default: 8]
    #[arg(long, value_name = "X", value_parser = positive, requires = "watch")]
    speed: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { batch: Flags(batch), watch, speed, json } = self;
        let title = |model: &str, depth| {
            let player = super::title(model, depth, batch.four_chance.unwrap_or_default());
            format!("{player}, seed {}", batch.seed.unwrap_or_default().0)
        };
        if watch {
            let (bot, game) = (batch.bot()?, batch.start(batch.game.unwrap_or(0)));
            return super::watch::run(
                console,
                title(bot.model.name(), bot.depth.into()),
                bot,
                game,
                speed.unwrap_or(8.0),
            );
        }
        let report = batch.run_bot(&console.control())?;
        let title = title(report.model.as_deref().unwrap_or_default(), report.depth.unwrap_or_default());
        if json {
            console.print_serialized(&report)
        } else {
            console.print(format_args!("{title}\n{}", describe(&report)))
        }?;
        if console.status() == Status::Interrupted {
            note("interrupted; only the games that ended are counted, and they tend to be the shorter ones");
        }
        Ok(console.status())
    }
}

pub(super) fn describe_game(board: Board, score: u64, moves: u64) -> String {
    format!("{board}Score {} after {} moves", grouped(score), grouped(moves))
}

fn describe(report: &BatchReport) -> String {
    let speed = format!("{:.2} s: {} moves/s", report.seconds, rounded(report.moves_per_second));
    let (Some(score), Some(moves), 2..) = (report.mean_score, report.mean_moves, report.games.len()) else {
        return report.games.first().map_or("No game ended".to_owned(), |game| {
            format!("{}\n{speed}", describe_game(game.board, game.score, game.moves))
        });
    };
    let certain = report.games.iter().map(|game| game.max_tile).min().unwrap_or(0);
    let tiles = report.reached.range(certain..).take_while(|tile| *tile.1 > 0.0);
    let tiles: String =
        tiles.map(|(tile, share)| format!("{tile:>6} in {:>5.1}% of games\n", 100.0 * share)).collect();
    let interval =
        report.ci95.map(|[low, high]| format!(" (95% interval {} to {})", rounded(low), rounded(high)));
    let (interval, games) = (interval.unwrap_or_default(), grouped(report.games.len() as u64));
    format!(
        "{games} games, {} moves each\nMean score: {}{interval}\n{tiles}{speed}",
        rounded(moves),
        rounded(score),
    )
}
