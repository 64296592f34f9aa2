//! What a check found, and how two sides' figures become a difference.

use std::collections::BTreeSet;
use std::fmt::{Debug, Display};

use quadrop_base::text::joined;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::Counterexample;
use crate::Conditions;

/// What a check found. It serialises to the JSON of `quadrop check`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckReport {
    /// The positions that were checked, or the lines of a trace.
    pub positions: u64,
    /// The placements in them.
    pub placements: u64,
    /// Values of a search, or choices of a move.
    pub searches: u64,
    /// Positions in which something differed.
    pub differences: u64,
    /// The first of those.
    pub first: Option<Box<Difference>>,
    /// The first few keys of a trace's or an engine's moves that mean nothing here, and so were not checked.
    pub ignored: BTreeSet<String>,
    /// The fields and features that a user's engine gave, and that were compared.
    pub compared: BTreeSet<&'static str>,
    /// The command that shows the first difference again, if a [`Check`](super::Check) found it.
    pub command: Option<String>,
    /// How many moves were written to a trace, in place of any check, and who made them.
    pub emitted: Option<(u64, Conditions)>,
}

impl Serialize for CheckReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { positions, placements, searches, differences, first, ignored, compared, command, emitted } =
            self;
        let parts = match emitted {
            Some((moves, player)) => {
                [json!({"emitted": moves, "checked": 0, "differences": 0}), player.to_json()]
            }
            None => [
                json!({
                    "checked": placements,
                    "positions": positions,
                    "searches": searches,
                    "differences": differences,
                    "first_difference": first,
                    "command": command,
                }),
                json!((!compared.is_empty()).then(|| json!({"compared": compared, "ignored": ignored}))),
            ],
        };
        joined(parts).serialize(serializer)
    }
}

/// Something on which the engine and the other side disagree. Boards are row masks, from the bottom up.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The number of the position, or the line of the trace.
    pub place: u64,
    /// What differs, and what each side has.
    pub what: String,
    /// The board before the move.
    pub before: Vec<u16>,
    /// The board that the engine leaves.
    pub ours: Option<Vec<u16>>,
    /// The board that the other side leaves.
    pub theirs: Option<Vec<u16>>,
    /// What more an [`EngineCheck`](super::EngineCheck) knows. The boards are then those of the shrunk position.
    #[serde(flatten)]
    pub counterexample: Option<Counterexample>,
}

/// The outcome of checking one thing.
pub type Verdict = Result<(), Box<Difference>>;

impl CheckReport {
    pub(super) fn add(&mut self, place: u64, verdict: Verdict) {
        self.positions += 1;
        if let Err(mut difference) = verdict {
            difference.place = place;
            self.differences += 1;
            self.first.get_or_insert(difference);
        }
    }

    #[doc(hidden)]
    pub fn merge(self, later: Self) -> Self {
        Self {
            positions: self.positions + later.positions,
            placements: self.placements + later.placements,
            searches: self.searches + later.searches,
            differences: self.differences + later.differences,
            first: self.first.or(later.first),
            ..Self::default()
        }
    }
}

/// The boards that a difference would be shown with.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub before: &'a [u16],
    pub ours: Option<&'a [u16]>,
    pub theirs: Option<&'a [u16]>,
    /// What the other side is called.
    pub other: &'static str,
}

impl Scene<'_> {
    pub(super) fn fail(self, what: String) -> Box<Difference> {
        let [ours, theirs] = [self.ours, self.theirs].map(|board| board.map(<[u16]>::to_vec));
        Box::new(Difference { what, before: self.before.to_vec(), ours, theirs, ..Difference::default() })
    }

    pub(super) fn same<T: PartialEq + Debug>(self, what: impl Display, ours: T, theirs: T) -> Verdict {
        self.require(ours == theirs, what, ours, theirs)
    }

    /// Numbers above 1 may differ in proportion to their size.
    pub(super) fn close(self, what: impl Display, ours: f64, theirs: f64, tolerance: f64) -> Verdict {
        self.require((ours - theirs).abs() <= tolerance * ours.abs().max(1.0), what, ours, theirs)
    }

    pub(super) fn near(self, what: impl Display, ours: f64, theirs: f64, tolerance: f64) -> Verdict {
        self.require((ours - theirs).abs() <= tolerance, what, ours, theirs)
    }

    pub(super) fn require<T: Debug>(self, holds: bool, what: impl Display, ours: T, theirs: T) -> Verdict {
        match holds {
            true => Ok(()),
            false => {
                Err(self
                    .fail(format!("{what}: the engine has {ours:?}, and the {} has {theirs:?}", self.other)))
            }
        }
    }
}
