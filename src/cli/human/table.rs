//! A person's game on the screen, with its clock and its recording.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEventKind};
use crossterm::style::Stylize;
use quadrop_base::error::Result;
use quadrop_game::Key;
use quadrop_jobs::{Journal, Live};

use super::keys::{Action, Keys};
use crate::cli::tui::{self, App, Block, Draw, Duel, Screen};

const TICK: Duration = Duration::from_millis(5);

pub(super) struct Table {
    pub live: Live,
    pub journal: Journal,
    keys: Keys,
    opponent: String,
    shows_hint: bool,
    paused: bool,
    /// Whether the terminal has been seen to report a key's release. Until then, its own repeats are taken as presses.
    has_releases: bool,
    /// The seconds of play, and when they were last counted.
    clock: (f64, Instant),
}

impl Table {
    pub(super) fn new(live: Live, journal: Journal, keys: Keys, opponent: String, shows_hint: bool) -> Self {
        let clock = (0.0, Instant::now());
        Self { live, journal, keys, opponent, shows_hint, paused: false, has_releases: false, clock }
    }

    /// A long gap is a stop of the whole program, or a window that was too small, and is not counted.
    fn now(&mut self) -> f64 {
        let gap = std::mem::replace(&mut self.clock.1, Instant::now()).elapsed().as_secs_f64();
        self.clock.0 += if self.paused { 0.0 } else { gap.min(0.5) };
        self.clock.0
    }

    /// Puts the moves so far on the disk.
    pub(super) fn save(&mut self) -> Result<()> {
        let frames = self.live.take_record();
        if frames.is_empty() {
            Ok(())
        } else {
            self.journal.append_frames(&frames).and_then(|()| self.journal.sync())
        }
    }

    fn help(&self) -> String {
        let (rules, steer) =
            (self.live.rules(), |keys: &[Key]| Vec::from_iter(keys.iter().copied().map(Action::Steer)));
        let turns = &[Key::Cw, Key::Ccw, Key::Half][..2 + usize::from(rules.table().has_half_turns)];
        let parts = [
            (steer(&[Key::Left, Key::Right, Key::Down]), "", "move"),
            (steer(turns), " ", "turn"),
            (steer(&[Key::Drop]), "", "drop"),
            (steer(&[Key::Hold][..rules.has_hold().into()]), "", "hold"),
            (vec![Action::Hint], "", "hint"),
            (vec![Action::Pause], "", "pause"),
        ];
        let named = parts.map(|(actions, gap, word)| (self.keys.names(&actions).join(gap), word));
        let shown =
            named.iter().filter(|part| !part.0.is_empty()).map(|(keys, word)| format!("{keys} {word}  "));
        shown.collect::<String>() + "q quit"
    }
}

/// Either layout.
impl Draw for Box<dyn Draw> {
    fn least_size(&self) -> (usize, usize) {
        (**self).least_size()
    }

    fn draw(&self, columns: usize, rows: usize) -> Block {
        (**self).draw(columns, rows)
    }
}

impl App for Table {
    const WANTS_RELEASES: bool = true;

    fn screen(&mut self) -> Result<impl Draw> {
        let (live, help) = (&self.live, self.help());
        let (scene, rows, (held, next)) = (live.scene(self.shows_hint), live.rules().height(), live.hand());
        let status = match live.perfect_clear().len() {
            _ if self.paused => "Paused".to_owned(),
            moves @ 1.. if self.shows_hint => format!("Perfect clear in {moves}"),
            _ => String::new(),
        };
        let Some(mut position) = live.position().cloned() else {
            let mut panel = vec![live.rules().to_string().bold().to_string(), status];
            panel.extend(live.outcome().into_iter().flat_map(tui::counters));
            panel.extend(tui::pieces("Next".to_owned(), next));
            panel.extend(held.into_iter().flat_map(|held| tui::pieces("Held".to_owned(), &[held])));
            return Ok(Box::new(Screen { scene, rows, spare_rows: 3, panel, help }) as Box<dyn Draw>);
        };
        let own = &mut position.sides[0];
        (own.scene, own.state) = (scene, own.state.with_held(held));
        let names = ["You".to_owned(), self.opponent.clone()];
        Ok(Box::new(Duel { position, names, rows, next: next.to_vec(), status, help }))
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        self.key(key, KeyEventKind::Press)
    }

    fn key(&mut self, key: KeyCode, kind: KeyEventKind) -> Result<()> {
        self.has_releases |= kind == KeyEventKind::Release;
        let (Some(action), now) = (self.keys.action(key), self.now()) else { return Ok(()) };
        match (action, kind) {
            (Action::Steer(key), KeyEventKind::Release) => self.live.release(key, now),
            (_, KeyEventKind::Release) => {}
            (_, KeyEventKind::Repeat) if self.has_releases => {}
            (Action::Pause, _) => self.paused = !self.paused,
            (Action::Hint, _) => self.shows_hint = !self.shows_hint,
            _ if self.paused => {}
            (Action::Steer(key), _) if self.has_releases => self.live.press(key, now)?,
            (Action::Steer(key), _) => self.live.tap(key, now)?,
        }
        self.save()
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        let now = self.now();
        self.live.think()?;
        if !self.paused {
            self.live.tick(now)?;
        }
        self.save().map(|()| (!self.live.is_over()).then_some(TICK))
    }
}
