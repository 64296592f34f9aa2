//! What a move changes, and the one function that changes it.

use serde::{Deserialize, Serialize};

use super::{Board, Clear, Columns, Hand, Piece, Placement};

/// All that one move hands on to the next, apart from the pieces to come.
///
/// The board is [`Columns`], unless it must follow a piece above the 32 rows that those hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct State<B = Columns> {
    pub board: B,
    pub held: Option<Piece>,
}

impl<B: Playfield> State<B> {
    /// The pieces that can be placed when `current` is the next in the queue.
    #[inline(always)]
    pub fn hand(&self, current: Piece) -> Hand {
        Hand { piece: current, held: self.held }
    }

    /// Makes a legal move, and returns what it cleared. If it places the held piece, `current` goes into the hold.
    #[inline(always)]
    pub fn apply(&mut self, current: Piece, placement: Placement) -> B::Cleared {
        self.held = self.hand(current).held_after(placement);
        self.board.lock(placement)
    }
}

/// Either form of a board.
pub trait Playfield {
    /// What it can tell of a clear.
    type Cleared;

    /// Locks a legal placement and clears the rows that it fills.
    fn lock(&mut self, placement: Placement) -> Self::Cleared;
}

impl Playfield for Columns {
    type Cleared = Clear;

    #[inline(always)]
    fn lock(&mut self, placement: Placement) -> Clear {
        self.place(placement)
    }
}

impl Playfield for Board {
    type Cleared = u32;

    #[inline(always)]
    fn lock(&mut self, placement: Placement) -> u32 {
        self.place(placement)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn playing_the_held_piece_holds_the_current_one() {
        let flat_i = Placement { piece: Piece::I, rotation: 0, x: 0, y: 0 };
        let board = Board::from_rows(&[0b11_1111_0000]).unwrap();
        let mut state = State { board: Columns::of(&board), held: Some(Piece::I) };
        assert_eq!(state.apply(Piece::T, flat_i), Clear { lines: 1, piece_cells: 4 });
        assert_eq!(state, State { board: Columns::default(), held: Some(Piece::T) });
        state.apply(Piece::I, flat_i);
        assert_eq!(state.held, Some(Piece::T));
    }
}
