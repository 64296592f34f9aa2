//! One queue, depth first, in passes that widen.
//!
//! A bad first move would take long to refute, and most queues have many solutions. So a pass has only some *slack* to
//! spend along a path: the best-looking move costs nothing, the second 1, and so on. The slack doubles until a pass
//! finds a solution or has left nothing out. This is Harvey and Ginsberg's limited discrepancy search.

use quadrop_game::notation::pattern::Queue;
use quadrop_game::{Piece, Placement};

use crate::counts::Counts;
use crate::field::{Field, Word};
use crate::graph::{Graph, Node};
use crate::limits::{Budget, GaveUp};
use crate::solver::Task;

/// So many last pieces try every move, at no cost in slack.
const ENDGAME: u32 = 4;
/// The slack of a node under which nothing was left out.
const CERTAIN: u32 = u32::MAX;

struct Search<'a, 'b, W> {
    graph: &'a mut Graph<W>,
    budget: &'a mut Budget<'b>,
    queue: Queue,
    task: &'a Task<'a>,
    /// The moves of the solution, from the last to the first.
    moves: Vec<Placement>,
    /// How often this pass has left moves out.
    cuts: u64,
    /// Fields that need more pieces than this nearly always have a tiling, so only later passes look for one.
    most_tiled: u32,
}

pub(crate) fn solve<W: Word>(
    graph: &mut Graph<W>,
    task: &Task,
    queue: Queue,
    budget: &mut Budget,
) -> Result<Option<Vec<Placement>>, GaveUp> {
    // What an earlier question left would change the count of nodes.
    graph.tiler.known.clear();
    graph.failed.clear();
    graph.stack.clear();
    let queue = task.usable(queue);
    let root = Node { field: Field::of(task.board, task.lines), left: Counts::of(queue) };
    let mut search =
        Search { graph, budget, queue, task, moves: Vec::new(), cuts: 0, most_tiled: ENDGAME + 1 };
    let mut slack = 1;
    loop {
        search.cuts = 0;
        if search.clears(root, queue.get(0), task.pieces, slack)? {
            search.moves.reverse();
            return Ok(Some(search.moves));
        } else if search.cuts == 0 {
            return Ok(None);
        }
        slack = 2 * slack + 1;
        if slack > 3 {
            search.most_tiled = task.pieces;
        }
    }
}

impl<W: Word> Search<'_, '_, W> {
    /// `first` is the earliest piece that is not yet played. It or the next of the queue can be.
    fn clears(
        &mut self,
        node: Node<W>,
        first: Option<Piece>,
        needed: u32,
        slack: u32,
    ) -> Result<bool, GaveUp> {
        if needed == 0 {
            return Ok(true);
        }
        self.budget.spend()?;
        let is_worth_keeping = needed >= 3;
        if is_worth_keeping
            && let Some(&tried) = self.graph.failed.get(&node)
            && tried >= slack
        {
            self.cuts += u64::from(tried != CERTAIN);
            return Ok(false);
        }
        if needed <= self.most_tiled
            && !self.graph.tiler.can_fill(node.field, node.left, needed, self.budget)?
        {
            return Ok(false);
        }
        let next = self.queue.get((self.task.pieces - needed) as usize + 1);
        let other = next.filter(|_| self.task.has_hold && next != first);
        let children = self.graph.push_moves(node.field, first.into_iter().chain(other));
        let cuts = self.cuts;
        for index in children.clone() {
            let child = self.graph.stack[index];
            let cost = if needed <= ENDGAME { 0 } else { (index - children.start) as u32 };
            if cost > slack {
                self.cuts += 1;
                break;
            }
            let first = if Some(child.placement.piece) == first { next } else { first };
            if self.clears(node.after(child), first, needed - 1, slack - cost)? {
                self.moves.push(child.placement);
                return Ok(true);
            }
        }
        self.graph.stack.truncate(children.start);
        if is_worth_keeping {
            *self.graph.failed.entry(node) = if self.cuts == cuts { CERTAIN } else { slack };
        }
        Ok(false)
    }
}
