//! The shifts that a turn tries.

use super::Piece;
use crate::table::{Line, figure};

/// A shift of the lower left corner of the piece's cells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kick {
    pub right: i32,
    pub up: i32,
    /// Whether a T-spin that takes it is never a mini.
    pub(crate) is_starred: bool,
}

/// In the order that they are tried. A shorter list repeats its last, which then never fits. Only a half turn has a sixth.
pub(crate) type Kicks = [Kick; 6];

/// By the orientation before the turn, and then by its way.
pub(crate) type KickTable = [[Kicks; 3]; 4];

/// The quarter turns clockwise of each way to turn: clockwise, counterclockwise and a half turn.
pub const WAYS: [usize; 3] = [1, 3, 2];
pub(crate) const HALF: usize = 2;

/// Reads the lines that start with `key`, whose last two letters are filled in with each turn's orientations.
pub(crate) const fn read<const N: usize>(text: &str, piece: Piece, mut key: [u8; N]) -> KickTable {
    let (mut table, mut turn) = ([[[Kick { right: 0, up: 0, is_starred: false }; 6]; 3]; 4], 0);
    while turn < if figure(text, "half_turns") == 1 { 12 } else { 8 } {
        let (from, way) = (turn % 4, turn / 4);
        let to = (from + WAYS[way]) % 4;
        (key[N - 2], key[N - 1]) = (b"0R2L"[from], b"0R2L"[to]);
        let (line, before, after) =
            (Line::of(text, &key), corner_in_box(piece, from), corner_in_box(piece, to));
        assert!(
            line.len >= 2 && line.len <= if way == HALF { 12 } else { 10 } && line.len.is_multiple_of(2),
            "a quarter turn has from one to five kicks and a half turn up to six, each an x and a y"
        );
        assert!(line.get(0) == 0 && line.get(1) == 0, "a turn's first kick is 0,0");
        let mut number = 0;
        while number < 6 {
            let at = if 2 * number < line.len { 2 * number } else { line.len - 2 };
            let (right, up) = (line.get(at), line.get(at + 1));
            assert!(right.abs() <= 2 && up.abs() <= 2, "a kick is at most two cells each way");
            table[from][way][number] = Kick {
                right: right + after[0] - before[0],
                up: up + after[1] - before[1],
                is_starred: line.starred[at + 1],
            };
            number += 1;
        }
        turn += 1;
    }
    table
}

/// The most columns that a turn moves a piece's left edge, which is at most 4.
pub(crate) const fn widest(table: &KickTable) -> u32 {
    let (mut most, mut i) = (0, 0);
    while i < 72 {
        let columns = table[i / 18][i / 6 % 3][i % 6].right.unsigned_abs();
        (most, i) = (if columns > most { columns } else { most }, i + 1);
    }
    most
}

/// Where the lower left corner of a piece's cells lies in the box that it turns in.
const fn corner_in_box(piece: Piece, mut turns: usize) -> [i32; 2] {
    let north = &piece.shapes()[0];
    let (side, mut size) = (north.width as i32, [north.width as i32, north.height as i32]);
    let mut corner = [0, side - (north.box_top + north.height) as i32];
    while turns > 0 {
        (corner, size) = ([corner[1], side - corner[0] - size[0]], [size[1], size[0]]);
        turns -= 1;
    }
    corner
}
