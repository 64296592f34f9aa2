//! The key presses that make a move.

use std::collections::{HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Board, Piece, Placement, Pose};

/// A key press.
///
/// ```
/// use quadrop::{Board, Key, Piece, Rules};
///
/// let (rules, board) = (Rules::GUIDELINE, Board::default());
/// let placement = rules.placements(&board, Piece::O).find(|placement| placement.x() == 2).unwrap();
/// assert_eq!(rules.keys(&board, placement), Some(vec![Key::Left, Key::Left, Key::Drop]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Key {
    /// Swap the piece with the held one.
    Hold,
    /// A quarter turn clockwise.
    Cw,
    /// A quarter turn counterclockwise.
    Ccw,
    /// One column to the left.
    Left,
    /// One column to the right.
    Right,
    /// One row down.
    Down,
    /// Straight down, and lock.
    Drop,
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Whether a move is a T-spin, by the three-corner rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Spin {
    None,
    Mini,
    Full,
}

/// A way to make a move.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub keys: Vec<Key>,
    /// Where the piece locks.
    pub pose: Pose,
    pub spin: Spin,
}

impl Route {
    /// Starts with a hold, unless the piece that is moved is the current one.
    pub(crate) fn with_current(mut self, current: Piece) -> Self {
        if self.pose.piece != current {
            self.keys.insert(0, Key::Hold);
        }
        self
    }

    /// Turns, shifts and a drop, for rules that check no path.
    pub(super) fn straight(placement: Placement) -> Self {
        let shift = placement.box_column() - Pose::spawn(placement.piece, 0).x;
        let mut keys = vec![Key::Cw; placement.rotation()];
        keys.extend((0..shift.abs()).map(|_| if shift < 0 { Key::Left } else { Key::Right }));
        keys.push(Key::Drop);
        Self { keys, pose: placement.into(), spin: Spin::None }
    }

    /// The fewest keys from `start`, with no soft drop if there is a way without. Turns come before shifts.
    pub(super) fn shortest(board: &Board, start: Pose, placement: Placement) -> Option<Self> {
        const STEERING: [Key; 5] = [Key::Cw, Key::Ccw, Key::Left, Key::Right, Key::Down];
        Self::search(board, start, placement, &STEERING[..4])
            .or_else(|| Self::search(board, start, placement, &STEERING))
    }

    fn search(board: &Board, start: Pose, placement: Placement, allowed: &[Key]) -> Option<Self> {
        let (mut seen, mut waiting) = (HashSet::from([start]), VecDeque::from([(start, Vec::new(), None)]));
        while let Some((pose, mut keys, kick)) = waiting.pop_front() {
            let is_above = pose.x == i32::from(placement.x) && pose.y >= i32::from(placement.y);
            if is_above && pose.dropped(board).placement() == Some(placement) {
                keys.push(Key::Drop);
                let spin = kick
                    .filter(|_| pose.y == i32::from(placement.y))
                    .map_or(Spin::None, |kick| spin(board, pose, kick));
                return Some(Self { keys, pose: pose.dropped(board), spin });
            }
            for &key in allowed {
                if let Some((next, kick)) = pose.after(board, key).filter(|next| seen.insert(next.0)) {
                    waiting.push_back((next, [&keys[..], &[key]].concat(), kick));
                }
            }
        }
        None
    }
}

impl Pose {
    /// The pose after a key, and the kick if it was a turn. `None` if the key does nothing.
    pub(crate) fn after(self, board: &Board, key: Key) -> Option<(Self, Option<usize>)> {
        let shift = match key {
            Key::Cw | Key::Ccw => {
                return self.turned(board, key == Key::Cw).map(|(pose, kick)| (pose, Some(kick)));
            }
            Key::Left => [-1, 0],
            Key::Right => [1, 0],
            Key::Down => [0, -1],
            Key::Hold | Key::Drop => return None,
        };
        Some((self.shifted(board, shift)?, None))
    }
}

/// The spin of a piece that locks right after a turn.
fn spin(board: &Board, pose: Pose, kick: usize) -> Spin {
    let [x, y] = pose.centre();
    // Clockwise, starting with the two that a T pointing north faces.
    let corners = [[-1, 1], [1, 1], [1, -1], [-1, -1]].map(|[right, up]| {
        let (x, y) = (x + right, y + up);
        !(0..10).contains(&x) || y < 0 || board.is_filled(x as usize, y as usize)
    });
    let faces_two = corners[pose.orientation] && corners[(pose.orientation + 1) % 4];
    match corners.iter().filter(|&&filled| filled).count() {
        3.. if pose.piece == Piece::T => {
            if faces_two || kick == 4 {
                Spin::Full
            } else {
                Spin::Mini
            }
        }
        _ => Spin::None,
    }
}
