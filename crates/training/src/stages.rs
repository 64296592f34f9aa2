//! A training run under way: its steps, its gradings and its saves.

use std::time::{Duration, Instant};

use quadrop_base::error::{Error, Result, Setting, ensure};
use quadrop_base::files;
use quadrop_run::{Control, Halt, Stop};
use serde::{Deserialize, Serialize};

use super::checkpoint::Identity;
use super::curve::{self, Point};
use super::options::{Plan, STAGES};
use super::trainee::{Open, Trainee};
use super::{DIVERGED, Measures, OnStage, RunOptions, Stage, check_stop};

/// Seconds between checkpoints, unless saving takes more than a fiftieth of that.
const SAVE_EVERY: f64 = 5.0;
/// The least time between reports of progress within a stage.
const REPORT_EVERY: Duration = Duration::from_millis(50);
/// How long a step, and then the last grading, may run past a budget of time, in seconds.
const STEP_GRACE: f64 = 0.3;
const GRADING_GRACE: f64 = 0.7;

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

impl History {
    /// Adds the time since the `last` tick to the run's, and returns it.
    fn tick(&mut self, last: &mut Instant) -> f64 {
        let seconds = std::mem::replace(last, Instant::now()).elapsed().as_secs_f64();
        self.seconds += seconds;
        seconds
    }

    /// The steps and the samples of the stage under way.
    fn this_stage(&self) -> (u64, u64) {
        let (steps, samples) = self.curve.last().map_or((0, 0), |point| (point.steps, point.samples));
        (self.steps - steps, self.samples - samples)
    }
}

pub(crate) struct Run<'a> {
    options: &'a RunOptions,
    control: &'a Control<'a>,
    pub trainee: Box<dyn Trainee + 'a>,
    pub measures: Measures,
    plan: Plan,
    identity: &'a Identity,
    pub history: History,
    last_tick: Instant,
    /// The steps and the gradings that the checkpoint holds.
    saved: Option<(u64, usize)>,
    has_failed_to_write: bool,
    /// Tell the method to give up slow work.
    stop_step: Stop,
    stop_grading: Stop,
}

impl<'a> Run<'a> {
    /// Resumes from the checkpoint if there is one, or else starts.
    pub(crate) fn open<'learner: 'a>(
        options: &'a RunOptions,
        control: &'a Control<'a>,
        open: Open<'learner>,
        plan: Plan,
        identity: &'a Identity,
    ) -> Result<Self> {
        let found = options.checkpoint.as_ref().filter(|path| path.exists());
        let (trainee, history) = open(found.map(|path| path.as_path()), identity)?;
        if let (Some(path), None) = (&options.checkpoint, found) {
            control.warn(format_args!("{} does not exist, so this starts a new run", path.display()));
        }
        let (saved, last_tick) = (found.map(|_| (history.steps, history.curve.len())), Instant::now());
        let (has_failed_to_write, stop_step, stop_grading) = Default::default();
        Ok(Self {
            options,
            control,
            measures: trainee.terms().0,
            trainee,
            plan,
            identity,
            history,
            last_tick,
            saved,
            has_failed_to_write,
            stop_step,
            stop_grading,
        })
    }

    /// Trains, while another thread watches the clock and the stop for the method's slow work. A model that is
    /// written meanwhile names `command`.
    pub(crate) fn train_on_time(&mut self, on_stage: OnStage, command: &str) -> Result<Ending> {
        let (control, start) = (self.control, self.last_tick);
        let stops = [(self.stop_step.clone(), STEP_GRACE), (self.stop_grading.clone(), GRADING_GRACE)];
        let left = match self.plan {
            Plan::Seconds(limit) => (limit - self.history.seconds).max(0.0),
            Plan::Stages(_) => f64::INFINITY,
        };
        let watch = || {
            for (stop, grace) in &stops {
                if control.is_stopped() || start.elapsed().as_secs_f64() >= left + grace {
                    stop.request();
                }
            }
        };
        Halt::after(f64::INFINITY, control, watch, |_| self.train(on_stage, command))
    }

    fn train(&mut self, on_stage: OnStage, command: &str) -> Result<Ending> {
        let stages = if let Plan::Stages(stages) = &self.plan { stages.len() } else { STAGES };
        let saved = self.save();
        self.go_on_after(saved);
        let mut next_save = self.history.seconds + SAVE_EVERY / 5.0;
        let mut next_report = Instant::now();
        while self.history.stages.len() < stages {
            let stage = self.history.stages.len();
            let is_late = self.stop_step.is_requested() && !self.control.is_stopped();
            let share = if is_late { 1.0 } else { self.share_of_stage() };
            let needs_model = stage + 1 == stages && self.history.curve.is_empty();
            if share >= 1.0 && self.history.this_stage().0 == 0 && !needs_model {
                self.history.stages.push(0);
                continue;
            }
            if self.control.is_stopped() {
                return Ok(Ending::Interrupted);
            }
            match if share < 1.0 { self.step((stage as f64 + 0.5) / stages as f64) } else { self.grade() } {
                Ok(()) => {}
                // Work that is given up, here or on a cluster, leaves the state as it was.
                Err(Error::Io { .. }) if self.control.is_stopped() => continue,
                Err(error) if self.stop_step.explains(&error) => continue,
                Err(Error::Invalid(message)) if message.starts_with(DIVERGED) => {
                    return Ok(Ending::Diverged(message));
                }
                Err(Error::Invalid(cause)) if self.history.steps > 0 && !self.trainee.makes_a_model() => {
                    return Ok(Ending::Diverged(format!("{DIVERGED}: {cause}")));
                }
                Err(error) => return Err(error),
            }
            self.history.tick(&mut self.last_tick);
            if let Some(&point) = self.history.curve.last().filter(|_| share >= 1.0) {
                on_stage(&Stage::new(point, self.measures));
                let written =
                    self.write_model(self.trainee.model_file(command)?.as_deref()).and(self.write_curve());
                self.go_on_after(written);
            }
            if share >= 1.0 || self.last_tick >= next_report {
                self.report_progress((stage as f64 + share.min(1.0)) / stages as f64);
                next_report = self.last_tick + REPORT_EVERY;
            }
            if self.history.seconds >= next_save {
                let saved = self.save();
                self.go_on_after(saved);
                next_save =
                    self.history.seconds + SAVE_EVERY.max(50.0 * self.history.tick(&mut self.last_tick));
            }
        }
        Ok(Ending::Finished)
    }

    /// A full disk may have room again by the next save, and to stop now would lose the work since the last.
    fn go_on_after(&mut self, written: Result<()>) {
        if let Err(error) = written
            && !std::mem::replace(&mut self.has_failed_to_write, true)
        {
            self.control.warn(format_args!("{error}; training goes on, and tries again at each save"));
        }
    }

    fn report_progress(&self, share: f64) {
        match self.history.curve.last() {
            Some(&point) => self.control.progress(share, Stage::new(point, self.measures)),
            None => self.control.progress(share, ""),
        }
    }

    fn share_of_stage(&self) -> f64 {
        let (stage, (steps, _)) = (self.history.stages.len(), self.history.this_stage());
        match &self.plan {
            Plan::Stages(plan) if steps < plan[stage] => steps as f64 / plan[stage] as f64,
            Plan::Stages(_) => 1.0,
            Plan::Seconds(_) if self.history.steps == 0 => 0.0,
            Plan::Seconds(limit) => {
                (self.history.seconds + self.history.grading_seconds) / limit * STAGES as f64 - stage as f64
            }
        }
    }

    fn step(&mut self, progress: f64) -> Result<()> {
        let work = self.trainee.step(self.history.steps, progress, &self.stop_step)?;
        ensure!(work.training.is_finite(), "{DIVERGED}: the {} is {}", self.measures.training, work.training);
        self.history.steps += 1;
        self.history.samples += work.samples;
        self.history.training += work.training;
        Ok(())
    }

    fn grade(&mut self) -> Result<()> {
        self.history.tick(&mut self.last_tick);
        let Self { control, history, stop_grading, last_tick, .. } = self;
        let (stage_steps, stage_samples) = history.this_stage();
        self.trainee.grade(stage_samples, stop_grading, &mut |grade, is_its_aim| {
            // A grade that a stop has cut short is taken again on resuming, so that the run ends as an unbroken one does.
            check_stop(&control.stop)?;
            let is_rough = stop_grading.is_requested() && !grade.covers;
            match (history.steps, is_rough) {
                (0, _) => control.warn(format_args!(
                    "the time ran out in the first step, so this model is untrained; give more {}",
                    Setting("seconds")
                )),
                (_, true) => control.warn("the time ran out during the last grading, so its grade is rough"),
                _ => {}
            }
            history.grading_seconds = history.tick(last_tick);
            let History { steps, samples, seconds, .. } = *history;
            let training = std::mem::take(&mut history.training) / stage_steps.max(1) as f64;
            let point = Point { steps, samples, seconds, training, grade };
            // Grades are noisy and training mostly helps, so the latest model wins unless it is clearly worse.
            let is_worse = history.curve.iter().any(|earlier| grade.is_clearly_below(earlier.grade));
            history.curve.push(point);
            history.stages.push(stage_steps);
            Ok((is_rough || !(is_worse && is_its_aim)).then_some(point))
        })
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        let now = Some((self.history.steps, self.history.curve.len()));
        let Some(path) = self.options.checkpoint.as_ref().filter(|_| self.saved != now) else {
            return Ok(());
        };
        // A state whose weights make no model must not replace a good one.
        if self.trainee.makes_a_model() {
            self.trainee.save(path, self.identity, &self.history)?;
            self.saved = now;
        }
        Ok(())
    }

    /// A checkpoint from before the first step holds no work, and would refuse a run with a lower rate.
    pub(crate) fn drop_empty_checkpoint(&self) {
        if let (Some(path), Some((0, _))) = (&self.options.checkpoint, self.saved) {
            _ = std::fs::remove_file(files::target_of(path));
        }
    }

    pub(crate) fn write_model(&self, file: Option<&[u8]>) -> Result<()> {
        self.options.out.as_ref().zip(file).map_or(Ok(()), |(path, file)| files::write(path, file))
    }

    pub(crate) fn write_curve(&self) -> Result<()> {
        let path = self.options.curve.as_ref().filter(|_| self.trainee.best().is_some());
        path.map_or(Ok(()), |path| curve::write(path, self.measures, &self.history.curve))
    }
}
