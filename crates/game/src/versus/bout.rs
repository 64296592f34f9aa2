//! One game of a match, as the events that make it.

use quadrop_base::Seed;
use quadrop_base::error::{Result, ensure, invalid};
use serde::{Deserialize, Serialize};

use super::{State, Strike, pace};
use crate::scene::Scene;
use crate::{Piece, Placement, Rules};

/// Something that happens to one side. A recording stores these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// A side's first piece goes into its hold.
    Hold { side: u8, piece: Piece },
    /// `piece` locks. If it is not `current`, it came from the hold, and `current` goes there.
    Lock { side: u8, frame: u32, current: Piece, piece: Piece, rotation: u8, x: u8, y: u8 },
    /// Garbage rises, with these holes.
    Rise { side: u8, frame: u32, holes: Vec<u8> },
}

impl Event {
    pub fn lock(side: usize, frame: u32, current: Piece, placement: Placement) -> Self {
        let Placement { piece, rotation, x, y } = placement;
        Self::Lock { side: side as u8, frame, current, piece, rotation, x, y }
    }

    pub fn is_lock(&self) -> bool {
        matches!(self, Self::Lock { .. })
    }
}

/// One side of a [`Bout`], which has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seat {
    /// Its board, hold, streak and waiting garbage.
    pub state: State,
    /// The pieces that it has placed.
    pub pieces: u64,
    /// The lines that it has cleared.
    pub lines: u64,
    /// Its attack, with what only cancelled garbage.
    pub attack: u64,
    #[doc(hidden)]
    pub scene: Scene,
}

/// A game of a match, at some moment.
///
/// ```
/// let mut recording = quadrop::MatchRecording::open("../../tests/data/match-v2.rec")?;
/// let [a, b] = recording.position(0, 30)?.seats;
/// assert_eq!(a.pieces + b.pieces, 30);
/// println!("{}{} rows wait", a.state.board(), a.state.waiting_garbage());
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bout {
    /// The first player's side, and the second's.
    pub seats: [Seat; 2],
    /// The time of the latest event, in frames of 16 ms.
    pub frame: u32,
}

impl Bout {
    /// Each side's seed fixes the holes of its garbage.
    #[doc(hidden)]
    pub fn new(rules: Rules, seeds: [Seed; 2]) -> Result<Self> {
        let seat = |seed| {
            State::new(rules, seed).map(|state| Seat {
                state,
                pieces: 0,
                lines: 0,
                attack: 0,
                scene: Scene::default(),
            })
        };
        Ok(Self { seats: [seat(seeds[0])?, seat(seeds[1])?], frame: 0 })
    }

    /// The pieces that both sides have placed.
    pub fn pieces(&self) -> u64 {
        self.seats[0].pieces + self.seats[1].pieces
    }

    /// Raises a side's garbage that is due, and returns the event if there was any.
    #[doc(hidden)]
    pub fn rise(&mut self, side: usize, frame: u32) -> Option<Event> {
        let seat = &mut self.seats[side];
        let holes = seat.state.rise(frame.into());
        seat.scene.raise(&holes);
        (!holes.is_empty()).then_some(Event::Rise { side: side as u8, frame, holes })
    }

    /// Follows an event, unless it breaks the rules, and returns a move's strike.
    #[doc(hidden)]
    pub fn follow(&mut self, event: &Event) -> Result<Strike> {
        let (Event::Hold { side, .. } | Event::Lock { side, .. } | Event::Rise { side, .. }) = *event;
        let [seat, opponent] = (self.seats.get_disjoint_mut([side.into(), usize::from(side ^ 1)]))
            .map_err(|_| invalid!("there is no side {side}"))?;
        match *event {
            Event::Hold { piece, .. } => {
                ensure!(seat.pieces == 0, "a piece is put in the hold in the middle of a game");
                seat.state = seat.state.with_held(Some(piece));
            }
            Event::Rise { frame, ref holes, .. } => {
                seat.state.rise_with(frame.into(), holes)?;
                seat.scene.raise(holes);
                self.frame = frame;
            }
            Event::Lock { frame, current, piece, rotation, x, y, .. } => {
                let placement = Placement::checked(piece, rotation, x, y);
                let placement = placement.ok_or_else(|| invalid!("this is no placement of any piece"))?;
                let strike = seat.state.apply(current, placement)?;
                opponent.state.receive(strike.sent(), u64::from(frame) + u64::from(pace::GARBAGE));
                seat.scene.lock(placement);
                seat.pieces += 1;
                seat.lines += u64::from(strike.lines);
                seat.attack += u64::from(strike.attack);
                self.frame = frame;
                return Ok(strike);
            }
        }
        Ok(Strike::default())
    }
}
