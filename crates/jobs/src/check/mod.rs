//! Cross-checks: the engine against the reference simulator, and other engines against this one.

/// Gives a check's builder the methods that choose its positions.
macro_rules! position_setters {
    () => {
        /// Fixes the positions. The default is 0.
        #[must_use]
        pub fn seed(self, seed: ::quadrop_base::Seed) -> Self {
            Self { seed, ..self }
        }

        /// How many positions.
        #[must_use]
        pub fn positions(self, positions: u64) -> Self {
            Self { positions, ..self }
        }

        /// Checks this position of the seed alone, as [`Difference::place`](crate::Difference::place) numbers them.
        #[must_use]
        pub fn position(self, position: u64) -> Self {
            Self { first_position: position, positions: 1, ..self }
        }
    };
}

mod emit;
mod engine;
pub mod generate;
mod plain;
mod reference;
mod trace;

use std::collections::BTreeSet;
use std::ops::Range;

pub use emit::TraceWriter;
pub use engine::{Counterexample, EngineCheck};
pub use plain::{Plain, follow_event};
use quadrop_base::error::{Result, Setting, ensure};
pub use reference::{Case, CrossCheck};
use serde::Serialize;
pub use trace::TraceCheck;

/// What a [`CrossCheck`], an [`EngineCheck`] or a [`TraceCheck`] found.
///
/// ```
/// let findings = quadrop::CrossCheck::new().positions(4).run()?;
/// assert_eq!((findings.positions, findings.differences), (4, 0));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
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
}

/// Something on which the engine and the other side disagree. Boards are row masks, from the bottom up.
///
/// ```
/// let trace = r#"{"piece": "O", "cells": [[0, 0], [1, 0], [0, 1], [1, 1]], "cleared": 1}"#;
/// let difference = quadrop::TraceCheck::new(quadrop::Rules::default()).run(trace)?.first.unwrap();
/// println!("line {}: {}", difference.place, difference.what);
/// # Ok::<(), quadrop::Error>(())
/// ```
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
    /// What more an [`EngineCheck`] knows. The boards are then those of the shrunk position.
    #[serde(flatten)]
    pub counterexample: Option<Counterexample>,
}

/// The numbers of `count` positions.
fn numbered(first: u64, count: u64) -> Result<Range<u64>> {
    ensure!(count > 0, "{} must be at least 1", Setting("positions"));
    ensure!(first.checked_add(count).is_some(), "{} must be below {}", Setting("position"), u64::MAX);
    Ok(first..first + count)
}

fn check_tolerance(tolerance: f64) -> Result<()> {
    ensure!(
        tolerance.is_finite() && tolerance >= 0.0,
        "{} must be a number, 0 or more",
        Setting("tolerance")
    );
    Ok(())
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

    #[doc(hidden)]
    pub fn merge(self, later: Self) -> Self {
        Self {
            positions: self.positions + later.positions,
            placements: self.placements + later.placements,
            searches: self.searches + later.searches,
            differences: self.differences + later.differences,
            first: self.first.or(later.first),
            ignored: &self.ignored | &later.ignored,
            compared: &self.compared | &later.compared,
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
        Box::new(Difference {
            place: 0,
            what,
            before: self.before.to_vec(),
            ours,
            theirs,
            counterexample: None,
        })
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
pub fn signed_cells(placement: quadrop_game::Placement) -> [[i32; 2]; 4] {
    placement.cells().map(|cell| cell.map(|n| n as i32))
}
