//! The best play for one who sees only the start of the queue: an expectimax over a win or a loss.
//!
//! Sorted queues that start alike lie together, so all that a player knows is a range of them. Each is as likely as any
//! other, and a chance is a count of queues.

use std::ops::Range;

use quadrop_game::notation::pattern::Queue;
use quadrop_game::{Piece, Placement};

use crate::counts::Counts;
use crate::field::{Field, Word};
use crate::graph::{Graph, Node};
use crate::limits::{Budget, GaveUp, Memo};
use crate::solver::Task;

/// The queues that are solved, and the move that does it.
type Best = (u64, Option<Placement>);

struct Search<'a, 'b, W> {
    graph: &'a mut Graph<W>,
    budget: &'a mut Budget<'b>,
    task: &'a Task<'a>,
    queues: &'a [Queue],
    seen: usize,
    /// By the node, and the first queue of the range.
    known: Memo<(Node<W>, usize), u64>,
}

pub(crate) fn best_move<W: Word>(
    graph: &mut Graph<W>,
    task: &Task,
    queues: &[Queue],
    (seen, only): (usize, Option<Placement>),
    budget: &mut Budget,
) -> Result<Best, GaveUp> {
    let left = Counts::most(queues.iter().map(|&queue| task.usable(queue)));
    let (root, first) =
        (Node { field: Field::of(task.board, task.lines), left }, task.usable(queues[0]).get(0));
    Search { graph, budget, task, queues, seen, known: Memo::default() }.best(
        root,
        first,
        0,
        0..queues.len(),
        only,
    )
}

impl<W: Word> Search<'_, '_, W> {
    /// `first` is the earliest piece that is not yet played. It or the next of the queue can be, if that is in sight.
    fn best(
        &mut self,
        node: Node<W>,
        first: Option<Piece>,
        depth: usize,
        range: Range<usize>,
        only: Option<Placement>,
    ) -> Result<Best, GaveUp> {
        let sees_next = self.task.has_hold && (self.seen > 1 || self.task.held.is_some());
        let next = self.task.usable(self.queues[range.start]).get(depth + 1).filter(|_| sees_next);
        let (all, start) = (range.len() as u64, self.graph.stack.len());
        for piece in first.into_iter().chain(next.filter(|_| next != first)) {
            self.graph.push_children(node, piece, self.task.pieces - depth as u32, self.budget)?;
        }
        self.graph.stack[start..].sort_unstable_by_key(|child| (child.rank, child.placement.piece));
        let mut best = (0, None);
        for index in start..self.graph.stack.len() {
            let child = self.graph.stack[index];
            if only.is_some_and(|only| only != child.placement) {
                continue;
            }
            let kept = first.filter(|&first| first != child.placement.piece);
            let (mut rest, mut lost) = (range.clone(), 0);
            // Each piece that may come into sight, until the move can no longer be the best.
            while !rest.is_empty() && all - lost > best.0 {
                let (queue, sight) = (self.queues[rest.start], self.seen + depth + 1);
                let alike = self.queues[rest.clone()]
                    .partition_point(|other| other.start(sight) == queue.start(sight));
                let first = kept.or(self.task.usable(queue).get(depth + 1));
                lost += alike as u64
                    - self.solved(node.after(child), first, depth + 1, rest.start..rest.start + alike)?;
                rest.start += alike;
            }
            if all - lost > best.0 {
                best = (all - lost, Some(child.placement));
            }
        }
        self.graph.stack.truncate(start);
        Ok(best)
    }

    fn solved(
        &mut self,
        node: Node<W>,
        first: Option<Piece>,
        depth: usize,
        range: Range<usize>,
    ) -> Result<u64, GaveUp> {
        self.budget.spend()?;
        let key = (node, range.start);
        if depth == self.task.pieces as usize {
            return Ok(range.len() as u64);
        } else if let Some(&solved) = self.known.get(&key) {
            return Ok(solved);
        }
        let (solved, _) = self.best(node, first, depth, range, None)?;
        *self.known.entry(key) = solved;
        Ok(solved)
    }
}
