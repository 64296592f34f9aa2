//! `quadrop watch` with an outside bot, or a player for attack or score. It is asked on a thread of its own, so keys work while it thinks or stalls.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use quadrop_base::error::{Error, Result};
use quadrop_base::text::printable;
use quadrop_engine::{Game, Player};
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::{End, Limit, Placement};
use quadrop_jobs::{Conditions, Deal};
use quadrop_run::Stop;
use ratatui::crossterm::event::KeyCode;
use ratatui::style::Stylize;

use super::{hand, print_outcome, screen};
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::tui::{self, App, Pace, Screen};

/// How long the screen waits for a move that is due.
const WAIT: Duration = Duration::from_millis(30);
/// How long the bot may calculate while nobody wants its next move.
const IDLE: Duration = Duration::from_secs(1);

/// The game after the bot's turn, and its move.
type Answer = (Game, Option<Placement>);

struct Watch {
    conditions: Conditions,
    pace: Pace,
    table: Table,
}

/// The game on the screen, which is one move behind the bot's.
struct Table {
    game: Game,
    scene: Scene,
    next: Option<Answer>,
    failure: Option<Error>,
    questions: Sender<Game>,
    answers: Receiver<Result<Answer>>,
}

/// `rest` is called while nobody wants the bot's next move, and `stop` is requested at the end.
pub(super) fn watch<P: Player + Send>(
    deal: &Deal,
    game: u64,
    (bot, rest): (P, fn(&mut P)),
    stop: &Stop,
    pace: Pace,
    console: &Console,
) -> Result<Status> {
    tui::require("watch")?;
    let (conditions, game) = (deal.played_by(&bot)?, deal.game(game));
    let ((questions, asked), (answered, answers)) = (mpsc::channel(), mpsc::channel());
    _ = questions.send(game.clone());
    thread::scope(|scope| {
        scope.spawn(move || answer(bot, rest, &asked, &answered));
        let table = Table { game, scene: Scene::default(), next: None, failure: None, questions, answers };
        let mut watch = Watch { conditions, pace, table };
        let status = tui::run(&mut watch, console);
        stop.request();
        print_outcome(&watch.conditions, watch.table.game.outcome(), console)?;
        watch.table.failure.map_or(status, Err)
    })
}

fn answer<P: Player>(
    mut bot: P,
    rest: fn(&mut P),
    questions: &Receiver<Game>,
    answers: &Sender<Result<Answer>>,
) {
    loop {
        match questions.recv_timeout(IDLE) {
            Ok(mut game) => {
                let placement = game.step(&mut bot, Limit::NONE);
                _ = answers.send(bot.failure().map_or(Ok((game, placement)), Err));
            }
            Err(RecvTimeoutError::Timeout) => rest(&mut bot),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl Table {
    fn collect(&mut self, wait: Duration) {
        if self.next.is_none() && self.failure.is_none() && self.game.outcome().end == End::Unfinished {
            match self.answers.recv_timeout(wait) {
                Ok(Ok(answer)) => self.next = Some(answer),
                Ok(Err(failure)) => self.failure = Some(failure),
                Err(_) => {}
            }
        }
    }

    fn step(&mut self) -> bool {
        self.collect(WAIT);
        let Some((game, placement)) = self.next.take() else { return false };
        self.game = game;
        placement
            .inspect(|_| _ = self.questions.send(self.game.clone()))
            .map(|made| self.scene.lock(made))
            .is_some()
    }
}

impl App for Watch {
    type Screen = Screen;

    fn screen(&mut self) -> Result<Screen> {
        let table = &mut self.table;
        table.collect(Duration::ZERO);
        let outcome = *table.game.outcome();
        let state = match outcome.end {
            End::Forfeit => "Game over: it suggested no legal move".to_owned(),
            end => self.pace.describe(end.is_loss(), "pieces"),
        };
        let mut panel = vec![printable(&self.conditions.player.name).bold().into(), state.into()];
        panel.extend(tui::counters(&outcome));
        panel
            .extend(self.conditions.deal.rules.steers().then(|| format!("Attack {}", outcome.attack).into()));
        panel.extend(table.game.turn(1, Limit::NONE).iter().flat_map(hand));
        let scene = match table.next {
            Some((_, Some(placement))) => table.scene.clone().with(placement, Tile::Ghost(placement.piece())),
            _ => table.scene.clone(),
        };
        Ok(screen(self.conditions.deal.rules, scene, panel))
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        self.pace.press(key, || self.table.step());
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        let wait = self.pace.tick(|| self.table.step());
        Ok(self.table.failure.is_none().then_some(wait))
    }
}
