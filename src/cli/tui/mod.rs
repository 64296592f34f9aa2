//! The terminal interface that `watch`, `human` and `replay` share.

mod duel;
mod pace;
mod screen;

use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use quadrop_base::error::{Result, ensure, io_error};
use ratatui::Frame;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::widgets::{Paragraph, Wrap};

pub(super) use self::duel::Duel;
pub(super) use self::pace::Pace;
pub(super) use self::screen::{Screen, counters, pieces};
use super::Status;
use super::console::Console;

/// What an [`App`] shows.
pub(super) trait Draw {
    /// The columns and the rows that it needs.
    fn least_size(&self) -> (u16, u16);

    fn draw(&self, frame: &mut Frame);
}

/// Returns whether the window is large enough.
fn draw_if_it_fits(screen: &impl Draw, frame: &mut Frame) -> bool {
    let (area, (width, height)) = (frame.area(), screen.least_size());
    if area.width < width || area.height < height {
        let message = format!("This window is too small: it needs {width}x{height}. Enlarge it, or press q.");
        frame.render_widget(Paragraph::new(message).wrap(Wrap { trim: true }), area);
        return false;
    }
    screen.draw(frame);
    true
}

/// Something that is shown until it is over.
pub(super) trait App {
    type Screen: Draw;

    fn screen(&mut self) -> Result<Self::Screen>;

    /// Letters come in lower case.
    fn press(&mut self, key: KeyCode) -> Result<()>;

    /// Lets time pass. Returns how long to wait for a key before the next call, or `None` when it is over.
    fn tick(&mut self) -> Result<Option<Duration>>;
}

pub(super) fn is_available() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

pub(super) fn require(command: &str) -> Result<()> {
    ensure!(is_available(), "`{command}` needs a terminal; `play` alone works without one");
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
        terminal.draw(|frame| fits = draw_if_it_fits(&screen, frame)).map_err(&failed)?;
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
