//! A viewer's place in a game, and the keys that move it.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;

/// How far before the end of a game `e` jumps.
const LAST_MOVES: u64 = 20;

pub(super) struct Cursor {
    /// The pieces placed in the position that is shown.
    pub at: u64,
    /// The digits typed so far of a piece to jump to.
    typed: Option<u64>,
    each: Duration,
    /// When it last stepped, while it plays by itself.
    playing: Option<Instant>,
}

impl Cursor {
    pub(super) fn new(at: u64, speed: f64) -> Self {
        Self { at, typed: None, each: Duration::from_secs_f64(1.0 / speed.max(0.01)), playing: None }
    }

    pub(super) fn prompt(&self) -> String {
        self.typed.map_or("Type a piece's number, then Enter".to_owned(), |typed| format!("Jump to {typed}"))
    }

    /// Moves within a game of this length, or returns how many games to move by.
    pub(super) fn press(&mut self, key: KeyCode, length: u64) -> isize {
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
            KeyCode::Char('e') => self.at = length.saturating_sub(LAST_MOVES),
            KeyCode::Char(bracket @ ('[' | ']')) => return if bracket == '[' { -1 } else { 1 },
            _ => {}
        }
        self.at = self.at.min(length);
        0
    }

    /// Steps if that is due, and returns how long to wait for a key.
    pub(super) fn tick(&mut self, length: u64) -> Duration {
        if self.playing.is_some_and(|since| since.elapsed() >= self.each) && self.at < length {
            (self.at, self.playing) = (self.at + 1, Some(Instant::now()));
        }
        let left = |since: Instant| self.each.saturating_sub(since.elapsed()).max(Duration::from_millis(5));
        self.playing.map_or(Duration::MAX, left)
    }
}
