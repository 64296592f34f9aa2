//! What was dealt and held in a recorded game. The file has only the pieces that were placed, and the seed.

use quadrop_base::Seed;
use quadrop_formats::recording::Header;
use quadrop_game::{Bag, Dealer, Hand, MAX_PREVIEW, Piece, Placement, Rules};

/// A turn's current piece, what was held beside it, and what could be dealt after it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dealt {
    pub piece: Piece,
    pub held: Option<Piece>,
    pub bag: Bag,
}

/// Deals a game's pieces again, in step with its moves.
#[derive(Clone, Debug)]
pub(super) struct Dealing {
    dealer: Dealer,
    pub held: Option<Piece>,
}

impl Dealing {
    /// `None` if the pieces came from no seed.
    pub(super) fn new(header: &Header, rules: Rules, game: u64) -> Option<Self> {
        let randomizer = header.settings.get("randomizer")?.as_str()?.parse().ok()?;
        let mut dealer = Dealer::new(&randomizer, Seed(header.settings.get("seed")?.as_u64()?), game);
        let held = if rules.has_hold() { dealer.next() } else { None };
        Some(Self { dealer, held })
    }

    fn deal(&mut self) -> Option<Dealt> {
        Some(Dealt { piece: self.dealer.next()?, held: self.held, bag: self.dealer.bag() })
    }

    /// Deals for one move. `None` if it places a piece that was not in hand: then the seed is not this game's.
    pub(super) fn follow(&mut self, placement: Placement) -> Option<Dealt> {
        let dealt @ Dealt { piece, held, .. } = self.deal()?;
        self.held = Hand { piece, held }.held_after(placement);
        [Some(piece), held].contains(&Some(placement.piece())).then_some(dealt)
    }

    pub(super) fn after<'a>(mut self, moves: impl IntoIterator<Item = &'a Placement>) -> Option<Self> {
        moves.into_iter().all(|&placement| self.follow(placement).is_some()).then_some(self)
    }

    /// The current piece, and the longest preview.
    pub(super) fn coming(&self) -> impl Iterator<Item = Dealt> + use<> {
        let mut ahead = self.clone();
        std::iter::from_fn(move || ahead.deal()).take(1 + MAX_PREVIEW)
    }
}
