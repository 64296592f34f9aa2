//! The terminal interface that `watch`, `human` and `replay` share.

mod duel;
mod layout;
mod pace;
mod screen;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers, KeyboardEnhancementFlags};
use crossterm::style::Print;
use crossterm::{cursor, execute, queue, terminal};
use quadrop_base::error::{Result, ensure, io_error};

pub(super) use self::duel::Duel;
pub(super) use self::layout::{Block, beside, framed};
pub(super) use self::pace::Pace;
pub(super) use self::screen::{Screen, counters, pieces};
use super::Status;
use super::console::Console;

/// How long a wait for a key goes without a look at the signals.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// What an [`App`] shows.
pub(super) trait Draw {
    /// The columns and the rows that it needs.
    fn least_size(&self) -> (usize, usize);

    /// Its lines, in a window that is at least that large.
    fn draw(&self, columns: usize, rows: usize) -> Block;
}

/// Something that is shown until it is over.
pub(super) trait App {
    /// Whether the terminal is asked to report when keys come up.
    const WANTS_RELEASES: bool = false;

    fn screen(&mut self) -> Result<impl Draw>;

    /// Letters come in lower case.
    fn press(&mut self, key: KeyCode) -> Result<()>;

    /// The same, for a key that may also be repeating or coming up.
    fn key(&mut self, key: KeyCode, kind: KeyEventKind) -> Result<()> {
        if kind == KeyEventKind::Release { Ok(()) } else { self.press(key) }
    }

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

/// The terminal's other screen, in raw mode. Dropping it restores the terminal.
struct Terminal {
    /// What is on it, and its size then.
    shown: (Block, (u16, u16)),
}

impl Terminal {
    fn open(wants_releases: bool) -> io::Result<Self> {
        let terminal = Self { shown: Default::default() };
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            Self::restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide)?;
        if wants_releases {
            // A terminal that cannot report them ignores this, and Windows always does report them.
            let flags = KeyboardEnhancementFlags::all() - KeyboardEnhancementFlags::REPORT_ALTERNATE_KEYS;
            _ = execute!(io::stdout(), event::PushKeyboardEnhancementFlags(flags));
        }
        Ok(terminal)
    }

    fn restore() {
        // The other screen has flags of its own, so this touches nobody else's.
        _ = execute!(io::stdout(), event::PopKeyboardEnhancementFlags);
        _ = execute!(io::stdout(), cursor::Show, terminal::LeaveAlternateScreen);
        _ = terminal::disable_raw_mode();
    }

    /// Returns whether the window is large enough.
    fn show(&mut self, screen: &impl Draw) -> io::Result<bool> {
        let (size, (width, height)) = (terminal::size()?, screen.least_size());
        let (columns, rows) = (usize::from(size.0), usize::from(size.1));
        let fits = columns >= width && rows >= height;
        let advice = || {
            vec![
                "This window is too small:".to_owned(),
                format!("it needs {width}x{height}."),
                "Enlarge it, or press q.".to_owned(),
            ]
        };
        let mut lines = if fits { screen.draw(columns, rows) } else { advice() };
        lines.resize(rows, String::new());
        let (lines, mut out) = (beside(&[(lines, columns)]), Vec::new());
        for (y, line) in (0..).zip(&lines) {
            if self.shown.1 != size || self.shown.0.get(usize::from(y)) != Some(line) {
                queue!(out, cursor::MoveTo(0, y), Print(line))?;
            }
        }
        self.shown = (lines, size);
        io::stdout().write_all(&out).and_then(|()| io::stdout().flush()).map(|()| fits)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        Self::restore();
    }
}

/// The terminal's events, for as long as both results live. They are read on a thread that nothing waits for, since
/// crossterm's read never returns once a terminal has been closed.
fn events() -> (Receiver<io::Result<Event>>, Arc<()>) {
    let ((sender, events), listener) = (mpsc::sync_channel(64), Arc::new(()));
    let is_wanted = Arc::downgrade(&listener);
    std::thread::spawn(move || {
        while is_wanted.strong_count() > 0 {
            let event = event::poll(LONGEST_WAIT).and_then(|has_one| has_one.then(event::read).transpose());
            _ = event.transpose().map(|event| sender.send(event));
        }
    });
    (events, listener)
}

/// Shows `app` until it is over, the user quits, or a signal comes.
pub(super) fn run<A: App>(app: &mut A, console: &Console) -> Result<Status> {
    let (failed, stop) = (io_error(Path::new("the terminal")), console.catch_signals());
    let mut terminal = Terminal::open(A::WANTS_RELEASES).map_err(&failed)?;
    let (events, _listener) = events();
    while !stop.is_requested() {
        let fits = terminal.show(&app.screen()?).map_err(&failed)?;
        // Time stands still while the game cannot be seen.
        let Some(mut wait) = (if fits { app.tick()? } else { Some(Duration::MAX) }) else { break };
        while let Ok(event) = events.recv_timeout(std::mem::take(&mut wait).min(LONGEST_WAIT)) {
            let Event::Key(key) = event.map_err(&failed)? else { continue };
            let code = if let KeyCode::Char(letter) = key.code {
                KeyCode::Char(letter.to_ascii_lowercase())
            } else {
                key.code
            };
            match code {
                _ if key.kind == KeyEventKind::Release => app.key(code, key.kind)?,
                KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    return Ok(Status::Interrupted);
                }
                KeyCode::Char('q') | KeyCode::Esc => return Ok(Status::Done),
                _ if !fits => {}
                _ => app.key(code, key.kind)?,
            }
        }
    }
    Ok(console.status())
}
