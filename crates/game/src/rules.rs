//! The rule sets: which placements are legal, and when a game ends.

use std::fmt;

use quadrop_base::error::{Result, ensure, invalid, quote};

use super::{
    Board, Columns, End, Hand, Key, MAX_HEIGHT, MAX_ROWS, Piece, Placement, Pose, Randomizer, Reachable,
    Route, Shape, WIDTH, java,
};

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
    hold: bool,
    tucks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Classic,
    Reference,
    Guideline,
}

impl Rules {
    /// The rules of the original Java program, which quadrop replaces: 20 rows, a piece's box falls from the top
    /// row, and any cell left in the top row ends the game.
    pub const REFERENCE: Self = Self { kind: Kind::Reference, height: 20, hold: false, tucks: false };

    /// The rules of modern games: 40 rows with 20 visible, SRS kicks, soft drops and hold.
    pub const GUIDELINE: Self = Self { kind: Kind::Guideline, height: 20, hold: true, tucks: true };

    /// The rules of the research literature, on 4 to 24 rows: a piece falls straight down from
    /// above the stack, and must rest wholly on the board.
    pub fn classic(height: usize) -> Result<Self> {
        ensure!(
            (4..=MAX_HEIGHT).contains(&height),
            "the height must be from 4 to {MAX_HEIGHT}, not {height}"
        );
        Ok(Self { height: height as u8, ..Self::default() })
    }

    /// Guideline rules with from 4 to 20 visible rows.
    pub fn guideline(height: usize) -> Result<Self> {
        ensure!(
            (4..=20).contains(&height),
            "under guideline rules the height must be from 4 to 20, not {height}"
        );
        Ok(Self { height: height as u8, ..Self::GUIDELINE })
    }

    /// The same rules with no hold.
    #[must_use]
    pub fn without_hold(self) -> Self {
        Self { hold: false, ..self }
    }

    /// The same rules with no move that ends beneath an overhang.
    #[must_use]
    pub fn without_tucks(self) -> Self {
        Self { tucks: false, ..self }
    }

    /// The same rules, less hold and tucks where these are false.
    #[doc(hidden)]
    pub fn allowing(self, hold: bool, tucks: bool) -> Self {
        Self { hold: self.hold && hold, tucks: self.tucks && tucks, ..self }
    }

    /// Whether a piece can be held.
    #[inline(always)]
    pub fn has_hold(self) -> bool {
        self.hold
    }

    #[doc(hidden)]
    pub fn has_tucks(self) -> bool {
        self.tucks
    }

    /// Whether a piece is steered from its spawn by shifts, soft drops and kicks. Otherwise it only falls.
    #[inline(always)]
    #[doc(hidden)]
    pub fn steers(self) -> bool {
        self.kind == Kind::Guideline
    }

    /// Refuses `what`, unless these are guideline rules.
    #[doc(hidden)]
    pub fn require_guideline(self, what: impl fmt::Display) -> Result<()> {
        ensure!(self.steers(), "{what} is for guideline rules, not {}", self.name());
        Ok(())
    }

    /// Whether the rule set comes with hold and tucks, which a user can then turn off.
    #[inline(always)]
    #[doc(hidden)]
    pub fn offers_hold_and_tucks(self) -> bool {
        self.kind == Kind::Guideline
    }

    /// Whether a piece can lock above the visible rows.
    #[inline(always)]
    #[doc(hidden)]
    pub fn has_hidden_rows(self) -> bool {
        self.kind == Kind::Guideline
    }

    /// How such games deal their pieces: from bags of seven under guideline rules, and otherwise uniformly.
    pub fn usual_randomizer(self) -> Randomizer {
        match self.kind {
            Kind::Guideline => Randomizer::Bag,
            Kind::Classic | Kind::Reference => Randomizer::Uniform,
        }
    }

    /// The rule set with this name, at its usual height unless one is given.
    #[doc(hidden)]
    pub fn named(name: &str, height: Option<usize>) -> Result<Self> {
        let height = height.unwrap_or(20);
        match &*name.trim().to_lowercase() {
            "classic" => Self::classic(height),
            "guideline" => Self::guideline(height),
            "reference" => {
                ensure!(
                    height == 20,
                    "reference rules have 20 rows, not {height}; classic rules take any height"
                );
                Ok(Self::REFERENCE)
            }
            _ => Err(invalid!(
                "there are no rules called {}; choose classic, reference or guideline",
                quote(name)
            )),
        }
    }

    /// `classic`, `reference` or `guideline`.
    pub fn name(self) -> &'static str {
        match self.kind {
            Kind::Classic => "classic",
            Kind::Reference => "reference",
            Kind::Guideline => "guideline",
        }
    }

    /// Rows on the board, or under guideline rules the visible ones.
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// The rows that a piece can lock in, which are those that features are counted on.
    #[inline(always)]
    #[doc(hidden)]
    pub fn lock_rows(self) -> usize {
        self.height() + if self.has_hidden_rows() { 4 } else { 0 }
    }

    /// The rows that can hold a cell.
    #[doc(hidden)]
    pub fn capacity(self) -> usize {
        if self.has_hidden_rows() { MAX_ROWS } else { self.height() }
    }

    /// The fewest key presses that make a move, with soft drops only if it needs them. They start from
    /// the piece as it appears, after any hold. `None` if the move is illegal.
    pub fn keys(self, board: &Board, placement: Placement) -> Option<Vec<Key>> {
        self.route(board, placement).map(|route| route.keys)
    }

    #[doc(hidden)]
    pub fn route(self, board: &Board, placement: Placement) -> Option<Route> {
        let columns = Some(Columns::of(board)).filter(|columns| self.allows(columns, placement))?;
        match self.kind {
            Kind::Guideline => Route::shortest(board, self.spawn(&columns, placement.piece)?, placement),
            _ => Some(Route::straight(placement)),
        }
    }

    /// Where a piece appears under guideline rules: in the top visible row, or else a row higher.
    #[doc(hidden)]
    pub fn spawn(self, columns: &Columns, piece: Piece) -> Option<Pose> {
        let poses = [1, 0].map(|below| Pose::spawn(piece, i32::from(self.height) - below));
        poses.into_iter().find(|pose| !columns.collides(&piece.shapes()[0], pose.x as usize, pose.y as u32))
    }

    /// A piece that would lock wholly above the visible rows ends the game, so it is left out.
    fn reachable(self, columns: &Columns, piece: Piece) -> Option<Reachable> {
        Some(Reachable::new(columns, piece, self.spawn(columns, piece)?.y as u32, self.height.into()))
    }

    /// The moves of a piece that these rules call a loss, and a lenient front end may take: those above the visible
    /// rows, and any of a held piece while the current one cannot appear. Those that clear most come first.
    #[doc(hidden)]
    pub fn last_resorts(self, board: &Board, pieces: impl Iterator<Item = Piece>) -> Vec<Route> {
        let (columns, mut moves) = (Columns::of(board), Vec::new());
        for start in pieces.filter_map(|piece| self.spawn(&columns, piece)) {
            let places = Reachable::new(&columns, start.piece, start.y as u32, self.lock_rows() as u32);
            let permitted = places.into_iter().filter(|&placement| self.permits_path(&columns, placement));
            moves.extend(permitted.map(|placement| (start, placement)));
        }
        moves.sort_by_cached_key(|&(_, placement)| {
            let mut after = *board;
            (std::cmp::Reverse(after.place(placement)), placement.y, after.holes())
        });
        moves.into_iter().filter_map(|(start, placement)| Route::shortest(board, start, placement)).collect()
    }

    fn permits_path(self, columns: &Columns, placement: Placement) -> bool {
        self.tucks || columns.landing(placement.shape(), placement.x()) == u32::from(placement.y)
    }

    /// The other piece that a hand can play. A blocked spawn ends the game before any swap.
    #[doc(hidden)]
    pub fn swap(self, columns: &Columns, hand: Hand) -> Option<Piece> {
        hand.held.filter(|&held| self.hold && held != hand.piece && self.spawn(columns, hand.piece).is_some())
    }

    /// The legal moves of the current piece, and then those of the held one.
    #[doc(hidden)]
    pub fn moves(self, columns: Columns, hand: Hand) -> impl Iterator<Item = Placement> + use<> {
        let held = self.swap(&columns, hand);
        self.placements_on(columns, hand.piece)
            .chain(held.into_iter().flat_map(move |held| self.placements_on(columns, held)))
    }

    /// Visits [`Self::moves`] in order. Where pieces land on the column tops, each height is found only once.
    #[inline(always)]
    #[doc(hidden)]
    pub fn for_each_move(self, columns: Columns, hand: Hand, mut visit: impl FnMut(Placement)) {
        if !self.lands_on_column_tops(columns.top()) {
            return self.moves(columns, hand).for_each(&mut visit as &mut dyn FnMut(Placement));
        }
        let heights: [u8; WIDTH + 3] = std::array::from_fn(|x| columns.height(x.min(WIDTH - 1)) as u8);
        for (rotation, shape) in (0..).zip(hand.piece.shapes()) {
            for x in 0..WIDTH + 1 - usize::from(shape.width) {
                let y =
                    (0..4).fold(0, |y, i| heights[x..x + 4][i].saturating_sub(shape.undersides[i]).max(y));
                if y + shape.height <= self.height {
                    visit(Placement { piece: hand.piece, rotation, x: x as u8, y });
                }
            }
        }
    }

    /// Every legal placement of `piece`, by rotation, then from left to right, then from the bottom up.
    pub fn placements(self, board: &Board, piece: Piece) -> impl Iterator<Item = Placement> + use<> {
        self.placements_on(Columns::of(board), piece)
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

    #[doc(hidden)]
    pub fn check_board(self, board: &Board) -> Result<()> {
        let rows = board.rows().len();
        ensure!(
            rows <= self.capacity(),
            "the stack is {rows} rows high, and the board has {}",
            self.capacity()
        );
        Ok(())
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn allows(self, columns: &Columns, placement: Placement) -> bool {
        if self.steers() {
            let is_reached =
                self.reachable(columns, placement.piece).is_some_and(|places| places.contains(placement));
            return is_reached && self.permits_path(columns, placement);
        }
        self.landing(columns, placement.shape(), placement.x()) == Some(placement.y)
    }

    #[doc(hidden)]
    pub fn placements_on(self, columns: Columns, piece: Piece) -> impl Iterator<Item = Placement> + use<> {
        let reachable = self.steers().then(|| self.reachable(&columns, piece)).flatten();
        let steered =
            reachable.into_iter().flatten().filter(move |&placement| self.permits_path(&columns, placement));
        let dropped =
            (0..).zip(if self.steers() { &[] } else { piece.shapes() }).flat_map(move |(rotation, shape)| {
                (0..=WIDTH as u8 - shape.width).filter_map(move |x| {
                    Some(Placement { piece, rotation, x, y: self.landing(&columns, shape, x.into())? })
                })
            });
        dropped.chain(steered)
    }

    /// The row where `shape` rests with its left edge in column `x`, if that move is legal.
    /// Guideline moves have no one such row.
    #[inline(always)]
    #[doc(hidden)]
    pub fn landing(self, columns: &Columns, shape: &Shape, x: usize) -> Option<u8> {
        if self.kind == Kind::Classic || self.lands_on_column_tops(columns.top()) {
            let y = columns.landing(shape, x) as u8;
            return (y + shape.height <= self.height).then_some(y);
        }
        java::box_landing(columns, shape, x, self.height)
    }

    /// Whether column heights alone decide every landing. A reference box is up to four rows tall,
    /// so on a high stack it can be blocked, or start beneath an overhang.
    #[inline(always)]
    #[doc(hidden)]
    pub fn lands_on_column_tops(self, top: u32) -> bool {
        self.kind == Kind::Classic || self.kind == Kind::Reference && top + 4 <= self.height.into()
    }

    /// Whether a legal move on a stack this high can end the game.
    #[inline(always)]
    #[doc(hidden)]
    pub fn can_top_out(self, top: u32) -> bool {
        self.kind == Kind::Reference && top + 4 >= self.height.into()
    }

    /// Whether the move that left `columns` ended the game.
    #[inline(always)]
    #[doc(hidden)]
    pub fn is_topped_out(self, columns: &Columns) -> bool {
        self.kind == Kind::Reference && columns.top() >= self.height.into()
    }

    /// Whether a legal move ends the game.
    #[inline(always)]
    #[doc(hidden)]
    pub fn ends_with(self, columns: &Columns, placement: Placement) -> bool {
        let mut child = *columns;
        self.can_top_out(columns.top()) && {
            child.place(placement);
            self.is_topped_out(&child)
        }
    }

    /// How a game ends when a piece has no legal move.
    #[doc(hidden)]
    pub fn end_without_move(self) -> End {
        match self.kind {
            Kind::Classic | Kind::Guideline => End::TopOut,
            Kind::Reference => End::NoMove,
        }
    }
}

/// Classic rules on 20 rows.
impl Default for Rules {
    fn default() -> Self {
        Self { kind: Kind::Classic, height: 20, hold: false, tucks: false }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rules on 10x{}", self.name(), self.height)?;
        let lacks = [(self.hold, " without hold"), (self.tucks, " without tucks")];
        lacks
            .iter()
            .filter(|lack| self.offers_hold_and_tucks() && !lack.0)
            .try_for_each(|lack| f.write_str(lack.1))
    }
}
