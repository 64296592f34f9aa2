//! The cheap pass over every move.
//!
//! Each board gets its value. A bad move makes the value fall, but so does a bad piece. So the moves with the steepest
//! falls get a second look, which asks whether another move would have done better.

use std::cmp::Ordering;

use quadrop_base::error::Result;
use quadrop_formats::recording::CHUNK_MOVES;
use quadrop_game::Outcome;

use super::judge::{Judge, Spot};
use crate::recording::{Segment, Segments};

/// Among moves that look equally good, those after which the value fell are the likelier mistakes.
const WEIGHT_OF_A_FALL: f64 = 0.05;
/// A segment takes about as much memory as this many moves.
const SEGMENT_OVERHEAD: usize = 16;

/// A move that may deserve a search.
pub(super) struct Suspect {
    pub spot: Spot,
    suspicion: f64,
}

impl Suspect {
    /// `fall` is how far the value fell after it. A `judge` takes a second look.
    pub(super) fn new(spot: Spot, fall: f64, judge: Option<&mut Judge>) -> Self {
        Self { suspicion: judge.map_or(0.0, |judge| judge.guess_cost(&spot)) + WEIGHT_OF_A_FALL * fall, spot }
    }

    pub(super) fn worst_first(a: &Self, b: &Self) -> Ordering {
        b.suspicion.total_cmp(&a.suspicion).then((a.spot.game, a.spot.at).cmp(&(b.spot.game, b.spot.at)))
    }
}

#[derive(Default)]
pub(super) struct Screened {
    /// The value and the height of the board after each move.
    pub boards: Vec<(f64, usize)>,
    /// Where each segment led.
    pub outcomes: Vec<Outcome>,
    pub suspects: Vec<Suspect>,
}

/// A thread's share of work, which is empty at the end of the file. The threads have no say in where it ends.
pub(super) fn next_block(segments: &mut Segments) -> Result<Vec<Segment>> {
    let (mut block, mut size) = (Vec::new(), 0);
    while size < CHUNK_MOVES
        && let Some(segment) = segments.next_segment()?
    {
        size += segment.chunk.moves.len() + SEGMENT_OVERHEAD;
        block.push(segment);
    }
    Ok(block)
}

/// Checks and values every move, and gives this `share` of them a second look. With none, all are to be searched.
pub(super) fn screen(block: &[Segment], share: Option<f64>, mut judge: Judge) -> Result<Screened> {
    let (mut screened, mut falls) = (Screened::default(), Vec::new());
    for segment in block {
        // The value before a chunk is not at hand. An empty board's errs toward a second look.
        let mut last = judge.calm;
        let outcome = segment.chunk.replay(judge.rules, |before, played| {
            let (value, height) = judge.value_after(&before.board, played);
            falls.push((last - value, (segment, before.pieces, before.board)));
            screened.boards.push((value, height));
            last = value;
        })?;
        screened.outcomes.push(outcome);
    }
    for (fall, (segment, at, board)) in second_looks(falls, share) {
        let (chunk, index) = (&segment.chunk, (at - segment.chunk.start.pieces) as usize);
        let sight = segment.sight(index, judge.preview);
        let spot = Spot { game: chunk.game, at, side: None, board, sight, played: chunk.moves[index] };
        screened.suspects.push(Suspect::new(spot, fall, share.map(|_| &mut judge)));
    }
    Ok(screened)
}

/// This share of some moves, or all, with the steepest falls first.
pub(super) fn second_looks<T>(mut falls: Vec<(f64, T)>, share: Option<f64>) -> Vec<(f64, T)> {
    falls.sort_by(|a, b| b.0.total_cmp(&a.0));
    falls.truncate((share.unwrap_or(1.0) * falls.len() as f64).ceil() as usize);
    falls
}
