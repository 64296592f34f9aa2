//! What a batch of games says about its player.

use quadrop_game::{End, Outcome};
use quadrop_run::stats::{Ratio, UNSEEN_EVENTS, poisson_ci95};

/// With this many losses, the games' own spread gives a fair interval.
const MANY_LOSSES: u64 = 30;
/// With fewer lines than this, their count is as much a matter of luck as that of the losses.
const MANY_LINES: u64 = 30;

/// What some games say about their player.
///
/// ```
/// use quadrop::play::Summary;
/// use quadrop::{Bot, Game, Limit, Model, Rules, Seed};
///
/// let outcome = Game::new(Rules::default(), Seed(1)).play(&mut Bot::new(Model::builtin("dt20")?), Limit::pieces(900));
/// let summary = Summary::of(&[outcome]);
/// assert_eq!((summary.capped, summary.lines_per_loss), (1, None));
/// assert!(summary.ci95[0] > 100.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many games there are.
    pub games: u64,
    /// Their pieces.
    pub pieces: u64,
    /// Their lines.
    pub lines: u64,
    /// Their attack, which only guideline rules count.
    pub attack: u64,
    /// The games that were lost.
    pub losses: u64,
    /// Those of them that were lost [by forfeit](End::Forfeit).
    pub forfeits: u64,
    /// The games that reached their limit.
    pub capped: u64,
    /// The mean lines of the games as they were played. Unless all were lost, a whole game is longer.
    pub mean_lines: f64,
    /// The mean score of the games as they were played.
    pub mean_score: f64,
    /// The counts of singles, doubles, triples and tetrises. A [`Batch`](crate::Batch) has them, unless it resumed from a
    /// checkpoint of version 1 with no recording. Outcomes alone do not tell them.
    pub clears: Option<[u64; 4]>,
    /// All lines over all losses, if there were any. Unlike a mean, a cap does not pull it down.
    pub lines_per_loss: Option<f64>,
    /// The 95% interval on lines per loss. With no loss, its upper end is infinite.
    pub ci95: [f64; 2],
    pub(crate) ratio: Option<Ratio>,
}

impl Summary {
    /// Adds up some games.
    pub fn of(games: &[Outcome]) -> Self {
        let count = |ends: fn(End) -> bool| games.iter().filter(|game| ends(game.end)).count() as u64;
        let (lines, losses) = (games.iter().map(|game| game.lines).sum::<u64>(), count(End::is_loss));
        let ratio = Ratio::of_sums(
            &games.iter().map(|game| (game.lines as f64, game.end.is_loss().into())).collect::<Vec<_>>(),
        );
        let mean = |total: f64| total / games.len().max(1) as f64;
        Self {
            games: games.len() as u64,
            pieces: games.iter().map(|game| game.pieces).sum(),
            lines,
            attack: games.iter().fold(0, |total, game| game.attack.saturating_add(total)),
            losses,
            forfeits: count(|end| end == End::Forfeit),
            capped: count(|end| end == End::Cap),
            mean_lines: mean(lines as f64),
            mean_score: mean(games.iter().fold(0.0, |total, game| total + game.score as f64)),
            clears: None,
            lines_per_loss: (losses > 0).then(|| lines as f64 / losses as f64),
            ci95: interval(lines, losses, ratio),
            ratio,
        }
    }
}

/// The 95% interval on lines per loss.
fn interval(lines: u64, losses: u64, ratio: Option<Ratio>) -> [f64; 2] {
    let [least_lines, most_lines] = if lines < MANY_LINES { poisson_ci95(lines) } else { [lines as f64; 2] };
    if losses == 0 {
        return [least_lines / UNSEEN_EVENTS, f64::INFINITY];
    }
    // Long games are lost at a steady rate, so a few losses are a Poisson count.
    let [fewest, most] = poisson_ci95(losses);
    let counted = [least_lines / most, most_lines / fewest];
    // Games that all came out alike have no spread, which does not show that the next one will.
    match ratio.filter(|ratio| losses >= MANY_LOSSES && ratio.error > 1e-9).map(Ratio::ci95) {
        Some(spread) if lines >= MANY_LINES => spread,
        Some([low, high]) if lines > 0 => [low.min(counted[0]), high.max(counted[1])],
        _ => counted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ci95(lines: impl IntoIterator<Item = u64>) -> [f64; 2] {
        let lost = |lines| {
            let mut game = Outcome::default().ending(End::TopOut);
            game.lines = lines;
            game
        };
        Summary::of(&lines.into_iter().map(lost).collect::<Vec<_>>()).ci95
    }

    #[test]
    fn games_with_no_line_have_an_upper_bound_that_falls_as_they_add_up() {
        let [one, ten, thousand] = [1, 10, 1000].map(|games| ci95(vec![0; games]));
        assert_eq!([one[0], ten[0], thousand[0]], [0.0; 3]);
        // A thousand games all miss an event of 3 in 1,000 one time in twenty.
        assert!(one[1] > ten[1] && ten[1] > 0.3 && (0.003..0.005).contains(&thousand[1]));
    }

    #[test]
    fn a_single_line_is_not_taken_for_a_known_rate() {
        for games in [20, 200] {
            let [low, high] =
                ci95((0..games).map(|game| u64::from(game == 0))).map(|mean| mean * games as f64);
            assert!(low < 0.03 && high > 5.5, "{games}: {low} to {high}");
        }
    }

    #[test]
    fn games_that_are_all_alike_leave_an_interval() {
        let [low, high] = ci95([7; 49]);
        assert!(low < 6.0 && high > 8.0, "{low} to {high}");
    }
}
