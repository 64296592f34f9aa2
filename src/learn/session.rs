//! The run loop that every method shares: the budget, grading, checkpoints, the curve and the best model.
//!
//! A run has a fixed number of stages. Schedules move on only between stages, so the steps that each
//! stage took are all that it takes to repeat a run that went by the clock.

use std::path::PathBuf;
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::checkpoint::{self, Format, Identity};
use super::comma_separated;
use super::curve::{self, Measures, Point};
use super::grade::Grade;
use crate::error::{Error, Result, ensure};
use crate::files;
use crate::run::{Budget, Stop};

const STAGES: usize = 20;
/// Seconds between checkpoints, unless saving takes more than a fiftieth of that.
const SAVE_EVERY: f64 = 5.0;

/// A training method. All that changes during a run is in its `State`.
pub(crate) trait Learner {
    type State: Serialize + DeserializeOwned;
    type Weights: Serialize + DeserializeOwned;
    const FORMAT: Format;
    const MEASURES: Measures;
    /// The flag that sets how far a step moves the weights.
    const STEP_FLAG: &'static str = "--rate";

    /// Whatever decides the run, less its budget.
    fn identity(&self) -> Identity;

    fn start(&self) -> Self::State;

    /// Does step number `step`. `progress` rises from 0 to 1 over the run. An [`Error::Invalid`] means that it diverged.
    fn step(&self, state: &mut Self::State, step: u64, progress: f64) -> Result<Work>;

    /// The weights of the model as it stands.
    fn weights(&self, state: &Self::State) -> Self::Weights;

    /// Grades some weights, with a small part of the effort that `samples` took.
    fn grade(&self, weights: &Self::Weights, samples: u64) -> Result<Grade>;

    /// Whether training should raise the grade. If not, a worse grade is no reason to keep an earlier model.
    fn aims_at_its_grade(&self) -> bool {
        true
    }

    /// The model file for some weights.
    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>>;
}

/// What a step did.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Work {
    pub samples: u64,
    /// The method's own measure of the step.
    pub training: f64,
}

/// The budget and the files of a run.
#[derive(Clone, Debug)]
pub(crate) struct Session {
    pub budget: Budget,
    /// The steps of each stage, where a budget of steps is not to be split evenly.
    pub stages: Option<Vec<u64>>,
    pub out: PathBuf,
    pub curve: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    /// The command that starts this run, less its budget and its files.
    pub command: String,
    pub stop: Stop,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Finished,
    Interrupted,
    /// With the cause.
    Diverged(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub ending: Ending,
    pub curve: Vec<Point>,
    /// Where the model that was kept comes from.
    pub best: Option<Point>,
    /// The command that repeats the run exactly.
    pub command: String,
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    steps: u64,
    samples: u64,
    seconds: f64,
    /// How long the last grading took, which the next stage must leave room for.
    grading_seconds: f64,
    /// The sum of the steps' own measures in this stage.
    training: f64,
    /// The steps of each stage that is over. The clock can pass over a stage while one step runs.
    stages: Vec<u64>,
    curve: Vec<Point>,
}

/// The model that is kept, and where it comes from.
#[derive(Serialize, Deserialize)]
struct Best<Weights> {
    point: Point,
    weights: Weights,
}

/// All that a checkpoint holds of a run.
#[derive(Serialize, Deserialize)]
struct Saved<History, Best, State> {
    history: History,
    best: Option<Best>,
    state: State,
}

impl Session {
    /// The steps in each stage, unless the clock decides.
    fn plan(&self) -> Result<Option<Vec<u64>>> {
        let Budget::Steps(steps) = self.budget else { return Ok(None) };
        ensure!(steps > 0, "--steps must be at least 1");
        let Some(stages) = &self.stages else { return Ok(Some(even_stages(steps))) };
        let sum = stages.iter().try_fold(0_u64, |sum, &steps| sum.checked_add(steps));
        ensure!(sum == Some(steps), "--stages must add up to --steps");
        Ok(Some(stages.clone()))
    }

    fn check_files(&self) -> Result<()> {
        let curves = self.curve.iter().flat_map(|path| curve::paths(path));
        files::check_outputs(
            &curves.chain([self.out.clone()]).chain(self.checkpoint.clone()).collect::<Vec<_>>(),
        )
    }

    /// Trains. `watch` is told the share of the run that is done, and each new point of the curve.
    pub(crate) fn run<L: Learner>(
        &self,
        learner: &L,
        watch: &mut dyn FnMut(f64, Option<&Point>),
    ) -> Result<Report> {
        let plan = self.plan()?;
        self.check_files()?;
        let budget = match (self.budget, &plan) {
            (Budget::Seconds(seconds), _) => format!("--seconds {seconds}"),
            (_, plan) => steps_flags(plan.as_deref().unwrap_or_default()),
        };
        let settings = match (self.budget, &plan) {
            (Budget::Seconds(seconds), _) => learner.identity().with("seconds", seconds),
            (_, plan) => {
                let stages = plan.as_deref().unwrap_or_default();
                learner
                    .identity()
                    .with("steps", stages.iter().sum::<u64>())
                    .with_some("stages", uneven(stages))
            }
        };
        let saved = self.checkpoint.as_ref().map(|path| checkpoint::load(path, L::FORMAT, &settings));
        let saved = saved.transpose()?.flatten();
        let is_saved = saved.is_some();
        let Saved { history, best, state } = saved.unwrap_or_else(|| Saved {
            history: History::default(),
            best: None,
            state: learner.start(),
        });
        let last_tick = Instant::now();
        let mut run =
            Run { session: self, learner, plan, settings, history, best, state, last_tick, is_saved };
        let ending = run.train(watch)?;
        let finished = ending == Ending::Finished;
        let command =
            format!("{} {}", self.command, if finished { steps_flags(&run.history.stages) } else { budget });
        run.write_outputs(&command)?;
        Ok(Report { ending, curve: run.history.curve, best: run.best.map(|best| best.point), command })
    }
}

fn even_stages(steps: u64) -> Vec<u64> {
    let count = steps.min(STAGES as u64);
    (0..count).map(|stage| steps / count + u64::from(stage < steps % count)).collect()
}

/// The steps of each stage as a list, unless their sum alone gives them.
fn uneven(stages: &[u64]) -> Option<String> {
    (stages != even_stages(stages.iter().sum())).then(|| comma_separated(stages))
}

fn steps_flags(stages: &[u64]) -> String {
    let steps: u64 = stages.iter().sum();
    format!("--steps {steps}{}", uneven(stages).map(|list| format!(" --stages {list}")).unwrap_or_default())
}

impl History {
    /// The steps and the samples of the stage under way.
    fn this_stage(&self) -> (u64, u64) {
        let (steps, samples) = self.curve.last().map_or((0, 0), |point| (point.steps, point.samples));
        (self.steps - steps, self.samples - samples)
    }
}

struct Run<'a, L: Learner> {
    session: &'a Session,
    learner: &'a L,
    plan: Option<Vec<u64>>,
    settings: Identity,
    history: History,
    best: Option<Best<L::Weights>>,
    state: L::State,
    last_tick: Instant,
    /// Whether the run is as its checkpoint has it.
    is_saved: bool,
}

impl<L: Learner> Run<'_, L> {
    fn train(&mut self, watch: &mut dyn FnMut(f64, Option<&Point>)) -> Result<Ending> {
        let stages = self.plan.as_ref().map_or(STAGES, Vec::len);
        let mut next_save = self.history.seconds + SAVE_EVERY / 5.0;
        while self.history.stages.len() < stages {
            let (stage, points) = (self.history.stages.len(), self.history.curve.len());
            let share = self.share_of_stage();
            if share >= 1.0 && self.history.this_stage().0 == 0 {
                self.history.stages.push(0);
                continue;
            }
            if self.session.stop.is_requested() {
                self.save()?;
                return Ok(Ending::Interrupted);
            }
            let outcome =
                if share < 1.0 { self.step((stage as f64 + 0.5) / stages as f64) } else { self.grade() };
            match outcome {
                Ok(()) => {}
                // A step on a cluster that is stopped leaves the state as it was.
                Err(Error::Io { .. }) if self.session.stop.is_requested() => continue,
                Err(Error::Invalid(cause)) => return Ok(Ending::Diverged(cause)),
                Err(error) => return Err(error),
            }
            self.is_saved = false;
            self.tick();
            watch((stage as f64 + share.min(1.0)) / stages as f64, self.history.curve.get(points));
            if share >= 1.0 {
                self.write_outputs(&format!("{} (unfinished)", self.session.command))?;
            }
            if self.history.seconds >= next_save {
                self.save()?;
                next_save = self.history.seconds + SAVE_EVERY.max(50.0 * self.tick());
            }
        }
        self.save()?;
        Ok(Ending::Finished)
    }

    /// Adds the time since the last tick to the run's, and returns it.
    fn tick(&mut self) -> f64 {
        let seconds = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed().as_secs_f64();
        self.history.seconds += seconds;
        seconds
    }

    fn share_of_stage(&self) -> f64 {
        let (stage, (steps, _)) = (self.history.stages.len(), self.history.this_stage());
        match (&self.plan, self.session.budget) {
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
        ensure!(work.training.is_finite(), "the {} is {}", L::MEASURES.training, work.training);
        self.history.steps += 1;
        self.history.samples += work.samples;
        self.history.training += work.training;
        Ok(())
    }

    fn grade(&mut self) -> Result<()> {
        let (weights, (stage_steps, stage_samples)) =
            (self.learner.weights(&self.state), self.history.this_stage());
        let grade = self.learner.grade(&weights, stage_samples)?;
        self.history.grading_seconds = self.tick();
        let History { steps, samples, seconds, .. } = self.history;
        let training = std::mem::take(&mut self.history.training) / stage_steps as f64;
        let point = Point { steps, samples, seconds, training, grade };
        // Grades are noisy and training mostly helps, so the latest model wins unless it is clearly worse.
        let is_worse = self.history.curve.iter().any(|earlier| grade.is_clearly_below(earlier.grade));
        if !(is_worse && self.learner.aims_at_its_grade()) {
            self.best = Some(Best { point, weights });
        }
        self.history.curve.push(point);
        self.history.stages.push(stage_steps);
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let Some(path) = self.session.checkpoint.as_ref().filter(|_| !self.is_saved) else { return Ok(()) };
        // A state whose weights make no model must not replace a good one.
        if self.learner.file(&self.learner.weights(&self.state), "").is_ok() {
            let run = Saved { history: &self.history, best: self.best.as_ref(), state: &self.state };
            checkpoint::save(path, L::FORMAT, &self.settings, &run)?;
            self.is_saved = true;
        }
        Ok(())
    }

    fn write_outputs(&self, command: &str) -> Result<()> {
        let Some(Best { weights, .. }) = &self.best else { return Ok(()) };
        files::write(&self.session.out, &self.learner.file(weights, command)?)?;
        self.session
            .curve
            .as_ref()
            .map_or(Ok(()), |path| curve::write(path, L::MEASURES, &self.history.curve))
    }
}
