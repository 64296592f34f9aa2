//! Expectimax over afterstates. Nothing is pruned, so values are exact.

use quadrop_simd::Backend;
use smallvec::SmallVec;

use super::board::Slide;
use super::ntuple::{NTuple, Scratch};
use super::{Board, FourChance, heuristic};

const MEMO_BITS: u32 = 16;

/// What values the leaves. A network predicts the score to come, so with one, merges on the way count too.
pub(crate) type Leaves<'a> = Option<&'a NTuple>;

/// A search's buffers. They serve one model.
#[derive(Debug)]
pub(crate) struct Search {
    backend: Backend,
    /// The chances of a 2 and of a 4.
    odds: [f32; 2],
    /// Afterstates with their depths and values. A hit equals the work that it saves.
    memo: Vec<(Board, u8, f32)>,
    boards: Vec<Board>,
    values: Vec<f32>,
    scratch: Scratch,
}

/// The boards that a new tile can make: a 2 and then a 4 on each empty cell.
fn spawns(after: Board) -> impl Iterator<Item = Board> {
    let cells = std::iter::successors(Some(after.empty_cells()), |cells| Some(cells & cells.wrapping_sub(1)));
    let lowest = cells.take_while(|&cells| cells != 0).map(|cells| cells & cells.wrapping_neg());
    lowest.flat_map(move |cell| [Board(after.0 | cell), Board(after.0 | cell << 1)])
}

/// The mean of the values of [`spawns`].
fn expectation(odds: [f32; 2], values: &[f32]) -> f32 {
    let sum: f32 = values.as_chunks().0.iter().map(|[two, four]| odds[0] * two + odds[1] * four).sum();
    sum / (values.len() / 2) as f32
}

impl Search {
    pub(crate) fn new(backend: Backend, depth: u8, four_chance: FourChance) -> Self {
        let memo = vec![(Board(0), 0, 0.0); if depth > 1 { 1 << MEMO_BITS } else { 0 }];
        Self {
            backend,
            odds: four_chance.odds(),
            memo,
            boards: Vec::new(),
            values: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    /// The value of each legal move, looking past `depth` new tiles.
    pub(crate) fn moves(&mut self, leaves: Leaves, board: Board, depth: u8) -> [Option<f32>; 4] {
        let slides = board.slides();
        if depth > 0 {
            let gain = |slide: Slide| if leaves.is_some() { slide.score as f32 } else { 0.0 };
            return slides
                .map(|slide| slide.map(|slide| gain(slide) + self.chance(leaves, slide.after, depth)));
        }
        self.boards.clear();
        self.values.clear();
        self.add_leaves(board);
        self.value_leaves(leaves);
        let mut values = self.values.iter().copied();
        slides.map(|slide| slide.and_then(|_| values.next()))
    }

    fn chance(&mut self, leaves: Leaves, after: Board, depth: u8) -> f32 {
        let slot =
            ((after.0 ^ u64::from(depth)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - MEMO_BITS)) as usize;
        if let Some(&(_, _, value)) = self.memo.get(slot).filter(|entry| (entry.0, entry.1) == (after, depth))
        {
            return value;
        }
        let value = if depth == 1 {
            self.last_chance(leaves, after)
        } else {
            let odds = self.odds;
            let best = |board| self.moves(leaves, board, depth - 1).into_iter().flatten().reduce(f32::max);
            expectation(
                odds,
                &spawns(after).map(best).map(Option::unwrap_or_default).collect::<SmallVec<[_; 30]>>(),
            )
        };
        if let Some(entry) = self.memo.get_mut(slot) {
            *entry = (after, depth, value);
        }
        value
    }

    /// All the leaves under one afterstate are valued as one batch.
    fn last_chance(&mut self, leaves: Leaves, after: Board) -> f32 {
        self.boards.clear();
        self.values.clear();
        let mut ranges = SmallVec::<[_; 30]>::new();
        spawns(after).for_each(|board| ranges.push(self.add_leaves(board)));
        self.value_leaves(leaves);
        let best = |range| <[f32]>::iter(&self.values[range]).copied().reduce(f32::max).unwrap_or_default();
        expectation(self.odds, &ranges.into_iter().map(best).collect::<SmallVec<[_; 30]>>())
    }

    fn add_leaves(&mut self, board: Board) -> std::ops::Range<usize> {
        let start = self.boards.len();
        for slide in board.all_slides().into_iter().filter(|slide| slide.after != board) {
            self.boards.push(slide.after);
            self.values.push(slide.score as f32);
        }
        start..self.boards.len()
    }

    fn value_leaves(&mut self, leaves: Leaves) {
        match leaves {
            Some(network) => {
                network.add_values(self.backend, &self.boards, &mut self.scratch, &mut self.values)
            }
            None => self
                .values
                .iter_mut()
                .zip(&self.boards)
                .for_each(|(value, &board)| *value = heuristic::value(board)),
        }
    }
}
