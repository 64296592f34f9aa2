//! The settings that most jobs have.

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::options;
use quadrop_simd::Backend;

use crate::Control;

options! {
    /// Where a job runs. Neither setting changes a move.
    pub struct MachineSettings {
        /// Threads to use. They never change a move [default: all cores]
        threads: Option<usize>,
        /// auto, scalar, avx2, avx512 or neon. It never changes a move [default: auto]
        backend: Option<Backend>,
    }
}

impl MachineSettings {
    /// `control`, with these threads if any are given.
    pub fn control<'a>(&self, control: &Control<'a>) -> Control<'a> {
        self.threads.into_iter().fold(control.clone(), Control::threads)
    }
}

/// Refuses two settings that are both given.
pub fn exclusive((one, has_one): (&str, bool), (other, has_other): (&str, bool)) -> Result<()> {
    ensure!(!(has_one && has_other), "{} cannot be used with {}", Setting(one), Setting(other));
    Ok(())
}
