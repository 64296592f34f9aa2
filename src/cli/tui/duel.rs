//! The layout of a match: two boards, each with its waiting garbage, and their figures between them.

use crossterm::style::Stylize;
use quadrop_base::text::{grouped, printable};
use quadrop_game::Piece;
use quadrop_game::versus::{MatchPosition, Side};

use super::screen::{BOARD_WIDTH, board_lines, pieces};
use super::{Block, beside};

const PANEL_WIDTH: usize = 15;
/// A bar of waiting garbage, a board and a panel.
const SIDE_WIDTH: usize = 1 + BOARD_WIDTH + 1 + PANEL_WIDTH;
const PANEL_HEIGHT: usize = 11;

pub(in crate::cli) struct Duel {
    pub position: MatchPosition,
    pub names: [String; 2],
    pub rows: usize,
    /// The pieces that the first side sees coming, if they are shown.
    pub next: Vec<Piece>,
    pub status: String,
    pub help: String,
}

fn panel(name: &str, side: &Side, next: &[Piece]) -> Vec<String> {
    let (streak, waiting) = (side.state.streak(), side.state.waiting_garbage());
    let counts = [
        ("Pieces", side.pieces),
        ("Lines", side.lines),
        ("Attack", side.attack),
        ("Combo", streak.combo.into()),
        ("Waiting", waiting.into()),
    ];
    let mut lines =
        vec![console::truncate_str(&printable(name), PANEL_WIDTH, "…").as_ref().bold().to_string()];
    lines.extend(counts.map(|(label, count)| format!("{label:<8}{}", grouped(count))));
    lines.push(if streak.back_to_back > 0 {
        format!("B2B     {}", grouped(streak.back_to_back.into()))
    } else {
        String::new()
    });
    lines.extend(side.state.held().into_iter().flat_map(|held| pieces("Held".to_owned(), &[held])));
    lines.extend(next.first().map(|_| "Next".to_owned()));
    lines.extend(next.iter().flat_map(|&piece| pieces(String::new(), &[piece]).into_iter().skip(1)));
    lines
}

impl super::Draw for Duel {
    fn least_size(&self) -> (usize, usize) {
        (2 * SIDE_WIDTH, (self.rows + 2).max(PANEL_HEIGHT + 2 * self.next.len()) + 2)
    }

    fn draw(&self, _: usize, rows: usize) -> Block {
        // A person must see a new piece, so in a small window the status and the help share a line.
        let mut notes = vec![self.status.clone(), self.help.as_str().dim().to_string()];
        if !self.next.is_empty() && rows < self.rows + 6 {
            notes.remove(usize::from(!self.status.is_empty()));
        }
        let (rows, mut blocks) = ((self.rows + 4).min(rows - 2 - notes.len()), Vec::new());
        for ((side, name), next) in self.position.sides.iter().zip(&self.names).zip([&self.next[..], &[]]) {
            let waiting = (side.state.waiting_garbage() as usize).min(rows);
            let bar =
                [vec![String::new(); 1 + rows - waiting], vec!["▐".dark_red().to_string(); waiting]].concat();
            let board = board_lines(&side.scene, self.rows, rows);
            blocks.extend([(bar, 1), (board, BOARD_WIDTH + 1), (panel(name, side, next), PANEL_WIDTH)]);
        }
        [beside(&blocks), notes].concat()
    }
}
