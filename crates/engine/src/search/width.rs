//! How wide one search is. The `auto` beam decides that from the danger of the board.
//!
//! Play is safe most of the time, and nearly all that decides a game's length happens when it is not.

use super::{Beam, Lookahead};
use crate::Sealed;
use crate::eval::{Evaluate, Objective, Scorer, Shortlist};

/// Minus the log risk at which a board counts as safe to an MLP. `mlp` gives its calmest boards about 10.
const SAFE_TO_AN_MLP: f64 = 9.5;

/// The widest that `auto` gets with an MLP. A pattern network's last rungs are wider, but rare, and with at most one
/// unknown piece they come nowhere near a search's limits.
pub(super) const WIDEST_AUTO: Beam = Beam::of(8, 4);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Width {
    pub beam: Beam,
    /// The moves that a pattern network scores, for a known piece and for the last. `None` is all of them.
    pub known: Option<Shortlist>,
    pub last: Option<Shortlist>,
    /// Its place among the [`RUNGS`], if it has one.
    pub rung: Option<usize>,
    /// Whether first moves that score nearly the same are searched a piece deeper.
    pub settles_close_calls: bool,
}

/// A pattern network's `auto` beam: the danger that each width is good for. Danger is how far the log risk of the
/// best path through the known pieces stands above an empty board's. Each rung is needed far less often than
/// the one before, so the last may cost a hundred times the first.
const RUNGS: [(f64, Width); 5] = [
    (1.8, Width::rung(0, [2, 1], Some(0.0), 0.0)),
    (3.0, Width::rung(1, [4, 2], Some(2.0), 0.0)),
    (4.0, Width::rung(2, [8, 4], Some(5.0), 0.5)),
    (5.2, Width::rung(3, [12, 10], None, 1.0)),
    (f64::INFINITY, Width { settles_close_calls: true, ..Width::rung(4, [24, 20], None, 1.0) }),
];

/// Under a user's own beam, the danger from which the known pieces skip the first pass.
const SAFE_TO_SHORTLIST: f64 = 2.5;

impl Width {
    const fn plain(beam: Beam) -> Self {
        Self { beam, known: None, last: None, rung: None, settles_close_calls: false }
    }

    /// A width whose shortlists have these slacks, for a known piece and for the last.
    const fn rung(place: usize, [first, later]: [u16; 2], known: Option<f64>, last: f64) -> Self {
        let known =
            if let Some(slack) = known { Some(Shortlist { slack, fewest: first as u32 }) } else { None };
        let last = Some(Shortlist { slack: last, fewest: 1 });
        Self { known, last, rung: Some(place), ..Self::plain(Beam::of(first, later)) }
    }

    /// The width that a search starts with.
    pub(super) fn first(lookahead: Lookahead, scorer: &Scorer<impl Evaluate>) -> Self {
        let beam = lookahead.beam();
        if beam == Beam::FULL || scorer.empty_score().is_none() {
            return Self::plain(beam);
        }
        // Past two plies the widest rungs would cost too much, and `auto` is 6,3.
        if beam == Beam::AUTO && lookahead.chance() <= 1 {
            return RUNGS[0].1;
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
    pub(super) fn wider(self, score: f64, scorer: &Scorer<impl Evaluate>) -> Option<Self> {
        let danger = scorer.empty_score()? - score;
        let Some(rung) = self.rung else {
            return (self.known.is_some() && danger >= SAFE_TO_SHORTLIST).then(|| Self::careful(self.beam));
        };
        let needed = RUNGS.iter().position(|rung| danger < rung.0).unwrap_or(RUNGS.len() - 1);
        (needed > rung).then(|| RUNGS[needed].1)
    }

    /// Whether this is an MLP's `auto`, which waits for the score of the best first move.
    pub(super) fn awaits_first_move(self, scorer: &Scorer<impl Evaluate>) -> bool {
        let predicts_risk =
            scorer.evaluator.as_model(Sealed).is_some_and(|model| model.objective() == Objective::Risk);
        self.beam == Beam::AUTO && predicts_risk && scorer.empty_score().is_none()
    }

    /// What an MLP's `auto` is when the best first move has this score.
    pub(super) fn after_first_move(score: f64) -> Self {
        Self::plain(if score >= SAFE_TO_AN_MLP { Beam::of(3, 1) } else { WIDEST_AUTO })
    }
}
