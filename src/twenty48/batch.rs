//! Games played in parallel, and what they say about their player.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{Game, Model, Player};
use crate::error::{Result, ensure};
use crate::game::Seed;
use crate::learn::Grade;
use crate::run::{Ratio, Stop};
use crate::simd::Backend;

const MAX_GAMES: u64 = 1_000_000;

/// The fewest games that a model in training is graded on.
const GRADED_GAMES: u64 = 20;

#[derive(Debug)]
pub(crate) struct Batch {
    pub player: Player,
    pub seed: Seed,
}

impl Batch {
    /// Plays on the current pool, and returns the games that ended before any stop, each with its number.
    /// `progress` is told the share that have.
    pub(crate) fn run(
        &self,
        numbers: Range<u64>,
        stop: &Stop,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Vec<(u64, Game)>> {
        let (count, started, ended) = (numbers.end - numbers.start, AtomicU64::new(0), AtomicU64::new(0));
        ensure!((1..=MAX_GAMES).contains(&count), "--games must be from 1 to {MAX_GAMES}, not {count}");
        let work = || {
            let (mut player, mut games) = (self.player.twin(), Vec::new());
            while let Some(number) = numbers.clone().nth(started.fetch_add(1, Ordering::Relaxed) as usize) {
                let mut game = Game::new(self.seed, number);
                while !stop.is_requested() && player.step(&mut game) {}
                if !game.board.is_over() {
                    break;
                }
                games.push((number, game));
                progress((ended.fetch_add(1, Ordering::Relaxed) + 1) as f64 / count as f64);
            }
            games
        };
        let mut games = rayon::broadcast(|_| work()).concat();
        games.par_sort_unstable_by_key(|game| game.0);
        Ok(games)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Summary {
    pub moves: u64,
    pub mean_score: f64,
    /// The 95% interval of the mean score, if there were two games.
    pub ci95: Option<[f64; 2]>,
    /// Each tile from 2 up, and the share of games that reached it.
    pub reached: [(u32, f64); 15],
}

impl Summary {
    pub(crate) fn of(games: &[(u64, Game)]) -> Self {
        let (games, count) = (games.iter().map(|game| &game.1), games.len().max(1) as f64);
        let scores: Vec<_> = games.clone().map(|game| (game.score as f64, 1.0)).collect();
        let highest: Vec<_> = games.clone().map(|game| usize::from(game.board.highest())).collect();
        Self {
            moves: games.map(|game| game.moves).sum(),
            mean_score: scores.iter().map(|score| score.0).sum::<f64>() / count,
            ci95: Ratio::of_sums(&scores).map(Ratio::ci95),
            reached: std::array::from_fn(|i| {
                (2 << i, highest.iter().filter(|&&own| own > i).count() as f64 / count)
            }),
        }
    }
}

impl Model {
    /// The mean score with no search, from roughly `moves` moves of games that training never sees.
    pub(super) fn grade(self, seed: Seed, moves: u64) -> Result<Grade> {
        let batch =
            Batch { player: Player::new(self, Some(0), Backend::default())?, seed: seed.branch(u64::MAX) };
        let mut games = batch.run(0..GRADED_GAMES, &Stop::default(), &|_| ())?;
        let wanted = (GRADED_GAMES * moves / Summary::of(&games).moves).min(2000);
        if wanted > GRADED_GAMES {
            games.extend(batch.run(GRADED_GAMES..wanted, &Stop::default(), &|_| ())?);
        }
        let Summary { mean_score: score, ci95, .. } = Summary::of(&games);
        let [low, high] = ci95.expect("there are many games");
        Ok(Grade { score, low, high })
    }
}
