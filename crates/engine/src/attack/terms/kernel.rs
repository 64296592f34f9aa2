//! Scores sixteen boards at once, in two styles of play.
//!
//! The *stack* style builds T-spins and tetrises. The *wide* style builds two towers around a well four columns wide,
//! and spends them on one long combo. Each would call the other's boards terrible, so a board takes the better score.
//!
//! A column has its bottom row in the highest bit. So `c >> 1` marks the cells just above those of `c`.

use quadrop_game::WIDTH;
use quadrop_simd::*;

use super::{Scaled, Term};
use crate::attack::judge::{Boards, Counts};

/// The columns where pieces appear, which are also the wide style's well.
const MIDDLE: [usize; 4] = [3, 4, 5, 6];
const TOWERS: [usize; 6] = [0, 1, 2, 7, 8, 9];
/// The most clears that the wide style looks forward to.
const LONGEST_COMBO: i32 = 19;

#[inline(always)]
fn count<S: Simd>(cells: Wide<S>) -> Counts<S> {
    apart!(cells.simd, cells.count_ones().bitcast())
}

/// How far `value` is above `level`, or 0.
#[inline(always)]
fn excess<S: Simd>(value: Counts<S>, level: i32) -> Counts<S> {
    apart!(value.simd, (value - level).max(0))
}

#[inline(always)]
fn squared<S: Simd>(value: Counts<S>) -> Counts<S> {
    value * value
}

/// All ones in the lanes where `cells` has any.
#[inline(always)]
fn if_any<S: Simd>(cells: Wide<S>) -> Wide<S> {
    (cells.and_below().bitcast::<Counts<S>>() >> 31).bitcast()
}

/// Only the highest of `cells`.
#[inline(always)]
fn highest<S: Simd>(cells: Wide<S>) -> Wide<S> {
    cells & (Wide::zero(cells.simd) - cells)
}

/// Clears the full rows, and counts them.
#[inline(always)]
pub(in crate::attack) fn clear_lines<S: Simd>(boards: &mut Boards<S>) -> Counts<S> {
    let mut full = boards[0];
    for x in 1..WIDTH {
        full &= boards[x];
    }
    let lines = count(full);
    while full.any() {
        let falling = (full ^ (full - 1)) & if_any(full);
        for column in &mut *boards {
            *column = *column & !falling | *column << 1 & falling;
        }
        full &= full - 1;
    }
    lines
}

/// The rows that lack exactly one, two and three cells.
#[inline(always)]
pub(in crate::attack) fn rows_lacking<S: Simd>(boards: &Boards<S>) -> [Wide<S>; 3] {
    let mut at_least = [Wide::zero(boards[0].simd); 4];
    for column in boards {
        for n in (1..4).rev() {
            at_least[n] |= at_least[n - 1] & !*column;
        }
        at_least[0] |= !*column;
    }
    [at_least[0] ^ at_least[1], at_least[1] ^ at_least[2], at_least[2] ^ at_least[3]]
}

/// The cells above each column's top.
#[inline(always)]
fn sky<S: Simd>(boards: &Boards<S>) -> Boards<S> {
    let mut sky = *boards;
    for column in &mut sky {
        *column = !column.and_below();
    }
    sky
}

/// Scores the T-slots, and plays a T into one that clears two lines or more, so that its overhang is not held against
/// the board. Also returns the lanes where it did. A slot is marked at the centre of its T:
///
/// ```text
///                            #..
///   notch  ...   slot  #..   ...   side slot
///          ...         .T.   .#
///          #.#         #.#   T.
///                            .
/// ```
#[inline(always)]
fn cut_slot<S: Simd>(boards: &mut Boards<S>, weights: &Scaled) -> (Counts<S>, Wide<S>) {
    let (none, c) = (Wide::zero(boards[0].simd), *boards);
    let (sky, [one, two, three]) = apart!(none.simd, (sky(&c), rows_lacking(&c)));
    let (mut slots, mut right, mut left) = ([none; WIDTH], [none; WIDTH], [none; WIDTH]);
    let (mut notches, mut any_slot, mut any_side) = (none, none, none);
    for x in 1..WIDTH - 1 {
        let seat = (sky[x] & c[x - 1] & c[x + 1]) >> 1 & !(c[x - 1] | c[x + 1]);
        notches |= seat & sky[x - 1] & sky[x + 1];
        slots[x] = seat & (c[x - 1] << 1 & sky[x + 1] | c[x + 1] << 1 & sky[x - 1]);
        any_slot |= slots[x];
    }
    for x in 0..WIDTH - 2 {
        let far = WIDTH - 1 - x;
        let (left_wall, right_wall) = if x == 0 { (!none, !none) } else { (c[x - 1], c[far + 1]) };
        right[x] = side_slots(left_wall, c[x], c[x + 1], sky[x + 1] & sky[x + 2]);
        left[far] = side_slots(right_wall, c[far], c[far - 1], sky[far - 1] & sky[far - 2]);
        any_side |= right[x] | left[far];
    }
    let mut score = count(highest(notches & one >> 1)) * weights[Term::Notch];
    if !(any_slot | any_side).any() {
        return (score, none);
    }

    // The highest slot of each kind counts, and a side slot only where no upright one is ready.
    let slot = highest(any_slot);
    let lines = count(slot & three) + count(slot & one >> 1);
    let ready = slot & three & one >> 1;
    let side = highest(any_side) & !if_any(ready);
    let side_lines = count(side & one << 1) + count(side & two) + count(side & one >> 1);
    let nothing = Counts::splat(none.simd, 0);
    score += lines.simd_eq(0).select(count(slot) * weights[Term::SlotEmpty], nothing);
    score += lines.simd_eq(1).select(nothing + weights[Term::SlotSingle], nothing);
    score += count(ready) * weights[Term::SlotDouble];
    for (n, term) in [(1, Term::SideSlotSingle), (2, Term::SideSlotDouble), (3, Term::SideSlotTriple)] {
        score += side_lines.simd_eq(n).select(nothing + weights[term], nothing);
    }
    let side = side_lines.simd_ge(2).select(side, none);
    if (ready | side).any() {
        for x in 0..WIDTH {
            let (down, upright) = (slots[x] & ready, (right[x] | left[x]) & side);
            boards[x] |= down | down << 1 | upright | upright << 1 | upright >> 1;
            if x > 0 {
                boards[x - 1] |= down | left[x] & side;
            }
            if x < WIDTH - 1 {
                boards[x + 1] |= down | right[x] & side;
            }
        }
        apart!(none.simd, clear_lines(boards));
    }
    (score, if_any(ready | side))
}

/// Where a T can be kicked two rows down into `stem`, with its back to `wall` and its nose in `nose`. `open` is the
/// sky over the nose and the column beyond.
#[inline(always)]
fn side_slots<S: Simd>(wall: Wide<S>, stem: Wide<S>, nose: Wide<S>, open: Wide<S>) -> Wide<S> {
    apart!(stem.simd, {
        let shaft = !stem >> 1 & !(stem | stem << 1 | stem << 2) & stem << 3;
        shaft & !nose & nose << 1 & open << 2 & wall << 1 & wall >> 1
    })
}

/// The stack style's score. `lifted` is the garbage that will have risen beneath each board.
#[inline(always)]
pub(super) fn stack_score<S: Simd>(mut boards: Boards<S>, lifted: Counts<S>, weights: &Scaled) -> Counts<S> {
    let (none, nothing) = (Wide::zero(lifted.simd), Counts::splat(lifted.simd, 0));
    // Garbage does not wait for a T, so danger is judged before any slot is cut.
    let middle = count((boards[3] | boards[4] | boards[5] | boards[6]).and_below()) + lifted;
    let mut score = squared(excess(middle, 11)) * weights[Term::Danger];
    let mut counted = !none;
    for _ in 0..2 {
        let (slots, cut) = wide_apart!(lifted.simd, cut_slot(&mut boards, weights));
        score += slots & counted.bitcast::<Counts<S>>();
        counted = cut;
        if !cut.any() {
            break;
        }
    }

    let (c, sky) = (boards, sky(&boards));
    let mut heights = [nothing; WIDTH];
    let [mut total, mut top, mut holes, mut overhangs, mut cover, mut across, mut up] = [nothing; 7];
    let (mut hole_rows, mut cover_rows, mut open_rows) = (none, none, none);
    // The height of the lowest column, with its number in the four bits below.
    let mut lowest = nothing + i32::MAX;
    for x in 0..WIDTH {
        heights[x] = count(!sky[x]);
        (total, top) = (total + heights[x], top.max(heights[x]));
        lowest = lowest.min(heights[x] << 4 | x as i32);
        let hole = !(sky[x] | c[x]);
        let from_left = if x >= 2 { sky[x - 1] & sky[x - 2] } else { none };
        let from_right = if x < WIDTH - 2 { sky[x + 1] & sky[x + 2] } else { none };
        let near = hole >> 1 | hole >> 2;
        let lid = c[x] & (near | near >> 2 | near >> 4);
        holes += count(hole);
        overhangs += count(hole & (from_left | from_right));
        cover += count(lid);
        up += count(hole & c[x] << 1);
        across += count(c[x] ^ if x == 0 { !none } else { c[x - 1] });
        (hole_rows, cover_rows, open_rows) = (hole_rows | hole, cover_rows | lid, open_rows | sky[x]);
    }
    across += count(!c[WIDTH - 1]) - 64;

    // The surface is walked as if the well, which is the lowest column, were not there.
    let (well, wall) = (lowest & 15, nothing + 32);
    let (mut bumpiness, mut cliffs, mut pits) = (nothing, nothing, nothing);
    let mut before = well.simd_eq(0).select(heights[1], heights[0]);
    for x in 0..WIDTH {
        let is_well = well.simd_eq(x as i32);
        let height = is_well.select(before, heights[x]);
        let step = (height - before).abs();
        (bumpiness, cliffs, before) = (bumpiness + step, cliffs + excess(step, 2), height);
        let rim = if x == 0 { wall } else { heights[x - 1] }.min(if x == WIDTH - 1 {
            wall
        } else {
            heights[x + 1]
        });
        pits += is_well.select(nothing, excess(rim - heights[x], 1).min(3));
    }
    let well_rows = count(rows_lacking(&c)[0] & open_rows);
    let (from_wall, shallow) = (well.min(nothing + 9 - well), well_rows.min(4));

    for (term, count) in [
        (Term::TotalHeight, total + lifted * 10),
        (Term::MaxHeight, top + lifted),
        (Term::HighStack, squared(excess(top + lifted, 8))),
        (Term::Holes, holes),
        (Term::HoleRows, count(hole_rows)),
        (Term::Overhangs, overhangs),
        (Term::Cover, cover),
        (Term::CoverRows, count(cover_rows)),
        (Term::RowTransitions, across),
        (Term::ColumnTransitions, up),
        (Term::Bumpiness, bumpiness),
        (Term::Cliffs, cliffs),
        (Term::Pits, pits),
        (Term::WellRows, shallow),
        (Term::DeepWellRows, well_rows - shallow),
        (Term::WellAtWall, from_wall.simd_eq(0).select(nothing + 1, nothing)),
        (Term::WellByWall, from_wall.simd_eq(1).select(nothing + 1, nothing)),
    ] {
        score += count * weights[term];
    }
    score
}

/// What the combo adds to this many clears in a row, in all, up to the longest combo.
#[inline(always)]
fn combo_attack<S: Simd>(totals: &[u8; 32], clears: Counts<S>) -> Counts<S> {
    let (simd, clears) = (clears.simd, clears.min(LONGEST_COMBO));
    let mut halves = [clears & 15; 2];
    for half in 0..2 {
        let table = u8x64::block_splat(ByteTable::from_slice(simd, &totals[16 * half..][..16]));
        halves[half] = table.at(halves[half].bitcast()).bitcast();
    }
    clears.simd_lt(16).select(halves[0], halves[1]) & 255
}

/// The wide style's score, where the latest `combo` moves have cleared lines.
#[inline(always)]
pub(super) fn wide_score<S: Simd>(
    c: &Boards<S>,
    (combo, totals): (Counts<S>, &[u8; 32]),
    lifted: Counts<S>,
    weights: &Scaled,
) -> Counts<S> {
    let (sky, nothing) = (sky(c), Counts::splat(combo.simd, 0));
    // The well's floor is the top of its lowest column, and whatever lies in the well above that is its residue.
    let above = sky[3] | sky[4] | sky[5] | sky[6];
    let floor = count(!above) + lifted;
    let [mut residue, mut cells, mut holes, mut too_high, mut bumpiness, mut cliffs] = [nothing; 6];
    for x in MIDDLE {
        residue += count(c[x] & above);
    }
    let (mut heights, mut gaps) = ([nothing; WIDTH], Wide::zero(combo.simd));
    for x in TOWERS {
        heights[x] = count(!sky[x]);
        cells += count(c[x] & above);
        holes += count(!(c[x] | sky[x]) & above);
        too_high += excess(heights[x] + lifted, 18).min(3);
        gaps |= !c[x] & above;
    }
    for x in [0, 1, 7, 8] {
        let step = (heights[x] - heights[x + 1]).abs();
        (bumpiness, cliffs) = (bumpiness + step, cliffs + excess(step, 2));
    }
    let tilt = heights[0] + heights[1] + heights[2] - heights[7] - heights[8] - heights[9];
    let rows = count(above & !gaps.and_above());

    // A run of empty cells starts in each row of the well, and any more split it.
    let splits = count(above & (!c[3] & c[4] & !(c[5] & c[6]) | !(c[3] & c[4]) & c[5] & !c[6]));
    // Were more rows always worth more, the towers would be topped up for ever and never spent.
    let length = (combo + rows).min(LONGEST_COMBO);
    // Each move of a combo adds four cells to the residue and clears four, so its size lasts.
    let attack = combo_attack(totals, length) - combo_attack(totals, combo);
    let (is_three, is_six) = (residue.simd_eq(3), residue.simd_eq(6));

    let mut score = nothing + weights[Term::Wide];
    for (term, count) in [
        (Term::WideCombo, attack),
        (Term::WideComboThree, is_three.select(attack, nothing)),
        (Term::WideComboSix, is_six.select(attack, nothing)),
        (Term::WideSplits, splits * rows),
        (Term::WideRunning, combo.min(8) * length),
        (Term::WideRows, rows),
        (Term::WideCells, cells),
        (Term::WideFloor, floor),
        (Term::WideDanger, squared(excess(count(!(sky[3] & sky[4] & sky[5] & sky[6])) + lifted, 8))),
        (Term::WideThree, is_three.select(rows.min(4) + 2, nothing)),
        (Term::WideClutter, excess(residue, 3)),
        (Term::WideHoles, holes),
        (Term::WideBumpiness, bumpiness),
        (Term::WideCliffs, cliffs),
        (Term::WideTilt, excess(tilt.abs(), 6)),
        (Term::WideTop, too_high),
    ] {
        score += count * weights[term];
    }
    score
}
