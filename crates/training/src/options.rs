//! What the trainers of both games are told, and the builder methods that tell them.

use std::path::PathBuf;

use quadrop_base::error::Result;
use quadrop_base::{Seed, files};
use quadrop_run::Budget;
use quadrop_simd::Backend;

use super::curve;

/// A value, and the text that stands for it in the command that repeats a run.
#[derive(Clone, Debug)]
pub struct Named<T> {
    pub value: T,
    pub text: String,
}

/// The budget, the seed and the files of a run.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Each method has its own default.
    pub budget: Option<Budget>,
    /// The steps of each stage, where a budget of steps is not to be split evenly.
    pub stages: Option<Vec<u64>>,
    pub seed: Seed,
    pub backend: Backend,
    pub out: Option<PathBuf>,
    pub curve: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
}

impl RunOptions {
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        let curves = self.curve.iter().flat_map(|path| curve::paths(path));
        curves.chain(self.out.clone()).chain(self.checkpoint.clone()).collect()
    }

    pub fn refuse_to_overwrite(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        files::check_not_inputs(&self.outputs(), inputs)
    }
}

/// Declares a method's public options. Each field before the `;` is optional, and has a builder method.
#[macro_export]
macro_rules! options {
    (
        $(#[$meta:meta])*
        pub struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* $(; $($other:ident: $other_type:ty,)*)? }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default)]
        pub struct $name {
            $(pub(crate) $field: Option<$type>,)*
            $($(pub(crate) $other: $other_type,)*)?
        }

        impl $name {
            /// The method with its defaults.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                $(#[$doc])*
                #[must_use]
                pub fn $field(mut self, $field: $type) -> Self {
                    self.$field = Some($field);
                    self
                }
            )*
        }
    };
}

/// The methods of a trainer that has [`RunOptions`] as its field `options`, and `run_with_stages`.
#[macro_export]
macro_rules! run_builders {
    ($model:ty) => {
        /// Trains for this long. [`Report::command`] then repeats the run exactly.
        #[must_use]
        pub fn seconds(mut self, seconds: f64) -> Self {
            (self.options.budget, self.options.stages) =
                (Some(::quadrop_run::Budget::Seconds(seconds)), None);
            self
        }

        /// Trains for this many steps, which gives the same model every time and on any number of threads.
        #[must_use]
        pub fn steps(mut self, steps: u64) -> Self {
            (self.options.budget, self.options.stages) = (Some(::quadrop_run::Budget::Steps(steps)), None);
            self
        }

        /// Trains in stages of these many steps each, in place of 20 even ones. The model is graded after each.
        #[must_use]
        pub fn stages(self, steps: impl IntoIterator<Item = u64>) -> Self {
            let stages: Vec<u64> = steps.into_iter().collect();
            let mut trainer =
                self.steps(stages.iter().fold(0, |sum, &steps| u64::saturating_add(sum, steps)));
            trainer.options.stages = Some(stages);
            trainer
        }

        /// Fixes every random choice. The default is 0.
        #[must_use]
        pub fn seed(mut self, seed: ::quadrop_base::Seed) -> Self {
            self.options.seed = seed;
            self
        }

        /// The instruction set. It never changes the model.
        #[must_use]
        pub fn backend(mut self, backend: ::quadrop_simd::Backend) -> Self {
            self.options.backend = backend;
            self
        }

        /// Writes the model that is kept to this file, after each stage.
        #[must_use]
        pub fn out(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.options.out = Some(path.into());
            self
        }

        /// Writes the learning curve, as both `path.csv` and `path.svg`.
        #[must_use]
        pub fn curve(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.options.curve = Some(path.into());
            self
        }

        /// Saves the run to this file every few seconds, and resumes from it if it exists.
        #[must_use]
        pub fn checkpoint(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.options.checkpoint = Some(path.into());
            self
        }

        /// Trains to the end of the budget, on every core. A run that diverges is an error.
        pub fn run(&self) -> ::quadrop_base::error::Result<Report<$model>> {
            self.run_with(&::quadrop_run::Control::new())
        }

        /// Trains under a [`Control`](quadrop_run::Control). A run that is stopped saves its checkpoint, and reports
        /// the stages that were over.
        pub fn run_with(
            &self,
            control: &::quadrop_run::Control,
        ) -> ::quadrop_base::error::Result<Report<$model>> {
            self.run_with_stages(control, |_| ())
        }
    };
}
