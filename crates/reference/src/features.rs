//! Every feature, counted cell by cell from its definition in docs/models.md.

use quadrop_model::Feature;

use super::grid::COLUMNS;
use super::moves::{cells_at, rotations};
use super::{Grid, Move, Piece};

const WIDTH: i32 = COLUMNS as i32;

/// A move, and the board that it leaves as far as a model sees it.
pub struct Measured<'a> {
    step: &'a Move,
    grid: Grid,
    heights: [i32; COLUMNS],
    lowest_holes: [Option<i32>; COLUMNS],
    /// What several features ask about each row.
    by_row: Vec<Row>,
}

struct Row {
    /// Its empty cells.
    gaps: i32,
    has_hole: bool,
    /// Whether a filled cell of it lies above a hole.
    has_roof: bool,
}

impl<'a> Measured<'a> {
    pub fn new(step: &'a Move) -> Self {
        Self::through_view(step, 0, step.field)
    }

    /// Cuts off the bottom rows and lowers the ceiling.
    pub(crate) fn through_view(step: &'a Move, hidden_rows: usize, ceiling: usize) -> Self {
        let grid = Grid { rows: step.seen().rows[hidden_rows..][..ceiling].to_vec() };
        let heights: [i32; COLUMNS] =
            std::array::from_fn(|x| grid.rows.iter().rposition(|row| row[x]).map_or(0, |y| y as i32 + 1));
        let lowest_holes: [Option<i32>; COLUMNS] =
            std::array::from_fn(|x| (0..heights[x]).find(|&y| !grid.rows[y as usize][x]));
        let row = |(y, cells): (i32, &[bool; COLUMNS])| Row {
            gaps: cells.iter().filter(|&&filled| !filled).count() as i32,
            has_hole: (0..COLUMNS).any(|x| !cells[x] && y < heights[x]),
            has_roof: (0..COLUMNS).any(|x| cells[x] && lowest_holes[x].is_some_and(|hole| hole < y)),
        };
        Self { step, by_row: (0..).zip(&grid.rows).map(row).collect(), grid, heights, lowest_holes }
    }

    pub fn feature(&self, feature: Feature) -> f64 {
        let piece_rows = self.step.cells.map(|[_, y]| y);
        match feature {
            Feature::LANDING_HEIGHT => f64::from(least(piece_rows) + most(piece_rows)) / 2.0,
            Feature::ERODED_CELLS => {
                let eroded = piece_rows.iter().filter(|y| self.step.full_rows.contains(y)).count();
                (eroded * self.step.full_rows.len()) as f64
            }
            Feature::LINES_CLEARED => self.step.full_rows.len() as f64,
            Feature::HEIGHT_VARIANCE => {
                let mean = f64::from(self.heights.iter().sum::<i32>()) / 10.0;
                self.heights.iter().map(|&height| (f64::from(height) - mean).powi(2)).sum::<f64>() / 10.0
            }
            _ => self.count(feature).into(),
        }
    }

    fn count(&self, feature: Feature) -> i32 {
        let (rows, columns) = (0..self.rows(), 0..WIDTH);
        let (series, n) = feature.series();
        let n = n as i32;
        match series {
            Feature::ROW_TRANSITIONS => {
                rows.map(|y| count(0..=WIDTH, |x| self.filled(x - 1, y) != self.filled(x, y))).sum()
            }
            Feature::COLUMN_TRANSITIONS => {
                columns.map(|x| count(0..=self.rows(), |y| self.filled(x, y - 1) != self.filled(x, y))).sum()
            }
            Feature::HOLES => columns.map(|x| count(0..self.rows(), |y| self.is_hole(x, y))).sum(),
            Feature::WELLS => self.well_cells().map(|(x, y)| self.depth(x, y)).sum(),
            Feature::WELL_RUNS => {
                let is_highest = |&(x, y): &(i32, i32)| {
                    !(y + 1..self.rows()).take_while(|&y| !self.filled(x, y)).any(|y| self.is_well(x, y))
                };
                self.well_cells()
                    .filter(is_highest)
                    .map(|(x, y)| self.depth(x, y))
                    .map(|d| d * (d + 1) / 2)
                    .sum()
            }
            Feature::HOLE_DEPTH => columns.map(|x| self.roof(x).count() as i32).sum(),
            Feature::ROWS_WITH_HOLES => count(rows, |y| self.has_hole(y)),
            Feature::DIVERSITY => count(-2..=2, |step| (0..WIDTH - 1).any(|x| self.rise(x) == step)),
            Feature::TOTAL_HEIGHT => self.heights.iter().sum(),
            Feature::BUMPINESS => (0..WIDTH - 1).map(|x| self.rise(x).abs()).sum(),
            Feature::MAX_HEIGHT => most(self.heights),
            Feature::MIN_HEIGHT => least(self.heights),
            Feature::FULL_ROWS => count(rows, |y| self.gaps(y) == 0),
            Feature::EMPTIEST_COLUMN => most(columns.map(|x| count(0..self.rows(), |y| !self.filled(x, y)))),
            Feature::WELL_DEPTHS => columns.map(|x| self.well_depth(x)).sum(),
            Feature::DEEPEST_HOLE => {
                most(columns.map(|x| self.lowest_holes[x as usize].map_or(0, |y| self.height(x) - 1 - y)))
            }
            Feature::HEADROOM => self.rows() - most(self.heights),
            Feature::HEIGHT => self.height(n),
            Feature::STEP => self.rise(n).abs().min(3),
            Feature::ROOF_ROWS => count(rows, |y| self.has_roof(y)),
            Feature::ROOF_HEIGHT => most(rows.filter(|&y| self.has_roof(y)).map(|y| y + 1)),
            Feature::ROOF_GAPS => rows.filter(|&y| self.has_roof(y)).map(|y| self.gaps(y)).sum(),
            Feature::ROOF_ROWS_WITH_HOLES => count(rows, |y| self.has_roof(y) && self.has_hole(y)),
            Feature::HOLE_ROW_GAPS => rows.filter(|&y| self.has_hole(y)).map(|y| self.gaps(y)).sum(),
            Feature::HIGHEST_HOLE => self.highest_hole().map_or(0, |y| y + 1),
            Feature::HIGHEST_HOLE_GAPS => self.highest_hole().map_or(0, |y| self.gaps(y)),
            Feature::LID_ROWS => self.lid().count() as i32,
            Feature::LID_HEIGHT => most(self.lid().map(|y| y + 1)),
            Feature::LID_GAPS => self.lid().map(|y| self.gaps(y)).sum(),
            Feature::READY_ROWS => count(rows, |y| self.gaps(y) <= 1 << n && !self.has_hole(y)),
            Feature::PERCH => self.perch(Piece::ALL[n as usize]),
            _ => unreachable!("{feature} has no definition in the reference simulator"),
        }
    }

    fn rows(&self) -> i32 {
        self.grid.height() as i32
    }

    fn filled(&self, x: i32, y: i32) -> bool {
        self.grid.is_filled([x, y])
    }

    /// A wall is as high as the board.
    fn height(&self, x: i32) -> i32 {
        if (0..WIDTH).contains(&x) { self.heights[x as usize] } else { self.rows() }
    }

    fn rise(&self, x: i32) -> i32 {
        self.height(x + 1) - self.height(x)
    }

    fn well_depth(&self, x: i32) -> i32 {
        (self.height(x - 1).min(self.height(x + 1)) - self.height(x)).max(0)
    }

    fn gaps(&self, y: i32) -> i32 {
        self.by_row[y as usize].gaps
    }

    fn is_hole(&self, x: i32, y: i32) -> bool {
        y < self.height(x) && !self.filled(x, y)
    }

    fn has_hole(&self, y: i32) -> bool {
        self.by_row[y as usize].has_hole
    }

    /// The rows of the filled cells above a column's lowest hole.
    fn roof(&self, x: i32) -> impl Iterator<Item = i32> {
        (self.lowest_holes[x as usize].unwrap_or(self.rows())..self.rows())
            .filter(move |&y| self.filled(x, y))
    }

    fn has_roof(&self, y: i32) -> bool {
        self.by_row[y as usize].has_roof
    }

    fn highest_hole(&self) -> Option<i32> {
        (0..most(self.heights)).rev().find(|&y| self.has_hole(y))
    }

    /// The rows with a filled cell above a hole of the highest row that has one.
    fn lid(&self) -> impl Iterator<Item = i32> {
        let hole = self.highest_hole().unwrap_or(self.rows());
        (hole..self.rows()).filter(move |&y| (0..WIDTH).any(|x| self.is_hole(x, hole) && self.filled(x, y)))
    }

    /// The most rows from the piece's top row up to the ceiling, among drops that leave no hole beneath it.
    fn perch(&self, piece: Piece) -> i32 {
        let mut room = 0;
        for turns in 0..rotations(piece) {
            let shape = cells_at(piece, turns, [0, 0]);
            let has_own_cell_below = shape.map(|[x, y]| shape.contains(&[x, y - 1]));
            for shift in -least(shape.map(|[x, _]| x))..WIDTH - most(shape.map(|[x, _]| x)) {
                let lifts = shape.map(|[x, y]| self.height(x + shift) - y);
                let lift = most(lifts);
                if (0..4).all(|i| has_own_cell_below[i] || lifts[i] == lift) {
                    room = room.max(self.rows() - lift - most(shape.map(|[_, y]| y)));
                }
            }
        }
        room
    }

    fn is_well(&self, x: i32, y: i32) -> bool {
        !self.filled(x, y) && self.filled(x - 1, y) && self.filled(x + 1, y)
    }

    fn well_cells(&self) -> impl Iterator<Item = (i32, i32)> {
        (0..most(self.heights))
            .flat_map(|y| (0..WIDTH).map(move |x| (x, y)))
            .filter(|&(x, y)| self.is_well(x, y))
    }

    /// The unbroken empty cells from this one down.
    fn depth(&self, x: i32, y: i32) -> i32 {
        (0..=y).rev().take_while(|&y| !self.filled(x, y)).count() as i32
    }
}

fn count(places: impl Iterator<Item = i32>, holds: impl Fn(i32) -> bool) -> i32 {
    places.filter(|&place| holds(place)).count() as i32
}

fn most(numbers: impl IntoIterator<Item = i32>) -> i32 {
    numbers.into_iter().max().unwrap_or(0)
}

fn least(numbers: impl IntoIterator<Item = i32>) -> i32 {
    numbers.into_iter().min().unwrap_or(0)
}
