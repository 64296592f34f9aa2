//! A rule set as data, read from `tables/` at compile time.
//!
//! The move generators are fast only if each kick is a constant shift. So they are compiled once for each table, which
//! carries its own copies.

use std::fmt;
use std::hash::{Hash, Hasher};

use quadrop_simd::Backend;

use super::reach::{self, Places};
use super::{Columns, Piece, Placement, ReachAcross, Start, WIDTH};
use crate::attack::AttackTable;
use crate::kicks::{self, KickTable};
use crate::versus::{GarbageTable, Pace};

/// The rule sets that steer their pieces, and that a user can name.
pub(crate) static TABLES: [Table; 2] = [Table::of::<Guideline>(), Table::of::<Tetrio>()];

/// The text of a table, as a type, so that kernels can be generic over it.
pub trait TableText {
    const NAME: &str;
    /// Laid out as `tables/tetrio.txt` is.
    const TEXT: &str;
    const HAS_HALF_TURNS: bool = figure(Self::TEXT, "half_turns") == 1;
    /// Of T, S, Z, J and L, which fill the same part of their boxes, and of the I.
    const KICKS: [KickTable; 2] =
        [kicks::read(Self::TEXT, Piece::T, *b"TSZJL .."), kicks::read(Self::TEXT, Piece::I, *b"I ..")];
}

pub struct Guideline;

impl TableText for Guideline {
    const NAME: &str = "guideline";
    const TEXT: &str = quadrop_tables::GUIDELINE;
}

pub struct Tetrio;

impl TableText for Tetrio {
    const NAME: &str = "tetrio";
    const TEXT: &str = quadrop_tables::TETRIO;
}

/// `tables/guideline.txt` and `tables/tetrio.txt` explain each figure.
pub struct Table {
    pub(crate) name: &'static str,
    pub kicks: [KickTable; 2],
    pub previews: usize,
    pub has_half_turns: bool,
    pub(crate) spawn_columns: [u32; 7],
    pub(crate) spawn_rows: [i32; 4],
    pub(crate) spawn_climbs: bool,
    pub(crate) locks_out: bool,
    pub(crate) late_hold: bool,
    pub(crate) spin_corners: u32,
    pub(crate) front_corners: u32,
    pub has_stuck_spins: bool,
    pub attack: AttackTable,
    pub garbage: GarbageTable,
    pub pace: Pace,
    pub(crate) resting_places: fn(&[u32; WIDTH], Piece, Start) -> Places<u32>,
    pub(crate) turns_into: fn(&Columns, Placement, Start) -> Option<bool>,
    pub(crate) reach_across: fn(&mut ReachAcross, Backend, &Columns, Piece, Start, u32),
}

impl Table {
    /// A table that is wrong does not compile.
    pub const fn of<T: TableText>() -> Self {
        let (text, rows) = (T::TEXT, Line::of(T::TEXT, b"spawn_rows"));
        let table = Self {
            name: T::NAME,
            kicks: T::KICKS,
            previews: figure(text, "previews") as usize,
            has_half_turns: T::HAS_HALF_TURNS,
            spawn_columns: figures(text, "spawn_columns"),
            spawn_rows: [rows.get(0), rows.get(1), rows.get(2), rows.get(3)],
            spawn_climbs: figure(text, "spawn_climbs") == 1,
            locks_out: figure(text, "locks_out") == 1,
            late_hold: figure(text, "late_hold") == 1,
            spin_corners: figure(text, "spin_corners"),
            front_corners: figure(text, "front_corners"),
            has_stuck_spins: figure(text, "stuck_spins") == 1,
            attack: AttackTable::read(text),
            garbage: GarbageTable::read(text),
            pace: Pace::read(text),
            resting_places: reach::resting_places::<T, u32>,
            turns_into: reach::turns_into::<T>,
            reach_across: ReachAcross::find_with::<T>,
        };
        assert!(matches!(rows.len, 1..=4), "a piece tries from one to four rows to appear in");
        assert!(table.spin_corners >= 3, "a spin needs 3 or 4 corners");
        let mut piece = 0;
        while piece < 7 {
            let right = table.spawn_columns[piece] + Piece::ALL[piece].shapes()[0].width as u32;
            assert!(right <= WIDTH as u32, "a piece appears between the walls");
            piece += 1;
        }
        table
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Table {}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The numbers on one line of a table.
pub(crate) struct Line {
    numbers: [i32; 32],
    /// Whether a star follows each.
    pub starred: [bool; 32],
    pub len: usize,
}

impl Line {
    /// The line that starts with `key`, in which a space stands for any run of them. One that is missing is empty.
    pub(crate) const fn of(text: &str, key: &[u8]) -> Self {
        let (text, mut at, mut matched) = (text.as_bytes(), 0, 0);
        let (mut line, mut sign) = (Self { numbers: [0; _], starred: [false; _], len: 0 }, 1);
        while matched < key.len() || text[at] != b' ' {
            if matched < key.len() && text[at] == key[matched] {
                matched += 1;
            } else if matched == 0 || text[at] != b' ' || key[matched - 1] != b' ' {
                matched = 0;
                while text[at] != b'\n' {
                    at += 1;
                }
            }
            at += 1;
            if at == text.len() {
                return line;
            }
        }
        while text[at] != b'\n' {
            if text[at].is_ascii_digit() {
                if !text[at - 1].is_ascii_digit() {
                    (line.len, sign) = (line.len + 1, if text[at - 1] == b'-' { -1 } else { 1 });
                }
                line.numbers[line.len - 1] =
                    10 * line.numbers[line.len - 1] + sign * (text[at] - b'0') as i32;
                line.starred[line.len - 1] = text[at + 1] == b'*';
            }
            at += 1;
        }
        line
    }

    /// The last number goes on for ever, and an empty line is all 0.
    pub(crate) const fn get(&self, index: usize) -> i32 {
        self.numbers[if index < self.len { index } else { self.len.saturating_sub(1) }]
    }
}

pub(crate) const fn figures<const N: usize>(text: &str, key: &str) -> [u32; N] {
    let (line, mut figures, mut i) = (Line::of(text, key.as_bytes()), [0; N], 0);
    while i < N {
        assert!(line.len <= N && line.get(i) >= 0, "this line has too many figures, or a negative one");
        figures[i] = line.get(i) as u32;
        i += 1;
    }
    figures
}

pub(crate) const fn figure(text: &str, key: &str) -> u32 {
    figures::<1>(text, key)[0]
}
