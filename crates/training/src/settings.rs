//! The settings that every training method has, in both games.

use std::path::PathBuf;

use quadrop_base::Seed;
use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::settings;
use quadrop_run::settings::{BudgetSettings, MachineSettings};
use quadrop_run::{Budget, Control};

use crate::RunOptions;

settings! {
    /// The budget and the files of a training run.
    ///
    /// ```
    /// use quadrop::settings::{Keywords, TrainingSettings};
    ///
    /// let keywords = Keywords::default().with("out", "mine.txt").with("steps", "2k");
    /// assert_eq!(TrainingSettings::from_keywords(keywords)?.budget.steps, Some(2000));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct TrainingSettings {
        /// Where to write the best model. It must be given.
        out: Option<PathBuf>,
        /// The seconds or the steps.
        budget: BudgetSettings,
        /// The steps of each stage, as the command that repeats a timed run gives them.
        stages: Option<Vec<u64>>,
        /// Where to write the learning curve, as both CSV and SVG.
        curve: Option<PathBuf>,
        /// Where to save the run, and to resume it from.
        checkpoint: Option<PathBuf>,
        /// The threads and the back end.
        machine: MachineSettings,
    }
}

impl TrainingSettings {
    pub fn options(&self, seed: Option<Seed>, control: &Control) -> Result<RunOptions> {
        ensure!(self.out.is_some(), "training needs {}, a file for the model", Setting("out"));
        let is_given = self.budget.given()?.is_some();
        let budget = Some(self.budget.or(Budget::Steps(0))?).filter(|_| is_given);
        let [stages, steps] = ["stages", "steps"].map(Setting);
        match (&self.stages, budget) {
            (Some(_), Some(Budget::Seconds(_))) => {
                control.warn(format_args!("the clock decides a timed run's stages; {stages} is for {steps}"))
            }
            (given, _) => {
                ensure!(given.is_none() || is_given, "{stages} needs {steps}");
            }
        }
        Ok(RunOptions {
            budget,
            stages: self.stages.clone(),
            seed: seed.unwrap_or_default(),
            backend: self.machine.backend.unwrap_or_default(),
            out: self.out.clone(),
            curve: self.curve.clone(),
            checkpoint: self.checkpoint.clone(),
        })
    }
}

/// Gives a public `run` to settings that have `train`.
#[macro_export]
macro_rules! runs {
    ($model:ty: $($settings:ty),*) => {$(
        impl $settings {
            /// Trains, and writes the model.
            pub fn run(&self, control: &::quadrop_run::Control) -> ::quadrop_base::error::Result<$crate::Report<$model>> {
                self.train(control, &mut |_| ())
            }
        }
    )*};
}
pub use crate::runs;
