//! A recording of either kind that is held in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadrop_base::error::Result;
use quadrop_formats::recording::Reader;
use quadrop_game::Rules;
use quadrop_game::scene::Tile;

use crate::{MatchRecording, Recording, View};

/// The contents of any recording, to step through or to [review](crate::Review::page).
///
/// ```
/// let bytes = std::fs::read("../../tests/data/match-v2.rec").unwrap();
/// let [a, b] = &quadrop::live::Replay::new("match.rec", bytes)?.views(0, 30)?[..] else { panic!() };
/// assert_eq!(a.pieces + b.pieces, 30);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Debug)]
pub struct Replay {
    name: PathBuf,
    bytes: Arc<[u8]>,
    games: Games,
}

#[derive(Debug)]
enum Games {
    Alone(Box<Recording>),
    Match(Box<MatchRecording>),
}

impl Replay {
    /// Errors call the bytes `name`.
    pub fn new(name: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) -> Result<Self> {
        let (name, bytes) = (name.as_ref().to_owned(), bytes.into());
        let reader = Reader::of(Arc::clone(&bytes), &name)?;
        let games = match reader.header.is_match() {
            true => Games::Match(Box::new(MatchRecording::read(reader)?)),
            false => Games::Alone(Box::new(Recording::read(reader)?)),
        };
        Ok(Self { name, bytes, games })
    }

    pub(crate) fn reader(&self) -> Result<Reader> {
        Reader::of(Arc::clone(&self.bytes), &self.name)
    }

    /// The rules of its games.
    pub fn rules(&self) -> Rules {
        match &self.games {
            Games::Alone(games) => games.rules(),
            Games::Match(games) => games.rules(),
        }
    }

    /// The name of its player, or those of both sides.
    pub fn players(&self) -> Vec<&str> {
        match &self.games {
            Games::Alone(games) => vec![games.player()],
            Games::Match(games) => games.players().into(),
        }
    }

    /// Whether the file was cut off. It is good up to the cut.
    pub fn is_cut(&self) -> bool {
        match &self.games {
            Games::Alone(games) => games.is_cut(),
            Games::Match(games) => games.is_cut(),
        }
    }

    /// The number of each game, and the pieces that were placed in it.
    pub fn lengths(&self) -> Vec<(u64, u64)> {
        match &self.games {
            Games::Alone(games) => games.lengths(),
            Games::Match(games) => games.lengths(),
        }
    }

    /// Each player after this many pieces of a game. A queue starts with the current piece. Alone, the next move shows as
    /// a ghost, and attack is not counted.
    pub fn views(&mut self, game: u64, pieces: u64) -> Result<Vec<View>> {
        match &mut self.games {
            Games::Alone(games) => {
                let ((outcome, scene), next) =
                    (games.scene(game, pieces)?, games.moves(game, pieces..pieces + 1)?);
                let scene =
                    next.iter().fold(scene, |scene, &next| scene.with(next, Tile::Ghost(next.piece())));
                let own = games.position_with_queue(game, pieces)?;
                let (held, queue, combo, back_to_back) = (own.held, own.queue, own.combo, own.back_to_back);
                Ok(vec![View { held, queue, combo, back_to_back, ..View::alone(&scene, &outcome) }])
            }
            Games::Match(games) => {
                let position = games.position(game, pieces)?;
                let sides = position.sides.iter().zip(games.queues(game, &position));
                Ok(sides.map(|(side, queue)| View { queue, ..View::of_side(side) }).collect())
            }
        }
    }
}
