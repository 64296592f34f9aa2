//! solution-finder's field files: the lines to clear, and under them a drawing.

use quadrop_base::error::Result;
use quadrop_base::text::{self, Notes};

use super::drawing;
use super::positions::Position;
use crate::{Board, WIDTH};

/// Any other drawing is a set-up with no lines.
pub(super) fn drawn(text: &str, notes: &mut Notes) -> Result<Position> {
    let height = |(number, line): (usize, &str)| {
        let word = line.trim_end_matches([',', ';', '\t']);
        Some((number, word.parse::<usize>().ok().filter(|_| word.len() <= 2)?))
    };
    let has_no_row = |(_, line): &(usize, &str)| !line.contains(['_', '.']);
    let Some((first, mut lines)) = text::uncommented_lines(text).take_while(has_no_row).find_map(height)
    else {
        return Ok(Position::new(drawing::parse(text, notes)?, Vec::new()));
    };
    // Lines are blanked and not removed, so that errors have the file's numbers.
    let mut rows = String::new();
    for (number, line) in (1..).zip(text.lines()) {
        let is_full =
            line.trim().len() == WIDTH && line.trim().chars().all(|c| "XIOTSZJLxiotszjl".contains(c));
        if is_full {
            notes.add(number, "cleared a full row, which counts as one of the lines", "");
            lines = lines.saturating_sub(1);
        }
        rows.extend([if is_full || number == first { "" } else { line }, "\n"]);
    }
    let board = if rows.trim().is_empty() { Board::default() } else { drawing::parse(&rows, notes)? };
    Ok(Position { board, lines: Some(lines), ..Position::default() })
}
