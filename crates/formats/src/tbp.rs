//! The messages of the Tetris Bot Protocol, from tetris-bot-protocol/tbp-spec.

use quadrop_base::error::{Result, ensure};
use quadrop_base::text;
use quadrop_game::{Bag, Board, MAX_ROWS, Piece, Pose, Spin, Streak, WIDTH};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Any place further out than this is as far off the board, and cannot overflow.
const FAR: i32 = 1000;

/// What a front end says. Fields that are not named here are ignored.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Rules,
    Start(Box<Start>),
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
    pub fn parse(line: &[u8]) -> Result<Self> {
        serde_json::from_str(&text::decode(line)?).map_err(|error| text::json_cause(&error))
    }
}

/// What a bot says. Fields that are not named here are ignored.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Reply {
    Info,
    Ready,
    Error {
        #[serde(default)]
        reason: String,
    },
    Suggestion {
        moves: Vec<Suggestion>,
    },
    #[serde(other)]
    Unknown,
}

/// A move as a bot names it, which is how it is told back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suggestion {
    pub location: Location,
    /// `none`, `mini` or `full`.
    #[serde(default = "no_spin")]
    pub spin: Value,
}

fn no_spin() -> Value {
    "none".into()
}

/// All that a bot is told of a game.
#[derive(Clone, Debug)]
pub struct Situation {
    pub board: Board,
    /// The current piece, and then the preview.
    pub queue: Vec<Piece>,
    pub held: Option<Piece>,
    /// What can follow the queue.
    pub bag: Bag,
    pub streak: Streak,
}

impl Situation {
    pub fn rules_message(&self) -> Value {
        json!({"type": "rules", "randomizer": self.randomizer()["type"]})
    }

    pub fn start_message(&self) -> Value {
        let row = |y| (0..WIDTH).map(|x| self.board.is_filled(x, y).then_some("G")).collect::<Vec<_>>();
        json!({
            "type": "start",
            "hold": self.held,
            "queue": self.queue,
            "combo": self.streak.combo,
            "back_to_back": self.streak.back_to_back > 0,
            "chain": self.streak.back_to_back,
            "garbage_rows": self.streak.garbage_rows,
            "board": (0..MAX_ROWS).map(row).collect::<Vec<_>>(),
            "randomizer": self.randomizer(),
        })
    }

    fn randomizer(&self) -> Value {
        let left: Vec<_> = self.bag.pieces().collect();
        match self.bag {
            Bag::ENDLESS => json!({"type": "uniform"}),
            bag if bag == Bag::holding(&left) => json!({"type": "seven_bag", "bag_state": left}),
            _ => json!({"type": "unknown"}),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Start {
    pub hold: Option<Piece>,
    pub queue: Vec<Piece>,
    #[serde(default)]
    combo: Value,
    #[serde(default)]
    back_to_back: Value,
    /// These two are not of the protocol. Tetrio rules need them.
    #[serde(default)]
    chain: Value,
    #[serde(default)]
    garbage_rows: Value,
    /// From the bottom row up.
    board: Vec<Vec<Value>>,
    #[serde(default)]
    randomizer: Value,
}

impl Start {
    pub fn board(&self) -> Result<Board> {
        ensure!(self.board.iter().all(|row| row.len() == WIDTH), "each row of the board needs {WIDTH} cells");
        let mask =
            |row: &Vec<Value>| row.iter().rev().fold(0, |mask, cell| mask << 1 | u16::from(!cell.is_null()));
        Board::from_rows(&self.board.iter().map(mask).collect::<Vec<_>>())
    }

    /// A front end starts again when garbage rises. If it says only that there is a chain, that is as long as the
    /// `last` one. Unless it counts the rows of garbage, they are the lowest ones with nine cells of `G`.
    pub fn streak(&self, last: u32) -> Streak {
        let counted = self.chain.as_u64().or(self.back_to_back.as_u64());
        let chain = counted.unwrap_or(if self.back_to_back == true { last.max(1).into() } else { 0 });
        let is_garbage = |row: &&Vec<Value>| row.iter().filter(|&cell| cell == "G").count() == WIDTH - 1;
        let rows =
            self.garbage_rows.as_u64().unwrap_or(self.board.iter().take_while(is_garbage).count() as u64);
        Streak::new(self.combo.as_u64().unwrap_or(0).min(255) as u8, chain.min(u32::MAX.into()) as u32)
            .with_garbage_rows(rows.min(MAX_ROWS as u64) as u8)
    }

    /// What can follow the queue. Any randomizer but the 7-bag is taken as uniform.
    pub fn bag(&self) -> Bag {
        let left = Vec::<Piece>::deserialize(&self.randomizer["bag_state"]).ok();
        left.filter(|_| self.randomizer["type"] == "seven_bag")
            .map_or(Bag::ENDLESS, |left| Bag::holding(&left))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Played {
    pub location: Location,
    #[serde(default, deserialize_with = "spin_or_none")]
    pub spin: Spin,
}

/// A spin that other rules have, and ours lack, is no reason to lose track of a game.
fn spin_or_none<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Spin, D::Error> {
    Ok(Spin::deserialize(Value::deserialize(from)?).unwrap_or_default())
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Location {
    #[serde(rename = "type")]
    piece: Piece,
    orientation: Orientation,
    x: i32,
    y: i32,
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
        Self::from_centre(piece, orientation as usize, [x, y].map(|n| n.clamp(-FAR, FAR)))
    }
}

impl From<Pose> for Location {
    fn from(pose: Pose) -> Self {
        let orientation =
            [Orientation::North, Orientation::East, Orientation::South, Orientation::West][pose.orientation];
        let [x, y] = pose.centre();
        Self { piece: pose.piece, orientation, x, y }
    }
}
