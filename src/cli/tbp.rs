//! `quadrop tbp`.

use std::io::{BufReader, stdin, stdout};

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_jobs::settings::PlayerSettings;
use quadrop_jobs::{serve_attack_tbp, serve_tbp};
use quadrop_model::Goal;

use super::Status;
use super::console::Console;
use super::flags::PlayerFlags;

/// Be a Tetris Bot Protocol bot on standard input and output
///
/// It attacks, and thinks while it waits. With --objective survive, or with a model or a search for
/// survival, it only survives. A bad line is reported on standard error, and the bot carries on.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{\"type\": \"rules\"}' | quadrop tbp --nodes 20k")]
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
        if player.model.is_none() && player.outside.bot.is_none() && player.search_setting().is_none() {
            player.objective.get_or_insert(Goal::Attack);
        }
        if let Some((deal, advisor)) = player.specialist(&control)? {
            let attacker = advisor
                .attacker()
                .ok_or_else(|| invalid!("`tbp` attacks or survives, and keeps no score"))?;
            let served = serve_attack_tbp(attacker, deal.rules, BufReader::new(stdin()), stdout(), &control);
            return served.map(|()| Status::Done);
        }
        let setup = player.setup(&control)?;
        serve_tbp(&setup.bot(), setup.rules, BufReader::new(stdin()), stdout(), &control)
            .map(|()| Status::Done)
    }
}
