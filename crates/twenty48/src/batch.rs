//! Games played in parallel, and what they say about their player.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use quadrop_base::error::{Result, Setting, check_range, ensure, invalid};
use quadrop_base::{Seed, options};
use quadrop_run::settings::exclusive;
use quadrop_run::{Control, Ratio, Stop};
use serde::Serialize;

use super::board::{LARGEST, as_tiles};
use super::{Board, Bot, FourChance, Game, Player, PlayerSettings};

const MAX_GAMES: u64 = 1_000_000;

/// The most reports of progress in a batch.
const REPORTS: u64 = 1000;

/// Makes a player for each thread.
type Players<'a> = &'a (dyn Fn() -> Box<dyn Player + 'a> + Sync);

options! {
    /// Games of one seed. The number of threads changes no move.
    ///
    /// ```
    /// use quadrop::Seed;
    /// use quadrop::twenty48::{Batch, Bot, Model};
    ///
    /// let (batch, bot) = (|| Batch::new().seed(Seed(3)), Bot::new(Model::builtin("random")?));
    /// assert_eq!(batch().games(5).run(&bot)?.games[4], batch().game(4).run(&bot)?.games[0]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Batch {
        /// How many games, up to a million [default: 1]
        games: Option<u64>,
        /// Play only this game of the seed, counting from 0
        game: Option<u64> = "K",
        /// The chance that a new tile is a 4 and not a 2 [default: 0.1]
        four_chance: Option<FourChance>,
        /// Fixes every random choice [default: 0]
        seed: Option<Seed>,
        ..player: PlayerSettings,
    }
}

impl Batch {
    /// The first game of seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The player that the options name.
    pub fn bot(&self) -> Result<Bot> {
        self.player.bot("dqn", self.four_chance)
    }

    /// The start of the game that has this number.
    pub fn start(&self, number: u64) -> Game {
        Game::with_four_chance(self.seed.unwrap_or_default(), number, self.four_chance.unwrap_or_default())
    }

    /// Plays every game, on every core. Each thread has a clone of `player`, and an illegal move is an error.
    pub fn run(&self, player: &(impl Player + Clone + Sync)) -> Result<BatchReport> {
        self.run_with(player, &Control::new())
    }

    /// Plays under a [`Control`]. A batch that is stopped reports the games that had ended.
    pub fn run_with(&self, player: &(impl Player + Clone + Sync), control: &Control) -> Result<BatchReport> {
        self.run_players(&|| Box::new(player.clone()), control)
    }

    /// Plays with [`Self::bot`], and names it in the report.
    pub fn run_bot(&self, control: &Control) -> Result<BatchReport> {
        let bot = self.bot()?;
        let (model, depth, backend) =
            (Some(bot.model.name().to_owned()), Some(bot.depth.into()), Some(bot.backend.name()));
        Ok(BatchReport { model, depth, backend, ..self.run_with(&bot, control)? })
    }

    fn run_players(&self, players: Players, control: &Control) -> Result<BatchReport> {
        control.refuse_cluster()?;
        exclusive(("game", self.game.is_some()), ("games", self.games.is_some()))?;
        let (first, count) = (self.game.unwrap_or(0), self.games.unwrap_or(1));
        check_range("games", count, 1..=MAX_GAMES)?;
        let end = first
            .checked_add(count)
            .ok_or_else(|| invalid!("{} must be below {}", Setting("game"), u64::MAX))?;
        let start = Instant::now();
        let games =
            self.player.machine.control(control).install(|| self.play(players, first..end, control))?;
        let report = self.report(games, start.elapsed().as_secs_f64());
        Ok(BatchReport { ci95: report.ci95.filter(|_| report.games.len() as u64 == count), ..report })
    }

    /// Plays on the current pool, and returns the games that ended before any stop.
    pub(crate) fn play(
        &self,
        players: Players,
        numbers: Range<u64>,
        control: &Control,
    ) -> Result<Vec<Outcome>> {
        let (count, started, ended) = (numbers.end - numbers.start, AtomicU64::new(0), AtomicU64::new(0));
        let work = || {
            let (mut player, mut games) = (players(), Vec::new());
            while let Some(number) = numbers.clone().nth(started.fetch_add(1, Ordering::Relaxed) as usize) {
                // After an error, the other threads find no game left to start.
                let outcome = self.play_game(&mut *player, number, &control.stop);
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
        games.sort_by_key(|outcome| outcome.game);
        Ok(games)
    }

    /// `None` if the game was stopped.
    fn play_game(&self, player: &mut dyn Player, number: u64, stop: &Stop) -> Result<Option<Outcome>> {
        let mut game = self.start(number);
        while !stop.is_requested() {
            if player.choose(&game).and_then(|direction| game.play(direction)).is_none() {
                let (board, score, moves) = (game.board(), game.score(), game.moves());
                ensure!(
                    board.is_over(),
                    "game {number}, move {}: the player chose no legal slide",
                    moves + 1
                );
                return Ok(Some(Outcome { game: number, score, moves, max_tile: board.max_tile(), board }));
            }
        }
        Ok(None)
    }

    pub(crate) fn report(&self, games: Vec<Outcome>, seconds: f64) -> BatchReport {
        let scores: Vec<_> = games.iter().map(|game| (game.score as f64, 1.0)).collect();
        let moves: u64 = games.iter().map(|game| game.moves).sum();
        let mean = |sum: f64| (!games.is_empty()).then(|| sum / games.len() as f64);
        let reached = |tile: u32| {
            (tile, mean(games.iter().filter(|game| game.max_tile >= tile).count() as f64).unwrap_or(0.0))
        };
        BatchReport {
            mean_score: mean(scores.iter().map(|score| score.0).sum()),
            ci95: Ratio::of_sums(&scores).map(Ratio::ci95),
            moves,
            mean_moves: mean(moves as f64),
            reached: (1..=LARGEST).map(|exponent| reached(1 << exponent)).collect(),
            seconds,
            moves_per_second: moves as f64 / seconds,
            games,
            model: None,
            depth: None,
            backend: None,
            four_chance: self.four_chance.unwrap_or_default(),
            seed: self.seed.unwrap_or_default(),
        }
    }
}

/// How a game of a [`Batch`] ended.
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

/// What a [`Batch`] found. It serialises to the JSON of `quadrop 2048 play`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BatchReport {
    /// The games that ended, in order.
    pub games: Vec<Outcome>,
    /// Their mean score, if there were any.
    pub mean_score: Option<f64>,
    /// Its 95% interval, if there were two. A batch that was stopped has none, since its longer games are missing.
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
    /// The model's name, from [`Batch::run_bot`].
    pub model: Option<String>,
    /// The depth of its search.
    pub depth: Option<usize>,
    /// The chance that a new tile was a 4.
    pub four_chance: FourChance,
    /// The seed of the games.
    pub seed: Seed,
    backend: Option<&'static str>,
}
