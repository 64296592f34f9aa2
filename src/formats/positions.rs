//! What `analyze` reads: one drawn board, a fumen, or any number of positions in JSON.

use serde::Deserialize;
use serde_json::Value;

use super::{drawing, fumen, queue};
use crate::error::{Place, Result, ensure, invalid};
use crate::game::{Board, Piece, Placement};
use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Position {
    /// Where it starts, in a file that can hold several.
    pub line: Option<usize>,
    pub board: Board,
    /// The current piece and the preview. Empty if the file gives none.
    pub queue: Vec<Piece>,
    pub held: Option<Piece>,
    pub height: Option<usize>,
    /// The move that a fumen shows.
    pub shown: Option<Placement>,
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
    ensure!(page.is_none(), "--page is for a fumen, and this is none");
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

/// The queue is that of a quiz on the page, or else the pieces that the pages from it on place.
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
