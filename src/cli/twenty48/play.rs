//! `quadrop 2048 play`.

use std::time::Instant;

use serde_json::{Map, Value, json};

use crate::cli::Status;
use crate::cli::console::{Console, Progress, note};
use crate::cli::flags::MachineFlags;
use crate::error::{Result, invalid};
use crate::game::Seed;
use crate::keywords::numbers::{count, positive, seed};
use crate::text::{grouped, printable, rounded};
use crate::twenty48::{Batch, Game, Model, Player, Summary};

/// Play games of 2048 and summarise them, or watch one
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop 2048 play --games 1000\n  quadrop 2048 play --model heuristic --watch"
)]
pub(in crate::cli) struct Args {
    /// dqn, heuristic, random, or a file from `quadrop 2048 train`
    #[arg(long, value_name = "NAME|FILE", default_value = "dqn")]
    model: String,
    /// New tiles that expectimax looks past, up to 4; 0 is no search [default: 3 for heuristic, or else 0]
    #[arg(long, value_name = "N", value_parser = count)]
    depth: Option<u64>,
    /// How many games
    #[arg(long, value_name = "N", default_value = "1", value_parser = count)]
    games: u64,
    /// Play only this game of the seed, counting from 0
    #[arg(long, value_name = "K", value_parser = count, conflicts_with = "games")]
    game: Option<u64>,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value = "0", value_parser = seed, allow_negative_numbers = true)]
    seed: u64,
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
        let (backend, first) = (self.machine.backend.unwrap_or_default(), self.game.unwrap_or(0));
        let player = Player::new(Model::find(&self.model)?, self.depth, backend)?;
        let title = format!("{} (depth {}), seed {}", printable(&player.model.name), player.depth, self.seed);
        if self.watch {
            let game = Game::new(Seed(self.seed), first);
            return super::watch::run(console, title, player, game, self.speed.unwrap_or(8.0));
        }
        let end =
            first.checked_add(self.games).ok_or_else(|| invalid!("--game must be below {}", u64::MAX))?;
        let (batch, stop, start) =
            (Batch { player, seed: Seed(self.seed) }, console.catch_signals(), Instant::now());
        let games = self.machine.install(|| {
            let progress = Progress::new();
            batch.run(first..end, &stop, &|share| progress.set(share))
        })?;
        let (summary, seconds) = (Summary::of(&games), start.elapsed().as_secs_f64());
        if self.json {
            let Player { model, depth, .. } = &batch.player;
            let settings =
                json!({"model": model.name, "depth": depth, "seed": self.seed, "backend": backend.name()});
            console.print_json([to_json(&games, &summary, seconds), settings])?;
        } else {
            console.print(format_args!("{title}\n{}", describe(&games, &summary, seconds)))?;
        }
        if stop.is_requested() {
            note("interrupted; only the games that ended are counted, and they tend to be the shorter ones");
        }
        Ok(console.status())
    }
}

fn to_json(games: &[(u64, Game)], summary: &Summary, seconds: f64) -> Value {
    let each = |(number, Game { board, score, moves, .. }): &(u64, Game)| json!({"game": number, "score": score, "moves": moves, "max_tile": 1 << board.highest(), "board": board.tiles()});
    let mean = |mean: f64| Some(mean).filter(|_| !games.is_empty());
    let reached: Map<_, _> =
        summary.reached.iter().map(|&(tile, share)| (tile.to_string(), share.into())).collect();
    json!({
        "games": games.iter().map(each).collect::<Vec<_>>(),
        "mean_score": mean(summary.mean_score),
        "ci95": summary.ci95,
        "moves": summary.moves,
        "mean_moves": mean(summary.moves as f64 / games.len() as f64),
        "reached": reached,
        "seconds": seconds,
        "moves_per_second": summary.moves as f64 / seconds,
    })
}

pub(super) fn describe_game(game: &Game) -> String {
    format!("{}Score {} after {} moves", game.board, grouped(game.score), grouped(game.moves))
}

fn describe(games: &[(u64, Game)], summary: &Summary, seconds: f64) -> String {
    let speed = format!("{seconds:.2} s: {} moves/s", rounded(summary.moves as f64 / seconds));
    let Some([low, high]) = summary.ci95.map(|interval| interval.map(rounded)) else {
        return games
            .first()
            .map_or("No game ended".to_owned(), |game| format!("{}\n{speed}", describe_game(&game.1)));
    };
    let certain = summary.reached.iter().rposition(|tile| tile.1 == 1.0).unwrap_or(0);
    let tiles = summary.reached[certain..].iter().take_while(|tile| tile.1 > 0.0);
    let tiles: String =
        tiles.map(|(tile, share)| format!("{tile:>6} in {:>5.1}% of games\n", 100.0 * share)).collect();
    format!(
        "{} games, {} moves each\nMean score: {} (95% interval {low} to {high})\n{tiles}{speed}",
        grouped(games.len() as u64),
        rounded(summary.moves as f64 / games.len() as f64),
        rounded(summary.mean_score),
    )
}
