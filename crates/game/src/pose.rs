//! A piece in flight, in any of four orientations.

use super::kicks::{Kick, WAYS};
use super::{Board, Piece, Placement, Rules, Shape, WIDTH};

/// A piece in flight. `x` and `y` are the lower left corner of its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pose {
    pub piece: Piece,
    /// Quarter turns clockwise, from 0 to 3.
    pub orientation: usize,
    pub x: i32,
    pub y: i32,
}

impl Pose {
    /// A piece as it appears, with its lowest cells in row `y`.
    #[inline(always)]
    pub fn spawn(rules: Rules, piece: Piece, y: i32) -> Self {
        Self { piece, orientation: 0, x: rules.table().spawn_columns[piece as usize] as i32, y }
    }

    /// The pose whose centre of rotation is at `x`, `y`. Fumen and the Tetris Bot Protocol name pieces so.
    pub fn from_centre(piece: Piece, orientation: usize, [x, y]: [i32; 2]) -> Self {
        let pose = Self { piece, orientation, x: 0, y: 0 };
        Self { x: x - pose.centre()[0], y: y - pose.centre()[1], ..pose }
    }

    /// The cell that stays put when the piece's cells are turned about it.
    pub fn centre(self) -> [i32; 2] {
        let north = &self.piece.shapes()[0];
        let (mut centre, mut size) =
            ([i32::from(self.piece != Piece::O), 0], [north.width, north.height].map(i32::from));
        for _ in 0..self.orientation {
            (centre, size) = ([centre[1], size[0] - 1 - centre[0]], [size[1], size[0]]);
        }
        [self.x + centre[0], self.y + centre[1]]
    }

    fn rotation(self) -> usize {
        self.orientation % self.piece.shapes().len()
    }

    pub(crate) fn shape(self) -> &'static Shape {
        &self.piece.shapes()[self.rotation()]
    }

    /// The same cells as a placement, if they lie between the walls and above the floor.
    pub fn placement(self) -> Option<Placement> {
        Placement::checked(
            self.piece,
            self.rotation() as u8,
            self.x.try_into().ok()?,
            self.y.try_into().ok()?,
        )
    }

    pub fn fits(self, board: &Board) -> bool {
        let is_inside = self.x >= 0 && self.y >= 0 && self.x + i32::from(self.shape().width) <= WIDTH as i32;
        is_inside
            && (self.y as usize..)
                .zip(self.shape().rows)
                .all(|(y, cells)| board.row(y) & cells << self.x == 0)
    }

    pub(crate) fn shifted(self, board: &Board, [right, up]: [i32; 2]) -> Option<Self> {
        Some(Self { x: self.x + right, y: self.y + up, ..self }).filter(|pose| pose.fits(board))
    }

    /// The pose after a turn of one of the [`WAYS`], and whether its kick has a star.
    pub(crate) fn turned(self, rules: Rules, board: &Board, way: usize) -> Option<(Self, bool)> {
        let turned = Self { orientation: (self.orientation + WAYS[way]) % 4, ..self };
        let kicks = match self.piece {
            Piece::O => Default::default(),
            piece => rules.table().kicks[usize::from(piece == Piece::I)][self.orientation][way],
        };
        // Some kicks climb a wall for ever. The move generators know of 32 rows.
        let kicked = |kick: &Kick| Some((turned.shifted(board, [kick.right, kick.up])?, kick.is_starred));
        kicks.iter().find_map(kicked).filter(|(pose, _)| pose.y < 32)
    }

    pub fn dropped(self, board: &Board) -> Self {
        std::iter::successors(Some(self), |pose| pose.shifted(board, [0, -1])).last().unwrap_or(self)
    }
}

impl From<Placement> for Pose {
    fn from(placement: Placement) -> Self {
        Self {
            piece: placement.piece,
            orientation: placement.rotation(),
            x: placement.x.into(),
            y: placement.y.into(),
        }
    }
}
