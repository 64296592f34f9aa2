//! A value for boards that needs no training. Its terms follow nneonneo/2048-ai.

use std::sync::LazyLock;

use super::Board;
use super::board::per_row;

/// Lifts a living board above a lost one, which is worth 0.
const ALIVE: f32 = 100_000.0;

static LINES: LazyLock<Box<[f32; 1 << 16]>> = LazyLock::new(|| per_row(line_value));

/// Room and pairs are good. Tiles out of order are bad, and so are many large ones left unmerged.
fn line_value(line: u16) -> f32 {
    let cells = [0, 4, 8, 12].map(|shift| i32::from(line >> shift & 15));
    let tiles: Vec<_> = cells.into_iter().filter(|&cell| cell > 0).collect();
    let pairs = tiles.windows(2).filter(|pair| pair[0] == pair[1]).count() as i32;
    let slope =
        |sign: i32| cells.windows(2).map(|w| (sign * (w[1].pow(4) - w[0].pow(4))).max(0)).sum::<i32>();
    let bulk: i32 = cells.iter().map(|cell| cell.pow(3)).sum();
    (6 * (4 - tiles.len() as i32) + 25 * pairs - slope(1).min(slope(-1)) - bulk) as f32
}

#[inline(always)]
pub(crate) fn value(board: Board) -> f32 {
    let table = &**LINES;
    let lines = |board: Board| {
        (table[board.row(0)] + table[board.row(1)]) + (table[board.row(2)] + table[board.row(3)])
    };
    (ALIVE + lines(board) + lines(board.transposed())).max(1.0)
}
