//! `quadrop replay` for the recording of a match.

use std::time::Duration;

use quadrop_base::error::{Result, ensure};
use quadrop_base::text::{grouped, printable};
use quadrop_game::versus::{MatchPosition, Side};
use quadrop_jobs::{MatchGame, MatchRecording};
use ratatui::crossterm::event::KeyCode;
use serde_json::{Value, json};

use super::Args;
use super::cursor::Cursor;
use crate::cli::Status;
use crate::cli::console::{Console, note};
use crate::cli::picture::{Picture, side_by_side};
use crate::cli::tui::{self, App, Duel};

struct Viewer {
    recording: MatchRecording,
    game: u64,
    cursor: Cursor,
}

fn length(game: &MatchGame) -> u64 {
    game.pieces[0] + game.pieces[1]
}

impl Args {
    pub(super) fn run_match(&self, console: &Console) -> Result<Status> {
        let mut recording = MatchRecording::open(&self.file)?;
        let is_exported = self.gif.is_some() || self.fumen || self.trace.is_some();
        ensure!(
            !is_exported,
            "{} is a match, and --gif, --fumen and --trace are for one player's games",
            self.name()
        );
        if recording.is_cut() {
            note(format_args!("warning: {} is cut off; reading its whole games", self.name()));
        }
        let is_shown = tui::is_available() && !self.json;
        if self.verify || !(is_shown || self.game.or(self.at).or(self.last).is_some()) {
            return self.verify_match(recording, console);
        }
        let game = self.game.unwrap_or(0);
        let pieces = length(recording.game(game)?);
        let at = self.last.map(|last| pieces.saturating_sub(last)).or(self.at);
        let position = recording.position(game, at.unwrap_or(if is_shown { 0 } else { pieces }))?;
        if is_shown {
            return tui::run(
                &mut Viewer { recording, game, cursor: Cursor::new(position.pieces(), self.speed) },
                console,
            );
        }
        let [now, all] = [position.pieces(), pieces].map(grouped);
        let text = format!("Game {game}, after {now} of {all} pieces\n{}", picture(&position));
        let [a, b] = position.sides.each_ref().map(side_json);
        let fields =
            json!({"game": game, "pieces": position.pieces(), "frame": position.frame, "a": a, "b": b});
        self.report(console, &text, [fields]).map(|()| Status::Done)
    }

    fn verify_match(&self, mut recording: MatchRecording, console: &Console) -> Result<Status> {
        let difference = recording.verify(&console.control())?;
        if console.status() == Status::Interrupted {
            return Ok(Status::Interrupted);
        }
        let (games, header) = (recording.games(), &recording.reader.header);
        let wins = [0, 1].map(|side| games.iter().filter(|game| game.winner == Some(side)).count());
        let verdict = difference.as_deref().unwrap_or("every move agrees with the reference simulator");
        let (players, [a, b]) = (printable(&header.player), wins);
        let text = format!("{} games of {players}: {a} to {b}\n{}: {verdict}", games.len(), self.name());
        let fields = json!({
            "game_count": games.len(),
            "wins": wins,
            "pieces": games.iter().map(length).sum::<u64>(),
            "player": header.player,
            "settings": header.settings,
            "verified": difference.is_none(),
            "difference": difference,
        });
        self.report(console, &text, [fields])?;
        Ok(if difference.is_some() { Status::Difference } else { Status::Done })
    }
}

fn picture(position: &MatchPosition) -> String {
    let pictures = [0, 1].map(|side| {
        let Side { state, attack, .. } = &position.sides[side];
        let held = state.held().map_or(String::new(), |held| format!(", holds {held}"));
        let title = format!("{}{held}", ["A", "B"][side]);
        let captions =
            vec![title, format!("attack {attack}"), format!("waiting {}", state.waiting_garbage())];
        Picture { captions, rows: state.board().rows(), marks: Vec::new() }
    });
    side_by_side(&pictures)
}

fn side_json(Side { state, pieces, lines, attack, .. }: &Side) -> Value {
    json!({
        "board": state.board(),
        "held": state.held(),
        "pieces": pieces,
        "lines": lines,
        "attack": attack,
        "combo": state.streak().combo,
        "back_to_back": state.streak().back_to_back,
        "waiting": state.waiting_garbage(),
    })
}

impl App for Viewer {
    type Screen = Duel;

    fn screen(&mut self) -> Result<Duel> {
        let position = self.recording.position(self.game, self.cursor.at)?;
        let (game, names) = (self.recording.game(self.game)?, self.recording.players().map(str::to_owned));
        let end = game.winner.map_or("drawn".to_owned(), |side| format!("won by {}", ["A", "B"][side]));
        let status = format!(
            "Game {}, {end}: piece {} of {}. {}",
            self.game,
            self.cursor.at,
            length(game),
            self.cursor.prompt()
        );
        let help = "←→ step  ↑↓ by 10  space play  e last moves  [ ] game  q quit";
        Ok(Duel { position, names, rows: self.recording.rules().height(), status, help })
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        let by = self.cursor.press(key, length(self.recording.game(self.game)?));
        let other = self
            .game
            .checked_add_signed(by as i64)
            .filter(|&game| by != 0 && self.recording.game(game).is_ok());
        other.inspect(|&game| (self.game, self.cursor.at) = (game, 0));
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        Ok(Some(self.cursor.tick(length(self.recording.game(self.game)?))))
    }
}
