//! A rough figure for the length of a player's games, from a fixed amount of work.

use quadrop_base::Result;
use quadrop_engine::Player;
use quadrop_game::Limit;
use quadrop_run::{Halt, Stop};

use super::{BinBy, Replica};
use crate::Conditions;

/// Games that are played while games are short, and the most pieces in each.
const GAMES: u64 = 8;
const CAP: u64 = 2000;

/// Pieces for each loss, and the pieces that it took to find that. Long games get one small replica. After a stop, the
/// figures mean nothing.
pub fn game_length(conditions: &Conditions, is_long: bool, stop: &Stop) -> Result<(f64, u64)> {
    let player = &mut *conditions.player.player()?;
    Ok(if is_long { estimate(conditions, player, stop) } else { play(conditions, player, stop) })
}

fn play(conditions: &Conditions, player: &mut dyn Player, stop: &Stop) -> (f64, u64) {
    let outcomes = (0..GAMES).map(|game| {
        let mut game = conditions.deal.game(game);
        game.play_while(player, Limit::pieces(CAP), &mut |_, _| !stop.is_requested());
        *game.outcome()
    });
    let (pieces, losses) =
        outcomes.fold((0, 0), |sum, game| (sum.0 + game.pieces, sum.1 + u8::from(game.end.is_loss())));
    (pieces as f64 / f64::from(losses).max(0.5), pieces)
}

fn estimate(conditions: &Conditions, player: &mut dyn Player, stop: &Stop) -> (f64, u64) {
    let height = conditions.deal.rules.height();
    let (settling, counted) = (height * height / 2, 50 * height);
    let replica = Replica::new(conditions, BinBy::Board, 7, 0);
    let history = replica.run(player, (settling + counted) as u64, &Halt::at(stop));
    let losses: f64 = history.iter().skip(settling).map(|flow| flow.losses).sum();
    (counted as f64 / losses.max(1e-20), history.iter().map(|flow| u64::from(flow.pieces)).sum())
}
