//! The layout of a Tetris game: a board, a panel beside it, and a line of help below.

use quadrop_base::text::grouped;
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::{Outcome, Piece, Pose, WIDTH};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph};

pub(super) const BOARD_WIDTH: u16 = 2 * WIDTH as u16 + 2;
const LEAST_WIDTH: u16 = 64;
/// The lines of the panel that must be seen. The rest show if there is room.
const LEAST_PANEL: u16 = 12;

pub(in crate::cli) struct Screen {
    pub scene: Scene,
    /// The board's rows, and how many more to show above them if there is room.
    pub rows: usize,
    pub spare_rows: usize,
    pub panel: Vec<Line<'static>>,
    pub help: &'static str,
}

/// Colours from the 256 that nearly every terminal has. Crossterm drops them under `NO_COLOR`, and
/// each tile can still be told by its shape.
fn span(tile: Tile) -> Span<'static> {
    let colour =
        |piece: Piece| Style::new().fg(Color::Indexed([45, 220, 134, 70, 197, 69, 208][piece as usize]));
    match tile {
        Tile::Empty => " .".dark_gray(),
        Tile::Grey => "██".gray(),
        Tile::Of(piece) => Span::styled("██", colour(piece)),
        Tile::Ghost(piece) => Span::styled("░░", colour(piece)),
        Tile::Hint => "<>".white(),
    }
}

/// A label, and some pieces side by side beneath it.
pub(in crate::cli) fn pieces(label: String, pieces: &[Piece]) -> [Line<'static>; 3] {
    let row = |y: usize| {
        let cells = pieces.iter().flat_map(|&piece| {
            let cells = Pose { piece, orientation: 0, x: 0, y: 0 }
                .placement()
                .map(|placement| placement.cells())
                .unwrap_or_default();
            (0..5).map(move |x| if cells.contains(&[x, y]) { span(Tile::Of(piece)) } else { "  ".into() })
        });
        cells.collect::<Line>()
    };
    [label.into(), row(1), row(0)]
}

pub(in crate::cli) fn counters(outcome: &Outcome) -> [Line<'static>; 3] {
    [("Pieces", outcome.pieces), ("Lines", outcome.lines), ("Score", outcome.score)]
        .map(|(name, count)| format!("{name:<7}{}", grouped(count)).into())
}

/// The lowest `shown` rows, from the top down, of a board that is `height` high.
pub(super) fn board_lines(scene: &Scene, height: usize, shown: usize) -> Vec<Line<'static>> {
    let tile = |x, y| match scene.tile(x, y) {
        Tile::Empty if y >= height => "  ".into(),
        tile => span(tile),
    };
    (0..shown).rev().map(|y| (0..WIDTH).map(|x| tile(x, y)).collect()).collect()
}

impl super::Draw for Screen {
    fn least_size(&self) -> (u16, u16) {
        (LEAST_WIDTH, (self.rows as u16 + 2).max(LEAST_PANEL) + 1)
    }

    fn draw(&self, frame: &mut Frame) {
        let area = frame.area();
        let rows = (self.rows + self.spare_rows).min(usize::from(area.height) - 3);
        let lines = board_lines(&self.scene, self.rows, rows);
        frame.render_widget(
            Paragraph::new(lines).block(Block::bordered()),
            Rect::new(0, 0, BOARD_WIDTH, rows as u16 + 2),
        );
        let bottom = (rows as u16 + 2).max(self.panel.len() as u16).min(area.height - 1);
        frame.render_widget(
            Paragraph::new(self.panel.clone()),
            Rect::new(BOARD_WIDTH + 2, 0, area.width - BOARD_WIDTH - 2, bottom),
        );
        frame.render_widget(Paragraph::new(self.help).dim(), Rect::new(0, bottom, area.width, 1));
    }
}
