//! A block of queues at once, as a set of bits that goes down the tree of moves.
//!
//! With hold, a queue can play some pieces in an order if, for each `n`, the first `n` of them are among its first
//! `n + 1`. So a move keeps the queues that have enough of its piece by then, which is one `&` with a table.

use std::collections::BTreeMap;
use std::ops::{BitAnd, BitOr, Sub};

use quadrop_game::notation::pattern::Queue;
use quadrop_game::{Piece, Placement};

use crate::counts::Counts;
use crate::field::{Field, Word};
use crate::graph::{Graph, Node};
use crate::limits::{Budget, GaveUp, Memo};
use crate::single;
use crate::solver::Task;
use crate::tiles::Tiles;

/// The most queues that are searched at once.
pub const BLOCK: usize = 1024;
/// In a clear of more pieces, one bad first move costs a block more than its queues gain by sharing.
const MOST_SHARED: u32 = 10;

#[derive(Clone, Copy, Default)]
struct Set([u64; BLOCK / 64]);

impl Set {
    fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $words:expr) => {
        impl $name for Set {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|i| $words(self.0[i], other.0[i])))
            }
        }
    };
}

operator!(BitAnd, bitand, u64::bitand);
operator!(BitOr, bitor, u64::bitor);
operator!(Sub, sub, |own: u64, other: u64| own & !other);

/// A solution, and who can play it.
#[derive(Clone, Debug)]
pub struct Found {
    /// One order of its moves.
    pub moves: Vec<Placement>,
    /// A queue that can play them in that order.
    pub queue: Queue,
    /// How many of the queues can play them in some order.
    pub covers: u64,
}

/// What became of a block of queues.
#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// Those with no solution, in order.
    pub failures: Vec<Queue>,
    /// The solutions, if they were asked for. It stops at one more than the most that were.
    pub solutions: BTreeMap<Tiles, Found>,
}

struct Search<'a, 'b, W> {
    graph: &'a mut Graph<W>,
    budget: &'a mut Budget<'b>,
    queues: &'a [Queue],
    /// The pieces that the first node has left.
    supply: Counts,
    /// The queues that can play a piece: by the moves so far, and then by how many of those were that piece.
    offers: Vec<Vec<[Set; 7]>>,
    /// The queues that are still of interest.
    open: Set,
    failed: Memo<Node<W>, Set>,
    path: Vec<Placement>,
    /// None if one solution for each queue is enough.
    most_solutions: Option<usize>,
    /// The queues whose solutions through these tiles are all listed.
    listed: Memo<Tiles, Set>,
    solutions: BTreeMap<Tiles, (Found, Set)>,
}

pub(crate) fn cover<W: Word>(
    graph: &mut Graph<W>,
    task: &Task,
    queues: &[Queue],
    most_solutions: Option<usize>,
    budget: &mut Budget,
) -> Result<Cover, GaveUp> {
    if task.pieces > MOST_SHARED && most_solutions.is_none() {
        let mut cover = Cover::default();
        for &queue in queues {
            cover.failures.extend(single::solve(graph, task, queue, budget)?.is_none().then_some(queue));
        }
        return Ok(cover);
    }
    let mut open = Set::default();
    (0..queues.len()).for_each(|index| open.insert(index));
    let supply = Counts::most(queues.iter().map(|&queue| task.usable(queue)));
    let (offers, failed, listed) = (offers(task, queues, open), Memo::default(), Memo::default());
    let (path, solutions) = (Vec::new(), BTreeMap::new());
    let mut search = Search {
        graph,
        budget,
        queues,
        supply,
        offers,
        open,
        failed,
        path,
        most_solutions,
        listed,
        solutions,
    };
    let root = Node { field: Field::of(task.board, task.lines), left: supply };
    let solved = match most_solutions {
        None => search.solved::<false>(root, open, &Tiles::NONE),
        Some(_) => search.solved::<true>(root, open, &Tiles::NONE),
    }?;
    let counted = |(tiles, (found, set)): (Tiles, (Found, Set))| {
        (tiles, Found { covers: set.0.iter().map(|word| u64::from(word.count_ones())).sum(), ..found })
    };
    Ok(Cover {
        failures: (0..queues.len())
            .filter(|&index| !solved.contains(index))
            .map(|index| queues[index])
            .collect(),
        solutions: search.solutions.into_iter().map(counted).collect(),
    })
}

fn offers(task: &Task, queues: &[Queue], all: Set) -> Vec<Vec<[Set; 7]>> {
    // The queues that have had more than 0, 1, 2... of each piece.
    let mut more_than = vec![[Set::default(); 7]; task.pieces as usize + 1];
    let deal = |place: usize| {
        let mut here = [Set::default(); 7];
        for (index, &queue) in queues.iter().enumerate() {
            task.usable(queue).get(place).into_iter().for_each(|piece| here[piece as usize].insert(index));
        }
        for piece in 0..7 {
            more_than.iter_mut().fold(all, |fewer, sets| {
                let before = sets[piece];
                sets[piece] = before | fewer & here[piece];
                before
            });
        }
        more_than[..=place].to_vec()
    };
    let dealt: Vec<_> = (0..task.pieces as usize + usize::from(task.has_hold)).map(deal).collect();
    dealt[usize::from(task.has_hold)..].to_vec()
}

impl<W: Word> Search<'_, '_, W> {
    /// Those of the queues that have come to a node that can finish from it. Only if `ALL` solutions are listed does it
    /// keep track of the `tiles` so far.
    fn solved<const ALL: bool>(
        &mut self,
        node: Node<W>,
        mut queues: Set,
        tiles: &Tiles,
    ) -> Result<Set, GaveUp> {
        self.budget.spend()?;
        let (depth, mut solved) = (self.path.len(), Set::default());
        if depth == self.offers.len() {
            if ALL {
                self.list(tiles, queues)
            } else {
                self.open = self.open - queues
            }
            return Ok(queues);
        }
        if let Some(&failed) = self.failed.get(&node) {
            queues = queues - failed;
        }
        if ALL && let Some(&listed) = self.listed.get(tiles) {
            (solved, queues) = (queues & listed, queues - listed);
        }
        if queues.is_empty() {
            return Ok(solved);
        }
        for piece in [Piece::O, Piece::S, Piece::Z, Piece::I, Piece::J, Piece::L, Piece::T] {
            let played = self.supply.get(piece) - node.left.get(piece);
            let mut able = queues & self.offers[depth][played as usize][piece as usize] & self.open;
            if able.is_empty() {
                continue;
            }
            let children =
                self.graph.push_children(node, piece, (self.offers.len() - depth) as u32, self.budget)?;
            for index in children.clone() {
                let child = self.graph.stack[index];
                self.path.push(child.placement);
                let open = || Field(node.field.0 ^ self.graph.moves.cells(child.placement)).open_rows();
                let tiles = if ALL { &tiles.with(child.placement, open()) } else { tiles };
                solved = solved | self.solved::<ALL>(node.after(child), able, tiles)?;
                self.path.pop();
                able = able & self.open;
                if able.is_empty() {
                    break;
                }
            }
            self.graph.stack.truncate(children.start);
        }
        let failed = self.failed.entry(node);
        *failed = *failed | (queues - solved);
        if ALL && !solved.is_empty() {
            let listed = self.listed.entry(*tiles);
            *listed = *listed | solved;
        }
        Ok(solved)
    }

    fn list(&mut self, tiles: &Tiles, queues: Set) {
        let (_, set) = self.solutions.entry(*tiles).or_insert_with(|| {
            let first = (0..BLOCK).find(|&index| queues.contains(index)).expect("a queue has come here");
            (Found { moves: self.path.clone(), queue: self.queues[first], covers: 0 }, queues)
        });
        *set = *set | queues;
        if Some(self.solutions.len()) > self.most_solutions {
            self.open = Set::default();
        }
    }
}
