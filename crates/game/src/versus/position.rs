//! One game of a match, as the events that make it.

use quadrop_base::Seed;
use quadrop_base::error::{Result, ensure, invalid};
use serde::{Deserialize, Serialize};

use super::{LockResult, State};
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

/// One side of a [`MatchPosition`], which has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Side {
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
/// let [a, b] = recording.position(0, 30)?.sides;
/// assert_eq!(a.pieces + b.pieces, 30);
/// println!("{}{} rows wait", a.state.board(), a.state.waiting_garbage());
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchPosition {
    /// The first player's side, and the second's.
    pub sides: [Side; 2],
    /// The time of the latest event, in frames. One is 16 ms, or under tetrio rules a sixtieth of a second.
    pub frame: u32,
}

impl MatchPosition {
    /// Each side's seed fixes the holes of its garbage.
    #[doc(hidden)]
    pub fn new(rules: Rules, seeds: [Seed; 2]) -> Result<Self> {
        let own = |seed| {
            State::new(rules, seed).map(|state| Side {
                state,
                pieces: 0,
                lines: 0,
                attack: 0,
                scene: Scene::default(),
            })
        };
        Ok(Self { sides: [own(seeds[0])?, own(seeds[1])?], frame: 0 })
    }

    /// The pieces that both sides have placed.
    pub fn pieces(&self) -> u64 {
        self.sides[0].pieces + self.sides[1].pieces
    }

    /// Raises a side's garbage that is due, and returns the event if there was any.
    #[doc(hidden)]
    pub fn rise(&mut self, side: usize, frame: u32) -> Option<Event> {
        let own = &mut self.sides[side];
        let holes = own.state.rise(frame.into());
        own.scene.raise(&holes);
        (!holes.is_empty()).then_some(Event::Rise { side: side as u8, frame, holes })
    }

    /// Follows an event, unless it breaks the rules, and returns what a move did.
    #[doc(hidden)]
    pub fn follow(&mut self, event: &Event) -> Result<LockResult> {
        let (Event::Hold { side, .. } | Event::Lock { side, .. } | Event::Rise { side, .. }) = *event;
        let [own, opponent] = (self.sides.get_disjoint_mut([side.into(), usize::from(side ^ 1)]))
            .map_err(|_| invalid!("there is no side {side}"))?;
        match *event {
            Event::Hold { piece, .. } => {
                ensure!(own.pieces == 0, "a piece is put in the hold in the middle of a game");
                own.state = own.state.with_held(Some(piece));
            }
            Event::Rise { frame, ref holes, .. } => {
                own.state.rise_with(frame.into(), holes)?;
                own.scene.raise(holes);
                self.frame = frame;
            }
            Event::Lock { frame, current, piece, rotation, x, y, .. } => {
                let placement = Placement::checked(piece, rotation, x, y);
                let placement = placement.ok_or_else(|| invalid!("this is no placement of any piece"))?;
                let pace = own.state.rules.pace();
                let lock =
                    own.state.apply_at(f64::from(frame) / pace.frames_a_second(), current, placement)?;
                let due = u64::from(frame) + u64::from(pace.garbage);
                lock.sent_attacks().for_each(|rows| opponent.state.receive(rows, due));
                own.scene.lock(placement);
                own.pieces += 1;
                own.lines += u64::from(lock.lines);
                own.attack += u64::from(lock.attack);
                self.frame = frame;
                return Ok(lock);
            }
        }
        Ok(LockResult::default())
    }
}
