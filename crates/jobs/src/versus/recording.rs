//! Recordings of matches, which are version 2 of the format. docs/formats.md gives the layout.

use std::fmt;
use std::path::Path;

use quadrop_base::Seed;
use quadrop_base::error::{Place, Result, ensure, invalid};
use quadrop_base::text::grouped;
use quadrop_formats::recording::{Contents, Header, Reader, frame};
use quadrop_game::versus::{Event, MatchPosition, Tempo};
use quadrop_game::{MAX_PREVIEW, Piece, Placement, Rules};
use quadrop_reference::Duel;
use quadrop_run::Control;
use serde::{Deserialize, Serialize};

use super::MatchGame;
use crate::Conditions;
use crate::check::{Plain, follow_event};
use crate::recording::{self, Dealing};

/// With this many, a frame stays within its limit.
const EVENTS_IN_FRAME: usize = 256;

/// A frame. A game is its events, and then its result.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Events(Vec<Event>),
    Result(MatchGame),
}

/// Where a header keeps each side's pieces a second, unless keys set both. 0 is a person's own pace.
const PPS: &str = "pps";

pub(crate) fn header_of_match(sides: &[Conditions; 2], tempos: [Tempo; 2]) -> Header {
    let mut settings = sides[0].game_identity();
    settings.insert("sides".to_owned(), sides.iter().map(Conditions::to_json).collect());
    if tempos != [Tempo::Keys; 2] {
        let pps = tempos.map(|tempo| if tempo == Tempo::Free { Some(0.0) } else { tempo.pps() });
        settings.insert(PPS.to_owned(), pps.into_iter().collect());
    }
    let player = sides.each_ref().map(|side| side.player.name.as_str()).join(" against ");
    Header { settings, player, contents: Contents::Match }
}

pub(crate) fn frames_of_game(game: &MatchGame, events: &[Event]) -> Vec<u8> {
    let parts = events.chunks(EVENTS_IN_FRAME).map(|events| Part::Events(events.to_vec()));
    let framed = |part| frame(&rmp_serde::to_vec_named(&part).expect("a part is plain data"));
    parts.chain([Part::Result(game.clone())]).flat_map(framed).collect()
}

/// An open file of a match's games, as [`Match::record`](crate::Match::record) writes. It holds one game at a time.
///
/// ```
/// let mut recording = quadrop::MatchRecording::open("../../tests/data/match-v2.rec")?;
/// assert_eq!(recording.verify(&quadrop::Control::new())?, None);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct MatchRecording {
    #[doc(hidden)]
    pub reader: Reader,
    games: Vec<MatchGame>,
    /// Where each game starts.
    offsets: Vec<u64>,
    /// The game that was read last, and its events.
    loaded: Option<(u64, Vec<Event>)>,
}

impl MatchRecording {
    /// Reads the header, and finds where each game is. A file that was cut off is read up to its last whole game.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(recording::open(path.as_ref())?)
    }

    #[doc(hidden)]
    pub fn read(reader: Reader) -> Result<Self> {
        ensure!(
            reader.header.is_match(),
            "{}: this is a recording of one player, and not of a match",
            reader.name.display()
        );
        let (offsets, games) = (vec![reader.offset], Vec::new());
        let mut recording = Self { reader, games, offsets, loaded: None };
        while let Some(part) = recording.next_part()? {
            if let Part::Result(game) = part {
                let is_sound = game.game == recording.games.len() as u64
                    && game.winner.is_none_or(|side| side < 2)
                    && game.pieces.iter().all(|&pieces| pieces < 1 << 32);
                is_sound.then_some(()).ok_or_else(|| recording.malformed())?;
                recording.games.push(game);
                recording.offsets.push(recording.reader.offset);
            }
        }
        recording.reader.is_cut |= recording.offsets.last() != Some(&recording.reader.offset);
        Ok(recording)
    }

    fn malformed(&self) -> quadrop_base::error::Error {
        invalid!(
            "{}: this recording is malformed before byte {}",
            self.reader.name.display(),
            self.reader.offset
        )
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        let payload = self.reader.next_frame()?;
        payload.map(|payload| rmp_serde::from_slice(&payload).map_err(|_| self.malformed())).transpose()
    }

    /// The rules of its games.
    pub fn rules(&self) -> Rules {
        self.reader.rules
    }

    /// The names of the two players.
    pub fn players(&self) -> [&str; 2] {
        let sides = self.reader.header.settings.get("sides");
        [0, 1].map(|side| sides.and_then(|sides| sides[side]["model"].as_str()).unwrap_or("unknown"))
    }

    fn tempos(&self) -> [Tempo; 2] {
        [0, 1].map(|side| match self.reader.header.settings.get(PPS).and_then(|pps| pps[side].as_f64()) {
            None => Tempo::Keys,
            Some(0.0) => Tempo::Free,
            Some(pps) => Tempo::Steady(pps),
        })
    }

    /// Whether the file was cut off.
    pub fn is_cut(&self) -> bool {
        self.reader.is_cut
    }

    /// Its games, in order.
    pub fn games(&self) -> &[MatchGame] {
        &self.games
    }

    /// The number of each, and the pieces of both its sides.
    #[doc(hidden)]
    pub fn lengths(&self) -> Vec<(u64, u64)> {
        self.games.iter().map(|game| (game.game, game.pieces.iter().sum())).collect()
    }

    fn events(&mut self, game: u64) -> Result<&[Event]> {
        let (name, count) = (self.reader.name.display(), self.games.len() as u64);
        ensure!(game < count, "{name}: this holds {count} games, counted from 0, and no game {game}");
        if self.loaded.as_ref().is_none_or(|loaded| loaded.0 != game) {
            let (mut events, was_cut) = (Vec::new(), self.reader.is_cut);
            self.reader.seek(self.offsets[game as usize])?;
            while let Some(Part::Events(more)) = self.next_part()? {
                events.extend(more);
            }
            (self.loaded, self.reader.is_cut) = (Some((game, events)), was_cut);
        }
        Ok(self.loaded.as_ref().map_or(&[], |loaded| &loaded.1))
    }

    /// A game after both sides have placed this many pieces between them, and any garbage has risen before the next.
    pub fn position(&mut self, game: u64, pieces: u64) -> Result<MatchPosition> {
        let position = self.follow(game, |position, _, _| position.pieces() < pieces)?;
        ensure!(
            position.pieces() == pieces,
            "{}: game {game} has only {} pieces",
            self.reader.name.display(),
            grouped(position.pieces())
        );
        Ok(position)
    }

    /// Shows `visit` the position before each legal move, with its side, for as long as it returns true. Returns the
    /// position at which it stops.
    pub(crate) fn follow(
        &mut self,
        game: u64,
        mut visit: impl FnMut(&MatchPosition, usize, Placement) -> bool,
    ) -> Result<MatchPosition> {
        let (mut position, name) =
            (MatchPosition::new(self.rules(), [Seed(0); 2])?, self.reader.name.clone());
        for event in self.events(game)? {
            // An event that is wrong is not shown, and is refused below.
            if let Event::Lock { side: side @ 0..2, current, piece, rotation, x, y, .. } = *event
                && let Some(placement) = Placement::checked(piece, rotation, x, y)
                && position.sides[usize::from(side)]
                    .state
                    .turn(&[current])
                    .is_some_and(|turn| turn.allows(placement))
                && !visit(&position, side.into(), placement)
            {
                break;
            }
            let place = format!("this recording is wrong: game {game}, move {}", position.pieces() + 1);
            position.follow(event).at(place).in_file(&name)?;
        }
        Ok(position)
    }

    /// Each side's pieces from the start of a game. The two games of a pair swap their sequences.
    pub(crate) fn dealings(&self, game: u64) -> [Option<Dealing>; 2] {
        [0, 1].map(|side| Dealing::new(&self.reader.header, self.rules(), game ^ side))
    }

    /// The pieces that each side saw after the current one.
    pub(crate) fn previews(&self) -> [usize; 2] {
        let preview = |side: usize| self.reader.header.settings.get("sides")?[side]["preview"].as_u64();
        [0, 1].map(|side| preview(side).unwrap_or(0).min(MAX_PREVIEW as u64) as usize)
    }

    /// Each side's current piece and the seven after it, in a position of this game.
    pub fn queues(&self, game: u64, position: &MatchPosition) -> [Vec<Piece>; 2] {
        let mut dealings = self.dealings(game);
        [0, 1].map(|side| {
            dealings[side].take().map_or(Vec::new(), |own| own.queue_after(position.sides[side].pieces))
        })
    }

    /// Checks every move, attack, row of garbage and frame against the reference simulator, and returns the first thing
    /// that is wrong. If it is stopped, the rest of the file goes unchecked.
    pub fn verify(&mut self, control: &Control) -> Result<Option<String>> {
        let (rules, tempos, count) = (self.rules(), self.tempos(), self.games.len());
        for game in self.games.clone().iter().take_while(|_| !control.is_stopped()) {
            if let Err(difference) = verify(
                Duel::new(rules.plain(), tempos.map(Tempo::plain)),
                game,
                self.events(game.game)?,
                control,
            ) {
                return Ok(Some(format!("game {}, {difference}", game.game)));
            }
            control.progress((game.game + 1) as f64 / count as f64, "");
        }
        Ok(None)
    }
}

fn verify(mut duel: Duel, game: &MatchGame, events: &[Event], control: &Control) -> Result<()> {
    events
        .iter()
        .take_while(|_| !control.is_stopped())
        .try_for_each(|event| follow_event(&mut duel, event))?;
    ensure!(
        control.is_stopped()
            || (duel.pieces, duel.attack, duel.last_lock) == (game.pieces, game.attack, game.frames.into()),
        "the stored pieces, attack and frames do not follow from the moves"
    );
    Ok(())
}

impl fmt::Debug for MatchRecording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MatchRecording").field("path", &self.reader.name).finish_non_exhaustive()
    }
}
