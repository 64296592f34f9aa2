//! A model and a depth of search, put together as a player.

use smallvec::SmallVec;

use super::model::{Model, Weights};
use super::search::Search;
use super::{Board, Direction, Game};
use crate::error::{Result, ensure};
use crate::game::Random;
use crate::simd::Backend;

/// Each level of search takes about ten times as long as the one before.
const MAX_DEPTH: u64 = 4;
const HEURISTIC_DEPTH: u64 = 3;

#[derive(Debug)]
pub(crate) struct Player {
    pub model: Model,
    pub depth: u8,
    backend: Backend,
    search: Search,
}

/// Keeps the values of the legal moves.
pub(super) fn legal_values(board: Board, values: [f32; 4]) -> [Option<f32>; 4] {
    let slides = board.slides();
    std::array::from_fn(|direction| slides[direction].map(|_| values[direction]))
}

/// The first of the best directions, and its value.
pub(super) fn best_of(values: [Option<f32>; 4]) -> Option<(usize, f32)> {
    let legal = values.into_iter().enumerate().filter_map(|(direction, value)| Some((direction, value?)));
    legal.reduce(|best, other| if other.1 > best.1 { other } else { best })
}

pub(super) fn any_legal(board: Board, random: &mut Random) -> Option<usize> {
    let legal: SmallVec<[_; 4]> =
        (0..).zip(board.slides()).filter_map(|(i, slide)| slide.map(|_| i)).collect();
    legal.get(random.below(legal.len())).copied()
}

impl Player {
    /// With no depth given, only the heuristic searches.
    pub(crate) fn new(model: Model, depth: Option<u64>, backend: Backend) -> Result<Self> {
        let depth =
            depth.unwrap_or(if matches!(*model.weights, Weights::Heuristic) { HEURISTIC_DEPTH } else { 0 });
        ensure!(depth <= MAX_DEPTH, "--depth must be from 0 to {MAX_DEPTH}, not {depth}");
        ensure!(
            depth == 0 || matches!(*model.weights, Weights::Heuristic | Weights::NTuple(_)),
            "this model cannot search; --depth is for `heuristic` and n-tuple models"
        );
        Ok(Self { model, depth: depth as u8, backend, search: Search::new(backend, depth as u8) })
    }

    /// The same player with buffers of its own.
    pub(super) fn twin(&self) -> Self {
        Self { model: self.model.clone(), search: Search::new(self.backend, self.depth), ..*self }
    }

    /// The value of each legal move.
    pub(crate) fn values(&mut self, board: Board) -> [Option<f32>; 4] {
        match &*self.model.weights {
            Weights::Random => legal_values(board, [0.0; 4]),
            Weights::Dqn(network) => legal_values(board, network.values(self.backend, board)),
            Weights::Heuristic => self.search.moves(None, board, self.depth),
            Weights::NTuple(network) => self.search.moves(Some(network), board, self.depth),
        }
    }

    /// Makes a move, unless the game is over.
    pub(crate) fn step(&mut self, game: &mut Game) -> bool {
        let choice = match *self.model.weights {
            Weights::Random => any_legal(game.board, &mut game.dice()),
            _ => best_of(self.values(game.board)).map(|best| best.0),
        };
        choice.and_then(|direction| game.play(Direction::ALL[direction])).is_some()
    }
}
