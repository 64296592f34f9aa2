//! What is TETR.IO's own, to be read against docs/rules.md and docs/versus.md.

use super::grid::Cell;
use super::rules::Kick;
use super::srs::{offsets, srs_kick};
use super::{Fighter, Figures, Grid, Piece, Spin};

pub const TETRIO: Figures = Figures {
    kick,
    spawn_column: |_| 4,
    spawn_rows: &[1],
    spin_corners: [3, 2],
    attack: |spin, lines| match (spin, lines) {
        (Spin::None, 4) => 4,
        (_, 4) => 10,
        (Spin::Full, _) => 2 * lines as u32,
        _ => lines as u32 - 1,
    },
    back_to_back: 1,
    // What a single sends.
    combo: |before| least_attack(before) as u32,
    perfect_clear: 5,
    spawn_frames: 0,
    key_frames: 0,
    clear_frames: |_, _| 0,
    garbage_frames: 20,
    frames_a_second: 60.0,
    is_tetrio: true,
};

fn kick(piece: Piece, from: usize, to: usize, number: usize) -> Option<Kick> {
    let is_half = (from + to).is_multiple_of(2);
    if piece != Piece::I && !is_half {
        let (shift, _) = srs_kick(piece, from, to, number)?;
        return Some((shift, shift[0] != 0 && shift[1] == -2));
    }
    let kicks: [Cell; 5] = match (from, to) {
        (0, 2) => [[0, 1], [1, 1], [-1, 1], [1, 0], [-1, 0]],
        (2, 0) => [[0, -1], [-1, -1], [1, -1], [-1, 0], [1, 0]],
        (1, 3) => [[1, 0], [1, 2], [1, 1], [0, 2], [0, 1]],
        (3, 1) => [[-1, 0], [-1, 2], [-1, 1], [0, 2], [0, 1]],
        (0, 1) => [[1, 0], [-2, 0], [-2, -1], [1, 2], [0, 0]],
        (1, 0) => [[-1, 0], [2, 0], [-1, -2], [2, 1], [0, 0]],
        (1, 2) => [[-1, 0], [2, 0], [-1, 2], [2, -1], [0, 0]],
        (2, 1) => [[-2, 0], [1, 0], [-2, 1], [1, -2], [0, 0]],
        (2, 3) => [[2, 0], [-1, 0], [2, 1], [-1, -2], [0, 0]],
        (3, 2) => [[1, 0], [-2, 0], [1, 2], [-2, -1], [0, 0]],
        (3, 0) => [[1, 0], [-2, 0], [1, -2], [-2, 1], [0, 0]],
        _ => [[-1, 0], [2, 0], [2, -1], [-1, 2], [0, 0]],
    };
    let count = match piece {
        Piece::O => 0,
        Piece::I if is_half => 1,
        Piece::I => 4,
        _ => 5,
    };
    let [right, up] = if number == 0 { [0, 0] } else { *kicks[..count].get(number - 1)? };
    // These keep the piece's box where it is.
    let (before, after) = (offsets(piece, from)[0], offsets(piece, to)[0]);
    Some(([before[0] - after[0] + right, before[1] - after[1] + up], false))
}

/// Whether a piece on these cells can move in none of the four directions.
pub(crate) fn is_stuck(grid: &Grid, cells: [Cell; 4]) -> bool {
    let moved = |[right, up]: Cell| cells.map(|[x, y]| [x + right, y + up]);
    [[-1, 0], [1, 0], [0, 1], [0, -1]].into_iter().all(|shift| !grid.has_room_for(moved(shift)))
}

fn least_attack(combo: usize) -> f64 {
    if combo >= 2 { (1.0 + 1.25 * combo as f64).ln() } else { 0.0 }
}

/// The attacks of a clear that `side` is about to make, in the order that they are sent.
pub(crate) fn attacks(side: &Fighter, lines: usize, spin: Spin, digs: bool, is_perfect: bool) -> Vec<u32> {
    let margin = 1.0 + (side.seconds - 180.0).max(0.0) * 8.0 / 1000.0;
    let (is_hard, mut attacks) = (lines == 4 || spin != Spin::None, Vec::new());
    let mut rows = f64::from((TETRIO.attack)(spin, lines));
    if is_hard || is_perfect {
        rows += f64::from(side.back_to_back.min(1));
    } else if side.back_to_back >= 5 {
        let surge = (f64::from(side.back_to_back - 1) * margin).floor();
        let third = (surge / 3.0).round();
        attacks.extend([third, third, surge - 2.0 * third]);
    }
    rows = (rows * (1.0 + side.combo as f64 / 4.0)).max(least_attack(side.combo));
    attacks.push((rows * margin).floor() + f64::from(is_hard && digs));
    attacks.extend(is_perfect.then_some((5.0 * margin).floor()));
    attacks.into_iter().map(|rows| rows as u32).collect()
}
