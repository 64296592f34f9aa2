//! How long the parts of a match take.

use quadrop_base::error::{Result, check_range};

use crate::table::{figure, figures};
use crate::{Columns, Key, LockResult, Placement, Pose, Rules, Spin};

/// The most shifts and rows of soft drop that an estimate counts.
const SHIFTS: u32 = 6;
const ROWS: u32 = 20;

/// When a side's pieces lock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Tempo {
    /// As soon as their keys have been pressed.
    Keys,
    /// This many a second, whatever their keys.
    Steady(f64),
    /// Whenever a person drops them.
    Free,
}

impl Tempo {
    /// So many pieces a second, or else the usual tempo of the rules.
    pub fn of(rules: Rules, pps: Option<f64>) -> Result<Self> {
        match (pps, rules.pace().pieces_a_minute) {
            (Some(pps), _) => check_range("pps", pps, 0.1..=60.0).map(|()| Self::Steady(pps)),
            (None, 0) => Ok(Self::Keys),
            (None, usual) => Ok(Self::Steady(f64::from(usual) / 60.0)),
        }
    }

    pub fn pps(self) -> Option<f64> {
        if let Self::Steady(pps) = self { Some(pps) } else { None }
    }
}

/// The times of a [`Table`](crate::table::Table), in frames.
#[doc(hidden)]
pub struct Pace {
    /// A piece's wait to appear.
    pub spawn: u32,
    key: u32,
    clear: [u32; 4],
    perfect_clear: u32,
    /// From an attack until its garbage is due.
    pub garbage: u32,
    frames_a_minute: u32,
    /// 0 if keys and clears set the pace.
    pieces_a_minute: u32,
}

impl Pace {
    pub(crate) const fn read(text: &str) -> Self {
        Self {
            spawn: figure(text, "spawn_frames"),
            key: figure(text, "key_frames"),
            clear: figures(text, "clear_frames"),
            perfect_clear: figure(text, "perfect_frames"),
            garbage: figure(text, "garbage_frames"),
            frames_a_minute: figure(text, "frames_a_minute"),
            pieces_a_minute: figure(text, "usual_pace"),
        }
    }

    pub fn frames_a_second(&self) -> f64 {
        f64::from(self.frames_a_minute) / 60.0
    }

    /// The frame in which a side with a steady tempo locks its piece of this number, counting from 1.
    pub fn slot(&self, pps: f64, piece: u64) -> u32 {
        (piece as f64 * self.frames_a_second() / pps).round() as u32
    }

    /// An estimate of the time to steer a piece, which spares a search for its keys.
    #[inline(always)]
    pub fn steering(rules: Rules, columns: &Columns, placement: Placement, spin: Spin) -> u32 {
        let shifts = placement.box_column().abs_diff(Pose::spawn(rules, placement.piece, 0).x).min(SHIFTS);
        let turns = [0, 1, 2, 1][placement.rotation() % 4];
        let is_dropped =
            spin == Spin::None && columns.landing(placement.shape(), placement.x()) == u32::from(placement.y);
        rules.pace().key
            * (shifts + turns + if is_dropped { 0 } else { ROWS.saturating_sub(placement.y.into()) })
    }

    /// The most that [`Self::steering`] returns.
    #[inline(always)]
    pub fn longest_steering(&self) -> u32 {
        self.key * (SHIFTS + 2 + ROWS)
    }

    /// The pause while lines clear.
    #[inline(always)]
    pub fn clearing(&self, lock: &LockResult) -> u32 {
        match lock.lines {
            0 => 0,
            _ if lock.is_perfect_clear => self.perfect_clear,
            lines => self.clear[lines as usize - 1],
        }
    }

    /// The time that some keys take. A hold and a hard drop take none.
    pub fn pressing(&self, keys: &[Key]) -> u32 {
        self.key * keys.iter().filter(|key| !matches!(key, Key::Hold | Key::Drop)).count() as u32
    }
}
