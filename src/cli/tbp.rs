//! `quadrop tbp`.

use std::io::{BufReader, stdin, stdout};

use super::Status;
use super::console::Console;
use super::flags::PlayerFlags;
use crate::error::{Result, ensure};
use crate::run::serve_tbp;
use crate::settings::PlayerSettings;

/// Be a Tetris Bot Protocol bot on standard input and output
///
/// It plays guideline rules for survival, not for attack. A bad line is reported on standard error,
/// and the bot carries on.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{\"type\": \"rules\"}' | quadrop tbp --preview 2")]
#[command(mut_arg("rules", |arg| arg.hide(true)), mut_arg("seed", |arg| arg.hide(true)))]
#[command(mut_arg("pieces", |arg| arg.hide(true)), mut_arg("randomizer", |arg| arg.hide(true)))]
pub(super) struct Args {
    #[command(flatten)]
    player: PlayerFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let mut player = PlayerSettings::from(self.player);
        ensure!(
            player.pieces.is_none() && player.randomizer.is_none(),
            "the front end deals the pieces, so `tbp` takes no --pieces or --randomizer"
        );
        player.game.rules.get_or_insert("guideline".to_owned());
        let control = player.machine.control(&console.warnings());
        let setup = player.setup(&control)?;
        serve_tbp(&setup.bot(), setup.rules, BufReader::new(stdin()), stdout(), &control)
            .map(|()| Status::Done)
    }
}
