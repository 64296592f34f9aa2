//! `quadrop 2048 play --watch`.

use std::time::Duration;

use quadrop_base::error::Result;
use quadrop_base::text::grouped;
use quadrop_twenty48::{Board, Bot, Direction, Game, Player};
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Paragraph};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::tui::{self, App, Draw, Pace};

const TILE_WIDTH: u16 = 8;
const TILE_HEIGHT: u16 = 3;

/// A terminal colour for each exponent.
const COLOURS: [u8; 16] = [238, 252, 229, 215, 209, 203, 197, 228, 220, 148, 77, 43, 39, 69, 135, 201];

struct Watch {
    title: String,
    bot: Bot,
    game: Game,
    pace: Pace,
    /// The values of the moves on this board.
    values: Option<(Board, [Option<f32>; 4])>,
}

struct Screen {
    board: Board,
    panel: Vec<Line<'static>>,
}

pub(super) fn run(console: &Console, title: String, bot: Bot, game: Game, speed: f64) -> Result<Status> {
    tui::require("--watch")?;
    let mut watch = Watch { title, bot, game, pace: Pace::new(speed, false), values: None };
    let status = tui::run(&mut watch, console)?;
    let Watch { title, game, .. } = watch;
    let end = super::play::describe_game(game.board(), game.score(), game.moves());
    console.print(format_args!("{title}\n{end}"))?;
    Ok(status)
}

/// Makes a move, unless the game is over.
fn step(bot: &mut Bot, game: &mut Game) -> bool {
    bot.choose(game).and_then(|direction| game.play(direction)).is_some()
}

impl App for Watch {
    type Screen = Screen;

    fn screen(&mut self) -> Result<Screen> {
        let (board, score, moves) = (self.game.board(), self.game.score(), self.game.moves());
        let known = self.values.filter(|known| known.0 == board);
        let (_, values) = *self.values.insert(known.unwrap_or_else(|| (board, self.bot.values(board))));
        let mut panel: Vec<Line> = vec![
            self.title.clone().bold().into(),
            self.pace.describe(board.is_over(), "moves").into(),
            format!("Score  {}", grouped(score)).into(),
            format!("Moves  {}", grouped(moves)).into(),
            "".into(),
            "Move          value".bold().into(),
        ];
        panel.extend(Direction::ALL.into_iter().zip(values).map(|(direction, value)| {
            let value = value.map_or("illegal".to_owned(), |value| format!("{value:.3}"));
            format!("{:<6}{value:>13}", format!("{direction:?}")).into()
        }));
        Ok(Screen { board, panel })
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        self.pace.press(key, || step(&mut self.bot, &mut self.game));
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        Ok(Some(self.pace.tick(|| step(&mut self.bot, &mut self.game))))
    }
}

impl Draw for Screen {
    fn least_size(&self) -> (u16, u16) {
        (64, 4 * TILE_HEIGHT + 1)
    }

    fn draw(&self, frame: &mut Frame) {
        for (cell, exponent) in (0..).zip(self.board.exponents()) {
            let text = if exponent == 0 { String::new() } else { (1 << exponent).to_string() };
            let tile = Paragraph::new(text.bold()).centered().block(Block::bordered());
            let place = Rect::new(cell % 4 * TILE_WIDTH, cell / 4 * TILE_HEIGHT, TILE_WIDTH, TILE_HEIGHT);
            frame.render_widget(tile.fg(Color::Indexed(COLOURS[usize::from(exponent)])), place);
        }
        let (left, bottom, width) = (4 * TILE_WIDTH + 2, 4 * TILE_HEIGHT, frame.area().width);
        frame.render_widget(Paragraph::new(self.panel.clone()), Rect::new(left, 0, width - left, bottom));
        frame.render_widget(Paragraph::new(Pace::HELP).dim(), Rect::new(0, bottom, width, 1));
    }
}
