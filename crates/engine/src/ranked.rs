//! The legal moves of a turn, in the order that a player puts them.

use std::sync::LazyLock;

use quadrop_game::{Board, Columns, Placement, Turn};
use quadrop_model::Feature;
use quadrop_simd::Backend;

use crate::eval::{FeatureCounter, Scored, preference};

/// A legal placement, as [`Player::rank_turn`](crate::Player::rank_turn) reports it.
///
/// ```
/// use quadrop::{Board, Bot, Model, Piece, Rules};
///
/// let board = Board::from_rows(&[0b11_1111_1100; 2])?;
/// let moves = Bot::new(Model::builtin("dt20")?).rank(Rules::classic(20)?, &board, &[Piece::O])?;
/// assert_eq!((moves[0].cleared, moves[0].after), (2, Board::default()));
/// assert_eq!(moves[0].feature(quadrop::model::Feature::ERODED_CELLS), 8.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankedMove {
    /// The placement.
    pub placement: Placement,
    /// What the player makes of it. Higher is better. From a player that gives no values, it is minus its place.
    pub value: f64,
    /// Lines that it clears.
    pub cleared: u32,
    /// The board that it leaves.
    pub after: Board,
    features: Vec<f64>,
}

impl RankedMove {
    /// Every legal move of a turn with this value, best first.
    pub fn all(turn: &Turn, mut value: impl FnMut(Placement) -> f64) -> Vec<Self> {
        Self::counted_on(Backend::default(), turn, &mut value)
    }

    pub(crate) fn counted_on(
        backend: Backend,
        turn: &Turn,
        value: &mut dyn FnMut(Placement) -> f64,
    ) -> Vec<Self> {
        let (mut counter, mut moves) = (FeatureCounter::new(backend, Feature::all().collect()), Vec::new());
        counter.placements(
            turn.move_rules(),
            turn.columns,
            turn.supply.hand(),
            &mut |placement, counts, lane| {
                let mut after = *turn.board;
                let cleared = after.place(placement);
                let features = Feature::all().map(|feature| counts.value(feature, lane)).collect();
                moves.push(Self { placement, value: value(placement), cleared, after, features });
            },
        );
        let rows = turn.rules.lock_rows();
        for ranked in
            moves.iter_mut().filter(|ranked| ranked.placement.cells().iter().any(|cell| cell[1] >= rows))
        {
            ranked.count_beneath(rows as u32, turn.columns, &mut counter);
        }
        let scored = |ranked: &Self| Scored { placement: ranked.placement, score: ranked.value };
        moves.sort_by(|a, b| preference(&scored(b), &scored(a)));
        moves
    }

    /// A piece that is kicked high can lock above the `rows` that features are counted on, which no kernel expects.
    fn count_beneath(&mut self, rows: u32, before: &Columns, counter: &mut FeatureCounter) {
        let Self { placement, cleared, .. } = *self;
        let counts = counter.boards([(Columns::of(&self.after).cut(rows - cleared), rows)].into_iter());
        let eroded = { *before }.place(placement).piece_cells;
        let value = |feature| match feature {
            Feature::LANDING_HEIGHT => f64::from(placement.landing_height()) / 2.0,
            Feature::ERODED_CELLS => (cleared * eroded).into(),
            Feature::LINES_CLEARED => cleared.into(),
            _ => counts.value(feature, 0),
        };
        self.features = Feature::all().map(value).collect();
    }

    /// Every legal move of a turn, starting with those in `order`.
    pub fn in_order(turn: &Turn, order: &[Placement]) -> Vec<Self> {
        let place = |placement| order.iter().position(|&named| named == placement).unwrap_or(order.len());
        Self::all(turn, |placement| 0.0 - place(placement) as f64)
    }

    /// Appends `"name":value,` for every feature. That is most of an analysis's JSON, so it is copied where it can be.
    #[doc(hidden)]
    pub fn write_features(&self, text: &mut Vec<u8>) {
        /// For each feature, its text for each small whole value.
        static READY: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
            Feature::all()
                .map(|feature| (0..100).map(|value| field(feature, value.into())).collect())
                .collect()
        });
        fn field(feature: Feature, value: f64) -> String {
            format!("\"{}\":{value:?},", feature.name())
        }
        for ((feature, ready), &value) in Feature::all().zip(&*READY).zip(&self.features) {
            match ready.get(usize::from(value as u8)).filter(|_| f64::from(value as u8) == value) {
                Some(ready) => text.extend_from_slice(ready.as_bytes()),
                None => text.extend_from_slice(field(feature, value).as_bytes()),
            }
        }
    }

    /// A feature of the move, or of the whole board that it leaves.
    pub fn feature(&self, feature: Feature) -> f64 {
        self.features[feature.index()]
    }
}
