//! One game of a match, which works out the frame of each event that it is told of.

use quadrop_base::error::{Result, ensure, invalid};

use super::grid::Cell;
use super::{Fighter, Piece, Rules};

pub struct Duel {
    fighters: [Fighter; 2],
    pub pieces: [u64; 2],
    pub attack: [u64; 2],
    /// The frames of the latest move, and of the latest event of any kind.
    pub last_lock: u64,
    frame: u64,
    /// When each side's last move had cleared its lines, which is when its garbage rises.
    settled: [Option<u64>; 2],
    last_holes: [Option<u8>; 2],
}

impl Duel {
    pub fn new(rules: Rules) -> Self {
        let (pieces, attack, last_lock, frame, settled, last_holes) = Default::default();
        Self {
            fighters: [0, 1].map(|_| Fighter::new(rules, &[])),
            pieces,
            attack,
            last_lock,
            frame,
            settled,
            last_holes,
        }
    }

    pub fn hold(&mut self, side: usize, piece: Piece) -> Result<()> {
        let own = &mut self.fighters[side];
        ensure!(self.pieces[side] == 0 && own.rules.has_hold, "no piece can be held now");
        own.held = Some(piece);
        Ok(())
    }

    pub fn lock(
        &mut self,
        side: usize,
        frame: u64,
        current: Piece,
        piece: Piece,
        cells: [Cell; 4],
    ) -> Result<()> {
        let before = self.fighters[side].clone();
        let (figures, is_late) = (before.rules.figures, |&due: &u64| Some(due) <= self.settled[side]);
        ensure!(!before.waiting.iter().any(is_late), "the garbage that was due before it has not risen");
        let illegal = || invalid!("this {piece:?} is no legal move");
        let lock = self.fighters[side].place(current, piece, cells).ok_or_else(illegal)?;
        let appears = self.settled[side].map_or(0, |settled| settled + figures.spawn_frames);
        let locks =
            appears + figures.key_frames * before.presses(piece, cells, lock.spin).ok_or_else(illegal)?;
        ensure!(frame == locks, "it locks in frame {frame}, and its keys end in frame {locks}");
        self.fighters[1 - side].receive(lock.sent, frame + figures.garbage_frames);
        self.settled[side] = Some(frame + (figures.clear_frames)(lock.lines, lock.is_perfect_clear));
        self.last_lock = frame;
        self.pieces[side] += 1;
        self.attack[side] += u64::from(lock.attack);
        self.pass_to(frame)
    }

    pub fn rise(&mut self, side: usize, frame: u64, holes: &[u8]) -> Result<()> {
        let dues = self.fighters[side].waiting.clone();
        ensure!(
            self.fighters[side].rise(frame, holes),
            "the garbage that rises before it is not what was due"
        );
        ensure!(Some(frame) == self.settled[side], "garbage rises in frame {frame}, in which no move ends");
        for (row, &hole) in holes.iter().enumerate() {
            let starts_attack = row == 0 || dues[row] != dues[row - 1];
            let has_moved = self.last_holes[side].replace(hole) != Some(hole);
            ensure!(has_moved || !starts_attack, "an attack before it has its hole where the last one had");
        }
        self.pass_to(frame)
    }

    fn pass_to(&mut self, frame: u64) -> Result<()> {
        ensure!(frame >= self.frame, "frame {frame} comes after frame {}", self.frame);
        self.frame = frame;
        Ok(())
    }
}
