//! What was dealt and held in a recorded game. Its moves have only the pieces that were placed.

use quadrop_base::Seed;
use quadrop_formats::recording::{Contents, Header};
use quadrop_game::{Bag, Dealer, Hand, MAX_PREVIEW, Piece, Placement, Randomizer, Rules};

/// A turn's current piece, what was held beside it, and what could be dealt after it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dealt {
    pub piece: Piece,
    pub held: Option<Piece>,
    pub bag: Bag,
}

impl Dealt {
    /// All that is known of a turn from its move alone.
    pub(super) fn as_placed(placement: &Placement) -> Self {
        Self { piece: placement.piece(), held: None, bag: Bag::ENDLESS }
    }
}

/// Deals a game's pieces again, in step with its moves.
#[derive(Clone, Debug)]
pub(crate) struct Dealing {
    dealer: Dealer,
    held: Option<Piece>,
}

impl Dealing {
    /// `None` for a given sequence in a file of version 1, which does not store it.
    pub(crate) fn new(header: &Header, rules: Rules, game: u64) -> Option<Self> {
        let randomizer = match &header.contents {
            Contents::Sequence(pieces) => Randomizer::Sequence(pieces.clone()),
            _ => header.settings.get("randomizer")?.as_str()?.parse().ok()?,
        };
        let mut dealer = Dealer::new(&randomizer, Seed(header.settings.get("seed")?.as_u64()?), game);
        let held = if rules.has_hold() { dealer.next() } else { None };
        Some(Self { dealer, held })
    }

    /// When a given sequence has run out, the held piece is the last.
    fn deal(&mut self) -> Option<Dealt> {
        Some(Dealt {
            piece: self.dealer.next().or_else(|| self.held.take())?,
            held: self.held,
            bag: self.dealer.bag(),
        })
    }

    /// Deals for one move. `None` if it places a piece that was not in hand: then the seed is not this game's.
    pub(crate) fn follow(&mut self, placement: Placement) -> Option<Dealt> {
        let dealt @ Dealt { piece, held, .. } = self.deal()?;
        self.held = Hand { piece, held }.held_after(placement);
        [Some(piece), held].contains(&Some(placement.piece())).then_some(dealt)
    }

    pub(super) fn after<'a>(mut self, moves: impl IntoIterator<Item = &'a Placement>) -> Option<Self> {
        moves.into_iter().all(|&placement| self.follow(placement).is_some()).then_some(self)
    }

    /// The current piece and the longest preview, once so many pieces are placed.
    pub(crate) fn queue_after(mut self, pieces: u64) -> Vec<Piece> {
        (&mut self.dealer).skip(pieces as usize).take(1 + MAX_PREVIEW).collect()
    }

    /// The current piece, and the longest preview.
    pub(crate) fn coming(&self) -> impl Iterator<Item = Dealt> + use<> {
        let mut ahead = self.clone();
        std::iter::from_fn(move || ahead.deal()).take(1 + MAX_PREVIEW)
    }
}

/// The pieces that were in sight on the first of these turns. The held piece is not in the preview as well.
pub(super) fn in_sight(turns: &[Dealt]) -> &[Dealt] {
    turns.chunk_by(|a, b| a.held.is_some() == b.held.is_some()).next().unwrap_or_default()
}
