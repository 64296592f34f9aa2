//! The pieces that are left, in any order.

use quadrop_game::Piece;
use quadrop_game::notation::pattern::Queue;

/// How many there are of each piece, in a byte each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Counts(u64);

impl Counts {
    pub(crate) fn of(queue: Queue) -> Self {
        Self(queue.pieces().map(|piece| 1 << (8 * piece as u32)).sum())
    }

    /// The most of each piece that any one of the queues has.
    pub(crate) fn most(queues: impl Iterator<Item = Queue>) -> Self {
        let larger = |most: [u8; 8], queue| {
            let own = Self::of(queue).0.to_le_bytes();
            std::array::from_fn(|piece| most[piece].max(own[piece]))
        };
        Self(u64::from_le_bytes(queues.fold([0; 8], larger)))
    }

    #[inline(always)]
    pub(crate) fn get(self, piece: Piece) -> u32 {
        (self.0 >> (8 * piece as u32)) as u8 as u32
    }

    #[inline(always)]
    pub(crate) fn total(self) -> u32 {
        (self.0.wrapping_mul(0x0101_0101_0101_0101) >> 56) as u32
    }

    #[inline(always)]
    pub(crate) fn without(self, piece: Piece) -> Self {
        Self(self.0 - (1 << (8 * piece as u32)))
    }

    /// A bit for each piece that there is one of.
    #[inline(always)]
    pub(crate) fn kinds(self) -> usize {
        let tops = (self.0 + 0x7f7f_7f7f_7f7f_7f7f) & 0x8080_8080_8080_8080;
        (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as usize & 0x7f
    }
}
