//! What a batch of games says about its player.

use quadrop_game::{End, Outcome};

use crate::Deal;
use crate::estimate::whole_game;

/// What some games say about their player.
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
    /// The mean lines of a whole game, whatever the cap, unless the games are too short to tell.
    pub lines_per_loss: Option<f64>,
    /// Its 95% interval. Where that mean is not known, this is from a lower bound to infinity.
    pub ci95: [f64; 2],
}

impl Summary {
    /// Adds up some games. Their rules are not known, so it tells the mean of a whole game only if nearly all were lost.
    pub fn of(games: &[Outcome]) -> Self {
        Self::new(games, None)
    }

    pub(crate) fn new(games: &[Outcome], deal: Option<&Deal>) -> Self {
        let count = |ends: fn(End) -> bool| games.iter().filter(|game| ends(game.end)).count() as u64;
        let (lines, losses) = (games.iter().map(|game| game.lines).sum::<u64>(), count(End::is_loss));
        let (lines_per_loss, ci95) = whole_game::mean_lines(games, deal.and_then(whole_game::steady_after));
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
            lines_per_loss,
            ci95,
        }
    }
}
