//! `quadrop replay`.

mod duel;
mod solo;
mod viewer;

use std::path::{Path, PathBuf};

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_base::keywords::numbers::count;
use quadrop_base::text::{grouped, joined, printable};
use quadrop_formats::recording::Header;
use quadrop_game::Rules;
use quadrop_jobs::{MatchRecording, Recording, open_recording};
use quadrop_run::Control;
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

/// What differs between one player's games and a match. A pair is the text and the JSON for one thing.
trait Replayed {
    fn is_cut(&self) -> bool;

    /// The number and the pieces of each game, in order.
    fn lengths(&self) -> Vec<(u64, u64)>;

    /// The first difference from the reference simulator.
    fn check(&mut self, control: &Control) -> Result<Option<String>>;

    fn totals(&self, pieces: u64) -> (String, Value);

    /// A position. Its text follows the words that say which it is.
    fn describe(&mut self, game: u64, at: u64) -> Result<(String, Value)>;

    fn screen(&mut self, game: u64, at: u64, prompt: String) -> Result<impl tui::Draw>;
}

fn rules_json(rules: Rules) -> Value {
    let mut fields = json!({"rules": rules.name(), "height": rules.height()});
    if rules.offers_hold_and_tucks() {
        (fields["has_hold"], fields["has_tucks"]) = (rules.has_hold().into(), rules.has_tucks().into());
    }
    fields
}

fn name(path: &Path) -> String {
    printable(&path.display().to_string())
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let reader = open_recording(&self.file)?;
        let (header, is_exported) =
            (reader.header.clone(), self.gif.is_some() || self.fumen || self.trace.is_some());
        match (header.is_match(), is_exported) {
            (true, true) => Err(invalid!(
                "{} is a match, and --gif, --fumen and --trace are for one player's games",
                name(&self.file)
            )),
            (true, false) => self.show(MatchRecording::read(reader)?, &header, console),
            (false, true) => self.export(Recording::read(reader)?, console),
            (false, false) => self.show(Recording::read(reader)?, &header, console),
        }
    }

    fn warn_of_cut(&self, recording: &impl Replayed) {
        if recording.is_cut() {
            note(format_args!("warning: {} is cut off; reading it up to the cut", name(&self.file)));
        }
    }

    /// The game that the flags name, its length, and the pieces placed in the position that they name, if any.
    fn place(&self, recording: &impl Replayed) -> Result<(u64, u64, Option<u64>)> {
        let (games, name) = (recording.lengths(), name(&self.file));
        ensure!(!games.is_empty(), "{name}: this recording holds no game");
        let (first, last) = (games[0].0, games[games.len() - 1].0);
        let game = self.game.unwrap_or(first);
        let &(_, length) = (games.iter().find(|other| other.0 == game))
            .ok_or_else(|| invalid!("{name}: this holds games {first} to {last}, and no game {game}"))?;
        Ok((game, length, self.last.map(|last| length.saturating_sub(last)).or(self.at)))
    }

    fn report(
        &self,
        console: &Console,
        text: &str,
        fields: impl IntoIterator<Item = Value>,
    ) -> Result<Status> {
        if self.json { console.print(joined(fields)) } else { console.print(text.trim_end()) }?;
        Ok(console.status())
    }

    fn show(&self, mut recording: impl Replayed, header: &Header, console: &Console) -> Result<Status> {
        self.warn_of_cut(&recording);
        let has_viewer = tui::is_available() && !self.json;
        if self.verify || !has_viewer && self.game.or(self.at).or(self.last).is_none() {
            return self.verify(recording, header, console);
        }
        let (game, length, at) = self.place(&recording)?;
        let at = at.unwrap_or(if has_viewer { 0 } else { length });
        let (text, fields) = recording.describe(game, at)?;
        if has_viewer {
            return tui::run(&mut Viewer::new(recording, game, at, self.speed), console);
        }
        let text = format!("Game {game}, after {} of {} pieces{text}", grouped(at), grouped(length));
        self.report(console, &text, [json!({"game": game, "pieces": at}), fields])
    }

    fn verify(&self, mut recording: impl Replayed, header: &Header, console: &Console) -> Result<Status> {
        let difference = recording.check(&console.control())?;
        if console.status() == Status::Interrupted {
            return Ok(Status::Interrupted);
        }
        let games = recording.lengths();
        let pieces = games.iter().map(|game| game.1).sum();
        let (summary, totals) = recording.totals(pieces);
        let verdict = difference.as_deref().unwrap_or("every move agrees with the reference simulator");
        let fields = json!({
            "pieces": pieces,
            "player": header.player,
            "settings": header.settings,
            "verified": difference.is_none(),
            "difference": difference,
        });
        let text = format!("{summary}\n{}: {verdict}", name(&self.file));
        self.report(console, &text, [json!({"game_count": games.len()}), totals, fields])?;
        Ok(if difference.is_some() { Status::Difference } else { Status::Done })
    }

    fn export(&self, mut recording: Recording, console: &Console) -> Result<Status> {
        self.warn_of_cut(&recording);
        let wrote = |moves, path| format!("Wrote {} moves to {}", grouped(moves), name(path));
        let (game, length, at) = self.place(&recording)?;
        let start = at.unwrap_or(0);
        let range = |end: u64| json!({"game": game, "from": start, "to": end});
        if let Some(path) = &self.trace {
            let part = self.game.or(at).or(self.to).map(|_| (game, start..self.to.unwrap_or(u64::MAX)));
            let moves = recording.save_trace(part.clone(), path, &console.control())?;
            let fields = part.map(|_| range(start + moves)).into_iter().chain([json!({"moves": moves})]);
            return self.report(console, &wrote(moves, path), fields);
        }
        let end = self.to.unwrap_or(start.saturating_add(self.last.unwrap_or(EXPORTED))).min(length);
        let Some(path) = &self.gif else {
            let code = recording.fumen(game, start..end)?;
            return self.report(console, &code, [range(end), json!({"fumen": code})]);
        };
        recording.save_gif(game, start..end, self.speed, path)?;
        self.report(console, &wrote(end - start, path), [range(end)])
    }
}
