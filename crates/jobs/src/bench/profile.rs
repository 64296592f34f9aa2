//! Where a player's time goes, found by looking at what it is doing a few thousand times.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, TryRecvError};
use std::thread;
use std::time::Duration;

use quadrop_base::error::Result;
use quadrop_engine::phase::{Phase, Watch};
use quadrop_run::Control;
use serde::Serialize;

/// With this many, each share is within about 0.02, 19 times in 20.
const SAMPLES: u64 = 2500;
const BETWEEN_SAMPLES: Duration = Duration::from_micros(100);

/// The shares of a player's time on one thread, which add up to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// Listing the legal moves, and making the chosen one. A pass that lands its own drops keeps that time.
    pub moves: f64,
    /// The sieve, which narrows the moves for a network, or picks a linear model's best.
    pub first_pass: f64,
    /// Scoring boards in full, by a network or by any other model.
    pub network: f64,
    /// The rest of the player's turn.
    pub search: f64,
    /// How many looks were taken.
    pub samples: u64,
}

impl Profile {
    /// Calls `play` until there are enough samples. Only its time within a [`Phase`] counts. `None` after a stop.
    pub(super) fn of(mut play: impl FnMut() -> Result<()>, control: &Control) -> Result<Option<Self>> {
        let (watch, counts) = (&Watch::this_thread(), &[0; 4].map(AtomicU64::new));
        let samples = || counts.iter().map(|count| count.load(Relaxed)).sum::<u64>();
        thread::scope(|scope| {
            // The sampler ends when this is dropped. The scope waits for it even if the player panics.
            let (_playing, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.try_recv() == Err(TryRecvError::Empty) {
                    thread::sleep(BETWEEN_SAMPLES);
                    watch.phase().map(|phase| counts[phase as usize].fetch_add(1, Relaxed));
                }
            });
            while samples() < SAMPLES && !control.is_stopped() {
                play()?;
            }
            Result::<()>::Ok(())
        })?;
        let samples = samples();
        let [moves, first_pass, network, search] =
            [Phase::Moves, Phase::FirstPass, Phase::Network, Phase::Search]
                .map(|phase| counts[phase as usize].load(Relaxed) as f64 / samples as f64);
        Ok((!control.is_stopped()).then_some(Self { moves, first_pass, network, search, samples }))
    }
}
