//! The ways in which a step or a grading ends early.

use std::io::ErrorKind;

use quadrop_base::error::{Error, Result};
use quadrop_run::Stop;

/// Put in front of the cause, with `Place::at`, when a step has blown the weights up.
pub const DIVERGED: &str = "training diverged and stopped";

/// How long a step, and then the last grading, may run past a budget of time, in seconds.
const STEP_GRACE: f64 = 0.3;
const GRADING_GRACE: f64 = 0.7;

/// How the run loop tells a method to give up slow work. Clones share their flags.
#[derive(Clone, Debug, Default)]
pub struct Cutoff {
    /// A step obeys by [`check`], before it has changed its state.
    pub steps: Stop,
    /// A grading obeys with the grade that it has so far.
    pub grading: Stop,
}

impl Cutoff {
    /// Sets the flags that are due, when the run is this far past its end.
    pub(crate) fn update(&self, seconds_late: f64) {
        for (flag, grace) in [(&self.steps, STEP_GRACE), (&self.grading, GRADING_GRACE)] {
            if seconds_late >= grace {
                flag.request();
            }
        }
    }
}

/// The error of a step that is given up, if it is time for that.
pub fn check(stop: &Stop) -> Result<()> {
    let given_up = || Error::Io { path: "training".into(), cause: ErrorKind::Interrupted.into() };
    if stop.is_requested() { Err(given_up()) } else { Ok(()) }
}
