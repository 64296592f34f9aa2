//! Games that are played out a spell at a time, so that a measurement can end after any move.

use std::sync::atomic::{AtomicU64, Ordering};

use quadrop_base::error::Result;
use quadrop_engine::{Game, Player};
use quadrop_game::{End, Limit, Outcome};
use quadrop_run::budget::Halt;
use rayon::prelude::*;

use super::Deal;

/// The numbered games of a deal, shared among the threads of the current pool.
pub(crate) struct Playout<P> {
    deal: Deal,
    started: AtomicU64,
    seats: Vec<Seat<P>>,
}

/// One thread's player, which stays with its game.
struct Seat<P> {
    player: P,
    open: Option<(u64, Game)>,
    closed: Vec<(u64, Outcome)>,
}

impl<P: Player + Clone + Send> Playout<P> {
    /// The most games, which keeps their outcomes within about 130 MB.
    pub(crate) const MAX_GAMES: u64 = 960_000;

    pub(crate) fn new(deal: &Deal, player: &P) -> Self {
        let seat = |_| Seat { player: player.clone(), open: None, closed: Vec::new() };
        let seats = (0..rayon::current_num_threads()).map(seat).collect();
        Self { deal: deal.clone(), started: AtomicU64::new(0), seats }
    }

    /// Plays until the first `games` are lost, and returns whether they are. A game that reaches `limit` calls a halt.
    pub(crate) fn advance(&mut self, games: u64, limit: Limit, halt: &Halt) -> Result<bool> {
        let Self { deal, started, seats } = self;
        let next_game = || {
            let number =
                started.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |n| (n < games).then_some(n + 1));
            number.ok().map(|number| (number, deal.game(number)))
        };
        let seats = seats.par_iter_mut().with_max_len(1);
        seats.map(|seat| seat.play(next_game, limit, halt)).try_reduce(|| true, |a, b| Ok(a && b))
    }

    /// The games that were started, in order.
    pub(crate) fn outcomes(&self) -> Vec<Outcome> {
        let open =
            self.seats.iter().flat_map(|seat| &seat.open).map(|(number, game)| (*number, *game.outcome()));
        let mut games: Vec<_> =
            self.seats.iter().flat_map(|seat| &seat.closed).copied().chain(open).collect();
        games.sort_unstable_by_key(|game| game.0);
        games.into_iter().map(|game| game.1).collect()
    }
}

impl<P: Player> Seat<P> {
    fn play(
        &mut self,
        next_game: impl Fn() -> Option<(u64, Game)>,
        limit: Limit,
        halt: &Halt,
    ) -> Result<bool> {
        while !halt.is_due() {
            let Some((number, mut game)) = self.open.take().or_else(&next_game) else { return Ok(true) };
            while !halt.is_due() && game.step(&mut self.player, limit).is_some() {}
            let outcome = *game.outcome();
            if let Some(failure) = self.player.failure() {
                self.closed.push((number, outcome.ending(End::Unfinished)));
                halt.fail(failure)?;
            } else if outcome.end.is_loss() {
                self.closed.push((number, outcome));
            } else {
                self.open = Some((number, game));
                halt.request();
            }
        }
        Ok(false)
    }
}
