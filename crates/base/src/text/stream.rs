//! Text of any length, in constant memory: decoded a chunk at a time, and cut into lines and JSON objects.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Decoder, UTF_8};
use serde_json::Value;

use super::{json_cause, unfenced, without_trailing_commas};
use crate::error::{Result, ensure, invalid, io_error};

const CHUNK: usize = 1 << 16;
/// The longest line or JSON object, which are held whole.
pub const ITEM_LIMIT_MB: usize = 16;

/// Decodes UTF-8, or UTF-16 that has its byte-order mark. Drops such marks, and ends every line with `\n` alone.
pub(super) struct Chunks<'a> {
    source: Box<dyn BufRead + Send + 'a>,
    decoder: Decoder,
    follows_return: bool,
    has_ended: bool,
    bytes_read: u64,
}

impl<'a> Chunks<'a> {
    pub(super) fn new(source: impl BufRead + Send + 'a) -> Self {
        let source = Box::new(source);
        Self { source, decoder: UTF_8.new_decoder(), follows_return: false, has_ended: false, bytes_read: 0 }
    }

    /// As much as has arrived, so that a pipe is answered line by line. `None` at the end.
    pub(super) fn read(&mut self) -> Result<Option<String>> {
        if self.has_ended {
            return Ok(None);
        }
        let arrived = self.source.fill_buf().map_err(|cause| invalid!("{cause}"))?;
        let length = arrived.len().min(CHUNK);
        self.has_ended = length == 0;
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(length).unwrap_or_default());
        _ = self.decoder.decode_to_string(&arrived[..length], &mut text, self.has_ended);
        self.source.consume(length);
        self.bytes_read += length as u64;
        ensure!(!text.contains('\0'), "this is a binary file, and text is needed here, such as UTF-8");
        text.retain(|c| {
            let ends_crlf = std::mem::replace(&mut self.follows_return, c == '\r') && c == '\n';
            // DOS editors end a file with Ctrl-Z.
            !(ends_crlf || c == '\u{feff}' || c == '\u{1a}')
        });
        Ok(Some(text.replace('\r', "\n")))
    }
}

#[derive(Debug, PartialEq)]
pub enum Item {
    /// It starts its line or follows another object, and may span lines.
    Object(Value),
    /// Any other line, or what follows an object on its last line.
    Line(String),
}

/// Whether this can stand around the objects of a series: white space, the marks of one list, or a fence.
pub fn is_between_objects(c: char) -> bool {
    c.is_ascii_whitespace() || "[],`".contains(c)
}

/// The lines and JSON objects of a text.
pub struct Items<'a> {
    chunks: Chunks<'a>,
    chunk: Vec<u8>,
    at: usize,
    line: usize,
    size: Option<u64>,
}

impl<'a> Items<'a> {
    pub fn new(source: impl Read + Send + 'a) -> Self {
        let chunks = Chunks::new(BufReader::with_capacity(CHUNK, source));
        Self { chunks, chunk: Vec::new(), at: 0, line: 1, size: None }
    }

    pub fn of(bytes: &'a [u8]) -> Self {
        Self { size: Some(bytes.len() as u64), ..Self::new(bytes) }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(io_error(path))?;
        let size = file.metadata().map_err(io_error(path))?.len();
        Ok(Self { size: Some(size), ..Self::new(file) })
    }

    /// How much has been read, from 0 to 1. A pipe stays at 0.
    pub fn share(&self) -> f64 {
        self.size.filter(|&size| size > 0).map_or(0.0, |size| self.chunks.bytes_read as f64 / size as f64)
    }

    /// Whether all that has arrived is used up, so that the next item may be a long time coming.
    pub fn would_wait(&self) -> bool {
        self.chunk[self.at..].iter().all(|&byte| is_between_objects(byte.into()))
    }

    /// Whether there is nothing more, not even a blank line.
    pub fn is_empty(&mut self) -> Result<bool> {
        while self.at == self.chunk.len() {
            let Some(chunk) = self.chunks.read()? else { return Ok(true) };
            (self.chunk, self.at) = (chunk.into_bytes(), 0);
        }
        Ok(false)
    }

    #[inline]
    fn byte(&mut self) -> Result<Option<u8>> {
        if self.at == self.chunk.len() && self.is_empty()? {
            return Ok(None);
        }
        let byte = self.chunk[self.at];
        self.at += 1;
        self.line += usize::from(byte == b'\n');
        Ok(Some(byte))
    }

    /// The next item, and the line that it starts on.
    pub fn read(&mut self) -> Result<Option<(usize, Item)>> {
        if self.is_empty()? {
            return Ok(None);
        }
        let (line, mut text, mut is_bare) = (self.line, Vec::new(), true);
        while let Some(byte) = self.byte()?.filter(|&byte| byte != b'\n') {
            if byte == b'{' && is_bare {
                return Ok(Some((line, Item::Object(self.object(line)?))));
            }
            is_bare &= is_between_objects(byte.into());
            text.push(byte);
            ensure!(
                text.len() <= ITEM_LIMIT_MB << 20,
                "line {line}: this line is longer than the limit of {ITEM_LIMIT_MB} MB"
            );
        }
        Ok(Some((line, Item::Line(unfenced(&String::from_utf8_lossy(&text)).to_owned()))))
    }

    /// Reads on from an opening brace to the one that closes it. A comment inside may have a line to itself.
    fn object(&mut self, first_line: usize) -> Result<Value> {
        let (mut text, mut depth) = (vec![b'{'], 1);
        let (mut in_string, mut is_escaped, mut in_indent, mut in_comment) = (false, false, false, false);
        while depth > 0 && text.len() <= ITEM_LIMIT_MB << 20 {
            let Some(byte) = self.byte()? else { break };
            in_comment = byte != b'\n' && (in_comment || in_indent && matches!(byte, b'#' | b'/'));
            in_indent = byte == b'\n' || in_indent && byte.is_ascii_whitespace();
            match byte {
                _ if in_comment => continue,
                _ if std::mem::take(&mut is_escaped) => {}
                b'\\' => is_escaped = in_string,
                b'"' => in_string = !in_string,
                b'{' if !in_string => depth += 1,
                b'}' if !in_string => depth -= 1,
                _ => {}
            }
            text.push(byte);
        }
        serde_json::from_slice(&without_trailing_commas(&text)).map_err(|error| {
            match (error.line(), json_cause(&error)) {
                _ if error.is_eof() && text.len() > ITEM_LIMIT_MB << 20 => {
                    invalid!(
                        "line {first_line}: this JSON object is larger than the limit of {ITEM_LIMIT_MB} MB"
                    )
                }
                _ if error.is_eof() => invalid!("line {first_line}: this JSON object is cut short"),
                (..=1, cause) => invalid!("line {first_line}: {cause}"),
                (line, cause) => {
                    invalid!(
                        "line {}: {cause}, in the object that starts on line {first_line}",
                        first_line + line - 1
                    )
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Hands out one byte at a time, as a slow pipe may.
    struct Drip<'a>(&'a [u8]);

    impl Read for Drip<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    fn all(mut items: Items) -> Result<Vec<(usize, Item)>> {
        std::iter::from_fn(|| items.read().transpose()).collect()
    }

    #[test]
    fn items_are_the_same_however_the_bytes_arrive() {
        let text = "\u{feff}Tïtle 🟥\r\n[{\"a\": \"\\\"}\"}, {\r\n  // why {\r\n\"b\": {}}]\r\n";
        let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let expected = [
            (1, Item::Line("Tïtle 🟥".to_owned())),
            (2, Item::Object(json!({"a": "\"}"}))),
            (2, Item::Object(json!({"b": {}}))),
            (4, Item::Line("]".to_owned())),
        ];
        for bytes in [text.as_bytes(), &wide] {
            assert_eq!(all(Items::of(bytes)).unwrap(), expected);
            assert_eq!(all(Items::new(Drip(bytes))).unwrap(), expected);
        }
    }

    #[test]
    fn bad_objects_name_their_lines() {
        for (text, message) in [
            ("{}\n\n{\"a\": x}", "line 3: expected value"),
            ("{}\n{\"a\": [1,\n", "line 2: this JSON object is cut short"),
            ("\n{\"a\": 1\n{}", "line 3: expected `,` or `}`, in the object that starts on line 2"),
        ] {
            assert_eq!(all(Items::of(text.as_bytes())).unwrap_err().to_string(), message);
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = Items::new(std::io::repeat(b'x')).read().unwrap_err();
        assert_eq!(error.to_string(), "line 1: this line is longer than the limit of 16 MB");
    }
}
