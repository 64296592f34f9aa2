//! `quadrop human`.

mod live_game;

use std::path::PathBuf;

use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable, shell_word};
use quadrop_formats::recording::Header;
use quadrop_jobs::Journal;
use quadrop_jobs::settings::{Kind, Settings};
use quadrop_model::Objective;
use quadrop_run::Control;

use self::live_game::{Decision, LiveGame};
use super::console::Console;
use super::flags::{Flags, positive};
use super::picture::{Picture, side_by_side};
use super::{Status, tui};

/// How many moves the review shows.
const REVIEWED: usize = 3;
/// An attacker searches every move of a turn, and the next piece must not wait for it.
const HINT_NODES: u64 = 2000;

/// Play in the terminal. The game is recorded, and ends with a review of its costliest moves
///
/// The player's flags choose the bot that gives hints and reviews. Without --seed, each game is new.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop human --rules guideline --hint --record me.rec")]
#[command(mut_arg("seed", |arg| arg.help("Fixes the pieces [default: a new game each time]")))]
pub(super) struct Args {
    /// Where to record the game [default: the first free name of human-1.rec, human-2.rec, ...]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Rows that a piece falls each second
    #[arg(long, value_name = "X", default_value_t = 1.5, value_parser = positive)]
    gravity: f64,
    /// Start with the bot's move shown
    #[arg(long)]
    hint: bool,
    #[command(flatten)]
    settings: Flags<Settings>,
}

impl Args {
    pub(super) fn run(mut self, console: &Console) -> Result<Status> {
        let player = &mut self.settings.0.player;
        if player.load(&console.warnings())? == Kind::Model(Objective::Attack) && player.think.is_none() {
            player.nodes.get_or_insert(HINT_NODES);
        }
        self.settings.0.machine.control(&Control::new()).install(|| self.play(&self.settings.0, console))
    }

    fn play(&self, player: &Settings, console: &Console) -> Result<Status> {
        let (mut conditions, advisor) = player.resolve(None, &console.warnings())?;
        tui::require("human")?;
        if player.game.seed.is_none() {
            conditions.deal.seed =
                Seed(std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64));
        }
        let is_free = |path: &PathBuf| !path.exists() && !Journal::partial_path(path).exists();
        let free_name =
            || (1_u32..).map(|n| format!("human-{n}.rec").into()).find(is_free).unwrap_or_default();
        let path = self.record.clone().unwrap_or_else(free_name);
        player.refuse_to_overwrite_inputs([&self.record])?;
        let header = Header::new(conditions.game_identity(), "human", &conditions.deal.randomizer);
        let journal = Journal::start(&path, header, &console.warnings())?;

        let mut live = LiveGame::new(&conditions.deal, advisor, journal, self.gravity, self.hint)?;
        let status = tui::run(&mut live, console);
        let LiveGame { game, journal, decisions, .. } = live;
        let outcome = game.outcome();
        journal.finish(&console.warnings())?;
        let status = status?;
        let [pieces, lines, score] = [outcome.pieces, outcome.lines, outcome.score].map(grouped);
        console.print(format_args!(
            "{}{pieces} pieces, {lines} lines, score {score}",
            if outcome.end.is_loss() { "Game over: " } else { "" }
        ))?;
        review(console, decisions)?;
        let name = path.display().to_string();
        console.print(format_args!(
            "Recorded in {}. See it again with: quadrop replay {}",
            printable(&name),
            shell_word(&name)
        ))?;
        Ok(status)
    }
}

fn review(console: &Console, mut decisions: Vec<Decision>) -> Result<()> {
    let made = decisions.len();
    decisions.retain(|decision| decision.cost > 0.0);
    console
        .print(format_args!("You played the bot's best move {} times in {made}.", made - decisions.len()))?;
    decisions.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    decisions.iter().take(REVIEWED).try_for_each(|Decision { number, board, played, best, rank, cost }| {
        let pictures = [("you", played), ("the bot", best)]
            .map(|(who, &placement)| Picture::of_move(who.to_owned(), board, placement));
        let cost = if *cost < 1e5 { format!("cost {cost:.2}") } else { "risked the game".to_owned() };
        console.print(format_args!("\nMove {number} ranked {rank}, and {cost}:\n{}", side_by_side(&pictures)))
    })
}
