//! The pieces that a player has and expects.

use super::{Bag, Piece, Placement};

/// The pieces that one move can place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hand {
    pub piece: Piece,
    pub held: Option<Piece>,
}

impl Hand {
    /// What is held once `placement` is made.
    #[inline(always)]
    pub fn held_after(self, placement: Placement) -> Option<Piece> {
        if placement.piece == self.piece { self.held } else { Some(self.piece) }
    }
}

impl std::fmt::Display for Hand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.held.map_or(Ok(()), |held| write!(f, "{held} or ")).and_then(|()| write!(f, "{}", self.piece))
    }
}

impl From<Piece> for Hand {
    #[inline(always)]
    fn from(piece: Piece) -> Self {
        Self { piece, held: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Supply<'a> {
    /// The current piece, and then the preview. Never empty.
    pub queue: &'a [Piece],
    pub held: Option<Piece>,
    /// What can follow the queue.
    pub bag: Bag,
}

impl<'a> Supply<'a> {
    /// Nothing is held, and any piece can follow.
    pub fn plain(queue: &'a [Piece]) -> Self {
        Self { queue, held: None, bag: Bag::ENDLESS }
    }

    #[inline(always)]
    pub fn hand(self) -> Hand {
        Hand { piece: self.queue[0], held: self.held }
    }

    /// What is left to know with a preview of at most this length.
    pub fn with_preview(self, preview: usize) -> Self {
        let (queue, unseen) = self.queue.split_at(self.queue.len().min(1 + preview));
        Self { queue, bag: unseen.iter().rev().fold(self.bag, |bag, &piece| bag.before(piece)), ..self }
    }
}

/// With an empty hold, the next piece can be played first, just as if it were held. Moves it there.
pub fn fill_hold(queue: &mut Vec<Piece>, held: &mut Option<Piece>) {
    if held.is_none() && queue.len() > 1 {
        *held = Some(queue.remove(1));
    }
}
