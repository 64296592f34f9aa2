//! Ranks a generation of candidates by how long their games last.

use rayon::prelude::*;

use super::Student;
use super::session::Work;
use crate::error::Result;
use crate::game::{Limit, Seed};
use crate::run::{Setup, quick_estimate};

/// Games that each candidate plays while games are short, and the most pieces in each.
const GAMES: u64 = 8;
const CAP: u64 = 2000;
/// Once the better candidates last this many pieces, the estimator is the cheaper judge.
const LONG: f64 = 250.0;

pub(super) struct Ranking {
    /// Best first.
    pub candidates: Vec<Vec<f32>>,
    /// Whether the next generation's games will be long.
    pub is_long: bool,
    pub work: Work,
}

/// Every candidate draws its pieces from `seed`. No candidate can take more than a fixed amount of work.
pub(super) fn rank(
    student: &Student,
    candidates: Vec<Vec<f32>>,
    seed: Seed,
    is_long: bool,
) -> Result<Ranking> {
    let judge = |weights: Vec<f32>| {
        let setup = Setup {
            backend: student.backend,
            ..Setup::greedy(student.model(&weights)?, student.rules, seed)
        };
        let (length, pieces) = if is_long { quick_estimate(&setup) } else { play(&setup) };
        Ok((length, pieces, weights))
    };
    let mut judged: Vec<_> = candidates.into_par_iter().with_max_len(1).map(judge).collect::<Result<_>>()?;
    judged.sort_by(|a, b| b.0.total_cmp(&a.0));
    let work = Work { samples: judged.iter().map(|one| one.1).sum(), training: judged[judged.len() / 2].0 };
    let is_long = judged[judged.len() / 4].0 >= LONG;
    Ok(Ranking { candidates: judged.into_iter().map(|one| one.2).collect(), is_long, work })
}

/// Pieces for each loss, and the pieces played.
fn play(setup: &Setup) -> (f64, u64) {
    let mut bot = setup.bot();
    let outcomes = (0..GAMES).map(|game| setup.game(game).play(&mut bot, Limit::pieces(CAP)));
    let (pieces, losses) =
        outcomes.fold((0, 0), |sum, game| (sum.0 + game.pieces, sum.1 + u8::from(game.end.is_loss())));
    (pieces as f64 / f64::from(losses).max(0.5), pieces)
}

pub(super) fn centroid(candidates: &[Vec<f32>]) -> Vec<f32> {
    let mean =
        |i| candidates.iter().map(|weights: &Vec<f32>| weights[i]).sum::<f32>() / candidates.len() as f32;
    (0..candidates[0].len()).map(mean).collect()
}

/// Gives the weights a root mean square of `size`. Scaling a model changes few of its moves, or none.
pub(super) fn rescale(weights: &mut [f32], size: f32) {
    let own = (weights.iter().map(|weight| weight * weight).sum::<f32>() / weights.len() as f32).sqrt();
    weights.iter_mut().for_each(|weight| *weight *= size / own.max(1e-12));
}
