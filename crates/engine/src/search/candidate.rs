//! A move that a beam may keep, packed into one number so that a heap orders it without branches.

use quadrop_game::Placement;

const SIGN: u64 = 1 << 63;

/// The best sorts last: by score, then by the earlier parent, then by the earlier placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate(u128);

impl Candidate {
    #[inline(always)]
    pub(super) fn new(score: f64, parent: usize, placement: Placement) -> Self {
        // Adding zero makes the two zeros one. With these flips, the bits sort as the numbers do.
        let bits = (score + 0.0).to_bits();
        let score = if bits & SIGN == 0 { bits | SIGN } else { !bits };
        Self(u128::from(score) << 64 | u128::from(!((parent as u64) << 32 | u64::from(placement.order()))))
    }

    pub(super) fn score(self) -> f64 {
        let bits = (self.0 >> 64) as u64;
        f64::from_bits(if bits & SIGN == 0 { !bits } else { bits ^ SIGN })
    }

    pub(super) fn parent(self) -> usize {
        (!self.0 >> 32) as u32 as usize
    }

    pub(super) fn placement(self) -> Placement {
        Placement::from_order(!self.0 as u32)
    }
}

#[cfg(test)]
mod tests {
    use quadrop_game::{Board, Piece, Rules};

    use super::*;

    #[test]
    fn candidates_sort_by_score_and_keep_their_parts() {
        let scores = [-1e300, -2.5, -1e-300, 0.0, 1e-300, 9.5, 1e300];
        for placement in Rules::default().placements(&Board::default(), Piece::L) {
            let candidates = scores.map(|score| Candidate::new(score, 9_999, placement));
            assert!(candidates.is_sorted_by(|a, b| a < b));
            assert_eq!(candidates.map(Candidate::score), scores);
            assert_eq!((candidates[1].parent(), candidates[1].placement()), (9_999, placement));
            assert!(Candidate::new(-0.0, 0, placement) > Candidate::new(0.0, 1, placement));
        }
    }
}
