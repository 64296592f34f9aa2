//! Perfect clears, found by trying every move of every piece that the hold allows. Nothing is pruned.

use std::collections::{BTreeMap, BTreeSet};

use super::grid::Cell;
use super::{Grid, Move, Piece, Rules, moves_with_hold};

/// Each piece of a solution with its cells, in the rows of the first board.
pub type Tiling = BTreeSet<(Piece, [Cell; 4])>;

/// A board on the way to a perfect clear.
#[derive(Clone)]
pub struct Clearing {
    rules: Rules,
    grid: Grid,
    held: Option<Piece>,
    /// The rows of the first board that must still be cleared.
    rows: Vec<i32>,
    /// The place of the current piece in the queue.
    current: usize,
    moves: usize,
    tiling: Tiling,
}

/// Remembers each board's legal moves, since finding them takes nearly all the time.
#[derive(Default)]
pub struct PerfectSolver(BTreeMap<(Vec<u16>, Piece), Vec<Move>>);

impl Clearing {
    /// The stack must not be higher than `lines`.
    pub fn new(rules: Rules, masks: &[u16], held: Option<Piece>, lines: usize) -> Self {
        let (grid, rows) = (Grid::from_masks(masks, lines + 24), (0..lines as i32).collect());
        Self { rules, grid, held, rows, current: 0, moves: 0, tiling: Tiling::new() }
    }

    /// Each piece that can be played from the known ones, with what is then held and how many the queue gives up.
    fn choices(&self, known: &[Piece]) -> Vec<(Piece, Option<Piece>, usize)> {
        let [current, next] = [self.current, self.current + 1].map(|place| known.get(place).copied());
        let swap = match self.held {
            Some(held) => Some((held, current, 1)),
            None => next.map(|next| (next, current, 2)),
        };
        current
            .map(|current| (current, self.held, 1))
            .into_iter()
            .chain(swap.filter(|_| self.rules.has_hold))
            .collect()
    }
}

impl PerfectSolver {
    /// Each move that stays in the rows to be cleared, and where it leads. One solver serves one rule set.
    fn children(&mut self, parent: &Clearing, known: &[Piece]) -> Vec<((Piece, [Cell; 4]), Clearing)> {
        let mut children = Vec::new();
        for (piece, held, taken) in parent.choices(known) {
            let legal = || moves_with_hold(parent.rules, &parent.grid, piece, None);
            for step in &*self.0.entry((parent.grid.masks(), piece)).or_insert_with(legal) {
                if step.cells.iter().all(|&[_, y]| y < parent.rows.len() as i32) {
                    let (grid, current, moves) =
                        (step.after.clone(), parent.current + taken, parent.moves + 1);
                    let mut child = Clearing { grid, held, current, moves, ..parent.clone() };
                    child.tiling.insert((piece, step.cells.map(|[x, y]| [x, parent.rows[y as usize]])));
                    child.rows.retain(|row| step.full_rows.iter().all(|&y| parent.rows[y as usize] != *row));
                    children.push(((piece, step.cells), child));
                }
            }
        }
        children
    }

    /// Every solution of a queue. Unless it `empties_hold`, each move needs a current piece.
    pub fn solutions(&mut self, start: &Clearing, queue: &[Piece], empties_hold: bool) -> BTreeSet<Tiling> {
        if start.rows.is_empty() {
            return [start.tiling.clone()].into();
        } else if !empties_hold && start.current >= queue.len() {
            return BTreeSet::new();
        }
        let children = self.children(start, queue);
        children.iter().flat_map(|(_, child)| self.solutions(child, queue, empties_hold)).collect()
    }

    /// For each move, how many of the queues the best play then solves, if `seen` pieces are in sight at first and one
    /// more after each move. The queues agree on all that is in sight.
    pub fn chances(
        &mut self,
        start: &Clearing,
        queues: &[Vec<Piece>],
        seen: usize,
    ) -> BTreeMap<(Piece, [Cell; 4]), usize> {
        let sight = |queue: &[Piece], moves: usize| queue[..queue.len().min(seen + moves)].to_vec();
        let mut chances = BTreeMap::new();
        for (step, child) in self.children(start, &sight(&queues[0], start.moves)) {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for queue in queues {
                groups.entry(sight(queue, child.moves)).or_default().push(queue.clone());
            }
            let solved = groups.values().map(|group| match child.rows.is_empty() {
                true => group.len(),
                false => self.chances(&child, group, seen).into_values().max().unwrap_or(0),
            });
            let best = chances.entry(step).or_default();
            *best = solved.sum::<usize>().max(*best);
        }
        chances
    }
}
