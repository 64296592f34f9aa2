//! `quadrop tbp`.

use std::io::{BufRead, Read};
use std::path::Path;

use super::Status;
use super::console::{Console, note};
use super::flags::PlayerFlags;
use crate::error::{Result, ensure, invalid, io_error};
use crate::formats::tbp::Request;
use crate::run::TbpBot;
use crate::text::printable;

const LONGEST_LINE: usize = 1 << 20;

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
        self.player.machine.clone().install(|| self.play(console))
    }

    fn play(mut self, console: &Console) -> Result<Status> {
        ensure!(
            self.player.pieces.is_none() && !self.player.names_a_randomizer(),
            "the front end deals the pieces, so `tbp` takes no --pieces or --randomizer"
        );
        self.player.board.rules.get_or_insert("guideline".to_owned());
        let setup = self.player.setup()?;
        ensure!(setup.rules.steers(), "the protocol is for guideline rules, not {}", setup.rules.name());
        let (mut bot, mut input, failed) =
            (TbpBot::new(&setup), std::io::stdin().lock(), io_error(Path::new("standard input")));
        console.print(TbpBot::info())?;
        for number in 1_u64.. {
            let mut line = Vec::new();
            if (&mut input).take(LONGEST_LINE as u64).read_until(b'\n', &mut line).map_err(&failed)? == 0 {
                break;
            }
            let request = if line.len() == LONGEST_LINE && !line.ends_with(b"\n") {
                input.skip_until(b'\n').map_err(&failed)?;
                Err(invalid!("this line is longer than the limit of 1 MB"))
            } else if line.trim_ascii().is_empty() {
                continue;
            } else {
                Request::parse(&line)
            };
            if matches!(request, Ok(Request::Quit)) {
                break;
            }
            match request.and_then(|request| bot.handle(request)) {
                Ok(reply) => reply.map_or(Ok(()), |reply| console.print(reply))?,
                Err(error) => {
                    note(format_args!("warning: line {number} is ignored: {}", printable(&error.to_string())))
                }
            }
        }
        Ok(Status::Done)
    }
}
