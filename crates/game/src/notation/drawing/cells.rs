//! The marks that stand for cells, and the cells of one row.

use quadrop_base::error::{Result, ensure, invalid, quote};

use crate::WIDTH;

const FILLED: &str = "#X1*@IOTSZJLG█▓▒■▪●◼▣🟥🟧🟨🟩🟦🟪🟫";
pub(super) const EMPTY: &str = "._0-·⋅•□░▫○◻";

fn cell(mark: char) -> Option<bool> {
    let mark = mark.to_ascii_uppercase();
    (FILLED.contains(mark) || EMPTY.contains(mark)).then(|| FILLED.contains(mark))
}

fn marked_cell(mark: char) -> Result<bool> {
    // Programs number the pieces' colours.
    cell(mark).or(mark.is_ascii_digit().then_some(true)).ok_or_else(|| {
        invalid!("{} is not a cell; use . for empty and # for filled", quote(&mark.to_string()))
    })
}

pub(super) fn is_cell(mark: char) -> bool {
    cell(mark).is_some() || mark.is_ascii_digit()
}

pub(super) fn marked_cells(marks: &str) -> Result<Vec<bool>> {
    let cells = marks.chars().map(marked_cell).collect::<Result<_>>()?;
    ensure!(
        !(marks.contains('0') && marks.contains(['.', '_', '-'])),
        "0 is an empty cell, and this row has another mark for empty too; use . for empty and # for filled"
    );
    Ok(cells)
}

/// The cells in one field of a table or a list: a number, a truth value, or marks.
pub(super) fn word_cells(word: &str) -> Result<Vec<bool>> {
    let (word, is_quoted) = (word.trim().trim_matches(['"', '\'']), word.contains(['"', '\'']));
    let is_number = word.len() < WIDTH || !is_quoted && word.contains('.');
    match (&*word.to_lowercase(), word.replace(',', ".").parse::<f64>()) {
        ("" | "false" | "null" | "none", _) => Ok(vec![false]),
        ("true", _) => Ok(vec![true]),
        (_, Ok(number)) if is_number => {
            ensure!(
                (0.0..=9.0).contains(&number) || number == 255.0,
                "{number} is not a cell; for row masks, write {{\"board\": [...], \"piece\": \"T\"}}"
            );
            Ok(vec![number != 0.0])
        }
        _ => marked_cells(word),
    }
}

/// The cells of a row in which spaces only separate.
pub(super) fn cells(line: &str) -> Result<Vec<bool>> {
    let fields = |separator: char| line.split(separator).collect::<Vec<_>>();
    let mut words =
        match [';', '\t', ',', '|'].map(fields).into_iter().find(|fields| fields.len() >= WIDTH / 2) {
            Some(fields) => fields,
            None => line
                .split(|c: char| c.is_whitespace() || c == ',' || c == ';')
                .filter(|w| !w.is_empty())
                .collect(),
        };
    while words.len() > WIDTH && words.last().is_some_and(|word| word.trim().is_empty()) {
        words.pop();
    }
    let cells: Vec<bool> = match words.len() {
        ..WIDTH => marked_cells(words.concat().trim_matches(['"', '\'']))?,
        _ => words.into_iter().map(word_cells).collect::<Result<Vec<_>>>()?.concat(),
    };
    // Cells two characters wide, such as `[]` beside ` .`.
    let is_doubled =
        line.contains("##") && line.contains(' ') && cells.len() > WIDTH || cells.len() == 2 * WIDTH;
    Ok(if is_doubled { spaced_cells(line, true).unwrap_or(cells) } else { cells })
}

/// The cells of a row in which a space is an empty cell, or half of one.
pub(super) fn spaced_cells(line: &str, are_doubled: bool) -> Result<Vec<bool>> {
    let mut cells: Vec<bool> = line
        .trim_end()
        .chars()
        .map(|c| if c == ' ' { Ok(false) } else { marked_cell(c) })
        .collect::<Result<_>>()?;
    if are_doubled {
        let are_pairs = cells.chunks(2).all(|pair| pair[0] == pair.get(1).is_some_and(|&filled| filled));
        ensure!(
            are_pairs && cells.len() <= 2 * WIDTH,
            "this row has {} cells, and a row needs 10",
            cells.len()
        );
        cells = cells.into_iter().step_by(2).collect();
    }
    cells.resize(cells.len().max(WIDTH), false);
    Ok(cells)
}
