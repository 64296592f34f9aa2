//! `quadrop replay`.

mod viewer;

use std::path::PathBuf;

use serde_json::{Value, json};

use self::viewer::Viewer;
use super::console::{Console, note};
use super::{Status, tui};
use crate::cli::flags::positive;
use crate::error::{Result, ensure};
use crate::game::Outcome;
use crate::keywords::numbers::count;
use crate::run::{RecordedGame, Recording};
use crate::text::{grouped, printable};

/// The moves that an export holds unless its range says otherwise.
const EXPORTED: u64 = 100;

/// Step through a recording, verify it, or export part of it
///
/// In a terminal it opens a viewer. Otherwise it prints the position that --at or --last names, or
/// with neither it verifies the whole recording.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop replay game.rec --last 20\n  quadrop replay game.rec --verify\n  \
    quadrop replay game.rec --from 1000 --to 1100 --gif game.gif"
)]
pub(super) struct Args {
    /// A recording from `play --record` or `human`
    file: PathBuf,
    /// Check every move against the reference simulator
    #[arg(long, conflicts_with_all = ["game", "at", "last", "to", "gif", "fumen"])]
    verify: bool,
    /// The number of the game [default: the first]
    #[arg(long, value_name = "K", value_parser = count)]
    game: Option<u64>,
    /// Start after this many pieces
    #[arg(long, visible_alias = "from", value_name = "N", value_parser = count)]
    at: Option<u64>,
    /// Start this many pieces before the end of the game
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "at")]
    last: Option<u64>,
    /// End an export after this many pieces [default: 100 pieces on, or the end with --last]
    #[arg(long, value_name = "N", value_parser = count, requires = "export")]
    to: Option<u64>,
    /// Write the moves as an animation
    #[arg(long, value_name = "FILE", group = "export")]
    gif: Option<PathBuf>,
    /// Print the moves as a fumen
    #[arg(long, group = "export")]
    fumen: bool,
    /// Pieces a second, in the viewer and in an animation
    #[arg(long, value_name = "X", default_value_t = 5.0, value_parser = positive)]
    speed: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let mut recording = Recording::open(&self.file)?;
        if recording.is_cut() {
            note(format_args!("warning: {} is cut off; reading it up to the cut", self.name()));
        }
        let (is_shown, is_exported) = (tui::is_available() && !self.json, self.gif.is_some() || self.fumen);
        if self.verify || !(is_shown || is_exported || self.game.or(self.at).or(self.last).is_some()) {
            return self.verify(recording, console);
        }
        let whole @ RecordedGame { game, pieces: length, .. } = recording.game(self.game)?;
        let start = self.last.map_or(self.at.unwrap_or(0), |last| length.saturating_sub(last));
        let outcome = recording.position(game, start)?;
        if is_exported {
            return self.export(console, &mut recording, whole, start).map(|()| Status::Done);
        } else if is_shown {
            return tui::run(&mut Viewer::new(recording, whole, start, self.speed), console);
        }
        let outcome =
            if self.at.or(self.last).is_some() { outcome } else { recording.position(game, length)? };
        let [pieces, lines, score, length] =
            [outcome.pieces, outcome.lines, outcome.score, length].map(grouped);
        let text = format!(
            "Game {game}, after {pieces} of {length} pieces: {lines} lines, score {score}\n{}",
            outcome.board
        );
        // A recording names the pieces that were placed, and not the one that was held.
        let Outcome { pieces, lines, score, end, board, .. } = outcome;
        let fields = json!({"game": game, "pieces": pieces, "lines": lines, "score": score, "end": end, "board": board});
        self.report(console, text.trim_end(), [fields]).map(|()| Status::Done)
    }

    fn name(&self) -> String {
        printable(&self.file.display().to_string())
    }

    fn report(&self, console: &Console, text: &str, fields: impl IntoIterator<Item = Value>) -> Result<()> {
        if self.json { console.print_json(fields) } else { console.print(text) }
    }

    fn verify(&self, mut recording: Recording, console: &Console) -> Result<Status> {
        let difference = recording.verify_with(&console.control())?;
        if console.status() == Status::Interrupted {
            return Ok(Status::Interrupted);
        }
        let (games, player) = (recording.games(), recording.player());
        let (pieces, losses) = (
            games.iter().map(|game| game.pieces).sum(),
            games.iter().filter(|game| game.end.is_loss()).count(),
        );
        let verdict = difference.as_deref().unwrap_or("every move agrees with the reference simulator");
        let summary = format!(
            "{} games ({losses} lost), {} pieces, by {} under {}",
            games.len(),
            grouped(pieces),
            printable(player),
            recording.rules()
        );
        let fields = json!({
            "game_count": games.len(),
            "losses": losses,
            "pieces": pieces,
            "player": player,
            "settings": recording.file.header.settings,
            "verified": difference.is_none(),
            "difference": difference,
        });
        self.report(console, &format!("{summary}\n{}: {verdict}", self.name()), [fields])?;
        Ok(if difference.is_some() { Status::Difference } else { Status::Done })
    }

    fn export(
        &self,
        console: &Console,
        recording: &mut Recording,
        whole: RecordedGame,
        start: u64,
    ) -> Result<()> {
        let end = self.to.unwrap_or(start.saturating_add(self.last.unwrap_or(EXPORTED))).min(whole.pieces);
        ensure!(start <= end, "--to {end} comes before the start, {start}");
        let range = json!({"game": whole.game, "from": start, "to": end});
        let Some(path) = &self.gif else {
            let code = recording.fumen(whole.game, start..end)?;
            return self.report(console, &code, [range, json!({"fumen": code})]);
        };
        recording.save_gif(whole.game, start..end, self.speed, path)?;
        self.report(
            console,
            &format!("Wrote {} moves to {}", end - start, printable(&path.display().to_string())),
            [range],
        )
    }
}
