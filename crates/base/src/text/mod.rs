//! Text as people save it: any line ending, a byte-order mark, UTF-16, comments.

mod notes;
mod stream;

pub use notes::{Notes, with_notes};
use serde::de::DeserializeOwned;
pub use stream::{ITEM_LIMIT_MB, Item, Items, is_between_objects};

use crate::error::{Error, Result, invalid};

/// Decodes UTF-8, or UTF-16 that has its byte-order mark. Drops that mark, and ends every line with `\n` alone.
///
/// Bytes of any other encoding become U+FFFD, which is harmless in a comment or a title and is
/// refused anywhere else.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let mut chunks = stream::Chunks::new(bytes);
    let text: String = std::iter::from_fn(|| chunks.read().transpose()).collect::<Result<_>>()?;
    Ok(text.split('\n').flat_map(|line| ["\n", unfenced(line)]).skip(1).collect())
}

/// A line less its Markdown fences, between which text is copied from a chat or a web page.
fn unfenced(line: &str) -> &str {
    let is_language = |word: &str| {
        word.chars().all(|c| c.is_ascii_alphabetic()) && word.contains(|c| !"IOTSZJL".contains(c))
    };
    match line.strip_prefix("```").map(|rest| rest.trim_start_matches('`')) {
        Some(rest) if is_language(rest.trim()) => "",
        rest => rest.unwrap_or(line).trim_end_matches("```"),
    }
}

/// The lines that are not blank, trimmed, each with its number counted from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// Like [`lines`], less whatever follows a `#` or `//`.
pub fn uncommented_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    fn before<'a>(line: &'a str, mark: &str) -> &'a str {
        line.split_once(mark).map_or(line, |(kept, _)| kept.trim_end())
    }
    lines(text)
        .map(|(number, line)| (number, before(before(line, "#"), "//")))
        .filter(|(_, line)| !line.is_empty())
}

/// A user's text with its control characters escaped, so that a terminal shows it and obeys none of it. So are the
/// two other code points that XML forbids.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars().map(|c| if is_unsafe(c) { c.escape_debug().to_string() } else { c.to_string() }).collect()
}

/// A user's text as one word of a command to be pasted into a shell.
pub fn shell_word(text: &str) -> String {
    let text = printable(text);
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Into::into)
}

/// A count with its thousands marked, such as `1,000,000`.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A measured figure, with no more digits than are likely to mean something.
pub fn rounded(figure: f64) -> String {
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
pub fn joined(parts: impl IntoIterator<Item = serde_json::Value>) -> serde_json::Value {
    let fields = parts.into_iter().flat_map(|part| match part {
        serde_json::Value::Object(fields) => fields,
        _ => serde_json::Map::new(),
    });
    serde_json::Value::Object(fields.collect())
}

/// Parses one JSON document.
pub fn json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_slice(&without_trailing_commas(text.as_bytes())).map_err(|error| json_error(&error))
}

/// JSON with a space for each comma that ends a list or an object, as code and hand edits leave them.
fn without_trailing_commas(json: &[u8]) -> Vec<u8> {
    let (mut tidy, mut comma, mut in_string, mut is_escaped) = (json.to_vec(), None, false, false);
    for (at, &byte) in json.iter().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()) {
        if let (Some(comma), b']' | b'}') = (comma, byte) {
            tidy[comma] = b' ';
        }
        comma = (byte == b',' && !in_string).then_some(at);
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    tidy
}

/// Restates a JSON error with its line in front, like every other error.
pub fn json_error(error: &serde_json::Error) -> Error {
    match error.line() {
        0 => json_cause(error),
        line => invalid!("line {line}: {}", json_cause(error)),
    }
}

/// A JSON error without its place.
pub fn json_cause(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    Error::Invalid(cause.chars().take(200).collect())
}

/// An object with its own keys in lower case.
pub fn with_lowercase_keys(value: serde_json::Value) -> serde_json::Value {
    match value {
        serde_json::Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect()
        }
        other => other,
    }
}

/// Turns each `3.0` into `3`, since NumPy and pandas write whole numbers so.
pub fn tidy_whole_numbers(value: &mut serde_json::Value) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_ending_reads_alike() {
        let little: Vec<u8> = "\u{feff}a\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}a\r\nb".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [b"a\nb", b"a\rb", "\u{feff}a\r\nb".as_bytes(), &little, &big] {
            assert_eq!(decode(bytes).unwrap(), "a\nb");
        }
    }

    #[test]
    fn json_may_have_trailing_commas_and_its_strings_keep_theirs() {
        let read: serde_json::Value = json(r#"{"a\",}": [1, ], "b": "\\", }"#).unwrap();
        assert_eq!(read, serde_json::json!({"a\",}": [1], "b": "\\"}));
    }

    #[test]
    fn markdown_fences_go_and_data_beside_them_stays() {
        assert_eq!(decode(b"```json\n[1]\n```").unwrap(), "\n[1]\n");
        assert_eq!(decode(b"```TIO\nSZ```").unwrap(), "TIO\nSZ");
        assert_eq!(decode(b"```##....####```").unwrap(), "##....####");
    }
}
