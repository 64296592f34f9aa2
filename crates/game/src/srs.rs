//! The Super Rotation System: a piece in flight, in any of four orientations.

use super::{Board, Piece, Placement, Shape, WIDTH};

/// The shifts that a turn tries, of the lower left corner of the piece's cells.
pub(crate) type Kicks = [[i32; 2]; 5];

/// By the orientation before the turn, and then clockwise and counterclockwise.
pub(crate) type KickTable = [[Kicks; 2]; 4];

/// T, S, Z, J and L fill the same part of their boxes, so they share a table.
pub(crate) const COMMON_KICKS: KickTable = read_kicks(Piece::T);
pub(crate) const I_KICKS: KickTable = read_kicks(Piece::I);

/// Reads the lines of `tables/kicks.txt` that start with the piece's letter, at compile time.
const fn read_kicks(piece: Piece) -> KickTable {
    const fn orientation(name: u8) -> usize {
        match name {
            b'0' => 0,
            b'R' => 1,
            b'2' => 2,
            _ => 3,
        }
    }
    let (text, mut table, mut at) = (quadrop_tables::KICKS, [[[[0; 2]; 5]; 2]; 4], 1);
    while at < text.len() {
        if text[at - 1] == b'\n' && text[at] == piece.letter() as u8 {
            let (from, to) = (orientation(text[at + 6]), orientation(text[at + 7]));
            let (before, after) = (corner_in_box(piece, from), corner_in_box(piece, to));
            let (kicks, mut found) = (&mut table[from][(to != (from + 1) % 4) as usize], 0);
            at += 8;
            while found < 10 {
                if text[at].is_ascii_digit() {
                    let shift = (text[at] - b'0') as i32 * if text[at - 1] == b'-' { -1 } else { 1 };
                    kicks[found / 2][found % 2] = shift + after[found % 2] - before[found % 2];
                    found += 1;
                }
                at += 1;
            }
        }
        at += 1;
    }
    table
}

/// Where the lower left corner of a piece's cells lies in the box that it turns in.
const fn corner_in_box(piece: Piece, mut turns: usize) -> [i32; 2] {
    let north = &piece.shapes()[0];
    let (side, mut size) = (north.width as i32, [north.width as i32, north.height as i32]);
    let mut corner = [0, side - (north.box_top + north.height) as i32];
    while turns > 0 {
        (corner, size) = ([corner[1], side - corner[0] - size[0]], [size[1], size[0]]);
        turns -= 1;
    }
    corner
}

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
    pub fn spawn(piece: Piece, y: i32) -> Self {
        Self { piece, orientation: 0, x: if piece == Piece::O { 4 } else { 3 }, y }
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

    fn shape(self) -> &'static Shape {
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

    /// The pose after a quarter turn, and which kick it took, counting from 0.
    pub(crate) fn turned(self, board: &Board, clockwise: bool) -> Option<(Self, usize)> {
        let turned = Self { orientation: (self.orientation + if clockwise { 1 } else { 3 }) % 4, ..self };
        let kicks = match self.piece {
            Piece::O => Kicks::default(),
            Piece::I => I_KICKS[self.orientation][usize::from(!clockwise)],
            _ => COMMON_KICKS[self.orientation][usize::from(!clockwise)],
        };
        kicks.into_iter().enumerate().find_map(|(number, kick)| Some((turned.shifted(board, kick)?, number)))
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
