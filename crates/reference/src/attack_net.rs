//! The attacker's network, cell by cell, as docs/models.md states it.

use quadrop_model::AttackNet;

use super::attack::{frames_of, gaps, height};
use super::grid::Cell;
use super::{Coming, Fighter, Grid, Piece};

/// Makes a legal move, and gives what the network makes of the move and of the position, in 512ths of a row. `rest`
/// is the known pieces after the current one. All the garbage that still waits is taken to rise.
pub fn value_for_attack(
    net: &AttackNet,
    fighter: &mut Fighter,
    (current, rest, coming): (Piece, &[Piece], &Coming),
    (piece, cells): (Piece, [Cell; 4]),
) -> Option<[i32; 2]> {
    let before = fighter.grid.clone();
    let lock = fighter.place(current, piece, cells)?;
    let frames = frames_of(fighter.rules.figures, &before, (piece, cells), &lock)?;
    let earned = 512 * lock.attack as i32 - net.frame_cost * (frames[0] + frames[1]);

    let (facts, lifted) = (facts(fighter, rest, coming), fighter.waiting.len() as i32);
    let rows = patterns(&fighter.grid, lifted + 20 - fighter.rules.height as i32);
    let sum = |rows: &[usize], start: usize, unit: usize| {
        rows.iter().fold(0_i16, |sum, row| sum.wrapping_add(net.rows()[start + row][unit]))
    };
    let product = |unit| {
        let level = sum(&rows, 0, unit).wrapping_add(sum(&facts, AttackNet::FACTS.start, unit));
        i32::from(level.max(0)) * i32::from(sum(&facts, AttackNet::FACTS.end, unit))
    };
    let chain = fighter.back_to_back as i32;
    let surge = if fighter.rules.figures.is_tetrio && chain >= 5 { chain - 1 } else { 0 };
    Some([
        earned,
        (0..AttackNet::UNITS).map(product).fold(0, i32::wrapping_add).div_euclid(512) + 416 * surge,
    ])
}

fn facts(fighter: &Fighter, rest: &[Piece], coming: &Coming) -> [usize; 7] {
    let (is_tetrio, left) = (fighter.rules.figures.is_tetrio, coming.pieces.len());
    let code = |piece: Option<Piece>| piece.map_or(7, |piece| piece as usize);
    let wait = |wanted: Piece| {
        let more = match coming.pieces.contains(&wanted) {
            _ if !coming.is_bag => 4,
            true => left.div_ceil(2),
            false => left + 4,
        };
        rest.iter()
            .position(|&piece| piece == wanted)
            .map_or(6 + (rest.len() + more).min(9), |place| place.min(5))
    };
    [
        8 * code(fighter.held) + code(rest.first().copied()),
        64 + wait(Piece::T),
        80 + wait(Piece::I),
        96 + fighter.combo.min(23),
        120 + fighter.back_to_back.min(if is_tetrio { 15 } else { 1 }) as usize,
        136 + fighter.waiting.len().min(15),
        152 + if is_tetrio { fighter.garbage_rows.min(7) } else { 0 },
    ]
}

/// Some bits as a number, with the first highest.
fn number(bits: &[Vec<bool>]) -> usize {
    bits.concat().into_iter().fold(0, |number, bit| 2 * number + usize::from(bit))
}

fn patterns(grid: &Grid, lifted: i32) -> Vec<usize> {
    let tops: Vec<_> = (0..10).map(|x| height(grid, x)).collect();
    let is_hole = |x: i32, y: i32| y < tops[x as usize] && !grid.is_filled([x, y]);
    let mut rows = Vec::new();
    for y in 0..tops.iter().copied().fold(0, i32::max) {
        let has_lid = (0..10).any(|x| grid.is_filled([x, y]) && (0..y).any(|under| is_hole(x, under)));
        let has_roof = (0..10).any(|x| is_hole(x, y) && grid.is_filled([x, y + 1]));
        let cells = (0..10).rev().map(|x| grid.is_filled([x, y])).collect();
        rows.push(number(&[vec![has_lid, has_roof, (0..10).any(|x| is_hole(x, y))], cells]));
    }
    for x in 0..10 {
        let top = tops[x as usize].min(28);
        // Rows from 29 up read as empty.
        let cells = |right: i32, from: i32, to: i32| {
            let is_wall = !(0..10).contains(&(x + right));
            Vec::from_iter(
                (top + from..=top + to).map(|y| is_wall || y < 29 && grid.is_filled([x + right, y])),
            )
        };
        let lacks = |from: i32, to: i32| {
            let among = |counts: [usize; 2]| {
                (top + from..=top + to).map(move |y| y < 29 && counts.contains(&gaps(grid, y)))
            };
            Vec::from_iter(among([1, 3]).chain(among([2, 3])))
        };
        let side =
            |way: i32| number(&[lacks(0, 0), cells(-way, 0, 1), cells(way, -1, 2), cells(2 * way, -1, 2)]);
        let deep =
            |way: i32| number(&[cells(0, -3, -2), lacks(-2, -1), cells(way, -3, 1), cells(2 * way, -1, -1)]);
        let windows = [
            number(&[lacks(0, 0), cells(-1, -1, 3), cells(1, -1, 3)]),
            number(&[lacks(0, 2), cells(-1, 0, 2), cells(1, 0, 2)]),
            side(1),
            side(-1),
            deep(1),
            deep(-1),
        ];
        rows.extend((0..).zip(windows).map(|(kind, window)| AttackNet::WINDOWS.start + 4096 * kind + window));
        let holes = (0..32).filter(|&y| is_hole(x, y)).count().min(3);
        let column = 24 * x + (top + lifted).min(23);
        rows.push(AttackNet::COLUMNS.start + 16 * column as usize + 4 * number(&[cells(0, -3, -2)]) + holes);
    }
    rows
}
