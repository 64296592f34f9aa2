//! Weighs what a move does beneath a network's view.
//!
//! The view follows the top of the stack. Beside a tower the surface lies below it, and the network would
//! take a piece that is dropped there for one that has vanished.

use quadrop_game::{Columns, Placement};
use quadrop_model::Network;

use super::Scored;

/// The log risk of a cell beneath the view, and of a hole. They are round guesses, and were not tuned.
const CELL: f64 = 0.0625;
const HOLE: f64 = 1.0;

/// A tower stands more than this many rows above the surface.
const TOWER: u32 = 8;
/// The network handles a deep well of this many columns better alone.
const WIDEST_WELL: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Beneath {
    /// The rows that are hidden.
    rows: u32,
    /// What they held at the root of the search.
    at_root: f64,
}

impl Beneath {
    /// `None` unless a tower has taken the view above the surface.
    #[inline(always)]
    pub(super) fn new(root: &Columns, hidden: u32) -> Option<Self> {
        let floor = if hidden > 0 { hidden.min(root.top().saturating_sub(TOWER)) } else { return None };
        let is_low = |column: &&u32| floor > 0 && *column << (floor - 1) == 0;
        let rows = (root.0.iter().filter(is_low).count() > WIDEST_WELL).then(|| !(u32::MAX >> hidden))?;
        Some(Self { rows, at_root: risk(root, rows) })
    }

    /// The score of a move on `board`, given the network's.
    #[inline(never)]
    pub(super) fn weigh(self, board: &Columns, Scored { placement, score }: Scored) -> f64 {
        let mut child = *board;
        child.place(placement);
        if score > Network::OUT_OF_VIEW { score + (self.at_root - risk(&child, self.rows)) } else { score }
    }

    pub(super) fn weigh_all(self, board: &Columns, placements: &[Placement], scores: &mut [f64]) {
        for (&placement, score) in placements.iter().zip(scores) {
            *score = self.weigh(board, Scored { placement, score: *score });
        }
    }
}

/// A cell in the view makes no hole here, since the network sees what it covers.
#[inline(never)]
fn risk(board: &Columns, rows: u32) -> f64 {
    let count =
        |cells: fn(u32) -> u32| board.0.iter().map(|&column| cells(column & rows).count_ones()).sum::<u32>();
    CELL * f64::from(count(|column| column))
        + HOLE * f64::from(count(|column| column.wrapping_neg() & !column))
}
