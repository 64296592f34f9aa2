//! `quadrop train`: one file for each method's own flags.

mod player;
mod session;
mod td;

use clap::Subcommand;

use super::Status;
use super::console::Console;
use crate::error::Result;

/// Train a model that --model plays
#[derive(Subcommand)]
pub(super) enum Method {
    Td(td::Args),
}

impl Method {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Td(args) => args.run(console),
        }
    }
}
