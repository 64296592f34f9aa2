//! The rule sets: which placements are legal, and when a game ends.

use std::fmt;

use super::{Board, Columns, End, MAX_HEIGHT, Piece, Placement, Shape, WIDTH};
use crate::error::{Result, ensure, invalid, quote};

/// A rule set and a board height.
///
/// ```
/// use quadrop::{Board, Piece, Rules};
///
/// let rules = Rules::classic(20)?;
/// assert_eq!(rules.placements(&Board::default(), Piece::I).count(), 17);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    kind: Kind,
    height: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Classic,
    Reference,
}

impl Rules {
    /// The rules of the Java program: 20 rows, a piece's box falls from the top row, and any cell
    /// left in the top row ends the game.
    pub const REFERENCE: Self = Self { kind: Kind::Reference, height: 20 };

    /// The rules of the research literature, on 4 to 24 rows: a piece falls straight down from
    /// above the stack, and must rest wholly on the board.
    pub fn classic(height: usize) -> Result<Self> {
        ensure!(
            (4..=MAX_HEIGHT).contains(&height),
            "the height must be from 4 to {MAX_HEIGHT}, not {height}"
        );
        Ok(Self { kind: Kind::Classic, height: height as u8 })
    }

    /// The rule set with this name, at its usual height unless one is given.
    pub(crate) fn named(name: &str, height: Option<usize>) -> Result<Self> {
        let height = height.unwrap_or(20);
        match &*name.to_lowercase() {
            "classic" => Self::classic(height),
            "reference" => {
                ensure!(
                    height == 20,
                    "reference rules have 20 rows, not {height}; classic rules take any height"
                );
                Ok(Self::REFERENCE)
            }
            _ => Err(invalid!("there are no rules called {}; choose classic or reference", quote(name))),
        }
    }

    /// `classic` or `reference`.
    pub fn name(self) -> &'static str {
        match self.kind {
            Kind::Classic => "classic",
            Kind::Reference => "reference",
        }
    }

    /// Rows on the board.
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// Every legal placement of `piece`, by rotation and then from left to right.
    pub fn placements(self, board: &Board, piece: Piece) -> impl Iterator<Item = Placement> + use<> {
        self.drops(Columns::of(board), piece)
    }

    /// The board after a placement, and how many lines it cleared. An illegal placement is an error.
    pub fn apply(self, board: &Board, placement: Placement) -> Result<(Board, u32)> {
        self.check_board(board)?;
        ensure!(
            self.allows(&Columns::of(board), placement),
            "{} cannot come to rest on {:?} under {self}",
            placement.piece,
            placement.cells()
        );
        let mut after = *board;
        let cleared = after.place(placement);
        Ok((after, cleared))
    }

    pub(crate) fn check_board(self, board: &Board) -> Result<()> {
        let rows = board.rows().len();
        ensure!(rows <= self.height(), "the stack is {rows} rows high, and the board has {}", self.height);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn allows(self, columns: &Columns, placement: Placement) -> bool {
        self.landing(columns, placement.shape(), placement.x()) == Some(placement.y)
    }

    pub(crate) fn drops(self, columns: Columns, piece: Piece) -> impl Iterator<Item = Placement> + use<> {
        (0..).zip(piece.shapes()).flat_map(move |(rotation, shape)| {
            (0..=WIDTH as u8 - shape.width).filter_map(move |x| {
                Some(Placement { piece, rotation, x, y: self.landing(&columns, shape, x.into())? })
            })
        })
    }

    /// The row where `shape` rests with its left edge in column `x`, if that move is legal.
    #[inline(always)]
    pub(crate) fn landing(self, columns: &Columns, shape: &Shape, x: usize) -> Option<u8> {
        if self.kind == Kind::Classic || self.lands_on_column_tops(columns.top()) {
            let y = columns.landing(shape, x) as u8;
            return (y + shape.height <= self.height).then_some(y);
        }
        let start = u32::from(self.height - shape.box_top - shape.height);
        (0..=start).rev().take_while(|&y| !columns.collides(shape, x, y)).last().map(|y| y as u8)
    }

    /// Whether column heights alone decide every landing. A reference box is up to four rows tall,
    /// so on a high stack it can be blocked, or start beneath an overhang.
    #[inline(always)]
    pub(crate) fn lands_on_column_tops(self, top: u32) -> bool {
        self.kind == Kind::Classic || top + 4 <= self.height.into()
    }

    /// Whether a legal move on a stack this high can end the game.
    #[inline(always)]
    pub(crate) fn can_top_out(self, top: u32) -> bool {
        self.kind == Kind::Reference && top + 4 >= self.height.into()
    }

    /// Whether the move that left `columns` ended the game.
    #[inline(always)]
    pub(crate) fn is_topped_out(self, columns: &Columns) -> bool {
        self.kind == Kind::Reference && columns.top() >= self.height.into()
    }

    /// How a game ends when a piece has no legal move.
    pub(crate) fn end_without_move(self) -> End {
        match self.kind {
            Kind::Classic => End::TopOut,
            Kind::Reference => End::NoMove,
        }
    }
}

/// Classic rules on 20 rows.
impl Default for Rules {
    fn default() -> Self {
        Self { kind: Kind::Classic, height: 20 }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rules on 10x{}", self.name(), self.height)
    }
}
