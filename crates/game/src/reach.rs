//! Every resting place that a piece can reach by shifts, soft drops and turns.
//!
//! For each orientation and column, one mask holds all the rows where the piece fits, and another
//! those that it reaches. A carry takes it down a whole shaft at once. Only places that a straight drop
//! misses are then tried from their neighbours, and kicks are tried last. The masks may be vectors, with
//! a board in each lane.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use quadrop_simd::{Bits, Narrow, Simd, apart};

use super::kicks::{HALF, Kick, KickTable, Kicks, WAYS, widest};
use super::table::TableText;
use super::{Columns, Piece, Placement, Pose, Rules, WIDTH};

/// A column with its bottom row in the highest bit, of one board or of several.
pub trait Mask:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const ROWS: u32;

    fn plus(self, other: Self) -> Self;

    fn is_empty(self) -> bool;

    /// See [`apart`].
    fn apart<R>(self, work: impl FnOnce() -> R) -> R;
}

impl Mask for u32 {
    const ROWS: u32 = 32;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self == 0
    }

    #[inline(always)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

impl<S: Simd> Mask for Narrow<S> {
    const ROWS: u32 = 16;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        !self.any()
    }

    #[inline(always)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        self.simd.apart(work)
    }
}

/// A mask for each orientation, and for each column of the piece's left edge.
pub(crate) type Places<M> = [[M; WIDTH]; 4];

/// Where a piece starts.
#[derive(Clone, Copy, Debug)]
pub enum Start {
    /// Anywhere above the stack, which leaves the top four rows of the masks empty.
    Sky,
    /// Unturned, with its left edge in column `x` and its lowest cells in row `y`.
    At { x: usize, y: u32 },
}

impl Start {
    /// For a piece that appears at `spawn`.
    #[inline(always)]
    pub(crate) fn of(columns: &Columns, spawn: Pose) -> Self {
        // With three clear rows under the spawn, every orientation can be brought over every column.
        match columns.top() + 3 <= spawn.y as u32 {
            true => Self::Sky,
            false => Self::At { x: spawn.x as usize, y: spawn.y as u32 },
        }
    }
}

/// Adds to `reached` all that lies below it, as far as it is `free`.
#[inline(always)]
fn fall<M: Mask>(free: M, reached: M) -> M {
    free & (reached | (free.plus(reached) ^ free))
}

#[inline(always)]
fn raise<M: Mask>(mask: M, rows: i32) -> M {
    (mask << (-rows).max(0) as u32) >> rows.max(0) as u32
}

/// The columns that a turn can lead to from column 4.
const fn span(table: &KickTable) -> u64 {
    ((2 << (2 * widest(table))) - 1) << (4 - widest(table))
}

/// The rows where the piece fits, and those of them that it reaches.
#[inline(always)]
#[allow(clippy::eq_op, reason = "a vector's zero needs a vector to come from")]
fn flood<T: TableText, M: Mask>(columns: &[M; WIDTH], piece: Piece, start: Start) -> (Places<M>, Places<M>) {
    let (none, shapes) = (columns[0] ^ columns[0], piece.shapes());
    let orientations = if piece == Piece::O { 1 } else { 4 };
    let (mut free, mut reached) = ([[none; WIDTH]; 4], [[none; WIDTH]; 4]);
    let sky = !none >> (M::ROWS - 1);
    // A bit for each orientation and column that has a free row not yet reached.
    let mut open = 0_u64;
    for turns in 0..orientations {
        let shape = &shapes[turns % shapes.len()];
        for x in 0..=WIDTH - usize::from(shape.width) {
            let mut blocked = none;
            for [across, up] in shape.cells {
                blocked = blocked | columns[(x + usize::from(across)).min(WIDTH - 1)] << up.into();
            }
            free[turns][x] = !blocked;
            reached[turns][x] = match start {
                Start::Sky => fall(!blocked, sky),
                Start::At { x: first, y } if (turns, x) == (0, first) => {
                    fall(!blocked, !blocked & sky << (M::ROWS - 1 - y))
                }
                Start::At { .. } => none,
            };
            open |= u64::from(!(!blocked ^ reached[turns][x]).is_empty()) << (16 * turns + x);
        }
    }

    // The open places whose neighbours have grown since they were last tried by a shift, and by a turn.
    let can_turn = if orientations == 1 { 0 } else { u64::MAX };
    let (mut to_shift, mut to_turn) = (open, open & can_turn);
    while to_shift | to_turn != 0 {
        let is_shift = to_shift != 0;
        let bit = if is_shift { to_shift } else { to_turn }.trailing_zeros() as usize;
        let (turns, x) = (bit / 16 % 4, (bit % 16).min(WIDTH - 1));
        let unknown = free[turns][x] ^ reached[turns][x];
        let found = if is_shift {
            to_shift ^= 1 << bit;
            (reached[turns][x.saturating_sub(1)] | reached[turns][(x + 1).min(WIDTH - 1)]) & unknown
        } else {
            to_turn ^= 1 << bit;
            match piece {
                Piece::I => turned::<T, M>(const { &T::KICKS[1] }, &reached, &free, turns, x, unknown),
                _ => turned::<T, M>(const { &T::KICKS[0] }, &reached, &free, turns, x, unknown),
            }
        };
        if !found.is_empty() {
            reached[turns][x] = fall(free[turns][x], reached[turns][x] | found);
            open ^= u64::from((free[turns][x] ^ reached[turns][x]).is_empty()) << bit;
            let span =
                if piece == Piece::I { const { span(&T::KICKS[1]) } } else { const { span(&T::KICKS[0]) } };
            let near = (span << x >> 4 & 0x3ff) << (16 * turns);
            to_shift = open & (to_shift | 1 << bit << 1 | 1 << bit >> 1);
            let opposite = if T::HAS_HALF_TURNS { near.rotate_left(32) } else { 0 };
            to_turn = open & can_turn & (to_turn | near.rotate_left(16) | near.rotate_right(16) | opposite);
        }
    }
    (free, reached)
}

/// The rows where the piece can come to rest, for each of its distinct rotations and each column.
#[inline(always)]
pub fn resting_places<T: TableText, M: Mask>(columns: &[M; WIDTH], piece: Piece, start: Start) -> Places<M> {
    let (free, reached) = flood::<T, M>(columns, piece, start);
    let mut resting = [[columns[0] & !columns[0]; WIDTH]; 4];
    for turns in 0..if piece == Piece::O { 1 } else { 4 } {
        for x in 0..WIDTH {
            let places = &mut resting[turns % piece.shapes().len()][x];
            *places = *places | (reached[turns][x] & !(free[turns][x] >> 1));
        }
    }
    resting
}

/// Which of the `unknown` rows of an orientation and column a turn leads to.
#[inline(always)]
fn turned<T: TableText, M: Mask>(
    table: &KickTable,
    reached: &Places<M>,
    free: &Places<M>,
    turns: usize,
    x: usize,
    unknown: M,
) -> M {
    // An arm for each orientation makes every shift a constant.
    macro_rules! into {
        ($turns:literal) => {{
            let (before, after, opposite) = (($turns + 3) % 4, ($turns + 1) % 4, ($turns + 2) % 4);
            let quarters = kicked::<M, false>(&table[before][0], &reached[before], &free[$turns], x, unknown)
                | kicked::<M, false>(&table[after][1], &reached[after], &free[$turns], x, unknown);
            if const { T::HAS_HALF_TURNS } {
                quarters
                    | kicked::<M, true>(&table[opposite][HALF], &reached[opposite], &free[$turns], x, unknown)
            } else {
                quarters
            }
        }};
    }
    match turns {
        0 => into!(0),
        1 => into!(1),
        2 => into!(2),
        _ => into!(3),
    }
}

#[inline(always)]
fn kicked<M: Mask, const IS_HALF: bool>(
    kicks: &Kicks,
    sources: &[M; WIDTH],
    free: &[M; WIDTH],
    x: usize,
    unknown: M,
) -> M {
    apart!(unknown, {
        let arrivals = kick::<M, 0>(kicks, sources, free, x)
            | kick::<M, 1>(kicks, sources, free, x)
            | kick::<M, 2>(kicks, sources, free, x);
        let arrivals =
            arrivals | kick::<M, 3>(kicks, sources, free, x) | kick::<M, 4>(kicks, sources, free, x);
        unknown & if IS_HALF { arrivals | kick::<M, 5>(kicks, sources, free, x) } else { arrivals }
    })
}

/// The rows of column `x` that kick number `N` would move the piece to. A kick is tried only if none before it fits.
#[inline(always)]
fn kick<M: Mask, const N: usize>(kicks: &Kicks, sources: &[M; WIDTH], free: &[M; WIDTH], x: usize) -> M {
    let Kick { right, up, .. } = kicks[N];
    let Some(&source) = sources.get(x.wrapping_sub(right as usize)) else { return free[0] & !free[0] };
    let mut arrivals = raise(source, up);
    for earlier in 0..N {
        if let Some(&other) = free.get(x.wrapping_add((kicks[earlier].right - right) as usize)) {
            arrivals = arrivals & !raise(other, up - kicks[earlier].up);
        }
    }
    arrivals
}

/// If a piece can end on the legal `placement` with a turn, whether it can with a starred kick.
pub(crate) fn turns_into<T: TableText>(
    columns: &Columns,
    placement: Placement,
    start: Start,
) -> Option<bool> {
    let (piece, x, row) = (placement.piece, placement.x(), 1 << (31 - placement.y));
    if piece == Piece::O {
        return Some(false);
    }
    let (free, reached) = flood::<T, u32>(&columns.0, piece, start);
    let table = &const { &T::KICKS }[usize::from(piece == Piece::I)];
    let orientations = (placement.rotation()..4).step_by(piece.shapes().len());
    let turns = orientations.flat_map(|to| (0..2 + usize::from(T::HAS_HALF_TURNS)).map(move |way| (to, way)));
    let stars = turns.flat_map(|(to, way)| {
        let from = (to + 4 - WAYS[way]) % 4;
        let each =
            [kick::<u32, 0>, kick::<u32, 1>, kick::<u32, 2>, kick::<u32, 3>, kick::<u32, 4>, kick::<u32, 5>];
        let arrivals = each.map(|kick| kick(&table[from][way], &reached[from], &free[to], x));
        table[from][way]
            .iter()
            .zip(arrivals)
            .filter(|(_, rows)| rows & row != 0)
            .map(|(kick, _)| kick.is_starred)
    });
    stars.max()
}

/// The placements that a piece can reach on one board, by rotation, then column, then row.
#[derive(Clone, Debug)]
pub struct Reachable {
    piece: Piece,
    places: Places<u32>,
    next: usize,
}

impl Reachable {
    /// Only rows below `limit` are kept.
    pub fn new(rules: Rules, columns: &Columns, spawn: Pose, limit: u32) -> Self {
        let mut places = (rules.table().resting_places)(&columns.0, spawn.piece, Start::of(columns, spawn));
        places.as_flattened_mut().iter_mut().for_each(|rows| *rows &= !(u32::MAX >> limit));
        Self { piece: spawn.piece, places, next: 0 }
    }

    pub(crate) fn contains(&self, placement: Placement) -> bool {
        placement.y < 32 && self.places[placement.rotation()][placement.x()] << placement.y >> 31 == 1
    }
}

impl Iterator for Reachable {
    type Item = Placement;

    fn next(&mut self) -> Option<Placement> {
        let places = self.places.as_flattened_mut();
        self.next += places[self.next..].iter().position(|&rows| rows != 0)?;
        let y = places[self.next].leading_zeros();
        places[self.next] ^= 1 << (31 - y);
        Some(Placement {
            piece: self.piece,
            rotation: (self.next / WIDTH) as u8,
            x: (self.next % WIDTH) as u8,
            y: y as u8,
        })
    }
}
