//! Recorded games: two bytes a move, in checksummed chunks that each start from a whole position.
//!
//! So a reader can jump to any move, and a file that was cut off is good up to the cut.

mod reader;

use std::path::Path;
use std::sync::Arc;

use quadrop_base::error::{Place, Result, ensure, invalid};
use quadrop_game::notation::queue;
use quadrop_game::{Board, Columns, End, Outcome, Piece, Placement, Randomizer, Rules, State};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::reader::Reader;

const MAGIC: &[u8] = quadrop_base::files::RECORDING_MAGIC;
/// The most bytes in a frame.
const LONGEST_FRAME: usize = 1 << 16;
/// The most moves in a chunk.
pub const CHUNK_MOVES: usize = 4096;
const ENDS: [End; 4] = [End::Unfinished, End::TopOut, End::NoMove, End::Cap];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The rules and how pieces were dealt, and for a bot whatever else decided its moves.
    pub settings: Map<String, Value>,
    /// A model's name, or `human`.
    pub player: String,
    /// The format's version tells which.
    #[serde(skip)]
    pub contents: Contents,
}

/// What follows a header.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Contents {
    /// Version 1: chunks of one player's games.
    #[default]
    Games,
    /// Version 2: the events and the result of each game of a match, in order.
    Match,
    /// Version 3: the letters of a given sequence and a line ending, and then the chunks of its game.
    Sequence(Arc<[Piece]>),
}

/// Some consecutive moves of one game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chunk {
    pub game: u64,
    /// Where the game stood before these moves.
    pub start: Outcome,
    pub moves: Vec<Placement>,
    /// Whether the game stopped after them.
    pub end: End,
}

/// A length, a payload and its checksum.
pub fn frame(payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_le_bytes(), payload, &crc32fast::hash(payload).to_le_bytes()].concat()
}

impl Header {
    /// For one player's games. Pieces that no seed can give back are stored.
    pub fn new(settings: Map<String, Value>, player: &str, randomizer: &Randomizer) -> Self {
        let contents = match randomizer {
            Randomizer::Sequence(pieces) => Contents::Sequence(pieces.clone()),
            _ => Contents::Games,
        };
        Self { settings, player: player.to_owned(), contents }
    }

    pub fn is_match(&self) -> bool {
        self.contents == Contents::Match
    }

    /// The start of a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (version, letters) = match &self.contents {
            Contents::Games => (1, String::new()),
            Contents::Match => (2, String::new()),
            Contents::Sequence(pieces) => (3, queue::letters(pieces) + "\n"),
        };
        let json = serde_json::to_vec(self).expect("the keys are strings");
        let frames = [&json[..]].into_iter().chain(letters.as_bytes().chunks(LONGEST_FRAME)).flat_map(frame);
        MAGIC.iter().copied().chain([version]).chain(frames).collect()
    }

    fn rules(&self) -> Result<Rules> {
        let name = self.settings.get("rules").and_then(Value::as_str);
        let height = self.settings.get("height").and_then(Value::as_u64);
        let [hold, tucks] =
            ["has_hold", "has_tucks"].map(|key| self.settings.get(key).is_none_or(|value| value != false));
        Ok(Rules::named(name.unwrap_or_default(), height.map(|height| height as usize))?
            .allowing(hold, tucks))
    }
}

impl Chunk {
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { game, start, moves, end } = self;
        let mut payload = [*game, start.pieces, start.lines, start.score].map(u64::to_le_bytes).concat();
        // The format does not say why a player gave no move.
        let end = if *end == End::Forfeit { End::TopOut } else { *end };
        let end = ENDS.iter().position(|&known| known == end).expect("every end has a number");
        payload.extend([end as u8, 0, start.board.rows().len() as u8]);
        payload.extend(start.board.rows().iter().flat_map(|row| row.to_le_bytes()));
        let code = |m: &Placement| {
            m.piece as u16 | u16::from(m.rotation) << 3 | u16::from(m.x) << 5 | u16::from(m.y) << 9
        };
        payload.extend(moves.iter().flat_map(|placement| code(placement).to_le_bytes()));
        frame(&payload)
    }

    fn parse(payload: &[u8]) -> Result<Self> {
        let malformed = || invalid!("a chunk is malformed");
        let (counts, rest) = payload.split_first_chunk::<32>().ok_or_else(malformed)?;
        let [game, pieces, lines, score] =
            std::array::from_fn(|i| u64::from_le_bytes(counts.as_chunks().0[i]));
        let (&[end, _hold, rows], rest) = rest.split_first_chunk().ok_or_else(malformed)?;
        let words: Vec<u16> = rest.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        let (rows, codes) = words.split_at_checked(rows.into()).ok_or_else(malformed)?;
        let mut start = Outcome::default();
        (start.pieces, start.lines, start.score, start.board) =
            (pieces, lines, score, Board::from_rows(rows)?);
        if codes.len() > CHUNK_MOVES || pieces.max(score) > 1 << 62 || !start.conserves_cells() {
            return Err(malformed());
        }
        let placement = |(number, &code): (u64, &u16)| {
            let piece = Piece::ALL.get(usize::from(code & 7));
            let [rotation, x, y] = [code >> 3 & 3, code >> 5 & 15, code >> 9].map(|field| field as u8);
            (piece.and_then(|&piece| Placement::checked(piece, rotation, x, y)))
                .ok_or_else(|| invalid!("game {game}, move {number}: this is no placement of any piece"))
        };
        let moves = (pieces + 1..).zip(codes).map(placement).collect::<Result<_>>()?;
        Ok(Self { game, start, moves, end: *ENDS.get(usize::from(end)).ok_or_else(malformed)? })
    }

    /// Refuses a chunk that does not start where the moves before it led.
    pub fn check_follows(&self, before: &Outcome) -> Result<()> {
        ensure!(
            before.ending(End::Unfinished) == self.start && !before.end.is_loss(),
            "game {}, move {}: the stored position does not follow from the moves",
            self.game,
            before.pieces + 1
        );
        Ok(())
    }

    /// Plays the moves, handing `visit` each one with the position before it. An illegal move is an error.
    pub fn replay(&self, rules: Rules, mut visit: impl FnMut(&Outcome, Placement)) -> Result<Outcome> {
        rules.check_board(&self.start.board).at(format_args!("game {}", self.game))?;
        // A recording has only the pieces that were placed, so each counts as the current one.
        let mut state = State { board: Columns::of(&self.start.board), held: None };
        // The move before the chunk may have cleared a line.
        let (mut outcome, mut has_cleared) = (self.start, self.start.pieces > 0);
        for &placement in &self.moves {
            ensure!(
                !rules.is_topped_out(&state.board)
                    && rules.after_clear(has_cleared).allows(&state.board, placement),
                "game {}, move {}: {} cannot come to rest on {:?} under {rules}",
                self.game,
                outcome.pieces + 1,
                placement.piece,
                placement.cells()
            );
            visit(&outcome, placement);
            state.apply(placement.piece, placement);
            has_cleared = outcome.place(placement) > 0;
        }
        Ok(outcome.ending(self.end))
    }
}

/// Where a chunk is, and which moves it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub game: u64,
    /// Moves before this chunk's first.
    pub start: u64,
    pub offset: u64,
    pub moves: u16,
    pub end: End,
}

/// An open recording. It holds an index, and reads chunks when they are asked for.
pub struct Recording {
    reader: Reader,
    pub header: Header,
    pub rules: Rules,
    /// By game, and then by move.
    pub index: Vec<Entry>,
    /// Whether the file stops in the middle of a chunk.
    pub is_cut: bool,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(Reader::open(path)?)
    }

    /// Indexes the chunks.
    pub fn new(mut reader: Reader) -> Result<Self> {
        let index = reader.index()?;
        Ok(Self { header: reader.header.clone(), rules: reader.rules, is_cut: reader.is_cut, index, reader })
    }

    pub fn chunk(&mut self, entry: Entry) -> Result<Chunk> {
        self.reader.chunk_at(entry.offset)
    }

    /// Plays one game from its start, handing `visit` each move with the position before it.
    pub fn replay(&mut self, game: u64, mut visit: impl FnMut(&Outcome, Placement)) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for i in self.entries_of(game) {
            let chunk = self.chunk(self.index[i])?;
            chunk.check_follows(&outcome).in_file(&self.reader.name)?;
            outcome = chunk.replay(self.rules, &mut visit).in_file(&self.reader.name)?;
        }
        Ok(outcome)
    }

    /// Where one game's chunks are in the index.
    pub fn entries_of(&self, game: u64) -> std::ops::Range<usize> {
        self.index.partition_point(|entry| entry.game < game)
            ..self.index.partition_point(|entry| entry.game <= game)
    }

    /// The last entry of each game.
    pub fn games(&self) -> Vec<Entry> {
        self.index.chunk_by(|a, b| a.game == b.game).map(|entries| entries[entries.len() - 1]).collect()
    }
}

impl Entry {
    /// The moves of the game up to the end of this chunk.
    pub fn reach(self) -> u64 {
        self.start + u64::from(self.moves)
    }
}
