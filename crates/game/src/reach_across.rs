//! The moves of reach.rs for one board, with a column in each lane of a vector.
//!
//! A shift or a kick is then one slide of the lanes, for every column at once. The cost hardly depends on the board,
//! which suits a search that builds high, and the turns that make T-spins come with it.

use quadrop_simd::*;

use super::reach::Start;
use super::srs::{COMMON_KICKS, I_KICKS};
use super::{Columns, Piece, Placement, Spin, WIDTH};

/// A mask of rows for each rotation and column.
type Places = [[u32; LANES]; 4];

/// Where a piece can come to rest.
#[derive(Clone, Debug, Default)]
pub struct ReachAcross {
    /// By rotation and by the column of the left edge, with the bottom row in the highest bit.
    pub resting: Places,
    /// Where the latest T can arrive by a turn, and where by a turn's last kick.
    turned: Places,
    kicked_last: Places,
}

/// The same cells, `$right` columns and `$up` rows away. Both are constants, so only one slide is ever compiled.
macro_rules! moved {
    ($cells:expr, $right:expr, $up:expr) => {{
        let slid = match const { $right } {
            -4 => $cells.shift_elements_left::<4>(0),
            -3 => $cells.shift_elements_left::<3>(0),
            -2 => $cells.shift_elements_left::<2>(0),
            -1 => $cells.shift_elements_left::<1>(0),
            0 => $cells,
            1 => $cells.shift_elements_right::<1>(0),
            2 => $cells.shift_elements_right::<2>(0),
            3 => $cells.shift_elements_right::<3>(0),
            _ => $cells.shift_elements_right::<4>(0),
        };
        let rows = const { i32::unsigned_abs($up) };
        if const { $up < 0 } { slid << rows } else { slid >> rows }
    }};
}

/// Adds to `reached`, which is all free, whatever is free below it.
#[inline(always)]
fn fall<S: Simd>(free: Wide<S>, reached: Wide<S>) -> Wide<S> {
    apart!(free.simd, free & (reached | ((free + reached) ^ free)))
}

/// Where a turn takes `sources`, and where its last kick does. `WAY` is 0 for clockwise.
#[inline(always)]
fn turn<S: Simd, const IS_I: bool, const FROM: usize, const WAY: usize>(
    mut sources: Wide<S>,
    free: Wide<S>,
) -> (Wide<S>, Wide<S>) {
    // Written out, so that every slide is a constant.
    macro_rules! offset {
        ($number:literal, $axis:literal) => {
            (if IS_I { I_KICKS } else { COMMON_KICKS })[FROM][WAY][$number][$axis]
        };
    }
    macro_rules! kick {
        ($number:literal) => {{
            let arrivals = moved!(sources, offset!($number, 0), offset!($number, 1)) & free;
            if $number < 4 {
                sources &= !moved!(free, -offset!($number, 0), -offset!($number, 1));
            }
            arrivals
        }};
    }
    let (earlier, last) = (kick!(0) | kick!(1) | kick!(2) | kick!(3), kick!(4));
    (earlier | last, last)
}

/// Where a turn of either way arrives in each orientation, and where a last kick does.
#[inline(always)]
fn turns<S: Simd, const IS_I: bool>(reached: &[Wide<S>; 4], free: &[Wide<S>; 4]) -> [(Wide<S>, Wide<S>); 4] {
    let simd = free[0].simd;
    macro_rules! into {
        ($to:literal, $before:literal, $after:literal) => {{
            let clockwise = apart!(simd, turn::<S, IS_I, $before, 0>(reached[$before], free[$to]));
            let back = apart!(simd, turn::<S, IS_I, $after, 1>(reached[$after], free[$to]));
            (clockwise.0 | back.0, clockwise.1 | back.1)
        }};
    }
    [into!(0, 3, 1), into!(1, 0, 2), into!(2, 1, 3), into!(3, 2, 0)]
}

impl ReachAcross {
    /// Finds the places below row `limit` of a piece that appears with its lowest cells in row `spawn`.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, columns: &Columns, piece: Piece, spawn: u32, limit: u32) {
        let mut padded = [0; LANES];
        padded[..WIDTH].copy_from_slice(&columns.0);
        let (board, none, shapes) = (Wide::load_array(simd, padded), Wide::zero(simd), piece.shapes());
        let beside = [board, moved!(board, -1, 0), moved!(board, -2, 0), moved!(board, -3, 0)];
        let lanes = Wide::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let (mut free, mut reached) = ([none; 4], [none; 4]);
        for turns in 0..4 {
            // A piece has one, two or four shapes.
            let shape = &shapes[turns & (shapes.len() - 1)];
            free[turns] = lanes.simd_le((WIDTH - usize::from(shape.width)) as u32).select(!none, none);
            for [across, up] in shape.cells {
                free[turns] &= !(beside[usize::from(across) % 4] << u32::from(up));
            }
        }
        match Start::of(columns, piece, spawn) {
            Start::Sky => {
                for turns in 0..4 {
                    reached[turns] = fall(free[turns], free[turns] & 1);
                }
            }
            Start::At { x, y } => {
                reached[0] = fall(free[0], lanes.simd_eq(x as u32).select(free[0] & 1 << (31 - y), none));
            }
        }

        let mut arrivals = [(none, none); 4];
        loop {
            let mut grown = none;
            for turns in 0..4 {
                let sideways = moved!(reached[turns], 1, 0) | moved!(reached[turns], -1, 0);
                let next = fall(free[turns], reached[turns] | sideways & free[turns]);
                (grown, reached[turns]) = (grown | next ^ reached[turns], next);
            }
            if grown.any() {
                continue;
            }
            arrivals = match piece {
                Piece::O => break,
                Piece::I => turns::<S, true>(&reached, &free),
                _ => turns::<S, false>(&reached, &free),
            };
            for turns in 0..4 {
                grown |= arrivals[turns].0 & !reached[turns];
                reached[turns] = fall(free[turns], reached[turns] | arrivals[turns].0);
            }
            if !grown.any() {
                break;
            }
        }

        for turns in 0..4 {
            reached[turns] &= !(free[turns] >> 1) & !(u32::MAX >> limit);
        }
        if shapes.len() == 2 {
            (reached[0], reached[1]) = (reached[0] | reached[2], reached[1] | reached[3]);
        }
        for turns in 0..4 {
            self.resting[turns] = reached[turns].to_array();
            if piece == Piece::T {
                (self.turned[turns], self.kicked_last[turns]) =
                    (arrivals[turns].0.to_array(), arrivals[turns].1.to_array());
            }
        }
    }

    /// The best spin of a placement of the latest T.
    #[inline(always)]
    pub fn spin(&self, columns: &Columns, placement: Placement) -> Spin {
        let has = |places: &Places| places[placement.rotation()][placement.x()] << placement.y >> 31 == 1;
        match has(&self.turned) {
            true => Spin::after_turn(columns, placement.into(), has(&self.kicked_last)),
            false => Spin::None,
        }
    }
}
