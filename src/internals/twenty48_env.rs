//! 2048 as an [`Environment`].

use super::environment::{Environment, Observations};
use crate::Seed;
use crate::twenty48::{Direction, Game};

/// The actions are up, right, down and left, and the reward is the score of the merges.
#[derive(Clone, Copy, Debug)]
pub struct Twenty48;

/// One game.
#[derive(Clone, Debug)]
pub struct Twenty48Game(Game);

impl Environment for Twenty48 {
    type Game = Twenty48Game;
    const ACTIONS: usize = 4;

    fn start(&self, seed: Seed, number: u64) -> Twenty48Game {
        Twenty48Game(Game::numbered(seed, number))
    }

    fn is_legal(&self, game: &Twenty48Game, action: usize) -> bool {
        game.0.board().slides()[action].is_some()
    }

    fn play(&self, Twenty48Game(game): &mut Twenty48Game, action: usize) -> (f64, bool) {
        (game.play(Direction::ALL[action]).expect("the action is legal").into(), game.board().is_over())
    }

    fn observe(&mut self, Twenty48Game(game): &Twenty48Game, is_over: bool, seen: &mut Observations) {
        seen.cells.extend(game.board().exponents());
        seen.masks.extend(game.board().slides().map(|slide| i8::from(slide.is_some() && !is_over)));
        seen.counts.extend([game.moves() as i64, game.score() as i64, game.board().max_tile().into()]);
    }

    fn picture(&self, game: &Twenty48Game) -> Vec<u8> {
        game.0.board().exponents().into()
    }
}
