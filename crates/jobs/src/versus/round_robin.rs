//! A match between every two of several players, and the ranking that follows.

use quadrop_base::error::{Result, Setting, check_range, ensure};
use quadrop_run::stats::Pentanomial;
use quadrop_run::{Control, Progress};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Match, MatchReport};
use crate::Attempt;
use crate::settings::Side;

const MOST_SIDES: usize = 64;

/// What [`Match::round_robin`] found. It serialises to the JSON of `quadrop versus A B C`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoundRobin {
    /// The players, best first. It is empty unless every match was played to its end.
    pub ranking: Vec<Standing>,
    /// Each match, after the places of its two sides among those that were given.
    pub pairs: Vec<([usize; 2], MatchReport)>,
    /// The name of each side.
    pub names: Vec<String>,
}

/// How one player of a [`RoundRobin`] did against all the others.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its name.
    pub player: String,
    /// Its place among the sides that were given, from 0.
    pub side: usize,
    /// Its share of its games, with a draw as a half.
    pub share: f64,
    /// The lead over the field's mean that gives that share. One drawn game is added, which keeps it finite.
    pub elo: f64,
    /// Its 95% interval. An end is infinite if the player won every game, or lost every game.
    pub ci95: [f64; 2],
}

impl Match {
    /// Plays this match between every two of the sides, with the same pieces.
    ///
    /// ```
    /// use quadrop::settings::Side;
    /// use quadrop::{Control, Match, Rules};
    ///
    /// let sides = ["lee", "attack,nodes=500", "dt10"].map(|name| Side::Text(name.into()));
    /// let found = Match::new(Rules::GUIDELINE).games(2).max_pieces(30).round_robin(&sides, &Control::new())?.done;
    /// assert_eq!((found.ranking.len(), found.pairs.len()), (3, 3));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub fn round_robin(&self, sides: &[Side], control: &Control) -> Result<Attempt<RoundRobin>> {
        check_range("sides", sides.len(), 2..=MOST_SIDES)?;
        for (name, is_given) in [("sprt", self.sprt.is_some()), ("record", self.record.is_some())] {
            ensure!(!is_given, "{} is for a match of two sides, and not for a round robin", Setting(name));
        }
        let control = &self.settings.machine.control(control);
        let entrants = self.enter(sides, control)?;
        let pairings =
            Vec::from_iter((0..sides.len()).flat_map(|a| (a + 1..sides.len()).map(move |b| [a, b])));
        let names = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let mut done = RoundRobin { ranking: Vec::new(), pairs: Vec::new(), names };
        for (number, &pair) in pairings.iter().enumerate() {
            let part = Control::clone(control).on_progress(|Progress { share, status, .. }| {
                let whole = (number as f64 + share) / pairings.len() as f64;
                control.progress(whole, format_args!("match {} of {}, {status}", number + 1, pairings.len()));
            });
            let Attempt { done: report, error } =
                self.contest(self.pair(pair.map(|side| entrants[side].clone()))?, &part)?;
            let is_cut = !report.finished;
            done.pairs.push((pair, report));
            if is_cut || error.is_some() {
                return Ok(Attempt { done, error });
            }
        }
        done.ranking = (0..sides.len()).map(|side| done.standing(side)).collect();
        done.ranking.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(Attempt { done, error: None })
    }
}

impl RoundRobin {
    /// It assumes no model of who beats whom. Pooling a player's opponents can only widen its interval.
    fn standing(&self, side: usize) -> Standing {
        let (mut pooled, mut points, mut games) = (Pentanomial::default(), 0.0, 0.0);
        for (sides, report) in self.pairs.iter().filter(|pair| pair.0.contains(&side)) {
            let (Pentanomial(mut pairs), mut share) = (report.pairs_with_last(), report.share());
            if sides[1] == side {
                pairs.reverse();
                share = 1.0 - share;
            }
            pooled.0.iter_mut().zip(pairs).for_each(|(total, count)| *total += count);
            (points, games) = (points + share * report.games.len() as f64, games + report.games.len() as f64);
        }
        // The field's mean includes the player itself.
        let scale = 400.0 * (1.0 - 1.0 / self.names.len() as f64);
        let elo = |share: f64| scale * libm::log10(share / (1.0 - share));
        Standing {
            player: self.names[side].clone(),
            side,
            share: points / games,
            elo: elo((points + 0.5) / (games + 1.0)),
            ci95: pooled.interval(1.96).map(elo),
        }
    }
}

impl Serialize for RoundRobin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pair = |(sides, report): &([usize; 2], MatchReport)| {
            let players = json!({"sides": sides, "players": sides.map(|side| &self.names[side])});
            quadrop_base::text::joined([players, json!(report)])
        };
        let pairs = Vec::from_iter(self.pairs.iter().map(pair));
        json!({"ranking": self.ranking, "pairs": pairs, "finished": !self.ranking.is_empty()})
            .serialize(serializer)
    }
}
