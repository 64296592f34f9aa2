//! A solution without its order.

use quadrop_game::notation::pattern::Queue;
use quadrop_game::{FULL_ROW, Piece, Placement};

use crate::solver::Setup;

/// Which piece fills which cells of the first board. Two orders with the same tiles are one solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tiles {
    /// Sorted, after a 0 for each piece that may yet come. Each holds the mask of the first board's rows that it is in.
    tiles: [u32; Queue::CAPACITY - 1],
    /// The mask of the first board's rows that are not yet cleared.
    rows: u8,
}

impl Tiles {
    pub(crate) const NONE: Self = Self { tiles: [0; _], rows: u8::MAX };

    /// Those of a solution's moves.
    pub fn of(setup: &Setup, moves: &[Placement]) -> Self {
        let (mut board, mut lines) = (setup.board, setup.lines);
        moves.iter().fold(Self::NONE, |tiles, &placement| {
            let own = |y: usize| {
                placement.shape().rows.get(y.wrapping_sub(placement.y())).map_or(0, |row| row << placement.x)
            };
            let open = (0..lines).filter(|&y| board.row(y) | own(y) != FULL_ROW).map(|y| 1 << y).sum();
            lines -= board.place(placement) as usize;
            tiles.with(placement, open)
        })
    }

    /// Adds a move. `open` has a bit for each row of the board before it that it leaves open.
    pub(crate) fn with(mut self, placement: Placement, open: u64) -> Self {
        let own = pick(self.rows, ((1 << placement.shape().height) - 1) << placement.y);
        self.tiles[0] = u32::from_be_bytes([placement.x, own, placement.piece as u8, placement.rotation]);
        self.tiles.sort_unstable();
        Self { rows: pick(self.rows, open), ..self }
    }

    /// Each cell as `[x, y]`, with the piece that fills it.
    pub fn cells(&self) -> impl Iterator<Item = ([usize; 2], Piece)> {
        self.tiles.iter().filter(|&&tile| tile != 0).flat_map(|tile| {
            let [x, rows, piece, rotation] = tile.to_be_bytes();
            let piece = Piece::ALL[usize::from(piece)];
            let lift = move |[x, y]: [usize; 2]| ([x, pick(rows, 1 << y).ilog2() as usize], piece);
            Placement { piece, rotation, x, y: 0 }.cells().map(lift)
        })
    }
}

/// Those of the bits of `rows` that `chosen` names, counting from the lowest.
fn pick(rows: u8, chosen: u64) -> u8 {
    let bits = (0..8).map(|y| 1 << y).filter(|bit| rows & bit != 0);
    bits.enumerate().filter(|(index, _)| chosen >> index & 1 == 1).map(|(_, bit)| bit).sum()
}
