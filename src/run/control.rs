//! When long work stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Asks long work to save what it has and return. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stop(pub Arc<AtomicBool>);

impl Stop {
    pub(crate) fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How much work to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Budget {
    /// Gives the same result every time.
    Steps(u64),
    Seconds(f64),
}
