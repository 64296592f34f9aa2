//! Cross-checks: the engine against the reference simulator, and other engines against this one.

mod emit;
mod generate;
#[cfg(test)]
mod properties;
mod reference;
mod trace;

use std::collections::BTreeSet;

use serde::Serialize;

pub(crate) use emit::emit;
#[cfg(feature = "internals")]
pub(crate) use reference::Case;
pub(crate) use reference::CrossCheck;
pub(crate) use trace::TraceCheck;

/// What a check found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// Positions, or lines of a trace.
    pub positions: u64,
    pub placements: u64,
    /// Values of a search, or choices of a move.
    pub searches: u64,
    /// Positions in which something differed.
    pub differences: u64,
    pub first: Option<Box<Difference>>,
    /// The first few keys of a trace's moves that mean nothing here.
    pub ignored: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Difference {
    /// The number of the position, or the line of the trace.
    pub place: u64,
    /// What differs, and what each side has.
    pub what: String,
    /// The board before the move, the one that the engine leaves, and the one that the other side does.
    pub before: Vec<u16>,
    pub ours: Option<Vec<u16>>,
    pub theirs: Option<Vec<u16>>,
}

/// The outcome of checking one thing.
type Verdict = Result<(), Box<Difference>>;

impl Findings {
    fn add(&mut self, place: u64, verdict: Verdict) {
        self.positions += 1;
        if let Err(mut difference) = verdict {
            difference.place = place;
            self.differences += 1;
            self.first.get_or_insert(difference);
        }
    }

    pub(crate) fn merge(self, later: Self) -> Self {
        Self {
            positions: self.positions + later.positions,
            placements: self.placements + later.placements,
            searches: self.searches + later.searches,
            differences: self.differences + later.differences,
            first: self.first.or(later.first),
            ignored: &self.ignored | &later.ignored,
        }
    }
}

/// The boards that a difference would be shown with.
#[derive(Clone, Copy)]
struct Scene<'a> {
    before: &'a [u16],
    ours: Option<&'a [u16]>,
    theirs: Option<&'a [u16]>,
    /// What the other side is called.
    other: &'static str,
}

impl Scene<'_> {
    fn fail(self, what: String) -> Box<Difference> {
        let [ours, theirs] = [self.ours, self.theirs].map(|board| board.map(<[u16]>::to_vec));
        Box::new(Difference { place: 0, what, before: self.before.to_vec(), ours, theirs })
    }

    fn same<T: PartialEq + std::fmt::Debug>(
        self,
        what: impl std::fmt::Display,
        ours: T,
        theirs: T,
    ) -> Verdict {
        self.require(ours == theirs, what, ours, theirs)
    }

    /// Numbers above 1 may differ in proportion to their size.
    fn close(self, what: impl std::fmt::Display, ours: f64, theirs: f64, tolerance: f64) -> Verdict {
        self.require((ours - theirs).abs() <= tolerance * ours.abs().max(1.0), what, ours, theirs)
    }

    fn near(self, what: impl std::fmt::Display, ours: f64, theirs: f64, tolerance: f64) -> Verdict {
        self.require((ours - theirs).abs() <= tolerance, what, ours, theirs)
    }

    fn require<T: std::fmt::Debug>(
        self,
        holds: bool,
        what: impl std::fmt::Display,
        ours: T,
        theirs: T,
    ) -> Verdict {
        match holds {
            true => Ok(()),
            false => {
                Err(self
                    .fail(format!("{what}: the engine has {ours:?}, and the {} has {theirs:?}", self.other)))
            }
        }
    }
}

/// A placement's cells in the form that the reference simulator and traces use.
fn signed_cells(placement: crate::game::Placement) -> [[i32; 2]; 4] {
    placement.cells().map(|cell| cell.map(|n| n as i32))
}
