//! How the threads of a batch share its games.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use quadrop_base::error::Result;
use quadrop_base::text::grouped;
use quadrop_engine::{Game, Player};
use quadrop_formats::checkpoint::{BatchState, ChanceCount};
use quadrop_formats::recording::{CHUNK_MOVES, Chunk};
use quadrop_game::{Dealer, End, Limit, Outcome};
use quadrop_run::{Control, Halt};

use super::store::Store;
use super::{FinishedGame, Plan};
use crate::{Conditions, Deal, Journal};

/// The time between checkpoints, unless saving takes more than a fiftieth of that.
const SAVE_EVERY: Duration = Duration::from_millis(500);
/// A thread reports about this often, so that progress is seen and saved whatever the player's speed.
const SLICE: Duration = Duration::from_millis(10);
/// The time between reports of progress.
const REPORT_EVERY: Duration = Duration::from_millis(100);

pub(crate) type OnGame<'a> = &'a mut (dyn FnMut(FinishedGame) -> Result<()> + Send);

/// All that the threads share. It changes a whole slice of a game at a time, so it can always be saved.
pub(super) struct Ledger<'a> {
    batch: &'a Plan,
    state: BatchState,
    store: Store<'a>,
    control: &'a Control<'a>,
    on_game: OnGame<'a>,
    waiting: Range<usize>,
    ended: u64,
    pieces: u64,
    start: Instant,
    /// The time up to which `state.seconds` counts.
    clock: Instant,
    next_save: Instant,
    next_report: Instant,
}

/// What one thread has played since it last reported.
struct Slice {
    chunk: Chunk,
    /// It has no games.
    counts: BatchState,
}

impl Plan {
    /// Plays games on one thread, until none is waiting or it is time to halt.
    pub(super) fn work(&self, player: &mut dyn Player, ledger: &Mutex<Ledger>, halt: &Halt) -> Result<()> {
        let lock = || ledger.lock().expect("no thread panics");
        let (Deal { rules, randomizer, seed }, limit, mut length) = (&self.conditions.deal, self.cap(), 1);
        let chunk = Chunk { moves: Vec::with_capacity(CHUNK_MOVES), ..Chunk::default() };
        let mut slice = Slice { chunk, counts: BatchState::new(*rules) };
        while !halt.is_due() {
            let Some((index, outcome)) = lock().next_game() else { break };
            slice.chunk.game = self.first_game + index as u64;
            let dealer = Dealer::new(randomizer, *seed, slice.chunk.game);
            let mut game = Game::resume(*rules, dealer, outcome);
            while game.outcome().end == End::Unfinished && !halt.is_due() {
                let start = Instant::now();
                slice.play(&mut game, player, limit, length, halt);
                let now = Instant::now();
                length = if now - start < SLICE { (2 * length).min(CHUNK_MOVES) } else { length.div_ceil(2) };
                let mut outcome = *game.outcome();
                let failure = outcome.end.is_loss().then(|| player.failure()).flatten();
                if failure.is_some() {
                    (outcome.end, slice.chunk.end) = (End::Unfinished, End::Unfinished);
                }
                let committed = lock().commit(index, &outcome, &slice, now);
                failure.map_or(Ok(()), |failure| halt.fail(failure)).and(committed)?;
            }
        }
        Ok(())
    }
}

impl Slice {
    fn play(&mut self, game: &mut Game, player: &mut dyn Player, limit: Limit, length: usize, halt: &Halt) {
        let (Self { chunk, counts }, before) = (self, player.effort());
        chunk.start = *game.outcome();
        chunk.moves.clear();
        counts.stack_heights.fill(0);
        let highest = counts.stack_heights.len() - 1;
        // Moves that clear nothing are counted too, which saves a branch.
        let (length, mut lines, mut clears) =
            (length.min(Journal::room_after(&chunk.start)), chunk.start.lines, [0; 5]);
        game.play_while(player, limit, &mut |game, placement| {
            chunk.moves.push(placement);
            // Where nothing locks out, a stack can pass the last count.
            counts.stack_heights[game.stack_height().min(highest)] += 1;
            clears[(game.outcome().lines - lines) as usize] += 1;
            lines = game.outcome().lines;
            chunk.moves.len() < length && !halt.is_due()
        });
        chunk.end = game.outcome().end;
        let after = player.effort();
        let (evaluations, averaged) =
            (after.evaluations - before.evaluations, after.chance_moves - before.chance_moves);
        (counts.evaluations, counts.clears) = (evaluations, clears.last_chunk().copied());
        counts.chance = ChanceCount { moves: chunk.moves.len() as u64, averaged };
    }
}

impl<'a> Ledger<'a> {
    pub(super) fn open(batch: &'a Plan, control: &'a Control, on_game: OnGame<'a>) -> Result<Self> {
        let Plan { conditions: Conditions { deal, .. }, first_game, games, .. } = batch;
        let (mut store, state) = Store::open(batch, control)?;
        // A run that is killed at once can then be resumed.
        store.save(&state)?;
        let mut ended = 0;
        for (index, game) in (0..).zip(&state.games).filter(|(_, game)| game.end != End::Unfinished) {
            on_game(FinishedGame::new(deal, first_game + index, game))?;
            ended += 1;
        }
        let (start, pieces) = (Instant::now(), state.stack_heights.iter().sum());
        Ok(Self {
            batch,
            state,
            store,
            control,
            on_game,
            waiting: 0..*games as usize,
            ended,
            pieces,
            start,
            clock: start,
            next_save: start + SAVE_EVERY / 5,
            next_report: start,
        })
    }

    fn next_game(&mut self) -> Option<(usize, Outcome)> {
        let games = &mut self.state.games;
        let is_open = |&index: &usize| games.get(index).is_none_or(|game| game.end == End::Unfinished);
        let index = self.waiting.find(is_open)?;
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
        self.store.record(&slice.chunk)?;
        self.state.games[index] = *outcome;
        self.state.add_counts(&slice.counts);
        self.pieces += slice.chunk.moves.len() as u64;
        if outcome.end != End::Unfinished {
            self.ended += 1;
            (self.on_game)(FinishedGame::new(&self.batch.conditions.deal, slice.chunk.game, outcome))?;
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
        let (Self { ended, pieces, .. }, Plan { games, seconds, .. }) = (self, self.batch);
        let share = (*pieces as f64 / self.batch.cap().pieces as f64).max(*ended as f64) / *games as f64;
        let spent = seconds.map_or(0.0, |seconds| self.start.elapsed().as_secs_f64() / seconds);
        let pieces = grouped(*pieces);
        self.control
            .progress(share.max(spent), format_args!("{pieces} pieces, {ended} of {games} games over"));
    }

    fn save(&mut self) -> Result<()> {
        self.state.seconds += std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
        self.store.save(&self.state)
    }

    /// The games, and whether they were saved.
    pub(super) fn close(mut self) -> (BatchState, Result<()>) {
        let saved = self.save().and_then(|()| self.store.close(self.control));
        (self.state, saved)
    }
}
