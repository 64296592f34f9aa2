//! What the trainers of both games are told, and the methods that they share.

use std::path::PathBuf;

use quadrop_base::error::{Result, Setting, check_positive, ensure};
use quadrop_base::keywords::Counts;
use quadrop_base::options;
use quadrop_run::settings::MachineSettings;
use quadrop_run::{Budget, Control};

use super::curve;

options! {
    /// The budget and the files of a training run.
    pub struct RunOptions {
        /// Where to write the best model. It is replaced as training improves it
        out: Option<PathBuf>,
        /// Train for this long, and then give the command that repeats the run
        seconds: Option<f64> = "S" by_hand,
        /// Train for this many steps, which gives the same model every time and on any number of threads
        steps: Option<u64> by_hand,
        /// The steps of each stage, in place of 20 even ones. The model is graded after each
        stages: Option<Counts> by_hand,
        /// Write the learning curve, as both FILE.csv and FILE.svg
        curve: Option<PathBuf>,
        /// Save the run here every few seconds, and resume from it if it exists
        checkpoint: Option<PathBuf>,
        ..machine: MachineSettings,
    }
}

impl RunOptions {
    /// Trains for this long, in place of any other budget.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds: Some(seconds), steps: None, stages: None, ..self }
    }

    /// Trains for this many steps, in place of any other budget.
    #[must_use]
    pub fn steps(self, steps: u64) -> Self {
        Self { seconds: None, steps: Some(steps), stages: None, ..self }
    }

    /// Trains in stages of these many steps each, in place of any other budget.
    #[must_use]
    pub fn stages(self, stages: impl IntoIterator<Item = u64>) -> Self {
        Self { seconds: None, steps: None, stages: Some(stages.into_iter().collect()), ..self }
    }

    /// The files that the run writes.
    #[doc(hidden)]
    pub fn outputs(&self) -> Vec<PathBuf> {
        let curves = self.curve.iter().flat_map(|path| curve::paths(path));
        curves.chain(self.out.clone()).chain(self.checkpoint.clone()).collect()
    }

    pub(crate) fn plan(&self, usual: Budget, control: &Control) -> Result<Plan> {
        let [stages, steps] = ["stages", "steps"].map(Setting);
        let given = Budget::of(self.seconds, self.steps)?;
        let plan = match (given.unwrap_or(usual), &self.stages) {
            (Budget::Seconds(seconds), each) if given.is_some() || each.is_none() => {
                if each.is_some() {
                    control.warn(format_args!(
                        "the clock decides a timed run's stages; {stages} is for {steps}"
                    ));
                }
                return check_positive("seconds", seconds).map(|()| Plan::Seconds(seconds));
            }
            (Budget::Steps(count), None) => even_stages(count),
            (_, each) => each.clone().unwrap_or_default(),
        };
        let sum = plan.iter().try_fold(0_u64, |sum, &steps| sum.checked_add(steps));
        ensure!(sum.is_some() && sum == self.steps.or(sum), "{stages} must add up to {steps}");
        ensure!(sum != Some(0), "{steps} must be at least 1");
        Ok(Plan::Stages(plan))
    }
}

/// The stages of a run that goes by the clock, or whose steps are split evenly.
pub(crate) const STAGES: usize = 20;

/// A budget that has been checked.
pub(crate) enum Plan {
    Seconds(f64),
    /// The steps in each.
    Stages(Vec<u64>),
}

pub(crate) fn even_stages(steps: u64) -> Vec<u64> {
    let count = steps.min(STAGES as u64);
    (0..count).map(|stage| steps / count + u64::from(stage < steps % count)).collect()
}

/// Gives an option its `usual` value if it has none, and refuses one that is not above zero.
pub fn positive_or(name: &str, option: &mut Option<f64>, usual: f64) -> Result<f64> {
    let value = *option.get_or_insert(usual);
    check_positive(name, value).map(|()| value)
}

/// Declares a game's `Method`, whose first variant is the default, and what its `Trainer` shares with the other's.
///
/// The trainer has the fields `method` and `training`, and a function `train`.
#[macro_export]
macro_rules! trainer {
    ($model:ty, $first:ident = $first_name:literal $(, $method:ident = $name:literal)* $(,)?) => {
        impl Default for Method {
            fn default() -> Self {
                $first::new().into()
            }
        }

        $crate::trainer!(@methods $first = $first_name $(, $method = $name)*);
        $crate::trainer!(@forward
            out: impl Into<::std::path::PathBuf>, seconds: f64, steps: u64, stages: impl IntoIterator<Item = u64>,
            curve: impl Into<::std::path::PathBuf>, checkpoint: impl Into<::std::path::PathBuf>
        );

        impl Trainer {
            /// A run of one method.
            pub fn new(method: impl Into<Method>) -> Self {
                Self::default().method(method)
            }

            /// The same run by another method.
            #[must_use]
            pub fn method(self, method: impl Into<Method>) -> Self {
                Self { method: method.into(), ..self }
            }

            /// The instruction set. It never changes the model.
            #[must_use]
            pub fn backend(mut self, backend: ::quadrop_simd::Backend) -> Self {
                self.training.machine.backend = Some(backend);
                self
            }

            /// Trains to the end of the budget, on every core. A run that diverges is an error.
            pub fn run(&self) -> ::quadrop_base::Result<$crate::Report<$model>> {
                self.run_with(&::quadrop_run::Control::new())
            }

            /// Trains under a `Control`. A run that is stopped saves its checkpoint, and reports the stages that
            /// were over.
            pub fn run_with(&self, control: &::quadrop_run::Control) -> ::quadrop_base::Result<$crate::Report<$model>> {
                self.run_with_stages(control, |_| ())
            }

            /// Like [`Self::run_with`], and calls `on_stage` as each stage is graded.
            pub fn run_with_stages(
                &self,
                control: &::quadrop_run::Control,
                mut on_stage: impl FnMut(&$crate::Stage) + Send,
            ) -> ::quadrop_base::Result<$crate::Report<$model>> {
                self.train(control, &mut on_stage)?.whole()
            }
        }
    };
    (@forward $($option:ident: $type:ty),*) => {
        impl Trainer {$(
            #[doc = concat!("Sets [`", stringify!($option), "`](field@quadrop_training::RunOptions::", stringify!($option), ").")]
            #[must_use]
            pub fn $option(self, $option: $type) -> Self {
                Self { training: self.training.$option($option), ..self }
            }
        )*}
    };
    (@methods $($method:ident = $name:literal),*) => {
        /// A way to learn, with its options. [`Trainer::new`] takes the options alone.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Method {
            $(#[doc = concat!("What the command calls `", $name, "`.")] $method($method),)*
        }

        $(
            impl $method {
                /// The method with its defaults.
                pub fn new() -> Self {
                    Self::default()
                }
            }

            impl From<$method> for Method {
                fn from(options: $method) -> Self {
                    Self::$method(options)
                }
            }
        )*

        impl Method {
            /// What the command calls each method.
            pub const NAMES: &[&str] = &[$($name),*];

            /// What the command calls it.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$method(_) => $name,)* }
            }

            fn named(name: &str) -> ::quadrop_base::Result<Self> {
                use ::quadrop_base::error::{invalid, quote};
                match &*name.trim().to_lowercase() {
                    $($name => Ok($method::new().into()),)*
                    _ => Err(invalid!("there is no method called {}; choose {}", quote(name), Self::NAMES.join(", "))),
                }
            }
        }

        impl Trainer {
            /// Every option of a run by the method of this name.
            pub fn flags_of(method: &str) -> ::quadrop_base::Result<Vec<::quadrop_base::keywords::Flag>> {
                use ::quadrop_base::keywords::Options;
                Ok([Self::flags(), match Method::named(method)? { $(Method::$method(_) => $method::flags(),)* }].concat())
            }

            /// A run by the method of this name. The keywords are its options and the trainer's.
            pub fn named(method: &str, keywords: ::quadrop_base::keywords::Keywords) -> ::quadrop_base::Result<Self> {
                use ::quadrop_base::keywords::Options;
                let flags = Self::flags();
                let is_shared = |name: &str| flags.iter().any(|flag| flag.name == name);
                let (own, shared) = (keywords.clone().keeping(|name| !is_shared(name)), keywords.keeping(is_shared));
                let method: Method = match Method::named(method)? { $(Method::$method(_) => $method::from_keywords(own)?.into(),)* };
                Ok(Self::from_keywords(shared)?.method(method))
            }
        }
    };
}
