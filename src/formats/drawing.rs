//! Boards as people draw them, from the top row down.

use crate::error::{Place, Result, ensure, invalid, quote};
use crate::game::{Board, FULL_ROW, MAX_HEIGHT, WIDTH};

const FILLED: &str = "#X1*@IOTSZJLG█▓▒■▪●◼▣🟥🟧🟨🟩🟦🟪🟫";
const EMPTY: &str = "._0-·⋅•□░▫○◻";
const WALLS: [char; 5] = ['|', '│', '┃', '║', '!'];
/// What the top and bottom of a frame are drawn with.
const FRAME: &str = "+-=~*\\/<>!|:_─━═┌┐└┘┏┓┗┛╔╗╚╝╭╮╰╯";
/// Either can be the background, depending on the writer's colour scheme.
const PLAIN_SQUARES: [char; 2] = ['⬛', '⬜'];
/// The most empty rows that a drawing may have above the tallest board.
const SPARE_ROWS: usize = 24;

/// A line of a drawing, and its number.
struct Row {
    line: usize,
    cells: Vec<bool>,
}

pub(crate) fn parse(text: &str) -> Result<Board> {
    let text = text.replace('\u{fe0f}', "").replace('\u{a0}', " ");
    let has_colour = text.chars().any(|c| ('🟥'..='🟫').contains(&c));
    ensure!(
        has_colour || !text.contains(PLAIN_SQUARES),
        "black and white squares could each mean empty; draw the filled cells with # or in colour"
    );
    let text = text.replace(PLAIN_SQUARES, ".").replace("[ ]", "..").replace("[]", "##");
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line)).collect();
    ensure!(lines.len() <= 1000, "this has {} lines, which is too many for a board", lines.len());
    let first = lines.iter().position(|(_, line)| is_row(line));
    let last = lines.iter().rposition(|(_, line)| is_row(line));
    let lines = first.zip(last).map(|(first, last)| &lines[first..=last]).ok_or_else(|| {
        invalid!("there is no board here; draw rows of 10 cells, with . for empty and # for filled")
    })?;

    let insides: Vec<_> = lines.iter().map(|&(number, line)| (number, inside_walls(line))).collect();
    // Editors drop trailing spaces, so where spaces are the empty cells a short row is whole.
    let spaces_are_cells = insides.iter().any(|(_, line)| line.trim_end().contains(' '))
        && !insides.iter().any(|(_, line)| line.contains(|c| EMPTY.contains(c) || ",;|\t".contains(c)));
    let are_doubled =
        spaces_are_cells && insides.iter().any(|(_, line)| line.trim_end().chars().count() > WIDTH);
    let mut rows = Vec::new();
    for &(line, inside) in &insides {
        let cells = match spaces_are_cells {
            true => spaced_cells(inside, are_doubled),
            false => cells(inside),
        };
        rows.push(Row { line, cells: cells.on_line(line)? });
    }
    // The whole board as one string.
    if let [Row { line, cells }] = &rows[..]
        && cells.len() >= 4 * WIDTH
        && cells.len().is_multiple_of(WIDTH)
    {
        rows = cells.chunks(WIDTH).map(|cells| Row { line: *line, cells: cells.to_vec() }).collect();
    }
    stack(&rows)
}

/// Reads a matrix, top row first, as JSON, Python or NumPy print it. Any number but 0 is a filled cell.
pub(crate) fn parse_matrix(text: &str) -> Result<Board> {
    ensure!(
        !text.contains(" ... ") && !text.contains(" ...,"),
        "NumPy left rows out of this printout; print `board.tolist()` instead"
    );
    let (start, end) = (text.find('[').unwrap_or(0), text.rfind(']').map_or(0, |end| end + 1));
    let body = text.get(start..end).ok_or_else(|| invalid!("this matrix has no closing bracket"))?;
    let mut line = 1 + text[..start].matches('\n').count();
    let mut rows = Vec::new();
    for part in body.split_inclusive(']') {
        let (before, inside) = part.rsplit_once('[').unwrap_or((part, ""));
        line += before.matches('\n').count();
        let words =
            inside.split(|c: char| c.is_whitespace() || ",;]".contains(c)).filter(|word| !word.is_empty());
        let cells = words.map(word_cells).collect::<Result<Vec<_>>>().on_line(line)?.concat();
        // A flat list holds every row.
        let length = if body.matches('[').count() == 1 && cells.len().is_multiple_of(WIDTH) {
            WIDTH
        } else {
            usize::MAX
        };
        rows.extend(cells.chunks(length).map(|cells| Row { line, cells: cells.to_vec() }));
        line += inside.matches('\n').count();
    }
    stack(&rows)
}

/// Whether the text is a matrix, and not a drawing whose cells are brackets.
pub(crate) fn is_matrix(text: &str) -> bool {
    let opens_a_list = |(at, _): (usize, &str)| {
        let (before, after) =
            (text[..at].rsplit('\n').next().unwrap_or_default().trim(), text[at + 1..].trim_start());
        (before.is_empty() || before.ends_with(['(', '=', ':']))
            && after.starts_with(|c: char| c.is_ascii_digit() || "[\"'".contains(c))
    };
    text.match_indices('[').take(1).any(opens_a_list)
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Whether a line is a row of cells, perhaps with a slip in it, and not words, a frame or column numbers.
fn is_row(line: &str) -> bool {
    let is_mark = |c: &char| !c.is_whitespace() && !",;|\"'".contains(*c);
    let marks: Vec<char> = inside_walls(line).chars().filter(is_mark).collect();
    if marks.is_empty() {
        return line.trim().starts_with(WALLS);
    }
    let digits: String = marks.iter().filter(|c| c.is_ascii_digit()).collect();
    let is_ruler = ["0123456789", "12345678910", "1234567890"].contains(&&*digits);
    let is_frame = marks.iter().all(|&c| FRAME.contains(c))
        && (marks.iter().any(|&c| !"_-*".contains(c)) || marks.len() > WIDTH && marks[0] != '_');
    let strangers = marks.iter().filter(|&&c| marked_cell(c).is_err()).count();
    let is_word = marks.iter().all(|c| c.is_alphabetic()) && marks.len() != WIDTH;
    let is_text =
        strangers == marks.len() || strangers > 0 && is_word || strangers > 1 && 5 * strangers > marks.len();
    // A row of a table with one bad field, such as NaN, is no header.
    let is_cell = |field: &&str| field.len() == 1 && field.chars().all(|c| marked_cell(c).is_ok());
    let is_table_row = line.split([',', ';', '\t', ' ']).filter(is_cell).count() >= WIDTH - 2;
    !(is_ruler || is_frame || is_text && !is_table_row)
}

/// The part of a line between its side walls, if it has them. Row numbers outside them are dropped.
fn inside_walls(line: &str) -> &str {
    match line.split_once(WALLS).and_then(|(left, rest)| Some((left, rest.rsplit_once(WALLS)?))) {
        Some((left, (inside, _))) if line.matches(WALLS).count() != WIDTH - 1 || left.is_empty() => inside,
        _ => line,
    }
}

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

/// The cells in one field of a table or a list: a number, a truth value, or marks.
fn word_cells(word: &str) -> Result<Vec<bool>> {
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
        _ => word.chars().map(marked_cell).collect(),
    }
}

/// The cells of a row in which spaces only separate.
fn cells(line: &str) -> Result<Vec<bool>> {
    let fields = |separator: char| line.split(separator).collect::<Vec<_>>();
    let mut words =
        match [';', '\t', ',', '|'].map(fields).into_iter().find(|fields| fields.len() >= WIDTH / 2) {
            Some(fields) => fields,
            None => line
                .split(|c: char| c.is_whitespace() || c == ',' || c == ';')
                .filter(|w| !w.is_empty())
                .collect(),
        };
    while words.len() > WIDTH && words.last().is_some_and(|word| is_blank(word)) {
        words.pop();
    }
    let cells: Vec<bool> = match words.len() {
        ..WIDTH => {
            words.concat().trim_matches(['"', '\'']).chars().map(marked_cell).collect::<Result<_>>()?
        }
        _ => words.into_iter().map(word_cells).collect::<Result<Vec<_>>>()?.concat(),
    };
    // Cells two characters wide, such as `[]` beside ` .`.
    let is_doubled =
        line.contains("##") && line.contains(' ') && cells.len() > WIDTH || cells.len() == 2 * WIDTH;
    Ok(if is_doubled { spaced_cells(line, true).unwrap_or(cells) } else { cells })
}

/// The cells of a row in which a space is an empty cell, or half of one.
fn spaced_cells(line: &str, are_doubled: bool) -> Result<Vec<bool>> {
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

fn stack(rows: &[Row]) -> Result<Board> {
    let mut masks = Vec::new();
    for Row { line, cells } in rows {
        ensure!(cells.len() == WIDTH, "line {line}: this row has {} cells, and a row needs 10", cells.len());
        let mask = cells.iter().rev().fold(0, |mask, &filled| mask << 1 | u16::from(filled));
        ensure!(
            mask != FULL_ROW,
            "line {line}: this row is full, so it would have cleared; remove it or empty a cell"
        );
        masks.push(mask);
    }
    let most = MAX_HEIGHT + SPARE_ROWS;
    ensure!(masks.len() <= most, "this board has {} rows, and the limit is {most}", masks.len());
    masks.reverse();
    ensure!(
        masks.first() != Some(&0) || masks.iter().all(|&mask| mask == 0) || masks.last() == Some(&0),
        "the bottom row is empty and the top row is not; rows go from the top of the board down"
    );
    Board::from_rows(&masks)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Board> {
        if is_matrix(text) { parse_matrix(text) } else { parse(text) }
    }

    #[test]
    fn boards_read_alike_however_they_are_drawn() {
        let clean = Board::from_rows(&[0b01_1111_1011, 0b00_0000_0110]).unwrap();
        let long = format!("{}.##.......##.######.", ".".repeat(180));
        for text in [
            ".##.......\n##.######.",
            "My board\n\n..........\n  .xx.......\n\n  XX.xxxxxx.  \nScore: 100",
            "# a comment\n_ti_______\nzz_sjlooI_",
            " ##\n## ######",
            "|          |\n| ██       |\n|██ ██████ |\n+----------+",
            "┌──────────┐\n│.##.......│ 1\n│##.######.│ 0\n└──────────┘\n 0123456789",
            "<! .[][] . . . . . . .!>\n<![][] .[][][][][][] .!>\n<!====================!>",
            "|  ████              |\n|████  ████████████  |",
            ". # # . . . . . . .\n# # . # # # # # # .",
            "| |#|#| | | | | | | |\n|#|#| |#|#|#|#|#|#| |",
            "0110000000\n1101111110",
            "c0,c1,c2,c3,c4,c5,c6,c7,c8,c9\n0,1,1,0,0,0,0,0,0,0\n1,1,0,1,1,1,1,1,1,0,",
            ";x;x;;;;;;;\nx;x;;x;x;x;x;x;x;",
            "0\t3\t3\t0\t0\t0\t0\t0\t0\t0\n1.0\t1\t0.0\t1\t1\t1\t1\t1\t1\t0",
            "[[0,1,1,0,0,0,0,0,0,0],\n [1,1,0,1,1,1,1,1,1,0]]",
            "array([[0., 1., 1., 0., 0., 0., 0., 0., 0., 0.],\n  [1., 1., 0., 1., 1., 1., 1., 1., 1., 0.]], dtype=float32)",
            "[[False  True  True False False False False False False False]\n [1 1 0 1 1 1 1 1 1 0]]",
            "[0,1,1,0,0,0,0,0,0,0,1,1,0,1,1,1,1,1,1,0]",
            "[\"0110000000\", \"##.######.\"]",
            "⬛🟥🟥⬛⬛⬛⬛⬛⬛⬛\n🟦🟦⬛🟦🟦🟩🟩🟨🟨⬛",
            "游戏结束！\n放置方块数: 10\n消除行数: 0\n最终得分: 0\n..........\n.##.......\n##.######.",
            &long,
        ] {
            assert_eq!(read(text).unwrap_or_else(|error| panic!("{text}\n{error}")), clean, "{text}");
        }
    }

    #[test]
    fn bad_boards_name_their_line_and_cause() {
        for (text, message) in [
            ("..........\n\n##.######", "line 3: this row has 9 cells, and a row needs 10"),
            ("..?.......\n##.######.", "line 1: `?` is not a cell"),
            ("..........\nand another\n##.######.", "line 2: `a` is not a cell"),
            ("..........\n##########", "line 2: this row is full"),
            ("##.######.\n..........", "the bottom row is empty"),
            ("NaN,0,0,1,0,0,0,0,0,0\n1,1,0,1,1,1,1,1,1,0", "line 1: NaN is not a cell"),
            ("[[0,1],\n[1,1]]", "line 1: this row has 2 cells"),
            ("[975, 687]", "line 1: 975 is not a cell; for row masks"),
            ("[[0 0 0 ... 0 0 0]]", "NumPy left rows out"),
            ("⬛⬜⬜⬜⬜⬜⬜⬜⬜⬜", "black and white squares"),
            ("hello there", "there is no board here"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text}: {error}");
        }
    }
}
