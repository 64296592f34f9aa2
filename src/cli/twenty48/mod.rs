//! `quadrop 2048`.

mod play;
mod train;
mod watch;

use clap::Subcommand;

use super::Status;
use super::console::Console;
use crate::error::Result;

/// Play 2048, or train a player for it
#[derive(Subcommand)]
#[command(after_help = "Example:\n  quadrop 2048 play --model heuristic --games 10")]
pub(super) enum Command {
    Play(play::Args),
    #[command(subcommand)]
    Train(train::Method),
}

impl Command {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Play(args) => args.run(console),
            Self::Train(method) => method.run(console),
        }
    }
}
