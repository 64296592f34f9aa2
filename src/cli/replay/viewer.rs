//! Steps through a recording in the terminal.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use ratatui::style::Stylize;

use crate::cli::tui::{self, App, Screen};
use crate::error::Result;
use crate::formats::scene::Tile;
use crate::run::{RecordedGame, Recording};
use crate::text::{grouped, printable};

/// How far before the end of a game `e` jumps.
const LAST_MOVES: u64 = 20;

pub(super) struct Viewer {
    recording: Recording,
    game: RecordedGame,
    /// The pieces placed in the position that is shown.
    at: u64,
    /// The digits typed so far of a piece to jump to.
    typed: Option<u64>,
    each: Duration,
    /// When it last stepped, while it plays by itself.
    playing: Option<Instant>,
}

impl Viewer {
    pub(super) fn new(recording: Recording, game: RecordedGame, at: u64, speed: f64) -> Self {
        Self {
            recording,
            game,
            at,
            typed: None,
            each: Duration::from_secs_f64(1.0 / speed.max(0.01)),
            playing: None,
        }
    }

    fn change_game(&mut self, by: isize) {
        let games = self.recording.games();
        let now = games.partition_point(|game| game.game < self.game.game);
        if let Some(&game) = now.checked_add_signed(by).and_then(|next| games.get(next)) {
            (self.game, self.at) = (game, 0);
        }
    }
}

impl App for Viewer {
    type Screen = Screen;

    fn screen(&mut self) -> Result<Screen> {
        let ((outcome, mut scene), coming) = (
            self.recording.scene(self.game.game, self.at)?,
            self.recording.moves(self.game.game, self.at..self.at + 2)?,
        );
        let (rules, game) = (self.recording.rules(), self.game);
        let mut panel = vec![
            format!("Game {}, by {}", game.game, printable(self.recording.player())).bold().into(),
            format!("{} pieces in all, end: {}", grouped(game.pieces), game.end).into(),
        ];
        panel.extend(tui::counters(&outcome));
        if let Some(&placement) = coming.first() {
            scene = scene.with(placement, Tile::Ghost(placement.piece()));
            panel.extend(tui::pieces(
                "Now       Next".to_owned(),
                &coming.iter().map(|m| m.piece()).collect::<Vec<_>>(),
            ));
        }
        panel.push(
            self.typed
                .map_or("Type a piece's number, then Enter".to_owned(), |typed| format!("Jump to {typed}"))
                .into(),
        );
        panel.push("[ ] change game, Home End, PgUp PgDn".dim().into());
        let help = "←→ step  ↑↓ by 10  space play  e last moves  q quit";
        Ok(Screen {
            scene,
            rows: rules.height(),
            spare_rows: rules.lock_rows() - rules.height(),
            panel,
            help,
        })
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        let (typed, was_playing) = (self.typed.take(), self.playing.take().is_some());
        match key {
            KeyCode::Char(digit @ '0'..='9') => {
                self.typed =
                    Some(typed.unwrap_or(0).saturating_mul(10).saturating_add(digit as u64 - '0' as u64))
            }
            KeyCode::Backspace => self.typed = typed.map(|typed| typed / 10),
            KeyCode::Enter => self.at = typed.unwrap_or(self.at),
            KeyCode::Char(' ') => self.playing = (!was_playing).then(Instant::now),
            KeyCode::Right => self.at += 1,
            KeyCode::Left => self.at = self.at.saturating_sub(1),
            KeyCode::Down => self.at += 10,
            KeyCode::Up => self.at = self.at.saturating_sub(10),
            KeyCode::PageDown => self.at += 1000,
            KeyCode::PageUp => self.at = self.at.saturating_sub(1000),
            KeyCode::Home => self.at = 0,
            KeyCode::End => self.at = u64::MAX,
            KeyCode::Char('e') => self.at = self.game.pieces.saturating_sub(LAST_MOVES),
            KeyCode::Char(bracket @ ('[' | ']')) => self.change_game(if bracket == '[' { -1 } else { 1 }),
            _ => {}
        }
        self.at = self.at.min(self.game.pieces);
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        if self.playing.is_some_and(|since| since.elapsed() >= self.each) && self.at < self.game.pieces {
            (self.at, self.playing) = (self.at + 1, Some(Instant::now()));
        }
        Ok(Some(self.playing.map_or(Duration::MAX, |since| {
            self.each.saturating_sub(since.elapsed()).max(Duration::from_millis(5))
        })))
    }
}
