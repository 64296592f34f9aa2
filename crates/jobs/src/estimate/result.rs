//! What an estimate's games or replicas say, and how far that can be trusted.

use std::ops::Range;

use quadrop_base::error::Setting;
use quadrop_base::text::{grouped, joined};
use quadrop_run::Control;
use quadrop_run::stats::{Ratio, UNSEEN_EVENTS, joint_ci95};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::replica::Flow;
use super::schedule::spell_time;
use super::whole_game::{LOSSES_PER_STOP, MANY_LOSSES, lines_per_end, steady_after};
use super::{Estimator, Plan};
use crate::Summary;

/// The widest interval, as high over low, of an estimate that counts as converged.
const WIDEST: f64 = 2.0;
/// How many lives it takes for waves of losses to die down.
const LIVES: f64 = 12.0;
/// If no copy has lost in this many times the least steps, the copies have stopped climbing, and none is likely to.
const PATIENCE: u64 = 10;

/// How long a player survives. It serialises to the JSON of `quadrop estimate`.
///
/// Until a run has converged, its mean could be too high by orders of magnitude. So it gives only a lower bound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// Mean lines a game. It is NaN unless the run has converged.
    pub mean_lines: f64,
    /// Its 95% interval. Unless the run has converged, that is from `lower_bound` to infinity.
    pub ci95: [f64; 2],
    /// Mean lines are at least this, with 95% confidence, whether or not the run has converged.
    pub lower_bound: f64,
    /// Why the run has not converged, if it has not.
    pub doubt: Option<&'static str>,
    /// The steps that repeat it. There are none if games were played out, or if time ran out during the first.
    pub steps: u64,
    /// Pieces really played, over all copies.
    pub pieces: u64,
    /// How often a copy or a game was lost because the player made none of its legal moves.
    pub forfeits: u64,
    /// The games, if they were played out.
    pub played: Option<Summary>,
    /// The player's speed on one thread, if it played any ordinary games, as it does in a comparison. The copies are no
    /// guide to that, since most are in danger.
    pub pieces_per_second: Option<f64>,
    /// The mean and the interval as they stand, converged or not. Training chooses among its stages by them.
    #[doc(hidden)]
    pub rough: (f64, [f64; 2]),
    /// The steps, or the lost games, at which it may have converged. There are none if it never will.
    pub(super) goal: Option<u64>,
    /// What one more step would take, or one more lost game.
    pub(super) step_seconds: Option<f64>,
    #[doc(hidden)]
    pub plan: Plan,
}

impl Estimate {
    /// Counts no work yet. If there is a doubt, it gives `bound` in place of the rough figures.
    fn new(rough: (f64, [f64; 2]), bound: f64, doubt: Option<&'static str>, plan: Plan) -> Self {
        let (mean_lines, ci95) = if doubt.is_none() { rough } else { (f64::NAN, [bound, f64::INFINITY]) };
        Self {
            mean_lines,
            ci95,
            lower_bound: ci95[0],
            doubt,
            steps: 0,
            pieces: 0,
            forfeits: 0,
            played: None,
            pieces_per_second: None,
            rough,
            goal: None,
            step_seconds: None,
            plan,
        }
    }

    pub(super) fn of_games(summary: Summary, plan: Plan) -> Self {
        let Summary { games, losses, lines_per_loss, ci95, pieces, forfeits, .. } = summary;
        let doubt = (losses < MANY_LOSSES || lines_per_loss.is_none()).then_some("too few games were lost");
        let goal = Some(if losses < MANY_LOSSES { MANY_LOSSES } else { LOSSES_PER_STOP * (games - losses) });
        let found = Self::new((lines_per_loss.unwrap_or(ci95[0]), ci95), ci95[0], doubt, plan);
        Self { pieces, forfeits, played: Some(summary), goal, ..found }
    }

    /// Its mean lines over another's, with the 95% interval, once both have converged and the other has cleared a line.
    pub(crate) fn over(&self, other: &Self) -> Option<(f64, [f64; 2])> {
        let (above, below, [low, high]) = (self.mean_lines, other.mean_lines, other.ci95);
        let ratio = Some(above / below).filter(|ratio| ratio.is_finite())?;
        let ci95 = match ratio {
            0.0 => [0.0, self.ci95[1] / low],
            _ => joint_ci95(ratio, self.ci95.map(|end| end / below), [above / high, above / low]),
        };
        Some((ratio, ci95))
    }

    /// Whether it is shown, with 95% confidence, to survive longer than another. A lower bound can be enough.
    pub fn beats(&self, other: &Self) -> bool {
        self.over(other).is_some_and(|(_, [low, _])| low > 1.0) || self.lower_bound > other.ci95[1]
    }

    /// About the time that it still needs, if it has not converged and can. An ensemble's steps slow down as its bins fill.
    pub(super) fn seconds_left(&self) -> Option<f64> {
        let done = self.played.map_or(self.steps, |summary| summary.losses);
        Some(self.doubt.and(self.goal)?.saturating_sub(done) as f64 * self.step_seconds.unwrap_or(0.0))
    }

    /// Warns of forfeits, and says what a run that has not converged would need.
    pub(crate) fn warn(&self, player: &str, control: &Control) {
        if self.forfeits > 0 {
            let count = grouped(self.forfeits);
            control.warn(format_args!(
                "{player} had a legal move and gave none in {count} of its losses, which are forfeits"
            ));
        }
        let Some(doubt) = self.doubt else { return };
        let time = self.step_seconds.zip(self.goal).map(|(each, goal)| spell_time(each * goal as f64));
        let time = time.map(|time| format!(", which would take at least {time}")).unwrap_or_default();
        let advice = match (self.goal, self.played) {
            (None, _) => "more steps are not likely to help, and a lower board may".to_owned(),
            (Some(goal), None) => format!("try {} {goal}{time}", Setting("steps")),
            (Some(goal), _) => {
                format!("it needs {goal} losses{time}, so give it more {}", Setting("seconds"))
            }
        };
        control.warn(format_args!("the estimate for {player} has not converged: {doubt}; {advice}"));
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

    /// `played` or `estimated`.
    #[doc(hidden)]
    pub fn method(&self) -> &'static str {
        if self.played.is_some() { "played" } else { "estimated" }
    }

    pub(crate) fn figures(&self) -> Value {
        let has_converged = self.doubt.is_none();
        let figures = json!({
            "method": self.method(),
            "mean_lines": has_converged.then_some(self.mean_lines),
            "ci95": has_converged.then_some(self.ci95),
            "lower_bound": self.lower_bound,
            "converged": has_converged,
            "pieces": self.pieces,
            "forfeits": self.forfeits,
        });
        joined([figures].into_iter().chain(self.played.map(|summary| json!({"losses": summary.losses}))))
    }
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
    // Each doubt comes with how many times the steps might lift it.
    let (doubt, growth) = match lines.map(Ratio::ci95) {
        None if steps == 0 => (Some("it ended before its first step was done"), 0.0),
        None => (Some("no copy lost"), 2.0),
        Some(_) if steps < 2 * settling => (Some("the run was too short to settle"), 0.0),
        Some(_) if kept.iter().any(|total| total.1 == 0.0) => (Some("some replicas saw no loss"), 2.0),
        Some(_) if has_waves && (steps as f64) < LIVES * life => {
            (Some("its games still ended in waves"), LIVES * life / steps as f64)
        }
        Some(_) if drifts => (Some("the loss rate was still drifting"), 2.0),
        Some([low, high]) if high > WIDEST * low => {
            (Some("the replicas disagree widely"), (high / low).log(WIDEST).powi(2).clamp(1.5, 10.0))
        }
        Some(_) => (None, 0.0),
    };
    let (steps, least) = (steps as u64, plan.least_steps());
    let goal = if steps < least { least } else { (steps as f64 * growth).ceil() as u64 };
    let is_hopeless = steps == Estimator::MAX_STEPS || lines.is_none() && steps >= PATIENCE * least;

    let sum =
        |totals: &[(f64, f64)]| totals.iter().fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    let ((kept_lines, kept_losses), (all_lines, all_losses)) =
        (sum(&kept), sum(&totals(replicas, 0..steps as usize)));
    let unbeaten = kept_lines / UNSEEN_EVENTS;
    let ci95 = match lines {
        // Games that cleared no line show that a line is rare, and not that it never comes.
        Some(lines) if lines.value == 0.0 => [0.0, UNSEEN_EVENTS / kept_losses],
        lines => lines.map_or([unbeaten, f64::INFINITY], Ratio::ci95),
    };
    // Until a run converges its interval can be far too high, and only plain play proves anything. A replica is at least as
    // likely to see a loss as one plain game of its length, which says little of a whole game until the risk is level.
    let played = lines_per_end(all_lines as u64, replicas.len() as u64 + all_losses.ceil() as u64, None)[0];
    let is_steady = steps >= least && steady_after(&plan.conditions.deal).is_some();
    let bound = played.max(if is_steady { ci95[0].min(unbeaten) } else { 0.0 });
    let count =
        |of: fn(&Flow) -> u32| replicas.iter().copied().flatten().map(|flow| u64::from(of(flow))).sum();
    Estimate {
        steps,
        pieces: count(|flow| flow.pieces),
        forfeits: count(|flow| flow.forfeits),
        goal: (!is_hopeless).then_some(goal.min(Estimator::MAX_STEPS)),
        ..Estimate::new((lines.map_or(unbeaten, |lines| lines.value), ci95), bound, doubt, plan)
    }
}
