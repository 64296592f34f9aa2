//! Steps through a recording in the terminal.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use quadrop_base::error::Result;

use super::Replayed;
use crate::cli::tui::{App, Draw};

/// How far before the end of a game `e` jumps.
const LAST_MOVES: u64 = 20;

pub(super) struct Viewer<R> {
    recording: R,
    /// The number and the length of each game, and the place among them of the one that is shown.
    games: Vec<(u64, u64)>,
    place: usize,
    /// The pieces placed in the position that is shown.
    at: u64,
    /// The digits typed so far of a piece to jump to.
    typed: Option<u64>,
    each: Duration,
    /// When it last stepped, while it plays by itself.
    playing: Option<Instant>,
}

impl<R: Replayed> Viewer<R> {
    pub(super) fn new(recording: R, game: u64, at: u64, speed: f64) -> Self {
        let (games, each) = (recording.lengths(), Duration::from_secs_f64(1.0 / speed.max(0.01)));
        let place = games.partition_point(|other| other.0 < game);
        Self { recording, games, place, at, typed: None, each, playing: None }
    }
}

impl<R: Replayed> App for Viewer<R> {
    fn screen(&mut self) -> Result<impl Draw> {
        let prompt = self
            .typed
            .map_or("Type a piece's number, then Enter".to_owned(), |typed| format!("Jump to {typed}"));
        self.recording.screen(self.games[self.place].0, self.at, prompt)
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        let (typed, was_playing, length) =
            (self.typed.take(), self.playing.take().is_some(), self.games[self.place].1);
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
            KeyCode::Char('e') => self.at = length.saturating_sub(LAST_MOVES),
            KeyCode::Char('[') if self.place > 0 => (self.place, self.at) = (self.place - 1, 0),
            KeyCode::Char(']') if self.place + 1 < self.games.len() => {
                (self.place, self.at) = (self.place + 1, 0)
            }
            _ => {}
        }
        self.at = self.at.min(length);
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        if self.playing.is_some_and(|since| since.elapsed() >= self.each)
            && self.at < self.games[self.place].1
        {
            (self.at, self.playing) = (self.at + 1, Some(Instant::now()));
        }
        let left = |since: Instant| self.each.saturating_sub(since.elapsed()).max(Duration::from_millis(5));
        Ok(Some(self.playing.map_or(Duration::MAX, left)))
    }
}
