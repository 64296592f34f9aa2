//! One game, and how it ends.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::{
    Board, Columns, Dealer, MAX_PREVIEW, Piece, Placement, Player, Randomizer, Rules, Sealed, Seed, State,
    Streak, Supply, Turn,
};
use crate::error::{Result, ensure};

/// When to stop a game that has not been lost.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Model, Rules, Seed};
///
/// let (mut game, mut bot) = (Game::new(Rules::classic(20)?, Seed(1)), Bot::new(Model::builtin("dt20")?));
/// assert_eq!(game.play(&mut bot, Limit::pieces(10)).pieces, 10);
/// // A limit counts from the start of the game.
/// assert_eq!(game.play(&mut bot, Limit::pieces(25)).pieces, 25);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub(crate) pieces: u64,
}

impl Limit {
    /// Play until the game is lost.
    pub const NONE: Self = Self { pieces: u64::MAX };

    /// Stop once the game is this many pieces long.
    pub const fn pieces(pieces: u64) -> Self {
        Self { pieces }
    }
}

/// Why a game stopped.
///
/// ```
/// use quadrop::{Bot, End, Game, Limit, Model, Rules, Seed};
///
/// let mut bot = Bot::new(Model::builtin("dt20")?);
/// let end = Game::new(Rules::classic(4)?, Seed(1)).play(&mut bot, Limit::NONE).end;
/// assert_eq!(end, End::TopOut);
/// assert!(end.is_loss() && !End::Cap.is_loss());
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum End {
    /// The stack reached the top.
    TopOut,
    /// Under reference rules, the piece's box fitted nowhere.
    NoMove,
    /// The game reached its limit, or the end of a given sequence, without a loss.
    Cap,
    /// The game has neither been lost nor reached its limit.
    #[default]
    Unfinished,
    /// The player had a legal move, and gave none or an illegal one.
    Forfeit,
}

impl End {
    /// Whether the game was lost.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::TopOut | Self::NoMove | Self::Forfeit)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where a game stands.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Model, Rules, Seed};
///
/// let mut bot = Bot::new(Model::builtin("dt20")?);
/// let outcome = Game::new(Rules::classic(20)?, Seed(1)).play(&mut bot, Limit::pieces(100));
/// // Each cell that was placed has either cleared or stayed.
/// assert_eq!(4 * outcome.pieces, 10 * outcome.lines + u64::from(outcome.board.cell_count()));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Pieces placed.
    pub pieces: u64,
    /// Lines cleared.
    pub lines: u64,
    /// 100 n² for each clear of n lines.
    pub score: u64,
    /// Why play stopped.
    pub end: End,
    /// The board at that point.
    pub board: Board,
    /// The held piece, under rules that have one.
    pub held: Option<Piece>,
    /// The rows of garbage that its clears would have sent. Only a game under guideline rules counts them.
    #[serde(default)]
    pub attack: u64,
    /// The combo and back-to-back, likewise.
    #[serde(default)]
    pub streak: Streak,
}

/// Text leaves out an attack and a streak that are nothing. A binary format may go by position, so it has every field.
impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_plain = serializer.is_human_readable() && (self.attack, self.streak) == (0, Streak::NONE);
        let mut fields = serializer.serialize_struct("Outcome", if is_plain { 6 } else { 8 })?;
        fields.serialize_field("pieces", &self.pieces)?;
        fields.serialize_field("lines", &self.lines)?;
        fields.serialize_field("score", &self.score)?;
        fields.serialize_field("end", &self.end)?;
        fields.serialize_field("board", &self.board)?;
        fields.serialize_field("held", &self.held)?;
        if !is_plain {
            fields.serialize_field("attack", &self.attack)?;
            fields.serialize_field("streak", &self.streak)?;
        }
        fields.end()
    }
}

impl Outcome {
    /// Counts the attack of a legal move that is about to be made on `columns`, and returns it.
    #[inline(never)]
    pub(crate) fn strike(&mut self, rules: Rules, columns: &Columns, placement: Placement) -> u32 {
        let attack = self.streak.strike(rules, columns, placement).attack;
        self.attack = self.attack.saturating_add(attack.into());
        attack
    }

    /// Locks a legal placement, counts it, and returns the lines that it clears. A clear of n scores 100 n².
    #[inline(always)]
    pub(crate) fn place(&mut self, placement: Placement) -> u32 {
        let cleared = self.board.place(placement);
        self.pieces += 1;
        self.lines += u64::from(cleared);
        self.score += u64::from(100 * cleared * cleared);
        cleared
    }

    /// Whether every cell placed is either on the board or in a cleared line.
    pub(crate) fn conserves_cells(&self) -> bool {
        4 * u128::from(self.pieces) == 10 * u128::from(self.lines) + u128::from(self.board.cell_count())
    }
}

/// A game in progress.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Model, Rules, Seed};
///
/// let (mut game, mut bot) = (Game::new(Rules::GUIDELINE, Seed(1)), Bot::new(Model::builtin("dt20")?));
/// while let Some(placement) = game.step(&mut bot, Limit::pieces(3)) {
///     println!("{} on {:?}\n{}", placement.piece(), placement.cells(), game.outcome().board);
/// }
/// assert_eq!(game.outcome().pieces, 3);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    rules: Rules,
    state: State,
    /// The counts, and a copy of the state in the form that callers see. Keeping that in step costs less than
    /// turning the board on its side for each move.
    outcome: Outcome,
    dealer: Dealer,
    /// Pieces dealt and not yet placed, and how many those are.
    queue: [Piece; MAX_PREVIEW + 1],
    dealt: usize,
}

impl Game {
    /// The first game of `seed`, with uniform pieces under any rules. For the bags that the commands deal under
    /// guideline rules, give [`Self::numbered`] [the rules' usual pieces](Rules::usual_randomizer).
    pub fn new(rules: Rules, seed: Seed) -> Self {
        Self::numbered(rules, &Randomizer::Uniform, seed, 0)
    }

    /// Game number `game` of `seed`, with any randomizer.
    pub fn numbered(rules: Rules, randomizer: &Randomizer, seed: Seed, game: u64) -> Self {
        Self::resume(rules, Dealer::new(randomizer, seed, game), Outcome::default())
    }

    /// The same game with another board, whose stack may be no higher than a piece can lock.
    pub fn with_board(mut self, board: Board) -> Result<Self> {
        let (rows, most) = (board.rows().len(), self.rules.lock_rows());
        ensure!(rows <= most, "the stack is {rows} rows high, and the limit is {most} under {}", self.rules);
        (self.outcome.board, self.state.board) = (board, Columns::of(&board));
        self.judge_board();
        Ok(self)
    }

    /// Picks up a game at `outcome`. The dealer is new, and is wound forward here.
    pub(crate) fn resume(rules: Rules, mut dealer: Dealer, mut outcome: Outcome) -> Self {
        if rules.has_hold() {
            let first = dealer.next();
            outcome.held = if outcome.pieces == 0 { first } else { outcome.held };
        }
        for _ in 0..outcome.pieces {
            dealer.next();
        }
        if outcome.end == End::Cap {
            outcome.end = End::Unfinished;
        }
        let state = State { board: Columns::of(&outcome.board), held: outcome.held };
        Self { rules, state, outcome, dealer, queue: [Piece::I; _], dealt: 0 }
    }

    /// Plays until the game is lost or reaches `limit`. A capped game can go on with a higher limit.
    pub fn play(&mut self, player: &mut (impl Player + ?Sized), limit: Limit) -> Outcome {
        while self.step(player, limit).is_some() {}
        self.outcome
    }

    /// Places one piece, unless the game is lost or has reached `limit`.
    #[inline(always)]
    pub fn step(&mut self, player: &mut (impl Player + ?Sized), limit: Limit) -> Option<Placement> {
        let turn = self.turn(player.preview(), limit)?;
        let mut choice = player.choose(&turn);
        if cfg!(debug_assertions) || !player.is_trusted(Sealed) {
            choice = choice.filter(|&choice| turn.allows(choice));
        }
        match choice {
            Some(placement) => self.place(placement),
            None if !player.is_trusted(Sealed) && turn.placements().next().is_some() => {
                self.outcome.end = End::Forfeit;
            }
            None => self.outcome.end = self.rules.end_without_move(),
        }
        choice
    }

    /// Deals what a player with this preview sees next, unless the game is lost or has reached `limit`.
    #[inline(always)]
    pub(crate) fn turn(&mut self, preview: usize, limit: Limit) -> Option<Turn<'_>> {
        if self.outcome.end.is_loss() {
            return None;
        }
        while self.dealt <= preview.min(MAX_PREVIEW)
            && let Some(piece) = self.dealer.next().or_else(|| self.take_last_piece(limit))
        {
            self.queue[self.dealt] = piece;
            self.dealt += 1;
        }
        if self.dealt == 0 || self.outcome.pieces >= limit.pieces {
            self.outcome.end = End::Cap;
            return None;
        }
        let supply =
            Supply { queue: &self.queue[..self.dealt], held: self.state.held, bag: self.dealer.bag() };
        Some(Turn {
            rules: self.rules,
            board: &self.outcome.board,
            columns: &self.state.board,
            supply,
            streak: self.outcome.streak,
            waiting: 0,
        })
    }

    /// When a given sequence has run out, the held piece is the last.
    #[inline(always)]
    fn take_last_piece(&mut self, limit: Limit) -> Option<Piece> {
        let last = self.state.held.take_if(|_| self.dealt == 0 && self.outcome.pieces < limit.pieces);
        self.outcome.held = self.state.held;
        last
    }

    #[inline(always)]
    fn place(&mut self, placement: Placement) {
        if self.rules.steers() {
            self.outcome.strike(self.rules, &self.state.board, placement);
        }
        self.state.apply(self.queue[0], placement);
        self.outcome.held = self.state.held;
        self.outcome.place(placement);
        self.judge_board();
        self.dealt -= 1;
        if self.dealt > 0 {
            self.queue.copy_within(1.., 0);
        }
    }

    #[inline(always)]
    fn judge_board(&mut self) {
        self.outcome.end =
            if self.rules.is_topped_out(&self.state.board) { End::TopOut } else { End::Unfinished };
    }

    /// Where the game stands.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The height of the tallest column.
    #[inline(always)]
    pub(crate) fn stack_height(&self) -> usize {
        self.state.board.top() as usize
    }
}
