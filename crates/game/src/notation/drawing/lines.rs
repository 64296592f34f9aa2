//! Which lines of a drawing are rows, and which part of such a line is its cells.

use std::collections::BTreeSet;

use quadrop_base::error::{Result, ensure, quote};
use quadrop_base::text::Notes;

use super::cells::{EMPTY, is_cell, marked_cells};
use crate::WIDTH;

const WALLS: [char; 5] = ['|', '│', '┃', '║', '!'];
/// What the top and bottom of a frame are drawn with.
const FRAME: &str = "+-=~*\\/<>!|:_─━═┌┐└┘┏┓┗┛╔╗╚╝╭╮╰╯";
/// The fewest cells of a whole board in one string.
const FLAT: usize = 4 * WIDTH;

pub(super) struct Line<'a> {
    pub number: usize,
    text: &'a str,
    /// Where the cells are, if it has any.
    pub inside: &'a str,
    /// Whether it is a row, perhaps with a slip in it, and not words, a frame or column numbers.
    pub is_row: bool,
}

impl<'a> Line<'a> {
    pub(super) fn new(number: usize, text: &'a str) -> Self {
        let unbroken = unbroken_row(text);
        let inside = unbroken.unwrap_or_else(|| inside_walls(text));
        let is_row = unbroken.is_some() || looks_like_a_row(text) || !is_text(text, inside);
        Self { number, text, inside, is_row: is_row && !is_frame_or_ruler(text) }
    }

    /// Whether it is a short number or two, as solution-finder writes a height above its rows.
    pub(super) fn is_size(&self) -> bool {
        let words = || self.text.split([' ', ',', ';', '\t']).filter(|word| !word.is_empty());
        words().count() <= 2 && words().all(|word| word.len() <= 2 && word.parse::<u8>().is_ok())
    }

    /// What stands beside the cells, unless that is only punctuation, or a row's number outside its walls.
    pub(super) fn remark(&self) -> String {
        let around = around(self.text, self.inside);
        let remark = around.trim_matches(|c: char| c.is_whitespace() || WALLS.contains(&c));
        let is_number = remark.chars().filter(char::is_ascii_digit).count() <= 4 && self.text.contains(WALLS);
        let says_something = remark.contains(|c: char| c.is_alphabetic() || c.is_numeric() && !is_number);
        if says_something || looks_like_a_row(remark) { remark.to_owned() } else { String::new() }
    }

    /// Names a line above or below the rows.
    pub(super) fn skip(&self, notes: &mut Notes) {
        if !is_frame_or_ruler(self.text) && !marks(self.text).is_empty() {
            notes.skip(self.number, self.text);
        }
    }
}

/// Names some text, unless it is empty. What looks like a row cannot be skipped.
pub(super) fn skip(line: usize, text: &str, notes: &mut Notes) -> Result<()> {
    if !text.is_empty() && !is_ruler(text) {
        let is_row = looks_like_a_row(text) || is_table_row(text);
        ensure!(!is_row, "line {line}: {} looks like a row, and is no part of the board", quote(text));
        notes.skip(line, text);
    }
    Ok(())
}

/// A line without one of its own parts.
fn around(line: &str, part: &str) -> String {
    let start = part.as_ptr().addr() - line.as_ptr().addr();
    format!("{} {}", line[..start].trim_end(), line[start + part.len()..].trim_start())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !is_cell(c) && !c.is_alphanumeric())
}

/// Programs number the pieces' colours, but dates and scores have such digits more often.
fn has_high_digit(word: &str) -> bool {
    word.contains(|c| ('2'..='9').contains(&c))
}

/// The row, or the whole board in one string, of a line that has just one among a label, a remark or other fields.
fn unbroken_row(line: &str) -> Option<&str> {
    // These are several rows, in a string as a program prints it.
    if line.contains("\\n") {
        return None;
    }
    let runs = || words(line).filter_map(|word| Some((word, marked_cells(word).ok()?)));
    // A rule under a title can be as long as a board.
    let flat =
        runs().find(|(word, cells)| cells.len() >= FLAT && cells.contains(&false) && !word.starts_with("--"));
    let mut rows = runs().filter(|(_, cells)| cells.len() == WIDTH);
    let (Some((row, cells)), None, None) = (rows.next(), rows.next(), &flat) else {
        return flat.map(|(word, _)| word);
    };
    let rest = around(line, row);
    let is_row = match rest.contains(char::is_alphabetic) {
        true => cells.contains(&true) && !has_high_digit(row),
        // A mark on its own beside the row is an eleventh cell.
        false => rest.contains(char::is_numeric) || !rest.contains(is_cell),
    };
    (is_row && cells.contains(&false)).then_some(row)
}

/// Whether any word is about as long as a row or a board, is partly empty, and repeats its marks as no English does.
fn looks_like_a_row(line: &str) -> bool {
    words(line).any(|word| {
        let (length, kinds) = (word.chars().count(), word.chars().collect::<BTreeSet<_>>());
        let empty = kinds.iter().filter(|&&c| EMPTY.contains(c)).count();
        let repeats = kinds.len() <= WIDTH / 2 && !word.contains('-');
        (length.abs_diff(WIDTH) <= 1 || length >= FLAT)
            && (empty == 1 && kinds.len() > 1 && !has_high_digit(word))
            && (repeats || word.chars().all(is_cell))
    })
}

fn marks(text: &str) -> Vec<char> {
    text.chars().filter(|&c| !c.is_whitespace() && !",;|\"'".contains(c)).collect()
}

fn is_ruler(line: &str) -> bool {
    let digits: String = inside_walls(line).chars().filter(char::is_ascii_digit).collect();
    ["0123456789", "12345678910", "1234567890"].contains(&&*digits)
}

fn is_frame_or_ruler(line: &str) -> bool {
    let marks = marks(inside_walls(line));
    let is_frame = marks.iter().all(|&c| FRAME.contains(c))
        && (marks.iter().any(|&c| !"_-*".contains(c)) || marks.len() > WIDTH && marks[0] != '_');
    is_frame || is_ruler(line)
}

/// A row of a table with one bad field, such as NaN, is no header.
fn is_table_row(line: &str) -> bool {
    let is_one_cell = |field: &&str| field.len() == 1 && field.chars().all(is_cell);
    line.split([',', ';', '\t', ' ']).filter(is_one_cell).count() >= WIDTH - 2
}

fn is_text(line: &str, inside: &str) -> bool {
    let marks = marks(inside);
    if marks.is_empty() {
        return !line.trim().starts_with(WALLS);
    }
    let strangers = marks.iter().filter(|&&c| !is_cell(c)).count();
    let is_word = marks.iter().all(|c| c.is_alphabetic()) && marks.len() != WIDTH;
    let is_capitalised =
        marks.len() > 2 && marks[0].is_uppercase() && marks[1..].iter().all(|c| c.is_lowercase());
    let is_date = marks.iter().all(|&c| c.is_ascii_digit() || "-:".contains(c))
        && ['-', '0', '2'].iter().all(|c| marks.contains(c));
    let is_text = strangers == marks.len()
        || is_word && (strangers > 0 || is_capitalised && inside == line)
        || strangers > 1 && 5 * strangers > marks.len();
    (is_text || is_date) && !is_table_row(line)
}

/// The part of a line between its side walls, if it has them.
fn inside_walls(line: &str) -> &str {
    let is_row_long =
        |left: &str| words(left).any(|word| word.chars().filter(|&c| is_cell(c)).count() >= WIDTH - 1);
    match line.split_once(WALLS).and_then(|(left, rest)| Some((left, rest.rsplit_once(WALLS)?.0))) {
        Some(("", inside)) => inside,
        // Nine bars stand between cells, and bars after a row stand between rows.
        Some((left, inside)) if line.matches(WALLS).count() != WIDTH - 1 && !is_row_long(left) => inside,
        _ => line,
    }
}
