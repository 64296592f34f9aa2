//! Fumen, the community's format for boards and sequences of moves. Versions 115 and 110 are read, and 115 is written.
//!
//! A code is little-endian base 64. Each page holds the changes to the field as runs, a piece with flags,
//! and perhaps a comment.

mod pasted;
mod quiz;

pub use pasted::{could_continue, first_code, looks_like_a_code, recognises, text_before};
use quadrop_base::error::{Result, ensure, invalid};
pub use quiz::pieces;

use crate::{Board, Piece, Placement, Pose, WIDTH};

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// The pieces by colour, from 1.
const COLOURS: [Piece; 7] = [Piece::I, Piece::L, Piece::O, Piece::Z, Piece::T, Piece::J, Piece::S];
const GREY: u8 = 8;
/// Rows in the field. Below them is one row of garbage that waits to rise.
pub const ROWS: usize = 23;
pub const MAX_PAGES: usize = 100_000;
/// The flags that follow a page's piece.
const RISE: usize = 1;
const MIRROR: usize = 2;
const GUIDELINE_COLOURS: usize = 4;
const COMMENT: usize = 8;
const NO_LOCK: usize = 16;

/// Colours, with the garbage row first and then the field from the bottom up.
type Field = [[u8; WIDTH]; ROWS + 1];

#[derive(Clone, Debug)]
pub struct Page {
    field: Field,
    piece: Option<Placement>,
    /// Whether the piece stays for the next page.
    pub locks: bool,
    /// Only where the page changes it.
    comment: Option<String>,
}

impl Page {
    /// The board, and the move that is shown on it. Full rows clear, and a piece above them comes down with its own.
    pub fn position(&self) -> (Board, Option<Placement>) {
        let mask =
            |row: &[u8; WIDTH]| row.iter().rev().fold(0, |mask, &colour| mask << 1 | u16::from(colour > 0));
        let rows: Vec<_> = self.field[1..].iter().filter(|row| row.contains(&0)).map(mask).collect();
        let lowered =
            |piece: Placement| Placement { y: piece.y - self.full_rows_below(piece.y()) as u8, ..piece };
        (Board::from_rows(&rows).expect("a field fits a board, and no row is full"), self.piece.map(lowered))
    }

    pub fn has_full_rows(&self) -> bool {
        self.full_rows_below(ROWS) > 0
    }

    fn full_rows_below(&self, y: usize) -> usize {
        self.field[1..][..y].iter().filter(|row| !row.contains(&0)).count()
    }
}

/// Fumen places some pieces by another cell than their centre of rotation. This leads from it to the centre.
fn to_centre(piece: Piece, orientation: usize) -> [i32; 2] {
    match (piece, orientation) {
        (Piece::O | Piece::S | Piece::Z, 0) | (Piece::I, 3) => [0, -1],
        (Piece::O | Piece::I, 2) | (Piece::Z, 3) => [1, 0],
        (Piece::O, 3) => [1, -1],
        (Piece::S, 1) => [-1, 0],
        _ => [0, 0],
    }
}

/// Fumen counts orientations from the south, counterclockwise. This converts either way.
fn other_way(orientation: usize) -> usize {
    (6 - orientation) % 4
}

fn colour(piece: Piece) -> u8 {
    1 + COLOURS.iter().position(|&other| other == piece).expect("every piece has a colour") as u8
}

fn lock(field: &mut Field, piece: Option<Placement>) {
    if let Some(placement) = piece {
        placement.cells().into_iter().for_each(|[x, y]| field[y + 1][x] = colour(placement.piece));
    }
    let kept: Vec<_> = field[1..].iter().copied().filter(|row| row.contains(&0)).collect();
    field[1..].fill([0; WIDTH]);
    field[1..][..kept.len()].copy_from_slice(&kept);
}

struct Reader<'a> {
    digits: &'a [u8],
    rows: usize,
    field: Field,
    /// Pages still to come that leave out their field, since it does not change.
    repeats: usize,
}

impl Reader<'_> {
    fn number(&mut self, digits: usize) -> Result<usize> {
        let digits = self.digits.split_off(..digits).ok_or_else(|| invalid!("the code is cut short"))?;
        Ok(digits.iter().rev().fold(0, |number, &digit| number << 6 | usize::from(digit)))
    }

    fn changes(&mut self) -> Result<()> {
        let (cells, mut next) = ((self.rows + 1) * WIDTH, 0);
        while next < cells {
            let run = self.number(2)?;
            let (change, length) = (run / cells, run % cells + 1);
            ensure!(next + length <= cells, "the field has too many cells");
            for i in next..next + length {
                let cell = &mut self.field[self.rows - i / WIDTH][i % WIDTH];
                let colour =
                    (usize::from(*cell) + change).checked_sub(8).filter(|&colour| colour <= GREY.into());
                *cell = colour.ok_or_else(|| invalid!("a cell of the field has no colour"))? as u8;
            }
            next += length;
            if (change, length) == (8, cells) {
                self.repeats = self.number(1)?;
            }
        }
        Ok(())
    }

    fn comment(&mut self) -> Result<String> {
        let (length, mut comment) = (self.number(2)?, String::new());
        while comment.len() < length {
            let four = self.number(5)?;
            comment.extend((0..4).map(|i| char::from(b' ' + (four / 96_usize.pow(i) % 96) as u8)));
        }
        comment.truncate(length);
        // Only a quiz is read, so only its punctuation needs unescaping.
        Ok("#=[](); "
            .chars()
            .fold(comment, |comment, c| comment.replace(&format!("%{:02X}", c as u8), &c.to_string())))
    }

    fn page(&mut self) -> Result<Page> {
        match self.repeats {
            0 => self.changes()?,
            _ => self.repeats -= 1,
        }
        let (action, cells) = (self.number(3)?, (self.rows + 1) * WIDTH);
        let (orientation, spot, flags) =
            (other_way(action / 8 % 4), action / 32 % cells, action / 32 / cells);
        let place = |&piece: &Piece| {
            let [right, up] = to_centre(piece, orientation);
            let centre = [(spot % WIDTH) as i32 + right, self.rows as i32 - 1 - (spot / WIDTH) as i32 + up];
            let placement = Pose::from_centre(piece, orientation, centre)
                .placement()
                .filter(|&placement| fits(placement));
            placement.ok_or_else(|| invalid!("the {piece} lies outside the field"))
        };
        let piece = COLOURS.get((action % 8).wrapping_sub(1)).map(place).transpose()?;
        let comment = if flags & COMMENT != 0 { Some(self.comment()?) } else { None };
        let page = Page { field: self.field, piece, locks: flags & NO_LOCK == 0, comment };
        if page.locks {
            lock(&mut self.field, piece);
            if flags & RISE != 0 {
                self.field.rotate_right(1);
                self.field[0] = [0; WIDTH];
            }
            if flags & MIRROR != 0 {
                self.field[1..].iter_mut().for_each(|row| row.reverse());
            }
        }
        Ok(page)
    }
}

fn fits(placement: Placement) -> bool {
    placement.cells().iter().all(|&[_, y]| y < ROWS)
}

fn push(digits: &mut Vec<u8>, number: usize, count: usize) {
    digits.extend((0..count).map(|i| (number >> (6 * i) & 63) as u8));
}

/// A page for each move, starting from `board`. With no moves, one page shows the board.
pub fn encode(board: &Board, moves: &[Placement]) -> Result<String> {
    const CELLS: usize = (ROWS + 1) * WIDTH;
    ensure!(board.rows().len() <= ROWS && moves.iter().all(|&m| fits(m)), "a fumen has only {ROWS} rows");
    ensure!(moves.len() <= MAX_PAGES, "{} moves are more than the limit of {MAX_PAGES} pages", moves.len());
    let is_filled =
        |i: usize| (ROWS - i / WIDTH).checked_sub(1).is_some_and(|y| board.is_filled(i % WIDTH, y));
    let mut digits = Vec::new();
    if !board.rows().is_empty() {
        for run in (0..CELLS).map(is_filled).collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            push(&mut digits, (8 + usize::from(run[0]) * usize::from(GREY)) * CELLS + run.len() - 1, 2);
        }
    }
    let (pages, first_unchanged) = (moves.len().max(1), usize::from(!digits.is_empty()));
    for page in 0..pages {
        if page >= first_unchanged && (page - first_unchanged).is_multiple_of(64) {
            push(&mut digits, 9 * CELLS - 1, 2);
            push(&mut digits, (pages - page - 1).min(63), 1);
        }
        let piece = moves.get(page).map_or(0, |&placement| {
            let ([x, y], [right, up]) =
                (Pose::from(placement).centre(), to_centre(placement.piece, placement.rotation()));
            let spot = (ROWS as i32 - 1 - (y - up)) * WIDTH as i32 + x - right;
            usize::from(colour(placement.piece)) + 8 * other_way(placement.rotation()) + 32 * spot as usize
        });
        push(&mut digits, piece + 32 * CELLS * if page == 0 { GUIDELINE_COLOURS } else { 0 }, 3);
    }
    Ok("v115@"
        .chars()
        .chain(digits.into_iter().map(|digit| char::from(DIGITS[usize::from(digit)])))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;

    fn decode(text: &str) -> Result<Vec<Page>> {
        first_code(text).map(|code| code.pages)
    }

    #[test]
    fn a_game_survives_a_round_trip() {
        let (rules, mut board, mut pieces) =
            (Rules::default(), Board::default(), Piece::ALL.into_iter().cycle());
        for length in [40, 1, 20] {
            let turn = |piece| {
                let after = |placement| rules.apply(&board, placement).unwrap().0;
                let tidiest =
                    rules.placements(&board, piece).min_by_key(|&m| (after(m).holes(), m.y())).unwrap();
                let next = after(tidiest);
                (std::mem::replace(&mut board, next), tidiest)
            };
            let (boards, moves): (Vec<_>, Vec<_>) = pieces.by_ref().take(length).map(turn).unzip();
            let pages = decode(&encode(&boards[0], &moves).unwrap()).unwrap();
            assert_eq!(
                pages.iter().map(|page| (page.position().0, page.piece.unwrap())).unzip(),
                (boards, moves)
            );
        }
    }

    #[test]
    fn codes_read_alike_however_they_are_pasted() {
        let clean = &decode("v115@bhA8BeA8PeAgH").unwrap()[0];
        assert_eq!(clean.position().0.rows(), [0b1001]);
        for text in [
            "m115@bhA8BeA8PeAgH ",
            "https://example.org/?d115@bhA8?BeA8PeAgH&page=1",
            "[my board](https://example.org/#?d=v115%40bhA8%3fBeA8PeAgH)",
            "A title\nv115@bhA8Be\nA8PeAgH\n",
        ] {
            assert_eq!(decode(text).unwrap()[0].field, clean.field, "{text}");
        }
    }

    #[test]
    fn codes_that_broke_other_readers_are_read_or_refused_with_their_cause() {
        assert_eq!(decode("v115@vhAVLn").unwrap()[0].piece.map(Placement::piece), Some(Piece::T));
        for (code, cause) in [
            ("v115@vhBxSJAAA", "outside the field"),
            ("v115@vhBViHAAA", "outside the field"),
            ("v115@vhA", "page 1: the code is cut short"),
            ("v115@", "cut short"),
            ("v105@vhAAgH", "version 105"),
            ("v115@vh!AgH", "`!` cannot be part"),
        ] {
            let error = decode(code).unwrap_err().to_string();
            assert!(error.contains(cause), "{code}: {error}");
        }
    }
}
