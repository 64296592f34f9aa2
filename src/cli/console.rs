//! Standard output, standard error, progress and signals.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::Status;
use crate::error::{Result, io_error};
use crate::run::Stop;

#[derive(Debug, Default)]
pub(super) struct Console {
    stop: Stop,
}

impl Console {
    /// From now on, Ctrl-C and SIGTERM set the flag that this returns. A second Ctrl-C ends the process.
    pub(super) fn catch_signals(&self) -> Stop {
        // Without a handler the signal ends the process, and atomic writes make that safe.
        _ = signal_hook::flag::register_conditional_shutdown(
            SIGINT,
            Status::Interrupted as i32,
            self.stop.0.clone(),
        );
        for signal in [SIGINT, SIGTERM] {
            _ = signal_hook::flag::register(signal, self.stop.0.clone());
        }
        self.stop.clone()
    }

    /// The status of a command that has reported what it had.
    pub(super) fn status(&self) -> Status {
        if self.stop.is_requested() { Status::Interrupted } else { Status::Done }
    }
}

/// Prints a line of results.
pub(super) fn print(line: impl Display) -> Result<()> {
    writeln!(std::io::stdout().lock(), "{line}").map_err(io_error(Path::new("standard output")))
}

/// Prints a value as a line of JSON, without holding the text in memory.
pub(super) fn print_serialized(value: &impl serde::Serialize) -> Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let written = serde_json::to_writer(&mut out, value).map_err(Into::into);
    written
        .and_then(|()| writeln!(out))
        .and_then(|()| out.flush())
        .map_err(io_error(Path::new("standard output")))
}

/// Prints one JSON object with the fields of all `parts`.
pub(super) fn print_json(parts: impl IntoIterator<Item = Value>) -> Result<()> {
    let fields = parts.into_iter().flat_map(|part| match part {
        Value::Object(fields) => fields,
        _ => serde_json::Map::new(),
    });
    print(Value::Object(fields.collect()))
}

/// Prints progress or a warning. A closed standard error is no reason to stop.
pub(super) fn note(line: impl Display) {
    _ = writeln!(std::io::stderr().lock(), "{line}");
}

/// A bar on standard error, shown only on a terminal and removed when it is dropped.
pub(super) struct Progress(ProgressBar);

impl Progress {
    const TICKS: f64 = 10_000.0;

    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed} {wide_msg}");
        let bar = ProgressBar::new(Self::TICKS as u64).with_finish(ProgressFinish::AndClear);
        Self(bar.with_style(style.expect("the template is well formed")))
    }

    pub(super) fn set(&self, share: f64) {
        self.0.set_position((share.clamp(0.0, 1.0) * Self::TICKS) as u64);
    }

    pub(super) fn describe(&self, message: impl FnOnce() -> String) {
        if !self.0.is_hidden() {
            self.0.set_message(message());
        }
    }

    /// Runs something that prints, with the bar out of its way.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}
