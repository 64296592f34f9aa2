//! The calm search and its two tables, cell by cell, as docs/models.md states them.

use quadrop_model::CalmNet;

use super::auto::{Coming, PREVIEW_POWER};
use super::{Grid, Kind, Move, Piece, Rules, moves_with_hold};

/// The danger of a board that does not fit in ten rows, and the most of any. A danger of 1 is 1024.
const MOST_DANGER: i64 = 20 * 1024;

/// A board on some path, what is held there, and whether every piece so far has fitted in ten rows.
#[derive(Clone)]
struct Place {
    grid: Grid,
    held: Option<Piece>,
    fits: bool,
}

pub(crate) struct Calm<'a> {
    pub net: &'a CalmNet,
    pub rules: Rules,
    /// The danger that the wide network sees after a move.
    pub wide: &'a dyn Fn(&Move) -> f64,
}

impl Calm<'_> {
    /// The two first moves that it compares, best first, with their dangers. There are none unless the best path
    /// through the known pieces has less danger than `limit`, its last drops fit, and the wide network does not overrule.
    pub(crate) fn compare(
        &self,
        grid: &Grid,
        [current, next]: [Piece; 2],
        held: Option<Piece>,
        coming: &Coming,
        limit: f64,
    ) -> Option<Vec<(Move, f64)>> {
        let tallest = self.rules.height.saturating_sub(6).min(8);
        if grid.stack_height() > tallest || self.rules.height < if self.rules.steers() { 14 } else { 10 } {
            return None;
        }
        let (root, mut paths) =
            (Place { grid: Grid::from_masks(&grid.masks(), 24), held, fits: true }, Vec::new());
        for (first, place) in self.shortlist(&root, current, 2) {
            let (second, place) =
                self.shortlist(&place, next, 2).into_iter().min_by_key(|(_, place)| self.danger(place))?;
            paths.push(([first, second], place));
        }
        paths.sort_by_key(|(_, place)| self.danger(place));
        if self.danger(&paths[0].1) as f64 / 1024.0 >= limit || self.danger(&paths[1].1) == MOST_DANGER {
            return None;
        }
        let weigh = |(path, place): &([Move; 2], Place)| {
            let best = |&piece: &Piece| {
                self.shortlist(place, piece, 1).iter().map(|(_, leaf)| self.danger(leaf)).min()
            };
            let risk: f64 = coming.pieces.iter().filter_map(best).map(rough_power).sum();
            (path.clone(), risk, self.danger(place) as f64 / 1024.0)
        };
        let mut compared: Vec<_> = paths[..2].iter().map(weigh).collect();
        compared.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ([_, second], risk, known) = &compared[0];
        let is_doubted =
            *risk >= rough_power(MOST_DANGER) || *known >= limit - 6.0 && (self.wide)(second) >= known + 1.0;
        let danger = |risk: f64| (risk / coming.pieces.len() as f64).ln() / PREVIEW_POWER;
        (!is_doubted)
            .then(|| compared.into_iter().map(|([first, _], risk, _)| (first, danger(risk))).collect())
    }

    /// The `count` drops that cost least, of the current piece and then of the held one.
    fn shortlist(&self, place: &Place, current: Piece, count: usize) -> Vec<(Move, Place)> {
        let rules = Rules { kind: Kind::Classic, height: 24, ..self.rules };
        let mut listed = Vec::new();
        for piece in [current].into_iter().chain(place.held.filter(|&held| held != current)) {
            let mut drops = moves_with_hold(rules, &place.grid, piece, None);
            if place.fits {
                drops.sort_by_cached_key(|drop| self.cost(&place.grid, drop));
            }
            for drop in drops.into_iter().take(count) {
                let fits = place.fits && drop.cells.iter().all(|&[_, y]| y < 10);
                let after =
                    Place { grid: drop.after.clone(), held: drop.held_after(current, place.held), fits };
                listed.push((drop, after));
            }
        }
        listed
    }

    fn cost(&self, grid: &Grid, drop: &Move) -> u32 {
        let step = |x: i32| match x {
            0..=8 => ((height(grid, x + 1) - height(grid, x)).clamp(-3, 3) + 4) as usize,
            _ => 0,
        };
        let steps = |x: i32| 512 * step(x - 2) + 64 * step(x - 1) + 8 * step(x) + step(x + 1);
        let fullness = |y: i32| [4, 6, 8].into_iter().filter(|&least| cells_in_row(grid, y) >= least).count();
        let has_hole = |x: i32| x < 10 && (0..10).any(|y| is_hole(grid, x, y));

        let (x, piece) = (drop.cells[0][0], drop.piece as usize);
        let (top, buried) = (height(grid, x), if has_hole(x) { 2 } else { has_hole(x + 1).into() });
        let level =
            528 * x as usize + 48 * top as usize + 12 * fullness(top) + 3 * fullness(top + 1) + buried;
        let slot = 16 * (drop.rotation / 2) + 2 * piece + drop.rotation % 2;
        [2 * steps(x), 2 * steps(x + 1) + 1, 8192 + level]
            .into_iter()
            .map(|row| u32::from(self.net.surface()[row][slot]))
            .sum()
    }

    fn danger(&self, Place { grid, fits, .. }: &Place) -> i64 {
        if !fits {
            return MOST_DANGER;
        }
        let window = |x: i32| {
            (1331 * x + 121 * height(grid, x) + 11 * height(grid, x + 1) + height(grid, x + 2)) as usize
        };
        let is_cap = |x: i32, y: i32| {
            let highest_hole = (0..10).rev().find(|&y| is_hole(grid, x, y));
            grid.is_filled([x, y]) && highest_hole.is_some_and(|hole| y > hole)
        };
        let kinds: [&dyn Fn(i32) -> bool; 4] = [
            &|y| (0..10).any(|x| is_hole(grid, x, y)),
            &|y| (0..10).any(|x| is_cap(x, y)),
            &|y| cells_in_row(grid, y) >= 8,
            &|y| cells_in_row(grid, y) >= 6,
        ];
        let mask = |kind: usize| {
            10_648 + 1024 * kind + (0..10).filter(|&y| kinds[kind](y)).map(|y| 512 >> y).sum::<usize>()
        };
        let rows: Vec<_> = (0..8).map(window).chain((0..4).map(mask)).collect();
        let unit =
            |unit: usize| rows.iter().map(|&row| i64::from(self.net.narrow()[row][unit])).sum::<i64>().max(0);
        ((0..8).map(unit).sum::<i64>() - (8..16).map(unit).sum::<i64>()).clamp(-MOST_DANGER, MOST_DANGER)
    }
}

/// About e to the power of 1.6 times a danger: a power of two, with a straight line to the next.
fn rough_power(danger: i64) -> f64 {
    let doublings = danger as f64 * 18_909.0 / 8_388_608.0;
    doublings.floor().exp2() * (1.0 + doublings - doublings.floor())
}

fn height(grid: &Grid, x: i32) -> i32 {
    (0..10).rev().find(|&y| grid.is_filled([x, y])).map_or(0, |y| y + 1)
}

fn is_hole(grid: &Grid, x: i32, y: i32) -> bool {
    !grid.is_filled([x, y]) && y < height(grid, x)
}

fn cells_in_row(grid: &Grid, y: i32) -> usize {
    (0..10).filter(|&x| grid.is_filled([x, y])).count()
}
