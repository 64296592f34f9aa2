//! One game of a match, which works out the frame of each event that it is told of.

use quadrop_base::error::{Result, ensure, invalid};

use super::grid::Cell;
use super::{Fighter, Piece, Rules};

/// When a side's pieces lock: as their keys end, so many a second, or at any time.
#[derive(Clone, Copy, Debug)]
pub enum Tempo {
    Keys,
    Steady(f64),
    Free,
}

pub struct Duel {
    fighters: [Fighter; 2],
    tempos: [Tempo; 2],
    pub pieces: [u64; 2],
    pub attack: [u64; 2],
    /// The frames of the latest move, and of the latest event of any kind.
    pub last_lock: u64,
    frame: u64,
    /// When each side's last move had cleared its lines, which is when its garbage rises.
    settled: [Option<u64>; 2],
    /// Whether the garbage after that move has had its event.
    has_risen: [bool; 2],
    /// The latest hole of each side, and the number of its attack.
    last_holes: [Option<(u8, usize)>; 2],
}

impl Duel {
    pub fn new(rules: Rules, tempos: [Tempo; 2]) -> Self {
        let (pieces, attack, last_lock, frame, settled, has_risen, last_holes) = Default::default();
        Self {
            fighters: [0, 1].map(|_| Fighter::new(rules, &[])),
            tempos,
            pieces,
            attack,
            last_lock,
            frame,
            settled,
            has_risen,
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
        let (figures, due) = (before.rules.figures, self.settled[side].map_or(0, |end| before.due(end)));
        ensure!(due == 0 || self.has_risen[side], "the garbage that was due before it has not risen");
        let illegal = || invalid!("this {piece:?} is no legal move");
        self.fighters[side].seconds = frame as f64 / figures.frames_a_second;
        let lock = self.fighters[side].place(current, piece, cells).ok_or_else(illegal)?;
        let mut pause = 0;
        match self.tempos[side] {
            Tempo::Keys => {
                let appears = self.settled[side].map_or(0, |settled| settled + figures.spawn_frames);
                let presses = before.presses(piece, cells, lock.spin).ok_or_else(illegal)?;
                let locks = appears + figures.key_frames * presses;
                ensure!(frame == locks, "it locks in frame {frame}, and its keys end in frame {locks}");
                pause = (figures.clear_frames)(lock.lines, lock.is_perfect_clear);
            }
            Tempo::Steady(pps) => {
                let locks = ((self.pieces[side] + 1) as f64 * figures.frames_a_second / pps).round() as u64;
                ensure!(frame == locks, "it locks in frame {frame}, and its pace gives frame {locks}");
            }
            Tempo::Free => {}
        }
        for rows in lock.sent {
            self.fighters[1 - side].receive(rows, frame + figures.garbage_frames);
        }
        (self.settled[side], self.has_risen[side]) = (Some(frame + pause), false);
        self.last_lock = frame;
        self.pieces[side] += 1;
        self.attack[side] += u64::from(lock.attack);
        self.pass_to(frame)
    }

    pub fn rise(&mut self, side: usize, frame: u64, holes: &[u8]) -> Result<()> {
        let (rows, is_tetrio) =
            (self.fighters[side].waiting.clone(), self.fighters[side].rules.figures.is_tetrio);
        ensure!(
            self.fighters[side].rise(frame, holes) && !std::mem::replace(&mut self.has_risen[side], true),
            "the garbage that rises before it is not what was due"
        );
        ensure!(Some(frame) == self.settled[side], "garbage rises in frame {frame}, in which no move ends");
        for (&(_, attack), &hole) in rows.iter().zip(holes) {
            let Some((last_hole, last_attack)) = self.last_holes[side].replace((hole, attack)) else {
                continue;
            };
            if attack == last_attack {
                ensure!(!is_tetrio || hole == last_hole, "the hole moves within an attack before it");
            } else {
                ensure!(
                    is_tetrio || hole != last_hole,
                    "an attack before it has its hole where the last one had"
                );
            }
        }
        self.pass_to(frame)
    }

    fn pass_to(&mut self, frame: u64) -> Result<()> {
        ensure!(frame >= self.frame, "frame {frame} comes after frame {}", self.frame);
        self.frame = frame;
        Ok(())
    }
}
