//! Spins: of a T by the corners of its box, and under some rules of any piece that is stuck.

use serde::{Deserialize, Serialize};

use super::{Columns, Piece, Placement, Pose, Rules, Start, WIDTH};

/// Whether a move is a spin: a T that locks right after a turn, with three corners of its box filled. Under tetrio
/// rules, so is any piece that locks right after a turn and cannot move.
///
/// ```
/// use quadrop::versus::Spin;
///
/// assert!(Spin::None < Spin::Mini && Spin::Mini < Spin::Full);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Spin {
    /// No spin.
    #[default]
    None,
    /// One of the two corners that the T points between is empty, or the piece is only stuck.
    Mini,
    /// Both are filled, or the turn took the last of its five kicks.
    Full,
}

impl Spin {
    /// The spin of a piece that locks right after a turn.
    pub(crate) fn after_turn(rules: Rules, columns: &Columns, pose: Pose, is_starred: bool) -> Self {
        match if pose.piece == Piece::T {
            Self::by_corners(rules, columns, pose, is_starred)
        } else {
            Self::None
        } {
            Self::None if rules.table().has_stuck_spins && is_stuck(columns, pose) => Self::Mini,
            spin => spin,
        }
    }

    fn by_corners(rules: Rules, columns: &Columns, pose: Pose, is_starred: bool) -> Self {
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
        let Some(spawn) = rules.after_clear(true).spawn(columns, placement.piece) else { return Self::None };
        // Only a turn can bring a piece to where it is stuck, unless it appears there.
        if placement.piece != Piece::T && spawn.placement() != Some(placement) {
            return Self::Mini;
        }
        (rules.table().turns_into)(columns, placement, Start::of(columns, spawn)).map_or(Self::None, grade)
    }
}

/// Whether a piece at rest can move neither up nor sideways.
fn is_stuck(columns: &Columns, pose: Pose) -> bool {
    let (shape, x, y) = (pose.shape(), pose.x as usize, pose.y as u32);
    let is_covered = shape.cells.iter().any(|&[across, up]| {
        columns.0[x + usize::from(across)].unbounded_shl(y + u32::from(up) + 1) >> 31 == 1
    });
    is_covered
        && y <= 28
        && (x == 0 || columns.collides(shape, x - 1, y))
        && (x + usize::from(shape.width) == WIDTH || columns.collides(shape, x + 1, y))
}
