//! One side of a match.

use quadrop_base::Seed;
use quadrop_base::error::{Result, ensure};

use super::garbage::Garbage;
use crate::{
    Bag, Board, Clearing, Columns, Key, LockResult, Piece, Placement, Rules, Streak, Supply, Turn, WIDTH,
};

/// One side of a match: its board, hold, combo, back-to-back and waiting garbage. The caller deals the pieces and
/// keeps the clock, in any unit.
///
/// ```
/// use quadrop::versus::State;
/// use quadrop::{Piece, Rules, Seed};
///
/// let (mut state, queue) = (State::new(Rules::GUIDELINE, Seed(1))?, [Piece::L, Piece::T]);
/// state.receive(3, 30);
/// let placement = state.turn(&queue).unwrap().placements().next().unwrap();
/// assert_eq!(state.apply(queue[0], placement)?.sent(), 0);
/// assert_eq!((state.rise(29).len(), state.rise(30).len()), (0, 3));
/// assert_eq!(state.board().cell_count(), 4 + 3 * 9);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    pub(super) rules: Rules,
    /// In rows, since garbage can push cells above the 32 that columns hold.
    game: crate::State<Board>,
    columns: Columns,
    streak: Streak,
    garbage: Garbage,
    /// The pieces that it has placed, and the rows that it has sent.
    pieces: u32,
    sent: u32,
}

impl State {
    /// An empty board under guideline or tetrio rules. `seed` fixes the holes of its garbage.
    pub fn new(rules: Rules, seed: Seed) -> Result<Self> {
        rules.require_guideline("versus play")?;
        let (game, columns) = Default::default();
        Ok(Self {
            rules,
            game,
            columns,
            streak: Streak::NONE,
            garbage: Garbage::new(seed),
            pieces: 0,
            sent: 0,
        })
    }

    /// The same state with another board.
    #[must_use]
    pub fn with_board(self, board: Board) -> Self {
        Self { game: crate::State { board, ..self.game }, columns: Columns::of(&board), ..self }
    }

    /// The same state with this piece held, if the rules have hold. As in a `Game`, only a piece that
    /// is held can be swapped in, so start with the first piece here.
    #[must_use]
    pub fn with_held(self, held: Option<Piece>) -> Self {
        Self { game: crate::State { held: held.filter(|_| self.rules.has_hold()), ..self.game }, ..self }
    }

    /// The same state with another combo and back-to-back.
    #[must_use]
    pub fn with_streak(self, streak: Streak) -> Self {
        Self { streak, ..self }
    }

    /// The board.
    pub fn board(&self) -> &Board {
        &self.game.board
    }

    /// The held piece.
    pub fn held(&self) -> Option<Piece> {
        self.game.held
    }

    /// The combo and back-to-back.
    pub fn streak(&self) -> Streak {
        self.streak
    }

    /// The rows of garbage that wait to rise.
    pub fn waiting_garbage(&self) -> u32 {
        self.garbage.rows()
    }

    /// What a player sees, given the current piece and then the preview. `None` if there is no piece.
    pub fn turn<'a>(&'a self, queue: &'a [Piece]) -> Option<Turn<'a>> {
        self.turn_with(queue, Bag::ENDLESS)
    }

    /// The same, where `bag` holds what can follow the queue.
    #[doc(hidden)]
    pub fn turn_with<'a>(&'a self, queue: &'a [Piece], bag: Bag) -> Option<Turn<'a>> {
        (!queue.is_empty()).then(|| Turn {
            rules: self.rules,
            board: &self.game.board,
            columns: &self.columns,
            supply: Supply { queue, held: self.game.held, bag },
            streak: self.streak,
            waiting: self.garbage.rows(),
            is_match: true,
        })
    }

    /// Places `current` or the held piece, with the best spin that it can have. Its attack first cancels waiting
    /// garbage. An illegal move is an error, and changes nothing.
    ///
    /// Beyond [`Turn::placements`], a match under guideline rules allows a piece to lock above the visible rows, and the held piece to be
    /// played while the current one cannot appear.
    pub fn apply(&mut self, current: Piece, placement: Placement) -> Result<LockResult> {
        self.apply_at(0.0, current, placement)
    }

    /// The same, this many seconds into the game. Under tetrio rules, attacks grow after 180.
    pub fn apply_at(&mut self, seconds: f64, current: Piece, placement: Placement) -> Result<LockResult> {
        let rules = self.rules.after_clear(self.streak.combo > 0).in_match();
        let (hand, piece) = (self.game.hand(current), placement.piece);
        ensure!(
            piece == current || rules.swap(&self.columns, hand) == Some(piece),
            "{piece} is neither the current piece nor a held one that can be swapped in"
        );
        ensure!(
            rules.allows(&self.columns, placement),
            "{piece} cannot come to rest on {:?} under {}",
            placement.cells(),
            self.rules
        );
        let clearing = Clearing::of(self.rules, &self.columns, placement, self.streak);
        let mut lock = self.streak.count_at(seconds, self.rules, clearing);
        self.game.apply(current, placement);
        self.columns = Columns::of(&self.game.board);
        for rows in &mut lock.sends {
            let is_doubled =
                self.pieces < self.rules.table().garbage.opener_pieces && self.garbage.rows() >= self.sent;
            let cancelled =
                self.garbage.cancel(if is_doubled { rows.saturating_mul(2) } else { *rows }).min(*rows);
            (*rows, lock.cancelled) = (*rows - cancelled, lock.cancelled.saturating_add(cancelled));
            self.sent = self.sent.saturating_add(*rows);
        }
        self.pieces = self.pieces.saturating_add(1);
        Ok(lock)
    }

    /// The same as [`Turn::keys`], when `current` is the piece to place.
    pub fn keys(&self, current: Piece, placement: Placement) -> Option<Vec<Key>> {
        self.turn(&[current])?.keys(placement)
    }

    /// Queues an opponent's attack, which may rise from the time `due`. Past 16 waiting attacks, it joins the last.
    pub fn receive(&mut self, rows: u32, due: u64) {
        self.garbage.push(rows, due);
    }

    /// Raises the garbage that is due, oldest first, and returns the column of each new row's hole. Call it once
    /// after each move. Under tetrio rules none rises after a clear, and otherwise 8 rows at most.
    pub fn rise(&mut self, now: u64) -> Vec<u8> {
        let holes = self.garbage.take_due(self.rules, now, self.streak.combo > 0);
        self.raise(&holes);
        holes
    }

    /// Raises rows with these holes, as [`Self::rise`] returned them. Cells pushed past 40 rows are lost.
    pub fn add_garbage(&mut self, holes: &[u8]) -> Result<()> {
        for &hole in holes {
            ensure!(usize::from(hole) < WIDTH, "a hole's column must be from 0 to 9, not {hole}");
        }
        self.raise(holes);
        Ok(())
    }

    /// Like [`Self::rise`], with the holes that a recording gives.
    pub(super) fn rise_with(&mut self, now: u64, holes: &[u8]) -> Result<()> {
        let due = self.garbage.take_due(self.rules, now, self.streak.combo > 0).len();
        ensure!(due == holes.len(), "{} rows of garbage rise, and {due} are due", holes.len());
        self.add_garbage(holes)
    }

    fn raise(&mut self, holes: &[u8]) {
        if !holes.is_empty() {
            self.game.board.raise(holes);
            self.streak.raise(holes.len());
            self.columns = Columns::of(&self.game.board);
        }
    }
}
