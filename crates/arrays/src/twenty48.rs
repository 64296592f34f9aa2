//! 2048 as an [`Environment`].

use quadrop_base::error::{Result, ensure};
use quadrop_base::{Random, Seed};
use quadrop_twenty48::{Board, Direction, FourChance, Game};

use super::{Environment, Layout, Observations};

/// 2048. The actions are up, right, down and left, and the reward is the score of the merges.
///
/// A cell is its tile's exponent, and the counts are the moves, the score and the largest tile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Twenty48Environment {
    /// The odds for a new tile.
    pub four_chance: FourChance,
}

impl Environment for Twenty48Environment {
    type Game = Game;
    type Start = Board;

    fn layout(&self) -> Layout {
        Layout { cells: 16, features: 0, actions: 4, counts: 3 }
    }

    fn identity(&self) -> String {
        format!("2048 with {} for the chance of a 4", self.four_chance)
    }

    fn games_for_a_thread(&self) -> usize {
        2048
    }

    fn start(&self, seed: Seed, number: u64) -> Game {
        Game::with_four_chance(seed, number, self.four_chance)
    }

    fn set_up(&self, game: &mut Game, &board: &Board) -> Result<()> {
        ensure!(board.max_tile() > 0, "this board has no tile to slide");
        *game = game.clone().with_board(board);
        Ok(())
    }

    fn prepare(&self, game: &mut Game) -> bool {
        !game.board().is_over()
    }

    fn reseed(&self, game: &mut Game, seed: Seed) {
        game.random = Random::new(seed, 0);
    }

    fn is_legal(&self, game: &Game, action: usize) -> bool {
        game.board().slides().get(action).is_some_and(Option::is_some)
    }

    fn play(&self, game: &mut Game, action: usize) -> Option<(f64, bool)> {
        Some((game.play(*Direction::ALL.get(action)?)?.into(), game.board().is_over()))
    }

    fn observe(&mut self, game: &Game, is_over: bool, seen: Observations) {
        let board = game.board();
        seen.cells.copy_from_slice(&board.exponents());
        seen.masks.copy_from_slice(&board.slides().map(|slide| i8::from(slide.is_some() && !is_over)));
        seen.counts.copy_from_slice(&[game.moves() as i64, game.score() as i64, board.max_tile().into()]);
    }

    fn picture(&self, game: &Game) -> Vec<u8> {
        game.board().exponents().into()
    }
}
