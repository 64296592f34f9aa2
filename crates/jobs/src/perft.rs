//! Counts the leaves of the move tree, to check and time the guideline move generator.
//!
//! Pieces spawn in row 19 only, nothing locks out, and there is no hold. Every board is generated, with no
//! table of repeats. The last ply's boards go through the generator sixteen at a time.

use quadrop_base::error::{Result, ensure};
use quadrop_game::table::Guideline;
use quadrop_game::{Columns, Piece, Pose, Reachable, Rules, Start, WIDTH, resting_places};
use quadrop_run::Control;
use quadrop_simd::*;
use rayon::prelude::*;

/// Each piece multiplies the time by up to forty, and eight take minutes.
const MAX_PIECES: usize = 8;

fn placements(board: &Columns, piece: Piece) -> Reachable {
    Reachable::new(Rules::GUIDELINE, board, Pose::spawn(Rules::GUIDELINE, piece, 19), 29)
}

fn children(board: Columns, piece: Piece) -> impl Iterator<Item = Columns> {
    placements(&board, piece).map(move |placement| {
        let mut child = board;
        child.place(placement);
        child
    })
}

/// Counts the ways to place up to 8 pieces on an empty board under guideline rules, to check a move generator against.
/// There is no hold, no half turn and no lock-out, and placements on the same cells count once. `None` if a stop was
/// requested.
///
/// ```
/// use quadrop::{Backend, Control, Piece, perft};
///
/// assert_eq!(perft(&[Piece::I, Piece::O], Backend::default(), &Control::new())?, Some(153));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub fn perft(queue: &[Piece], backend: Backend, control: &Control) -> Result<Option<u64>> {
    control.refuse_cluster()?;
    ensure!(
        (1..=MAX_PIECES).contains(&queue.len()),
        "perft takes from 1 to {MAX_PIECES} pieces, not {}",
        queue.len()
    );
    let (&last, inner) = queue.split_last().expect("the queue is not empty");
    let (first, middle) = inner.split_at(inner.len().min(3));
    let expand =
        |boards: Vec<Columns>, &piece| boards.into_iter().flat_map(|board| children(board, piece)).collect();
    let count = |board| {
        let mut counter =
            Counter { backend, last, columns: Aligned([[0; LANES]; WIDTH]), filled: 0, leaves: 0 };
        if !control.is_stopped() {
            counter.descend(board, middle);
            counter.flush();
        }
        counter.leaves
    };
    let boards = first.iter().fold(vec![Columns::default()], expand);
    let leaves = control.install(|| Ok(boards.into_par_iter().map(count).sum()))?;
    Ok((!control.is_stopped()).then_some(leaves))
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
            self.leaves += placements(&board, self.last).count() as u64;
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
