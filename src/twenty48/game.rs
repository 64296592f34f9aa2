//! One game of 2048.

use super::{Board, Direction};
use crate::game::{Random, Seed};

#[derive(Clone, Debug)]
pub(crate) struct Game {
    pub board: Board,
    pub score: u64,
    pub moves: u64,
    random: Random,
}

impl Game {
    pub(crate) fn new(seed: Seed, number: u64) -> Self {
        let mut random = Random::new(seed, number);
        Self { board: Board::start(&mut random), score: 0, moves: 0, random }
    }

    /// Slides, adds a tile, and returns what the slide scored. An illegal slide changes nothing.
    pub(crate) fn play(&mut self, direction: Direction) -> Option<u32> {
        let slide = self.board.slides()[direction as usize]?;
        self.board = slide.after.with_new_tile(&mut self.random);
        self.score += u64::from(slide.score);
        self.moves += 1;
        Some(slide.score)
    }

    /// Random numbers for a player's choice of this move. Using them changes no tile.
    pub(super) fn dice(&self) -> Random {
        Random::new(Seed(self.random.clone().bits()), self.moves)
    }
}
