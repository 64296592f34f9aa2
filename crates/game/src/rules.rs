//! The rule sets: which placements are legal, and when a game ends.

use std::fmt;

use quadrop_base::error::{Result, ensure, invalid, quote};

use super::{
    Board, Columns, End, Hand, Key, MAX_HEIGHT, MAX_ROWS, Piece, Placement, Pose, Randomizer, Reachable,
    Route, Shape, WIDTH, java,
};
use crate::table::{TABLES, Table};
use crate::versus::Pace;

/// The first row that a piece cannot lock in, because [`Columns`] could not hold all its cells.
const HIGHEST_LOCK_OUT: u32 = 29;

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
    judge: Judge,
    /// See [`Self::after_clear`].
    climbs: bool,
    /// Rules that do not steer take from it only the keys of their moves.
    table: &'static Table,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Classic,
    Reference,
    /// By its table.
    Steered,
}

/// Who the rules are for. Each allows at least the moves of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Judge {
    /// See [`Rules::searched`].
    Search,
    Solo,
    /// See [`Rules::in_match`].
    Match,
}

impl Rules {
    /// The rules of the original Java program, which quadrop replaces: 20 rows, a piece's box falls from the top
    /// row, and any cell left in the top row ends the game.
    pub const REFERENCE: Self = Self { kind: Kind::Reference, ..Self::GUIDELINE.allowing(false, false) };

    /// The rules of modern games: 40 rows with 20 visible, SRS kicks, soft drops and hold.
    pub const GUIDELINE: Self = Self::of(&TABLES[0]);

    /// The rules of TETR.IO's league in season 2: those with half turns, spins of every piece, and attacks of their own.
    pub const TETRIO: Self = Self::of(&TABLES[1]);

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
        Self::GUIDELINE.with_visible_rows(height)
    }

    /// The rules of a table, with 20 visible rows, hold and tucks.
    #[doc(hidden)]
    pub const fn of(table: &'static Table) -> Self {
        Self {
            kind: Kind::Steered,
            height: 20,
            hold: true,
            tucks: true,
            judge: Judge::Solo,
            climbs: false,
            table,
        }
    }

    /// The same rules, which steer, with from 4 to 20 visible rows.
    fn with_visible_rows(self, height: usize) -> Result<Self> {
        let name = self.name();
        ensure!(
            (4..=20).contains(&height),
            "under {name} rules the height must be from 4 to 20, not {height}"
        );
        Ok(Self { height: height as u8, ..self })
    }

    /// The same rules with fewer rows, but at least 4.
    #[inline(always)]
    #[doc(hidden)]
    pub fn lowered(self, rows: u8) -> Self {
        Self { height: self.height.saturating_sub(rows).max(4), ..self }
    }

    /// The rules as a match's referee applies them: a piece may lock above the visible rows, and under some tables the
    /// held piece may be played while the current one cannot appear. No search is given these.
    #[inline(always)]
    pub(crate) fn in_match(self) -> Self {
        Self { judge: Judge::Match, ..self }
    }

    /// The rules as an expectimax plans with them: a piece appears where it always does, and locks in the visible rows.
    /// So every cell lies in the [rows that features are counted on](Self::lock_rows).
    #[inline(always)]
    #[doc(hidden)]
    pub fn searched(self) -> Self {
        let judge = if self.table.locks_out { self.judge } else { Judge::Search };
        Self { judge, climbs: false, ..self }
    }

    /// The rules of a move that does or does not follow a clear. Under some tables, a blocked piece then appears higher.
    #[inline(always)]
    #[doc(hidden)]
    pub fn after_clear(self, has_cleared: bool) -> Self {
        Self { climbs: has_cleared && self.table.spawn_climbs, ..self }
    }

    /// Whether a piece may not lock wholly above the visible rows.
    #[inline(always)]
    #[doc(hidden)]
    pub fn locks_out(self) -> bool {
        self.judge == Judge::Search || self.judge == Judge::Solo && self.table.locks_out
    }

    #[doc(hidden)]
    pub fn climbs(self) -> bool {
        self.climbs
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn table(self) -> &'static Table {
        self.table
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn pace(self) -> &'static Pace {
        &self.table.pace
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
    pub const fn allowing(self, hold: bool, tucks: bool) -> Self {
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
        self.kind == Kind::Steered
    }

    /// Refuses `what`, unless these rules steer.
    #[doc(hidden)]
    pub fn require_guideline(self, what: impl fmt::Display) -> Result<()> {
        ensure!(self.steers(), "{what} is for guideline rules or tetrio rules, not {}", self.name());
        Ok(())
    }

    /// Whether the rule set comes with hold and tucks, which a user can then turn off.
    #[inline(always)]
    #[doc(hidden)]
    pub fn offers_hold_and_tucks(self) -> bool {
        self.kind == Kind::Steered
    }

    /// Whether a piece can lock above the visible rows.
    #[inline(always)]
    #[doc(hidden)]
    pub fn has_hidden_rows(self) -> bool {
        self.kind == Kind::Steered
    }

    /// How such games deal their pieces: from bags of seven under guideline rules, and otherwise uniformly.
    pub fn usual_randomizer(self) -> Randomizer {
        match self.kind {
            Kind::Steered => Randomizer::Bag,
            Kind::Classic | Kind::Reference => Randomizer::Uniform,
        }
    }

    /// The rule set with this name, at its usual height unless one is given.
    #[doc(hidden)]
    pub fn named(name: &str, height: Option<usize>) -> Result<Self> {
        let height = height.unwrap_or(20);
        match &*name.trim().to_lowercase() {
            "classic" => Self::classic(height),
            "reference" => {
                ensure!(
                    height == 20,
                    "reference rules have 20 rows, not {height}; classic rules take any height"
                );
                Ok(Self::REFERENCE)
            }
            plain => {
                let table = TABLES.iter().find(|table| table.name == plain).ok_or_else(|| {
                    let names = TABLES.each_ref().map(|table| table.name).join(" or ");
                    invalid!("there are no rules called {}; choose classic, reference, {names}", quote(name))
                });
                Self::of(table?).with_visible_rows(height)
            }
        }
    }

    /// `classic`, `reference`, `guideline` or `tetrio`.
    pub fn name(self) -> &'static str {
        match self.kind {
            Kind::Classic => "classic",
            Kind::Reference => "reference",
            Kind::Steered => self.table.name,
        }
    }

    /// Rows on the board, or under guideline rules the visible ones.
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// The rows that a searched piece can lock in, which are those that features are counted on.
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

    /// The fewest key presses that make a move, with soft drops only if it needs them. A clear that can be a T-spin is
    /// made as one. They start from the piece as it appears, after any hold. `None` if the move is illegal.
    ///
    /// Under tetrio rules, a piece that cannot appear where it usually does is taken to follow a clear.
    pub fn keys(self, board: &Board, placement: Placement) -> Option<Vec<Key>> {
        self.route(board, placement).map(|route| route.keys)
    }

    #[doc(hidden)]
    pub fn route(self, board: &Board, placement: Placement) -> Option<Route> {
        let rules = self.after_clear(true);
        let columns = Some(Columns::of(board)).filter(|columns| rules.allows(columns, placement))?;
        match self.kind {
            Kind::Steered => Route::shortest(self, board, rules.spawn(&columns, placement.piece)?, placement),
            _ => Some(Route::straight(self, placement)),
        }
    }

    /// Where a piece that is steered appears, if it can.
    #[inline]
    #[doc(hidden)]
    pub fn spawn(self, columns: &Columns, piece: Piece) -> Option<Pose> {
        let rows = self.table.spawn_rows.map(|row| i32::from(self.height) + row);
        let is_free = |pose: &Pose| !columns.collides(&piece.shapes()[0], pose.x as usize, pose.y as u32);
        let at = |y| Some(Pose::spawn(self, piece, y)).filter(is_free);
        let higher = || if self.climbs { (rows[3] + 1..HIGHEST_LOCK_OUT as i32).find_map(at) } else { None };
        rows.into_iter().find_map(at).or_else(higher)
    }

    /// A piece that would lock with all its cells in this row or higher ends the game, so that is no move.
    #[inline(always)]
    pub(crate) fn lock_out_row(self) -> u32 {
        if self.locks_out() { self.height.into() } else { HIGHEST_LOCK_OUT }
    }

    fn reachable(self, columns: &Columns, piece: Piece) -> Option<Reachable> {
        Some(Reachable::new(self, columns, self.spawn(columns, piece)?, self.lock_out_row()))
    }

    /// The legal moves, for a player whose search has found none. Those that clear most come first.
    pub(crate) fn last_resorts(self, columns: Columns, hand: Hand) -> impl Iterator<Item = Route> {
        let (mut moves, board) = (Vec::from_iter(self.moves(columns, hand)), columns.to_board());
        moves.sort_by_cached_key(|&placement| {
            let mut after = board;
            (std::cmp::Reverse(after.place(placement)), placement.y, after.holes())
        });
        moves.into_iter().filter_map(move |placement| self.route(&board, placement))
    }

    fn permits_path(self, columns: &Columns, placement: Placement) -> bool {
        self.tucks || columns.landing(placement.shape(), placement.x()) == u32::from(placement.y)
    }

    /// The other piece that a hand can play. A blocked spawn ends the game before any swap, except in some matches.
    #[inline]
    #[doc(hidden)]
    pub fn swap(self, columns: &Columns, hand: Hand) -> Option<Piece> {
        let is_alive = || {
            self.judge == Judge::Match && self.table.late_hold || self.spawn(columns, hand.piece).is_some()
        };
        hand.held.filter(|&held| self.hold && held != hand.piece && is_alive())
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

    /// The board after a placement, and how many lines it cleared. An illegal placement is an error. As for
    /// [`Self::keys`], the move may follow a clear.
    pub fn apply(self, board: &Board, placement: Placement) -> Result<(Board, u32)> {
        self.check_board(board)?;
        ensure!(
            self.after_clear(true).allows(&Columns::of(board), placement),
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
            Kind::Classic | Kind::Steered => End::TopOut,
            Kind::Reference => End::NoMove,
        }
    }
}

/// Classic rules on 20 rows.
impl Default for Rules {
    fn default() -> Self {
        Self { kind: Kind::Classic, ..Self::REFERENCE }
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
