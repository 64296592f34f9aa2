//! Where a game stands, and how it ends.

use std::fmt;

use quadrop_base::keywords::Word;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::{Board, Columns, Piece, Placement, Rules, Streak};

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
    #[doc(hidden)]
    pub pieces: u64,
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
    /// The same game with another end.
    #[doc(hidden)]
    pub fn ending(self, end: End) -> Self {
        Self { end, ..self }
    }

    /// Counts the attack of a legal move that is about to be made on `columns`, and returns it.
    #[inline(never)]
    #[doc(hidden)]
    pub fn count_attack(&mut self, rules: Rules, columns: &Columns, placement: Placement) -> u32 {
        let attack = self.streak.lock(rules, columns, placement).attack;
        self.attack = self.attack.saturating_add(attack.into());
        attack
    }

    /// Locks a legal placement, counts it, and returns the lines that it clears. A clear of n scores 100 n².
    #[inline(always)]
    #[doc(hidden)]
    pub fn place(&mut self, placement: Placement) -> u32 {
        let cleared = self.board.place(placement);
        self.pieces += 1;
        self.lines += u64::from(cleared);
        self.score += u64::from(100 * cleared * cleared);
        cleared
    }

    /// Whether every cell placed is either on the board or in a cleared line.
    #[doc(hidden)]
    pub fn conserves_cells(&self) -> bool {
        4 * u128::from(self.pieces) == 10 * u128::from(self.lines) + u128::from(self.board.cell_count())
    }
}

/// As a setting it is a count of pieces, where 0 is no limit.
impl Word for Limit {
    const NAME: &'static str = "N";

    fn parse(text: &str) -> quadrop_base::Result<Self> {
        u64::parse(text).map(|pieces| if pieces == 0 { Self::NONE } else { Self::pieces(pieces) })
    }

    fn word(&self) -> std::ffi::OsString {
        if *self == Self::NONE { 0 } else { self.pieces }.word()
    }
}
