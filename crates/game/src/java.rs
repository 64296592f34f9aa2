//! How the original Java program, the player that quadrop replaces, drops and deals its pieces.
//! [`Rules::REFERENCE`](super::Rules::REFERENCE) and [`Randomizer::Java`](super::Randomizer::Java) follow it.

use super::{Columns, Shape};

/// The row where `shape` rests when its rotation's box starts in the top row of the board and falls until it is
/// blocked. `None` if it is blocked from the start. On a high stack it can start beneath an overhang.
#[inline(always)]
pub(crate) fn box_landing(columns: &Columns, shape: &Shape, x: usize, board_height: u8) -> Option<u8> {
    let start = u32::from(board_height - shape.box_top - shape.height);
    (0..=start).rev().take_while(|&y| !columns.collides(shape, x, y)).last().map(|y| y as u8)
}
