//! Entry points for the benches, the fuzz targets and the Python package. Nothing here is promised to stay.

pub mod arrays;
pub mod environment;
pub mod fuzz;
pub mod networks;
pub mod tetris_env;
pub mod twenty48_env;

use crate::eval::FeatureCounter;
use crate::game::Columns;
use crate::{Backend, Board, Feature, Piece, Rules};

/// Counts every feature of every placement of a piece, and returns the sum of their holes.
pub fn count_features(backend: Backend, board: &Board, piece: Piece) -> i64 {
    let (mut counter, mut sum) = (FeatureCounter::new(backend, Feature::all().collect()), 0);
    counter.placements(Rules::default(), &Columns::of(board), piece, &mut |_, sheet, lane| {
        sum += i64::from(sheet.count(Feature::HOLES, lane));
    });
    sum
}
