//! One game of 2048.

use quadrop_base::{Random, Seed};
use serde::{Deserialize, Serialize};

use super::{Board, Direction, FourChance};

/// A board, a score, and the random numbers that place new tiles.
///
/// ```
/// use quadrop::Seed;
/// use quadrop::twenty48::{Direction, Game};
///
/// let mut game = Game::new(Seed(7));
/// while Direction::ALL.into_iter().any(|direction| game.play(direction).is_some()) {}
/// assert!(game.board().is_over());
/// println!("{}{} points in {} moves", game.board(), game.score(), game.moves());
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Game {
    board: Board,
    score: u64,
    moves: u64,
    four_chance: FourChance,
    #[doc(hidden)]
    pub random: Random,
}

impl Game {
    /// The first game of a seed, with its two tiles.
    pub fn new(seed: Seed) -> Self {
        Self::numbered(seed, 0)
    }

    /// The game that has this number in a [`Batch`](super::Batch).
    pub fn numbered(seed: Seed, number: u64) -> Self {
        Self::with_four_chance(seed, number, FourChance::default())
    }

    /// Like [`Self::numbered`], with other odds for its new tiles.
    pub fn with_four_chance(seed: Seed, number: u64, four_chance: FourChance) -> Self {
        let mut random = Random::new(seed, number);
        Self { board: Board::start(four_chance, &mut random), score: 0, moves: 0, four_chance, random }
    }

    /// The same game with other tiles.
    #[must_use]
    pub fn with_board(self, board: Board) -> Self {
        Self { board, ..self }
    }

    /// The chance that a new tile is a 4.
    pub fn four_chance(&self) -> FourChance {
        self.four_chance
    }

    /// The tiles as they stand.
    pub fn board(&self) -> Board {
        self.board
    }

    /// The sum of every tile that a merge has made.
    pub fn score(&self) -> u64 {
        self.score
    }

    /// The moves so far.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Slides, adds a tile, and returns what the slide scored. An illegal slide changes nothing.
    pub fn play(&mut self, direction: Direction) -> Option<u32> {
        let (after, score) = self.board.slide(direction)?;
        self.board = after.with_new_tile(self.four_chance, &mut self.random);
        self.score += u64::from(score);
        self.moves += 1;
        Some(score)
    }

    /// Random numbers for a player's choice of this move. Using them changes no tile.
    pub(crate) fn dice(&self) -> Random {
        Random::new(Seed(self.random.clone().bits()), self.moves)
    }
}
