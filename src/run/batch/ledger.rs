//! How the threads of a batch share its games, its checkpoint and its recording.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::{Batch, FinishedGame};
use crate::error::{Result, Setting, ensure};
use crate::files;
use crate::formats::checkpoint::{self, BatchState, ChanceCount};
use crate::formats::recording::{CHUNK_MOVES, Chunk, Header};
use crate::game::{Dealer, End, Game, Limit, Outcome, Player, Sealed};
use crate::run::{Conditions, Control, Deal, Journal};
use crate::text::grouped;

/// The time between checkpoints, unless saving takes more than a fiftieth of that.
const SAVE_EVERY: Duration = Duration::from_millis(500);
/// A thread reports about this often, so that a stop is prompt whatever the player's speed.
const SLICE: Duration = Duration::from_millis(10);
/// The time between reports of progress.
const REPORT_EVERY: Duration = Duration::from_millis(100);

type OnGame<'a> = &'a mut (dyn FnMut(FinishedGame) -> Result<()> + Send);

/// All that the threads share. It changes a whole slice of a game at a time, so it can always be saved.
pub(super) struct Ledger<'a> {
    batch: &'a Batch,
    settings: Map<String, Value>,
    state: BatchState,
    journal: Option<Journal>,
    control: &'a Control<'a>,
    on_game: OnGame<'a>,
    waiting: Range<usize>,
    ended: u64,
    pieces: u64,
    /// The time up to which `state.seconds` counts.
    clock: Instant,
    next_save: Instant,
    next_report: Instant,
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
    /// Plays games on one thread, until none is waiting or a stop is requested.
    pub(super) fn work(
        &self,
        player: &mut impl Player,
        ledger: &Mutex<Ledger>,
        control: &Control,
    ) -> Result<()> {
        let lock = || ledger.lock().expect("no thread panics");
        let (Deal { rules, randomizer, seed }, mut length) = (&self.deal, 1);
        let chunk = Chunk { moves: Vec::with_capacity(CHUNK_MOVES), ..Chunk::default() };
        let mut slice = Slice {
            chunk,
            stack_heights: vec![0; rules.lock_rows() + 1],
            evaluations: 0,
            chance: ChanceCount::default(),
        };
        while !control.is_stopped() {
            let Some((index, outcome)) = lock().next_game() else { break };
            slice.chunk.game = self.first_game + index as u64;
            let dealer = Dealer::new(randomizer, *seed, slice.chunk.game);
            let mut game = Game::resume(*rules, dealer, outcome);
            loop {
                let start = Instant::now();
                slice.play(&mut game, player, self.limit, length);
                let now = Instant::now();
                length = if now - start < SLICE { (2 * length).min(CHUNK_MOVES) } else { length.div_ceil(2) };
                let mut outcome = *game.outcome();
                let failure = outcome.end.is_loss().then(|| player.failure()).flatten();
                if failure.is_some() {
                    (outcome.end, slice.chunk.end) = (End::Unfinished, End::Unfinished);
                }
                let mut ledger = lock();
                let committed = ledger.commit(index, &outcome, &slice, now);
                let failure = failure.filter(|failure| !control.stop.explains(failure));
                failure.map_or(committed, Err).inspect_err(|_| ledger.failed = true)?;
                if game.outcome().end != End::Unfinished || ledger.failed || control.is_stopped() {
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Slice {
    fn play(&mut self, game: &mut Game, player: &mut impl Player, limit: Limit, length: usize) {
        let before = player.effort(Sealed);
        self.chunk.start = *game.outcome();
        self.chunk.moves.clear();
        self.stack_heights.fill(0);
        while self.chunk.moves.len() < length
            && let Some(placement) = game.step(player, limit)
        {
            self.chunk.moves.push(placement);
            self.stack_heights[game.stack_height()] += 1;
        }
        self.chunk.end = game.outcome().end;
        let [evaluations, averaged] = [0, 1].map(|i| player.effort(Sealed)[i] - before[i]);
        self.evaluations = evaluations;
        self.chance = ChanceCount { moves: self.chunk.moves.len() as u64, averaged };
    }
}

impl<'a> Ledger<'a> {
    pub(super) fn open(
        batch: &'a Batch,
        conditions: &Conditions,
        control: &'a Control,
        on_game: OnGame<'a>,
    ) -> Result<Self> {
        let Batch { deal, first_game, games, .. } = batch;
        let partial = batch.record.as_deref().map(Journal::partial_path);
        files::check_outputs(
            &[&batch.checkpoint, &batch.record, &partial].into_iter().flatten().collect::<Vec<_>>(),
        )?;
        let mut settings = conditions.identity();
        settings.insert("first_game".to_owned(), (*first_game).into());

        let mut state = BatchState::new(deal.rules);
        if let Some(path) = &batch.checkpoint {
            state = checkpoint::load(path, &settings, deal.rules)?.unwrap_or(state);
            let (path, saved) = (path.display(), state.games.len() as u64);
            ensure!(
                saved <= *games,
                "{path}: this checkpoint holds {saved} games, so {} must be at least that",
                Setting("games")
            );
        }
        for game in &mut state.games {
            if game.end == End::Cap && game.pieces < batch.limit.pieces {
                game.end = End::Unfinished;
            }
        }
        let header = Header { settings: settings.clone(), player: conditions.player.name.clone() };
        let journal =
            batch.record.as_ref().map(|path| Journal::open(path, &header, *first_game, &state.games));
        let mut ended = 0;
        for (index, game) in (0..).zip(&state.games).filter(|(_, game)| game.end != End::Unfinished) {
            on_game(FinishedGame::new(deal, first_game + index, game))?;
            ended += 1;
        }
        let (clock, pieces) = (Instant::now(), state.stack_heights.iter().sum());
        let (journal, waiting, next_save) =
            (journal.transpose()?, 0..*games as usize, clock + SAVE_EVERY / 5);
        Ok(Self {
            batch,
            settings,
            state,
            journal,
            control,
            on_game,
            waiting,
            ended,
            pieces,
            clock,
            next_save,
            next_report: clock,
            failed: false,
        })
    }

    fn next_game(&mut self) -> Option<(usize, Outcome)> {
        let games = &mut self.state.games;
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
        self.state.games[index] = *outcome;
        self.state.evaluations = self.state.evaluations.saturating_add(slice.evaluations);
        self.state.chance.add(slice.chance);
        self.state
            .stack_heights
            .iter_mut()
            .zip(&slice.stack_heights)
            .for_each(|(total, more)| *total += more);
        self.pieces += slice.chunk.moves.len() as u64;
        if outcome.end != End::Unfinished {
            self.ended += 1;
            (self.on_game)(FinishedGame::new(&self.batch.deal, slice.chunk.game, outcome))?;
        }
        if now >= self.next_save {
            self.save()?;
            self.next_save = Instant::now() + SAVE_EVERY.max(50 * now.elapsed());
        }
        if now >= self.next_report {
            self.report();
            self.next_report = now + REPORT_EVERY;
        }
        Ok(())
    }

    fn report(&self) {
        let (Self { ended, pieces, .. }, Batch { games, limit, .. }) = (self, self.batch);
        let share = (*pieces as f64 / limit.pieces as f64).max(*ended as f64) / *games as f64;
        self.control
            .progress(share, format_args!("{} pieces, {ended} of {games} games over", grouped(*pieces)));
    }

    fn save(&mut self) -> Result<()> {
        self.state.seconds += std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
        // The recording goes first, so that it always holds every move that the checkpoint counts.
        self.journal.as_mut().map_or(Ok(()), Journal::sync)?;
        self.batch
            .checkpoint
            .as_ref()
            .map_or(Ok(()), |path| checkpoint::save(path, &self.settings, &self.state))
    }

    /// The games, and whether they were saved.
    pub(super) fn close(mut self) -> (BatchState, Result<()>) {
        let saved = self.save().and_then(|()| {
            self.journal.map_or(Ok(()), |journal| journal.finish(self.batch.first_game, &self.state.games))
        });
        (self.state, saved)
    }
}
