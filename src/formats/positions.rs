//! Positions to analyse: one drawn board, a fumen, or any number of positions in JSON.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::Value;

use super::{drawing, fumen, queue};
use crate::error::{Error, Place, Result, Setting, ensure, invalid};
use crate::game::{Board, Piece, Placement};
use crate::text;

/// A board and its pieces, as a file or a fumen gives them.
///
/// ```
/// use quadrop::{Piece, Position};
///
/// let positions = Position::parse(r#"{"board": [960, 768], "queue": "TI"}"#)?;
/// assert_eq!(positions[0].queue, [Piece::T, Piece::I]);
/// let fumen = positions[0].board.to_fumen(&[])?;
/// assert_eq!(Position::from_fumen(&fumen, 1)?.board.rows(), [960, 768]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Position {
    /// Where it starts, in a file that can hold several.
    pub(crate) line: Option<usize>,
    /// The board.
    pub board: Board,
    /// The current piece and the preview. Empty if the file gives none.
    pub queue: Vec<Piece>,
    /// The held piece.
    pub held: Option<Piece>,
    /// The height of the board, if the file gives it.
    pub height: Option<usize>,
    /// The move that a fumen shows.
    pub shown: Option<Placement>,
}

impl Position {
    /// A position with nothing held.
    pub fn new(board: Board, queue: Vec<Piece>) -> Self {
        Self { board, queue, ..Self::default() }
    }

    /// Reads a drawn board, a matrix, the first page of a fumen, or any number of positions in JSON. The text may be
    /// a file's bytes, in any encoding that docs/formats.md lists.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Vec<Self>> {
        parse(text.as_ref(), None)
    }

    /// Reads a page of a fumen code or URL, counting from 1. The queue is that of a quiz on the page, or else the
    /// pieces that the pages from it on place.
    pub fn from_fumen(text: &str, page: usize) -> Result<Self> {
        from_fumen(text, page)
    }
}

/// Reads one board, in any layout that [`Position::parse`] takes.
///
/// ```
/// let board: quadrop::Board = "##....####\n###..#####".parse()?;
/// assert_eq!(board.cell_count(), 14);
/// assert_eq!(board.to_string().parse::<quadrop::Board>()?, board);
/// # Ok::<(), quadrop::Error>(())
/// ```
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let positions = Position::parse(text)?;
        ensure!(positions.len() == 1, "this holds {} boards, and one is needed", positions.len());
        Ok(positions[0].board)
    }
}

impl Board {
    /// This board and some moves on it as a fumen, the code that the community's tools share. It holds 23 rows.
    pub fn to_fumen(&self, moves: &[Placement]) -> Result<String> {
        fumen::encode(self, moves)
    }
}

#[derive(Deserialize)]
struct Record {
    #[serde(alias = "Board", alias = "BOARD")]
    board: Value,
    #[serde(default, alias = "Piece", alias = "PIECE")]
    piece: Value,
    #[serde(default, alias = "Queue", alias = "QUEUE")]
    queue: Value,
    #[serde(alias = "held", alias = "Hold", alias = "HOLD")]
    hold: Option<Piece>,
    #[serde(alias = "Height", alias = "HEIGHT")]
    height: Option<usize>,
}

/// `page` picks a page of a fumen, counting from 1.
pub(crate) fn parse(bytes: &[u8], page: Option<usize>) -> Result<Vec<Position>> {
    let text = text::decode(bytes)?;
    if text::from_first_object(&text).is_none() && fumen::recognises(&text) {
        return Ok(vec![from_fumen(&text, page.unwrap_or(1))?]);
    }
    ensure!(page.is_none(), "{} is for a fumen, and this is none", Setting("page"));
    let drawn = |board| vec![Position { board, ..Position::default() }];
    let Some(json) = text::from_first_object(&text) else {
        return if drawing::is_matrix(&text) { drawing::parse_matrix(&text) } else { drawing::parse(&text) }
            .map(drawn);
    };
    let read = |item: Result<(usize, Value)>| {
        let (line, mut value) = item?;
        text::tidy_whole_numbers(&mut value);
        let record = Record::deserialize(value).map_err(|error| text::json_cause(&error));
        record.and_then(|record| record.position(line)).on_line(line)
    };
    text::json_series(&json).map(read).collect()
}

fn from_fumen(text: &str, number: usize) -> Result<Position> {
    let pages = fumen::decode(text)?;
    ensure!(
        (1..=pages.len()).contains(&number),
        "this fumen has pages 1 to {}, and no page {number}",
        pages.len()
    );
    let (page, later) = (&pages[number - 1], pages[number..].iter().filter(|page| page.locks));
    let placed = || [page].into_iter().chain(later).filter_map(|page| Some(page.piece?.piece)).collect();
    let (held, queue) = page.quiz().unwrap_or_else(|| (None, placed()));
    let board = page.board().at(format_args!("fumen page {number}"))?;
    Ok(Position { board, queue, held, shown: page.piece, ..Position::default() })
}

impl Record {
    fn position(self, line: usize) -> Result<Position> {
        let (piece, queue) = (pieces(&self.piece).at("piece")?, pieces(&self.queue).at("queue")?);
        ensure!(
            piece.is_empty() || queue.is_empty() || queue.starts_with(&piece),
            "`queue` starts with the current piece, and here it differs from `piece`"
        );
        let queue = if queue.is_empty() { piece } else { queue };
        Ok(Position {
            line: Some(line),
            board: board(&self.board).at("board")?,
            queue,
            held: self.hold,
            height: self.height,
            shown: None,
        })
    }
}

fn pieces(value: &Value) -> Result<Vec<Piece>> {
    if value.is_null() { Ok(Vec::new()) } else { queue::parse(&value.to_string()) }
}

/// Row masks from the bottom up, or else a matrix or a drawing from the top down.
fn board(value: &Value) -> Result<Board> {
    match value {
        Value::String(drawn) => drawing::parse(drawn),
        Value::Array(rows) if rows.is_empty() || rows.iter().any(Value::is_number) => {
            let mask = |row: &Value| {
                row.as_u64()
                    .and_then(|mask| mask.try_into().ok())
                    .ok_or_else(|| invalid!("{row} is not a row mask from 0 to 1023"))
            };
            Board::from_rows(&rows.iter().map(mask).collect::<Result<Vec<_>>>()?)
        }
        Value::Array(_) => drawing::parse_matrix(&value.to_string()),
        _ => Err(invalid!("this must be a list of row masks, bottom row first")),
    }
}
