//! 2048 as an [`Environment`].

use super::pool::{Environment, Observations};
use crate::Seed;
use crate::twenty48::{Direction, Game};

/// 2048. The actions are up, right, down and left, and the reward is the score of the merges.
///
/// ```
/// use quadrop::arrays::{Environment, Twenty48Environment};
///
/// let game = Twenty48Environment.start(quadrop::Seed(1), 0);
/// assert!((0..4).any(|action| Twenty48Environment.is_legal(&game, action)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Twenty48Environment;

impl Environment for Twenty48Environment {
    type Game = Game;
    const ACTIONS: usize = 4;

    fn start(&self, seed: Seed, number: u64) -> Game {
        Game::numbered(seed, number)
    }

    fn is_legal(&self, game: &Game, action: usize) -> bool {
        game.board().slides()[action].is_some()
    }

    fn play(&self, game: &mut Game, action: usize) -> (f64, bool) {
        (game.play(Direction::ALL[action]).expect("the action is legal").into(), game.board().is_over())
    }

    fn observe(&mut self, game: &Game, is_over: bool, seen: &mut Observations) {
        seen.cells.extend(game.board().exponents());
        seen.masks.extend(game.board().slides().map(|slide| i8::from(slide.is_some() && !is_over)));
        seen.counts.extend([game.moves() as i64, game.score() as i64, game.board().max_tile().into()]);
    }

    fn picture(&self, game: &Game) -> Vec<u8> {
        game.board().exponents().into()
    }
}
