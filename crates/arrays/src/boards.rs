//! Boards, placements and features as flat arrays.

use quadrop_base::error::{Place, Result, ensure};
use quadrop_engine::eval::{FeatureCounter, FeatureCounts};
use quadrop_game::notation::queue;
use quadrop_game::{Board, Columns, Placement, Rules, WIDTH};
use quadrop_model::Feature;
use quadrop_simd::{Backend, LANES};

/// The features that a list of names and sets stands for.
pub fn features_named(list: &str) -> Result<Vec<Feature>> {
    Feature::parse_list(list)
}

/// Classic or reference rules, under which a column and a rotation name a move.
pub fn dropping_rules(name: &str, height: usize) -> Result<Rules> {
    let rules = Rules::named(name, Some(height))?;
    check_drops(rules).map(|()| rules)
}

pub(crate) fn check_drops(rules: Rules) -> Result<()> {
    ensure!(!rules.steers(), "actions are hard drops, so the rules must be classic or reference");
    Ok(())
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

pub(crate) fn push_board(board: &Board, height: usize, cells: &mut Vec<u8>) {
    for y in (0..height).rev() {
        cells.extend((0..WIDTH).map(|x| (board.row(y) >> x) as u8 & 1));
    }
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
        push_board(&after, rules.height(), &mut all.boards);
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
