//! Steps through a recording in the terminal.

use std::time::Duration;

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable};
use quadrop_game::scene::Tile;
use quadrop_jobs::{RecordedGame, Recording};
use ratatui::crossterm::event::KeyCode;
use ratatui::style::Stylize;

use super::cursor::Cursor;
use crate::cli::tui::{self, App, Screen};

pub(super) struct Viewer {
    recording: Recording,
    game: RecordedGame,
    cursor: Cursor,
}

impl Viewer {
    pub(super) fn new(recording: Recording, game: RecordedGame, at: u64, speed: f64) -> Self {
        Self { recording, game, cursor: Cursor::new(at, speed) }
    }

    fn change_game(&mut self, by: isize) {
        let games = self.recording.games();
        let now = games.partition_point(|game| game.game < self.game.game);
        if let Some(&game) = now.checked_add_signed(by).and_then(|next| games.get(next)) {
            (self.game, self.cursor.at) = (game, 0);
        }
    }
}

impl App for Viewer {
    type Screen = Screen;

    fn screen(&mut self) -> Result<Screen> {
        let ((outcome, mut scene), coming) = (
            self.recording.scene(self.game.game, self.cursor.at)?,
            self.recording.moves(self.game.game, self.cursor.at..self.cursor.at + 2)?,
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
        panel.push(self.cursor.prompt().into());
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
        match self.cursor.press(key, self.game.pieces) {
            0 => {}
            by => self.change_game(by),
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        Ok(Some(self.cursor.tick(self.game.pieces)))
    }
}
