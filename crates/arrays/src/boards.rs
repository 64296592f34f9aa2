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
struct Reader {
    features: Vec<Feature>,
    factors: Vec<f32>,
}

impl Reader {
    fn new(features: &[Feature]) -> Self {
        let factors = features.iter().map(|feature| feature.denominator().recip() as f32).collect();
        Self { features: features.to_vec(), factors }
    }

    fn counter(&self) -> FeatureCounter {
        FeatureCounter::new(Backend::default(), self.features.iter().copied().collect())
    }

    fn row(&self, counts: &FeatureCounts, lane: usize) -> impl Iterator<Item = f32> {
        let own = self.features.iter().map(move |&feature| f32::from(counts.count(feature, lane)));
        own.zip(&self.factors).map(|(count, factor)| count * factor)
    }
}

/// The hard drops of the piece that `letter` names, under the classic or reference `rules`. Returns each one's action,
/// lines and cells; the boards that they leave; and their features.
pub fn drops(
    rules: &str,
    cells: &[u8],
    letter: &str,
    features: &str,
) -> Result<(Vec<i64>, Vec<u8>, Vec<f32>)> {
    let rules = Rules::named(rules, Some(cells.len() / WIDTH))?;
    ensure!(!rules.steers(), "actions are hard drops, so the rules must be classic or reference");
    let (board, reader) = (board_of(cells)?, Reader::new(&Feature::parse_list(features)?));
    let pieces = queue::parse(letter)?;
    ensure!(pieces.len() == 1, "one piece is needed, and {} are given", pieces.len());
    rules.check_board(&board)?;
    let (mut numbers, mut boards, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    reader.counter().placements(rules, &Columns::of(&board), pieces[0], &mut |placement, counts, lane| {
        let mut after = board;
        numbers.extend([action_of(placement) as i64, i64::from(after.place(placement))]);
        numbers.extend(placement.cells().as_flattened().iter().map(|&number| number as i64));
        boards.extend(rows_of(&after, rules.height()).flatten());
        rows.extend(reader.row(counts, lane));
    });
    Ok((numbers, boards, rows))
}

/// The features of boards that are `height` rows each.
pub fn board_features(cells: &[u8], height: usize, features: &[Feature]) -> Result<Vec<f32>> {
    Rules::classic(height)?;
    for feature in features {
        ensure!(!feature.is_about_the_move(), "{feature} describes a move, so a board alone has none");
    }
    ensure!(cells.len().is_multiple_of(WIDTH), "{} cells do not make rows of {WIDTH}", cells.len());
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
