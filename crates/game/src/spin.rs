//! T-spins, by the three-corner rule.

use serde::{Deserialize, Serialize};

use super::{Columns, Piece, Placement, Pose, Rules, Start};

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
    pub(crate) fn after_turn(rules: Rules, columns: &Columns, pose: Pose, is_starred: bool) -> Self {
        if pose.piece != Piece::T {
            return Self::None;
        }
        let [x, y] = pose.centre();
        // Clockwise, starting with the two that a T pointing north faces.
        let corners = [[-1, 1], [1, 1], [1, -1], [-1, -1]].map(|[right, up]| {
            let column = columns.0.get((x + right) as usize);
            y + up < 0 || column.is_none_or(|column| column.unbounded_shl((y + up) as u32) >> 31 == 1)
        });
        let front = u32::from(corners[pose.orientation]) + u32::from(corners[(pose.orientation + 1) % 4]);
        if corners.into_iter().map(u32::from).sum::<u32>() < rules.table().spin_corners {
            Self::None
        } else if is_starred || front >= rules.table().front_corners {
            Self::Full
        } else {
            Self::Mini
        }
    }

    /// The best spin of any way to make a legal move.
    #[doc(hidden)]
    pub fn best(rules: Rules, columns: &Columns, placement: Placement) -> Self {
        let grade = |is_starred| Self::after_turn(rules, columns, placement.into(), is_starred);
        if grade(false) == Self::None {
            return Self::None;
        }
        let start = rules.spawn(columns, Piece::T).map(|spawn| Start::of(columns, spawn));
        start
            .and_then(|start| (rules.table().turns_into)(columns, placement, start))
            .map_or(Self::None, grade)
    }
}
