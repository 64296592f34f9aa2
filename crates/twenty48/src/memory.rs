//! Asks for memory ahead of need, since an allocation that fails ends the process.

use std::fmt::Display;

use quadrop_base::error::{Error, Result, invalid};
use quadrop_base::text::grouped;
use quadrop_simd::try_zeroed_pages;

/// For everything that is too small to count.
const SLACK: usize = 32 << 20;

/// The memory that some work takes at its peak.
pub(crate) struct Need<What, Remedy> {
    pub bytes: usize,
    pub what: What,
    pub remedy: Remedy,
}

impl<What: Display, Remedy: Display> Need<What, Remedy> {
    /// Refuses the work unless the system would give it all but the bytes that it has `taken` already.
    pub(crate) fn check(&self, taken: usize) -> Result<()> {
        try_zeroed_pages(self.bytes - taken + SLACK).map(drop).ok_or_else(|| self.refusal())
    }

    pub(crate) fn refusal(&self) -> Error {
        let Self { bytes, what, remedy } = self;
        let megabytes = grouped(((bytes + SLACK) >> 20) as u64);
        invalid!("{what} needs {megabytes} MB of memory, and the system gives it less; {remedy}")
    }
}
