//! The layout of a match: two boards, each with its waiting garbage, and their figures between them.

use quadrop_base::text::{grouped, printable};
use quadrop_game::versus::{MatchPosition, Side};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Paragraph};

use super::screen::{BOARD_WIDTH, board_lines, pieces};

const PANEL_WIDTH: u16 = 15;
/// A bar of waiting garbage, a board and a panel.
const SIDE_WIDTH: u16 = 1 + BOARD_WIDTH + 1 + PANEL_WIDTH;
const PANEL_HEIGHT: u16 = 11;

pub(in crate::cli) struct Duel {
    pub position: MatchPosition,
    pub names: [String; 2],
    pub rows: usize,
    pub status: String,
    pub help: &'static str,
}

fn panel(name: &str, side: &Side) -> Vec<Line<'static>> {
    let (streak, waiting) = (side.state.streak(), side.state.waiting_garbage());
    let counts = [
        ("Pieces", side.pieces),
        ("Lines", side.lines),
        ("Attack", side.attack),
        ("Combo", streak.combo.into()),
        ("Waiting", waiting.into()),
    ];
    let mut lines = vec![printable(name).bold().into()];
    lines.extend(counts.map(|(label, count)| format!("{label:<8}{}", grouped(count)).into()));
    lines.push(if streak.back_to_back { "Back to back" } else { "" }.into());
    lines.extend(side.state.held().into_iter().flat_map(|held| pieces("Held".to_owned(), &[held])));
    lines
}

impl super::Draw for Duel {
    fn least_size(&self) -> (u16, u16) {
        (2 * SIDE_WIDTH, (self.rows as u16 + 2).max(PANEL_HEIGHT) + 2)
    }

    fn draw(&self, frame: &mut Frame) {
        let area = frame.area();
        let rows = (self.rows as u16 + 4).min(area.height - 4);
        for ((side, name), left) in self.position.sides.iter().zip(&self.names).zip([0, SIDE_WIDTH]) {
            let bar = |y| {
                Line::from(if u32::from(y) < side.state.waiting_garbage() { "▐".red() } else { " ".into() })
            };
            frame.render_widget(
                Paragraph::new(Vec::from_iter((0..rows).rev().map(bar))),
                Rect::new(left, 1, 1, rows),
            );
            let board =
                Paragraph::new(board_lines(&side.scene, self.rows, rows.into())).block(Block::bordered());
            frame.render_widget(board, Rect::new(left + 1, 0, BOARD_WIDTH, rows + 2));
            let place = Rect::new(left + BOARD_WIDTH + 2, 0, PANEL_WIDTH, PANEL_HEIGHT);
            frame.render_widget(Paragraph::new(panel(name, side)), place);
        }
        let lines = vec![Line::from(self.status.as_str()), self.help.dim().into()];
        frame.render_widget(Paragraph::new(lines), Rect::new(0, (rows + 2).max(PANEL_HEIGHT), area.width, 2));
    }
}
