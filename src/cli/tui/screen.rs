//! The layout of a Tetris game: a board, a panel beside it, and a line of help below.

use crossterm::style::{Color, Stylize};
use quadrop_base::text::grouped;
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::{Outcome, Piece, Pose, WIDTH};

use super::{Block, beside, framed};

pub(super) const BOARD_WIDTH: usize = 2 * WIDTH + 2;
const LEAST_WIDTH: usize = 64;
/// The lines of the panel that must be seen. The rest show if there is room.
const LEAST_PANEL: usize = 12;

pub(in crate::cli) struct Screen {
    pub scene: Scene,
    /// The board's rows, and how many more to show above them if there is room.
    pub rows: usize,
    pub spare_rows: usize,
    pub panel: Vec<String>,
    pub help: String,
}

/// Colours from the 256 that nearly every terminal has. Crossterm drops them under `NO_COLOR`, and
/// each tile can still be told by its shape.
fn span(tile: Tile) -> String {
    let colour = |piece: Piece| Color::AnsiValue([45, 220, 134, 70, 197, 69, 208][piece as usize]);
    let styled = match tile {
        Tile::Empty => " .".dark_grey(),
        Tile::Grey => "██".grey(),
        Tile::Of(piece) => "██".with(colour(piece)),
        Tile::Ghost(piece) => "░░".with(colour(piece)),
        Tile::Hint => "<>".white(),
    };
    styled.to_string()
}

/// A label, and some pieces side by side beneath it.
pub(in crate::cli) fn pieces(label: String, pieces: &[Piece]) -> [String; 3] {
    let row = |y: usize| {
        let cells = pieces.iter().flat_map(|&piece| {
            let cells = Pose { piece, orientation: 0, x: 0, y: 0 }
                .placement()
                .map(|placement| placement.cells())
                .unwrap_or_default();
            (0..5).map(move |x| if cells.contains(&[x, y]) { span(Tile::Of(piece)) } else { "  ".into() })
        });
        cells.collect::<String>()
    };
    [label, row(1), row(0)]
}

pub(in crate::cli) fn counters(outcome: &Outcome) -> [String; 3] {
    [("Pieces", outcome.pieces), ("Lines", outcome.lines), ("Score", outcome.score)]
        .map(|(name, count)| format!("{name:<7}{}", grouped(count)))
}

/// The lowest `shown` rows, in a frame, of a board that is `height` high. Where the next row has cells, as it does when
/// a piece appears in a small window, it takes the place of the frame's top.
pub(super) fn board_lines(scene: &Scene, height: usize, shown: usize) -> Vec<String> {
    let tile = |x, y| match scene.tile(x, y) {
        Tile::Empty if y >= height => "  ".into(),
        tile => span(tile),
    };
    let overflows = (0..WIDTH).any(|x| scene.tile(x, shown) != Tile::Empty);
    let rows = (0..shown + usize::from(overflows)).rev().map(|y| (0..WIDTH).map(|x| tile(x, y)).collect());
    framed(rows.collect(), 2 * WIDTH).split_off(overflows.into())
}

impl super::Draw for Screen {
    fn least_size(&self) -> (usize, usize) {
        (LEAST_WIDTH, (self.rows + 2).max(LEAST_PANEL) + 1)
    }

    fn draw(&self, columns: usize, rows: usize) -> Block {
        let board = board_lines(&self.scene, self.rows, (self.rows + self.spare_rows).min(rows - 3));
        let mut lines = beside(&[(board, BOARD_WIDTH + 2), (self.panel.clone(), columns - BOARD_WIDTH - 2)]);
        lines.truncate(rows - 1);
        lines.push(self.help.as_str().dim().to_string());
        lines
    }
}
