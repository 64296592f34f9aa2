//! `quadrop tbp`.

use std::io::{BufReader, stdin, stdout};

use quadrop_base::error::Result;
use quadrop_jobs::serve_tbp;
use quadrop_jobs::settings::Settings;

use super::Status;
use super::console::Console;
use super::flags::{Flags, hide};

/// Be a Tetris Bot Protocol bot on standard input and output
///
/// It attacks, and thinks while it waits, unless it is given another objective, model or search. With --nodes
/// its moves repeat exactly. A bad line is reported on standard error, and the bot carries on.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{\"type\": \"rules\"}' | quadrop tbp --nodes 20k")]
#[command(mut_arg("rules", |arg| arg.help("guideline or tetrio [default: guideline]")))]
#[command(mut_args(hide(&["seed", "pieces", "randomizer"])))]
pub(super) struct Args {
    #[command(flatten)]
    settings: Flags<Settings>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let settings = self.settings.0.for_protocol()?;
        let control = settings.machine.control(&console.warnings());
        let (conditions, player) = settings.resolve(None, &control)?;
        serve_tbp(&*player, conditions.deal.rules, BufReader::new(stdin()), stdout(), &control)
            .map(|()| Status::Done)
    }
}
