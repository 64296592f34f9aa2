//! Marks what a thread is doing, for another to sample. While no thread is watched, a mark is a load and a branch.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

/// The number of [`Watch`]es alive.
static WATCHES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static MARK: RefCell<Option<Arc<AtomicU8>>> = const { RefCell::new(None) };
}

/// A part of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Listing the legal moves, and making the one that was chosen.
    Moves,
    /// The sieve.
    FirstPass,
    /// Scoring boards in full, by any kind of model.
    Network,
    /// The rest of a player's turn.
    Search,
}

/// Brings back the phase before, when it is dropped.
#[must_use]
pub struct Span(Option<u8>);

impl Phase {
    #[inline(always)]
    pub fn enter(self) -> Span {
        Span(if WATCHES.load(Relaxed) == 0 { None } else { replace(self as u8) })
    }
}

impl Drop for Span {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.and_then(replace);
    }
}

#[cold]
#[inline(never)]
fn replace(phase: u8) -> Option<u8> {
    MARK.with_borrow(|mark| {
        // Only this thread writes, so there is no need for a slow atomic swap.
        let (mark, before) = mark.as_ref().map(|mark| (mark, mark.load(Relaxed)))?;
        mark.store(phase, Relaxed);
        Some(before)
    })
}

/// Shows any thread the phase of the one that made it, which must also drop it.
pub struct Watch(Arc<AtomicU8>);

impl Watch {
    pub fn this_thread() -> Self {
        let mark = Arc::new(AtomicU8::new(u8::MAX));
        MARK.set(Some(mark.clone()));
        WATCHES.fetch_add(1, Relaxed);
        Self(mark)
    }

    /// `None` outside every span.
    pub fn phase(&self) -> Option<Phase> {
        [Phase::Moves, Phase::FirstPass, Phase::Network, Phase::Search]
            .get(usize::from(self.0.load(Relaxed)))
            .copied()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHES.fetch_sub(1, Relaxed);
        MARK.set(None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_nest_and_other_threads_leave_no_mark() {
        let watch = Watch::this_thread();
        let search = Phase::Search.enter();
        let network = Phase::Network.enter();
        std::thread::spawn(|| std::mem::forget(Phase::Moves.enter())).join().unwrap();
        assert_eq!(watch.phase(), Some(Phase::Network));
        drop(network);
        assert_eq!(watch.phase(), Some(Phase::Search));
        drop(search);
        assert_eq!(watch.phase(), None);
    }
}
