//! A board as rows of cells.

pub(crate) const COLUMNS: usize = 10;

/// A cell's column and row. Row 0 is the bottom.
pub type Cell = [i32; 2];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    /// Bottom row first, empty ones included.
    pub(crate) rows: Vec<[bool; COLUMNS]>,
}

impl Grid {
    pub fn from_masks(masks: &[u16], height: usize) -> Self {
        let row = |y| std::array::from_fn(|x| masks.get(y).is_some_and(|mask: &u16| mask & (1 << x) != 0));
        Self { rows: (0..height).map(row).collect() }
    }

    /// The row masks, up to the top of the stack.
    pub fn masks(&self) -> Vec<u16> {
        let mask = |row: &[bool; COLUMNS]| (0..COLUMNS).filter(|&x| row[x]).map(|x| 1 << x).sum();
        self.rows[..self.stack_height()].iter().map(mask).collect()
    }

    pub(crate) fn height(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn stack_height(&self) -> usize {
        self.rows.iter().rposition(|row| row.contains(&true)).map_or(0, |y| y + 1)
    }

    /// The walls and the floor are filled, and the space above the board is empty.
    pub(crate) fn is_filled(&self, [x, y]: Cell) -> bool {
        x < 0 || x >= COLUMNS as i32 || y < 0 || self.rows.get(y as usize).is_some_and(|row| row[x as usize])
    }

    pub(crate) fn has_room_for(&self, cells: [Cell; 4]) -> bool {
        cells.iter().all(|&cell| !self.is_filled(cell))
    }

    /// Whether any of these empty cells is under the stack.
    pub(crate) fn covers(&self, cells: [Cell; 4]) -> bool {
        cells.iter().any(|&[x, y]| (y..32).any(|y| self.is_filled([x, y])))
    }

    /// Fills the cells, removes the full rows, and returns which rows those were.
    pub(crate) fn lock(&mut self, cells: impl IntoIterator<Item = Cell>) -> Vec<i32> {
        for [x, y] in cells {
            self.rows[y as usize][x as usize] = true;
        }
        let height = self.height();
        let full = (0..).zip(&self.rows).filter(|(_, row)| !row.contains(&false)).map(|(y, _)| y).collect();
        self.rows.retain(|row| row.contains(&false));
        self.rows.resize(height, [false; COLUMNS]);
        full
    }
}
