//! `quadrop watch A B`. The game is played on a thread of its own, so keys work while a player thinks.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crossterm::event::KeyCode;
use quadrop_base::error::Result;
use quadrop_base::text::printable;
use quadrop_game::versus::MatchPosition;
use quadrop_jobs::settings::Side;
use quadrop_jobs::{Pairing, Referee, Ruling};
use quadrop_run::Stop;

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::tui::{self, App, Draw, Duel, Pace};

/// How long the screen waits for a move that is due.
const WAIT: Duration = Duration::from_millis(30);

/// The game after something has happened, and how it ended if it has.
type Moment = (MatchPosition, Option<Ruling>);

struct Watch {
    names: [String; 2],
    rows: usize,
    pace: Pace,
    now: Moment,
    later: Receiver<Moment>,
}

pub(super) fn watch(
    games: &quadrop_jobs::Match,
    names: [String; 2],
    game: u64,
    pace: Pace,
    console: &Console,
) -> Result<Status> {
    let stop = Stop::default();
    let control = console.warnings().stop(stop.clone());
    let Pairing { conditions: [contest, _], mut players, tempos } =
        games.prepare(&names.clone().map(Side::Text), &control)?;
    tui::require("watch")?;
    let mut referee = Referee::new(&contest.deal, tempos, game, 1_000_000)?;
    let (sender, later) = mpsc::sync_channel(0);
    let rows = contest.deal.rules.height();
    let watch = Watch { names, rows, pace, now: (referee.position.clone(), None), later };
    thread::scope(|scope| {
        scope.spawn(move || {
            loop {
                let ruling = referee.advance(&mut players);
                let (is_over, has_news) = (ruling.is_some(), referee.events.drain(..).count() > 0);
                let is_unwatched =
                    (is_over || has_news) && sender.send((referee.position.clone(), ruling)).is_err();
                if is_over || is_unwatched {
                    return;
                }
            }
        });
        // Its end of the channel must be gone before the thread is awaited.
        let mut watch = watch;
        let status = tui::run(&mut watch, console);
        stop.request();
        let [a, b] = watch.now.0.sides.each_ref().map(|side| side.attack);
        console.print(format_args!(
            "{}; attack {a} to {b}",
            watch.ruling().unwrap_or("Unfinished".to_owned())
        ))?;
        status
    })
}

fn step(now: &mut Moment, later: &Receiver<Moment>) -> bool {
    later.recv_timeout(WAIT).map(|moment| *now = moment).is_ok()
}

impl Watch {
    fn ruling(&self) -> Option<String> {
        Some(printable(&match self.now.1.as_ref()? {
            Ruling::Draw => "Drawn".to_owned(),
            Ruling::TopOut(loser) => format!("{} wins", self.names[1 - loser]),
            Ruling::Forfeit(loser, reason) => format!("{} forfeits: {reason}", self.names[*loser]),
        }))
    }
}

impl App for Watch {
    fn screen(&mut self) -> Result<impl Draw> {
        let status = self.ruling().unwrap_or_else(|| self.pace.describe(false, "pieces"));
        Ok(Duel {
            position: self.now.0.clone(),
            names: self.names.clone(),
            rows: self.rows,
            status,
            next: Vec::new(),
            help: Pace::HELP.to_owned(),
        })
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        self.pace.press(key, || step(&mut self.now, &self.later));
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        Ok(Some(self.pace.tick(|| step(&mut self.now, &self.later))))
    }
}
