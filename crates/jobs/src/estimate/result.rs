//! What the replicas' histories say, and how far that can be trusted.

use std::ops::Range;

use quadrop_base::error::Setting;
use quadrop_base::text::{grouped, joined};
use quadrop_run::Control;
use quadrop_run::stats::{Ratio, UNSEEN_EVENTS};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Plan;
use super::replica::Flow;
use crate::Summary;

/// The widest interval, as high over low, of an estimate that counts as converged.
const WIDEST: f64 = 2.0;
/// How many lives it takes for waves of losses to die down.
const LIVES: f64 = 12.0;
/// The fewest lost games that count as converged.
pub(crate) const MANY_LOSSES: u64 = 30;

/// What an [`Estimator`](crate::Estimator) found. It serialises to the JSON of `quadrop estimate`.
///
/// ```
/// use quadrop::{Bot, Estimator, Model, Rules};
///
/// let estimate = Estimator::new(Rules::classic(20)?).steps(5).run(&Bot::new(Model::builtin("dt20")?))?;
/// assert_eq!((estimate.mean_lines, estimate.doubt), (f64::INFINITY, Some("no copy lost")));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// Mean lines a game. It is infinite if no copy lost.
    pub mean_lines: f64,
    /// Its 95% interval. If no copy lost, that is from `lower_bound` up.
    pub ci95: [f64; 2],
    /// Mean lines are at least this, with 95% confidence, whether or not the run has converged.
    pub lower_bound: f64,
    /// Why the run has not converged, if it has not. Such a figure can be far too high.
    pub doubt: Option<&'static str>,
    /// The steps that repeat it. There are none if games were played out, or if time ran out during the first.
    pub steps: u64,
    /// Pieces really played, over all copies.
    pub pieces: u64,
    /// How often a copy or a game was lost because the player made none of its legal moves.
    pub forfeits: u64,
    /// The games, if they were played out.
    pub played: Option<Summary>,
    /// What one more step would take, or one more lost game.
    pub(super) step_seconds: Option<f64>,
    pub(crate) lines: Option<Ratio>,
    #[doc(hidden)]
    pub plan: Plan,
}

impl Estimate {
    pub(super) fn of_games(summary: Summary, seconds: f64, plan: Plan) -> Self {
        Self {
            mean_lines: summary.lines_per_loss.unwrap_or(f64::INFINITY),
            ci95: summary.ci95,
            lower_bound: summary.ci95[0],
            doubt: (summary.losses < MANY_LOSSES).then_some("too few games were lost"),
            steps: 0,
            pieces: summary.pieces,
            forfeits: summary.forfeits,
            played: Some(summary),
            step_seconds: (summary.pieces > 0).then(|| seconds / summary.losses.max(1) as f64),
            lines: summary.ratio,
            plan,
        }
    }

    /// The steps, or the lost games, to try for next.
    fn goal(&self) -> u64 {
        let steps = self.plan.least_steps().max(2 * self.steps).min(super::Estimator::MAX_STEPS);
        if self.played.is_some() { MANY_LOSSES } else { steps }
    }

    /// The least time that the goal would take. An ensemble's steps slow down as its bins fill.
    pub(super) fn seconds_needed(&self) -> Option<f64> {
        self.step_seconds.map(|each| each * self.goal() as f64)
    }

    pub(crate) fn warn_of_doubt(&self, subject: &str, control: &Control) {
        let Some(doubt) = self.doubt else { return };
        let time = self
            .seconds_needed()
            .map(|seconds| format!(", which would take at least {}", spell_time(seconds)));
        let (goal, time) = (self.goal(), time.unwrap_or_default());
        let advice = match self.played {
            Some(_) => format!("it needs {goal} losses{time}, so give it more {}", Setting("seconds")),
            None => format!("try {} {goal}{time}", Setting("steps")),
        };
        control.warn(format_args!("{subject} has not converged: {doubt}; {advice}"));
    }

    /// The command that repeats it, if the player is a model and took a step.
    #[doc(hidden)]
    pub fn command(&self) -> Option<String> {
        let Plan { conditions, bins, copies, replicas } = &self.plan;
        let keywords = conditions.keywords().filter(|_| {
            self.steps > 0 && conditions.player.model.is_some() && conditions.player.think.is_none()
        })?;
        let keywords = keywords.with("bins", bins).with("copies", copies).with("replicas", replicas);
        Some(keywords.with("steps", self.steps).command("quadrop estimate"))
    }

    pub(crate) fn figures(&self) -> Value {
        self.played.as_ref().map(played_figures).unwrap_or_else(|| {
            json!({
                "method": "estimated",
                "mean_lines": self.lines.map(|lines| lines.value),
                "ci95": self.lines.map(|_| self.ci95),
                "lower_bound": self.lower_bound,
                "converged": self.doubt.is_none(),
                "pieces": self.pieces,
                "forfeits": self.forfeits,
            })
        })
    }
}

pub(crate) fn played_figures(summary: &Summary) -> Value {
    json!({
        "method": "played",
        "mean_lines": summary.lines_per_loss,
        "ci95": summary.lines_per_loss.map(|_| summary.ci95),
        "lower_bound": summary.ci95[0],
        "converged": summary.losses >= MANY_LOSSES,
        "pieces": summary.pieces,
        "forfeits": summary.forfeits,
        "losses": summary.losses,
    })
}

pub(crate) fn warn_of_forfeits(forfeits: u64, subject: &str, control: &Control) {
    if forfeits > 0 {
        let count = grouped(forfeits);
        control.warn(format_args!(
            "{subject} had a legal move and gave none in {count} of its losses, which are forfeits"
        ));
    }
}

fn spell_time(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= 2.0 * unit.0).unwrap_or((1.0, "s"));
    format!("{} {unit}", grouped((seconds / size).ceil() as u64))
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ensemble = self.played.is_none().then_some(&self.plan);
        let method = json!({
            "bins": ensemble.map(|plan| plan.bins.to_string()),
            "copies": ensemble.map(|plan| plan.copies),
            "replicas": ensemble.map(|plan| plan.replicas),
            "steps": self.steps,
            "command": self.command(),
        });
        joined([self.figures(), method, self.plan.conditions.to_json()]).serialize(serializer)
    }
}

/// Each replica's lines and losses over some steps.
fn totals(replicas: &[&[Flow]], steps: Range<usize>) -> Vec<(f64, f64)> {
    let total = |replica: &&[Flow]| {
        replica[steps.clone()].iter().fold((0.0, 0.0), |sum, flow| (sum.0 + flow.lines, sum.1 + flow.losses))
    };
    replicas.iter().map(total).collect()
}

pub(super) fn conclude(replicas: &[&[Flow]], plan: Plan) -> Estimate {
    let (steps, settling) = (replicas[0].len(), plan.least_steps() as usize / 2);
    let settled = (steps / 4).max((steps / 2).min(settling));
    let middle = settled.midpoint(steps);
    let kept = totals(replicas, settled..steps);
    let lines = Ratio::of_sums(&kept);
    let halves = [settled..middle, middle..steps].map(|half| Ratio::of_sums(&totals(replicas, half)));
    let drifts = match halves {
        [Some(early), Some(late)] => {
            let change = late.over(early);
            change.value.ln().abs() > (3.0 * change.error).max(0.03)
        }
        _ => true,
    };
    // All copies start together. Where each dies at about the same age, the losses come in waves for many lives.
    let life = (kept.len() * (steps - settled)) as f64 / kept.iter().map(|total| total.1).sum::<f64>();
    let has_waves = plan.conditions.deal.is_uneven() && life < 4.0 * settling as f64;
    let doubt = match lines.map(Ratio::ci95) {
        None if steps == 0 => Some("it ended before its first step was done"),
        None => Some("no copy lost"),
        Some(_) if steps < 2 * settling => Some("the run was too short to settle"),
        Some(_) if kept.iter().any(|total| total.1 == 0.0) => Some("some replicas saw no loss"),
        Some(_) if has_waves && (steps as f64) < LIVES * life => Some("its games still ended in waves"),
        Some(_) if drifts => Some("the loss rate was still drifting"),
        Some([low, high]) if high > WIDEST * low => Some("the replicas disagree widely"),
        Some(_) => None,
    };
    // A replica is at least as likely to see a loss as one plain game of its length.
    let unbeaten = kept.iter().map(|total| total.0).sum::<f64>() / UNSEEN_EVENTS;
    let low = lines.map_or(unbeaten, |lines| lines.ci95()[0]);
    // Until a run converges its interval can be far too high, and only plain play proves anything.
    let lower_bound = if doubt.is_some() { low.min(unbeaten) } else { low };
    let ci95 = match lines {
        None => [lower_bound, f64::INFINITY],
        // Games that cleared no line show that a line is rare, and not that it never comes.
        Some(lines) if lines.value == 0.0 => {
            [0.0, UNSEEN_EVENTS / kept.iter().map(|total| total.1).sum::<f64>()]
        }
        Some(lines) => lines.ci95(),
    };
    let count =
        |of: fn(&Flow) -> u32| replicas.iter().copied().flatten().map(|flow| u64::from(of(flow))).sum();
    Estimate {
        mean_lines: lines.map_or(f64::INFINITY, |lines| lines.value),
        ci95,
        lines,
        plan,
        lower_bound,
        doubt,
        steps: steps as u64,
        pieces: count(|flow| flow.pieces),
        forfeits: count(|flow| flow.forfeits),
        played: None,
        step_seconds: None,
    }
}
