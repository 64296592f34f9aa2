//! `quadrop replay`.

mod cursor;
mod duel;
mod viewer;

use std::path::{Path, PathBuf};

use quadrop_base::error::{Result, ensure};
use quadrop_base::keywords::numbers::count;
use quadrop_base::text::{grouped, printable};
use quadrop_formats::recording::is_match;
use quadrop_game::Outcome;
use quadrop_jobs::{RecordedGame, Recording};
use serde_json::{Value, json};

use self::viewer::Viewer;
use super::console::{Console, note};
use super::{Status, tui};
use crate::cli::flags::positive;

/// The moves that an export holds unless its range says otherwise.
const EXPORTED: u64 = 100;

/// Step through a recording, verify it, or export it
///
/// In a terminal it opens a viewer. Otherwise it prints the position that --at or --last names, or
/// with neither it verifies the whole recording.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop replay game.rec --last 20\n  quadrop replay game.rec --verify\n  \
    quadrop replay game.rec --from 1000 --to 1100 --gif game.gif\n  quadrop replay game.rec --trace game.jsonl"
)]
pub(super) struct Args {
    /// A recording from `play --record`, `versus --record` or `human`
    file: PathBuf,
    /// Check every move against the reference simulator
    #[arg(long, conflicts_with_all = ["game", "at", "last", "to", "gif", "fumen", "trace"])]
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
    /// End an export after this many pieces [default: 100 pieces on, or the end with --last or --trace]
    #[arg(long, value_name = "N", value_parser = count, requires = "export")]
    to: Option<u64>,
    /// Write the moves as an animation
    #[arg(long, value_name = "FILE", group = "export")]
    gif: Option<PathBuf>,
    /// Print the moves as a fumen
    #[arg(long, group = "export")]
    fumen: bool,
    /// Write the moves as a trace, for `check --trace` or `train imitate --data`. With no range it has every game
    #[arg(long, value_name = "FILE", group = "export")]
    trace: Option<PathBuf>,
    /// Pieces a second, in the viewer and in an animation
    #[arg(long, value_name = "X", default_value_t = 5.0, value_parser = positive)]
    speed: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        if is_match(&self.file) {
            return self.run_match(console);
        }
        let mut recording = Recording::open(&self.file)?;
        if recording.is_cut() {
            note(format_args!("warning: {} is cut off; reading it up to the cut", self.name()));
        }
        if let Some(path) = &self.trace {
            return self.trace(console, &mut recording, path);
        }
        let (is_shown, is_exported) = (tui::is_available() && !self.json, self.gif.is_some() || self.fumen);
        if self.verify || !(is_shown || is_exported || self.game.or(self.at).or(self.last).is_some()) {
            return self.verify(recording, console);
        }
        let whole @ RecordedGame { game, pieces: length, .. } = recording.game(self.game)?;
        let start = self.start(whole);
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
        if !self.json {
            return console.print(text.trim_end()).map(|()| Status::Done);
        }
        let Outcome { pieces, lines, score, end, board, .. } = outcome;
        let (position, rules) = (recording.position_with_queue(game, pieces)?, recording.rules());
        let fields = json!({
            "game": game,
            "pieces": pieces,
            "lines": lines,
            "score": score,
            "end": end,
            "board": board,
            "queue": String::from_iter(position.queue.iter().map(|piece| piece.letter())),
            "held": position.held,
            "rules": rules.name(),
            "height": rules.height(),
        });
        console.print_json([fields]).map(|()| Status::Done)
    }

    /// The pieces placed in the position that the flags name.
    fn start(&self, game: RecordedGame) -> u64 {
        self.last.map_or(self.at.unwrap_or(0), |last| game.pieces.saturating_sub(last))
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

    fn trace(&self, console: &Console, recording: &mut Recording, path: &Path) -> Result<Status> {
        let is_one_game = self.game.or(self.at).or(self.last).or(self.to).is_some();
        let game = is_one_game.then(|| recording.game(self.game)).transpose()?;
        let part = game.map(|game| (game.game, self.start(game)..self.to.unwrap_or(u64::MAX)));
        let moves = recording.save_trace(part.clone(), path, &console.control())?;
        let range =
            part.map(|(game, part)| json!({"game": game, "from": part.start, "to": part.start + moves}));
        let text = format!("Wrote {} moves to {}", grouped(moves), printable(&path.display().to_string()));
        self.report(console, &text, range.into_iter().chain([json!({"moves": moves})]))?;
        Ok(console.status())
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
