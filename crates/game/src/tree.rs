//! The move tree that perft counts. The last ply's boards go through the generator sixteen at a time.

use quadrop_simd::*;

use crate::table::Guideline;
use crate::{Columns, Piece, Pose, Reachable, Rules, Start, WIDTH, resting_places};

/// The moves of a piece that spawns in row 19, with no lock-out.
#[inline(always)]
pub fn moves(board: &Columns, piece: Piece) -> Reachable {
    Reachable::new(Rules::GUIDELINE, board, Pose::spawn(Rules::GUIDELINE, piece, 19), 29)
}

/// The board after each move.
pub fn children(board: Columns, piece: Piece) -> impl Iterator<Item = Columns> {
    moves(&board, piece).map(move |placement| {
        let mut child = board;
        child.place(placement);
        child
    })
}

/// The leaves under a board, after the `middle` pieces and the `last`.
pub fn leaves(board: Columns, middle: &[Piece], last: Piece, backend: Backend) -> u64 {
    let mut counter = Counter { backend, last, columns: Aligned([[0; LANES]; WIDTH]), filled: 0, leaves: 0 };
    counter.descend(board, middle);
    counter.flush();
    counter.leaves
}

struct Counter {
    backend: Backend,
    last: Piece,
    /// Boards that wait for the last piece, one in each lane.
    columns: Aligned<[[u16; LANES]; WIDTH]>,
    filled: usize,
    leaves: u64,
}

impl Counter {
    fn descend(&mut self, board: Columns, queue: &[Piece]) {
        match queue {
            [] => self.add(board),
            &[piece] => children(board, piece).for_each(|child| self.add(child)),
            [piece, rest @ ..] => children(board, *piece).for_each(|child| self.descend(child, rest)),
        }
    }

    #[inline(always)]
    fn add(&mut self, board: Columns) {
        if board.top() > 12 {
            self.leaves += moves(&board, self.last).count() as u64;
            return;
        }
        for x in 0..WIDTH {
            self.columns.0[x][self.filled % LANES] = (board.0[x] >> 16) as u16;
        }
        self.filled += 1;
        if self.filled == LANES {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let counts = with_simd!(self.backend, simd => {
            let mut columns = [Narrow::zero(simd); WIDTH];
            for x in 0..WIDTH {
                columns[x] = Narrow::load_array_ref(simd, &self.columns.0[x]);
            }
            let mut counts = Words::splat(simd, 0);
            for places in resting_places::<Guideline, _>(&columns, self.last, Start::Sky) {
                counts += Narrow::count_all(places);
            }
            counts.to_array()
        });
        self.leaves +=
            counts[..std::mem::take(&mut self.filled)].iter().map(|&count| count as u64).sum::<u64>();
    }
}
