//! Games that are played out a spell at a time, so that a measurement can end after any move.

use std::sync::atomic::{AtomicU64, Ordering};

use quadrop_base::error::Result;
use quadrop_engine::{AnyPlayer, Game, Player};
use quadrop_game::{End, Limit, Outcome};
use quadrop_run::budget::Halt;
use rayon::prelude::*;

use super::Deal;

/// The numbered games of a deal, shared among the threads of the current pool.
pub(crate) struct Playout<'a> {
    deal: Deal,
    started: AtomicU64,
    workers: Vec<Worker<'a>>,
}

/// One thread's player, which stays with its game.
struct Worker<'a> {
    player: Box<dyn AnyPlayer + 'a>,
    open: Option<(u64, Game)>,
    closed: Vec<(u64, Outcome)>,
}

impl<'a> Playout<'a> {
    /// The most games, which keeps their outcomes within about 130 MB.
    pub(crate) const MAX_GAMES: u64 = 960_000;

    pub(crate) fn new(deal: &Deal, player: &(dyn AnyPlayer + 'a)) -> Self {
        let worker = |_| Worker { player: player.boxed(), open: None, closed: Vec::new() };
        let workers = (0..rayon::current_num_threads()).map(worker).collect();
        Self { deal: deal.clone(), started: AtomicU64::new(0), workers }
    }

    /// Plays until the first `games` are lost, and returns whether they are. A game that reaches `limit` calls a halt.
    pub(crate) fn advance(&mut self, games: u64, limit: Limit, halt: &Halt) -> Result<bool> {
        let Self { deal, started, workers } = self;
        let next_game = || {
            let number =
                started.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |n| (n < games).then_some(n + 1));
            number.ok().map(|number| (number, deal.game(number)))
        };
        let workers = workers.par_iter_mut().with_max_len(1);
        workers.map(|worker| worker.play(next_game, limit, halt)).try_reduce(|| true, |a, b| Ok(a && b))
    }

    /// The games that were started, in order.
    pub(crate) fn outcomes(&self) -> Vec<Outcome> {
        let open = self
            .workers
            .iter()
            .flat_map(|worker| &worker.open)
            .map(|(number, game)| (*number, *game.outcome()));
        let mut games: Vec<_> =
            self.workers.iter().flat_map(|worker| &worker.closed).copied().chain(open).collect();
        games.sort_unstable_by_key(|game| game.0);
        games.into_iter().map(|game| game.1).collect()
    }
}

impl Worker<'_> {
    fn play(
        &mut self,
        next_game: impl Fn() -> Option<(u64, Game)>,
        limit: Limit,
        halt: &Halt,
    ) -> Result<bool> {
        while !halt.is_due() {
            let Some((number, mut game)) = self.open.take().or_else(&next_game) else { return Ok(true) };
            game.play_while(&mut *self.player, limit, &mut |_, _| !halt.is_due());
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
