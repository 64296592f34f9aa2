//! Boards as people draw them, from the top row down.

mod cells;
mod lines;
mod matrix;

use quadrop_base::error::{Place, Result, ensure, invalid};
use quadrop_base::text::Notes;

use self::cells::{EMPTY, cells, spaced_cells};
use self::lines::{Line, skip};
use crate::{Board, FULL_ROW, MAX_HEIGHT, WIDTH};

/// Either can be the background, depending on the writer's colour scheme. The other is then garbage.
const PLAIN_SQUARES: [char; 2] = ['⬛', '⬜'];
/// The most empty rows that a drawing may have above the tallest board.
const SPARE_ROWS: usize = 24;

/// A line of a drawing, and its number.
struct Row {
    line: usize,
    cells: Vec<bool>,
}

/// Reads a drawing or a matrix.
pub fn parse(text: &str, notes: &mut Notes) -> Result<Board> {
    if matrix::recognises(text) { parse_matrix(text, notes) } else { stack(&drawn_rows(text, notes)?) }
}

/// Reads a matrix, top row first, as JSON, Python or NumPy print it. Any number but 0 is a filled cell.
pub fn parse_matrix(text: &str, notes: &mut Notes) -> Result<Board> {
    stack(&matrix::rows(text, notes)?)
}

fn no_board() -> quadrop_base::error::Error {
    invalid!("there is no board here; draw rows of 10 cells, with . for empty and # for filled")
}

/// Which of the plain squares is an empty cell, if either is. No row is full, so every row has that one.
fn empty_square(text: &str) -> Result<Option<char>> {
    let is_colour = |c: char| ('🟥'..='🟫').contains(&c);
    let is_square = |c: char| is_colour(c) || PLAIN_SQUARES.contains(&c);
    if !text.contains(PLAIN_SQUARES)
        || text.lines().any(|line| line.contains(is_square) && line.contains(".."))
    {
        return Ok(None);
    }
    let rows = || text.lines().filter(|line| line.matches(is_square).count() > WIDTH / 2);
    let [black, white] = PLAIN_SQUARES.map(|square| rows().filter(|row| row.contains(square)).count());
    ensure!(
        black != white || black == 0,
        "black and white squares could each mean empty; add an empty row on top, or draw empty cells as dots"
    );
    Ok(Some(PLAIN_SQUARES[usize::from(white > black)]))
}

/// Every line from the first row to the last must be a row.
fn drawn_rows(text: &str, notes: &mut Notes) -> Result<Vec<Row>> {
    let text = text.replace('\u{fe0f}', "").replace('\u{a0}', " ");
    let text = text.replace(empty_square(&text)?.as_slice(), ".").replace(PLAIN_SQUARES, "#");
    let text = text.replace("[ ]", "..").replace("[]", "##");
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect();
    ensure!(lines.len() <= 1000, "this has {} lines, which is too many for a board", lines.len());
    let lines: Vec<_> = lines.into_iter().map(|(number, text)| Line::new(number, text)).collect();
    let first = lines.iter().position(|line| line.is_row).ok_or_else(no_board)?;
    let last = lines.iter().rposition(|line| line.is_row).ok_or_else(no_board)?;

    // Editors drop trailing spaces, so where spaces are the empty cells a short row is whole.
    let insides = || lines[first..=last].iter().map(|line| line.inside.trim_end());
    let spaces_are_cells = insides().any(|inside| inside.contains(' '))
        && !lines[first..=last]
            .iter()
            .any(|line| line.inside.contains(|c| EMPTY.contains(c) || ",;|\t".contains(c)));
    let are_doubled = spaces_are_cells && insides().any(|inside| inside.chars().count() > WIDTH);
    let first = first + usize::from(first < last && !spaces_are_cells && lines[first].is_size());

    let mut rows = Vec::new();
    for (i, line) in lines.iter().enumerate() {
        if !(first..=last).contains(&i) {
            line.skip(notes);
            continue;
        }
        skip(line.number, &line.remark(), notes)?;
        let parts = if first == last { split_rows(line.inside) } else { vec![line.inside] };
        for part in parts {
            let cells = if spaces_are_cells { spaced_cells(part, are_doubled) } else { cells(part) };
            rows.push(Row { line: line.number, cells: cells.on_line(line.number)? });
        }
    }
    // The whole board as one string.
    if let [Row { line, cells }] = &rows[..]
        && cells.len() >= 4 * WIDTH
        && cells.len().is_multiple_of(WIDTH)
    {
        rows = cells.chunks(WIDTH).map(|cells| Row { line: *line, cells: cells.to_vec() }).collect();
    }
    Ok(rows)
}

/// The rows of a board on one line: the parts between any separator that leaves most of them 10 cells long.
fn split_rows(line: &str) -> Vec<&str> {
    let split = |separator| {
        let parts = line.split(separator).map(|part| part.trim_matches([' ', '"', '\'']));
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>()
    };
    let are_rows = |parts: &Vec<&str>| {
        let whole = parts.iter().filter(|part| cells(part).is_ok_and(|cells| cells.len() == WIDTH)).count();
        whole > 1 && 2 * whole > parts.len()
    };
    [";", "/", "|", "\\n", ",", " "].into_iter().map(split).find(are_rows).unwrap_or_else(|| vec![line])
}

fn stack(rows: &[Row]) -> Result<Board> {
    rows.first().ok_or_else(no_board)?;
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
    use quadrop_base::text::with_notes;

    use super::*;

    fn read(text: &str) -> Result<Board> {
        parse(text, &mut Notes::unheard())
    }

    #[test]
    fn whatever_is_skipped_is_named_and_frames_are_not() {
        let flat = format!("{}01100000001101111110", "0".repeat(180));
        for (text, skipped) in [
            (".##.......\n##.######.  <- here", &["line 2: skipped text: `<- here`"][..]),
            ("board = .##.......\n##.######.", &["line 1: skipped text: `board =`"]),
            ("3\n_XX_______\nXX_XXXXXX_", &["line 1: skipped text: `3`"]),
            ("List\n.##.......\n##.######.", &["line 1: skipped text: `List`"]),
            ("2024-01-02\n.##.......\n##.######.", &["line 1: skipped text: `2024-01-02`"]),
            ("From field.txt\n.##.......\n##.######.", &["line 1: skipped text: `From field.txt`"]),
            (".##.......\n##.######.\nSeed 1700000000", &["line 3: skipped text: `Seed 1700000000`"]),
            ("|.##.......| Next: T\n|##.######.|", &["line 1: skipped text: `Next: T`"]),
            (&format!("{flat}|19|0|2|4|X....|"), &["line 1: skipped text: `19|0|2|4|X....`"]),
            (&format!("/precompute/{flat}/L/J"), &["line 1: skipped text: `/precompute/ /L/J`"]),
            ("[41] board:\n.##.......\n##.######.", &["line 1: skipped text: `[41] board:`"]),
            (
                "[2024-01-02 12:00] b[0]:\n[0,1,1,0,0,0,0,0,0,0]\n[1,1,0,1,1,1,1,1,1,0]\nnext [3, 4]",
                &["line 1: skipped text: `[2024-01-02 12:00] b[0]:`", "line 4: skipped text: `next [3, 4]`"],
            ),
            ("[INFO] [[0,1,1,0,0,0,0,0,0,0], [1,1,0,1,1,1,1,1,1,0]]", &["line 1: skipped text: `[INFO]`"]),
            ("Mine\n[\"0110000000\", \"1101111110\"]", &["line 1: skipped text: `Mine`"]),
            ("[[0,1,1,0,0,0,0,0,0,0], # top\n[1,1,0,1,1,1,1,1,1,0]]", &["line 1: skipped text: `# top`"]),
            ("+----------+\n|.##.......| 1\n|##.######.| 0\n+----------+\n 0123456789", &[]),
            ("b = np.array([[0,1,1,0,0,0,0,0,0,0], [1,1,0,1,1,1,1,1,1,0]], dtype=int)", &[]),
        ] {
            let (board, notes) = with_notes(|notes| parse(text, notes));
            assert_eq!(board.unwrap_or_else(|error| panic!("{text}\n{error}")).rows(), [507, 6], "{text}");
            assert_eq!(notes, skipped);
        }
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
            "⬛🟥🟥⬛⬛⬛⬛⬛⬛⬛\n⬜⬜⬛⬜⬜⬜⬜⬜⬜⬛",
            "⬜🟥🟥⬜⬜⬜⬜⬜⬜⬜\n🟦⬛⬜⬛⬛⬛⬛⬛⬛⬜",
            "⬜⬜⬜⬜⬜⬜⬜⬜⬜⬜\n⬜⬛⬛⬜⬜⬜⬜⬜⬜⬜\n⬛⬛⬜⬛⬛⬛⬛⬛⬛⬜",
            ".🟥🟥.......\n⬛⬛.⬜⬜⬜⬜⬜⬜.",
            "游戏结束！\n放置方块数: 10\n消除行数: 0\n最终得分: 0\n..........\n.##.......\n##.######.",
            "0,1,1,0,0,0,0,0,0,0;1,1,0,1,1,1,1,1,1,0;",
            "0 1 1 0 0 0 0 0 0 0; 1 1 0 1 1 1 1 1 1 0",
            "........../.##......./##.######.",
            "..........|0110000000|1101111110",
            "\".##.......\\n##.######.\"",
            ".##....... ##.######.",
            "'[[0, 1, 1, 0, 0, 0, 0, 0, 0, 0], [1, 1, 0, 1, 1, 1, 1, 1, 1, 0]]'",
            "2 ..........\n1 .##.......\n0 ##.######.",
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
            ("🟥🟥⬛⬜⬜⬜⬜⬜⬜⬜", "black and white squares"),
            ("aa....bbbb\n##.######.", "line 1: `a` is not a cell"),
            ("..........\n##.#####.  <- here", "line 2: `<` is not a cell"),
            ("##.######.;##.######", "line 1: this row has 19 cells"),
            ("00....0000", "line 1: 0 is an empty cell"),
            (&format!("{}|19|0|2|4|X....|", "01".repeat(99)), "line 1: this row has 198 cells"),
            ("[[[", "line 1: this matrix has no closing bracket"),
            ("[[], []]", "there is no board here"),
            ("[[0,1,1,0,0,0,0,0,0,0],\n1,1,0,1,1,1,1,1,1,0]]", "line 2: `1,1,0,1,1,1,1,1,1,0` is outside"),
            ("[[0,1,1,0,0,0,0,0,0,0]]\n##.######.", "line 2: `##.######.` looks like a row"),
            ("[[0,1,1,0,0,0,0,0,0,0]]\n[[1,1,0,1,1,1,1,1,1,0]]", "line 2: this is a second matrix"),
            ("hello there", "there is no board here"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text}: {error}");
        }
    }
}
