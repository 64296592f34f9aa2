//! Boards, placements and features as flat arrays. A board is a byte a cell, from its top row down.

use crate::error::{Place, Result, ensure};
use crate::eval::{FeatureCounter, FeatureCounts};
use crate::formats::{positions, queue};
use crate::game::{Columns, WIDTH};
use crate::simd::LANES;
use crate::{Backend, Board, Feature, Placement, Rules};

/// The features that a list of names and sets stands for.
pub fn features_named(list: &str) -> Result<Vec<Feature>> {
    Feature::parse_list(list)
}

/// Classic or reference rules, under which a column and a rotation name a move.
pub fn dropping_rules(name: &str, height: usize) -> Result<Rules> {
    let rules = Rules::named(name, Some(height))?;
    ensure!(!rules.steers(), "actions are hard drops, so the rules must be classic or reference");
    Ok(rules)
}

/// Four times the leftmost column, plus the rotation.
#[inline(always)]
pub fn action_of(placement: Placement) -> usize {
    4 * placement.x() + placement.rotation()
}

/// Reads one board in any layout that `analyze` takes.
pub fn parse_board(text: &[u8]) -> Result<Board> {
    let positions = positions::parse(text, None)?;
    ensure!(positions.len() == 1, "this holds {} boards, and one is needed", positions.len());
    Ok(positions[0].board)
}

/// Any cell that is not 0 is filled.
pub fn board_of(cells: &[u8]) -> Result<Board> {
    let mask = |row: &[u8]| row.iter().rev().fold(0, |mask, &cell| mask << 1 | u16::from(cell != 0));
    Board::from_rows(&cells.rchunks(WIDTH).map(mask).collect::<Vec<_>>())
}

pub(super) fn push_board(board: &Board, height: usize, cells: &mut Vec<u8>) {
    for y in (0..height).rev() {
        cells.extend((0..WIDTH).map(|x| (board.row(y) >> x) as u8 & 1));
    }
}

/// Turns counts into features.
#[derive(Clone, Debug)]
pub(super) struct Reader {
    pub features: Vec<Feature>,
    pub factors: Vec<f32>,
}

impl Reader {
    pub(super) fn new(features: &[Feature]) -> Self {
        let factors = features.iter().map(|feature| feature.denominator().recip() as f32).collect();
        Self { features: features.to_vec(), factors }
    }

    pub(super) fn counter(&self) -> FeatureCounter {
        FeatureCounter::new(Backend::default(), self.features.iter().copied().collect())
    }

    fn row(&self, sheet: &FeatureCounts, lane: usize) -> impl Iterator<Item = f32> {
        let counts = self.features.iter().map(move |&feature| f32::from(sheet.count(feature, lane)));
        counts.zip(&self.factors).map(|(count, factor)| count * factor)
    }

    /// The least and the greatest value of each feature. Each range holds 0.
    pub(super) fn bounds(&self) -> Vec<[f32; 2]> {
        let ends = self.features.iter().map(|feature| [*feature.counts().start(), *feature.counts().end()]);
        ends.zip(&self.factors).map(|(ends, factor)| ends.map(|count| f32::from(count) * factor)).collect()
    }
}

/// The legal placements of a piece, and for each in turn the board that it leaves and its features.
pub struct Afterstates {
    /// Each with the lines that it clears.
    pub placements: Vec<(Placement, u32)>,
    /// The boards.
    pub boards: Vec<u8>,
    /// The features.
    pub features: Vec<f32>,
}

/// Lists the [`Afterstates`] of the piece that `letter` names.
pub fn afterstates(rules: Rules, board: &Board, letter: &str, features: &[Feature]) -> Result<Afterstates> {
    let (pieces, reader) = (queue::parse(letter)?, Reader::new(features));
    ensure!(pieces.len() == 1, "one piece is needed, and {} are given", pieces.len());
    rules.check_board(board)?;
    let mut all = Afterstates { placements: Vec::new(), boards: Vec::new(), features: Vec::new() };
    reader.counter().placements(rules, &Columns::of(board), pieces[0], &mut |placement, sheet, lane| {
        let mut after = *board;
        all.placements.push((placement, after.place(placement)));
        push_board(&after, rules.height(), &mut all.boards);
        all.features.extend(reader.row(sheet, lane));
    });
    Ok(all)
}

/// The features of boards that are `height` rows each.
pub fn board_features(cells: &[u8], height: usize, features: &[Feature]) -> Result<Vec<f32>> {
    Rules::classic(height)?;
    for feature in features {
        ensure!(!feature.is_about_the_move(), "{feature} describes a move, so a board alone has none");
    }
    let board = |(number, cells)| Ok(Columns::of(&board_of(cells).at(format_args!("board {number}"))?));
    let boards: Vec<_> = cells.chunks(height * WIDTH).enumerate().map(board).collect::<Result<_>>()?;
    let (reader, mut rows) = (Reader::new(features), Vec::new());
    let mut counter = reader.counter();
    for boards in boards.chunks(LANES) {
        let sheet = counter.boards(boards.iter().map(|&board| (board, height as u32)));
        rows.extend((0..boards.len()).flat_map(|lane| reader.row(sheet, lane)));
    }
    Ok(rows)
}
