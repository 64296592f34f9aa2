//! Which of two players survives longer.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::estimate::Ensemble;
use super::stats::Ratio;
use super::{Batch, Budget, Conditions, Control, Deal, Estimate, Estimator, Summary};
use crate::error::{Result, ensure};
use crate::game::{Limit, Outcome, Player, Randomizer, Rules, Seed};
use crate::search::Lookahead;

/// Games in a trial of whether a player's games are short, and in each step of playing them out.
const GAMES_IN_STEP: u64 = 32;
/// The most steps of playing games out.
const MAX_STEPS: u64 = 30_000;

/// Finds which of two players survives longer. Games are played out if both players' are short, and otherwise both
/// are [estimated](Estimator).
///
/// ```
/// use quadrop::{Bot, Comparison, Model, Rules};
///
/// let (a, b) = (Bot::new(Model::builtin("dt10")?), Bot::new(Model::builtin("lee")?));
/// let verdict = Comparison::new(Rules::classic(6)?).steps(4).run(&a, &b)?;
/// let (ratio, [low, _]) = verdict.ratio.unwrap();
/// assert!(ratio > low && low > 1.0);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    pub(crate) deals: [Deal; 2],
    pub(crate) budget: Budget,
}

/// How long one side of a [`Comparison`] survives.
///
/// ```
/// use quadrop::{Bot, Comparison, Model, Rules, Survival};
///
/// let bot = Bot::new(Model::builtin("lee")?);
/// let [side, _] = Comparison::new(Rules::classic(5)?).steps(1).run(&bot, &bot)?.sides;
/// assert!(matches!(side, Survival::Played(summary) if summary.games == 32));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Survival {
    /// Its games were played out.
    Played(Summary),
    /// They were too long for that.
    Estimated(Box<Estimate>),
}

/// What a [`Comparison`] found. It serialises to the JSON of `quadrop compare`.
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
    /// Each player's own figures.
    pub sides: [Survival; 2],
    /// The steps that repeat it.
    pub steps: u64,
    pub(crate) conditions: [Conditions; 2],
    /// Only a front end knows how its users name the players.
    pub(crate) command: Option<String>,
}

impl Comparison {
    /// Ten seconds of work, with the same pieces for both.
    pub fn new(rules: Rules) -> Self {
        Self { deals: [Deal::new(rules), Deal::new(rules)], budget: Budget::Seconds(10.0) }
    }

    /// Fixes the pieces. The default is 0.
    #[must_use]
    pub fn seed(self, seed: Seed) -> Self {
        Self { deals: self.deals.map(|deal| Deal { seed, ..deal }), ..self }
    }

    /// How pieces are drawn, which must be at random. The default is [the usual way](Rules::usual_randomizer).
    #[must_use]
    pub fn randomizer(self, randomizer: Randomizer) -> Self {
        Self { deals: self.deals.map(|deal| Deal { randomizer: randomizer.clone(), ..deal }), ..self }
    }

    /// Works for this long.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { budget: Budget::Seconds(seconds), ..self }
    }

    /// Works for this many steps, which repeats exactly. A step is 32 games a side, or a step of each estimate.
    #[must_use]
    pub fn steps(self, steps: u64) -> Self {
        Self { budget: Budget::Steps(steps), ..self }
    }

    /// Compares two players, which need not be of one type.
    pub fn run<A: Player + Clone + Send, B: Player + Clone + Send>(&self, a: &A, b: &B) -> Result<Verdict> {
        self.run_with(a, b, &Control::new())
    }

    /// Works until the budget is spent or a stop is requested. An estimate that has not converged gives a warning.
    pub fn run_with<A: Player + Clone + Send, B: Player + Clone + Send>(
        &self,
        a: &A,
        b: &B,
        control: &Control,
    ) -> Result<Verdict> {
        control.refuse_cluster()?;
        ensure!(
            self.deals.iter().all(Deal::is_random),
            "a comparison needs random pieces, not a given sequence"
        );
        let conditions = [self.deals[0].played_by(a)?, self.deals[1].played_by(b)?];
        let (a, b) = (
            Side { player: a.clone(), conditions: &conditions[0] },
            Side { player: b.clone(), conditions: &conditions[1] },
        );
        let (sides, steps) =
            control.install(move || match a.is_short(control)? && b.is_short(control)? {
                true => self.play_out(&a, &b, control),
                false => self.estimate(&a, &b, control),
            })?;
        let [above, below] = sides.each_ref().map(Survival::lines);
        let ratio =
            above.zip(below.filter(|lines| lines.value > 0.0)).map(|(above, below)| above.over(below));
        Ok(Verdict {
            ratio: ratio.map(|ratio| (ratio.value, ratio.ci95())),
            sides,
            steps,
            conditions,
            command: None,
        })
    }

    fn play_out<A: Player + Clone + Send, B: Player + Clone + Send>(
        &self,
        a: &Side<A>,
        b: &Side<B>,
        control: &Control,
    ) -> Result<([Survival; 2], u64)> {
        let mut games = [Vec::new(), Vec::new()];
        let steps = self.budget.spend(MAX_STEPS, control, |steps| {
            for step in steps {
                games[0].extend(a.play(step * GAMES_IN_STEP, Limit::NONE, control)?);
                games[1].extend(b.play(step * GAMES_IN_STEP, Limit::NONE, control)?);
            }
            Ok(())
        })?;
        Ok((games.map(|games| Survival::Played(Summary::of(&games))), steps))
    }

    /// Gives both estimates the same number of steps.
    fn estimate<A: Player + Clone + Send, B: Player + Clone + Send>(
        &self,
        a: &Side<A>,
        b: &Side<B>,
        control: &Control,
    ) -> Result<([Survival; 2], u64)> {
        let (mut a, mut b) = (a.ensemble()?, b.ensemble()?);
        let steps = self.budget.spend(Estimator::MAX_STEPS, control, |steps| {
            a.advance(steps.end - steps.start);
            b.advance(steps.end - steps.start);
            Ok(())
        })?;
        let estimates = [a.conclude(), b.conclude()];
        estimates[0].warn_of_doubt("the estimate for A", control);
        estimates[1].warn_of_doubt("the estimate for B", control);
        Ok((estimates.map(|estimate| Survival::Estimated(estimate.into())), steps))
    }
}

struct Side<'a, P> {
    player: P,
    conditions: &'a Conditions,
}

impl<P: Player + Clone + Send> Side<'_, P> {
    fn play(&self, first_game: u64, limit: Limit, control: &Control) -> Result<Vec<Outcome>> {
        let batch =
            Batch::of(self.conditions.deal.clone()).first_game(first_game).games(GAMES_IN_STEP).limit(limit);
        Ok(batch.play(self.player.clone(), self.conditions, &control.quiet(), &mut |_| Ok(()))?.games)
    }

    /// Whether every game of a small trial is lost within about a million evaluations.
    fn is_short(&self, control: &Control) -> Result<bool> {
        let cost = self.conditions.player.lookahead.unwrap_or(Lookahead::GREEDY).most_evaluations();
        let limit = Limit::pieces(((1e6 / cost) as u64).clamp(50, 10_000));
        Ok(self.play(0, limit, control)?.iter().all(|game| game.end.is_loss()))
    }

    fn ensemble(&self) -> Result<Ensemble<P>> {
        Ok(Ensemble::new(Estimator::of(self.conditions.deal.clone()).plan(&self.player)?, &self.player))
    }
}

impl Survival {
    /// Mean lines, unless no game was lost.
    fn lines(&self) -> Option<Ratio> {
        match self {
            Self::Played(summary) => summary.ratio,
            Self::Estimated(estimate) => estimate.lines,
        }
    }

    pub(crate) fn method(&self) -> &'static str {
        if matches!(self, Self::Played(_)) { "played" } else { "estimated" }
    }

    fn to_json(&self, conditions: &Conditions) -> Value {
        let mut fields = match self {
            Self::Played(summary) => json!({
                "method": self.method(),
                "mean_lines": summary.ratio.map(|lines| lines.value),
                "ci95": summary.ratio.map(Ratio::ci95),
                "lower_bound": summary.ci95[0],
                "converged": true,
                "pieces": summary.pieces,
            }),
            Self::Estimated(estimate) => estimate.figures(),
        };
        fields["settings"] = conditions.to_json();
        fields
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [a, b] = [0, 1].map(|side| self.sides[side].to_json(&self.conditions[side]));
        let converged = a["converged"] == true && b["converged"] == true;
        let fields = json!({
            "ratio": self.ratio.map(|ratio| ratio.0),
            "ci95": self.ratio.map(|ratio| ratio.1),
            "method": self.sides[0].method(),
            "a": a,
            "b": b,
            "converged": converged,
            "steps": self.steps,
            "command": self.command,
        });
        fields.serialize(serializer)
    }
}
