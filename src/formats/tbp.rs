//! The messages of the Tetris Bot Protocol, from tetris-bot-protocol/tbp-spec.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Result, ensure};
use crate::game::{Bag, Board, Piece, Pose, Spin, WIDTH};
use crate::text;

/// What a front end says. Fields that are not named here are ignored.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Request {
    Rules,
    Start(Start),
    Stop,
    Suggest,
    Play {
        #[serde(rename = "move")]
        played: Played,
    },
    NewPiece {
        piece: Piece,
    },
    Quit,
    #[serde(other)]
    Unknown,
}

impl Request {
    pub(crate) fn parse(line: &[u8]) -> Result<Self> {
        serde_json::from_str(&text::decode(line)?).map_err(|error| text::json_cause(&error))
    }
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Start {
    pub hold: Option<Piece>,
    pub queue: Vec<Piece>,
    /// From the bottom row up.
    board: Vec<Vec<Value>>,
    #[serde(default)]
    randomizer: Value,
}

impl Start {
    pub(crate) fn board(&self) -> Result<Board> {
        ensure!(self.board.iter().all(|row| row.len() == WIDTH), "each row of the board needs {WIDTH} cells");
        let mask =
            |row: &Vec<Value>| row.iter().rev().fold(0, |mask, cell| mask << 1 | u16::from(!cell.is_null()));
        Board::from_rows(&self.board.iter().map(mask).collect::<Vec<_>>())
    }

    /// What can follow the queue. Any randomizer but the 7-bag is taken as uniform.
    pub(crate) fn bag(&self) -> Bag {
        let left = Vec::<Piece>::deserialize(&self.randomizer["bag_state"]).ok();
        left.filter(|_| self.randomizer["type"] == "seven_bag")
            .map_or(Bag::ENDLESS, |left| Bag::holding(&left))
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Played {
    pub location: Location,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Suggested {
    pub location: Location,
    pub spin: Spin,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Location {
    #[serde(rename = "type")]
    piece: Piece,
    orientation: Orientation,
    x: i8,
    y: i8,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Orientation {
    North,
    East,
    South,
    West,
}

impl From<Location> for Pose {
    fn from(Location { piece, orientation, x, y }: Location) -> Self {
        Self::from_centre(piece, orientation as usize, [x.into(), y.into()])
    }
}

impl From<Pose> for Location {
    fn from(pose: Pose) -> Self {
        let orientation =
            [Orientation::North, Orientation::East, Orientation::South, Orientation::West][pose.orientation];
        let [x, y] = pose.centre().map(|n| n as i8);
        Self { piece: pose.piece, orientation, x, y }
    }
}
