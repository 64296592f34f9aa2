//! The positions that an engine is asked about, drawn to be nasty.

use quadrop_base::{Random, Seed};
use quadrop_game::{Board, FULL_ROW, MAX_HEIGHT, Piece, Rules, Shape, WIDTH};
use quadrop_reference::{self as reference, Grid, Move};
use serde_json::{Value, json};

use super::super::generate;
use crate::check::Plain;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub rules: Rules,
    /// Row masks from the bottom up, with no empty row on top.
    pub board: Vec<u16>,
    pub piece: Piece,
}

impl Question {
    /// Position `number` of a seed. Without rules, they are classic, and half the boards have an unusual height.
    pub(super) fn generate(rules: Option<Rules>, seed: Seed, number: u64) -> Self {
        let random = &mut Random::new(seed, number);
        let height = [20, 4 + random.below(MAX_HEIGHT - 3)][random.below(2)];
        let rules = rules.unwrap_or_else(|| Rules::classic(height).expect("the height is in range"));
        // Under reference rules, a cell in the top row has already ended the game.
        let rows = if rules.has_hidden_rows() {
            rules.height() + 2
        } else {
            rules.height() - usize::from(rules == Rules::REFERENCE)
        };
        let piece = Piece::ALL[random.below(7)];
        let board = match random.below(4) {
            0 => socket(random, piece, rows),
            1 if rules.steers() => cave(random, piece, rules.height()),
            _ => generate::board(random, rows).rows().to_vec(),
        };
        Self { rules, board: trimmed(board), piece }
    }

    /// The legal moves, by the reference simulator.
    pub(super) fn moves(&self) -> Vec<Move> {
        let grid = Grid::from_masks(&self.board, self.rules.capacity());
        reference::moves_with_hold(self.rules.plain(), &grid, self.piece.plain(), None)
    }

    /// Whether a game could stand there.
    pub(super) fn is_valid(&self) -> bool {
        Board::from_rows(&self.board).is_ok()
    }

    pub(super) fn cell_count(&self) -> u32 {
        self.board.iter().map(|row| row.count_ones()).sum()
    }

    /// The line that the engine is sent.
    pub(super) fn to_json(&self) -> Value {
        let Self { rules, board, piece } = self;
        let mut line =
            json!({"rules": rules.name(), "height": rules.height(), "board": board, "piece": piece});
        if rules.steers() && !rules.has_tucks() {
            line["tucks"] = false.into();
        }
        line
    }
}

pub(super) fn trimmed(mut rows: Vec<u16>) -> Vec<u16> {
    while rows.pop_if(|row| *row == 0).is_some() {}
    rows
}

fn any_shape(random: &mut Random, piece: Piece) -> &'static Shape {
    &piece.shapes()[random.below(piece.shapes().len())]
}

/// Opens a cell of each row that is full.
fn unclear(random: &mut Random, rows: &mut [u16]) {
    rows.iter_mut().filter(|row| **row == FULL_ROW).for_each(|row| *row ^= 1 << random.below(WIDTH));
}

/// A solid stack with a socket for the piece, so that any of its rows may clear: split ones, and the top one.
fn socket(random: &mut Random, piece: Piece, height: usize) -> Vec<u16> {
    let shape = any_shape(random, piece);
    let (x, room) =
        (random.below(WIDTH + 1 - usize::from(shape.width)), height + 1 - usize::from(shape.height));
    // From `room` up, the piece would stick out of the board.
    let y = [random.below(room), room - random.below(2)][usize::from(random.below(3) == 0)];
    let mut rows = vec![FULL_ROW; (y + usize::from(shape.height) + random.below(3)).min(height)];
    let mut shaft = 0;
    for (row, cells) in rows[y..].iter_mut().zip(shape.rows.into_iter().chain(std::iter::repeat(0))) {
        shaft |= cells << x;
        *row &= !(shaft | u16::from(random.below(3) == 0) << random.below(WIDTH));
    }
    unclear(random, &mut rows);
    rows
}

/// A solid stack with a winding passage in the piece's own shapes, which only tucks and kicks can follow.
fn cave(random: &mut Random, piece: Piece, height: usize) -> Vec<u16> {
    let mut rows = vec![FULL_ROW; 1 + random.below(height.min(9))];
    let (mut x, mut y) = (random.below(WIDTH), rows.len());
    for _ in 0..2 + random.below(4) {
        let shape = any_shape(random, piece);
        x = (x + random.below(5)).saturating_sub(2).min(WIDTH - usize::from(shape.width));
        y = y.saturating_sub(random.below(3));
        rows[y..].iter_mut().zip(shape.rows).for_each(|(row, cells)| *row &= !(cells << x));
    }
    unclear(random, &mut rows);
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 400 positions have a move that `is_nasty`.
    fn count(rules: Option<Rules>, is_nasty: impl Fn(&Question, &Move) -> bool) -> usize {
        let questions = (0..400).map(|number| Question::generate(rules, Seed::for_tests(), number));
        let valid = questions.inspect(|question| assert!(question.is_valid(), "{question:?}"));
        valid.filter(|question| question.moves().iter().any(|step| is_nasty(question, step))).count()
    }

    #[test]
    fn positions_have_split_clears_the_top_row_and_tucks() {
        let is_split = |step: &Move| step.full_rows.windows(2).any(|pair| pair[1] - pair[0] > 1);
        assert!(count(None, |_, step| is_split(step)) >= 2);
        assert!(count(None, |asked, step| step.full_rows.contains(&(asked.rules.height() as i32 - 1))) >= 2);
        assert!(count(Some(Rules::REFERENCE), |_, step| step.over) >= 20);
        let is_covered = |asked: &Question, [x, y]: [i32; 2]| {
            asked.board.iter().skip(y as usize).any(|row| row >> x & 1 == 1)
        };
        assert!(
            count(Some(Rules::GUIDELINE), |asked, step| step.cells.iter().any(|&c| is_covered(asked, c)))
                >= 100
        );
    }
}
