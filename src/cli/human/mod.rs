//! `quadrop human`.

mod keys;
mod table;

use std::path::PathBuf;

use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_base::keywords::Options;
use quadrop_base::text::{grouped, printable, shell_word};
use quadrop_jobs::settings::{Kind, Settings, Side};
use quadrop_jobs::{Decision, Handling, Journal, Live};
use quadrop_model::Objective;
use quadrop_run::Control;

use self::keys::Keys;
use self::table::Table;
use super::console::Console;
use super::flags::{Flags, positive};
use super::picture::{Picture, side_by_side};
use super::{Status, tui};

/// How many moves the review shows.
const REVIEWED: usize = 3;
/// An attacker searches every move of a turn, and the next piece must not wait for it.
const HINT_NODES: u64 = 2000;

/// Play in the terminal, alone or against a bot. The game is recorded, and ends with a review of its costliest moves
///
/// The player's flags choose the bot that gives hints and reviews. Without --seed, each game is new.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop human --rules guideline --hint --record me.rec\n  \
    quadrop human --against attack --rules tetrio --pps 1.5 --keys left=j,right=l,down=k")]
#[command(mut_arg("seed", |arg| arg.help("Fixes the pieces [default: a new game each time]")))]
pub(super) struct Args {
    /// Where to record the game [default: the first free name of human-1.rec, human-2.rec, ...]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a match against this side, which is written as for `versus`. The rules then default to guideline
    #[arg(long, value_name = "SIDE")]
    against: Option<String>,
    /// Pieces that the opponent places in a second
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = positive, requires = "against")]
    pps: f64,
    /// Other keys, such as left=j,cw=k|up. The actions are left, right, down, cw, ccw, 180, drop, hold, hint and pause
    #[arg(long, value_name = "ACTION=KEY,...", default_value = "", hide_default_value = true)]
    keys: Keys,
    #[command(flatten)]
    handling: Flags<Handling>,
    /// Start with the bot's move shown
    #[arg(long)]
    hint: bool,
    #[command(flatten)]
    settings: Flags<Settings>,
}

impl Args {
    pub(super) fn run(mut self, console: &Console) -> Result<Status> {
        let Settings { player, game, pieces, .. } = &mut self.settings.0;
        if self.against.is_some() && player.keywords().names().all(|name| name == "nodes" || name == "think")
        {
            player.objective = Some(Objective::Attack);
        }
        if pieces.is_none() && !player.is_java() {
            game.seed.get_or_insert(Seed(
                std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64),
            ));
        }
        if player.load(&console.warnings())? == Kind::Model(Objective::Attack) && player.think.is_none() {
            player.nodes.get_or_insert(HINT_NODES);
        }
        self.settings.0.machine.control(&Control::new()).install(|| self.play(&self.settings.0, console))
    }

    fn play(&self, player: &Settings, console: &Console) -> Result<Status> {
        let (handling, control) = (&self.handling.0, &console.warnings());
        let live = match &self.against {
            Some(side) => Live::against(Side::Text(side.clone()), self.pps, player, handling, control),
            None => Live::alone(player, handling, control),
        }?;
        tui::require("human")?;
        let is_free = |path: &PathBuf| !path.exists() && !Journal::partial_path(path).exists();
        let free_name =
            || (1_u32..).map(|n| format!("human-{n}.rec").into()).find(is_free).unwrap_or_default();
        let path = self.record.clone().unwrap_or_else(free_name);
        player.refuse_to_overwrite_inputs([&self.record])?;
        let journal = Journal::start(&path, live.header().clone(), control)?;

        let mut table =
            Table::new(live, journal, self.keys.clone(), self.against.clone().unwrap_or_default(), self.hint);
        let status = tui::run(&mut table, console);
        table.live.leave();
        table.save()?;
        let Table { live, journal, .. } = table;
        journal.finish(control)?;
        let status = status?;
        console.print(summary(&live))?;
        review(console, &live)?;
        let name = path.display().to_string();
        console.print(format_args!(
            "Recorded in {}. See it again with: quadrop replay {}",
            printable(&name),
            shell_word(&name)
        ))?;
        Ok(status)
    }
}

fn summary(live: &Live) -> String {
    let Some(outcome) = live.outcome() else {
        let [own, other] =
            live.position().map_or([0; 2], |position| position.sides.each_ref().map(|side| side.attack));
        return format!("{}; attack {own} to {other}", printable(&live.result().unwrap_or_default()));
    };
    let [pieces, lines, score] = [outcome.pieces, outcome.lines, outcome.score].map(grouped);
    let end = if outcome.end.is_loss() { "Game over: " } else { "" };
    format!("{end}{pieces} pieces, {lines} lines, score {score}")
}

fn review(console: &Console, live: &Live) -> Result<()> {
    let (made, mistakes) = (live.decisions().len(), live.mistakes());
    if made > 0 {
        console.print(format_args!(
            "You played the bot's best move {} times in {made}.",
            made - mistakes.len()
        ))?;
    }
    mistakes.into_iter().take(REVIEWED).try_for_each(
        |Decision { number, board, played, best, rank, cost, .. }| {
            let pictures = [("you", played), ("the bot", best)]
                .map(|(who, &placement)| Picture::of_move(who.to_owned(), board, placement));
            let cost = if *cost < 1e5 { format!("cost {cost:.2}") } else { "risked the game".to_owned() };
            console.print(format_args!(
                "\nMove {number} ranked {rank}, and {cost}:\n{}",
                side_by_side(&pictures)
            ))
        },
    )
}
