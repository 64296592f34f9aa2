//! The questions that can be asked, and the heights at which they are tried.

use std::fmt;

use quadrop_game::notation::pattern::Queue;
use quadrop_game::{Board, Piece, Placement, Rules, WIDTH};

use crate::cover::{self, BLOCK, Cover};
use crate::field::Word;
use crate::graph::Graph;
use crate::limits::{Budget, GaveUp, Limits};
use crate::{seen, single};

/// The most lines of a perfect clear.
pub const MAX_LINES: usize = 8;
/// The rows above a field in which a piece appears and turns freely.
const SKY: usize = 4;

/// Whether a queue has a perfect clear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// These moves make one. Each is on the board as it then stands, and needs a hold if its piece is not the current one.
    Solved(Vec<Placement>),
    /// It is certain that there is none.
    Impossible,
    /// It reached one of its [`Limits`], or the ceiling is too near for it to tell.
    GaveUp,
}

/// A board that many queues are tried on, at one of its [`heights`].
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub board: Board,
    pub held: Option<Piece>,
    pub lines: usize,
}

/// How many pieces clear a stack in exactly this many lines, if any number can.
#[inline]
fn needed(height: usize, cells: u32, lines: usize) -> Option<usize> {
    let empty = (height.max(1)..=MAX_LINES).contains(&lines).then(|| WIDTH * lines - cells as usize)?;
    empty.is_multiple_of(4).then_some(empty / 4)
}

/// The lines, from the fewest, in which at most so many pieces could clear a board. `lines` allows just one number.
#[inline]
pub fn heights(board: &Board, pieces: usize, lines: Option<usize>) -> impl Iterator<Item = usize> + use<> {
    let rows = board.rows();
    let (height, cells) = (rows.len(), rows.iter().take(MAX_LINES).map(|row| row.count_ones()).sum());
    let most = MAX_LINES.min((cells as usize + 4 * pieces) / WIDTH).min(lines.unwrap_or(MAX_LINES));
    (lines.unwrap_or(height)..most + 1).filter(move |&lines| needed(height, cells, lines).is_some())
}

/// One height of a question.
pub(crate) struct Task<'a> {
    pub board: &'a Board,
    pub held: Option<Piece>,
    pub lines: usize,
    pub pieces: u32,
    pub has_hold: bool,
}

impl<'a> Task<'a> {
    fn new(rules: Rules, board: &'a Board, held: Option<Piece>, lines: usize) -> Self {
        let pieces = needed(board.rows().len(), board.cell_count(), lines)
            .expect("this is one of the board's heights") as u32;
        Self { board, held: held.filter(|_| rules.has_hold()), lines, pieces, has_hold: rules.has_hold() }
    }

    /// The held piece and then the queue, as far as they can be played.
    #[inline(always)]
    pub(crate) fn usable(&self, queue: Queue) -> Queue {
        queue.behind(self.held).start(self.pieces as usize + usize::from(self.has_hold))
    }
}

/// Finds perfect clears under some rules. It makes its tables when it first needs them, and reuses its memory.
///
/// ```
/// use quadrop::perfect::{Answer, Limits, Solver};
/// use quadrop::{Board, Piece, Rules};
///
/// let (mut solver, board) = (Solver::new(Rules::GUIDELINE), "######....\n######....".parse::<Board>()?);
/// let limits = Limits { nodes: 10_000, ..Limits::default() };
/// let answer = solver.solve(&board, &Piece::parse_queue("JSJ")?, None, None, &limits);
/// assert!(matches!(answer, Answer::Solved(moves) if moves.len() == 2));
/// assert_eq!(solver.solve(&board, &Piece::parse_queue("JSL")?, None, None, &limits), Answer::Impossible);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone)]
pub struct Solver {
    rules: Rules,
    low: Option<Box<Graph<u64>>>,
    high: Option<Box<Graph<u128>>>,
    nodes: u64,
}

/// Runs a search in the smallest word that holds its task.
macro_rules! search {
    ($solver:ident, $search:path, $task:ident, $($argument:expr),*) => {
        if $task.lines <= u64::LINES as usize {
            $search(ready(&mut $solver.low, $solver.rules), &$task, $($argument),*)
        } else {
            $search(ready(&mut $solver.high, $solver.rules), &$task, $($argument),*)
        }
    };
}

fn ready<W: Word>(graph: &mut Option<Box<Graph<W>>>, rules: Rules) -> &mut Graph<W> {
    let graph = graph.get_or_insert_with(|| Box::new(Graph::new(rules)));
    graph.stack.clear();
    graph
}

impl Solver {
    /// It honours the rules' kicks, and their lack of hold or of tucks.
    pub fn new(rules: Rules) -> Self {
        Self { rules, low: None, high: None, nodes: 0 }
    }

    /// Looks for a perfect clear of exactly `lines` lines, or else of the fewest that it can, up to 8. The queue starts
    /// with the current piece. If the count of cells rules one out, it answers at once and allocates nothing.
    pub fn solve(
        &mut self,
        board: &Board,
        queue: &[Piece],
        held: Option<Piece>,
        lines: Option<usize>,
        limits: &Limits,
    ) -> Answer {
        let held = held.filter(|_| self.rules.has_hold());
        let known = queue.len() + usize::from(held.is_some());
        let mut budget = Budget::new(limits);
        self.nodes = 0;
        for lines in heights(board, if limits.empties_hold { known } else { queue.len() }, lines) {
            if lines + SKY > self.rules.height() {
                return Answer::GaveUp;
            }
            let mut task = Task::new(self.rules, board, held, lines);
            task.has_hold &= limits.empties_hold || known > task.pieces as usize;
            let found = search!(self, single::solve, task, Queue::of(queue.iter().copied()), &mut budget);
            self.nodes = budget.spent;
            match found {
                Ok(None) => {}
                Ok(Some(moves)) => return Answer::Solved(moves),
                Err(GaveUp) => return Answer::GaveUp,
            }
        }
        Answer::Impossible
    }

    /// The nodes of the last call of [`Self::solve`].
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Solves up to [`BLOCK`] queues at once, and lists their solutions if there is a most that are wanted.
    #[doc(hidden)]
    pub fn cover(
        &mut self,
        setup: &Setup,
        queues: &[Queue],
        most_solutions: Option<usize>,
        limits: &Limits,
    ) -> Result<Cover, GaveUp> {
        assert!(queues.len() <= BLOCK, "a block has at most {BLOCK} queues");
        let task = Task::new(self.rules, &setup.board, setup.held, setup.lines);
        search!(self, cover::cover, task, queues, most_solutions, &mut Budget::new(limits))
    }

    /// How many of some sorted queues the best play solves, and its first move, if only `seen` pieces are in sight and
    /// one more after each move. Those first pieces are the same in all. `only` forces the first move.
    #[doc(hidden)]
    pub fn best_move(
        &mut self,
        setup: &Setup,
        queues: &[Queue],
        seen: usize,
        only: Option<Placement>,
        limits: &Limits,
    ) -> Result<(u64, Option<Placement>), GaveUp> {
        let task = Task::new(self.rules, &setup.board, setup.held, setup.lines);
        search!(self, seen::best_move, task, queues, (seen, only), &mut Budget::new(limits))
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").field("rules", &self.rules).finish_non_exhaustive()
    }
}
