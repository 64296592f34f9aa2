//! The board as one `u64`, and slides by table.

use std::fmt;
use std::sync::LazyLock;

use quadrop_base::Random;
use quadrop_base::error::{Result, ensure};
use serde::{Deserialize, Serialize, Serializer};

use super::FourChance;

/// The exponent of the largest tile, 32768. Two of them do not merge.
pub(crate) const LARGEST: u8 = 15;

/// Four rows of four cells. It parses from sixteen tiles, row by row from the top, with `.` or 0 for an empty cell.
///
/// ```
/// use quadrop::twenty48::{Board, Direction};
///
/// let board: Board = "2 2 4 .\n. . . .\n. . . .\n. . . 8".parse()?;
/// let (after, score) = board.slide(Direction::Left).unwrap();
/// assert_eq!((after.tiles()[0], score), ([4, 4, 0, 0], 4));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Board(
    /// Four bits a cell, row by row from the top left: 0 if it is empty, or else its tile's exponent.
    pub(crate) u64,
);

/// The way that the tiles slide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Toward the first row.
    Up,
    /// Toward the end of each row.
    Right,
    /// Toward the last row.
    Down,
    /// Toward the start of each row.
    Left,
}

impl Direction {
    /// Clockwise from up.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The same move on image number `symmetry` of [`Board::images`].
    pub(crate) fn in_image(self, symmetry: usize) -> Self {
        let turned = if symmetry & 4 == 0 { self as usize } else { 3 - self as usize };
        let is_reversed = symmetry & if turned % 2 == 1 { 1 } else { 2 } != 0;
        Self::ALL[turned ^ if is_reversed { 2 } else { 0 }]
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["up", "right", "down", "left"][*self as usize])
    }
}

/// A board after a slide and before the new tile, and what the slide scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slide {
    pub after: Board,
    pub score: u32,
}

/// A row slid each way. Both ways score the same.
#[derive(Clone, Copy)]
struct SlidRow {
    left: u16,
    right: u16,
    score: u32,
}

static ROWS: LazyLock<Box<[SlidRow; 1 << 16]>> = LazyLock::new(|| {
    let reversed = |row: u16| Board(row.into()).mirrored().0 as u16;
    per_row(|row| {
        let (left, score) = slide_left(row);
        SlidRow { left, right: reversed(slide_left(reversed(row)).0), score }
    })
});

/// A table with an entry for every row.
pub(crate) fn per_row<T>(entry: impl Fn(u16) -> T) -> Box<[T; 1 << 16]> {
    let entries: Box<[T]> = (0..=u16::MAX).map(entry).collect();
    entries.try_into().unwrap_or_else(|_| unreachable!("there is an entry for each row"))
}

fn slide_left(row: u16) -> (u16, u32) {
    let (mut slid, mut score, mut filled, mut waiting) = (0, 0, 0, 0);
    for tile in [0, 4, 8, 12].map(|shift| row >> shift & 15).into_iter().filter(|&tile| tile > 0) {
        if tile == waiting && tile < LARGEST.into() {
            (slid, score, waiting) = (slid + (1 << (filled - 4)), score + (2 << tile), 0);
        } else {
            (slid, filled, waiting) = (slid | tile << filled, filled + 4, tile);
        }
    }
    (slid, score)
}

/// A cell's four bits.
pub(crate) fn exponent_of(tile: u32) -> Result<u64> {
    let is_tile = tile.is_power_of_two() && (2..=1 << LARGEST).contains(&tile);
    ensure!(tile == 0 || is_tile, "a tile is a power of two from 2 to 32768, not {tile}");
    Ok(tile.max(1).ilog2().into())
}

pub(crate) fn as_tiles<S: Serializer>(board: &Board, serializer: S) -> Result<S::Ok, S::Error> {
    board.tiles().serialize(serializer)
}

impl Board {
    /// The board with these rows, from the top. A tile is a power of two from 2 to 32768, or 0 for an empty cell.
    pub fn from_tiles(rows: [[u32; 4]; 4]) -> Result<Self> {
        let mut tiles = rows.as_flattened().iter().rev();
        tiles.try_fold(Self(0), |board, &tile| Ok(Self(board.0 << 4 | exponent_of(tile)?)))
    }

    /// Two tiles on an empty board.
    pub(crate) fn start(four_chance: FourChance, random: &mut Random) -> Self {
        Self(0).with_new_tile(four_chance, random).with_new_tile(four_chance, random)
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn exponents(self) -> [u8; 16] {
        std::array::from_fn(|cell| (self.0 >> (4 * cell)) as u8 & 15)
    }

    /// The tiles as they are written, row by row, with 0 for an empty cell.
    pub fn tiles(self) -> [[u32; 4]; 4] {
        let exponents = self.exponents();
        std::array::from_fn(|y| std::array::from_fn(|x| 1 << exponents[4 * y + x] & !1))
    }

    /// The largest tile, or 0 on an empty board.
    pub fn max_tile(self) -> u32 {
        1 << self.highest() & !1
    }

    /// The exponent of the largest tile.
    pub(crate) fn highest(self) -> u8 {
        self.exponents().into_iter().fold(0, u8::max)
    }

    #[inline(always)]
    pub(crate) fn row(self, y: usize) -> usize {
        usize::from((self.0 >> (16 * y)) as u16)
    }

    /// The lowest bit of each empty cell.
    #[inline(always)]
    pub(crate) fn empty_cells(self) -> u64 {
        let pairs = self.0 | self.0 >> 2;
        !(pairs | pairs >> 1) & 0x1111_1111_1111_1111
    }

    /// Puts a 2 or a 4 on an empty cell. Every legal slide leaves one.
    #[inline(always)]
    pub(crate) fn with_new_tile(self, four_chance: FourChance, random: &mut Random) -> Self {
        let mut cells = self.empty_cells();
        // One draw serves both: the product's high half picks the cell, and its low half the tile.
        let draw = u128::from(random.bits()) * u128::from(cells.count_ones());
        (0..(draw >> 64) as u32).for_each(|_| cells &= cells - 1);
        Self(self.0 | (cells & cells.wrapping_neg()) << u32::from(four_chance.is_met_by(draw as u64)))
    }

    /// The slide in each direction. One that leaves the board as it was is illegal.
    #[inline(always)]
    pub(crate) fn all_slides(self) -> [Slide; 4] {
        let table = &**ROWS;
        let ([left, right], [mut up, mut down]) = (self.sideways(table), self.transposed().sideways(table));
        (up.after, down.after) = (up.after.transposed(), down.after.transposed());
        [up, right, down, left]
    }

    #[inline(always)]
    fn sideways(self, table: &[SlidRow; 1 << 16]) -> [Slide; 2] {
        let (mut left, mut right, mut score) = (0, 0, 0);
        for y in 0..4 {
            let slid = table[self.row(y)];
            left |= u64::from(slid.left) << (16 * y);
            right |= u64::from(slid.right) << (16 * y);
            score += slid.score;
        }
        [Slide { after: Self(left), score }, Slide { after: Self(right), score }]
    }

    /// The slide in each direction, if it is legal.
    #[inline(always)]
    #[doc(hidden)]
    pub fn slides(self) -> [Option<Slide>; 4] {
        self.all_slides().map(|slide| (slide.after != self).then_some(slide))
    }

    /// The board after a slide and before its new tile, and what the slide scores. `None` if no tile would move.
    #[inline]
    pub fn slide(self, direction: Direction) -> Option<(Self, u32)> {
        self.slides()[direction as usize].map(|slide| (slide.after, slide.score))
    }

    /// Whether the board is full, and no slide is legal.
    pub fn is_over(self) -> bool {
        self.empty_cells() == 0 && self.slides() == [None; 4]
    }

    /// Swaps the bits in `mask` with those `distance` above them.
    #[inline(always)]
    fn swapped(self, mask: u64, distance: u32) -> Self {
        let changes = (self.0 ^ self.0 >> distance) & mask;
        Self(self.0 ^ changes ^ changes << distance)
    }

    #[inline(always)]
    pub(crate) fn transposed(self) -> Self {
        self.swapped(0x0000_f0f0_0000_f0f0, 12).swapped(0x0000_0000_ff00_ff00, 24)
    }

    #[inline(always)]
    fn mirrored(self) -> Self {
        self.swapped(0x0f0f_0f0f_0f0f_0f0f, 4).swapped(0x00ff_00ff_00ff_00ff, 8)
    }

    /// The eight symmetries. In an image's number, 4 transposes, and then 1 mirrors and 2 turns upside down.
    #[inline(always)]
    pub(crate) fn images(self) -> [Self; 8] {
        let half_turn = |board: Self| Self(board.0.swap_bytes()).swapped(0x0f0f_0f0f_0f0f_0f0f, 4);
        let (a, c) = (self, self.transposed());
        let (b, d) = (a.mirrored(), c.mirrored());
        [a, b, half_turn(b), half_turn(a), c, d, half_turn(d), half_turn(c)]
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell = |tile: u32| if tile == 0 { format!("{:>6}", '.') } else { format!("{tile:>6}") };
        self.tiles().into_iter().try_for_each(|row| writeln!(f, "{}", row.map(cell).concat()))
    }
}
