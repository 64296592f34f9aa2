//! What a batch of games says about its player.

use crate::game::{End, Outcome};
use crate::run::stats::{Ratio, UNSEEN_EVENTS, poisson_ci95};

/// With this many losses, the games' own spread gives a fair interval.
const MANY_LOSSES: u64 = 30;

/// What some games say about their player.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Model, Rules, Seed, Summary};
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
    /// The games that were lost.
    pub losses: u64,
    /// Those of them that were lost [by forfeit](End::Forfeit).
    pub forfeits: u64,
    /// The games that reached their limit.
    pub capped: u64,
    /// The mean lines of the games as they were played. Unless all were lost, a whole game is longer.
    pub mean_lines: f64,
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
        let ci95 = match ratio {
            _ if losses == 0 => [lines as f64 / UNSEEN_EVENTS, f64::INFINITY],
            Some(ratio) if losses >= MANY_LOSSES => ratio.ci95(),
            // Long games are lost at a steady rate, so a few losses are a Poisson count.
            _ => {
                let [fewest, most] = poisson_ci95(losses);
                [lines as f64 / most, lines as f64 / fewest]
            }
        };
        Self {
            games: games.len() as u64,
            pieces: games.iter().map(|game| game.pieces).sum(),
            lines,
            losses,
            forfeits: count(|end| end == End::Forfeit),
            capped: count(|end| end == End::Cap),
            mean_lines: lines as f64 / games.len().max(1) as f64,
            lines_per_loss: (losses > 0).then(|| lines as f64 / losses as f64),
            ci95,
            ratio,
        }
    }
}
