//! `quadrop watch` with one player. It is asked on a thread of its own, so keys work while it thinks or stalls.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use crossterm::event::KeyCode;
use crossterm::style::{Color, Stylize};
use quadrop_base::error::{Error, Result};
use quadrop_base::text::{grouped, printable};
use quadrop_engine::{Game, Player, RankedMove};
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::{End, Limit, Placement};
use quadrop_jobs::settings::Settings;
use quadrop_jobs::{Conditions, Danger};
use quadrop_run::Stop;

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::tui::{self, App, Draw, Pace, Screen};

/// How long the screen waits for a move that is due.
const WAIT: Duration = Duration::from_millis(30);
/// How long the player may calculate while nobody wants its next move.
const IDLE: Duration = Duration::from_secs(1);
/// How many of the best moves are listed.
const LISTED: usize = 5;

/// A game, and whether to rank the moves of its next turn.
type Question = (Game, bool);

struct Answer {
    /// The game after the player's turn.
    game: Game,
    placement: Option<Placement>,
    ranked: Option<Vec<RankedMove>>,
}

struct Watch {
    conditions: Conditions,
    pace: Pace,
    danger: Danger,
    table: Table,
}

/// The game on the screen, which is one move behind the player's.
struct Table {
    game: Game,
    scene: Scene,
    next: Option<Answer>,
    failure: Option<Error>,
    questions: Sender<Question>,
    answers: Receiver<Result<Answer>>,
}

pub(super) fn watch(settings: &Settings, game: u64, pace: Pace, console: &Console) -> Result<Status> {
    let stop = Stop::default();
    let control = settings.machine.control(&console.warnings().stop(stop.clone()));
    let (conditions, mut player) = settings.resolve(None, &control)?;
    control.install(|| tui::require("watch"))?;
    let (game, danger) = (conditions.deal.game(game), Danger::new(&*player, conditions.deal.rules)?);
    let ((questions, asked), (answered, answers)) = (mpsc::channel(), mpsc::channel());
    _ = questions.send((game.clone(), pace.is_leisurely()));
    thread::scope(|scope| {
        scope.spawn(|| {
            control.install(move || {
                serve(&mut *player, &asked, &answered);
                Ok(())
            })
        });
        let table = Table { game, scene: Scene::default(), next: None, failure: None, questions, answers };
        let mut watch = Watch { conditions, pace, danger, table };
        let status = tui::run(&mut watch, console);
        stop.request();
        let [pieces, lines] =
            [watch.table.game.outcome().pieces, watch.table.game.outcome().lines].map(grouped);
        console.print(format_args!("{}\n{pieces} pieces, {lines} lines", watch.conditions))?;
        watch.table.failure.map_or(status, Err)
    })
}

fn serve(player: &mut dyn Player, questions: &Receiver<Question>, answers: &Sender<Result<Answer>>) {
    let has_values = player.describe().output.is_some();
    let answer = |player: &mut dyn Player, (mut game, wants_ranking): Question| {
        let mut ahead = game.clone();
        let turn = ahead.turn(player.preview(), Limit::NONE);
        // A beam can make a player choose another move than the one that it ranks first.
        let placement = game.step(player, Limit::NONE);
        player.failure().map_or(Ok(()), Err)?;
        let ranked = match turn {
            Some(turn) if !has_values => Some(RankedMove::in_order(&turn, placement.as_slice())),
            Some(turn) => wants_ranking.then(|| player.rank_turn(&turn).unwrap_or_default()),
            None => Some(Vec::new()),
        };
        Ok(Answer { game, placement, ranked })
    };
    loop {
        match questions.recv_timeout(IDLE) {
            Ok(question) => _ = answers.send(answer(player, question)),
            Err(RecvTimeoutError::Timeout) => player.rest(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl Table {
    fn collect(&mut self) {
        if self.next.is_none() && self.failure.is_none() && self.game.outcome().end == End::Unfinished {
            match self.answers.recv_timeout(WAIT) {
                Ok(Ok(answer)) => self.next = Some(answer),
                Ok(Err(failure)) => self.failure = Some(failure),
                Err(_) => {}
            }
        }
    }

    fn step(&mut self, wants_ranking: bool) -> bool {
        self.collect();
        let Some(Answer { game, placement, .. }) = self.next.take() else { return false };
        self.game = game;
        let Some(placement) = placement else { return false };
        self.scene.lock(placement);
        self.questions.send((self.game.clone(), wants_ranking)).is_ok()
    }
}

fn gauge(danger: f64) -> String {
    let level = (danger * 20.0) as usize;
    let colour = [Color::DarkGreen, Color::DarkYellow, Color::DarkRed][level / 7];
    format!("Danger {}{}", "█".repeat(level).with(colour), "·".repeat(20 - level).dark_grey())
}

impl App for Watch {
    fn screen(&mut self) -> Result<impl Draw> {
        let Self { conditions: Conditions { deal, player }, pace, danger, table } = self;
        if pace.is_leisurely() && table.next.take_if(|answer| answer.ranked.is_none()).is_some() {
            _ = table.questions.send((table.game.clone(), true));
        }
        table.collect();
        let (rules, outcome, mut scene) = (deal.rules, *table.game.outcome(), table.scene.clone());
        let state = match outcome.end {
            End::Forfeit => "Game over: it suggested no legal move".to_owned(),
            end => pace.describe(end.is_loss(), "pieces"),
        };
        let search = player.lookahead.map_or(String::new(), |lookahead| format!(" ({lookahead})"));
        let mut panel = vec![format!("{}{search}", printable(&player.name)).bold().to_string(), state];
        panel.extend(tui::counters(&outcome));
        panel.extend(rules.steers().then(|| format!("Attack {}", outcome.attack)));
        panel.push(gauge(danger.of(&outcome.board)));
        // Looking at the next piece deals it, which the player's own game must not notice.
        if let Some(turn) = table.game.clone().turn(1, Limit::NONE) {
            let shown = [&turn.queue()[..turn.queue().len().min(2)], turn.held().as_slice()].concat();
            panel.extend(tui::pieces(
                format!("Now       Next      {}", turn.held().map_or("", |_| "Held")),
                &shown,
            ));
        }
        if let Some(Answer { placement: Some(placement), ranked, .. }) = &table.next {
            scene = scene.with(*placement, Tile::Ghost(placement.piece()));
            panel.extend(ranked.iter().flat_map(|ranked| best_moves(ranked, player.output.is_some())));
        }
        let spare_rows = rules.lock_rows() - rules.height();
        Ok(Screen { scene, rows: rules.height(), spare_rows, panel, help: Pace::HELP.to_owned() })
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        self.pace.press(key, || self.table.step(true));
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        let wants_ranking = self.pace.is_leisurely();
        let wait = self.pace.tick(|| self.table.step(wants_ranking));
        Ok(self.table.failure.is_none().then_some(wait))
    }
}

/// A player with no values has ranked only its own choice.
fn best_moves(ranked: &[RankedMove], has_values: bool) -> Vec<String> {
    let line = |(rank, RankedMove { placement, value, .. }): (usize, &RankedMove)| {
        let value = match value.abs() < 1e6 {
            _ if !has_values => "-".to_owned(),
            true => format!("{value:.2}"),
            false => "lost".to_owned(),
        };
        format!(
            "{rank}. {:<8} {:>5}  {:>6} {value:>11}",
            placement.piece(),
            placement.rotation(),
            placement.x()
        )
    };
    let lines = (1..=if has_values { LISTED } else { 1 }).zip(ranked).map(line);
    ["Best moves  turns  column       value".bold().to_string()].into_iter().chain(lines).collect()
}
