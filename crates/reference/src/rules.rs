//! What the simulator is told, in its own types.

use super::grid::Cell;
use super::srs::srs_kick;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    I,
    O,
    T,
    S,
    Z,
    J,
    L,
}

impl Piece {
    pub const ALL: [Self; 7] = [Self::I, Self::O, Self::T, Self::S, Self::Z, Self::J, Self::L];
}

/// A key that steers a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Cw,
    Ccw,
    Half,
    Left,
    Right,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spin {
    None,
    Mini,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Classic,
    /// The original Java program's.
    Java,
    Steered,
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub kind: Kind,
    /// The visible rows.
    pub height: usize,
    pub has_hold: bool,
    pub has_tucks: bool,
    /// Whether a piece may not lock wholly above the visible rows.
    pub locks_out: bool,
    /// Whether the last move cleared a line.
    pub has_cleared: bool,
    pub figures: &'static Figures,
}

impl Rules {
    pub(crate) fn steers(self) -> bool {
        self.kind == Kind::Steered
    }

    /// The rows that a model sees.
    pub(crate) fn field(self) -> usize {
        self.height + if self.steers() { 4 } else { 0 }
    }
}

/// The shift of a piece's centre at one try of a turn, and whether it makes any T-spin a full one.
pub type Kick = (Cell, bool);

/// The numbers of rules that steer. They are written out here, and not read from the engine's tables.
#[derive(Clone, Copy, Debug)]
pub struct Figures {
    /// By the piece, its turns before and after, and the try, counted from 0.
    pub kick: fn(Piece, usize, usize, usize) -> Option<Kick>,
    /// The column of a piece's centre as it appears.
    pub spawn_column: fn(Piece) -> i32,
    /// The rows that it tries, counted from the first hidden one.
    pub spawn_rows: &'static [i32],
    /// The filled corners that make a spin, and those in front that make it full.
    pub spin_corners: [usize; 2],
    /// By the spin and the lines.
    pub attack: fn(Spin, usize) -> u32,
    pub back_to_back: u32,
    /// By the clears in a row before this one.
    pub combo: fn(usize) -> u32,
    pub perfect_clear: u32,
    pub spawn_frames: u64,
    pub key_frames: u64,
    /// By the lines, and whether the board is left empty.
    pub clear_frames: fn(usize, bool) -> u64,
    pub garbage_frames: u64,
    pub frames_a_second: f64,
    /// Whether it has all else that is TETR.IO's own, which tetrio.rs spells out.
    pub is_tetrio: bool,
}

pub const GUIDELINE: Figures = Figures {
    kick: srs_kick,
    spawn_column: |_| 4,
    spawn_rows: &[-1, 0],
    spin_corners: [3, 2],
    attack: |spin, lines| match (spin, lines) {
        (_, 4) => 4,
        (Spin::Full, _) => 2 * lines as u32,
        _ => lines as u32 - 1,
    },
    back_to_back: 1,
    combo: |before| match before {
        0..=7 => before as u32 / 2,
        8..=10 => 4,
        _ => 5,
    },
    perfect_clear: 10,
    spawn_frames: 8,
    key_frames: 2,
    clear_frames: |lines, is_perfect| if is_perfect { 1 } else { [0, 36, 41, 41, 46][lines] },
    garbage_frames: 30,
    frames_a_second: 62.5,
    is_tetrio: false,
};
