//! How much work to do, and how it is cut short within one move.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use quadrop_base::error::{Error, Result, check_positive, check_range};
use quadrop_base::text::grouped;

use super::{Control, Stop};

/// The time between reports of progress, in seconds.
const REPORT_EVERY: f64 = 0.1;
/// How long a step may run past the budget before it is given up, in seconds.
const GRACE: f64 = 0.3;

/// How much work to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Budget {
    /// Gives the same result every time.
    Steps(u64),
    Seconds(f64),
}

impl Budget {
    /// The budget that one of these settings gives, if either does.
    pub fn of(seconds: Option<f64>, steps: Option<u64>) -> Result<Option<Self>> {
        crate::settings::exclusive(("seconds", seconds.is_some()), ("steps", steps.is_some()))?;
        Ok(steps.map(Self::Steps).or(seconds.map(Self::Seconds)))
    }

    /// Refuses a budget of nothing, or of more than `most` steps.
    pub fn check(self, most: u64) -> Result<()> {
        match self {
            Self::Steps(steps) => check_range("steps", steps, 1..=most),
            Self::Seconds(seconds) => check_positive("seconds", seconds),
        }
    }

    /// What is left of it, if it began at `start`.
    pub fn less(self, start: Instant) -> Self {
        match self {
            Self::Seconds(limit) => {
                Self::Seconds((limit - start.elapsed().as_secs_f64()).max(f64::MIN_POSITIVE))
            }
            steps => steps,
        }
    }

    /// The seconds after which unfinished work is given up.
    pub fn cutoff(self) -> f64 {
        if let Self::Seconds(limit) = self { limit + GRACE } else { f64::INFINITY }
    }

    /// Hands `work` the steps in `range`, a twentieth of a second's worth at a time, and returns where it got to.
    /// `work` says whether it finished them. If not, they do not count, so a budget of steps repeats any run.
    pub fn spend(
        self,
        range: Range<u64>,
        control: &Control,
        mut work: impl FnMut(Range<u64>, &Halt) -> Result<bool>,
    ) -> Result<u64> {
        let last = if let Self::Steps(steps) = self { steps } else { range.end };
        let (start, done) = (Instant::now(), AtomicU64::new(range.start));
        let spent = |steps: u64| match self {
            Self::Seconds(limit) => start.elapsed().as_secs_f64() / limit,
            Self::Steps(_) => steps as f64 / last as f64,
        };
        let report = || {
            let steps = done.load(Ordering::Relaxed);
            control.progress(spent(steps), format_args!("{} steps", grouped(steps)));
        };
        Halt::after(self.cutoff(), control, report, |halt| {
            let (mut steps, mut round) = (range.start, 1);
            while steps < last && work(steps..steps + round, halt)? {
                steps += round;
                done.store(steps, Ordering::Relaxed);
                if spent(steps) >= 1.0 {
                    break;
                }
                let pace = (steps - range.start) as f64 / start.elapsed().as_secs_f64();
                round = ((0.05 * pace) as u64).clamp(1, 1 + steps / 4).min(last - steps);
            }
            Ok(steps)
        })
    }
}

/// Tells work to stop before its next move. A move can cost less than a look at the clock, so a thread does that.
#[derive(Debug, Default)]
pub struct Halt {
    by_user: Stop,
    by_job: Stop,
}

impl Halt {
    /// Runs `work` with a halt that is due after `seconds`, or at a stop. Calls `report` meanwhile, and at the end.
    pub fn after<T>(
        seconds: f64,
        control: &Control,
        report: impl Fn() + Sync,
        work: impl FnOnce(&Self) -> T,
    ) -> T {
        let (mut work, mut result) = (Some(work), None);
        Self::watch(seconds, control, &report, &mut |halt| result = work.take().map(|work| work(halt)));
        result.expect("the work has run")
    }

    /// It is not generic, so that the thread's code is compiled once.
    fn watch(seconds: f64, control: &Control, report: &(dyn Fn() + Sync), work: &mut dyn FnMut(&Self)) {
        let (halt, start) = (&Self::at(&control.stop), Instant::now());
        thread::scope(|scope| {
            let (_working, has_ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                loop {
                    let left = seconds - start.elapsed().as_secs_f64();
                    if left <= 0.0 {
                        halt.request();
                    }
                    let wait = if left > 0.0 { left.min(REPORT_EVERY) } else { REPORT_EVERY };
                    if has_ended.recv_timeout(Duration::from_secs_f64(wait)) != Err(RecvTimeoutError::Timeout)
                    {
                        return;
                    }
                    report();
                }
            });
            work(halt);
        });
        report();
    }

    /// A halt that is due at a stop alone.
    pub fn at(stop: &Stop) -> Self {
        Self { by_user: stop.clone(), ..Self::default() }
    }

    pub fn request(&self) {
        self.by_job.request();
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.by_job.is_requested() || self.by_user.is_requested()
    }

    /// Halts the other threads at a player's failure. That is no error if the player was only obeying a stop.
    pub fn fail(&self, failure: Error) -> Result<()> {
        self.request();
        if self.by_user.explains(&failure) { Ok(()) } else { Err(failure) }
    }
}
