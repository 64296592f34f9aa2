//! Positions to analyse: one drawn board, or any number of fumens and positions in JSON.

use std::str::FromStr;

use quadrop_base::error::{Error, Place, Result, Setting, ensure, invalid};
use quadrop_base::text::{self, Items, Notes};
use serde::Deserialize;
use serde_json::Value;

use super::fumen::{self, Page};
use super::records::{Record, Records};
use super::{drawing, queue};
use crate::{Board, Piece, Placement, Rules};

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
    #[doc(hidden)]
    pub line: Option<usize>,
    /// The board.
    pub board: Board,
    /// The current piece and the preview. Empty if the file gives none.
    pub queue: Vec<Piece>,
    /// The held piece.
    pub held: Option<Piece>,
    /// The height of the board, if the file gives it.
    pub height: Option<usize>,
    /// The rule set, if the file names it. Its height means nothing.
    #[doc(hidden)]
    pub rules: Option<Rules>,
    /// The move that a fumen shows.
    pub shown: Option<Placement>,
}

impl Position {
    /// A position with nothing held.
    pub fn new(board: Board, queue: Vec<Piece>) -> Self {
        Self { board, queue, ..Self::default() }
    }

    /// Reads a drawn board, a matrix, the first page of each fumen, or any number of positions in JSON. The text may
    /// be a file's bytes, in any encoding that docs/formats.md lists. [`Position::read`] also names what it skips.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Vec<Self>> {
        Positions::new(Items::of(text.as_ref()), None, Notes::unheard()).collect()
    }

    /// Reads what [`Position::parse`] does from a file or a pipe of any length, in constant memory. `on_skip` hears of
    /// whatever is skipped, such as a title. The first error is the last item.
    ///
    /// ```
    /// let book = "First\nv115@RhB8HeD8PeAgH\nSecond\nv115@bhC8QeAgH";
    /// for position in quadrop::Position::read(book.as_bytes(), |note| eprintln!("{note}")) {
    ///     println!("{}", position?.board);
    /// }
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn read<'a>(
        text: impl std::io::Read + Send + 'a,
        on_skip: impl FnMut(String) + Send + 'a,
    ) -> impl Iterator<Item = Result<Self>> + 'a {
        Positions::new(Items::new(text), None, Notes::new(on_skip))
    }

    /// Reads a page of a fumen code or URL, counting from 1. The queue is that of the page's quiz, or else the
    /// pieces that the pages from it on place. Full rows are cleared.
    pub fn from_fumen(text: &str, page: usize) -> Result<Self> {
        let code = fumen::first_code(text)?;
        ensure!(!fumen::recognises(&text[code.end..]), "this holds several fumens, and one is needed");
        from_fumen(&code.pages, page)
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

/// The positions of a text, read as they are asked for. The first error ends them.
pub struct Positions<'a> {
    records: Records<'a>,
    /// The page of each fumen, counting from 1.
    page: Option<usize>,
    has_failed: bool,
}

impl<'a> Positions<'a> {
    pub fn new(items: Items<'a>, page: Option<usize>, notes: Notes<'a>) -> Self {
        Self { records: Records::new(items, notes), page, has_failed: false }
    }

    /// Whether the next position may be a long time coming.
    pub fn would_wait(&self) -> bool {
        self.records.would_wait()
    }

    pub fn notes(&mut self) -> &mut Notes<'a> {
        &mut self.records.notes
    }

    fn read(&mut self) -> Result<Option<Position>> {
        let Some((line, record)) = self.records.read()? else { return Ok(None) };
        let notes = &mut self.records.notes;
        let is_fumen = matches!(record, Record::Fumen(_));
        ensure!(is_fumen || self.page.is_none(), "{} is for a fumen, and this is none", Setting("page"));
        let position = match record {
            Record::Text(text) => return Ok(Some(Position::new(drawing::parse(&text, notes)?, Vec::new()))),
            Record::Object(object) => notes.inside(line, |notes| from_json(object, notes)).on_line(line)?,
            Record::Fumen(pages) => {
                let number = self.page.unwrap_or(1);
                let position = from_fumen(&pages, number).on_line(line)?;
                if pages[number - 1].has_full_rows() {
                    notes.add(line, "cleared the full rows of a fumen", "");
                }
                position
            }
        };
        Ok(Some(Position { line: Some(line), ..position }))
    }
}

impl Iterator for Positions<'_> {
    type Item = Result<Position>;

    fn next(&mut self) -> Option<Self::Item> {
        let position = if self.has_failed { None } else { self.read().transpose() }?;
        self.has_failed = position.is_err();
        Some(position)
    }
}

fn from_fumen(pages: &[Page], number: usize) -> Result<Position> {
    ensure!(
        (1..=pages.len()).contains(&number),
        "this fumen has pages 1 to {}, and no page {number}",
        pages.len()
    );
    let ((board, shown), (held, queue)) = (pages[number - 1].position(), fumen::pieces(pages, number - 1));
    Ok(Position { board, queue, held, shown, ..Position::default() })
}

#[derive(Deserialize)]
struct Fields {
    board: Value,
    #[serde(default)]
    piece: Value,
    #[serde(default)]
    queue: Value,
    #[serde(alias = "hold")]
    held: Option<Piece>,
    height: Option<usize>,
    #[serde(default)]
    rules: Value,
    has_hold: Option<bool>,
    has_tucks: Option<bool>,
    #[serde(flatten)]
    others: serde_json::Map<String, Value>,
}

/// Other programs' records hold much besides a position. This picks out the keys that seem meant to be part of it.
fn seems_meant(key: &str, value: &Value) -> bool {
    let is_slip =
        ["queue", "held", "hold", "height", "rules"].iter().any(|own| strsim::osa_distance(key, own) == 1);
    is_slip
        || (value.is_string() || value.get(0).is_some_and(Value::is_string))
            && pieces(value).is_ok_and(|pieces| !pieces.is_empty())
}

fn from_json(object: Value, notes: &mut Notes) -> Result<Position> {
    let fields =
        Fields::deserialize(text::with_lowercase_keys(object)).map_err(|error| text::json_cause(&error))?;
    let (piece, queue) = (pieces(&fields.piece).at("piece")?, pieces(&fields.queue).at("queue")?);
    ensure!(
        piece.is_empty() || queue.is_empty() || queue.starts_with(&piece),
        "`queue` starts with the current piece, and here it differs from `piece`"
    );
    let rules = fields.rules.as_str().and_then(|name| Rules::named(name, None).ok());
    if rules.is_none() && !fields.rules.is_null() {
        notes.add(1, "skipped rules that quadrop does not have", &fields.rules.to_string().replace('"', ""));
    }
    for (key, _) in fields.others.iter().filter(|(key, value)| seems_meant(key, value)) {
        notes.add(1, "skipped an unknown key", key);
    }
    Ok(Position {
        board: board(&fields.board, notes).at("board")?,
        queue: if queue.is_empty() { piece } else { queue },
        held: fields.held,
        height: fields.height,
        rules: rules
            .map(|rules| rules.allowing(fields.has_hold != Some(false), fields.has_tucks != Some(false))),
        ..Position::default()
    })
}

fn pieces(value: &Value) -> Result<Vec<Piece>> {
    match &*value.to_string() {
        "null" | "\"\"" | "[]" => Ok(Vec::new()),
        letters => queue::parse(letters),
    }
}

/// Row masks from the bottom up, or else a matrix or a drawing from the top down.
fn board(value: &Value, notes: &mut Notes) -> Result<Board> {
    match value {
        Value::String(drawn) => drawing::parse(drawn, notes),
        Value::Array(rows) if rows.is_empty() || rows.iter().any(Value::is_number) => {
            let mask = |row: &Value| {
                row.as_u64()
                    .and_then(|mask| mask.try_into().ok())
                    .ok_or_else(|| invalid!("{row} is not a row mask from 0 to 1023"))
            };
            Board::from_rows(&rows.iter().map(mask).collect::<Result<Vec<_>>>()?)
        }
        Value::Array(_) => drawing::parse_matrix(&value.to_string(), notes),
        _ => Err(invalid!("this must be a list of row masks, bottom row first")),
    }
}
