//! T-spins, by the three-corner rule.

use serde::{Deserialize, Serialize};

use super::reach::turns_into;
use super::{Columns, Piece, Placement, Pose, Rules};

/// Whether a move is a T-spin: a T that locks right after a turn, with three corners of its box filled.
///
/// ```
/// use quadrop::versus::Spin;
///
/// assert!(Spin::None < Spin::Mini && Spin::Mini < Spin::Full);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Spin {
    /// No T-spin.
    #[default]
    None,
    /// One of the two corners that the T points between is empty.
    Mini,
    /// Both are filled, or the turn took the last of its five kicks.
    Full,
}

impl Spin {
    /// The spin of a piece that locks right after a turn.
    pub(crate) fn after_turn(columns: &Columns, pose: Pose, took_last_kick: bool) -> Self {
        if pose.piece != Piece::T {
            return Self::None;
        }
        let [x, y] = pose.centre();
        // Clockwise, starting with the two that a T pointing north faces.
        let corners = [[-1, 1], [1, 1], [1, -1], [-1, -1]].map(|[right, up]| {
            let column = columns.0.get((x + right) as usize);
            y + up < 0 || column.is_none_or(|column| column.unbounded_shl((y + up) as u32) >> 31 == 1)
        });
        let faces_two = corners[pose.orientation] && corners[(pose.orientation + 1) % 4];
        match corners.iter().filter(|&&filled| filled).count() {
            3.. if faces_two || took_last_kick => Self::Full,
            3.. => Self::Mini,
            _ => Self::None,
        }
    }

    /// The best spin of any way to make a legal move.
    #[doc(hidden)]
    pub fn best(rules: Rules, columns: &Columns, placement: Placement) -> Self {
        let by_corners = Self::after_turn(columns, placement.into(), false);
        if by_corners == Self::None {
            return Self::None;
        }
        match rules.spawn(columns, Piece::T).map(|spawn| turns_into(columns, placement, spawn.y as u32)) {
            Some((_, true)) => Self::Full,
            Some((true, _)) => by_corners,
            _ => Self::None,
        }
    }
}
