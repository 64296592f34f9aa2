//! What the replicas' histories say, and how far that can be trusted.

use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Plan;
use super::replica::History;
use crate::run::Control;
use crate::run::stats::{Ratio, UNSEEN_EVENTS};
use crate::text::joined;

/// The widest interval, as high over low, of an estimate that counts as converged.
const WIDEST: f64 = 2.0;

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
    /// The steps that repeat it.
    pub steps: u64,
    /// Pieces really played, over all copies.
    pub pieces: u64,
    pub(crate) lines: Option<Ratio>,
    pub(crate) plan: Plan,
}

impl Estimate {
    pub(crate) fn warn_of_doubt(&self, subject: &str, control: &Control) {
        if let Some(doubt) = self.doubt {
            control.warn(format_args!(
                "{subject} has not converged: {doubt}; a short run can be far too high, so give it a larger budget"
            ));
        }
    }

    /// The command that repeats it, if the player is a model.
    pub(crate) fn command(&self) -> Option<String> {
        let Plan { conditions, bins, copies, replicas } = &self.plan;
        let keywords =
            conditions.keywords()?.with("bins", bins).with("copies", copies).with("replicas", replicas);
        Some(keywords.with("steps", self.steps).command("quadrop estimate"))
    }

    pub(crate) fn figures(&self) -> Value {
        json!({
            "method": "estimated",
            "mean_lines": self.lines.map(|lines| lines.value),
            "ci95": self.lines.map(Ratio::ci95),
            "lower_bound": self.lower_bound,
            "converged": self.doubt.is_none(),
            "pieces": self.pieces,
        })
    }
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Plan { conditions, bins, copies, replicas } = &self.plan;
        let method = json!({
            "bins": bins.to_string(),
            "copies": copies,
            "replicas": replicas,
            "steps": self.steps,
            "command": self.command(),
        });
        joined([self.figures(), method, conditions.to_json()]).serialize(serializer)
    }
}

/// Each replica's lines and losses over some steps.
fn totals(replicas: &[History], steps: Range<usize>) -> Vec<(f64, f64)> {
    let total = |replica: &History| {
        replica.flows[steps.clone()]
            .iter()
            .fold((0.0, 0.0), |sum, flow| (sum.0 + flow.lines, sum.1 + flow.losses))
    };
    replicas.iter().map(total).collect()
}

pub(super) fn conclude(replicas: &[History], plan: Plan) -> Estimate {
    let (steps, height) = (replicas[0].flows.len(), plan.conditions.deal.rules.height());
    // Every game starts empty, so the first steps flatter the player. A stack wanders up by chance,
    // which takes a time that grows with the square of the height.
    let settling = height * height;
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
    let doubt = match lines.map(Ratio::ci95) {
        None => Some("no copy lost"),
        Some(_) if steps < 2 * settling => Some("the run was too short to settle"),
        Some(_) if kept.iter().any(|total| total.1 == 0.0) => Some("some replicas saw no loss"),
        Some(_) if drifts => Some("the loss rate was still drifting"),
        Some([low, high]) if high > WIDEST * low => Some("the replicas disagree widely"),
        Some(_) => None,
    };
    // A replica is at least as likely to see a loss as one plain game of its length.
    let unbeaten = kept.iter().map(|total| total.0).sum::<f64>() / UNSEEN_EVENTS;
    let low = lines.map_or(unbeaten, |lines| lines.ci95()[0]);
    // Until a run converges its interval can be far too high, and only plain play proves anything.
    let lower_bound = if doubt.is_some() { low.min(unbeaten) } else { low };
    Estimate {
        mean_lines: lines.map_or(f64::INFINITY, |lines| lines.value),
        ci95: lines.map_or([lower_bound, f64::INFINITY], Ratio::ci95),
        lines,
        plan,
        lower_bound,
        doubt,
        steps: steps as u64,
        pieces: replicas.iter().map(|replica| replica.pieces).sum(),
    }
}
