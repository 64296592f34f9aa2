//! Every term of the attacker, counted cell by cell from its definition in docs/versus.md.

use super::grid::Cell;
use super::moves::cells_at;
use super::{Fighter, Figures, Grid, Lock, Piece, Spin};

/// Names and counts. A name may come more than once, and one that is left out counts 0.
pub type Terms = Vec<(&'static str, i32)>;

const ROWS: i32 = 32;
const WELL: [i32; 4] = [3, 4, 5, 6];
const TOWERS: [i32; 6] = [0, 1, 2, 7, 8, 9];

/// Makes a legal move, and counts it in the stack style and in the wide one. Each has the terms of the move, which add
/// up along a path, and then those of the position. All the garbage that still waits is taken to rise.
pub fn appraise(
    fighter: &mut Fighter,
    current: Piece,
    piece: Piece,
    cells: [Cell; 4],
) -> Option<[[Terms; 2]; 2]> {
    let before = fighter.grid.clone();
    let lock = fighter.place(current, piece, cells)?;
    let [steering, clearing] = frames_of(fighter.rules.figures, &before, (piece, cells), &lock)?;
    let wide_move =
        vec![("attack", lock.attack as i32), ("steering_frames", steering), ("clearing_frames", clearing)];
    let kinds = [
        ("single", lock.spin == Spin::None && lock.lines == 1),
        ("double", lock.spin == Spin::None && lock.lines == 2),
        ("triple", lock.spin == Spin::None && lock.lines == 3),
        ("tetris", lock.lines == 4),
        ("spin_mini", lock.spin == Spin::Mini),
        ("spin_single", lock.spin == Spin::Full && lock.lines == 1),
        ("spin_double", lock.spin == Spin::Full && lock.lines == 2),
        ("spin_triple", lock.spin == Spin::Full && lock.lines == 3),
        ("combo_clear", fighter.combo > 1),
        ("wasted_t", piece == Piece::T && lock.spin == Spin::None),
        ("wasted_i", piece == Piece::I && lock.lines < 4),
    ];
    let mut stack_move = wide_move.clone();
    stack_move.extend(kinds.map(|(name, holds)| (name, i32::from(holds && !lock.is_perfect_clear))));

    let lifted = fighter.waiting.len() as i32;
    let mut stack = vec![
        ("back_to_back", (fighter.back_to_back > 0).into()),
        ("combo", fighter.combo.min(12) as i32),
        ("held_t", (fighter.held == Some(Piece::T)).into()),
        ("held_i", (fighter.held == Some(Piece::I)).into()),
        ("danger", over(top(&fighter.grid, &WELL) + lifted, 11).pow(2)),
    ];
    let mut grid = fighter.grid.clone();
    if play_slot(&mut grid, &mut stack) {
        play_slot(&mut grid, &mut stack);
    }
    stack.extend(stack_terms(&grid, lifted));
    Some([[stack_move, stack], [wide_move, wide_terms(fighter, lifted)]])
}

/// The frames that the attacker reckons for steering a move, and those of its clear.
pub(crate) fn frames_of(
    figures: &Figures,
    before: &Grid,
    (piece, cells): (Piece, [Cell; 4]),
    lock: &Lock,
) -> Option<[i32; 2]> {
    let box_left = cells[0][0] - cells_at(piece, lock.rotation, [0, 0]).iter().map(|cell| cell[0]).min()?;
    let shifts = (box_left + i32::from(piece != Piece::O) - (figures.spawn_column)(piece)).abs().min(6);
    let turns = if lock.rotation == 3 { 1 } else { lock.rotation as i32 };
    let bottom = cells.iter().map(|cell| cell[1]).min()?;
    let soft_drops = if before.covers(cells) || lock.spin != Spin::None { over(20, bottom) } else { 0 };
    let clearing = (figures.clear_frames)(lock.lines, lock.is_perfect_clear);
    Some([figures.key_frames as i32 * (shifts + turns + soft_drops), clearing as i32])
}

fn over(value: i32, level: i32) -> i32 {
    (value - level).max(0)
}

pub(crate) fn height(grid: &Grid, x: i32) -> i32 {
    (0..ROWS).rev().find(|&y| grid.is_filled([x, y])).map_or(0, |y| y + 1)
}

fn top(grid: &Grid, columns: &[i32]) -> i32 {
    columns.iter().map(|&x| height(grid, x)).max().unwrap_or(0)
}

pub(crate) fn gaps(grid: &Grid, y: i32) -> usize {
    (0..10).filter(|&x| !grid.is_filled([x, y])).count()
}

/// The cells that `holds` picks, from the bottom row up.
fn cells_where(holds: impl Fn(i32, i32) -> bool) -> Vec<Cell> {
    (0..ROWS).flat_map(|y| (0..10).map(move |x| [x, y])).filter(|&[x, y]| holds(x, y)).collect()
}

fn rows_of(cells: &[Cell]) -> i32 {
    (0..ROWS).filter(|&y| cells.iter().any(|cell| cell[1] == y)).count() as i32
}

/// Counts the highest slot for a T of each kind, and fills it if it clears two lines or more. Says whether it did.
fn play_slot(grid: &mut Grid, terms: &mut Terms) -> bool {
    let heights: Vec<_> = (0..10).map(|x| height(grid, x)).collect();
    let filled = |x, y| grid.is_filled([x, y]);
    let open = |x, y| (0..10).contains(&x) && y >= heights[x as usize];
    let lacks = |y, cells| i32::from(gaps(grid, y) == cells);
    // A T that points down, with its centre here, would fit and have both of its front corners filled.
    let is_seat = |x, y| open(x, y - 1) && [x - 1, x + 1].iter().all(|&x| filled(x, y - 1) && !filled(x, y));
    let notches =
        cells_where(|x, y| is_seat(x, y) && open(x - 1, y) && open(x + 1, y) && lacks(y - 1, 1) == 1);
    terms.push(("notch", notches.len().min(1) as i32));

    // Each slot is the cells of its T, with the centre first.
    let (mut upright, mut sideways) = (Vec::new(), Vec::new());
    for way in [-1, 1] {
        let slots = cells_where(|x, y| is_seat(x, y) && filled(x + way, y + 1) && open(x - way, y));
        upright.extend(slots.iter().map(|&[x, y]| [[x, y], [x - 1, y], [x + 1, y], [x, y - 1]]));
        let slots = cells_where(|x, y| {
            let has_shaft = (y - 1..=y + 2).all(|y| !filled(x, y)) && filled(x, y + 3);
            let has_nose = !filled(x + way, y) && filled(x + way, y + 1);
            let has_way_in = open(x + way, y + 2) && open(x + 2 * way, y + 2);
            has_shaft && has_nose && has_way_in && filled(x - way, y + 1) && filled(x - way, y - 1)
        });
        sideways.extend(slots.iter().map(|&[x, y]| [[x, y], [x, y - 1], [x, y + 1], [x + way, y]]));
    }
    let highest = |slots: &[[Cell; 4]]| slots.iter().map(|slot| slot[0][1]).max();
    let mut played = None;
    if let Some(y) = highest(&upright) {
        let lines = lacks(y, 3) + lacks(y - 1, 1);
        terms.push((["slot_empty", "slot_single", "slot_double"][lines as usize], 1));
        played = (lines == 2).then_some((upright, y));
    }
    if let Some(y) = highest(&sideways).filter(|_| played.is_none()) {
        let lines = lacks(y - 1, 1) + lacks(y, 2) + lacks(y + 1, 1);
        let names = (1..).zip(["side_slot_single", "side_slot_double", "side_slot_triple"]);
        terms.extend(names.map(|(count, name)| (name, i32::from(lines == count))));
        played = (lines >= 2).then_some((sideways, y));
    }
    let Some((slots, y)) = played else { return false };
    grid.lock(slots.into_iter().filter(|slot| slot[0][1] == y).flatten());
    true
}

fn stack_terms(grid: &Grid, lifted: i32) -> Terms {
    let heights: Vec<_> = (0..10).map(|x| height(grid, x)).collect();
    let filled = |x, y| grid.is_filled([x, y]);
    let height = |x| if (0..10).contains(&x) { heights[x as usize] } else { ROWS };
    let is_hole = |x, y| y < height(x) && !filled(x, y);
    let holes = cells_where(is_hole);
    let is_overhang =
        |&&[x, y]: &&Cell| [-1, 1].iter().any(|way| y >= height(x + way).max(height(x + 2 * way)));
    let cover = cells_where(|x, y| filled(x, y) && (y - 6..y).any(|y| is_hole(x, y)));
    // Every row has two changes, and those are not counted.
    let changes = |y| (0..=10).filter(|&x| filled(x - 1, y) != filled(x, y)).count() as i32 - 2;

    let well = (0..10).min_by_key(|&x| height(x)).unwrap_or(0);
    let others: Vec<_> = (0..10).filter(|&x| x != well).collect();
    let steps: Vec<_> = others.windows(2).map(|pair| (height(pair[0]) - height(pair[1])).abs()).collect();
    let pit = |&x: &i32| over(height(x - 1).min(height(x + 1)) - height(x), 1).min(3);
    let well_rows = (height(well)..ROWS).filter(|&y| gaps(grid, y) == 1).count() as i32;
    let top = (0..10).map(height).max().unwrap_or(0) + lifted;
    vec![
        ("total_height", (0..10).map(|x| height(x) + lifted).sum()),
        ("max_height", top),
        ("high_stack", over(top, 8).pow(2)),
        ("holes", holes.len() as i32),
        ("hole_rows", rows_of(&holes)),
        ("overhangs", holes.iter().filter(is_overhang).count() as i32),
        ("cover", cover.len() as i32),
        ("cover_rows", rows_of(&cover)),
        ("row_transitions", (0..ROWS).map(changes).sum()),
        ("column_transitions", holes.iter().filter(|&&[x, y]| filled(x, y + 1)).count() as i32),
        ("bumpiness", steps.iter().sum()),
        ("cliffs", steps.iter().map(|&step| over(step, 2)).sum()),
        ("pits", others.iter().map(pit).sum()),
        ("well_rows", well_rows.min(4)),
        ("deep_well_rows", over(well_rows, 4)),
        ("well_at_wall", [0, 9].contains(&well).into()),
        ("well_by_wall", [1, 8].contains(&well).into()),
    ]
}

fn wide_terms(Fighter { grid, combo, rules, .. }: &Fighter, lifted: i32) -> Terms {
    let heights: Vec<_> = (0..10).map(|x| height(grid, x)).collect();
    let (filled, height) = (|x, y| grid.is_filled([x, y]), |x: i32| heights[x as usize]);
    let floor = WELL.map(height).into_iter().min().unwrap_or(0);
    let count = |columns: &[i32], is_filled| {
        let is_counted =
            |x, y| columns.contains(&x) && (floor..height(x)).contains(&y) && filled(x, y) == is_filled;
        cells_where(is_counted).len() as i32
    };
    let rows = (floor..ROWS).take_while(|&y| TOWERS.iter().all(|&x| filled(x, y))).count() as i32;
    let runs = |y| WELL.iter().filter(|&&x| !filled(x, y) && (x == WELL[0] || filled(x - 1, y))).count();
    let steps = [0, 1, 7, 8].map(|x| (height(x) - height(x + 1)).abs());
    let tilt: i32 = (0..3).map(|x| height(x) - height(9 - x)).sum();
    let (residue, length) = (count(&WELL, true), (combo + rows as usize).min(19));
    let promise = (*combo..length).map(rules.figures.combo).sum::<u32>() as i32;
    vec![
        ("wide", 1),
        ("wide_combo", promise),
        ("wide_combo_three", if residue == 3 { promise } else { 0 }),
        ("wide_combo_six", if residue == 6 { promise } else { 0 }),
        ("wide_running", (combo.min(&8) * length) as i32),
        ("wide_rows", rows),
        ("wide_cells", count(&TOWERS, true)),
        ("wide_floor", floor + lifted),
        ("wide_danger", over(top(grid, &WELL) + lifted, 8).pow(2)),
        ("wide_three", if residue == 3 { rows.min(4) + 2 } else { 0 }),
        ("wide_splits", rows * (floor..ROWS).filter(|&y| runs(y) > 1).count() as i32),
        ("wide_clutter", over(residue, 3)),
        ("wide_holes", count(&TOWERS, false)),
        ("wide_bumpiness", steps.iter().sum()),
        ("wide_cliffs", steps.iter().map(|&step| over(step, 2)).sum()),
        ("wide_tilt", over(tilt.abs(), 6)),
        ("wide_top", TOWERS.iter().map(|&x| over(height(x) + lifted, 18).min(3)).sum()),
    ]
}
