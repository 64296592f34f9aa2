//! Text as people save it: any line ending, a byte-order mark, UTF-16, comments.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;

use crate::error::{Error, Result, ensure, invalid};

/// Decodes UTF-8 or UTF-16, drops the byte-order mark, and ends every line with `\n` alone.
///
/// Bytes of any other encoding become U+FFFD, which is harmless in a comment or a title and is
/// refused anywhere else.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    // A byte-order mark overrides this. Without one, UTF-16 shows by the zero bytes of its first two characters.
    let unmarked = match bytes {
        [1..=255, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, _) = unmarked.decode(bytes);
    // A shell that appends a line ending to UTF-16 leaves half a character.
    let has_odd_byte = encoding != UTF_8 && bytes.len() % 2 == 1;
    let text = text.strip_suffix('\u{fffd}').filter(|_| has_odd_byte).unwrap_or(&text);
    // DOS editors end a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1a}');
    ensure!(!text.contains('\0'), "this is a binary file, and text is needed here");
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
    // What is copied from a chat or a web page comes between Markdown fences.
    Ok(text.split_inclusive('\n').map(|line| if line.starts_with("```") { "\n" } else { line }).collect())
}

/// The lines that are not blank, trimmed, each with its number counted from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// Like [`lines`], less whatever follows a `#` or `//`.
pub(crate) fn uncommented_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    fn before<'a>(line: &'a str, mark: &str) -> &'a str {
        line.split_once(mark).map_or(line, |(kept, _)| kept.trim_end())
    }
    lines(text)
        .map(|(number, line)| (number, before(before(line, "#"), "//")))
        .filter(|(_, line)| !line.is_empty())
}

/// A user's text with its control characters escaped, so that a terminal shows it and obeys none of it.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() }).collect()
}

/// A user's text as one word of a command to be pasted into a shell.
pub(crate) fn shell_word(text: &str) -> String {
    let text = printable(text);
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Into::into)
}

/// A count with its thousands marked, such as `1,000,000`.
pub(crate) fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A measured figure, with no more digits than are likely to mean something.
pub(crate) fn rounded(figure: f64) -> String {
    match figure {
        ..10.0 => format!("{figure:.2}"),
        ..100.0 => format!("{figure:.1}"),
        ..1e6 => grouped(figure.round() as u64),
        ..1e9 => format!("{} million", rounded(figure / 1e6)),
        ..1e12 => format!("{} billion", rounded(figure / 1e9)),
        _ => format!("{figure:.2e}"),
    }
}

/// One JSON object with the fields of all `parts`.
pub(crate) fn joined(parts: impl IntoIterator<Item = serde_json::Value>) -> serde_json::Value {
    let fields = parts.into_iter().flat_map(|part| match part {
        serde_json::Value::Object(fields) => fields,
        _ => serde_json::Map::new(),
    });
    serde_json::Value::Object(fields.collect())
}

/// Parses one JSON document.
pub(crate) fn json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| json_error(&error))
}

/// Restates a JSON error with its line in front, like every other error.
pub(crate) fn json_error(error: &serde_json::Error) -> Error {
    match error.line() {
        0 => json_cause(error),
        line => invalid!("line {line}: {}", json_cause(error)),
    }
}

/// A JSON error without its place.
pub(crate) fn json_cause(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    Error::Invalid(cause.chars().take(200).collect())
}

/// The JSON objects in `text` as a plain series, if it has any. Titles and comments become blank
/// lines, which keeps the line numbers, and one array around the objects loses its punctuation.
pub(crate) fn from_first_object(text: &str) -> Option<String> {
    let opens = |line: &str| line.trim_start().trim_start_matches('[').trim_start().starts_with('{');
    let first = text.lines().position(opens)?;
    let is_remark = |number, line: &str| number < first || line.trim_start().starts_with(['#', '/']);
    let lines =
        text.lines().enumerate().map(|(number, line)| if is_remark(number, line) { "" } else { line });
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    let between_objects = |c: char| {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = in_string,
            '"' => in_string = !in_string,
            '{' if !in_string => depth += 1,
            '}' if !in_string => depth = depth.saturating_sub(1),
            '[' | ']' | ',' if depth == 0 => return ' ',
            _ => {}
        }
        c
    };
    Some(lines.flat_map(|line| line.chars().chain(['\n'])).map(between_objects).collect())
}

/// Turns each `3.0` into `3`, since NumPy and pandas write whole numbers so.
pub(crate) fn tidy_whole_numbers(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Array(items) => items.iter_mut().for_each(tidy_whole_numbers),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(tidy_whole_numbers),
        _ => {
            if let Some(number) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            {
                *value = (number as i64).into();
            }
        }
    }
}

/// Parses a series of JSON values, such as JSON Lines, each with the line that it starts on.
pub(crate) fn json_series<T: DeserializeOwned>(text: &str) -> impl Iterator<Item = Result<(usize, T)>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<T>();
    let (mut line, mut counted) = (1, 0);
    std::iter::from_fn(move || {
        let start = text.len() - text[stream.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        Some(stream.next()?.map(|value| (line, value)).map_err(|error| json_error(&error)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_ending_reads_alike() {
        let little: Vec<u8> = "\u{feff}a\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}a\r\nb".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [b"a\nb", b"a\rb", "\u{feff}a\r\nb".as_bytes(), &little, &big, &little[2..], &big[2..]] {
            assert_eq!(decode(bytes).unwrap(), "a\nb");
        }
    }

    #[test]
    fn an_odd_byte_after_utf16_is_dropped() {
        assert_eq!(decode(b"\xff\xfea\0\n").unwrap(), "a");
        assert_eq!(decode(b"\0a\0b\n").unwrap(), "ab");
        assert_eq!(decode(b"ab\xff").unwrap(), "ab\u{fffd}");
    }

    #[test]
    fn markdown_fences_become_blank_lines() {
        assert_eq!(decode(b"```json\n[1]\n```").unwrap(), "\n[1]\n\n");
    }

    #[test]
    fn json_values_know_their_lines() {
        let values: Vec<_> = json_series::<Vec<u8>>("[1]\n\n[2,\n3]\n[x]").take(3).collect();
        assert_eq!(*values[0].as_ref().unwrap(), (1, vec![1]));
        assert_eq!(*values[1].as_ref().unwrap(), (3, vec![2, 3]));
        assert_eq!(values[2].as_ref().unwrap_err().to_string(), "line 5: expected value");
    }
}
