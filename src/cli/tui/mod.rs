//! The terminal interface that `watch`, `human` and `replay` share.

mod screen;

use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};

pub(super) use self::screen::{Screen, counters, pieces};
use super::Status;
use super::console::Console;
use crate::error::{Result, ensure, io_error};

/// Something that is shown until it is over.
pub(super) trait App {
    fn screen(&mut self) -> Result<Screen>;

    /// Letters come in lower case.
    fn press(&mut self, key: KeyCode) -> Result<()>;

    /// Lets time pass. Returns how long to wait for a key before the next call, or `None` when it is over.
    fn tick(&mut self) -> Result<Option<Duration>>;
}

pub(super) fn is_available() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

pub(super) fn require(command: &str) -> Result<()> {
    ensure!(is_available(), "`{command}` needs a terminal; `quadrop play` works without one");
    Ok(())
}

/// Restores the terminal however the interface is left. On a panic, ratatui's hook has done so first.
struct Restorer;

impl Drop for Restorer {
    fn drop(&mut self) {
        _ = ratatui::try_restore();
    }
}

/// Shows `app` until it is over, the user quits, or a signal comes.
pub(super) fn run(app: &mut impl App, console: &Console) -> Result<Status> {
    let (failed, stop, _restorer) = (io_error(Path::new("the terminal")), console.catch_signals(), Restorer);
    let mut terminal = ratatui::try_init().map_err(&failed)?;
    while !stop.is_requested() {
        let (screen, mut fits) = (app.screen()?, true);
        terminal.draw(|frame| fits = screen.draw(frame)).map_err(&failed)?;
        // Time stands still while the game cannot be seen.
        let Some(mut wait) = (if fits { app.tick()? } else { Some(Duration::MAX) }) else { break };
        while event::poll(std::mem::take(&mut wait).min(Duration::from_millis(50))).map_err(&failed)? {
            let Event::Key(key) = event::read().map_err(&failed)? else { continue };
            match key.code {
                _ if key.kind == KeyEventKind::Release => {}
                KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    return Ok(Status::Interrupted);
                }
                KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Ok(Status::Done),
                _ if !fits => {}
                KeyCode::Char(letter) => app.press(KeyCode::Char(letter.to_ascii_lowercase()))?,
                code => app.press(code)?,
            }
        }
    }
    Ok(console.status())
}
