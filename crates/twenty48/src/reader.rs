//! A board as people type it, draw it or print it from a program. docs/2048.md lists the forms.

use std::str::FromStr;

use quadrop_base::error::{Error, Place, Result, ensure, invalid, quote};
use quadrop_base::text;
use serde::Deserialize;
use serde_json::Value;

use super::Board;
use super::board::{LARGEST, exponent_of};

/// What parts the cells of a table, where a cell may be left blank.
const WALLS: [char; 7] = ['|', '│', '┃', '║', '\t', ';', ','];
/// What can end a row that shares its line with others.
const ROW_ENDS: [char; 5] = [']', ')', '}', '/', ';'];

/// A board, and the lines of words around it, each with its number.
pub struct Reading {
    pub board: Board,
    pub skipped: Vec<(usize, String)>,
}

struct Row {
    line: usize,
    tiles: Vec<u32>,
    /// Walls alone, which are either a row of empty cells or a table's padding.
    is_blank: bool,
}

/// Reads one board from the bytes of a text.
pub fn read(bytes: &[u8]) -> Result<Reading> {
    let text = text::decode(bytes)?;
    let (text, mut skipped) = (without_json_object(&text)?, Vec::new());
    let mut rows = Vec::new();
    for (line, whole) in (1..).zip(text.lines()) {
        // A comment has a space after its `#`, and a spreadsheet's `#N/A` has none.
        let data =
            ["# ", "//", "dtype"].iter().fold(whole, |kept, mark| kept.split(mark).next().unwrap_or(""));
        match row(line, &ungrouped(without_label(data))) {
            Ok(row) => rows.extend(row),
            Err(_) if is_prose(data) => skipped.push((line, whole.trim().to_owned())),
            Err(error) => return Err(error).on_line(line),
        }
    }
    // The game's name is a tile too, and is taken for a title when there are cells enough without it.
    let cells = |rows: &[Row]| rows.iter().map(|row| row.tiles.len()).sum::<usize>();
    if rows.first().is_some_and(|first| first.tiles == [2048]) && cells(&rows) > 16 {
        skipped.insert(0, (rows.remove(0).line, "2048".to_owned()));
    }
    if cells(&rows) > 16 {
        rows.retain(|row| !row.is_blank);
    }
    let board = board_of(&rows).map_err(|error| match skipped.last() {
        Some((line, words)) if cells(&rows) < 16 => {
            invalid!("{error}; line {line}, {}, is not a row of tiles", quote(words))
        }
        _ => error,
    })?;
    Ok(Reading { board, skipped })
}

/// The same text, but a JSON object gives way to its board.
fn without_json_object(text: &str) -> Result<String> {
    let opens =
        |line: &str| line.trim_start().starts_with('{') && !line.contains(|c: char| c.is_ascii_digit());
    let has_key = |line: &str| line.trim_start().starts_with('{') && line.contains(':');
    let Some(first) = text.lines().position(|line| has_key(line) || opens(line) && text.contains("\":"))
    else {
        return Ok(text.to_owned());
    };
    let (before, object) = text.split_at(text.split_inclusive('\n').take(first).map(str::len).sum());
    let board = board_in(text::json(&("\n".repeat(first) + object))?).on_line(first + 1)?;
    Ok(format!("{before}{board}"))
}

/// The text of an object's board.
fn board_in(fields: serde_json::Map<String, Value>) -> Result<String> {
    #[derive(Deserialize)]
    struct Tile {
        value: Value,
    }
    let names = ["board", "grid", "tiles", "cells", "gameState"];
    let is_board = |name: &str| names.iter().any(|own| own.eq_ignore_ascii_case(name));
    match fields.into_iter().find(|field| is_board(&field.0)) {
        None => Err(invalid!("this object has no `board`")),
        // The original game's save lists its cells column by column.
        Some((name, cells)) if name.eq_ignore_ascii_case("cells") => {
            let columns: [[Option<Tile>; 4]; 4] = serde_json::from_value(cells).map_err(|_| {
                invalid!("`cells` must be four columns of four, each null or a tile with its `value`; call rows `board`")
            })?;
            let cell = |x: usize, y: usize| columns[x][y].as_ref().map(|tile| &tile.value);
            Ok(serde_json::json!([0, 1, 2, 3].map(|y| [0, 1, 2, 3].map(|x| cell(x, y)))).to_string())
        }
        Some((_, Value::Object(inner))) => board_in(inner),
        // A browser's local storage holds the save as a string.
        Some((_, Value::String(text))) => serde_json::from_str(&text).map_or(Ok(text), board_in),
        Some((_, rows)) => Ok(rows.to_string()),
    }
}

/// Drops the start of `Row 1: 2 2 . .` and of `board = np.array([[2, 2, 0, 0],`, but not that of `Score: 2048`.
fn without_label(line: &str) -> &str {
    let end = line.find(['[', '{']).or_else(|| Some(line.find([':', '='])? + 1));
    match end.map(|end| line.split_at(end)) {
        Some((label, rest)) if label.contains(char::is_alphabetic) && words(rest).count() >= 4 => rest,
        _ => line,
    }
}

/// A spreadsheet may write `2,048`. That is never two cells, since the last three digits of a large tile are no tile.
fn ungrouped(line: &str) -> String {
    let marked = (10..=LARGEST)
        .flat_map(|exponent| ",. \u{a0}\u{202f}".chars().map(move |mark| (1 << exponent, mark)));
    marked.fold(line.to_owned(), |line, (tile, mark): (u32, char)| {
        line.replace(&format!("{}{mark}{:03}", tile / 1000, tile % 1000), &tile.to_string())
    })
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_box_drawing = |c| ('\u{2500}'..='\u{257f}').contains(&c);
    let is_gap = move |c: char| c.is_whitespace() || is_box_drawing(c) || ",;|/[](){}\"'‘’“”".contains(c);
    line.split(is_gap).filter(|word| !word.is_empty())
}

/// Whether a line that does not parse is words, and not tiles with a slip among them.
fn is_prose(line: &str) -> bool {
    let cells = words(line).filter(|word| number(word).is_some()).count();
    line.contains(char::is_alphabetic) && (cells < 3 || 2 * cells < words(line).count())
}

/// The number in a cell, which may be no tile. NumPy writes `2.` and `2.0e+00`.
fn number(word: &str) -> Option<u32> {
    if [".", "-", "_", "·", "null", "none"].iter().any(|empty| empty.eq_ignore_ascii_case(word)) {
        return Some(0);
    }
    let number: f64 = word.parse().ok()?;
    (f64::from(number as u32) == number).then_some(number as u32)
}

fn tile(word: &str) -> Result<u32> {
    let tile = number(word).ok_or_else(|| invalid!("{} is not a tile", quote(word)))?;
    exponent_of(tile).map(|_| tile)
}

/// The tiles on a line, unless it is empty or a table's border.
fn row(line: usize, text: &str) -> Result<Option<Row>> {
    let is_rule = |word: &str| word.chars().all(|c| "-=+:_*~#".contains(c));
    if words(text).all(is_rule) && words(text).any(|word| number(word).is_none()) {
        return Ok(None);
    }
    let cells = fields(text).unwrap_or_else(|| {
        words(text).flat_map(|word| if word == "...." { vec!["."; 4] } else { vec![word] }).collect()
    });
    let tiles = cells.into_iter().map(tile).collect::<Result<Vec<_>>>()?;
    if tiles.len() > 4 {
        let lengths: Vec<_> = text.split(ROW_ENDS).map(|row| words(row).count()).filter(|&n| n > 0).collect();
        let odd =
            lengths.iter().find(|&&length| length != 4).filter(|_| lengths.iter().any(|&n| n != lengths[0]));
        odd.map_or(Ok(()), |&length| Err(wrong_length(length)))?;
    }
    Ok((!tiles.is_empty()).then(|| Row { line, tiles, is_blank: words(text).next().is_none() }))
}

/// The four cells of a row of a table or a spreadsheet, with `.` for each that is blank.
fn fields(line: &str) -> Option<Vec<&str>> {
    let wall = WALLS.into_iter().find(|&wall| line.contains(wall))?;
    let framed = line.trim().strip_prefix(wall).and_then(|rest| rest.strip_suffix(wall));
    let mut fields = framed.into_iter().chain([line]).map(|row| row.split(wall).collect::<Vec<_>>());
    let fields = fields.find(|fields| fields.len() == 4)?;
    // In `[2, 4, 8,` the last comma leads on to the next line.
    let is_list = wall == ',' && line.contains(['[', ']']);
    let cells = fields
        .iter()
        .map(|field| words(field).try_fold(None, |first, word| first.is_none().then_some(Some(word))));
    cells.map(|cell| Some(cell?.unwrap_or("."))).collect::<Option<_>>().filter(|_| !is_list)
}

fn wrong_length(cells: usize) -> Error {
    invalid!("this row has {cells} cells, and a row needs 4")
}

/// Four rows of four, or sixteen cells spread evenly over any other number of lines.
fn board_of(rows: &[Row]) -> Result<Board> {
    let tiles: Vec<_> = rows.iter().flat_map(|row| row.tiles.iter().copied()).collect();
    let is_even = rows.iter().all(|row| row.tiles.len() == rows[0].tiles.len());
    if let Some(odd) = rows.iter().find(|row| row.tiles.len() != 4).filter(|_| !is_even) {
        return Err(wrong_length(odd.tiles.len())).on_line(odd.line);
    }
    if let Some(fifth) = rows.get(4).filter(|row| row.tiles.len() == 4) {
        return Err(invalid!("this is a fifth row; give one board of four")).on_line(fifth.line);
    }
    ensure!(tiles.len() == 16, "this board has {} cells, and a board needs 16", tiles.len());
    Board::from_tiles(std::array::from_fn(|y| std::array::from_fn(|x| tiles[4 * y + x])))
}

/// Takes whatever `quadrop 2048 analyze` reads.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read(text.as_bytes()).map(|reading| reading.board)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TILES: [[u32; 4]; 4] = [[2048, 0, 4, 0], [0; 4], [0, 16, 0, 0], [2, 2, 0, 8]];

    #[test]
    fn a_board_reads_alike_however_it_is_typed() {
        for text in [
            "2048 . 4 .\n....\n. 16 . .\n2 2 . 8",
            "\u{feff}2048 0 4 0\r\n\r\n0 0 0 0 # none\r\n0 16 0 0\r\n2 2 0 8\r\n",
            "2048 - 4 -\n- - - -\n_ 16 _ _\n2 2 · 8",
            "2048,,4,\n,,,\n,16,,\n2,2,,8",
            "\"2,048\",,4,\n,,,\n,16,,\n2,2,,8",
            "2.048;0;4;0\n0;0;0;0\n0;16;0;0\n2;2;0;8",
            "2048;0;4;0;\n0;0;0;0;\n0;16;0;0;\n2;2;0;8;\n;;;",
            "2048\t\t4\t\n\t\t\t\n\t16\t\t\n2\t2\t\t8",
            "2048 0 4 0 0 0 0 0 0 16 0 0 2 2 0 8",
            "2048 0 4 0 / 0 0 0 0 / 0 16 0 0 / 2 2 0 8",
            "2048\n0\n4\n0\n0\n0\n0\n0\n0\n16\n0\n0\n2\n2\n0\n8",
            "[[2048,null,4,null],[0,0,0,0],[0,16,0,0],[2,2,0,8]]",
            "{{2048,0,4,0},\n{0,0,0,0},\n{0,16,0,0},\n{2,2,0,8}}",
            "{\"score\": 4,\n\"board\": [[2048,0,4,0],[0,0,0,0],[0,16,0,0],[2,2,0,8]]}",
            "{\n\"Grid\": \"2048 . 4 .\\n. . . .\\n. 16 . .\\n2 2 . 8\"}",
            "b = np.array([[2048., 0., 4., 0.],\n [0, 0, 0, 0],\n [0, 1.6e+01, 0, 0],\n [2, 2, 0, 8]], dtype=int32)",
            "Row 1: 2048 . 4 .\nRow 2: . . . .\nRow 3: . 16 . .\nRow 4: 2 2 . 8",
            "+--+--+--+--+\n|2048| |4| |\n+--+--+--+--+\n| | | | |\n| |16| | |\n|2|2| |8|\n+--+--+--+--+",
            "┌─┬─┬─┬─┐\n│2048│ │4│ │\n├─┼─┼─┼─┤\n│ │ │ │ │\n│ │16│ │ │\n│2│2│ │8│\n└─┴─┴─┴─┘",
            "| | | | |\n|---|:-:|---|---|\n|2048|0|4|0|\n|0|0|0|0|\n|0|16|0|0|\n|2|2|0|8|",
        ] {
            let Reading { board, skipped } = read(text.as_bytes()).unwrap_or_else(|e| panic!("{text}: {e}"));
            assert_eq!((board.tiles(), skipped), (TILES, vec![]), "{text}");
        }
    }

    #[test]
    fn the_original_games_save_is_read_by_column() {
        let tile = |x, y, value| serde_json::json!({"position": {"x": x, "y": y}, "value": value});
        let grid = serde_json::json!({"size": 4, "cells": [
            [null, null, tile(0, 2, 8), tile(0, 3, 64)],
            [null, null, null, tile(1, 3, 16)],
            [null, null, null, null],
            [tile(3, 0, 2), null, null, null],
        ]});
        let save = serde_json::json!({"grid": grid, "score": 372, "over": false});
        let storage = serde_json::json!({"bestScore": "372", "gameState": save.to_string()});
        for text in [save.to_string(), format!("{save:#}"), grid.to_string(), storage.to_string()] {
            let rows = [[0, 0, 0, 2], [0; 4], [8, 0, 0, 0], [64, 16, 0, 0]];
            assert_eq!(text.parse::<Board>().unwrap().tiles(), rows, "{text}");
        }
        let numbers = r#"{"cells": [[2,0,0,0],[0,0,0,0],[0,0,0,0],[0,0,0,0]]}"#;
        assert!(numbers.parse::<Board>().unwrap_err().to_string().contains("four columns"));
    }

    #[test]
    fn a_line_of_words_is_skipped_and_named() {
        let drawn = Board::from_tiles(TILES).unwrap().to_string();
        for title in ["2048", "My 2048 game, move 512", "Score: 2048", "board = [", "a,b,c,d"] {
            let Reading { board, skipped } = read(format!("{title}\n{drawn}").as_bytes()).unwrap();
            assert_eq!((board.tiles(), skipped), (TILES, vec![(1, title.to_owned())]));
        }
    }

    #[test]
    fn a_line_that_looks_like_tiles_and_is_not_is_an_error() {
        let rows = "0 0 0 0\n".repeat(3);
        for (text, cause) in [
            (format!("2 4 8 x\n0 0 0 0\n{rows}"), "line 1: `x` is not a tile"),
            (format!("{rows}2 4 8 16 <- here"), "line 4: `<-` is not a tile"),
            (format!("{rows}2,4,8,#REF!"), "line 4: `#REF!` is not a tile"),
            (format!("{rows}2 4 8"), "line 4: this row has 3 cells"),
            (format!("0 0 0 0 2\n0 0 0\n{}", &rows[8..]), "line 1: this row has 5 cells"),
            (format!("{rows}2 4 6 8"), "line 4: a tile is a power of two from 2 to 32768, not 6"),
            (format!("{rows}2 -4 2.5 8"), "line 4: `-4` is not a tile"),
            (format!("{rows}{rows}"), "line 5: this is a fifth row"),
            (format!("{rows}2 x x 4"), "12 cells, and a board needs 16; line 4, `2 x x 4`, is not a row"),
            ("[[0,0,0],[2,0,0,0,0],[0,0,0,0],[0,0,0,0]]".to_owned(), "line 1: this row has 3 cells"),
            ("{\"score\": 4}".to_owned(), "line 1: this object has no `board`"),
            ("[[[".to_owned(), "0 cells"),
        ] {
            let error = text.parse::<Board>().unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
