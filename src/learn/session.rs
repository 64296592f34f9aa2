//! The run loop that every method shares: the budget, grading, checkpoints, the curve and the best model.
//!
//! A run has a fixed number of stages. Schedules move on only between stages, so the steps that each
//! stage took are all that it takes to repeat a run that went by the clock.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::checkpoint::{self, Format, Identity};
use super::curve::{self, Measures, Point};
use super::{Command, Grade, Report, RunOptions, Stage, comma_separated};
use crate::error::{Error, Result, Setting, check_positive, ensure, invalid};
use crate::files;
use crate::run::{Budget, Control};

const STAGES: usize = 20;
/// Seconds between checkpoints, unless saving takes more than a fiftieth of that.
const SAVE_EVERY: f64 = 5.0;
/// The least time between reports of progress within a stage.
const REPORT_EVERY: Duration = Duration::from_millis(50);

/// A training method. All that changes during a run is in its `State`.
pub(crate) trait Learner {
    type State: Serialize + DeserializeOwned;
    type Weights: Serialize + DeserializeOwned;
    const FORMAT: Format;
    const MEASURES: Measures;
    /// The setting that sets how far a step moves the weights.
    const STEP_SETTING: &'static str = "rate";

    /// Whatever decides the run, less its budget.
    fn identity(&self) -> Identity;

    fn start(&self) -> Self::State;

    /// Does step number `step`. `progress` rises from 0 to 1 over the run. An [`Error::Invalid`] means that it diverged.
    fn step(&self, state: &mut Self::State, step: u64, progress: f64) -> Result<StepResult>;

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
pub(crate) struct StepResult {
    pub samples: u64,
    /// The method's own measure of the step.
    pub training: f64,
}

/// Is told of each stage as it is graded.
pub(crate) type OnStage<'a> = &'a mut (dyn FnMut(&Stage) + Send);

/// All of a run but its method. `M` is the game's model.
pub(crate) struct Session<'a, M> {
    pub options: &'a RunOptions,
    pub control: &'a Control<'a>,
    pub on_stage: OnStage<'a>,
    /// Reads what [`Learner::file`] writes.
    pub read: fn(&[u8]) -> Result<M>,
}

#[derive(Clone, Debug, PartialEq)]
enum Ending {
    Finished,
    Interrupted,
    /// With the cause.
    Diverged(String),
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

impl<M> Session<'_, M> {
    /// Trains. `command` starts this run, less its budget and its files.
    pub(crate) fn run(
        self,
        learner: &(impl Learner + Sync),
        command: Command,
        default: Budget,
    ) -> Result<Report<M>> {
        let control = self.control;
        control.install(move || self.run_here(learner, command, default))
    }

    fn run_here<L: Learner>(self, learner: &L, command: Command, default: Budget) -> Result<Report<M>> {
        let Self { options, control, on_stage, read } = self;
        let budget = options.budget.unwrap_or(default);
        let plan = plan(budget, options.stages.as_deref())?;
        files::check_outputs(&options.outputs())?;
        let planned = budget_settings(budget, plan.as_deref());
        let settings =
            planned.iter().fold(learner.identity(), |settings, (name, value)| settings.with(name, value));
        let saved = options.checkpoint.as_ref().map(|path| checkpoint::load(path, L::FORMAT, &settings));
        let saved = saved.transpose()?.flatten();
        let is_saved = saved.is_some();
        let Saved { history, best, state } = saved.unwrap_or_else(|| Saved {
            history: History::default(),
            best: None,
            state: learner.start(),
        });
        let last_tick = Instant::now();
        let mut run = Run {
            options,
            control,
            command,
            budget,
            learner,
            plan,
            settings,
            history,
            best,
            state,
            last_tick,
            is_saved,
        };

        let ending = run.train(on_stage)?;
        let finished = ending == Ending::Finished;
        let spent = if finished { budget_settings(budget, Some(&run.history.stages)) } else { planned };
        let command =
            spent.iter().fold(run.command.clone(), |command, (name, value)| command.with(name, value));
        let file = run.write_outputs(&command.to_string())?;
        if let Ending::Diverged(cause) = ending {
            let kept = match options.out.is_some() && file.is_some() {
                true => "the last good model and checkpoint are kept",
                false => "no model was written",
            };
            let step = Setting(L::STEP_SETTING);
            return Err(invalid!("training diverged and stopped: {cause}; {kept}. Try a lower {step}"));
        }
        let stage = |point| Stage::new(point, L::MEASURES);
        Ok(Report {
            finished,
            curve: run.history.curve.into_iter().map(stage).collect(),
            best: run.best.map(|best| stage(best.point)),
            out: options.out.clone().filter(|_| file.is_some()),
            command: command.with_text("out", options.out.as_ref().map(|path| path.display())).to_string(),
            measures: L::MEASURES,
            file,
            read,
        })
    }
}

/// Checks a budget, and returns the steps in each stage, unless the clock decides.
fn plan(budget: Budget, stages: Option<&[u64]>) -> Result<Option<Vec<u64>>> {
    let steps = match budget {
        Budget::Seconds(seconds) => return check_positive("seconds", seconds).map(|()| None),
        Budget::Steps(steps) => steps,
    };
    ensure!(steps > 0, "{} must be at least 1", Setting("steps"));
    let Some(stages) = stages else { return Ok(Some(even_stages(steps))) };
    let sum = stages.iter().try_fold(0_u64, |sum, &steps| sum.checked_add(steps));
    ensure!(sum == Some(steps), "{} must add up to {}", Setting("stages"), Setting("steps"));
    Ok(Some(stages.to_vec()))
}

fn even_stages(steps: u64) -> Vec<u64> {
    let count = steps.min(STAGES as u64);
    (0..count).map(|stage| steps / count + u64::from(stage < steps % count)).collect()
}

/// The fewest settings that give these stages, or with none, this budget.
fn budget_settings(budget: Budget, stages: Option<&[u64]>) -> Vec<(&'static str, String)> {
    if let (Budget::Seconds(seconds), None) = (budget, stages) {
        return vec![("seconds", seconds.to_string())];
    }
    let stages = stages.unwrap_or_default();
    let steps: u64 = stages.iter().sum();
    let uneven = (stages != even_stages(steps)).then(|| ("stages", comma_separated(stages)));
    [("steps", steps.to_string())].into_iter().chain(uneven).collect()
}

impl History {
    /// The steps and the samples of the stage under way.
    fn this_stage(&self) -> (u64, u64) {
        let (steps, samples) = self.curve.last().map_or((0, 0), |point| (point.steps, point.samples));
        (self.steps - steps, self.samples - samples)
    }
}

struct Run<'a, L: Learner> {
    options: &'a RunOptions,
    control: &'a Control<'a>,
    /// The command that starts this run, less its budget and its files.
    command: Command,
    budget: Budget,
    learner: &'a L,
    /// The steps in each stage, unless the clock decides.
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
    fn train(&mut self, on_stage: OnStage) -> Result<Ending> {
        let stages = self.plan.as_ref().map_or(STAGES, Vec::len);
        let mut next_save = self.history.seconds + SAVE_EVERY / 5.0;
        let mut next_report = Instant::now();
        while self.history.stages.len() < stages {
            let stage = self.history.stages.len();
            let share = self.share_of_stage();
            if share >= 1.0 && self.history.this_stage().0 == 0 {
                self.history.stages.push(0);
                continue;
            }
            if self.control.is_stopped() {
                self.save()?;
                return Ok(Ending::Interrupted);
            }
            let outcome =
                if share < 1.0 { self.step((stage as f64 + 0.5) / stages as f64) } else { self.grade() };
            match outcome {
                Ok(()) => {}
                // A step on a cluster that is stopped leaves the state as it was.
                Err(Error::Io { .. }) if self.control.is_stopped() => continue,
                Err(Error::Invalid(cause)) => return Ok(Ending::Diverged(cause)),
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
        let Some(path) = self.options.checkpoint.as_ref().filter(|_| !self.is_saved) else { return Ok(()) };
        // A state whose weights make no model must not replace a good one.
        if self.learner.file(&self.learner.weights(&self.state), "").is_ok() {
            let run = Saved { history: &self.history, best: self.best.as_ref(), state: &self.state };
            checkpoint::save(path, L::FORMAT, &self.settings, &run)?;
            self.is_saved = true;
        }
        Ok(())
    }

    /// Writes the model that is kept and the curve, where they are wanted, and returns the model's file.
    fn write_outputs(&self, command: &str) -> Result<Option<Vec<u8>>> {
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
