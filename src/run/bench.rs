//! The benchmark: fixed workloads, their speed, and a signature of every move that they made.

use std::time::Instant;

use rayon::prelude::*;

use super::{Setup, Stop};
use crate::error::Result;
use crate::game::{Limit, Randomizer, Rules, Seed};
use crate::model::{DEFAULT_MODEL, Model};
use crate::search::{Beam, Lookahead};
use crate::simd::Backend;

/// A workload is split into this many shares, whatever the number of threads.
const SHARES: u64 = 16;

#[derive(Clone, Debug)]
pub(crate) struct Workload {
    pub name: &'static str,
    pub setup: Setup,
    pub pieces: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Timing {
    pub pieces: u64,
    pub evaluations: u64,
    /// A checksum of the moves.
    pub signature: u32,
    /// One entry a repeat, sorted.
    pub seconds: Vec<f64>,
}

impl Workload {
    pub(crate) fn standard(backend: Backend) -> Result<Vec<Self>> {
        let exact = |preview, chance| Lookahead::new(preview, chance, Beam::FULL);
        let table = [
            ("greedy", "dellacherie", Lookahead::GREEDY, 1_600_000),
            ("two-piece", "dellacherie", exact(1, 0)?, 64_000),
            ("exact", "dellacherie", exact(1, 1)?, 800),
            ("java", "steady", Lookahead::GREEDY, 160_000),
            ("mlp-greedy", "mlp", Lookahead::GREEDY, 160_000),
            ("mlp-search", "mlp", Lookahead::EXPECTIMAX, 8_000),
            ("default", DEFAULT_MODEL, Lookahead::EXPECTIMAX, 32_000),
        ];
        let workload = |(name, model, lookahead, pieces)| {
            let (rules, randomizer) = match name {
                "java" => (Rules::REFERENCE, Randomizer::Java),
                _ => (Rules::default(), Randomizer::Uniform),
            };
            let setup =
                Setup { model: Model::builtin(model)?, rules, lookahead, randomizer, seed: Seed(0), backend };
            Ok(Self { name, setup, pieces })
        };
        table.into_iter().map(workload).collect()
    }

    /// A user's own player, with about a second's work unless `pieces` says otherwise.
    pub(crate) fn custom(setup: Setup, pieces: Option<u64>) -> Self {
        let evaluations = if !setup.model.hidden_sizes().is_empty() { 2e7 } else { 1e8 };
        let pieces = pieces.unwrap_or(((evaluations / setup.lookahead.most_evaluations()) as u64).max(1));
        Self { name: "custom", setup, pieces }
    }

    /// Times the workload on the current pool. `None` if a stop was requested before any repeat ended.
    pub(crate) fn time(&self, repeats: usize, stop: &Stop) -> Option<Timing> {
        let mut timing = Timing { pieces: self.pieces, evaluations: 0, signature: 0, seconds: Vec::new() };
        for _ in 0..repeats {
            let start = Instant::now();
            let shares = (0..SHARES as usize).into_par_iter().with_max_len(1);
            let shares: Vec<_> = shares.map(|share| self.play(share as u64, stop)).collect();
            if stop.is_requested() {
                break;
            }
            timing.seconds.push(start.elapsed().as_secs_f64());
            timing.evaluations = shares.iter().map(|share| share.0).sum();
            timing.signature = signature(shares.iter().map(|share| share.1));
        }
        timing.seconds.sort_by(f64::total_cmp);
        (!timing.seconds.is_empty()).then_some(timing)
    }

    /// Plays one share, game after game. Returns its evaluations and a checksum of its moves.
    fn play(&self, share: u64, stop: &Stop) -> (u64, u32) {
        let (mut bot, mut checksum) = (self.setup.bot(), 0_u32);
        let mut left = self.pieces / SHARES + u64::from(share < self.pieces % SHARES);
        let mut games = (share..).step_by(SHARES as usize);
        while left > 0 && !stop.is_requested() {
            let mut game = self.setup.game(games.next().unwrap_or_default());
            while let Some(placement) =
                game.step(&mut bot, Limit::pieces(left)).filter(|_| !stop.is_requested())
            {
                let code =
                    u32::from_le_bytes([placement.piece as u8, placement.rotation, placement.x, placement.y]);
                checksum = (checksum.rotate_left(5) ^ code).wrapping_mul(0x9e37_79b1);
            }
            left -= game.outcome().pieces;
        }
        (bot.evaluations(), checksum)
    }
}

/// Joins checksums into one.
pub(crate) fn signature(parts: impl Iterator<Item = u32>) -> u32 {
    crc32fast::hash(&parts.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

impl Timing {
    pub(crate) fn median_seconds(&self) -> f64 {
        self.seconds[self.seconds.len() / 2].midpoint(self.seconds[(self.seconds.len() - 1) / 2])
    }

    /// The slowest repeat less the fastest, as a share of the median.
    pub(crate) fn spread(&self) -> f64 {
        (self.seconds[self.seconds.len() - 1] - self.seconds[0]) / self.median_seconds()
    }
}
