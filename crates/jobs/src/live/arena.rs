//! Where a person's moves go: into a game alone, or into a match.

use quadrop_base::error::Result;
use quadrop_engine::{Game, Player};
use quadrop_formats::recording::Chunk;
use quadrop_game::scene::Scene;
use quadrop_game::{Limit, Placement, Turn};

use crate::versus::{MatchGame, Pairing, Players, Referee, Ruling, frames_of_game};

/// The person's side in a match.
pub(super) const PERSON: usize = 0;

/// Plays the move that it is given. In a match it stands in for the person, and is never asked.
#[derive(Clone)]
pub(super) struct Chosen(pub Option<Placement>, pub usize);

impl Player for Chosen {
    fn preview(&self) -> usize {
        self.1
    }

    fn choose(&mut self, _: &Turn) -> Option<Placement> {
        self.0
    }

    fn name(&self) -> Option<String> {
        Some("human".to_owned())
    }
}

pub(super) enum Arena {
    Alone(Box<Game>, Scene),
    Match(Box<Duel>),
}

pub(super) struct Duel {
    pub referee: Referee,
    pub ruling: Option<Ruling>,
    players: Players<'static>,
    frames_a_second: f64,
}

impl Duel {
    pub(super) fn new(Pairing { conditions: [own, _], players, tempos }: Pairing<'static>) -> Result<Self> {
        let (referee, frames_a_second) =
            (Referee::new(&own.deal, tempos, 0, 1_000_000)?, own.deal.rules.pace().frames_a_second());
        Ok(Self { referee, ruling: None, players, frames_a_second })
    }

    /// Lets the opponent catch up with the clock, and returns the frame.
    pub(super) fn advance(&mut self, seconds: f64, record: &mut Vec<u8>) -> u32 {
        let frame = ((seconds * self.frames_a_second) as u32).min(u32::MAX - 1);
        while self.ruling.is_none() && self.referee.next_frame() <= frame {
            if let Some(ruling) = self.referee.advance(&mut self.players) {
                self.end(ruling, record);
            }
        }
        frame
    }

    pub(super) fn end(&mut self, ruling: Ruling, record: &mut Vec<u8>) {
        if self.ruling.is_none() {
            record.extend(frames_of_game(
                &MatchGame::new(0, &self.referee, ruling.clone()),
                &self.referee.events,
            ));
            self.ruling = Some(ruling);
        }
    }
}

impl Arena {
    /// What the person sees, unless the game is over.
    pub(super) fn turn(&mut self, preview: usize) -> Option<Turn<'_>> {
        match self {
            Self::Alone(game, _) => game.turn(preview, Limit::NONE),
            Self::Match(duel) if duel.ruling.is_none() => duel.referee.turn(PERSON, preview).ok(),
            Self::Match(_) => None,
        }
    }

    pub(super) fn scene(&self) -> &Scene {
        match self {
            Self::Alone(_, scene) => scene,
            Self::Match(duel) => &duel.referee.position.sides[PERSON].scene,
        }
    }

    /// Makes a legal move, or with none loses the game. What a recording gains is added to `record`.
    pub(super) fn lock(&mut self, placement: Option<Placement>, seconds: f64, record: &mut Vec<u8>) {
        match (self, placement) {
            (Self::Alone(game, scene), _) => {
                let start = *game.outcome();
                let moves = Vec::from_iter(game.step(&mut Chosen(placement, 0), Limit::NONE));
                moves.iter().for_each(|&played| scene.lock(played));
                record.extend(Chunk { game: 0, start, moves, end: game.outcome().end }.to_bytes());
            }
            (Self::Match(duel), Some(placement)) => {
                let frame = duel.advance(seconds, record);
                duel.referee.submit(PERSON, frame, placement);
                duel.advance(seconds, record);
            }
            (Self::Match(duel), None) => {
                let ruling = duel.referee.turn(PERSON, 0).err().unwrap_or(Ruling::TopOut(PERSON));
                duel.end(ruling, record);
            }
        }
    }
}
