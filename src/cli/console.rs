//! Standard output, standard error, progress and signals.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::Status;
use crate::error::{Result, io_error};
use crate::run::{Cluster, Stop};

#[derive(Default)]
pub(super) struct Console {
    stop: Stop,
    /// Present when another program runs the command, and not a shell.
    host: Option<Host>,
}

struct Host {
    input: Vec<u8>,
    output: Mutex<Vec<u8>>,
    cluster: Option<Arc<dyn Cluster>>,
}

impl Console {
    /// A console that leaves the process's signals, standard input and standard output alone.
    #[cfg(feature = "internals")]
    pub(super) fn hosted(stop: Stop, input: Vec<u8>, cluster: Option<Arc<dyn Cluster>>) -> Self {
        Self { stop, host: Some(Host { input, output: Mutex::default(), cluster }) }
    }

    #[cfg(feature = "internals")]
    pub(super) fn into_output(self) -> Vec<u8> {
        self.host.and_then(|host| host.output.into_inner().ok()).unwrap_or_default()
    }

    /// What the host gave in place of standard input.
    pub(super) fn input(&self) -> Option<&[u8]> {
        self.host.as_ref().map(|host| &*host.input)
    }

    /// Where to send work, unless it stays on this machine.
    pub(super) fn cluster(&self) -> Option<&dyn Cluster> {
        self.host.as_ref()?.cluster.as_deref()
    }

    /// From now on, Ctrl-C and SIGTERM set the flag that this returns. A second Ctrl-C ends the process.
    pub(super) fn catch_signals(&self) -> Stop {
        if self.host.is_some() {
            return self.stop.clone();
        }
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

    fn write(&self, fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        let written = match &self.host {
            Some(host) => fill(&mut *host.output.lock().expect("no writer panics")),
            None => {
                let mut out = std::io::BufWriter::new(std::io::stdout().lock());
                fill(&mut out).and_then(|()| out.flush())
            }
        };
        written.map_err(io_error(Path::new("standard output")))
    }

    /// Prints a line of results.
    pub(super) fn print(&self, line: impl Display) -> Result<()> {
        self.write(|out| writeln!(out, "{line}"))
    }

    /// Prints a value as a line of JSON, without holding the text in memory.
    pub(super) fn print_serialized(&self, value: &impl serde::Serialize) -> Result<()> {
        self.write(|out| {
            serde_json::to_writer(&mut *out, value).map_err(Into::into).and_then(|()| writeln!(out))
        })
    }

    /// Prints one JSON object with the fields of all `parts`.
    pub(super) fn print_json(&self, parts: impl IntoIterator<Item = Value>) -> Result<()> {
        let fields = parts.into_iter().flat_map(|part| match part {
            Value::Object(fields) => fields,
            _ => serde_json::Map::new(),
        });
        self.print(Value::Object(fields.collect()))
    }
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
