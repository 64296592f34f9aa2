//! Positions to analyse: one drawn board, or any number of fumens and positions in JSON.

use std::collections::VecDeque;
use std::str::FromStr;

use quadrop_base::error::{Error, Place, Result, Setting, ensure};
use quadrop_base::text::{Items, Notes};

use super::fumen::{self, Page};
use super::json::JsonReader;
use super::records::{Record, Records};
use super::{drawing, setup};
use crate::{Board, Piece, Placement, Rules, Streak};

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
    /// The clears in a row so far.
    pub combo: u8,
    /// The hard clears, which are tetrises and spins, in a row so far.
    pub back_to_back: u32,
    /// The rows of garbage that wait, for each attack, oldest first.
    pub garbage: Vec<u32>,
    /// How many of the bottom rows are garbage.
    pub garbage_rows: u8,
    /// The height of the board, if the file gives it.
    pub height: Option<usize>,
    /// The rule set, if the file names it or only that one can give such a position. Its height means nothing.
    #[doc(hidden)]
    pub rules: Option<Rules>,
    /// The move that a fumen shows.
    pub shown: Option<Placement>,
    /// The lines of a perfect clear, if it was read as a set-up for one.
    #[doc(hidden)]
    pub lines: Option<usize>,
    /// A set-up's pattern of queues, which takes the place of `queue`.
    #[doc(hidden)]
    pub pattern: Option<String>,
}

impl Position {
    /// A position with nothing held.
    pub fn new(board: Board, queue: Vec<Piece>) -> Self {
        Self { board, queue, ..Self::default() }
    }

    /// What earlier clears add to the next one.
    pub fn streak(&self) -> Streak {
        Streak::new(self.combo, self.back_to_back).with_garbage_rows(self.garbage_rows)
    }

    /// Refuses a position that no game can reach.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.streak().check(&self.board)
    }

    /// All the rows of garbage that wait.
    pub fn waiting_garbage(&self) -> u32 {
        self.garbage.iter().fold(0, |sum, &rows| sum.saturating_add(rows))
    }

    /// Reads a drawn board, a matrix, the first page of each fumen, or any number of positions in JSON. The text may
    /// be a file's bytes, in any encoding that docs/formats.md lists. [`Position::read`] also names what it skips.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Vec<Self>> {
        Positions::new(Items::of(text.as_ref()), None, Notes::unheard()).collect()
    }

    /// Reads what [`Position::parse`] does from a file or a pipe of any length, in constant memory. `on_skip` hears of
    /// whatever is skipped, such as a title. The first error is the last item.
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
    json: JsonReader,
    /// The rest of the last record's positions. A match has two.
    rest: VecDeque<Position>,
    has_failed: bool,
}

impl<'a> Positions<'a> {
    pub fn new(items: Items<'a>, page: Option<usize>, notes: Notes<'a>) -> Self {
        Self {
            records: Records::new(items, notes),
            page,
            json: JsonReader::default(),
            rest: VecDeque::new(),
            has_failed: false,
        }
    }

    /// Reads set-ups for perfect clears, which may have their lines, and a pattern for a queue.
    pub fn of_setups(mut self) -> Self {
        self.json.reads_setups = true;
        self
    }

    /// Whether the next position may be a long time coming.
    pub fn would_wait(&self) -> bool {
        self.rest.is_empty() && self.records.would_wait()
    }

    pub fn notes(&mut self) -> &mut Notes<'a> {
        &mut self.records.notes
    }

    fn read(&mut self) -> Result<Option<Position>> {
        while self.rest.is_empty()
            && let Some((line, record)) = self.records.read()?
        {
            let notes = &mut self.records.notes;
            let is_fumen = matches!(record, Record::Fumen(_));
            ensure!(is_fumen || self.page.is_none(), "{} is for a fumen, and this is none", Setting("page"));
            let positions = match record {
                Record::Text(text) if self.json.reads_setups => return setup::drawn(&text, notes).map(Some),
                Record::Text(text) => {
                    return Ok(Some(Position::new(drawing::parse(&text, notes)?, Vec::new())));
                }
                Record::Object(object) => notes.inside(line, |notes| self.json.read(object, notes)),
                Record::Fumen(pages) => {
                    let number = self.page.unwrap_or(1);
                    if pages.get(number.wrapping_sub(1)).is_some_and(Page::has_full_rows) {
                        notes.add(line, "cleared the full rows of a fumen", "");
                    }
                    from_fumen(&pages, number).map(|position| vec![position])
                }
            };
            let numbered = |position| Position { line: Some(line), ..position };
            self.rest.extend(positions.on_line(line)?.into_iter().map(numbered));
        }
        Ok(self.rest.pop_front())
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
    // Only under guideline rules does a stack grow past the usual height.
    let rules = (board.rows().len() > Rules::default().height()).then_some(Rules::GUIDELINE);
    Ok(Position { board, queue, held, shown, rules, ..Position::default() })
}
