//! `quadrop 2048 play --watch`.

use std::time::Duration;

use crossterm::event::KeyCode;
use crossterm::style::{Color, Stylize};
use quadrop_base::error::Result;
use quadrop_base::text::grouped;
use quadrop_twenty48::{Board, Bot, Direction, Game, Player};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::tui::{self, App, Block, Draw, Pace, beside, framed};

const TILE_WIDTH: usize = 8;
const TILE_HEIGHT: usize = 3;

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
    panel: Vec<String>,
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
    fn screen(&mut self) -> Result<impl Draw> {
        let (board, score, moves) = (self.game.board(), self.game.score(), self.game.moves());
        let known = self.values.filter(|known| known.0 == board);
        let (_, values) = *self.values.insert(known.unwrap_or_else(|| (board, self.bot.values(board))));
        let mut panel: Vec<String> = vec![
            self.title.clone().bold().to_string(),
            self.pace.describe(board.is_over(), "moves"),
            format!("Score  {}", grouped(score)),
            format!("Moves  {}", grouped(moves)),
            String::new(),
            "Move          value".bold().to_string(),
        ];
        panel.extend(Direction::ALL.into_iter().zip(values).map(|(direction, value)| {
            let value = value.map_or("illegal".to_owned(), |value| format!("{value:.3}"));
            format!("{:<6}{value:>13}", format!("{direction:?}"))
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
    fn least_size(&self) -> (usize, usize) {
        (64, 4 * TILE_HEIGHT + 1)
    }

    fn draw(&self, columns: usize, _: usize) -> Block {
        let tile = |&exponent: &u8| {
            let text = if exponent == 0 { String::new() } else { (1 << exponent).to_string() };
            let paint =
                |line: String| line.bold().with(Color::AnsiValue(COLOURS[usize::from(exponent)])).to_string();
            (framed(vec![text], TILE_WIDTH - 2).into_iter().map(paint).collect(), TILE_WIDTH)
        };
        let exponents = self.board.exponents();
        let board =
            exponents.chunks(4).flat_map(|row| beside(&Vec::from_iter(row.iter().map(tile)))).collect();
        let left = 4 * TILE_WIDTH + 2;
        [beside(&[(board, left), (self.panel.clone(), columns - left)]), vec![Pace::HELP.dim().to_string()]]
            .concat()
    }
}
