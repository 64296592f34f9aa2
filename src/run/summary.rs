//! What a batch of games says about its player.

use super::stats::{Ratio, UNSEEN_EVENTS, poisson_ci95};
use crate::game::{End, Outcome};

/// With this many losses, the games' own spread gives a fair interval.
const MANY_LOSSES: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Summary {
    pub games: u64,
    pub pieces: u64,
    pub lines: u64,
    pub losses: u64,
    pub capped: u64,
    /// All lines over all losses, and its 95% interval. Unlike a mean, a cap does not pull it down.
    pub lines_per_loss: Option<(f64, [f64; 2])>,
}

impl Summary {
    pub(crate) fn of(games: &[Outcome]) -> Self {
        let count = |ends: fn(End) -> bool| games.iter().filter(|game| ends(game.end)).count() as u64;
        let (lines, losses) = (games.iter().map(|game| game.lines).sum::<u64>(), count(End::is_loss));
        let interval = match Self::ratio(games) {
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
            capped: count(|end| end == End::Cap),
            lines_per_loss: (losses > 0).then(|| (lines as f64 / losses as f64, interval)),
        }
    }

    pub(super) fn ratio(games: &[Outcome]) -> Option<Ratio> {
        Ratio::of_sums(
            &games.iter().map(|game| (game.lines as f64, game.end.is_loss().into())).collect::<Vec<_>>(),
        )
    }

    /// The mean lines of the games as they were played. Unless all were lost, a whole game is longer.
    pub(crate) fn mean_lines(&self) -> f64 {
        self.lines as f64 / self.games.max(1) as f64
    }

    /// Lines per loss are at least this, with 95% confidence.
    pub(crate) fn lower_bound(&self) -> f64 {
        self.lines_per_loss.map_or(self.lines as f64 / UNSEEN_EVENTS, |(_, [low, _])| low)
    }
}
