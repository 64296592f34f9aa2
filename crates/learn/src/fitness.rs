//! Ranks a generation of candidates by how long their games last.

use quadrop_base::Seed;
use quadrop_base::error::{Place, Result, check_range};
use quadrop_game::Rules;
use quadrop_jobs::{Conditions, Deal, Task, game_length, spread};
use quadrop_run::{Cluster, Stop, parallel};
use quadrop_training::{DIVERGED, Measures, StepResult, check_stop};

use super::Trainable;

/// Once the better candidates last this many pieces, the estimator is the cheaper judge.
const LONG: f64 = 250.0;

pub(crate) const MEASURES: Measures = Measures { training: "median_pieces", score: "estimated_lines" };

/// Fills in the default. A network's games are slower, and it gains more from many generations than from large ones.
pub(crate) fn population(option: &mut Option<usize>, trainable: &Trainable) -> Result<usize> {
    let population = *option.get_or_insert(if trainable.is_linear() { 100 } else { 40 });
    check_range("population", population, 4..=2000).map(|()| population)
}

/// Returns the candidates, best first, and updates whether the games are long. Every candidate draws its pieces from
/// `seed`, and none can take more than a fixed amount of work.
pub(crate) fn rank(
    trainable: &Trainable,
    cluster: Option<&dyn Cluster>,
    candidates: Vec<Vec<f32>>,
    seed: Seed,
    are_long: &mut bool,
    progress: f64,
    stop: &Stop,
) -> Result<(Vec<Vec<f32>>, StepResult)> {
    let (rules, is_long) = (trial_rules(trainable, progress), *are_long);
    let setup = |weights: &Vec<f32>| {
        check_stop(stop)?;
        let model = trainable.model(weights).at(DIVERGED)?;
        let (backend, randomizer) = (trainable.backend, trainable.mix.randomizer());
        Ok(Conditions::greedy(&model, Deal { rules, randomizer, seed }, backend))
    };
    let setups = parallel::try_map(candidates.iter(), setup)?;
    let lengths: Vec<(f64, u64)> = match cluster {
        Some(cluster) => spread(cluster, setups.iter().map(|setup| (setup, Task::GameLength { is_long })))?,
        None => {
            let judge = |setup| {
                let length = game_length(setup, is_long, stop)?;
                check_stop(stop).map(|()| length)
            };
            parallel::try_map(&setups, judge)?
        }
    };
    let samples = lengths.iter().map(|game| game.1).sum();
    let mut judged: Vec<_> = lengths.iter().map(|game| game.0).zip(candidates).collect();
    judged.sort_by(|a, b| b.0.total_cmp(&a.0));
    let work = StepResult { samples, training: judged[judged.len() / 2].0 };
    *are_long = judged[judged.len() / 4].0 >= LONG;
    Ok((judged.into_iter().map(|one| one.1).collect(), work))
}

/// A generation on 10 rows takes a seventh of the time of one on 20, and weights that are good there are
/// nearly right for any height. So a tall board grows to its full height over the first part of a run.
fn trial_rules(trainable: &Trainable, progress: f64) -> Rules {
    let extra = trainable.rules.height().saturating_sub(10) as f64 * (1.0 - progress / 0.4).max(0.0);
    let is_classic = Rules::classic(trainable.rules.height()).is_ok_and(|classic| classic == trainable.rules);
    let shorter = Rules::classic(trainable.rules.height() - extra.round() as usize).ok();
    shorter
        .filter(|_| {
            is_classic
                && trainable.mix.if_uneven().is_none()
                && trainable.is_linear()
                && trainable.init.is_none()
        })
        .unwrap_or(trainable.rules)
}

pub(crate) fn centroid(candidates: &[Vec<f32>]) -> Vec<f32> {
    let mean =
        |i| candidates.iter().map(|weights: &Vec<f32>| weights[i]).sum::<f32>() / candidates.len() as f32;
    (0..candidates[0].len()).map(mean).collect()
}

/// Gives the weights a root mean square of `size`. Scaling a model changes few of its moves, or none.
pub(crate) fn rescale(weights: &mut [f32], size: f32) {
    let own = (weights.iter().map(|weight| weight * weight).sum::<f32>() / weights.len() as f32).sqrt();
    weights.iter_mut().for_each(|weight| *weight *= size / own.max(1e-12));
}
