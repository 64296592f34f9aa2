//! `quadrop train`: one file for each method's own flags.

mod evolve;
mod imitate;
mod model;
mod reinforce;
mod session;
mod td;

use clap::Subcommand;
use quadrop_base::error::Result;

pub(super) use self::session::SessionFlags;
use super::Status;
use super::console::Console;

/// Train a model that --model plays
#[derive(Subcommand)]
#[command(after_help = "Example:\n  quadrop train td --seconds 120 --out mine.safetensors")]
pub(super) enum Method {
    Td(td::Args),
    Ga(evolve::GaArgs),
    Ce(evolve::CeArgs),
    Reinforce(reinforce::Args),
    Imitate(imitate::Args),
}

impl Method {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Td(args) => args.run(console),
            Self::Ga(args) => args.run(console),
            Self::Ce(args) => args.run(console),
            Self::Reinforce(args) => args.run(console),
            Self::Imitate(args) => args.run(console),
        }
    }
}
