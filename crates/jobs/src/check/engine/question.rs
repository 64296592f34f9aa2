//! The positions that an engine is asked about, drawn to be nasty.

use quadrop_base::{Random, Seed};
use quadrop_formats::trace::Cells;
use quadrop_game::{Board, FULL_ROW, Key, MAX_HEIGHT, Piece, Placement, Rules, Shape, Spin, Streak, WIDTH};
use quadrop_reference::{self as reference, Fighter, Grid, Move};
use serde_json::{Value, json};

use crate::check::generate::{self, unclear};
use crate::check::{Plain, fighter, signed_cells};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub rules: Rules,
    /// Row masks from the bottom up, with no empty row on top.
    pub board: Vec<u16>,
    pub piece: Piece,
    /// If the engine is told it.
    pub streak: Option<Streak>,
}

impl Question {
    /// Position `number` of a seed. Without rules, they are classic, and half the boards have an unusual height.
    pub(super) fn generate(rules: Option<Rules>, seed: Seed, number: u64) -> Self {
        let random = &mut Random::new(seed, number);
        let height = [20, 4 + random.below(MAX_HEIGHT - 3)][random.below(2)];
        let rules = rules.unwrap_or_else(|| Rules::classic(height).expect("the height is in range"));
        // Under reference rules, a cell in the top row has already ended the game.
        let rows = if rules.has_hidden_rows() {
            rules.height() + if rules.locks_out() { 2 } else { 4 }
        } else {
            rules.height() - usize::from(rules == Rules::REFERENCE)
        };
        let is_spin = rules.steers() && random.below(6) == 0;
        let piece = if is_spin { Piece::T } else { Piece::ALL[random.below(7)] };
        let board = match random.below(4) {
            _ if is_spin => spin_slot(random, rules),
            // So low a socket is often a perfect clear.
            0 if rules.steers() && random.below(2) == 0 => socket(random, piece, 4),
            0 => socket(random, piece, rows),
            1 if rules.steers() => cave(random, piece, rules.height()),
            _ => generate::board(random, rows).rows().to_vec(),
        };
        let (combo, board) = ([0, random.below(14)][random.below(2)], trimmed(board));
        let streak = Streak::new(combo as u8, [1 + random.below(12), 0][random.below(2)] as u32);
        let streak =
            rules.table().attack.essence(streak.with_garbage_rows(random.below(board.len() + 1) as u8));
        Self { rules, board, piece, streak: Some(streak) }
    }

    fn fighter(&self) -> Fighter {
        fighter(self.rules.plain(), &self.board, self.streak.unwrap_or_default())
    }

    /// The legal moves, by the reference simulator.
    pub(super) fn moves(&self) -> Vec<Move> {
        let grid = Grid::from_masks(&self.board, self.rules.capacity());
        reference::moves_with_hold(self.fighter().move_rules(), &grid, self.piece.plain(), None)
    }

    /// The best spin of any way to make a move, and its attack, by the reference simulator.
    pub(super) fn spin_and_attack(&self, step: &Move) -> (Spin, u32) {
        let mut side = self.fighter();
        let spin = [Spin::None, Spin::Mini, Spin::Full][side.spin(step.piece, step.cells) as usize];
        let lock = (!step.full_rows.is_empty()).then(|| side.place(step.piece, step.piece, step.cells));
        (spin, lock.flatten().map_or(0, |lock| lock.attack))
    }

    /// The keys that make the legal move onto some sorted cells.
    pub(super) fn keys(&self, cells: Cells) -> Option<Vec<Key>> {
        let board = Board::from_rows(&self.board).ok()?;
        let is_wanted =
            |placement: &Placement| signed_cells(*placement).iter().all(|cell| cells.contains(cell));
        self.rules.keys(&board, self.rules.after_clear(true).placements(&board, self.piece).find(is_wanted)?)
    }

    /// Whether a game could stand there.
    pub(super) fn is_valid(&self) -> bool {
        Board::from_rows(&self.board).is_ok_and(|board| self.streak.unwrap_or_default().check(&board).is_ok())
    }

    pub(super) fn cell_count(&self) -> u32 {
        self.board.iter().map(|row| row.count_ones()).sum()
    }

    /// The line that the engine is sent.
    pub(super) fn to_json(&self) -> Value {
        let Self { rules, board, piece, streak } = self;
        let mut line =
            json!({"rules": rules.name(), "height": rules.height(), "board": board, "piece": piece});
        if rules.steers() && !rules.has_tucks() {
            line["tucks"] = false.into();
        }
        if let Some(Streak { combo, back_to_back, garbage_rows, .. }) = *streak {
            (line["combo"], line["back_to_back"]) = (combo.into(), back_to_back.into());
            if !rules.locks_out() {
                line["garbage_rows"] = garbage_rows.into();
            }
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

/// A solid stack with a slot for a T, under loose cells that are drawn again until the T can spin into it.
fn spin_slot(random: &mut Random, rules: Rules) -> Vec<u16> {
    let shape = any_shape(random, Piece::T);
    let (x, y) = (random.below(WIDTH + 1 - usize::from(shape.width)), random.below(2));
    let mut cells = shape.cells.map(|[across, up]| [x as i32 + i32::from(across), y as i32 + i32::from(up)]);
    cells.sort_unstable();
    let (top, has_loose_top) = (y + usize::from(shape.height), random.below(2) == 0);
    let mut rows = Vec::new();
    for _ in 0..200 {
        rows = vec![FULL_ROW; (top + 2).min(rules.height())];
        let loose = &mut rows[top - usize::from(has_loose_top)..];
        loose.fill_with(|| (random.bits() & (random.bits() | random.bits())) as u16 & FULL_ROW);
        cells.iter().for_each(|&[x, y]| rows[y as usize] &= !(1 << x));
        unclear(random, &mut rows);
        if Fighter::new(rules.plain(), &rows).spin(Piece::T.plain(), cells) != reference::Spin::None {
            break;
        }
    }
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
    fn guideline_positions_have_every_kind_of_spin_and_perfect_clears() {
        let mut kinds = std::collections::BTreeSet::new();
        for asked in (0..1000).map(|number| Question::generate(Some(Rules::GUIDELINE), Seed(0), number)) {
            for step in asked.moves().iter().filter(|step| !step.full_rows.is_empty()) {
                kinds.insert((
                    asked.spin_and_attack(step).0,
                    step.full_rows.len(),
                    step.after.masks().is_empty(),
                ));
            }
        }
        for (spin, lines) in
            [(Spin::Mini, 1), (Spin::Full, 1), (Spin::Full, 2), (Spin::Full, 3), (Spin::None, 4)]
        {
            assert!(kinds.contains(&(spin, lines, false)), "{kinds:?}");
        }
        assert!(kinds.iter().any(|kind| kind.2));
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
