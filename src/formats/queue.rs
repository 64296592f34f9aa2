//! Sequences of pieces, as people type them.

use std::path::Path;

use crate::error::{Place, Result, ensure};
use crate::game::Piece;
use crate::{files, text};

const LIMIT_MB: u64 = 256;

pub(crate) fn load(path: &Path) -> Result<Vec<Piece>> {
    parse(&text::decode(&files::read(path, LIMIT_MB)?).in_file(path)?).in_file(path)
}

/// Reads piece letters in either case. Punctuation between them, comments and a title are skipped.
pub(crate) fn parse(text: &str) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let is_one_line = text::uncommented_lines(text).nth(1).is_none();
    for (number, line) in text::uncommented_lines(text) {
        // A label, as in `queue: TIO`.
        let line =
            line.split_once([':', '=']).filter(|(label, _)| is_prose(label)).map_or(line, |(_, rest)| rest);
        if pieces.is_empty() && !is_one_line && is_prose(line) {
            continue;
        }
        for letter in line.chars().filter(|&c| !is_punctuation(c)) {
            let piece = Piece::try_from(letter);
            pieces.push(if is_one_line { piece } else { piece.on_line(number) }?);
        }
    }
    ensure!(!pieces.is_empty(), "there are no pieces; give letters such as TIOL");
    Ok(pieces)
}

impl Piece {
    /// Reads piece letters in either case, such as `TIO` or `t, i, o`.
    pub fn parse_queue(text: &str) -> Result<Vec<Self>> {
        parse(text)
    }
}

pub(crate) fn letters(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.letter()).collect()
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || ",;|->[]()\"'\u{2018}\u{2019}\u{201c}\u{201d}".contains(c)
}

/// Whether this is words, and not pieces with a slip among them.
fn is_prose(line: &str) -> bool {
    let letters = line.chars().filter(|&c| !is_punctuation(c));
    let strangers = letters.clone().filter(|&c| Piece::try_from(c).is_err()).count();
    strangers >= 2 && 3 * strangers >= letters.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queues_read_alike_however_they_are_typed() {
        for text in
            ["TIO", "t i o", "T,I,O,", "[\"T\", \"I\", \"O\"]", "queue: tio", "My pieces\n\nT # first\nI->O"]
        {
            assert_eq!(parse(text).unwrap(), [Piece::T, Piece::I, Piece::O], "{text}");
        }
    }

    #[test]
    fn a_slip_in_the_first_line_is_no_title() {
        assert!(parse("TIX\nTIO").unwrap_err().to_string().starts_with("line 1: `X` is not a piece"));
        assert!(parse("T0").unwrap_err().to_string().starts_with("`0` is not a piece"));
        assert!(parse(" \n").is_err());
    }
}
