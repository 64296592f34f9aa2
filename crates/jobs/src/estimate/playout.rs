//! Games that are played out a spell at a time, so that a measurement can end after any move.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use quadrop_base::error::Result;
use quadrop_engine::{AnyPlayer, Game, Player};
use quadrop_game::{End, Limit, Outcome};
use quadrop_run::{Control, Halt, parallel};

use super::schedule::Meter;
use super::{Estimate, Plan};
use crate::Summary;

/// The numbered games of a deal, shared among the threads of the current pool.
pub(crate) struct Playout<'a> {
    plan: Plan,
    started: AtomicU64,
    workers: Vec<Worker<'a>>,
}

/// One thread's player, which stays with its game.
struct Worker<'a> {
    player: Box<dyn AnyPlayer + 'a>,
    open: Option<(u64, Game)>,
    closed: Vec<(u64, Outcome)>,
    seconds: f64,
}

impl<'a> Playout<'a> {
    /// The most games, which keeps their outcomes within about 130 MB.
    pub(crate) const MAX_GAMES: u64 = 960_000;
    /// The games in a step.
    pub(crate) const STEP: u64 = 32;

    pub(crate) fn new(plan: Plan, player: &(dyn AnyPlayer + 'a)) -> Self {
        let worker = |_| Worker { player: player.boxed(), open: None, closed: Vec::new(), seconds: 0.0 };
        let workers = (0..rayon::current_num_threads()).map(worker).collect();
        Self { plan, started: AtomicU64::new(0), workers }
    }

    /// Plays until the first `games` are lost, and returns whether they are. A game that reaches `limit` calls a halt.
    fn play(&mut self, games: u64, limit: Limit, halt: &Halt) -> Result<bool> {
        let Self { plan, started, workers } = self;
        let next_game = || {
            let number =
                started.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |n| (n < games).then_some(n + 1));
            number.ok().map(|number| (number, plan.conditions.deal.game(number)))
        };
        let play = |worker: &mut Worker| {
            let start = Instant::now();
            let is_finished = worker.play(next_game, limit, halt);
            worker.seconds += start.elapsed().as_secs_f64();
            is_finished
        };
        Ok(!parallel::try_map(workers, play)?.contains(&false))
    }

    /// The same, for `seconds` at most.
    pub(crate) fn play_for(
        &mut self,
        seconds: f64,
        games: u64,
        limit: Limit,
        control: &Control,
    ) -> Result<bool> {
        let report = || control.progress(0.0, "playing games out");
        Halt::after(seconds, control, report, |halt| self.play(games, limit, halt))
    }

    /// The games that were started, in order.
    fn outcomes(&self) -> Vec<Outcome> {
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

impl Meter for Playout<'_> {
    const MAX_STEPS: u64 = Self::MAX_GAMES / Self::STEP;

    fn advance(&mut self, steps: u64, halt: &Halt) -> Result<bool> {
        self.play(steps * Self::STEP, Limit::NONE, halt)
    }

    fn conclude(&self, steps: u64) -> Estimate {
        let (mut games, seconds) =
            (self.outcomes(), self.workers.iter().map(|worker| worker.seconds).sum::<f64>());
        let pieces: u64 = games.iter().map(|game| game.pieces).sum();
        games.truncate((steps * Self::STEP) as usize);
        let summary = Summary::new(&games, Some(&self.plan.conditions.deal));
        let each = seconds / self.workers.len() as f64 / summary.losses.max(1) as f64;
        Estimate {
            pieces_per_second: (pieces > 0).then(|| pieces as f64 / seconds),
            step_seconds: (pieces > 0).then_some(each),
            ..Estimate::of_games(summary, self.plan.clone())
        }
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
