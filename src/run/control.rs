//! When long work stops.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::error::{Result, ensure, invalid};

const MAX_THREADS: usize = 1024;

/// Runs `work` with this many threads at its disposal.
pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    ensure!((1..=MAX_THREADS).contains(&threads), "--threads must be from 1 to {MAX_THREADS}, not {threads}");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| invalid!("could not start {threads} threads: {error}"))?.install(work)
}

/// Asks long work to save what it has and return. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stop(pub Arc<AtomicBool>);

impl Stop {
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

impl Budget {
    /// Hands `work` the steps to do, a twentieth of a second's worth at a time, and returns how many
    /// it did: at least one, and at most `most`. `progress` is told the share of the budget that is spent.
    pub(crate) fn spend(
        self,
        most: u64,
        stop: &Stop,
        progress: &mut dyn FnMut(f64),
        mut work: impl FnMut(Range<u64>) -> Result<()>,
    ) -> Result<u64> {
        let last = if let Self::Steps(steps) = self { steps } else { most };
        ensure!((1..=most).contains(&last), "--steps must be from 1 to {most}, not {last}");
        let (start, mut steps, mut round) = (Instant::now(), 0, 1);
        loop {
            work(steps..steps + round)?;
            steps += round;
            let seconds = start.elapsed().as_secs_f64();
            let spent =
                if let Self::Seconds(limit) = self { seconds / limit } else { steps as f64 / last as f64 };
            progress(spent);
            if spent >= 1.0 || steps == last || stop.is_requested() {
                return Ok(steps);
            }
            round = ((0.05 * steps as f64 / seconds) as u64).clamp(1, (1 + steps / 4).min(last - steps));
        }
    }
}
