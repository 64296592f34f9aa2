//! Boards as programs print them: lists in square brackets.

use quadrop_base::error::{Place, Result, ensure, quote};
use quadrop_base::text::Notes;

use super::Row;
use super::cells::word_cells;
use super::lines::skip;
use crate::WIDTH;

/// Whether the text before a bracket introduces it, as `board =` and `array(` do.
fn introduces(before: &str) -> bool {
    let before = before.trim_end_matches(|c: char| c.is_whitespace() || "\"'".contains(c));
    before.is_empty() || before.ends_with(['(', '=', ':'])
}

/// Where the brackets of a matrix are. Those of a label such as `[step 41]` or `boards[0]` are left out.
fn brackets(text: &str) -> Vec<usize> {
    let all: Vec<_> = text.match_indices(['[', ']']).collect();
    let is_alone = all.len() == 2 && text.trim().lines().count() == 1;
    let holds_cells = |inside: &str| {
        let is_whole_row = |word: &&str| word.len() >= WIDTH - 1 && !word.contains('-');
        let cells: Vec<_> = words(inside).filter(|word| word_cells(word).is_ok()).collect();
        words(inside).count() >= WIDTH - 2 || cells.len() > WIDTH / 2 || cells.iter().any(is_whole_row)
    };
    let (mut kept, mut depth, mut rest) = (Vec::new(), 0, &all[..]);
    while let [(at, bracket), later @ ..] = rest {
        rest = later;
        match (*bracket, later) {
            ("[", [(end, "]"), after @ ..])
                if depth == 0 && !is_alone && !holds_cells(&text[at + 1..*end]) =>
            {
                rest = after;
            }
            _ => {
                kept.push(*at);
                depth += if *bracket == "[" { 1 } else { -1 };
            }
        }
    }
    kept
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty())
}

/// Whether the text is a matrix, and not a drawing whose cells are brackets.
pub(super) fn recognises(text: &str) -> bool {
    brackets(text).into_iter().find(|&at| text[at..].starts_with('[')).is_some_and(|at| {
        let after = text[at + 1..].trim_start();
        after.starts_with('[')
            || introduces(text[..at].rsplit('\n').next().unwrap_or_default())
                && after.starts_with(|c: char| c.is_ascii_digit() || "\"'".contains(c))
    })
}

/// Each innermost list is a row, or if there is only one, it may be all the rows.
pub(super) fn rows(text: &str, notes: &mut Notes) -> Result<Vec<Row>> {
    ensure!(
        !text.contains(" ... ") && !text.contains(" ...,"),
        "NumPy left rows out of this printout; print `board.tolist()` instead"
    );
    let brackets = brackets(text);
    let is_flat = brackets.len() == 2;
    let (mut rows, mut line, mut depth) = (Vec::new(), 1, 0);
    let (mut follows_opening, mut has_closed) = (false, false);
    let starts = [0].into_iter().chain(brackets.iter().map(|at| at + 1));
    for (start, &end) in starts.zip(brackets.iter().chain([&text.len()])) {
        let (inside, opens, closes) =
            (&text[start..end], text[end..].starts_with('['), text[end..].starts_with(']'));
        if follows_opening && closes {
            ensure!(
                !has_closed,
                "line {line}: this is a second matrix; for several boards, write JSON Lines"
            );
            let cells = words(inside).map(word_cells).collect::<Result<Vec<_>>>().on_line(line)?.concat();
            let length = if is_flat && cells.len().is_multiple_of(WIDTH) { WIDTH } else { usize::MAX };
            rows.extend(cells.chunks(length).map(|cells| Row { line, cells: cells.to_vec() }));
        } else {
            ensure!(depth == 0 || opens || closes, "line {line}: this matrix has no closing bracket");
            has_closed |= closes;
            let (earlier, last) = inside.rsplit_once('\n').unwrap_or(("", inside));
            let outside =
                if opens && introduces(last) && !last.contains(char::is_numeric) { earlier } else { inside };
            (line..)
                .zip(outside.lines())
                .try_for_each(|(line, text)| between_rows(line, text, depth, notes))?;
        }
        line += inside.matches('\n').count();
        depth += i32::from(opens) - i32::from(closes);
        ensure!(depth >= 0, "line {line}: this bracket closes nothing");
        follows_opening = opens;
    }
    ensure!(depth == 0, "line {line}: this matrix has no closing bracket");
    Ok(rows)
}

fn between_rows(line: usize, text: &str, depth: i32, notes: &mut Notes) -> Result<()> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || ",;()\"'".contains(c));
    ensure!(
        depth == 0 || !text.starts_with(char::is_numeric),
        "line {line}: {} is outside the brackets of any row",
        quote(text)
    );
    if text.starts_with("dtype=") { Ok(()) } else { skip(line, text, notes) }
}
