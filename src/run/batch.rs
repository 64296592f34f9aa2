//! Games played in parallel, with a checkpoint and a recording.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::journal::Journal;
use super::{Cluster, Setup, Stop, Task, spread};
use crate::error::{Result, ensure};
use crate::files;
use crate::formats::checkpoint::{self, BatchState, ChanceCount};
use crate::formats::recording::{CHUNK_MOVES, Chunk, Header};
use crate::game::{Dealer, End, Game, Limit, Outcome};
use crate::model::{FORMER_DEFAULT_MODEL, Model};
use crate::search::Bot;

/// The most games in a batch. Each holds about 130 bytes.
const MAX_GAMES: u64 = 10_000_000;
/// The time between checkpoints, unless saving takes more than a fiftieth of that.
const SAVE_EVERY: Duration = Duration::from_millis(500);
/// A thread reports about this often, so that a stop is prompt whatever the player's speed.
const SLICE: Duration = Duration::from_millis(10);

#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub setup: Setup,
    /// The numbers of the games.
    pub first_game: u64,
    pub games: u64,
    pub limit: Limit,
    pub checkpoint: Option<PathBuf>,
    pub record: Option<PathBuf>,
}

/// What a running batch tells its caller.
pub(crate) enum Event<'a> {
    /// A game with this number is over.
    Ended(u64, &'a Outcome),
    /// The games over, and the pieces placed, so far.
    Progress { ended: u64, pieces: u64 },
}

type Observer<'a> = &'a mut (dyn FnMut(Event) -> Result<()> + Send);

/// All that the threads share. It changes a whole slice of a game at a time, so it can always be saved.
struct Ledger<'a> {
    batch: &'a Batch,
    settings: Map<String, Value>,
    standing: BatchState,
    journal: Option<Journal>,
    observer: Observer<'a>,
    waiting: Range<usize>,
    ended: u64,
    pieces: u64,
    /// The time up to which `standing.seconds` counts.
    clock: Instant,
    next_save: Instant,
    failed: bool,
}

/// What one thread has played since it last reported.
struct Slice {
    chunk: Chunk,
    stack_heights: Vec<u64>,
    evaluations: u64,
    chance: ChanceCount,
}

impl Batch {
    /// For a batch whose model was left to the default: if its checkpoint was started when another model was the
    /// default, goes on with that one.
    pub(crate) fn keep_former_default(&mut self) -> Result<()> {
        if let Some(checksum) = self.checkpoint.as_deref().and_then(checkpoint::model_checksum) {
            let former = Model::builtin(FORMER_DEFAULT_MODEL)?;
            if checksum == former.fingerprint() {
                self.setup.model = former;
            }
        }
        Ok(())
    }

    /// Plays on the threads of the current pool, until every game is over or a stop is requested.
    pub(crate) fn run(&self, stop: &Stop, observer: Observer) -> Result<BatchState> {
        let ledger = Mutex::new(Ledger::open(self, observer)?);
        let results = rayon::broadcast(|_| self.work(&ledger, stop));
        let ledger = ledger.into_inner().expect("a panic has already been passed on");
        // Even after an error, such as a closed pipe, what was played is kept.
        let standing = ledger.close();
        results.into_iter().collect::<Result<()>>().and(standing)
    }

    /// Plays on a cluster, in enough jobs that a long game holds up few others.
    pub(crate) fn run_on(&self, cluster: &dyn Cluster) -> Result<BatchState> {
        self.check()?;
        ensure!(
            self.checkpoint.is_none() && self.record.is_none(),
            "games on a cluster take no checkpoint or record"
        );
        let (each, start) = (self.games.div_ceil(16 * cluster.threads().max(1) as u64), Instant::now());
        let task = |done: u64| {
            let (first_game, games) = (self.first_game + done, each.min(self.games - done));
            (&self.setup, Task::Games { first_game, games, cap: self.limit.pieces })
        };
        let mut all =
            BatchState { stack_heights: vec![0; self.setup.rules.lock_rows() + 1], ..BatchState::default() };
        for part in spread::<BatchState>(cluster, (0..self.games).step_by(each as usize).map(task))? {
            all.stack_heights.iter_mut().zip(part.stack_heights).for_each(|(total, more)| *total += more);
            all.evaluations += part.evaluations;
            all.chance.add(part.chance);
            all.games.extend(part.games);
        }
        Ok(BatchState { seconds: start.elapsed().as_secs_f64(), ..all })
    }

    fn check(&self) -> Result<()> {
        ensure!(
            (1..=MAX_GAMES).contains(&self.games),
            "--games must be from 1 to {MAX_GAMES}, not {}",
            self.games
        );
        Ok(())
    }

    fn work(&self, ledger: &Mutex<Ledger>, stop: &Stop) -> Result<()> {
        let lock = || ledger.lock().expect("no thread panics");
        let (mut bot, mut length) = (self.setup.bot(), 1);
        let chunk = Chunk { moves: Vec::with_capacity(CHUNK_MOVES), ..Chunk::default() };
        let mut slice = Slice {
            chunk,
            stack_heights: vec![0; self.setup.rules.lock_rows() + 1],
            evaluations: 0,
            chance: ChanceCount::default(),
        };
        while !stop.is_requested() {
            let Some((index, outcome)) = lock().next_game() else { break };
            slice.chunk.game = self.first_game + index as u64;
            let dealer = Dealer::new(&self.setup.randomizer, self.setup.seed, slice.chunk.game);
            let mut game = Game::resume(self.setup.rules, dealer, outcome);
            loop {
                let start = Instant::now();
                slice.play(&mut game, &mut bot, self.limit, length);
                let now = Instant::now();
                length = if now - start < SLICE { (2 * length).min(CHUNK_MOVES) } else { length.div_ceil(2) };
                let mut ledger = lock();
                ledger.commit(index, game.outcome(), &slice, now).inspect_err(|_| ledger.failed = true)?;
                if game.outcome().end != End::Unfinished || ledger.failed || stop.is_requested() {
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Slice {
    fn play(&mut self, game: &mut Game, bot: &mut Bot, limit: Limit, length: usize) {
        let (evaluations, chance_moves) = (bot.evaluations(), bot.chance_moves());
        self.chunk.start = *game.outcome();
        self.chunk.moves.clear();
        self.stack_heights.fill(0);
        while self.chunk.moves.len() < length
            && let Some(placement) = game.step(bot, limit)
        {
            self.chunk.moves.push(placement);
            self.stack_heights[game.stack_height()] += 1;
        }
        self.chunk.end = game.outcome().end;
        self.evaluations = bot.evaluations() - evaluations;
        self.chance =
            ChanceCount { moves: self.chunk.moves.len() as u64, averaged: bot.chance_moves() - chance_moves };
    }
}

impl<'a> Ledger<'a> {
    fn open(batch: &'a Batch, observer: Observer<'a>) -> Result<Self> {
        let Batch { setup, first_game, games, .. } = batch;
        batch.check()?;
        let partial = batch.record.as_deref().map(Journal::partial_path);
        files::check_outputs(
            &[&batch.checkpoint, &batch.record, &partial].into_iter().flatten().collect::<Vec<_>>(),
        )?;
        let mut settings = setup.identity();
        settings.insert("first_game".to_owned(), (*first_game).into());

        let mut standing =
            BatchState { stack_heights: vec![0; setup.rules.lock_rows() + 1], ..BatchState::default() };
        if let Some(path) = &batch.checkpoint {
            standing = checkpoint::load(path, &settings, setup.rules)?.unwrap_or(standing);
            let (path, saved) = (path.display(), standing.games.len() as u64);
            ensure!(
                saved <= *games,
                "{path}: this checkpoint holds {saved} games, so --games must be at least that"
            );
        }
        for game in &mut standing.games {
            if game.end == End::Cap && game.pieces < batch.limit.pieces {
                game.end = End::Unfinished;
            }
        }
        let header = Header { settings: settings.clone(), player: setup.model.name().to_owned() };
        let journal =
            batch.record.as_ref().map(|path| Journal::open(path, &header, *first_game, &standing.games));
        let mut ended = 0;
        for (index, game) in (0..).zip(&standing.games).filter(|(_, game)| game.end != End::Unfinished) {
            observer(Event::Ended(first_game + index, game))?;
            ended += 1;
        }
        let (clock, pieces) = (Instant::now(), standing.stack_heights.iter().sum());
        let (journal, waiting, next_save) =
            (journal.transpose()?, 0..*games as usize, clock + SAVE_EVERY / 5);
        Ok(Self {
            batch,
            settings,
            standing,
            journal,
            observer,
            waiting,
            ended,
            pieces,
            clock,
            next_save,
            failed: false,
        })
    }

    fn next_game(&mut self) -> Option<(usize, Outcome)> {
        let games = &mut self.standing.games;
        let is_open = |&index: &usize| games.get(index).is_none_or(|game| game.end == End::Unfinished);
        let index = self.waiting.find(is_open).filter(|_| !self.failed)?;
        if index == games.len() {
            games.push(Outcome::default());
        }
        Some((index, games[index]))
    }

    fn commit(&mut self, index: usize, outcome: &Outcome, slice: &Slice, now: Instant) -> Result<()> {
        assert!(
            outcome.conserves_cells(),
            "game {} has lost count of its cells: {outcome:?}",
            slice.chunk.game
        );
        if let Some(journal) = &mut self.journal {
            journal.append(&slice.chunk)?;
        }
        self.standing.games[index] = *outcome;
        self.standing.evaluations = self.standing.evaluations.saturating_add(slice.evaluations);
        self.standing.chance.add(slice.chance);
        self.standing
            .stack_heights
            .iter_mut()
            .zip(&slice.stack_heights)
            .for_each(|(total, more)| *total += more);
        self.pieces += slice.chunk.moves.len() as u64;
        if outcome.end != End::Unfinished {
            self.ended += 1;
            (self.observer)(Event::Ended(slice.chunk.game, outcome))?;
        }
        if now >= self.next_save {
            self.save()?;
            self.next_save = Instant::now() + SAVE_EVERY.max(50 * now.elapsed());
        }
        (self.observer)(Event::Progress { ended: self.ended, pieces: self.pieces })
    }

    fn save(&mut self) -> Result<()> {
        self.standing.seconds += std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
        // The recording goes first, so that it always holds every move that the checkpoint counts.
        self.journal.as_mut().map_or(Ok(()), Journal::sync)?;
        self.batch
            .checkpoint
            .as_ref()
            .map_or(Ok(()), |path| checkpoint::save(path, &self.settings, &self.standing))
    }

    fn close(mut self) -> Result<BatchState> {
        self.save()?;
        self.journal.map_or(Ok(()), |journal| journal.finish(self.batch.first_game, &self.standing.games))?;
        Ok(self.standing)
    }
}
