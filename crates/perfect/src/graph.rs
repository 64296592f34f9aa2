//! What the searches share: the moves from a field that may still lead to a perfect clear.

use std::ops::Range;

use quadrop_game::{Piece, Placement, Rules};

use crate::counts::Counts;
use crate::field::{Field, Word};
use crate::limits::{Budget, GaveUp, Memo};
use crate::moves::Moves;
use crate::tiling::Tiler;

/// The most moves that are remembered.
const MOST_KEPT: usize = 1 << 20;
/// What it costs to play each of I, O, T, S, Z, J and L now and not to hold it, in units of roughness.
const WORTH: [u32; 7] = [6, 0, 2, 1, 1, 3, 3];

/// A field, and the most of each piece that may still be played on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node<W> {
    pub field: Field<W>,
    pub left: Counts,
}

#[derive(Clone, Copy)]
pub(crate) struct Child<W> {
    pub field: Field<W>,
    pub placement: Placement,
    /// The lowest is tried first. No two of a field's are equal.
    pub rank: u32,
}

impl<W: Word> Node<W> {
    #[inline(always)]
    pub(crate) fn after(self, child: Child<W>) -> Self {
        Self { field: child.field, left: self.left.without(child.placement.piece) }
    }
}

#[derive(Clone)]
pub(crate) struct Graph<W> {
    pub moves: Moves<W>,
    pub tiler: Tiler<W>,
    /// The children of every node on the path of a search. Each takes its own off again.
    pub stack: Vec<Child<W>>,
    /// Where a node's children by each piece are in `kept`, once they are known.
    places: Memo<Node<W>, [Option<(u32, u8)>; 7]>,
    kept: Vec<Child<W>>,
    /// The slack with which one queue failed at a node.
    pub failed: Memo<Node<W>, u32>,
}

impl<W: Word> Graph<W> {
    pub(crate) fn new(rules: Rules) -> Self {
        let (moves, tiler) = (Moves::new(rules), Tiler::new());
        Self {
            moves,
            tiler,
            stack: Vec::new(),
            places: Memo::default(),
            kept: Vec::new(),
            failed: Memo::default(),
        }
    }

    /// Pushes the moves of some pieces that leave no bad split, the most promising first. Returns where they are.
    #[inline(always)]
    pub(crate) fn push_moves(
        &mut self,
        field: Field<W>,
        pieces: impl IntoIterator<Item = Piece>,
    ) -> Range<usize> {
        let start = self.stack.len();
        for piece in pieces {
            self.moves.for_each(field, piece, |placement, cells| {
                if !Field(field.0 ^ cells).is_split_badly() {
                    let field = field.place(cells);
                    let rank =
                        (field.roughness() + WORTH[piece as usize]) << 10 | (self.stack.len() - start) as u32;
                    self.stack.push(Child { field, placement, rank });
                }
            });
        }
        self.stack[start..].sort_unstable_by_key(|child| child.rank);
        start..self.stack.len()
    }

    /// Pushes only those that leave a field which can be tiled. A pattern asks for them many times, so they are kept.
    #[inline(always)]
    pub(crate) fn push_children(
        &mut self,
        node: Node<W>,
        piece: Piece,
        needed: u32,
        budget: &mut Budget,
    ) -> Result<Range<usize>, GaveUp> {
        let start = self.stack.len();
        if let Some((first, count)) = self.places.get(&node).and_then(|places| places[piece as usize]) {
            self.stack.extend_from_slice(&self.kept[first as usize..][..count.into()]);
            return Ok(start..self.stack.len());
        }
        let mut end = start;
        for index in self.push_moves(node.field, [piece]) {
            let child = self.stack[index];
            if self.tiler.can_fill(child.field, node.left.without(piece), needed - 1, budget)? {
                self.stack[end] = child;
                end += 1;
            }
        }
        self.stack.truncate(end);
        if self.kept.len() + (end - start) > MOST_KEPT {
            self.kept.clear();
            self.places.clear();
        }
        self.places.entry(node)[piece as usize] = Some((self.kept.len() as u32, (end - start) as u8));
        self.kept.extend_from_slice(&self.stack[start..]);
        Ok(start..end)
    }
}
