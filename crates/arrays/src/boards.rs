//! Boards, placements and features as flat arrays.

use quadrop_base::error::{Place, Result, ensure};
use quadrop_engine::eval::{FeatureCounter, FeatureCounts};
use quadrop_game::notation::queue;
use quadrop_game::{Board, Columns, Placement, Rules, Spin, WIDTH};
use quadrop_model::Feature;
use quadrop_simd::{Backend, LANES};

/// The actions where pieces only fall: a column and a rotation.
pub(crate) const DROPS: usize = 4 * WIDTH;
/// How many placements are listed as actions under guideline rules, unless more or fewer are asked for.
pub(crate) const LISTED: usize = 192;
/// The number that stands for an empty hold.
pub(crate) const NO_PIECE: i64 = 7;

/// A listed placement: the piece, its rotation, x and y, the spin and the lines cleared.
pub(crate) type Listing = [u8; 6];

/// The cells of every row mask.
static ROW_CELLS: [[u8; WIDTH]; 1 << WIDTH] = {
    let (mut rows, mut cell) = ([[0; WIDTH]; 1 << WIDTH], 0);
    while cell < WIDTH << WIDTH {
        rows[cell / WIDTH][cell % WIDTH] = ((cell / WIDTH) >> (cell % WIDTH)) as u8 & 1;
        cell += 1;
    }
    rows
};

#[inline]
pub(crate) fn listing(rules: Rules, columns: &Columns, placement: Placement) -> Listing {
    let (Placement { piece, rotation, x, y }, mut after) = (placement, *columns);
    let spin = if rules.steers() { Spin::best(rules, columns, placement) } else { Spin::None };
    [piece as u8, rotation, x, y, spin as u8, after.place(placement).lines as u8]
}

/// Classic or reference rules, under which a column and a rotation name a move.
pub fn dropping_rules(name: &str, height: usize) -> Result<Rules> {
    Rules::named(name, Some(height)).and_then(check_drops)
}

fn check_drops(rules: Rules) -> Result<Rules> {
    ensure!(!rules.steers(), "actions are hard drops, so the rules must be classic or reference");
    Ok(rules)
}

/// Four times the leftmost column, plus the rotation.
#[inline(always)]
pub fn action_of(placement: Placement) -> usize {
    4 * placement.x() + placement.rotation()
}

/// The board that some rows of ten cells make. Any cell that is not 0 is filled.
pub fn board_of(cells: &[u8]) -> Result<Board> {
    ensure!(cells.len().is_multiple_of(WIDTH), "{} cells do not make rows of {WIDTH}", cells.len());
    let mask = |row: &[u8]| row.iter().rev().fold(0, |mask, &cell| mask << 1 | u16::from(cell != 0));
    Board::from_rows(&cells.rchunks(WIDTH).map(mask).collect::<Vec<_>>())
}

/// Like [`board_of`], for up to 32 whole rows, and as fast as a greedy move.
#[inline(always)]
pub(crate) fn columns_of(cells: &[u8]) -> Result<Columns> {
    let mut columns = [0_u32; WIDTH];
    for row in cells.as_chunks::<WIDTH>().0 {
        for x in 0..WIDTH {
            columns[x] = columns[x] >> 1 | u32::from(row[x] != 0) << 31;
        }
    }
    let full_rows = columns.iter().fold(u32::MAX, |full, column| full & column);
    if full_rows == 0 { Ok(Columns(columns)) } else { board_of(cells).map(|board| Columns::of(&board)) }
}

/// The rows of cells that show a board, from row `height - 1` down.
#[inline(always)]
pub(crate) fn rows_of(board: &Board, height: usize) -> impl Iterator<Item = [u8; WIDTH]> {
    (0..height).rev().map(|y| ROW_CELLS[usize::from(board.row(y))])
}

/// Turns counts into features.
#[derive(Clone, Debug)]
pub(crate) struct Reader {
    pub features: Vec<Feature>,
    pub factors: Vec<f32>,
}

impl Reader {
    pub(crate) fn new(features: &[Feature]) -> Self {
        let factors = features.iter().map(|feature| feature.denominator().recip() as f32).collect();
        Self { features: features.to_vec(), factors }
    }

    pub(crate) fn counter(&self) -> FeatureCounter {
        FeatureCounter::new(Backend::default(), self.features.iter().copied().collect())
    }

    fn row(&self, counts: &FeatureCounts, lane: usize) -> impl Iterator<Item = f32> {
        let own = self.features.iter().map(move |&feature| f32::from(counts.count(feature, lane)));
        own.zip(&self.factors).map(|(count, factor)| count * factor)
    }

    /// The least and the greatest value of each feature. Each range holds 0.
    pub(crate) fn bounds(&self) -> Vec<[f32; 2]> {
        let ends = self.features.iter().map(|feature| [*feature.counts().start(), *feature.counts().end()]);
        ends.zip(&self.factors).map(|(ends, factor)| ends.map(|count| f32::from(count) * factor)).collect()
    }
}

/// The legal placements of a piece, and for each in turn the board that it leaves and its features.
///
/// ```
/// use quadrop::model::Feature;
/// use quadrop::{Board, Rules, arrays};
///
/// let drops = arrays::drops(Rules::classic(8)?, &Board::default(), "O", &[Feature::HOLES])?;
/// assert_eq!((drops.placements.len(), drops.boards.len(), drops.features.len()), (9, 9 * 80, 9));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drops {
    /// Each with the lines that it clears.
    pub placements: Vec<(Placement, u32)>,
    /// The boards.
    pub boards: Vec<u8>,
    /// The features.
    pub features: Vec<f32>,
}

/// Lists the [`Drops`] of the piece that `letter` names.
pub fn drops(rules: Rules, board: &Board, letter: &str, features: &[Feature]) -> Result<Drops> {
    let (pieces, reader) = (queue::parse(letter)?, Reader::new(features));
    ensure!(pieces.len() == 1, "one piece is needed, and {} are given", pieces.len());
    check_drops(rules)?;
    rules.check_board(board)?;
    let mut all = Drops { placements: Vec::new(), boards: Vec::new(), features: Vec::new() };
    reader.counter().placements(rules, &Columns::of(board), pieces[0], &mut |placement, counts, lane| {
        let mut after = *board;
        all.placements.push((placement, after.place(placement)));
        all.boards.extend(rows_of(&after, rules.height()).flatten());
        all.features.extend(reader.row(counts, lane));
    });
    Ok(all)
}

/// The features of boards that are `height` rows each.
pub fn board_features(cells: &[u8], height: usize, features: &[Feature]) -> Result<Vec<f32>> {
    Rules::classic(height)?;
    for feature in features {
        ensure!(!feature.is_about_the_move(), "{feature} describes a move, so a board alone has none");
    }
    let whole = cells.len().is_multiple_of(WIDTH);
    ensure!(whole, "{} cells do not make rows of {WIDTH}", cells.len());
    let board = |(number, cells)| columns_of(cells).at(format_args!("board {number}"));
    let boards: Vec<_> = cells.chunks(height * WIDTH).enumerate().map(board).collect::<Result<_>>()?;
    let (reader, mut rows) = (Reader::new(features), Vec::new());
    let mut counter = reader.counter();
    for boards in boards.chunks(LANES) {
        let counts = counter.boards(boards.iter().map(|&board| (board, height as u32)));
        rows.extend((0..boards.len()).flat_map(|lane| reader.row(counts, lane)));
    }
    Ok(rows)
}
