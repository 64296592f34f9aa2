//! Sequences of pieces, as people type them.

use std::path::Path;

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::files;
use quadrop_base::text::{self, Notes};

use crate::Piece;

const LIMIT_MB: u64 = 256;

pub fn load(path: &Path, warn: impl FnMut(String) + Send) -> Result<Vec<Piece>> {
    let text = text::decode(&files::read(path, LIMIT_MB)?).in_file(path)?;
    read(&text, &mut Notes::about(path, warn)).in_file(path)
}

/// For letters that are given where no title is expected, as on a command line.
pub fn parse(text: &str) -> Result<Vec<Piece>> {
    read(text, &mut Notes::unheard())
}

/// Like [`read_with_hold`], where no piece can be held.
pub fn read(text: &str, notes: &mut Notes) -> Result<Vec<Piece>> {
    match read_with_hold(text, notes)? {
        (Some(held), _) => {
            Err(invalid!("[{held}] is a held piece, and none can be given here; write plain letters"))
        }
        (None, pieces) => Ok(pieces),
    }
}

/// Reads the held piece and the queue. Only a fumen quiz's way of writing them, `[L](T)SOI`, gives a held piece.
pub fn read_with_hold(text: &str, notes: &mut Notes) -> Result<(Option<Piece>, Vec<Piece>)> {
    let text = text.replace("#Q=", "");
    let quiz = text::uncommented_lines(&text).find_map(|(_, line)| {
        let (label, rest) = line.split_once('[')?;
        let (held, queue) = rest.split_once(']')?;
        let starts_queue = queue.trim_start().starts_with(|c: char| c == '(' || Piece::try_from(c).is_ok());
        let piece = Piece::try_from(held.trim().parse::<char>().ok()?).ok()?;
        let is_first = label.trim().is_empty() || label.trim_end().ends_with([':', '=', '"']);
        (is_first && starts_queue).then_some((piece, format!("[{held}]")))
    });
    match quiz {
        Some((held, written)) => Ok((Some(held), read_letters(&text.replacen(&written, "", 1), notes)?)),
        None => Ok((None, read_letters(&text, notes)?)),
    }
}

/// Reads piece letters in either case, with any punctuation, comments and list numbers. Titles and labels are named.
fn read_letters(text: &str, notes: &mut Notes) -> Result<Vec<Piece>> {
    let lines = || text::uncommented_lines(text);
    let (mut pieces, is_one_line) = (Vec::new(), lines().nth(1).is_none());
    // A number with no mark after it may be a slip for a letter, unless such numbers count the lines.
    let mut indexes = lines().filter_map(|(_, line)| split_index(line)).map(|(index, _)| index);
    let is_indexed = indexes.clone().nth(1).is_some()
        && indexes
            .next()
            .is_some_and(|first| indexes.zip(1..).all(|(index, n)| index.checked_sub(first) == Some(n)));
    for (number, whole) in lines() {
        if is_pattern(whole) {
            let refusal =
                Err(invalid!("{} is a pattern of queues; give one queue, such as TIOL", quote(whole)));
            return if is_one_line { refusal } else { refusal.on_line(number) };
        }
        let (label, line) =
            whole.split_once([':', '=']).filter(|(label, _)| is_label(label)).unwrap_or(("", whole));
        let line = split_index(line).filter(|_| is_indexed).map_or(line, |(_, rest)| rest);
        let line: String = line
            .split_inclusive(|c| is_punctuation(c) || ".:".contains(c))
            .filter(|word| !is_list_number(word))
            .collect();
        if pieces.is_empty() && !is_one_line {
            let later = || lines().skip_while(|line| line.0 <= number).map(|(_, line)| line);
            if is_prose(&line) || is_capitalised(&line) && !later().any(is_capitalised) {
                notes.skip(number, whole);
                continue;
            }
            let is_one_word = line.len() > 2 && line.chars().all(char::is_alphabetic);
            let is_unlike = || {
                later().all(|line| line.len() == 1)
                    || line.contains(char::is_lowercase)
                        && !later().any(|line| line.contains(char::is_lowercase))
            };
            if is_one_word && (line.eq_ignore_ascii_case("list") || is_unlike()) {
                notes.add(number, "read as pieces what may be a title, which a # would hide", whole);
            }
        }
        if !label.is_empty() && !is_one_line {
            notes.skip(number, label);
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

pub fn letters(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.letter()).collect()
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || ",;|->[]()\"'\u{2018}\u{2019}\u{201c}\u{201d}".contains(c)
}

/// Whether a line offers a choice of pieces as solution-finder does, with `[SZ]`, `[^T]` or `*`.
fn is_pattern(line: &str) -> bool {
    let is_choice = |set: &str| {
        let letters = set.trim_start_matches('^');
        set.len() > 1 && !is_capitalised(set) && letters.chars().all(|c| Piece::try_from(c).is_ok())
    };
    let is_any = |word: &str| word == "*" || word.starts_with("*!") || word.starts_with("*p");
    line.split('[').skip(1).filter_map(|rest| rest.split_once(']')).any(|(set, _)| is_choice(set))
        || line.split(',').map(|word| word.trim_matches([' ', '"'])).any(is_any)
}

/// The number that starts a line, as in the first column of a table, and the rest of the line.
fn split_index(line: &str) -> Option<(u64, &str)> {
    let (index, rest) = line.split_once(is_punctuation)?;
    Some((index.parse().ok()?, rest))
}

/// Such as `1.`, `2)` or `3:`.
fn is_list_number(word: &str) -> bool {
    word.strip_suffix(['.', ')', ':']).is_some_and(|number| number.parse::<u64>().is_ok())
}

/// Such as `queue` in `queue: TIO`.
fn is_label(text: &str) -> bool {
    is_prose(text) || is_capitalised(text) || text.trim().eq_ignore_ascii_case("list")
}

/// Whether this starts as a word such as `List` does. Pieces are typed in one case.
fn is_capitalised(line: &str) -> bool {
    matches!(line.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', ..])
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
    fn a_quiz_gives_the_held_piece_and_a_pattern_is_no_queue() {
        let hand =
            |text| read_with_hold(text, &mut Notes::unheard()).map(|(held, queue)| (held, letters(&queue)));
        for text in ["[L](T)SOI", "#Q=[L](T)SOI", "[l] t s o i", "queue: [L](T)SOI", "Mine\n[L](T)SOI"] {
            assert_eq!(hand(text).unwrap(), (Some(Piece::L), "TSOI".to_owned()), "{text}");
            assert!(parse(text).unwrap_err().to_string().starts_with("[L] is a held piece"));
        }
        for text in ["#Q=[](T)SOI", "[T],[S],[O],[I]", "[T, S, O, I]"] {
            assert_eq!(hand(text).unwrap(), (None, "TSOI".to_owned()), "{text}");
        }
        for text in ["I,[JL],[SZ]", "[^T]p3", "*p7", "T,*", "*!\nTI"] {
            assert!(hand(text).unwrap_err().to_string().contains("is a pattern of queues"), "{text}");
        }
    }

    #[test]
    fn numbered_lists_read_like_plain_ones() {
        for text in
            ["1. T\n2. I\n3. O", "9) T 10) I 11) O", "1:T\n2:I\n3:O", "n,piece\n0,T\n1,I\n2,O", "1 TI\n2 O"]
        {
            assert_eq!(parse(text).unwrap(), [Piece::T, Piece::I, Piece::O], "{text}");
        }
        for text in ["0 T I", "T\n1 O", "T\n3 I\n2 O", "T1."] {
            assert!(parse(text).unwrap_err().to_string().contains("is not a piece"), "{text}");
        }
    }

    #[test]
    fn a_title_is_named_even_if_piece_letters_spell_it() {
        for (text, pieces, note) in [
            ("My pieces\nTI", "TI", "line 1: skipped text: `My pieces`"),
            ("List\nT\nI", "TI", "line 1: skipped text: `List`"),
            ("LIST\nTIOS", "LISTTIOS", "line 1: read as pieces what may be a title"),
            ("slots\nTI", "SLOTSTI", "line 1: read as pieces what may be a title"),
            ("Tio\nSzj", "TIOSZJ", ""),
            ("TIO\nSZ", "TIOSZ", ""),
        ] {
            let (read, notes) = text::with_notes(|notes| read(text, notes));
            assert_eq!(letters(&read.unwrap()), pieces);
            assert!(notes.concat().starts_with(note) && notes.is_empty() == note.is_empty(), "{notes:?}");
        }
    }

    #[test]
    fn a_slip_in_the_first_line_is_no_title() {
        assert!(parse("TIX\nTIO").unwrap_err().to_string().starts_with("line 1: `X` is not a piece"));
        assert!(parse("T0").unwrap_err().to_string().starts_with("`0` is not a piece"));
        assert!(parse(" \n").is_err());
    }
}
