//! Entry points for the benches and the fuzz targets. Nothing here is promised to stay.

pub mod fuzz;

use quadrop_engine::eval::FeatureCounter;
use quadrop_game::{Board, Columns, Piece, Rules};
use quadrop_model::Feature;
use quadrop_simd::Backend;

/// Counts every feature of every placement of a piece, and returns the sum of their holes.
pub fn count_features(backend: Backend, board: &Board, piece: Piece) -> i64 {
    let (mut counter, mut sum) = (FeatureCounter::new(backend, Feature::all().collect()), 0);
    counter.placements(Rules::default(), &Columns::of(board), piece, &mut |_, counts, lane| {
        sum += i64::from(counts.count(Feature::HOLES, lane));
    });
    sum
}
