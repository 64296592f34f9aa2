//! Finds a code in text as people paste it: in a URL, among words and other codes, or wrapped over lines.

use quadrop_base::error::{Place, Result, ensure, invalid, quote};

use super::{DIGITS, Field, MAX_PAGES, Page, ROWS, Reader};

/// How a URL writes the marks of a code.
const ESCAPES: [(&str, char); 3] = [("%2B", '+'), ("%2F", '/'), ("%3F", '?')];

pub struct Code {
    pub pages: Vec<Page>,
    /// Where it ends in the text.
    pub end: usize,
    /// Whether its last page promises more.
    pub is_cut: bool,
}

/// The head of a code, such as `v115@`.
struct Head<'a> {
    start: usize,
    version: &'a str,
    end: usize,
}

fn find(text: &str) -> Option<Head<'_>> {
    let head_at = |start: usize| {
        let (version, rest) = text[start + 1..].split_at_checked(3)?;
        let data = rest.strip_prefix('@').or_else(|| rest.strip_prefix("%40"))?;
        version.bytes().all(|b| b.is_ascii_digit()).then_some(Head {
            start,
            version,
            end: text.len() - data.len(),
        })
    };
    text.match_indices(['v', 'm', 'd', 'V', 'M', 'D']).find_map(|(at, _)| head_at(at))
}

pub fn recognises(text: &str) -> bool {
    find(text).is_some()
}

/// What stands before the first code and its URL, if there is a code.
pub fn text_before(text: &str) -> Option<&str> {
    let before = &text[..find(text)?.start];
    let label = before.trim_end_matches(|c: char| !c.is_whitespace());
    Some(if before[label.len()..].contains(['/', '?']) { label } else { before })
}

/// Whether a line could be the rest of a wrapped code.
pub fn could_continue(line: &str) -> bool {
    let line = line.trim().trim_end_matches(['"', '\'', ')', ']', '>']);
    line.bytes().all(|byte| DIGITS.contains(&byte) || b"?%".contains(&byte))
}

/// Whether text with no code in it has a damaged one, or a stray part of one.
pub fn looks_like_a_code(text: &str) -> bool {
    let is_data = |word: &str| {
        let kinds = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
        word.len() >= 20 && could_continue(word) && kinds.iter().all(|kind| word.as_bytes().iter().any(kind))
    };
    let has_head = |word: &str| {
        let is_versioned = ["v115", "v110"].iter().any(|head| word.starts_with(head)) && word.len() >= 10;
        is_versioned || word.split_once('@').is_some_and(|(_, data)| data.len() >= 6 && could_continue(data))
    };
    text.split_whitespace().any(|word| is_data(word) || has_head(word) && !word.starts_with('@'))
}

/// The digits up to the first mark that cannot be one, and for each word among them, its end as a count of digits
/// and of bytes.
fn digits(text: &str) -> (Vec<u8>, Vec<(usize, usize)>) {
    let (mut digits, mut word_ends, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(plain) = text[at..].chars().next() {
        let is_here =
            |escape: &str| text.get(at..at + 3).is_some_and(|here| here.eq_ignore_ascii_case(escape));
        let escape = ESCAPES.iter().find(|(escape, _)| is_here(escape));
        let (mark, length) = escape.map_or((plain, plain.len_utf8()), |&(_, mark)| (mark, 3));
        match DIGITS.iter().position(|&digit| char::from(digit) == mark) {
            Some(digit) => digits.push(digit as u8),
            None if mark == '?' => {}
            None if mark.is_whitespace() => word_ends.push((digits.len(), at)),
            None => break,
        }
        at += length;
    }
    word_ends.push((digits.len(), at));
    (digits, word_ends)
}

/// Reads the first code in `text`.
///
/// White space may wrap a code or end it, and a title can be spelled in digits. So a code ends at the first end of a
/// word that is also the end of a page, and after which no further page can be read.
pub fn first_code(text: &str) -> Result<Code> {
    let Head { version, end: start, .. } =
        find(text).ok_or_else(|| invalid!("there is no fumen here; a code starts with v115@"))?;
    ensure!(
        ["115", "110"].contains(&version),
        "this fumen has version {version}, and quadrop reads 115 and 110"
    );
    let data = &text[start..];
    let data = &data[..find(data).map_or(data.len(), |next| next.start)];
    let (digits, word_ends) = digits(data);
    let rows = if version == "115" { ROWS } else { 21 };
    let mut reader = Reader { digits: &digits, rows, field: Field::default(), repeats: 0 };
    let (mut pages, mut word_end) = (Vec::new(), None);
    let (end, is_cut) = loop {
        let is_cut = reader.repeats > 0;
        let is_last = reader.digits.is_empty();
        match (reader.page().at(format_args!("fumen page {}", pages.len() + 1)), word_end) {
            (Ok(page), _) => pages.push(page),
            (Err(_), Some(end)) if is_last || !is_cut => break (end, is_cut),
            (Err(error), _) => {
                refuse_stray_mark(&data[word_ends[0].1..])?;
                return Err(error);
            }
        }
        ensure!(pages.len() <= MAX_PAGES, "this fumen has more than the limit of {MAX_PAGES} pages");
        let used = digits.len() - reader.digits.len();
        let next = word_ends[word_ends.partition_point(|&(count, _)| count < used)];
        word_end = (next.0 == used).then_some(next.1);
    };
    let tail = data[end..].split(char::is_whitespace).next().unwrap_or_default();
    if is_cut {
        refuse_stray_mark(tail)?;
    }
    // The rest of a URL is its other parameters.
    let end = start + end + if tail.starts_with(['&', '#']) { tail.len() } else { 0 };
    Ok(Code { pages, end, is_cut })
}

/// Blames an unfinished code on the mark that follows it, unless that mark usually ends one.
fn refuse_stray_mark(after: &str) -> Result<()> {
    match after.chars().next().filter(|&c| !c.is_whitespace() && !"&#\"')]>".contains(c)) {
        Some(mark) => Err(invalid!("{} cannot be part of a fumen", quote(&mark.to_string()))),
        None => Ok(()),
    }
}
