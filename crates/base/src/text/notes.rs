//! What a reader skipped or changed. Nothing in a user's file is dropped in silence.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::quote;

/// How many notes of one kind are given in full. The rest are counted.
const IN_FULL: u64 = 10;

/// Passes on a reader's warnings as they come, and when it is dropped, the count of those that it held back.
pub struct Notes<'a> {
    warn: Box<dyn FnMut(String) + Send + 'a>,
    counts: BTreeMap<&'static str, u64>,
    /// Stands for the lines of a text that is itself on one line of the file.
    outer_line: Option<usize>,
}

impl<'a> Notes<'a> {
    pub fn new(warn: impl FnMut(String) + Send + 'a) -> Self {
        Self { warn: Box::new(warn), counts: BTreeMap::new(), outer_line: None }
    }

    /// Puts a file's name before each warning.
    pub fn about(file: &'a Path, mut warn: impl FnMut(String) + Send + 'a) -> Self {
        Self::new(move |note| warn(format!("{}, {note}", file.display())))
    }

    /// For a caller that has nobody to tell.
    pub fn unheard() -> Self {
        Self::new(drop)
    }

    /// Says what was done on a line, and to which of its text, if any.
    pub fn add(&mut self, line: usize, what: &'static str, text: &str) {
        let count = self.counts.entry(what).or_default();
        *count += 1;
        if *count <= IN_FULL {
            let text = if text.is_empty() { String::new() } else { format!(": {}", quote(text.trim())) };
            (self.warn)(format!("line {}: {what}{text}", self.outer_line.unwrap_or(line)));
        }
    }

    /// Names a title, or any other text that is not data.
    pub fn skip(&mut self, line: usize, text: &str) {
        self.add(line, "skipped text", text);
    }

    /// Runs a reader of some text inside `line`, such as a JSON string.
    pub fn inside<T>(&mut self, line: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        self.outer_line = Some(line);
        let result = read(self);
        self.outer_line = None;
        result
    }
}

impl Drop for Notes<'_> {
    fn drop(&mut self) {
        for (what, count) in self.counts.iter().filter(|(_, count)| **count > IN_FULL) {
            (self.warn)(format!("{} more times: {what}", count - IN_FULL));
        }
    }
}

/// What a reader returns, and its warnings.
pub fn with_notes<T>(read: impl FnOnce(&mut Notes) -> T) -> (T, Vec<String>) {
    let mut warnings = Vec::new();
    let result = read(&mut Notes::new(|note| warnings.push(note)));
    (result, warnings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_notes_of_one_kind_are_counted_and_hide_no_other_kind() {
        let ((), warnings) = with_notes(|notes| {
            (1..=25).for_each(|line| notes.skip(line, "a title"));
            notes.add(26, "cleared full rows", "");
        });
        assert_eq!(
            warnings[9..],
            ["line 10: skipped text: `a title`", "line 26: cleared full rows", "15 more times: skipped text"]
        );
    }
}
