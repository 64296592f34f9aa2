//! A rough figure for the length of a player's games, from a fixed amount of work.

use quadrop_game::Limit;
use quadrop_run::{Halt, Stop};

use super::{Bins, Replica};
use crate::Setup;

/// Games that are played while games are short, and the most pieces in each.
const GAMES: u64 = 8;
const CAP: u64 = 2000;

/// Pieces for each loss, and the pieces that it took to find that. Long games get one small replica. After a stop, the
/// figures mean nothing.
pub fn game_length(setup: &Setup, is_long: bool, stop: &Stop) -> (f64, u64) {
    if is_long { estimate(setup, stop) } else { play(setup, stop) }
}

fn play(setup: &Setup, stop: &Stop) -> (f64, u64) {
    let mut bot = setup.bot();
    let outcomes = (0..GAMES).map(|game| {
        let mut game = setup.game(game);
        while !stop.is_requested() && game.step(&mut bot, Limit::pieces(CAP)).is_some() {}
        *game.outcome()
    });
    let (pieces, losses) =
        outcomes.fold((0, 0), |sum, game| (sum.0 + game.pieces, sum.1 + u8::from(game.end.is_loss())));
    (pieces as f64 / f64::from(losses).max(0.5), pieces)
}

fn estimate(setup: &Setup, stop: &Stop) -> (f64, u64) {
    let height = setup.rules.height();
    let (settling, counted) = (height * height / 2, 50 * height);
    let replica = Replica::new(&setup.conditions(), Bins::Board, 7, 0);
    let history = replica.run(setup.bot(), (settling + counted) as u64, &Halt::at(stop));
    let losses: f64 = history.iter().skip(settling).map(|flow| flow.losses).sum();
    (counted as f64 / losses.max(1e-20), history.iter().map(|flow| u64::from(flow.pieces)).sum())
}
