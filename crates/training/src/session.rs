//! The run loop that every method shares: the budget, grading, checkpoints, the curve and the best model.
//!
//! A run has a fixed number of stages. Schedules move on only between stages, so the steps that each
//! stage took are all that it takes to repeat a run that went by the clock.

use std::time::Instant;

use quadrop_base::error::{Result, Setting, check_positive, ensure, invalid};
use quadrop_base::files;
use quadrop_run::{Budget, Control};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoint::{self, Format, Identity};
use super::curve::Measures;
use super::cutoff::Cutoff;
use super::stages::{Ending, History, Run, Saved};
use super::{Command, Grade, Report, RunOptions, Stage, comma_separated};

pub(crate) const STAGES: usize = 20;

/// A training method. All that changes during a run is in its `State`.
pub trait Learner {
    type State: Serialize + DeserializeOwned;
    type Weights: Serialize + DeserializeOwned;
    const FORMAT: Format;
    const MEASURES: Measures;
    /// The setting that sets how far a step moves the weights.
    const STEP_SETTING: &'static str = "rate";

    /// Whatever decides the run, less its budget.
    fn identity(&self) -> Identity;

    /// The flags that its slow work watches.
    fn cutoff(&self) -> Cutoff {
        Cutoff::default()
    }

    fn start(&self) -> Self::State;

    /// Does step number `step`. `progress` rises from 0 to 1 over the run.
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
pub struct StepResult {
    pub samples: u64,
    /// The method's own measure of the step.
    pub training: f64,
}

/// Is told of each stage as it is graded.
pub type OnStage<'a> = &'a mut (dyn FnMut(&Stage) + Send);

/// All of a run but its method. `M` is the game's model.
pub struct Session<'a, M> {
    pub options: &'a RunOptions,
    pub control: &'a Control<'a>,
    pub on_stage: OnStage<'a>,
    /// Reads what [`Learner::file`] writes.
    pub read: fn(&[u8]) -> Result<M>,
}

impl<M> Session<'_, M> {
    /// Trains. `command` starts this run, less its budget and its files.
    pub fn run(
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
        let _locks = files::claim(options.outputs())?;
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

        let ending = run.train_on_time(on_stage)?;
        let finished = ending == Ending::Finished;
        let is_repeatable = finished && run.history.steps > 0;
        let spent = if is_repeatable { budget_settings(budget, Some(&run.history.stages)) } else { planned };
        let command =
            spent.iter().fold(run.command.clone(), |command, (name, value)| command.with(name, value));
        let file = run.write_outputs(&command.to_string())?;
        if let Ending::Diverged(message) = ending {
            let kept = match options.out.is_some() && file.is_some() {
                true => "the last good model and checkpoint are kept",
                false => "no model was written",
            };
            let step = Setting(L::STEP_SETTING);
            return Err(invalid!("{message}; {kept}. Try a lower {step}"));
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
