//! A training run under way: its steps, its gradings and its saves.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use quadrop_base::error::{Error, Result, Setting, ensure};
use quadrop_base::files;
use quadrop_run::{Budget, Control, Halt};
use serde::{Deserialize, Serialize};

use super::checkpoint::{self, Identity};
use super::curve::{self, Point};
use super::cutoff::{self, Cutoff, DIVERGED};
use super::session::STAGES;
use super::{Command, Learner, OnStage, RunOptions, Stage};

/// Seconds between checkpoints, unless saving takes more than a fiftieth of that.
const SAVE_EVERY: f64 = 5.0;
/// The least time between reports of progress within a stage.
const REPORT_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Finished,
    Interrupted,
    /// With the message.
    Diverged(String),
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct History {
    pub steps: u64,
    samples: u64,
    seconds: f64,
    /// How long the last grading took, which the next stage must leave room for.
    grading_seconds: f64,
    /// The sum of the steps' own measures in this stage.
    training: f64,
    /// The steps of each stage that is over. The clock can pass over a stage while one step runs.
    pub stages: Vec<u64>,
    pub curve: Vec<Point>,
}

/// The model that is kept, and where it comes from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Best<Weights> {
    pub point: Point,
    weights: Weights,
}

/// All that a checkpoint holds of a run.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved<History, Best, State> {
    pub history: History,
    pub best: Option<Best>,
    pub state: State,
}

impl History {
    /// The steps and the samples of the stage under way.
    fn this_stage(&self) -> (u64, u64) {
        let (steps, samples) = self.curve.last().map_or((0, 0), |point| (point.steps, point.samples));
        (self.steps - steps, self.samples - samples)
    }
}

pub(crate) struct Run<'a, L: Learner> {
    pub options: &'a RunOptions,
    pub control: &'a Control<'a>,
    /// The command that starts this run, less its budget and its files.
    pub command: Command,
    pub budget: Budget,
    pub learner: &'a L,
    /// The steps in each stage, unless the clock decides.
    pub plan: Option<Vec<u64>>,
    pub settings: Identity,
    pub history: History,
    pub best: Option<Best<L::Weights>>,
    pub state: L::State,
    pub last_tick: Instant,
    /// Whether the run is as its checkpoint has it.
    pub is_saved: bool,
}

impl<L: Learner> Run<'_, L> {
    /// Trains, while another thread watches the clock and the stop for the method's slow work.
    pub(crate) fn train_on_time(&mut self, on_stage: OnStage) -> Result<Ending> {
        let (control, cutoff, start) = (self.control, self.learner.cutoff(), self.last_tick);
        let left = match self.budget {
            Budget::Seconds(limit) => (limit - self.history.seconds).max(0.0),
            Budget::Steps(_) => f64::INFINITY,
        };
        let watch = || {
            cutoff.update(if control.is_stopped() {
                f64::INFINITY
            } else {
                start.elapsed().as_secs_f64() - left
            })
        };
        Halt::after(f64::INFINITY, control, watch, |_| self.train(&cutoff, on_stage))
    }

    fn train(&mut self, cutoff: &Cutoff, on_stage: OnStage) -> Result<Ending> {
        let stages = self.plan.as_ref().map_or(STAGES, Vec::len);
        let mut next_save = self.history.seconds + SAVE_EVERY / 5.0;
        let mut next_report = Instant::now();
        while self.history.stages.len() < stages {
            let stage = self.history.stages.len();
            let is_late = cutoff.steps.is_requested() && !self.control.is_stopped();
            let share = if is_late { 1.0 } else { self.share_of_stage() };
            let needs_model = stage + 1 == stages && self.history.curve.is_empty();
            if share >= 1.0 && self.history.this_stage().0 == 0 && !needs_model {
                self.history.stages.push(0);
                continue;
            }
            if self.control.is_stopped() {
                self.save()?;
                return Ok(Ending::Interrupted);
            }
            let outcome = if share < 1.0 {
                self.step((stage as f64 + 0.5) / stages as f64)
            } else {
                self.grade(cutoff)
            };
            match outcome {
                Ok(()) => {}
                // Work that is given up, here or on a cluster, leaves the state as it was.
                Err(Error::Io { .. }) if self.control.is_stopped() => continue,
                Err(Error::Io { cause, .. })
                    if cause.kind() == ErrorKind::Interrupted && cutoff.steps.is_requested() =>
                {
                    continue;
                }
                Err(Error::Invalid(message)) if message.starts_with(DIVERGED) => {
                    return Ok(Ending::Diverged(message));
                }
                Err(Error::Invalid(cause)) if self.history.steps > 0 && !self.makes_a_model() => {
                    return Ok(Ending::Diverged(format!("{DIVERGED}: {cause}")));
                }
                Err(error) => return Err(error),
            }
            self.is_saved = false;
            self.tick();
            if let Some(&point) = self.history.curve.last().filter(|_| share >= 1.0) {
                on_stage(&Stage::new(point, L::MEASURES));
                self.write_outputs(&format!("{} (unfinished)", self.command))?;
            }
            if share >= 1.0 || self.last_tick >= next_report {
                self.report_progress((stage as f64 + share.min(1.0)) / stages as f64);
                next_report = self.last_tick + REPORT_EVERY;
            }
            if self.history.seconds >= next_save {
                self.save()?;
                next_save = self.history.seconds + SAVE_EVERY.max(50.0 * self.tick());
            }
        }
        self.save()?;
        Ok(Ending::Finished)
    }

    fn report_progress(&self, share: f64) {
        match self.history.curve.last() {
            Some(&point) => self.control.progress(share, Stage::new(point, L::MEASURES)),
            None => self.control.progress(share, ""),
        }
    }

    /// Adds the time since the last tick to the run's, and returns it.
    fn tick(&mut self) -> f64 {
        let seconds = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed().as_secs_f64();
        self.history.seconds += seconds;
        seconds
    }

    fn share_of_stage(&self) -> f64 {
        let (stage, (steps, _)) = (self.history.stages.len(), self.history.this_stage());
        match (&self.plan, self.budget) {
            (Some(plan), _) if steps < plan[stage] => steps as f64 / plan[stage] as f64,
            (None, _) if self.history.steps == 0 => 0.0,
            (None, Budget::Seconds(limit)) => {
                (self.history.seconds + self.history.grading_seconds) / limit * STAGES as f64 - stage as f64
            }
            _ => 1.0,
        }
    }

    fn step(&mut self, progress: f64) -> Result<()> {
        let work = self.learner.step(&mut self.state, self.history.steps, progress)?;
        ensure!(work.training.is_finite(), "{DIVERGED}: the {} is {}", L::MEASURES.training, work.training);
        self.history.steps += 1;
        self.history.samples += work.samples;
        self.history.training += work.training;
        Ok(())
    }

    fn grade(&mut self, cutoff: &Cutoff) -> Result<()> {
        self.tick();
        let (weights, (stage_steps, stage_samples)) =
            (self.learner.weights(&self.state), self.history.this_stage());
        let grade = self.learner.grade(&weights, stage_samples)?;
        // A grade that a stop has cut short is taken again on resuming, so that the run ends as an unbroken one does.
        cutoff::check(&self.control.stop)?;
        let is_rough = cutoff.grading.is_requested();
        match (self.history.steps, is_rough) {
            (0, _) => self.control.warn(format_args!(
                "the time ran out in the first step, so this model is untrained; give more {}",
                Setting("seconds")
            )),
            (_, true) => self.control.warn("the time ran out during the last grading, so its grade is rough"),
            _ => {}
        }
        self.history.grading_seconds = self.tick();
        let History { steps, samples, seconds, .. } = self.history;
        let training = std::mem::take(&mut self.history.training) / stage_steps.max(1) as f64;
        let point = Point { steps, samples, seconds, training, grade };
        // Grades are noisy and training mostly helps, so the latest model wins unless it is clearly worse.
        let is_worse = self.history.curve.iter().any(|earlier| grade.is_clearly_below(earlier.grade));
        if is_rough || !(is_worse && self.learner.aims_at_its_grade()) {
            self.best = Some(Best { point, weights });
        }
        self.history.curve.push(point);
        self.history.stages.push(stage_steps);
        Ok(())
    }

    fn makes_a_model(&self) -> bool {
        self.learner.file(&self.learner.weights(&self.state), "").is_ok()
    }

    fn save(&mut self) -> Result<()> {
        let Some(path) = self.options.checkpoint.as_ref().filter(|_| !self.is_saved) else { return Ok(()) };
        // A state whose weights make no model must not replace a good one.
        if self.makes_a_model() {
            let run = Saved { history: &self.history, best: self.best.as_ref(), state: &self.state };
            checkpoint::save(path, L::FORMAT, &self.settings, &run)?;
            self.is_saved = true;
        }
        Ok(())
    }

    /// Writes the model that is kept and the curve, where they are wanted, and returns the model's file.
    pub(crate) fn write_outputs(&self, command: &str) -> Result<Option<Vec<u8>>> {
        let Some(Best { weights, .. }) = &self.best else { return Ok(None) };
        let file = self.learner.file(weights, command)?;
        if let Some(path) = &self.options.out {
            files::write(path, &file)?;
        }
        if let Some(path) = &self.options.curve {
            curve::write(path, L::MEASURES, &self.history.curve)?;
        }
        Ok(Some(file))
    }
}
