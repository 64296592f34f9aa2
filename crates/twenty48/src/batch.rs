//! Games played in parallel, and what they say about their player.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use quadrop_base::Seed;
use quadrop_base::error::{Error, Result, Setting, check_range, ensure, invalid};
use quadrop_run::{Control, Ratio, Stop};
use quadrop_training::Grade;
use rayon::prelude::*;
use serde::Serialize;

use super::board::{LARGEST, as_tiles};
use super::{Board, Bot, FourChance, Game, Model, Player};

const MAX_GAMES: u64 = 1_000_000;

/// The most reports of progress in a batch.
const REPORTS: u64 = 1000;

/// The fewest games that a model in training is graded on.
const GRADED_GAMES: u64 = 20;

/// Games of one seed. The number of threads changes no move.
///
/// ```
/// use quadrop::Seed;
/// use quadrop::twenty48::{Batch, Bot, Model};
///
/// let (batch, bot) = (Batch::new().seed(Seed(3)), Bot::new(Model::builtin("random")?));
/// assert_eq!(batch.games(5).run(&bot)?.games[4], batch.first_game(4).run(&bot)?.games[0]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    seed: Seed,
    first_game: u64,
    games: u64,
    four_chance: FourChance,
}

impl Default for Batch {
    fn default() -> Self {
        Self { seed: Seed(0), first_game: 0, games: 1, four_chance: FourChance::default() }
    }
}

impl Batch {
    /// The first game of seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fixes the new tiles.
    #[must_use]
    pub fn seed(self, seed: Seed) -> Self {
        Self { seed, ..self }
    }

    /// How many games, up to a million.
    #[must_use]
    pub fn games(self, games: u64) -> Self {
        Self { games, ..self }
    }

    /// The number of the first game, counting from 0.
    #[must_use]
    pub fn first_game(self, first_game: u64) -> Self {
        Self { first_game, ..self }
    }

    /// The chance that a new tile is a 4.
    #[must_use]
    pub fn four_chance(self, four_chance: FourChance) -> Self {
        Self { four_chance, ..self }
    }

    /// Plays every game, on every core. Each thread has a clone of `player`, and an illegal move is an error.
    pub fn run(&self, player: &(impl Player + Clone + Sync)) -> Result<BatchReport> {
        self.run_with(player, &Control::new())
    }

    /// Plays under a [`Control`]. A batch that is stopped reports the games that had ended, which tend to be the
    /// shorter ones.
    pub fn run_with(&self, player: &(impl Player + Clone + Sync), control: &Control) -> Result<BatchReport> {
        control.refuse_cluster()?;
        check_range("games", self.games, 1..=MAX_GAMES)?;
        let end = self.first_game.checked_add(self.games);
        let end = end.ok_or_else(|| invalid!("{} must be below {}", Setting("game"), u64::MAX))?;
        let start = Instant::now();
        let games = control.install(|| play(player, self, self.first_game..end, control))?;
        Ok(BatchReport::of(games, start.elapsed().as_secs_f64()))
    }
}

/// Plays on the current pool, and returns the games that ended before any stop.
fn play(
    player: &(impl Player + Clone + Sync),
    batch: &Batch,
    numbers: Range<u64>,
    control: &Control,
) -> Result<Vec<Outcome>> {
    let (count, started, ended) = (numbers.end - numbers.start, AtomicU64::new(0), AtomicU64::new(0));
    let work = || {
        let (mut player, mut games) = (player.clone(), Vec::new());
        while let Some(number) = numbers.clone().nth(started.fetch_add(1, Ordering::Relaxed) as usize) {
            // After an error, the other threads find no game left to start.
            let outcome = play_game(&mut player, batch, number, &control.stop);
            let Some(outcome) = outcome.inspect_err(|_| started.store(count, Ordering::Relaxed))? else {
                break;
            };
            games.push(outcome);
            let ended = ended.fetch_add(1, Ordering::Relaxed) + 1;
            if ended.is_multiple_of(count.div_ceil(REPORTS)) {
                control.progress(ended as f64 / count as f64, "");
            }
        }
        Ok(games)
    };
    let mut games = rayon::broadcast(|_| work()).into_iter().collect::<Result<Vec<_>>>()?.concat();
    games.par_sort_unstable_by_key(|outcome| outcome.game);
    Ok(games)
}

/// `None` if the game was stopped.
fn play_game(player: &mut impl Player, batch: &Batch, number: u64, stop: &Stop) -> Result<Option<Outcome>> {
    let mut game = Game::with_four_chance(batch.seed, number, batch.four_chance);
    while !stop.is_requested() {
        let choice = player.choose(&game);
        if choice.and_then(|direction| game.play(direction)).is_some() {
            continue;
        }
        let (board, score, moves) = (game.board(), game.score(), game.moves());
        ensure!(board.is_over(), "game {number}, move {}: the player chose no legal slide", moves + 1);
        return Ok(Some(Outcome { game: number, score, moves, max_tile: board.max_tile(), board }));
    }
    Ok(None)
}

/// How a game of a [`Batch`] ended.
///
/// ```
/// use quadrop::twenty48::{Batch, Bot, Model};
///
/// let outcome = Batch::new().run(&Bot::new(Model::builtin("random")?))?.games[0];
/// assert!(outcome.board.is_over() && outcome.max_tile >= 8);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Its number.
    pub game: u64,
    /// Its score.
    pub score: u64,
    /// Its length.
    pub moves: u64,
    /// The largest tile that it made.
    pub max_tile: u32,
    /// Its last board, which serialises as rows of tiles.
    #[serde(serialize_with = "as_tiles")]
    pub board: Board,
}

/// What a [`Batch`] found.
///
/// ```
/// use quadrop::twenty48::{Batch, Bot, Model};
///
/// let report = Batch::new().games(20).run(&Bot::new(Model::builtin("random")?))?;
/// assert_eq!((report.reached[&4], report.reached[&2048]), (1.0, 0.0));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BatchReport {
    /// The games that ended, in order.
    pub games: Vec<Outcome>,
    /// Their mean score, if there were any.
    pub mean_score: Option<f64>,
    /// Its 95% interval, if there were two.
    pub ci95: Option<[f64; 2]>,
    /// The moves of them all.
    pub moves: u64,
    /// Their mean length, if there were any.
    pub mean_moves: Option<f64>,
    /// Each tile from 2 to 32768, and the share of games that made it.
    pub reached: BTreeMap<u32, f64>,
    /// How long the batch took.
    pub seconds: f64,
    /// Its speed, over all threads.
    pub moves_per_second: f64,
}

impl BatchReport {
    fn of(games: Vec<Outcome>, seconds: f64) -> Self {
        let scores: Vec<_> = games.iter().map(|game| (game.score as f64, 1.0)).collect();
        let moves: u64 = games.iter().map(|game| game.moves).sum();
        let mean = |sum: f64| (!games.is_empty()).then(|| sum / games.len() as f64);
        let reached = |tile: u32| {
            (tile, mean(games.iter().filter(|game| game.max_tile >= tile).count() as f64).unwrap_or(0.0))
        };
        Self {
            mean_score: mean(scores.iter().map(|score| score.0).sum()),
            ci95: Ratio::of_sums(&scores).map(Ratio::ci95),
            moves,
            mean_moves: mean(moves as f64),
            reached: (1..=LARGEST).map(|exponent| reached(1 << exponent)).collect(),
            seconds,
            moves_per_second: moves as f64 / seconds,
            games,
        }
    }
}

/// What a training run hears from a step or a grading that was stopped.
pub(crate) fn interrupted() -> Error {
    Error::Io { path: "training".into(), cause: std::io::ErrorKind::Interrupted.into() }
}

impl Model {
    /// The mean score with no search, from roughly `moves` moves of games that training never sees.
    pub(crate) fn grade(self, seed: Seed, four_chance: FourChance, moves: u64, stop: &Stop) -> Result<Grade> {
        let (bot, control) = (Bot::new(self).depth(0)?, Control::new().stop(stop.clone()));
        let batch = Batch::new().seed(seed.branch(u64::MAX)).four_chance(four_chance);
        let play_all = |numbers| {
            let games = play(&bot, &batch, numbers, &control)?;
            if stop.is_requested() { Err(interrupted()) } else { Ok(games) }
        };
        let mut games = play_all(0..GRADED_GAMES)?;
        let wanted = (GRADED_GAMES * moves / games.iter().map(|game| game.moves).sum::<u64>()).min(2000);
        if wanted > GRADED_GAMES {
            games.extend(play_all(GRADED_GAMES..wanted)?);
        }
        let BatchReport { mean_score, ci95, .. } = BatchReport::of(games, 0.0);
        let (score, [low, high]) = mean_score.zip(ci95).expect("there are many games");
        Ok(Grade { score, low, high })
    }
}
