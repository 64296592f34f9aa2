//! The settings that most jobs have.

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::settings;
use quadrop_base::options;
use quadrop_simd::Backend;

use crate::{Budget, Control};

options! {
    /// Where a job runs. Neither setting changes a move.
    pub struct MachineSettings {
        /// Threads to use. They never change a move [default: all cores]
        threads: Option<usize>,
        /// auto, scalar, sse4.2, avx2, avx512 or neon. It never changes a move [default: auto]
        backend: Option<Backend>,
    }
}

impl MachineSettings {
    /// `control`, with these threads if any are given.
    pub fn control<'a>(&self, control: &Control<'a>) -> Control<'a> {
        self.threads.into_iter().fold(control.clone(), Control::threads)
    }
}

settings! {
    /// How much work a job does. Give one of the two at most.
    ///
    /// ```
    /// let mut budget = quadrop::settings::BudgetSettings::default();
    /// budget.steps = Some(500);
    /// ```
    pub struct BudgetSettings {
        /// Work for this long.
        seconds: Option<f64>,
        /// Work for this many steps, which repeats exactly.
        steps: Option<u64>,
    }
}

impl BudgetSettings {
    pub fn or(&self, default: Budget) -> Result<Budget> {
        Ok(self.given()?.unwrap_or(default))
    }

    pub fn given(&self) -> Result<Option<Budget>> {
        exclusive(("seconds", self.seconds.is_some()), ("steps", self.steps.is_some()))?;
        Ok(self.steps.map(Budget::Steps).or(self.seconds.map(Budget::Seconds)))
    }
}

/// Refuses two settings that are both given.
pub fn exclusive((one, has_one): (&str, bool), (other, has_other): (&str, bool)) -> Result<()> {
    ensure!(!(has_one && has_other), "{} cannot be used with {}", Setting(one), Setting(other));
    Ok(())
}

impl quadrop_base::keywords::Field for MachineSettings {
    fn take(_: &str, keywords: &mut quadrop_base::keywords::Keywords) -> Result<Self> {
        use quadrop_base::keywords::Options;
        let is_own = |name: &str| Self::flags().iter().any(|flag| flag.name == name);
        let own = keywords.clone().keeping(is_own);
        *keywords = keywords.clone().keeping(|name| !is_own(name));
        Self::from_keywords(own)
    }

    fn put(&self, _: &str, keywords: &mut quadrop_base::keywords::Keywords) {
        *keywords = keywords.clone().and(quadrop_base::keywords::Options::keywords(self));
    }
}
