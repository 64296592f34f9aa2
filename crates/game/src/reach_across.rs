//! The moves of reach.rs for one board, with a column in each lane of a vector.
//!
//! A shift or a kick is then one slide of the lanes, for every column at once. The cost hardly depends on the board,
//! which suits a search that builds high, and the turns that make T-spins come with it.

use quadrop_simd::*;

use super::kicks::HALF;
use super::reach::Start;
use super::table::TableText;
use super::{Columns, Piece, Placement, Pose, Rules, Spin, WIDTH};

/// A mask of rows for each rotation and column.
type Places = [[u32; LANES]; 4];

/// Where a piece can come to rest.
#[derive(Clone, Debug, Default)]
pub struct ReachAcross {
    /// By rotation and by the column of the left edge, with the bottom row in the highest bit.
    pub resting: Places,
    /// Where the latest T can arrive by a turn, and where by a starred kick.
    turned: Places,
    starred: Places,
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

/// Where a turn takes `sources`, and where its starred kicks do. `CLASS` is 1 for the I, and `WAY` is a
/// place in [`WAYS`](super::kicks::WAYS).
#[inline(always)]
fn turn<S: Simd, T: TableText, const CLASS: usize, const FROM: usize, const WAY: usize>(
    mut sources: Wide<S>,
    free: Wide<S>,
) -> (Wide<S>, Wide<S>) {
    let (mut all, mut starred) = (Wide::zero(free.simd), Wide::zero(free.simd));
    // Written out, so that every slide is a constant.
    macro_rules! kicks {
        ($($number:literal)*) => {$(
            let arrivals = moved!(sources, kick!($number).right, kick!($number).up) & free;
            all |= arrivals;
            if const { kick!($number).is_starred } {
                starred |= arrivals;
            }
            sources &= !moved!(free, -kick!($number).right, -kick!($number).up);
        )*};
    }
    macro_rules! kick {
        ($number:literal) => {
            T::KICKS[CLASS][FROM][WAY][$number]
        };
    }
    kicks!(0 1 2 3 4);
    if const { WAY == HALF } {
        kicks!(5);
    }
    _ = sources;
    (all, starred)
}

/// Where a turn of any way arrives in each orientation, and where a starred kick does.
#[inline(always)]
fn turns<S: Simd, T: TableText, const CLASS: usize>(
    reached: &[Wide<S>; 4],
    free: &[Wide<S>; 4],
) -> [(Wide<S>, Wide<S>); 4] {
    let simd = free[0].simd;
    macro_rules! into {
        ($to:literal, $before:literal, $after:literal, $opposite:literal) => {{
            let clockwise = apart!(simd, turn::<S, T, CLASS, $before, 0>(reached[$before], free[$to]));
            let back = apart!(simd, turn::<S, T, CLASS, $after, 1>(reached[$after], free[$to]));
            if const { T::HAS_HALF_TURNS } {
                let half = apart!(simd, turn::<S, T, CLASS, $opposite, HALF>(reached[$opposite], free[$to]));
                (clockwise.0 | back.0 | half.0, clockwise.1 | back.1 | half.1)
            } else {
                (clockwise.0 | back.0, clockwise.1 | back.1)
            }
        }};
    }
    [into!(0, 3, 1, 2), into!(1, 0, 2, 3), into!(2, 1, 3, 0), into!(3, 2, 0, 1)]
}

impl ReachAcross {
    /// Finds the legal places of a piece that appears at `spawn`, tucks included.
    #[inline(always)]
    pub fn find(&mut self, backend: Backend, rules: Rules, columns: &Columns, spawn: Pose) {
        let start = Start::of(columns, spawn);
        (rules.table().reach_across)(self, backend, columns, spawn.piece, start, rules.lock_out_row());
    }

    pub(crate) fn find_with<T: TableText>(
        &mut self,
        backend: Backend,
        columns: &Columns,
        piece: Piece,
        start: Start,
        limit: u32,
    ) {
        with_simd!(backend, simd => self.flood::<_, T>(simd, columns, piece, start, limit));
    }

    #[inline(always)]
    fn flood<S: Simd, T: TableText>(
        &mut self,
        simd: S,
        columns: &Columns,
        piece: Piece,
        start: Start,
        limit: u32,
    ) {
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
        match start {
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
                Piece::I => turns::<S, T, 1>(&reached, &free),
                _ => turns::<S, T, 0>(&reached, &free),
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
                (self.turned[turns], self.starred[turns]) =
                    (arrivals[turns].0.to_array(), arrivals[turns].1.to_array());
            }
        }
    }

    /// The best spin of a legal placement. If it is of a T, that must be the latest one that was found.
    #[inline(always)]
    pub fn spin(&self, rules: Rules, columns: &Columns, placement: Placement) -> Spin {
        let has = |places: &Places| places[placement.rotation()][placement.x()] << placement.y >> 31 == 1;
        match placement.piece {
            Piece::T if has(&self.turned) => {
                Spin::after_turn(rules, columns, placement.into(), has(&self.starred))
            }
            Piece::T => Spin::None,
            _ if rules.table().has_stuck_spins => Spin::best(rules, columns, placement),
            _ => Spin::None,
        }
    }
}
