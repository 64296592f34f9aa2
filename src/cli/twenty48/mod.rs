//! `quadrop 2048`.

mod analyze;
mod play;
mod watch;

use clap::Subcommand;
use quadrop_base::error::Result;
use quadrop_base::text::printable;
use quadrop_twenty48::FourChance;

use super::Status;
use super::console::Console;

/// Play 2048, rank the slides of a board, or train a player
#[derive(Subcommand)]
#[command(after_help = "Example:\n  quadrop 2048 play --model heuristic --games 10")]
pub(super) enum Command {
    Play(play::Args),
    Analyze(analyze::Args),
    #[command(subcommand)]
    Train(super::train::Method2048),
}

impl Command {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Play(args) => args.run(console),
            Self::Analyze(args) => args.run(console),
            Self::Train(method) => method.run(console),
        }
    }
}

/// Names a player, and any odds but the usual ones.
fn title(model: &str, depth: usize, four_chance: FourChance) -> String {
    let odds = four_chance.if_unusual().map_or(String::new(), |chance| format!(", chance of a 4 {chance}"));
    format!("{} (depth {depth}){odds}", printable(model))
}
