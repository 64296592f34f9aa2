//! `quadrop watch`.

mod duel;
mod outside;

use std::time::Duration;

use quadrop_base::error::Result;
use quadrop_base::keywords::numbers::count;
use quadrop_base::text::{grouped, printable};
use quadrop_engine::search::{Bot, Lookahead, RankedMove};
use quadrop_engine::{Game, Player};
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::{Board, Columns, Limit, Outcome, Piece, Rules, Supply, Turn};
use quadrop_jobs::settings::{PlayerSettings, VersusSettings};
use quadrop_jobs::{Conditions, Setup, TbpPlayer};
use quadrop_run::Stop;
use ratatui::crossterm::event::KeyCode;
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;

use super::Status;
use super::console::Console;
use super::flags::{PlayerFlags, positive, show_bot};
use super::tui::{self, App, Pace, Screen};

/// Watch the bot play in the terminal, alone or in a match
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop watch --rules guideline --speed 5\n  quadrop watch attack patterns"
)]
#[command(mut_args(show_bot))]
pub(super) struct Args {
    /// Two players, as for `versus`
    #[arg(value_names = ["A", "B"], num_args = 2)]
    sides: Vec<String>,
    /// Pieces a second at the start
    #[arg(long, value_name = "X", default_value_t = 4.0, value_parser = positive)]
    speed: f64,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// The game of the seed to play, counting from 0
    #[arg(long, value_name = "K", default_value = "0", value_parser = count)]
    game: u64,
    #[command(flatten)]
    player: PlayerFlags,
}

struct Watch {
    setup: Setup,
    bot: Bot,
    game: Game,
    scene: Scene,
    /// The ranking for the turn after this many pieces.
    ranked: Option<(u64, Vec<RankedMove>)>,
    danger: Danger,
    pace: Pace,
}

/// Places the model's opinion of a board between that of an empty one and that of a dreadful one.
struct Danger {
    bot: Bot,
    calm: f64,
    dreadful: f64,
}

impl Danger {
    fn new(setup: &Setup) -> Self {
        let mut danger = Self { bot: setup.bot().lookahead(Lookahead::GREEDY), calm: 0.0, dreadful: 0.0 };
        let holey: Vec<u16> =
            (0..setup.rules.height() - 2).map(|y| !(0b10_0001 << (y * 3 % 5)) & 0x3ff).collect();
        [danger.calm, danger.dreadful] = [Board::default(), Board::from_rows(&holey).unwrap_or_default()]
            .map(|board| danger.value(setup, &board));
        danger
    }

    fn value(&mut self, setup: &Setup, board: &Board) -> f64 {
        self.bot
            .best(setup.rules, &Columns::of(board), Supply::plain(&[Piece::T]))
            .map_or(f64::MIN, |best| best.score)
    }

    fn gauge(&mut self, setup: &Setup, board: &Board) -> Line<'static> {
        let level = ((self.calm - self.value(setup, board)) / (self.calm - self.dreadful).abs() * 20.0)
            .clamp(0.0, 20.0) as usize;
        let colour = [Color::Green, Color::Yellow, Color::Red][level / 7];
        Line::from(vec!["Danger ".into(), "█".repeat(level).fg(colour), "·".repeat(20 - level).dark_gray()])
    }
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let player = PlayerSettings::from(self.player.clone());
        let control = player.machine.control(&console.warnings());
        let (pace, stop) = (Pace::new(self.speed, self.paused), Stop::default());
        if let Ok(sides) = self.sides.clone().try_into() {
            return duel::watch(
                &VersusSettings { player, ..Default::default() },
                sides,
                self.game,
                pace,
                console,
            );
        } else if let Some((deal, bot)) = player.outside_bot(&control)? {
            let bot = (bot.stop(stop.clone()), TbpPlayer::rest as fn(&mut _));
            return outside::watch(&deal, self.game, bot, &stop, pace, console);
        } else if let Some((deal, advisor)) = player.specialist(&control)? {
            return outside::watch(&deal, self.game, (advisor.player(), |_| ()), &stop, pace, console);
        }
        control.install(|| self.play(player.setup(&control)?, console))
    }

    fn play(self, setup: Setup, console: &Console) -> Result<Status> {
        tui::require("watch")?;
        let mut watch = Watch {
            bot: setup.bot(),
            game: setup.game(self.game),
            scene: Scene::default(),
            ranked: None,
            danger: Danger::new(&setup),
            pace: Pace::new(self.speed, self.paused),
            setup,
        };
        let status = tui::run(&mut watch, console)?;
        print_outcome(&watch.setup.conditions(), watch.game.outcome(), console).map(|()| status)
    }
}

fn print_outcome(conditions: &Conditions, outcome: &Outcome, console: &Console) -> Result<()> {
    console.print(format_args!(
        "{conditions}\n{} pieces, {} lines",
        grouped(outcome.pieces),
        grouped(outcome.lines)
    ))
}

/// The current piece, the next and the held one.
fn hand(turn: &Turn) -> [Line<'static>; 3] {
    let shown = [&turn.queue()[..turn.queue().len().min(2)], turn.held().as_slice()].concat();
    tui::pieces(format!("Now       Next      {}", turn.held().map_or("", |_| "Held")), &shown)
}

fn screen(rules: Rules, scene: Scene, panel: Vec<Line<'static>>) -> Screen {
    let (rows, spare_rows) = (rules.height(), rules.lock_rows() - rules.height());
    Screen { scene, rows, spare_rows, panel, help: Pace::HELP }
}

fn step(game: &mut Game, bot: &mut Bot, scene: &mut Scene) -> bool {
    game.step(bot, Limit::NONE).map(|placement| scene.lock(placement)).is_some()
}

impl App for Watch {
    type Screen = Screen;

    fn screen(&mut self) -> Result<Screen> {
        let (rules, outcome, mut scene) = (self.setup.rules, *self.game.outcome(), self.scene.clone());
        let state = self.pace.describe(outcome.end.is_loss(), "pieces");
        let mut panel = vec![
            format!("{} ({})", printable(self.setup.model.name()), self.setup.lookahead).bold().into(),
            state.into(),
        ];
        panel.extend(tui::counters(&outcome));
        panel.push(self.danger.gauge(&self.setup, &outcome.board));

        if let Some(turn) = self.game.turn(self.bot.preview().max(1), Limit::NONE) {
            let lookahead = self.setup.lookahead.with_preview(turn.supply.queue.len() - 1);
            panel.extend(hand(&turn));
            if self.ranked.as_ref().is_none_or(|ranked| ranked.0 != outcome.pieces) {
                self.ranked =
                    Some((outcome.pieces, self.bot.rank_as(lookahead, rules, &outcome.board, turn.supply)?));
            }
            let ranked = self.ranked.as_ref().map_or(&[][..], |ranked| &ranked.1);
            panel.push("Best moves  turns  column       value".bold().into());
            panel.extend((1..=5).zip(ranked).map(|(rank, RankedMove { placement, value, .. })| {
                let value = if value.abs() < 1e6 { format!("{value:.2}") } else { "lost".to_owned() };
                format!(
                    "{rank}. {:<8} {:>5}  {:>6} {value:>11}",
                    placement.piece(),
                    placement.rotation(),
                    placement.x()
                )
                .into()
            }));
            // The beam can make the bot play another move than the one ranked first.
            if let Some(placement) = self.bot.choose(&turn) {
                scene = scene.with(placement, Tile::Ghost(placement.piece()));
            }
        }
        Ok(screen(rules, scene, panel))
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        self.pace.press(key, || step(&mut self.game, &mut self.bot, &mut self.scene));
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        Ok(Some(self.pace.tick(|| step(&mut self.game, &mut self.bot, &mut self.scene))))
    }
}
