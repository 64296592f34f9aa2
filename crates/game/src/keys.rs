//! The key presses that make a move.

use std::collections::{HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::kicks::HALF;
use super::{Board, Columns, Piece, Placement, Pose, Rules, Spin, Streak};

/// A key press.
///
/// ```
/// use quadrop::game::Key;
/// use quadrop::{Board, Piece, Rules};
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
    /// A half turn, under rules that have one.
    #[serde(rename = "180")]
    Half,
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

/// A way to make a move.
#[derive(Clone, Debug)]
pub struct Route {
    pub keys: Vec<Key>,
    /// Where the piece locks.
    pub pose: Pose,
    pub spin: Spin,
}

impl Route {
    /// Starts with a hold, unless the piece that is moved is the current one.
    pub fn with_current(mut self, current: Piece) -> Self {
        if self.pose.piece != current {
            self.keys.insert(0, Key::Hold);
        }
        self
    }

    /// Turns, shifts and a drop, for rules that check no path.
    pub(crate) fn straight(rules: Rules, placement: Placement) -> Self {
        let shift = placement.box_column() - Pose::spawn(rules, placement.piece, 0).x;
        let mut keys = vec![Key::Cw; placement.rotation()];
        keys.extend((0..shift.abs()).map(|_| if shift < 0 { Key::Left } else { Key::Right }));
        keys.push(Key::Drop);
        Self { keys, pose: placement.into(), spin: Spin::None }
    }

    /// The fewest keys from `start` that make the move with the spin that it is credited with, and with no soft drop if
    /// there is a way without. Turns come before shifts.
    pub(crate) fn shortest(rules: Rules, board: &Board, start: Pose, placement: Placement) -> Option<Self> {
        const STEERING: [Key; 6] = [Key::Cw, Key::Ccw, Key::Half, Key::Left, Key::Right, Key::Down];
        let least = Streak::default().lock(rules, &Columns::of(board), placement).spin;
        let search = |allowed| Self::search(rules, board, start, placement, least, allowed);
        search(&STEERING[..5]).or_else(|| search(&STEERING))
    }

    fn search(
        rules: Rules,
        board: &Board,
        start: Pose,
        placement: Placement,
        least: Spin,
        allowed: &[Key],
    ) -> Option<Self> {
        let columns = Columns::of(board);
        // A pose that was passed on the way down must be met again if a turn into it makes the spin.
        let visit = |(pose, kick): (Pose, Option<bool>)| (pose, kick.filter(|_| least > Spin::None));
        let mut seen = HashSet::from([(start, None)]);
        let mut waiting = VecDeque::from([(start, Vec::new(), None)]);
        while let Some((pose, mut keys, kick)) = waiting.pop_front() {
            let is_above = pose.x == i32::from(placement.x) && pose.y >= i32::from(placement.y);
            if is_above && pose.dropped(board).placement() == Some(placement) {
                let spin = kick
                    .filter(|_| pose.y == i32::from(placement.y))
                    .map_or(Spin::None, |is_starred| Spin::after_turn(rules, &columns, pose, is_starred));
                if spin >= least {
                    keys.push(Key::Drop);
                    return Some(Self { keys, pose: pose.dropped(board), spin });
                }
            }
            for &key in allowed {
                if let Some((next, kick)) =
                    pose.after(rules, board, key).filter(|&next| seen.insert(visit(next)))
                {
                    waiting.push_back((next, [&keys[..], &[key]].concat(), kick));
                }
            }
        }
        None
    }
}

impl Pose {
    /// The pose after a key, and if it was a turn, whether its kick has a star. `None` if the key does nothing.
    pub fn after(self, rules: Rules, board: &Board, key: Key) -> Option<(Self, Option<bool>)> {
        let turned = |way| self.turned(rules, board, way).map(|(pose, kick)| (pose, Some(kick)));
        let shift = match key {
            Key::Cw => return turned(0),
            Key::Ccw => return turned(1),
            Key::Half if rules.table().has_half_turns => return turned(HALF),
            Key::Left => [-1, 0],
            Key::Right => [1, 0],
            Key::Down => [0, -1],
            Key::Half | Key::Hold | Key::Drop => return None,
        };
        Some((self.shifted(board, shift)?, None))
    }
}
