//! Any move of a recorded game, without playing the game from its start.

use std::ops::Range;

use crate::error::{Place, Result, invalid};
use crate::formats::recording::{Chunk, Entry, Recording};
use crate::formats::scene::Scene;
use crate::game::{Outcome, Placement};

/// Moves before a position that are played to give its cells their colours.
const COLOURED_MOVES: u64 = 200;

pub(crate) struct Playback {
    pub recording: Recording,
    /// The last chunk of the game that is open.
    pub game: Entry,
    /// The chunk read last.
    chunk: Option<Chunk>,
}

impl Playback {
    /// Opens the game with this number, or else the first.
    pub(crate) fn new(recording: Recording, game: Option<u64>) -> Result<Self> {
        let games = recording.games();
        let found = games.iter().find(|entry| game.is_none_or(|game| game == entry.game));
        let game = *found.ok_or_else(|| match (games.first(), games.last(), game) {
            (Some(first), Some(last), Some(game)) => {
                invalid!("this holds games {} to {}, and no game {game}", first.game, last.game)
            }
            _ => invalid!("this recording holds no game"),
        })?;
        Ok(Self { recording, game, chunk: None })
    }

    /// The chunk that holds the move after `pieces`, or the game's last. Its moves are legal.
    fn chunk(&mut self, pieces: u64) -> Result<&Chunk> {
        let entries = &self.recording.index[self.recording.entries_of(self.game.game)];
        let entry = *entries.iter().rfind(|entry| entry.start <= pieces).ok_or_else(|| missing(pieces))?;
        let cached =
            self.chunk.take().filter(|chunk| (chunk.game, chunk.start.pieces) == (entry.game, entry.start));
        let read = || {
            let chunk = self.recording.chunk(entry)?;
            chunk.replay(self.recording.rules, |_, _| ()).at("this recording is wrong").map(|_| chunk)
        };
        let chunk = cached.map_or_else(read, Ok)?;
        Ok(self.chunk.insert(chunk))
    }

    /// The moves with these numbers, counting from 0, as far as the game goes.
    pub(crate) fn moves(&mut self, numbers: Range<u64>) -> Result<Vec<Placement>> {
        let (mut moves, mut next, end) = (Vec::new(), numbers.start, numbers.end.min(self.game.reach()));
        while next < end {
            let chunk = self.chunk(next)?;
            let rest =
                chunk.moves.get((next - chunk.start.pieces) as usize..).filter(|rest| !rest.is_empty());
            moves.extend(rest.ok_or_else(|| missing(next))?.iter().take((end - next) as usize));
            next = numbers.start + moves.len() as u64;
        }
        Ok(moves)
    }

    /// Where the game stood after so many pieces.
    pub(crate) fn after(&mut self, pieces: u64) -> Result<(Outcome, Scene)> {
        let coloured_from = pieces.saturating_sub(COLOURED_MOVES);
        let mut outcome = self.chunk(coloured_from)?.start;
        let mut scene = Scene::of(&outcome.board);
        for placement in self.moves(outcome.pieces..pieces)? {
            outcome.place(placement);
            match outcome.pieces > coloured_from {
                true => scene.lock(placement),
                false => scene = Scene::of(&outcome.board),
            }
        }
        outcome.end = if pieces == self.game.reach() { self.game.end } else { outcome.end };
        Ok((outcome, scene))
    }
}

fn missing(pieces: u64) -> crate::Error {
    invalid!("move {} is missing from this recording", pieces + 1)
}
