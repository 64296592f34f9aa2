//! What a match found, and the test that can end it early.

use std::ffi::OsString;
use std::fmt;
use std::str::FromStr;

use quadrop_base::error::{Error, Result, ensure, invalid, quote};
use quadrop_base::keywords::{Arity, Word};
use quadrop_game::versus::Tempo;
use quadrop_run::stats::Pentanomial;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::{Referee, Ruling};
use crate::Conditions;

/// The log of 19, where Wald's test stops if each of its errors is to have a chance of 1 in 20.
const BOUND: f64 = 2.944_438_979_166_44;

/// A sequential test between two guesses at the first player's lead, in Elo. It weighs the points of each pair of games,
/// with a draw as a half.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt([f64; 2]);

impl Sprt {
    /// `low` must be under `high`, and both within 1,000 of 0.
    pub fn new(low: f64, high: f64) -> Result<Self> {
        ensure!(
            -1000.0 <= low && low < high && high <= 1000.0,
            "a test needs a lower Elo and then a higher, both within 1000 of 0, not {low} and {high}"
        );
        Ok(Self([low, high]))
    }

    /// The log of how much likelier these pairs are under the higher guess.
    fn evidence(self, pairs: Pentanomial) -> f64 {
        let [low, high] = self.0.map(|elo| 1.0 / (1.0 + libm::pow(10.0, -elo / 400.0)));
        pairs.log_likelihood_ratio(low, high)
    }
}

impl FromStr for Sprt {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse().ok();
        let pair = text.split_once(',').and_then(|(low, high)| number(low).zip(number(high)));
        let (low, high) =
            pair.ok_or_else(|| invalid!("{} is not two Elo figures, such as 0,50", quote(text)))?;
        Self::new(low, high)
    }
}

impl fmt::Display for Sprt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.0[0], self.0[1])
    }
}

impl Word for Sprt {
    const ARITY: Arity = Arity::OneOr("-50,50");

    fn parse(text: &str) -> Result<Self> {
        text.parse()
    }

    fn word(&self) -> OsString {
        self.to_string().into()
    }
}

/// One game of a match. Each pair has the first player's figure first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchGame {
    /// Its number, from 0.
    pub game: u64,
    /// 0 or 1. A draw has none.
    pub winner: Option<usize>,
    /// Why the loser forfeited, if it did not top out.
    pub forfeit: Option<String>,
    /// The pieces placed.
    pub pieces: [u64; 2],
    /// The attack, with what only cancelled garbage.
    pub attack: [u64; 2],
    /// Its length, in frames.
    pub frames: u32,
    /// The seconds that the players took to choose.
    #[serde(skip)]
    thought: Seconds,
}

/// Each player's time, which has no say in whether two games are equal.
#[derive(Clone, Debug, Default)]
struct Seconds([f64; 2]);

impl PartialEq for Seconds {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl MatchGame {
    /// The first player's points, doubled.
    fn half_points(&self) -> usize {
        self.winner.map_or(1, |winner| 2 * (1 - winner))
    }

    pub(crate) fn new(game: u64, referee: &Referee, ruling: Ruling) -> Self {
        let (loser, forfeit) = match ruling {
            Ruling::Draw => (None, None),
            Ruling::TopOut(side) => (Some(side), None),
            Ruling::Forfeit(side, reason) => (Some(side), Some(reason)),
        };
        let sides = referee.position.sides.each_ref();
        Self {
            game,
            winner: loser.map(|loser| 1 - loser),
            // A recording's frames are short.
            forfeit: forfeit.map(|reason| reason.chars().take(4000).collect()),
            pieces: sides.map(|side| side.pieces),
            attack: sides.map(|side| side.attack),
            frames: referee.position.frame,
            thought: Seconds(referee.thought.map(|time| time.as_secs_f64())),
        }
    }
}

/// What a [`Match`](crate::Match) found. It serialises to the JSON of `quadrop versus`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchReport {
    /// The games, in order.
    pub games: Vec<MatchGame>,
    /// False if the match was stopped.
    pub finished: bool,
    /// The pairs of games that are over.
    pairs: Pentanomial,
    #[doc(hidden)]
    pub sprt: Option<Sprt>,
    #[doc(hidden)]
    pub conditions: [Conditions; 2],
    pub(super) tempos: [Tempo; 2],
}

impl MatchReport {
    pub(super) fn new(conditions: [Conditions; 2], tempos: [Tempo; 2], sprt: Option<Sprt>) -> Self {
        Self { games: Vec::new(), finished: false, pairs: Pentanomial::default(), sprt, conditions, tempos }
    }

    pub(super) fn add(&mut self, game: MatchGame) {
        if let Some(first) = self.games.last().filter(|_| !self.games.len().is_multiple_of(2)) {
            self.pairs.0[first.half_points() + game.half_points()] += 1;
        }
        self.games.push(game);
    }

    pub(crate) fn names(&self) -> [&str; 2] {
        self.conditions.each_ref().map(|own| own.player.name.as_str())
    }

    /// The games that each player won.
    pub fn wins(&self) -> [u64; 2] {
        [0, 1].map(|side| self.games.iter().filter(|game| game.winner == Some(side)).count() as u64)
    }

    /// The games that reached the limit of pieces.
    pub fn draws(&self) -> u64 {
        self.games.iter().filter(|game| game.winner.is_none()).count() as u64
    }

    /// The games that each player forfeited.
    pub fn forfeits(&self) -> [u64; 2] {
        let lost_by_forfeit =
            |side: usize, game: &MatchGame| game.winner == Some(1 - side) && game.forfeit.is_some();
        [0, 1].map(|side| self.games.iter().filter(|game| lost_by_forfeit(side, game)).count() as u64)
    }

    /// The first player's share of the games, with a draw as a half. NaN with no game.
    pub fn share(&self) -> f64 {
        self.total(|game| game.half_points() as f64 / 2.0) / self.games.len() as f64
    }

    /// The 95% interval on that share, from the spread of the pairs of games. It allows for a stop by the sequential test.
    pub fn ci95(&self) -> [f64; 2] {
        // A test stops at a moment when the share looks extreme, and the usual reach would then miss one time in ten.
        self.pairs_with_last().interval(if self.sprt.is_some() { 2.5 } else { 1.96 })
    }

    /// A last game without its twin varies as much as a pair whose games always agree.
    pub(super) fn pairs_with_last(&self) -> Pentanomial {
        let mut pairs = self.pairs;
        if let Some(last) = self.games.last().filter(|_| !self.games.len().is_multiple_of(2)) {
            pairs.0[2 * last.half_points()] += 1;
        }
        pairs
    }

    /// Once the sequential test has an answer, whether that is its higher guess.
    pub fn decision(&self) -> Option<bool> {
        let evidence = self.sprt.filter(|_| self.games.len().is_multiple_of(2))?.evidence(self.pairs);
        (evidence.abs() >= BOUND).then_some(evidence > 0.0)
    }

    /// Each player's attack for each piece. NaN with no piece.
    pub fn attack_per_piece(&self) -> [f64; 2] {
        [0, 1].map(|side| {
            self.total(|game| game.attack[side] as f64) / self.total(|game| game.pieces[side] as f64)
        })
    }

    /// Each player's pieces for each second that it took to choose.
    pub fn pieces_per_second(&self) -> [f64; 2] {
        [0, 1]
            .map(|side| self.total(|game| game.pieces[side] as f64) / self.total(|game| game.thought.0[side]))
    }

    fn total(&self, figure: impl Fn(&MatchGame) -> f64) -> f64 {
        self.games.iter().map(figure).sum()
    }
}

impl Serialize for MatchReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [a, b] = [0, 1].map(|side| {
            json!({
                "attack_per_piece": self.attack_per_piece()[side],
                "pieces_per_second": self.pieces_per_second()[side],
                "pps": self.tempos[side].pps(),
                "forfeits": self.forfeits()[side],
                "settings": self.conditions[side].to_json(),
            })
        });
        let sprt = self.sprt.map(|sprt| {
            let accepted = self.decision().map(|is_high| sprt.0[usize::from(is_high)]);
            json!({"elo": sprt.0, "llr": sprt.evidence(self.pairs), "accepted": accepted})
        });
        let fields = json!({
            "wins": self.wins(),
            "draws": self.draws(),
            "share": self.share(),
            "ci95": self.ci95(),
            "pentanomial": self.pairs.0,
            "a": a,
            "b": b,
            "sprt": sprt,
            "finished": self.finished,
            "games": self.games,
        });
        fields.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use quadrop_base::{Random, Seed};
    use quadrop_game::Rules;

    use super::*;
    use crate::Deal;

    /// Plays until the test ends or `games` are over. In one pair of three the pieces decide, so that each side wins a game or
    /// both draw. The rest are played on merit, and the first player's true share is that of `elo`.
    fn play(
        elo: f64,
        draws: f64,
        sprt: Option<Sprt>,
        games: usize,
        random: &mut Random,
    ) -> (MatchReport, bool) {
        let conditions = Conditions { deal: Deal::new(Rules::GUIDELINE), player: Default::default() };
        let mut report = MatchReport::new([conditions.clone(), conditions], [Tempo::Keys; 2], sprt);
        let share = 1.0 / (1.0 + 10_f64.powf(-elo / 400.0));
        let (even, edge) = ((1.0 - draws) / 2.0, 1.5 * (share - 0.5));
        while report.games.len() < games && report.decision().is_none() {
            let on_merit = [(); 2].map(|()| random.weighted(&[even + edge, even - edge, draws]));
            for result in if random.below(3) == 0 { [0, 1] } else { on_merit } {
                let (winner, thought) = ((result < 2).then_some(result), Seconds::default());
                report.add(MatchGame {
                    game: 0,
                    winner,
                    forfeit: None,
                    pieces: [0; 2],
                    attack: [0; 2],
                    frames: 0,
                    thought,
                });
            }
        }
        let [low, high] = report.ci95();
        (report, (low..=high).contains(&share))
    }

    #[test]
    fn the_interval_covers_the_share_and_draws_narrow_it() {
        let random = &mut Random::new(Seed(1), 0);
        for (elo, draws, widest) in
            [(0.0, 0.0, 0.14), (150.0, 0.0, 0.14), (30.0, 0.5, 0.11), (6.0, 0.95, 0.06)]
        {
            for games in [4, 20, 200] {
                let matches = Vec::from_iter((0..300).map(|_| play(elo, draws, None, games, random)));
                let (covered, [low, high]) =
                    (matches.iter().filter(|one| one.1).count(), matches[0].0.ci95());
                assert!(covered >= 275, "{games} games at {elo} Elo with {draws} drawn: {covered}");
                assert!(games < 200 || high - low < widest, "{elo} Elo with {draws} drawn: {low} to {high}");
            }
        }
    }

    #[test]
    fn the_sequential_test_errs_one_time_in_twenty_and_its_interval_covers() {
        let (random, sprt) = (&mut Random::new(Seed(1), 0), Sprt::new(0.0, 50.0).ok());
        for (elo, draws) in [(0.0, 0.0), (50.0, 0.0), (0.0, 0.7), (50.0, 0.7), (6.0, 0.95)] {
            let matches = Vec::from_iter((0..200).map(|_| play(elo, draws, sprt, usize::MAX, random)));
            let errors = matches.iter().filter(|one| one.0.decision() != Some(elo > 25.0)).count();
            let covered = matches.iter().filter(|one| one.1).count();
            assert!(
                errors <= 16 && covered >= 184,
                "{elo} Elo with {draws} drawn: {errors} errors, {covered} covered"
            );
        }
    }
}
