//! How fast a bot plays while it is watched, and the keys that change that.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use quadrop_base::text::rounded;

/// The time that the bot may take between two frames.
const FRAME: Duration = Duration::from_millis(40);
/// Past this many moves a second, it plays flat out.
const FASTEST: f64 = 2000.0;

pub(in crate::cli) struct Pace {
    speed: f64,
    paused: bool,
    /// When the last move was due.
    clock: Instant,
}

impl Pace {
    pub(in crate::cli) const HELP: &str = "space pause  n step  +/- speed  f flat out  q quit";

    pub(in crate::cli) fn new(speed: f64, paused: bool) -> Self {
        Self { speed: speed.clamp(0.25, 2.0 * FASTEST), paused, clock: Instant::now() }
    }

    pub(in crate::cli) fn describe(&self, is_over: bool, unit: &str) -> String {
        match is_over {
            true => "Game over".to_owned(),
            _ if self.paused => "Paused".to_owned(),
            _ if self.speed > FASTEST => "Flat out".to_owned(),
            _ => format!("{} {unit}/s", rounded(self.speed)),
        }
    }

    /// Whether a person has time to read about each move.
    pub(in crate::cli) fn is_leisurely(&self) -> bool {
        self.paused || self.speed <= 16.0
    }

    /// `step` makes a move, and returns whether there was one.
    pub(in crate::cli) fn press(&mut self, key: KeyCode, step: impl FnOnce() -> bool) {
        match key {
            KeyCode::Char(' ' | 'p') => self.paused = !self.paused,
            KeyCode::Char('n' | 's') | KeyCode::Right => (self.paused, _) = (true, step()),
            KeyCode::Char('+' | '=') | KeyCode::Up => self.speed = (self.speed * 2.0).min(2.0 * FASTEST),
            KeyCode::Char('-') | KeyCode::Down => self.speed = (self.speed / 2.0).clamp(0.25, FASTEST),
            KeyCode::Char('f') => (self.speed, self.paused) = (2.0 * FASTEST, false),
            _ => {}
        }
        self.clock = Instant::now();
    }

    /// Makes the moves that are due, and returns how long to wait for a key.
    pub(in crate::cli) fn tick(&mut self, mut step: impl FnMut() -> bool) -> Duration {
        let start = Instant::now();
        let each = Duration::from_secs_f64(if self.speed > FASTEST { 0.0 } else { 1.0 / self.speed });
        while !self.paused && self.clock + each <= start && step() {
            self.clock += each;
            if start.elapsed() > FRAME {
                self.clock = start;
                return Duration::ZERO;
            }
        }
        FRAME
    }
}
