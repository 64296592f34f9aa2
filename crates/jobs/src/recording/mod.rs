//! Recorded games: writing them while a batch runs, and reading any move without playing from the start.

mod dealing;
mod journal;
mod keep;
mod replay;
mod segments;
mod trace;
mod verify;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use journal::Journal;
use quadrop_base::error::{Place, Result, check_positive, ensure, invalid, io_error};
use quadrop_base::files;
use quadrop_base::text::grouped;
use quadrop_formats::animation;
use quadrop_formats::recording::{self as format, Chunk, Reader};
use quadrop_game::notation::fumen;
use quadrop_game::notation::positions::Position;
use quadrop_game::scene::Scene;
use quadrop_game::{Columns, End, MAX_PREVIEW, Outcome, Placement, Rules, Streak};
use quadrop_run::Control;
pub use replay::Replay;
pub(crate) use segments::{Segment, Segments, Sight};

pub(crate) use self::dealing::Dealing;
use self::dealing::in_sight;

/// Moves before a position that are played to give its cells their colours.
const COLOURED_MOVES: u64 = 200;

/// An open file of games, as [`Batch::record`](crate::Batch::record) writes. It is read a piece at a time, so it can
/// be of any length.
///
/// ```
/// use quadrop::{Batch, Bot, Limit, Model, Recording, Rules};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("game.rec");
/// let batch = Batch::new(Rules::default()).limit(Limit::pieces(100)).record(&path);
/// let report = batch.run(&Bot::new(Model::builtin("dt20")?))?;
///
/// let mut recording = Recording::open(&path)?;
/// assert_eq!(recording.position(0, 100)?, report.games[0]);
/// assert_eq!(recording.verify()?, None);
/// println!("{}", recording.fumen(0, 90..100)?);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct Recording {
    #[doc(hidden)]
    pub file: format::Recording,
    path: PathBuf,
    games: Vec<RecordedGame>,
    /// The chunk read last.
    chunk: Option<Chunk>,
}

/// A game of a [`Recording`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedGame {
    /// Its number, among the games of its seed.
    pub game: u64,
    /// The moves that are recorded.
    pub pieces: u64,
    /// Why play stopped after them.
    pub end: End,
}

/// Reads the header of any recording. A run that was killed, or is still going, has only its partial file.
pub fn open(path: &Path) -> Result<Reader> {
    let partial = Journal::partial_path(path);
    ensure!(
        path.exists() || !partial.exists(),
        "{}: its run has not finished; what it has recorded is in {}",
        path.display(),
        partial.display()
    );
    Reader::open(path)
}

impl Recording {
    /// Reads the header, and finds where each game is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(open(path.as_ref())?)
    }

    #[doc(hidden)]
    pub fn read(reader: Reader) -> Result<Self> {
        let (path, file) = (reader.name.clone(), format::Recording::new(reader)?);
        let game =
            |last: format::Entry| RecordedGame { game: last.game, pieces: last.reach(), end: last.end };
        let games = file.games().into_iter().map(game).collect();
        Ok(Self { file, path, games, chunk: None })
    }

    /// The rules of its games.
    pub fn rules(&self) -> Rules {
        self.file.rules
    }

    /// Who played: the name of a model or of a user's type, or `human`.
    pub fn player(&self) -> &str {
        &self.file.header.player
    }

    /// Whether the file was cut off. It is good up to the cut.
    pub fn is_cut(&self) -> bool {
        self.file.is_cut
    }

    /// Its games, in order.
    pub fn games(&self) -> &[RecordedGame] {
        &self.games
    }

    /// The number and the pieces of each.
    #[doc(hidden)]
    pub fn lengths(&self) -> Vec<(u64, u64)> {
        self.games.iter().map(|game| (game.game, game.pieces)).collect()
    }

    /// The game with this number.
    #[doc(hidden)]
    pub fn game(&self, number: u64) -> Result<RecordedGame> {
        let name = self.path.display();
        ensure!(!self.games.is_empty(), "{name}: this recording holds no game");
        let (first, last) = (self.games[0].game, self.games[self.games.len() - 1].game);
        let absent = |_| invalid!("{name}: this holds games {first} to {last}, and no game {number}");
        Ok(self.games[self.games.binary_search_by_key(&number, |game| game.game).map_err(absent)?])
    }

    /// The chunk that holds the move after `pieces`, or the game's last. Its moves are legal.
    fn chunk(&mut self, game: u64, pieces: u64) -> Result<&Chunk> {
        let entries = &self.file.index[self.file.entries_of(game)];
        let entry = entries.iter().rfind(|entry| entry.start <= pieces).copied();
        let entry = entry.ok_or_else(|| self.missing(pieces))?;
        let cached =
            self.chunk.take().filter(|chunk| (chunk.game, chunk.start.pieces) == (entry.game, entry.start));
        let read = || {
            let chunk = self.file.chunk(entry)?;
            chunk
                .replay(self.file.rules, |_, _| ())
                .at("this recording is wrong")
                .in_file(&self.path)
                .map(|_| chunk)
        };
        let chunk = cached.map_or_else(read, Ok)?;
        Ok(self.chunk.insert(chunk))
    }

    fn missing(&self, pieces: u64) -> quadrop_base::error::Error {
        invalid!("{}: move {} is missing from this recording", self.path.display(), pieces + 1)
    }

    /// The moves of a game with these numbers, counting from 0, as far as the game goes.
    pub fn moves(&mut self, game: u64, numbers: Range<u64>) -> Result<Vec<Placement>> {
        let (mut moves, mut next, end) =
            (Vec::new(), numbers.start, numbers.end.min(self.game(game)?.pieces));
        while next < end {
            let chunk = self.chunk(game, next)?;
            moves.extend(
                chunk.moves.iter().skip((next - chunk.start.pieces) as usize).take((end - next) as usize),
            );
            if next == numbers.start + moves.len() as u64 {
                return Err(self.missing(next));
            }
            next = numbers.start + moves.len() as u64;
        }
        Ok(moves)
    }

    /// Where a game stood after so many pieces, less its attack, its streak and the held piece.
    /// [`Self::position_with_queue`] has that piece.
    pub fn position(&mut self, game: u64, pieces: u64) -> Result<Outcome> {
        Ok(self.scene(game, pieces)?.0)
    }

    /// The board after so many pieces, with the held piece, the next eight and the streak, ready for an
    /// [`Analysis`](crate::Analysis). A lost game's queue ends with the piece that had no move.
    ///
    /// A file of version 1 does not store a given sequence, so there the queue is the pieces that were placed next, and
    /// nothing is held.
    pub fn position_with_queue(&mut self, game: u64, pieces: u64) -> Result<Position> {
        let (whole, board) = (self.game(game)?, self.position(game, pieces)?.board);
        let placed = self.moves(game, pieces..pieces + 1 + MAX_PREVIEW as u64)?;
        let mut dealing = Dealing::new(&self.file.header, self.rules(), game);
        for place in self.file.entries_of(game) {
            let entry = self.file.index[place];
            if entry.start < pieces && dealing.is_some() {
                let moves = self.file.chunk(entry)?.moves;
                dealing = dealing
                    .and_then(|dealing| dealing.after(moves.iter().take((pieces - entry.start) as usize)));
            }
        }
        let (mut queue, mut held) = (Vec::from_iter(placed.iter().map(|placement| placement.piece())), None);
        if let Some(dealing) = dealing.filter(|dealing| dealing.clone().after(&placed).is_some()) {
            let turns: Vec<_> = dealing.coming().collect();
            queue = in_sight(&turns).iter().map(|dealt| dealt.piece).collect();
            held = turns.first().and_then(|dealt| dealt.held);
        }
        if whole.end.is_loss() && placed.len() < queue.len() {
            let last = Columns::of(&self.position(game, whole.pieces)?.board);
            queue.truncate(placed.len() + usize::from(!self.rules().is_topped_out(&last)));
        }
        let mut position = Position::new(board, queue);
        (position.held, position.height) = (held, Some(self.rules().height()));
        let streak = self.streak(game, pieces)?;
        (position.combo, position.back_to_back) = (streak.combo, streak.back_to_back);
        position.rules = Some(self.rules());
        Ok(position)
    }

    /// It looks ever further back, until it has seen where the chain began. No combo lasts that long.
    fn streak(&mut self, game: u64, pieces: u64) -> Result<Streak> {
        let (rules, mut back) = (self.rules(), COLOURED_MOVES);
        while rules.steers() {
            let (from, mut streak, mut has_broken) = (pieces.saturating_sub(back), Streak::NONE, false);
            let mut board = self.position(game, from)?.board;
            for placement in self.moves(game, from..pieces)? {
                has_broken |=
                    streak.lock(rules, &Columns::of(&board), placement).lines > 0 && streak.back_to_back == 0;
                board.place(placement);
            }
            if has_broken || from == 0 {
                return Ok(streak);
            }
            back *= 4;
        }
        Ok(Streak::NONE)
    }

    /// Like [`Self::position`], with the colours of the cells.
    #[doc(hidden)]
    pub fn scene(&mut self, game: u64, pieces: u64) -> Result<(Outcome, Scene)> {
        let whole = self.game(game)?;
        ensure!(
            pieces <= whole.pieces,
            "{}: game {game} has only {} pieces",
            self.path.display(),
            grouped(whole.pieces)
        );
        let coloured_from = pieces.saturating_sub(COLOURED_MOVES);
        let mut outcome = self.chunk(game, coloured_from)?.start;
        let mut scene = Scene::of(&outcome.board);
        for placement in self.moves(game, outcome.pieces..pieces)? {
            outcome.place(placement);
            match outcome.pieces > coloured_from {
                true => scene.lock(placement),
                false => scene = Scene::of(&outcome.board),
            }
        }
        outcome.end = if pieces == whole.pieces { whole.end } else { outcome.end };
        Ok((outcome, scene))
    }

    /// Checks every move against the reference simulator, and returns the first thing that is wrong.
    pub fn verify(&mut self) -> Result<Option<String>> {
        self.verify_with(&Control::new())
    }

    /// Like [`Self::verify`]. If it is stopped, the rest of the file goes unchecked.
    pub fn verify_with(&mut self, control: &Control) -> Result<Option<String>> {
        control.refuse_cluster()?;
        control.install(|| verify::verify(&mut self.file, control))
    }

    /// Up to 100,000 moves of a game as a fumen, the code that the community's tools share.
    pub fn fumen(&mut self, game: u64, numbers: Range<u64>) -> Result<String> {
        let (outcome, _, moves) = self.excerpt(game, numbers, fumen::MAX_PAGES)?;
        fumen::encode(&outcome.board, &moves)
    }

    /// Draws up to 5,000 moves of a game as an animation, at `speed` pieces a second.
    pub fn save_gif(
        &mut self,
        game: u64,
        numbers: Range<u64>,
        speed: f64,
        path: impl AsRef<Path>,
    ) -> Result<()> {
        let path = path.as_ref().to_owned();
        check_positive("speed", speed)?;
        files::check_not_inputs([&path], [self.path.clone()])?;
        let (_, scene, moves) = self.excerpt(game, numbers, animation::MAX_MOVES)?;
        // Browsers stretch a frame that is shorter than two hundredths of a second.
        let (rows, delay) = (self.rules().lock_rows(), (100.0 / speed).clamp(4.0, 6000.0) as u16);
        files::write_with(&path, |out| {
            animation::write_gif(out, scene, &moves, rows, delay).map_err(io_error(&path))
        })
    }

    /// Up to `limit` moves, and the position before them.
    fn excerpt(
        &mut self,
        game: u64,
        numbers: Range<u64>,
        limit: usize,
    ) -> Result<(Outcome, Scene, Vec<Placement>)> {
        let (outcome, scene) = self.scene(game, numbers.start)?;
        let (start, end) = (numbers.start, numbers.end.min(self.game(game)?.pieces));
        ensure!(start <= end, "the end, {end}, comes before the start, {start}");
        ensure!(end - start <= limit as u64, "that is {} moves, and the limit is {limit}", end - start);
        Ok((outcome, scene, self.moves(game, start..end)?))
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recording").field("path", &self.path).finish_non_exhaustive()
    }
}
