//! `quadrop 2048 play`.

use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_base::keywords::Word;
use quadrop_base::keywords::numbers::{count, size};
use quadrop_base::text::{grouped, rounded};
use quadrop_twenty48::settings::{Play2048Report, Play2048Settings};
use quadrop_twenty48::{BatchReport, Board, FourChance, Game};

use super::TileFlags;
use crate::cli::Status;
use crate::cli::console::{Console, note};
use crate::cli::flags::{MachineFlags, positive};

/// Play games of 2048 and summarise them, or watch one
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop 2048 play --games 1000\n  quadrop 2048 play --model heuristic --watch"
)]
pub(in crate::cli) struct Args {
    /// dqn, heuristic, random, or a file from `quadrop 2048 train` [default: dqn]
    #[arg(long, value_name = "NAME|FILE")]
    model: Option<String>,
    /// New tiles that expectimax looks past, up to 4; 0 is no search [default: 3 for heuristic, or else 0]
    #[arg(long, value_name = "N", value_parser = size)]
    depth: Option<usize>,
    /// How many games [default: 1]
    #[arg(long, value_name = "N", value_parser = count)]
    games: Option<u64>,
    /// Play only this game of the seed, counting from 0
    #[arg(long, value_name = "K", value_parser = count, conflicts_with = "games")]
    game: Option<u64>,
    #[command(flatten)]
    tiles: TileFlags,
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = Seed::parse, allow_negative_numbers = true)]
    seed: Option<Seed>,
    /// Show one game in the terminal
    #[arg(long, conflicts_with_all = ["games", "json"])]
    watch: bool,
    /// Moves a second at the start of --watch [default: 8]
    #[arg(long, value_name = "X", value_parser = positive, requires = "watch")]
    speed: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self {
            model,
            depth,
            games,
            game,
            tiles: TileFlags { four_chance },
            seed,
            watch,
            speed,
            json,
            machine,
        } = self;
        let settings =
            Play2048Settings { model, depth, games, game, four_chance, seed, machine: machine.into() };
        let four_chance = four_chance.unwrap_or_default();
        if watch {
            let (bot, seed) = (settings.bot()?, seed.unwrap_or_default());
            let title = title(bot.model.name(), bot.depth.into(), four_chance, seed);
            let game = Game::with_four_chance(seed, game.unwrap_or(0), four_chance);
            return super::watch::run(console, title, bot, game, speed.unwrap_or(8.0));
        }
        let report = settings.run(&console.control())?;
        if json {
            console.print_serialized(&report)?;
        } else {
            let Play2048Report { batch, model, depth, seed, .. } = report;
            console.print(format_args!(
                "{}\n{}",
                title(&model, depth, four_chance, seed),
                describe(&batch)
            ))?;
        }
        if console.status() == Status::Interrupted {
            note("interrupted; only the games that ended are counted, and they tend to be the shorter ones");
        }
        Ok(console.status())
    }
}

fn title(model: &str, depth: usize, four_chance: FourChance, seed: Seed) -> String {
    format!("{}, seed {}", super::title(model, depth, four_chance), seed.0)
}

pub(super) fn describe_game(board: Board, score: u64, moves: u64) -> String {
    format!("{board}Score {} after {} moves", grouped(score), grouped(moves))
}

fn describe(report: &BatchReport) -> String {
    let speed = format!("{:.2} s: {} moves/s", report.seconds, rounded(report.moves_per_second));
    let (Some(score), Some(moves), Some(ci95)) = (report.mean_score, report.mean_moves, report.ci95) else {
        return report.games.first().map_or("No game ended".to_owned(), |game| {
            format!("{}\n{speed}", describe_game(game.board, game.score, game.moves))
        });
    };
    let certain = report.games.iter().map(|game| game.max_tile).min().unwrap_or(0);
    let tiles = report.reached.range(certain..).take_while(|tile| *tile.1 > 0.0);
    let tiles: String =
        tiles.map(|(tile, share)| format!("{tile:>6} in {:>5.1}% of games\n", 100.0 * share)).collect();
    let ([low, high], games) = (ci95.map(rounded), grouped(report.games.len() as u64));
    format!(
        "{games} games, {} moves each\nMean score: {} (95% interval {low} to {high})\n{tiles}{speed}",
        rounded(moves),
        rounded(score),
    )
}
