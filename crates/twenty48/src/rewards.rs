//! What the DQN is rewarded for.

use super::Board;

/// The exponent of 2048.
const WINNING_TILE: u8 = 11;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rewards {
    /// For each point that a move scores.
    pub merge: f64,
    /// For a game that ends holding 2048 or more.
    pub win: f64,
    /// For a move that leaves the largest tile in a corner.
    pub corner: f64,
    /// For a move that the game survives.
    pub survival: f64,
    /// A move's rewards are added up, and the network learns this many times log2(1 + their sum).
    pub scale: f64,
}

impl Rewards {
    /// The reward for a move that scored `score` and led to `next`.
    pub(crate) fn of(self, score: u32, next: Board) -> f64 {
        let (highest, cells) = (next.highest(), next.exponents());
        let is_cornered = [0, 3, 12, 15].iter().any(|&corner| cells[corner] == highest);
        let ending = match next.is_over() {
            true => self.win * f64::from(highest >= WINNING_TILE),
            false => self.survival,
        };
        self.scale
            * libm::log2(1.0 + self.merge * f64::from(score) + self.corner * f64::from(is_cornered) + ending)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reward_is_paid_only_when_it_is_due() {
        let rewards = Rewards { merge: 1.0, win: 10_000.0, corner: 100.0, survival: 0.5, scale: 2.0 };
        let scaled = |sum: f64| 2.0 * libm::log2(1.0 + sum);
        assert_eq!(rewards.of(8, Board(0x0000_0000_0000_0130)), scaled(8.5));
        assert_eq!(rewards.of(0, Board(0x0000_0000_0000_001b)), scaled(100.5));
        assert_eq!(rewards.of(4, Board(0x1212_2121_1212_21b1)), scaled(10_004.0));
        assert_eq!(rewards.of(4, Board(0x1212_2121_1212_212a)), scaled(104.0));
    }
}
