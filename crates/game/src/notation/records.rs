//! A file of JSON objects or fumen codes, read one at a time. Positions, traces and opening books are such files.
//!
//! Other text is skipped and named, unless it looks like a damaged record, which is an error.

use quadrop_base::error::{Place, Result, ensure, quote};
use quadrop_base::text::{self, ITEM_LIMIT_MB, Item, Items, Notes, is_between_objects};
use serde_json::Value;

use super::fumen::{self, Page};

/// The most text before the first record. It is held, since it may turn out to be a drawn board.
const HEAD_LIMIT: usize = 1 << 20;

pub enum Record {
    Object(Value),
    Fumen(Vec<Page>),
    /// The whole text of a file that has neither.
    Text(String),
}

pub struct Records<'a> {
    pub items: Items<'a>,
    pub notes: Notes<'a>,
    /// The lines so far, until there is a record.
    head: Option<String>,
    follows_object: bool,
    /// A line with a code, and the lines that the code may be wrapped onto.
    codes: String,
    /// The byte and the line at which the unread part of `codes` starts.
    unread: (usize, usize),
    /// The item that showed where `codes` ends.
    ahead: Option<(usize, Item)>,
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    // `#1` numbers an entry.
    line.starts_with("//") || line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(char::is_numeric))
}

fn looks_like_json(line: &str) -> bool {
    let opens_a_list = line.strip_prefix('[').is_some_and(|rest| rest.starts_with(['[', '"']));
    line.contains("\":") || line.contains("':") || line.trim_end_matches(',').ends_with('}') || opens_a_list
}

impl<'a> Records<'a> {
    pub fn new(items: Items<'a>, notes: Notes<'a>) -> Self {
        let (head, codes) = (Some(String::new()), String::new());
        Self { items, notes, head, follows_object: false, codes, unread: (0, 0), ahead: None }
    }

    /// The next record, and the line that it starts on.
    pub fn read(&mut self) -> Result<Option<(usize, Record)>> {
        loop {
            if let Some(code) = self.code()? {
                return Ok(Some(code));
            }
            let item = if self.ahead.is_some() { self.ahead.take() } else { self.items.read()? };
            match item {
                None => return Ok(self.head.take().map(|text| (1, Record::Text(text)))),
                Some((line, Item::Object(mut object))) => {
                    self.skip_head()?;
                    self.follows_object = true;
                    text::tidy_whole_numbers(&mut object);
                    return Ok(Some((line, Record::Object(object))));
                }
                // A code inside damaged JSON is no record of its own.
                Some((line, Item::Line(text)))
                    if fumen::recognises(&text) && !is_comment(&text) && !text.contains("\":") =>
                {
                    self.skip_head()?;
                    self.follows_object = false;
                    self.gather_codes(line, text)?;
                }
                Some((line, Item::Line(text))) => match &mut self.head {
                    Some(head) => {
                        head.extend([&*text, "\n"]);
                        ensure!(
                            head.len() <= HEAD_LIMIT,
                            "the first megabyte holds no JSON object and no fumen, and is too long for a board"
                        );
                    }
                    None => self.skip(line, &text)?,
                },
            }
        }
    }

    /// Whether the next record may be a long time coming.
    pub(crate) fn would_wait(&self) -> bool {
        self.ahead.is_none() && self.items.would_wait()
    }

    fn skip_head(&mut self) -> Result<()> {
        self.head.take().map_or(Ok(()), |head| self.skip(1, &head))
    }

    /// Names each line of some text that is no record.
    fn skip(&mut self, first_line: usize, text: &str) -> Result<()> {
        for (line, text) in (first_line..).zip(text.lines().map(str::trim)) {
            if !text.contains(|c| !is_between_objects(c)) {
                continue;
            }
            if !is_comment(text) {
                let is_json = self.follows_object || looks_like_json(text);
                ensure!(!is_json, "line {line}: {} is not a JSON object", quote(text));
                ensure!(!fumen::looks_like_a_code(text), "line {line}: {} is not a whole fumen", quote(text));
            }
            self.notes.skip(line, text);
        }
        Ok(())
    }

    fn gather_codes(&mut self, line: usize, first: String) -> Result<()> {
        (self.codes, self.unread) = (first, (0, line));
        loop {
            match self.items.read()? {
                Some((_, Item::Line(more))) if fumen::could_continue(&more) => {
                    self.codes.extend(["\n", &more])
                }
                other => {
                    self.ahead = other;
                    return Ok(());
                }
            }
            ensure!(
                self.codes.len() <= ITEM_LIMIT_MB << 20,
                "line {line}: this fumen is longer than the limit of {ITEM_LIMIT_MB} MB"
            );
        }
    }

    /// The next of the gathered codes.
    fn code(&mut self) -> Result<Option<(usize, Record)>> {
        let (codes, (at, line)) = (std::mem::take(&mut self.codes), std::mem::take(&mut self.unread));
        let rest = &codes[at..];
        let words = |text: &'_ str| text.contains(char::is_alphanumeric);
        let Some(before) = fumen::text_before(rest) else {
            return if words(rest) { self.skip(line, rest).map(|()| None) } else { Ok(None) };
        };
        if words(before) {
            self.skip(line, before)?;
        }
        let line = line + before.matches('\n').count();
        let code = fumen::first_code(rest).on_line(line)?;
        if code.is_cut {
            self.notes.add(line, "read a fumen whose last pages are cut off", "");
        }
        self.unread = (at + code.end, line + rest[before.len()..code.end].matches('\n').count());
        self.codes = codes;
        Ok(Some((line, Record::Fumen(code.pages))))
    }
}
