//! What a comparison found, in order of survival.

use quadrop_base::error::{Setting, quote};
use quadrop_base::text::joined;
use quadrop_run::Control;
use quadrop_run::stats::Ratio;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::estimate::{MANY_LOSSES, played_figures, warn_of_forfeits};
use crate::settings::Entrant;
use crate::{Conditions, Estimate, Summary};

/// How long one side of a [`Comparison`](crate::Comparison) survives.
///
/// ```
/// use quadrop::estimate::Survival;
/// use quadrop::{Bot, Comparison, Model, Rules};
///
/// let bot = Bot::new(Model::builtin("lee")?);
/// let verdict = Comparison::new(Rules::classic(5)?).steps(1).run(&bot, &bot)?;
/// assert!(matches!(verdict.sides[0], Survival::Played(summary) if summary.games == 32));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub enum Survival {
    /// Its games were played out.
    Played(Summary),
    /// They were too long for that.
    Estimated(Box<Estimate>),
}

/// What a [`Comparison`](crate::Comparison) found. It serialises to the JSON of `quadrop compare`.
///
/// ```
/// use quadrop::{Bot, Comparison, Model, Rules};
///
/// let bot = Bot::new(Model::builtin("lee")?);
/// assert_eq!(Comparison::new(Rules::classic(6)?).steps(1).run(&bot, &bot)?.ratio.unwrap().0, 1.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The first player's mean lines over the second's, and its 95% interval. There is none until both have lost
    /// and the second has cleared a line.
    pub ratio: Option<(f64, [f64; 2])>,
    /// Each player's own figures, in the order given.
    pub sides: Vec<Survival>,
    /// Indexes into `sides`, from the most mean lines down. A player that never lost comes first if it was estimated,
    /// and goes by its lower bound if it was played out. One that never got to move comes last.
    pub ranking: Vec<usize>,
    /// The steps that the models took, which repeat their figures.
    pub steps: u64,
    /// Each player's name and games.
    #[doc(hidden)]
    pub players: Vec<(String, Conditions)>,
    /// Only a front end knows how its users name the players.
    #[doc(hidden)]
    pub command: Option<String>,
}

impl Survival {
    /// Mean lines a game. It is infinite if there was no loss.
    pub fn mean_lines(&self) -> f64 {
        match self {
            Self::Played(summary) => summary.lines_per_loss.unwrap_or(f64::INFINITY),
            Self::Estimated(estimate) => estimate.mean_lines,
        }
    }

    /// Its 95% interval. That of an estimate has no upper end until it has converged.
    pub fn ci95(&self) -> [f64; 2] {
        match self {
            Self::Played(summary) => summary.ci95,
            Self::Estimated(estimate) if estimate.doubt.is_some() => [estimate.lower_bound, f64::INFINITY],
            Self::Estimated(estimate) => estimate.ci95,
        }
    }

    #[doc(hidden)]
    pub fn has_converged(&self) -> bool {
        match self {
            Self::Played(summary) => summary.losses >= MANY_LOSSES,
            Self::Estimated(estimate) => estimate.doubt.is_none(),
        }
    }

    #[doc(hidden)]
    pub fn forfeits(&self) -> u64 {
        match self {
            Self::Played(summary) => summary.forfeits,
            Self::Estimated(estimate) => estimate.forfeits,
        }
    }

    #[doc(hidden)]
    pub fn is_measured(&self) -> bool {
        match self {
            Self::Played(summary) => summary.pieces + summary.losses > 0,
            Self::Estimated(estimate) => estimate.steps > 0,
        }
    }

    #[doc(hidden)]
    pub fn method(&self) -> &'static str {
        if matches!(self, Self::Played(_)) { "played" } else { "estimated" }
    }

    /// Its mean lines over another's, with the 95% interval.
    pub(crate) fn over(&self, other: &Self) -> Option<(f64, [f64; 2])> {
        let (above, below) = (self.mean_lines(), other.mean_lines());
        if !(above.is_finite() && below.is_finite() && below > 0.0) {
            return None;
        }
        let ([low, high], [other_low, other_high]) = (self.ci95(), other.ci95());
        Some(match self.spread().zip(other.spread()) {
            Some((above, below)) => (above.value / below.value, above.over(below).ci95()),
            None => (above / below, [low / other_high, high / other_low]),
        })
    }

    /// Mean lines with their standard error, unless there were too few losses or lines to give one.
    fn spread(&self) -> Option<Ratio> {
        let lines = match self {
            Self::Played(summary) => summary.ratio.filter(|_| self.has_converged()),
            Self::Estimated(estimate) => estimate.lines,
        };
        lines.filter(|lines| lines.value > 0.0)
    }

    /// Whether the figures show, with 95% confidence, that it survives longer than another.
    #[doc(hidden)]
    pub fn beats(&self, other: &Self) -> bool {
        let ratio = self.over(other).filter(|_| self.has_converged() && other.has_converged());
        ratio.is_some_and(|(_, [low, _])| low > 1.0) || self.ci95()[0] > other.ci95()[1]
    }

    pub(crate) fn figures(&self) -> Value {
        match self {
            Self::Played(summary) => played_figures(summary),
            Self::Estimated(estimate) => estimate.figures(),
        }
    }
}

impl Verdict {
    pub(super) fn new(entrants: Vec<Entrant>, sides: Vec<Survival>, steps: u64) -> Self {
        let merit = |side: &Survival| match side {
            _ if !side.is_measured() => [-1.0; 2],
            // An ensemble seeks out losses, and a few plain moves prove nothing.
            Survival::Played(Summary { losses: 0, .. }) => [side.ci95()[0]; 2],
            _ => [side.mean_lines(), side.ci95()[0]],
        };
        let mut ranking: Vec<_> = (0..sides.len()).collect();
        ranking.sort_by(|&a, &b| merit(&sides[b]).partial_cmp(&merit(&sides[a])).expect("no figure is NaN"));
        let players = entrants.into_iter().map(|entrant| (entrant.name, entrant.conditions)).collect();
        Self { ratio: sides[0].over(&sides[1]), sides, ranking, steps, players, command: None }
    }

    pub(super) fn warn(&self, control: &Control) {
        for (side, (name, _)) in self.sides.iter().zip(&self.players) {
            let subject = format!("the figure for {}", quote(name));
            match side {
                Survival::Estimated(estimate) => estimate.warn_of_doubt(&subject, control),
                Survival::Played(Summary { losses, .. }) if !side.has_converged() => control.warn(format_args!(
                    "{subject} has not converged: it has {losses} of the {MANY_LOSSES} losses that it needs, so give it more {}",
                    Setting("seconds")
                )),
                Survival::Played(_) => {}
            }
            warn_of_forfeits(side.forfeits(), &quote(name), control);
        }
    }

    /// `played`, `estimated`, or `mixed` if there are sides of both kinds.
    #[doc(hidden)]
    pub fn method(&self) -> &'static str {
        let first = self.sides[0].method();
        if self.sides.iter().all(|side| side.method() == first) { first } else { "mixed" }
    }

    /// Whether the player in this place of the ranking is shown to beat the next, if there is one.
    #[doc(hidden)]
    pub fn beats_next(&self, place: usize) -> Option<bool> {
        Some(self.sides[self.ranking[place]].beats(&self.sides[*self.ranking.get(place + 1)?]))
    }

    /// The JSON of each place in the ranking.
    #[doc(hidden)]
    pub fn rows(&self) -> impl Iterator<Item = Value> {
        self.ranking.iter().enumerate().map(|(place, &side)| {
            let name = &self.players[side].0;
            let standing = json!({"rank": place + 1, "player": name, "side": side, "beats_next": self.beats_next(place)});
            joined([standing, self.side_json(side)])
        })
    }

    fn side_json(&self, side: usize) -> Value {
        joined([self.sides[side].figures(), json!({"settings": self.players[side].1.to_json()})])
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pair = json!({
            "ratio": self.ratio.map(|ratio| ratio.0),
            "ci95": self.ratio.map(|ratio| ratio.1),
            "a": self.side_json(0),
            "b": self.side_json(1),
        });
        let all = json!({
            "ranking": self.rows().collect::<Vec<_>>(),
            "method": self.method(),
            "converged": self.sides.iter().all(Survival::has_converged),
            "steps": self.steps,
            "command": self.command,
        });
        joined((self.sides.len() == 2).then_some(pair).into_iter().chain([all])).serialize(serializer)
    }
}
