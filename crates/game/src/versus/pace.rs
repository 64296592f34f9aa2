//! How long a move takes under the `ppt` rules of tetris-bot-protocol/battletris, in frames of 16 ms.

use crate::{Columns, Key, LockResult, Placement, Pose, Spin};

/// A piece's wait to appear, and the frame in which the referee reads the move.
pub const SPAWN: u32 = 8;
/// A shift, a turn or a row of soft drop.
const KEY: u32 = 2;
/// From an attack until its garbage is due.
pub const GARBAGE: u32 = 30;
/// The most that [`steering`] returns.
pub const LONGEST_STEERING: u32 = KEY * (6 + 2 + 20);

/// An estimate of the time to steer a piece, which spares a search for its keys.
#[inline(always)]
pub fn steering(columns: &Columns, placement: Placement, spin: Spin) -> u32 {
    let shifts = placement.box_column().abs_diff(Pose::spawn(placement.piece, 0).x).min(6);
    let turns = [0, 1, 2, 1][placement.rotation() % 4];
    let is_dropped =
        spin == Spin::None && columns.landing(placement.shape(), placement.x()) == u32::from(placement.y);
    KEY * (shifts + turns + if is_dropped { 0 } else { 20_u32.saturating_sub(placement.y.into()) })
}

/// The pause while lines clear.
#[inline(always)]
pub fn clearing(lock: &LockResult) -> u32 {
    if lock.is_perfect_clear { 1 } else { [0, 36, 41, 41, 46][lock.lines as usize] }
}

/// The time that some keys take. A hold and a hard drop take none.
pub fn pressing(keys: &[Key]) -> u32 {
    KEY * keys.iter().filter(|key| !matches!(key, Key::Hold | Key::Drop)).count() as u32
}
