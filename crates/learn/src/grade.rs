//! How good a model is while it trains.

use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_engine::Game;
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_game::{Limit, Mix, Rules};
use quadrop_jobs::{Estimator, Summary};
use quadrop_model::Model;
use quadrop_run::{Control, Stop};
use quadrop_training::Grade;

/// How many games are played out, and the most pieces in each.
const SHORT_GAMES: u64 = 40;
const SHORT_GAME: Limit = Limit::pieces(3000);

/// Estimates the mean lines of greedy play, from roughly `pieces` pieces, or those before a stop.
pub(crate) fn grade(
    model: Model,
    rules: Rules,
    mix: Mix,
    seed: Seed,
    pieces: u64,
    stop: &Stop,
) -> Result<Grade> {
    // Grading has its own pieces, which training never sees.
    let (seed, bot) = (seed.branch(u64::MAX), Bot::new(model).lookahead(Lookahead::GREEDY));
    if mix != Mix::EVEN
        && let Some(grade) = of_short_games(bot.clone(), rules, mix, seed, stop)
    {
        return Ok(grade);
    }
    // A board has about two bins for each row. The copies start on empty boards, and until they have settled, which
    // takes longer on a taller one, they can seem to live twice as long as they do.
    let height = rules.height() as u64;
    let steps = (pieces / (2 * height * 4 * 7)).clamp(height * (2 * height).max(15), 100_000);
    let estimator = Estimator::new(rules).randomizer(mix.randomizer()).seed(seed);
    let estimate =
        estimator.replicas(4).copies(7).steps(steps).run_with(&bot, &Control::new().stop(stop.clone()))?;
    // Until an estimate has converged it tends to be too high, and its interval misses too often.
    Ok(Grade::new(estimate.rough.0, estimate.rough.1, estimate.doubt.is_none() && !stop.is_requested()))
}

/// Some mixes end every game at about the same age, and a short estimate would stop before that. So games are
/// played out, unless one is long.
fn of_short_games(mut bot: Bot, rules: Rules, mix: Mix, seed: Seed, stop: &Stop) -> Option<Grade> {
    let play = |game| {
        let outcome = Game::numbered(rules, &mix.randomizer(), seed, game).play(&mut bot, SHORT_GAME);
        (outcome.end.is_loss() && !stop.is_requested()).then_some(outcome)
    };
    let summary = Summary::of(&(0..SHORT_GAMES).map(play).collect::<Option<Vec<_>>>()?);
    Some(Grade::new(summary.mean_lines, summary.ci95, true))
}
