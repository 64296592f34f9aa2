//! How wide one search is. The `auto` beam decides that from the danger of the board.
//!
//! Play is safe most of the time, and nearly all that decides a game's length happens when it is not.

use super::{Beam, Lookahead};
use crate::eval::{Scorer, Shortlist};

/// The width by which a search under `auto` is held to its limits. The last rungs are wider, but rare, and with at
/// most one unknown piece they come nowhere near those.
pub(super) const WIDEST_AUTO: Beam = Beam::of(8, 4);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Width {
    pub beam: Beam,
    /// The moves that a model with a first pass scores, for a known piece and for the last. `None` is all of them.
    pub known: Option<Shortlist>,
    pub last: Option<Shortlist>,
    /// Its place among the [`RUNGS`], if it has one.
    pub rung: Option<usize>,
    /// Whether every ply keeps boards from two first moves, so that the unknown piece is always averaged.
    pub keeps_a_rival: bool,
    /// Whether first moves that score nearly the same are searched a piece deeper.
    pub settles_close_calls: bool,
}

/// The danger that a width is good for. Danger is how far the log risk of the best path through the known pieces stands
/// above an empty board's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Good {
    below: f64,
    /// Added for each free row above a network's view. The network takes the top of its view for the ceiling, and so it
    /// sees a crisis where there is room to recover.
    per_row: f64,
}

/// [The calm search](super::calm).
pub(super) const CALM: Good = Good { below: 0.5, per_row: 0.75 };

/// The rest of the `auto` beam of a model of risk. Each rung is needed far less often than the one before, so the last
/// may cost a hundred times the first.
const RUNGS: [(Good, Width); 5] = [
    (Good { below: 1.8, per_row: 4.0 }, Width::rung(0, [2, 1], Some(0.0), 0.0)),
    (Good { below: 3.0, per_row: 8.0 }, Width::rung(1, [4, 2], Some(2.0), 0.0)),
    (Good { below: 3.8, per_row: 20.0 }, Width::rung(2, [8, 4], Some(5.0), 0.5)),
    (Good { below: 4.8, per_row: 20.0 }, Width::rung(3, [12, 10], None, 1.0)),
    (
        Good { below: f64::INFINITY, per_row: 0.0 },
        Width { settles_close_calls: true, ..Width::rung(4, [24, 20], None, 1.0) },
    ),
];

/// A network's scores mean no more than that all is lost, once they are this far below an empty board's.
const MOST_DANGER: f64 = 20.0;

/// Under a user's own beam, the danger from which the known pieces skip the first pass.
const SAFE_TO_SHORTLIST: f64 = 2.5;

impl Good {
    /// For a search that has been started. Each step of caution takes off a free row, and 1 of danger.
    #[inline(always)]
    pub(super) fn limit(self, beam: Beam, scorer: &Scorer) -> f64 {
        let ((rows, when_empty), caution) = (scorer.room(), beam.caution().unwrap_or(0));
        self.below + self.per_row * f64::from(rows.saturating_sub(caution.into())) + when_empty
            - f64::from(caution)
    }
}

impl Width {
    const fn plain(beam: Beam) -> Self {
        Self { beam, known: None, last: None, rung: None, keeps_a_rival: false, settles_close_calls: false }
    }

    /// A width whose shortlists have these slacks, for a known piece and for the last.
    const fn rung(place: usize, [first, later]: [u16; 2], known: Option<f64>, last: f64) -> Self {
        let known =
            if let Some(slack) = known { Some(Shortlist { slack, fewest: first as u32 }) } else { None };
        let last = Some(Shortlist { slack: last, fewest: 1 });
        Self { known, last, rung: Some(place), keeps_a_rival: true, ..Self::plain(Beam::of(first, later)) }
    }

    /// The width that a search starts with.
    pub(super) fn first(lookahead: Lookahead, scorer: &Scorer) -> Self {
        let beam = lookahead.beam();

        // Past two plies the widest rungs would cost too much, and `auto` is 6,3.
        if beam.caution().is_some() && lookahead.chance() <= 1 && scorer.danger(0.0).is_some() {
            // Without a first pass, a chance node costs more than all the rest of a calm move.
            return Self { keeps_a_rival: scorer.has_first_pass(), ..RUNGS[0].1 };
        }
        if beam == Beam::FULL || !scorer.has_first_pass() {
            return Self::plain(beam);
        }
        match beam.width(0).filter(|_| lookahead.chance() == 1) {
            Some(first) => Self {
                known: Some(Shortlist { slack: 2.0, fewest: first as u32 }),
                last: Some(Shortlist { slack: 0.5, fewest: 1 }),
                ..Self::plain(beam)
            },
            None => Self::careful(beam),
        }
    }

    /// A user's own beam, with every move of the known pieces scored.
    const fn careful(beam: Beam) -> Self {
        Self { last: Some(Shortlist { slack: 2.0, fewest: 1 }), ..Self::plain(beam) }
    }

    /// The width to search again with, if the best path through the known pieces is too dangerous for this one.
    pub(super) fn wider(self, score: f64, beam: Beam, scorer: &Scorer) -> Option<Self> {
        let danger = scorer.danger(score)?;
        let Some(rung) = self.rung else {
            return (self.known.is_some() && danger >= SAFE_TO_SHORTLIST).then(|| Self::careful(self.beam));
        };
        // A search with no first pass has had no rival to check its calm moves, so it climbs sooner. It stops at 8,4,
        // as the rungs above are affordable only with shortlists.
        let (danger, top) = if scorer.has_first_pass() {
            (danger.min(MOST_DANGER), RUNGS.len() - 1)
        } else {
            (2.0 * danger, 2)
        };
        let needed = RUNGS[..top].iter().position(|rung| danger < rung.0.limit(beam, scorer)).unwrap_or(top);
        (needed > rung).then(|| RUNGS[needed].1)
    }
}
