//! The shifts that a turn tries.

use super::Piece;
use crate::table::Line;

/// A shift of the lower left corner of the piece's cells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kick {
    pub(crate) right: i32,
    pub(crate) up: i32,
    /// Whether a T-spin that takes it is never a mini.
    pub(crate) is_starred: bool,
}

/// In the order that they are tried. A shorter list repeats its last, which then never fits.
pub(crate) type Kicks = [Kick; 5];

/// By the orientation before the turn, and then clockwise and counterclockwise.
pub(crate) type KickTable = [[Kicks; 2]; 4];

/// Reads the lines that start with `key`, whose last two letters are filled in with each turn's orientations.
pub(crate) const fn read<const N: usize>(text: &str, piece: Piece, mut key: [u8; N]) -> KickTable {
    let (mut table, mut turn) = ([[[Kick { right: 0, up: 0, is_starred: false }; 5]; 2]; 4], 0);
    while turn < 8 {
        let (from, way) = (turn / 2, turn % 2);
        let to = (from + 1 + 2 * way) % 4;
        (key[N - 2], key[N - 1]) = (b"0R2L"[from], b"0R2L"[to]);
        let (line, before, after) =
            (Line::of(text, &key), corner_in_box(piece, from), corner_in_box(piece, to));
        assert!(
            line.len <= 10 && line.len.is_multiple_of(2),
            "a turn has up to five kicks, each an x and a y"
        );
        assert!(line.get(0) == 0 && line.get(1) == 0, "a turn's first kick is 0,0");
        let mut number = 0;
        while number < 5 {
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
    while i < 40 {
        let columns = table[i / 10][i / 5 % 2][i % 5].right.unsigned_abs();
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
