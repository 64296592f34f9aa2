//! How a method meets the run loop, which has the budget, grading, checkpoints, the curve and the best model.
//!
//! A run has a fixed number of stages. Schedules move on only between stages, so the steps that each
//! stage took are all that it takes to repeat a run that went by the clock.

use quadrop_base::error::{Result, Setting, invalid};
use quadrop_base::files;
use quadrop_base::keywords::Options;
use quadrop_run::{Budget, Control, Stop};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoint::Format;
use super::options::{Plan, even_stages};
use super::stages::{Ending, Run};
use super::trainee::{self, Open};
use super::{Grade, Measures, Recipe, Report, RunOptions, Stage, Trained, comma_separated};

/// Put in front of the cause, with `Place::at`, when a step has blown the weights up.
pub const DIVERGED: &str = "training diverged and stopped";

/// A training method. All that changes during a run is in its `State`.
pub trait Learner {
    type State: Serialize + DeserializeOwned;
    type Weights: Serialize + DeserializeOwned;
    const FORMAT: Format;
    const MEASURES: Measures;
    /// The setting that sets how far a step moves the weights.
    const STEP_SETTING: &'static str = "rate";

    fn start(&self) -> Self::State;

    /// Does step number `step`. `progress` rises from 0 to 1 over the run. Slow work obeys `stop` by
    /// [`check_stop`], before it has changed the state.
    fn step(&self, state: &mut Self::State, step: u64, progress: f64, stop: &Stop) -> Result<StepResult>;

    /// The weights of the model as it stands.
    fn weights(&self, state: &Self::State) -> Self::Weights;

    /// Grades some weights, with a small part of the effort that `samples` took. It obeys `stop` with the grade
    /// that it has so far, and no interval.
    fn grade(&self, weights: &Self::Weights, samples: u64, stop: &Stop) -> Result<Grade>;

    /// Whether training should raise the grade. If not, a worse grade is no reason to keep an earlier model.
    fn aims_at_its_grade(&self) -> bool {
        true
    }

    /// The model file for some weights.
    fn file(&self, weights: &Self::Weights, command: &str) -> Result<Vec<u8>>;
}

/// The error of a step that is given up, if it is time for that.
pub fn check_stop(stop: &Stop) -> Result<()> {
    if stop.is_requested() { Err(Stop::interruption()) } else { Ok(()) }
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
    /// Trains. The `recipe` lacks the budget and the files.
    pub fn run(self, learner: &(impl Learner + Sync), recipe: Recipe, usual: Budget) -> Result<Trained<M>> {
        let open: Open = &|checkpoint, identity| trainee::open(learner, checkpoint, identity);
        self.options.machine.control(self.control).install(move || self.run_here(open, recipe, usual))
    }

    fn run_here(self, open: Open, recipe: Recipe, usual: Budget) -> Result<Trained<M>> {
        let Self { options, control, on_stage, read } = self;
        let plan = options.plan(usual, control)?;
        let _locks = files::claim(options.outputs())?;
        let planned = with_budget(recipe.clone(), &plan);
        let mut run = Run::open(options, control, open, plan, &planned.identity)?;
        let ending = run.train_on_time(on_stage, &format!("{} (unfinished)", recipe.command))?;

        let finished = matches!(ending, Ending::Finished);
        let spent = match finished && run.history.steps > 0 {
            true => with_budget(recipe, &Plan::Stages(run.history.stages.clone())),
            false => planned.clone(),
        };
        let file = run.trainee.model_file(&spent.command)?;
        let (model, curve) = (run.write_model(file.as_deref()), run.write_curve());
        let out = options.out.clone().filter(|_| file.is_some() && model.is_ok());
        if let Ending::Diverged(message) = ending {
            run.drop_empty_checkpoint();
            let kept = if out.is_some() {
                "the last good model and checkpoint are kept"
            } else {
                "no model was written"
            };
            return Err(invalid!("{message}; {kept}. Try a lower {}", Setting(run.trainee.terms().1)));
        }
        let error = model.and(curve).and(run.save()).err();
        let stage = |point| Stage::new(point, run.measures);
        let report = Report {
            finished,
            curve: run.history.curve.iter().copied().map(stage).collect(),
            best: run.trainee.best().map(stage),
            out,
            command: spent.typed(&options.keywords().keeping(|name| name == "out")).command,
            measures: run.measures,
            file,
            read,
        };
        Ok(Trained { done: report, error })
    }
}

/// Adds the fewest settings that give this plan.
fn with_budget(recipe: Recipe, plan: &Plan) -> Recipe {
    match plan {
        Plan::Seconds(seconds) => recipe.with("seconds", seconds),
        Plan::Stages(stages) => {
            let steps = stages.iter().sum();
            recipe
                .with("steps", steps)
                .with_some("stages", (*stages != even_stages(steps)).then(|| comma_separated(stages)))
        }
    }
}
