//! `quadrop watch`.

mod duel;
mod solo;

use quadrop_base::error::Result;
use quadrop_base::keywords::numbers::count;
use quadrop_jobs::Match;
use quadrop_jobs::settings::Settings;

use super::Status;
use super::console::Console;
use super::flags::{Flags, positive};
use super::tui::Pace;

/// Watch the bot play in the terminal, alone or in a match
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop watch --rules guideline --speed 5\n  quadrop watch attack patterns"
)]
pub(super) struct Args {
    /// Two players, as for `versus`
    #[arg(value_names = ["A", "B"], num_args = 2)]
    sides: Vec<String>,
    /// Pieces a second at the start
    #[arg(long, value_name = "X", default_value_t = 4.0, value_parser = positive)]
    speed: f64,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// The game of the seed to play, counting from 0
    #[arg(long, value_name = "K", default_value = "0", value_parser = count)]
    game: u64,
    #[command(flatten)]
    settings: Flags<Settings>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let (Flags(settings), pace) = (self.settings, Pace::new(self.speed, self.paused));
        let Ok(sides) = self.sides.try_into() else {
            return solo::watch(&settings, self.game, pace, console);
        };
        let mut games = Match::default();
        games.settings = settings;
        duel::watch(&games, sides, self.game, pace, console)
    }
}
