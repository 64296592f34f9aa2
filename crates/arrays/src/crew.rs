//! The threads of a [`Pool`](super::Pool).

use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Threads that help the calling one. They start when they are first needed, and again in a forked child, which
/// inherits none.
#[derive(Default)]
pub(crate) struct Crew {
    /// With the process that they run in.
    helpers: Option<(u32, ThreadPool)>,
}

impl Crew {
    /// Does every job, on a thread for each of the `workers`, which are as many at every call.
    pub(crate) fn share<W: Send, J: Send>(
        &mut self,
        workers: &mut [W],
        jobs: Vec<J>,
        work: impl Fn(&mut W, J) + Sync,
    ) {
        self.forget_if_forked();
        let (own, others) = workers.split_first_mut().expect("there is a worker");
        if self.helpers.is_none() {
            let helpers = ThreadPoolBuilder::new().num_threads(others.len()).build();
            self.helpers = helpers.ok().map(|helpers| (std::process::id(), helpers));
        }
        // The caller works from the front and the helpers from the back, so most games stay in one core's cache.
        let jobs = Mutex::new(jobs.into_iter());
        let next = |from_back| {
            let mut jobs = jobs.lock().expect("taking a job cannot panic");
            if from_back { jobs.next_back() } else { jobs.next() }
        };
        let run = |worker: &mut W, from_back| {
            std::iter::from_fn(|| next(from_back)).for_each(|job| work(worker, job))
        };
        // If the system refuses the threads, the results are the same without them.
        let Some((_, helpers)) = &self.helpers else { return run(own, false) };
        helpers.in_place_scope(|scope| {
            for worker in others {
                scope.spawn(|_| run(worker, true));
            }
            run(own, false);
        });
    }

    /// Stopping a parent's threads could wait for ever on a lock that one held at the fork.
    fn forget_if_forked(&mut self) {
        std::mem::forget(self.helpers.take_if(|helpers| helpers.0 != std::process::id()));
    }
}

/// A copy starts threads of its own.
impl Clone for Crew {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.forget_if_forked();
    }
}
