//! A whole recording in order, a chunk at a time, with the pieces that the player had at each move.

use quadrop_base::error::Result;
use quadrop_formats::recording::{Chunk, Reader};
use quadrop_game::{Bag, Columns, MAX_PREVIEW, Piece, Placement, Streak, Supply};
use quadrop_run::Control;
use smallvec::SmallVec;

use super::dealing::{Dealing, Dealt, in_sight};

/// The pieces that a player had before it at one move.
#[derive(Clone, Debug)]
pub struct Sight {
    /// The current piece and the preview, as far as they are known.
    pub queue: SmallVec<[Piece; 1 + MAX_PREVIEW]>,
    pub held: Option<Piece>,
    pub streak: Streak,
    pub waiting: u32,
    bag: Bag,
}

impl Sight {
    /// On the first of these turns, with no streak and no garbage.
    pub(crate) fn of(turns: &[Dealt]) -> Self {
        let seen = in_sight(turns);
        Self {
            queue: seen.iter().map(|dealt| dealt.piece).collect(),
            held: seen.first().and_then(|dealt| dealt.held),
            streak: Streak::NONE,
            waiting: 0,
            bag: seen.last().map_or(Bag::ENDLESS, |dealt| dealt.bag),
        }
    }

    /// Where only the piece that was placed is known, if any was.
    pub(crate) fn placing(played: Option<Placement>) -> Self {
        Self::of(played.as_ref().map(Dealt::as_placed).as_slice())
    }

    pub(crate) fn supply(&self) -> Supply<'_> {
        Supply { queue: &self.queue, held: self.held, bag: self.bag }
    }
}

/// A chunk, with all that is needed to judge it apart from the others.
pub struct Segment {
    pub chunk: Chunk,
    /// The moves before it in the whole recording.
    pub offset: u64,
    pub ends_game: bool,
    /// Whether the file gave the pieces. If not, they are those that were placed, with nothing held.
    pub is_dealt: bool,
    /// For each move, and for some after the last.
    turns: Vec<Dealt>,
    /// Before each move, if they are counted.
    streaks: Vec<Streak>,
}

impl Segment {
    /// What was in sight once `index` of the chunk's moves had been made.
    pub(crate) fn sight(&self, index: usize, preview: usize) -> Sight {
        let turns = &self.turns[index.min(self.turns.len())..self.turns.len().min(index + 1 + preview)];
        Sight { streak: self.streaks.get(index).copied().unwrap_or_default(), ..Sight::of(turns) }
    }
}

pub struct Segments {
    pub reader: Reader,
    pub games: u64,
    pub moves: u64,
    /// Whether sights have the streak, which takes a second play through the moves.
    pub counts_streaks: bool,
    /// Where the first chunk is, and how many there are. A file that is still being written grows past those.
    first: u64,
    chunks: usize,
    /// Where each chunk is. Only the `.partial` file of a run on several threads is out of order and needs this.
    order: Option<Vec<u64>>,
    cursor: Cursor,
}

#[derive(Default)]
struct Cursor {
    chunks: usize,
    moves: u64,
    /// A chunk is read ahead, to tell whether the one before it ends its game.
    next: Option<Chunk>,
    game: Option<u64>,
    dealing: Option<Dealing>,
    streak: Streak,
}

impl Segments {
    /// Reads the file once, to count its moves.
    pub(crate) fn read_all(mut reader: Reader, control: &Control) -> Result<Self> {
        let (first, mut last, mut is_sorted) = (reader.offset, None, true);
        let (mut games, mut moves, mut chunks, mut order) = (0, 0, 0, None);
        while is_sorted
            && !control.is_stopped()
            && let Some(chunk) = reader.next_chunk()?
        {
            let place = Some((chunk.game, chunk.start.pieces));
            games += u64::from(last.is_none_or(|(game, _)| game != chunk.game));
            (is_sorted, last) = (last <= place, place);
            (moves, chunks) = (moves + chunk.moves.len() as u64, chunks + 1);
        }
        if !is_sorted {
            reader.seek(first)?;
            let index = reader.index()?;
            games = index.chunk_by(|a, b| a.game == b.game).count() as u64;
            (moves, chunks) = (index.iter().map(|entry| u64::from(entry.moves)).sum(), index.len());
            order = Some(index.into_iter().map(|entry| entry.offset).collect());
        }
        let mut segments = Self {
            reader,
            games,
            moves,
            counts_streaks: false,
            first,
            chunks,
            order,
            cursor: Cursor::default(),
        };
        segments.rewind().map(|()| segments)
    }

    pub(crate) fn rewind(&mut self) -> Result<()> {
        self.reader.seek(self.first)?;
        self.cursor = Cursor::default();
        self.cursor.next = self.read()?;
        Ok(())
    }

    fn read(&mut self) -> Result<Option<Chunk>> {
        let number = self.cursor.chunks;
        self.cursor.chunks += 1;
        match &self.order {
            _ if number >= self.chunks => Ok(None),
            Some(order) => self.reader.chunk_at(order[number]).map(Some),
            None => self.reader.known_chunk().map(Some),
        }
    }

    /// The next segment. Its moves are still to be checked.
    pub(crate) fn next_segment(&mut self) -> Result<Option<Segment>> {
        let ahead = self.read()?;
        let Cursor { moves, next, game, dealing, streak, .. } = &mut self.cursor;
        let Some(chunk) = std::mem::replace(next, ahead) else { return Ok(None) };
        if game.replace(chunk.game) != Some(chunk.game) {
            *dealing = Dealing::new(&self.reader.header, self.reader.rules, chunk.game);
            *streak = Streak::NONE;
        }
        let (rules, mut streaks) = (self.reader.rules, Vec::new());
        if self.counts_streaks {
            // Whoever checks the moves reports an illegal one.
            _ = chunk.replay(rules, |before, placement| {
                streaks.push(*streak);
                streak.lock(rules, &Columns::of(&before.board), placement);
            });
        }
        let dealt = dealing.as_mut().and_then(|dealing| {
            let turns: Option<Vec<_>> =
                chunk.moves.iter().map(|&placement| dealing.follow(placement)).collect();
            Some(turns?.into_iter().chain(dealing.coming()).collect())
        });
        dealing.take_if(|_| dealt.is_none());
        let sequel = next.as_ref().filter(|next| next.game == chunk.game);
        let turns = dealt.unwrap_or_else(|| {
            let later = sequel.into_iter().flat_map(|next| &next.moves).take(1 + MAX_PREVIEW);
            chunk.moves.iter().chain(later).map(Dealt::as_placed).collect()
        });
        let offset = *moves;
        *moves += chunk.moves.len() as u64;
        Ok(Some(Segment {
            offset,
            ends_game: sequel.is_none(),
            is_dealt: dealing.is_some(),
            turns,
            streaks,
            chunk,
        }))
    }
}
