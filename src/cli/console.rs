//! Standard output, standard error, progress and signals.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quadrop_base::error::{Message, Result, io_error};
use quadrop_base::files;
use quadrop_base::keywords::Keywords;
use quadrop_base::text::printable;
use quadrop_run::{Control, Progress, Stop};
use signal_hook::consts::SIGINT;

use super::Status;
use super::signals::stopping_signals;

/// The steps of the progress bar.
const TICKS: f64 = 10_000.0;
/// Where there is no bar, lines of progress start after this long. The gaps then double, up to the longest.
const FIRST_LINE: Duration = Duration::from_secs(3);
const LONGEST_GAP: Duration = Duration::from_secs(60);
/// The time between looks for a signal.
const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Console {
    stop: Stop,
    /// On standard error, from a job's first report. It is shown only on a terminal.
    bar: Arc<OnceLock<ProgressBar>>,
    /// How long the job had run at the last line of progress.
    last_line: Mutex<Duration>,
    /// Whether a signal has been answered.
    answered: Arc<OnceLock<()>>,
    /// Set once a thread is listening for signals.
    listener: OnceLock<()>,
}

impl Console {
    /// Shows a job's progress and warnings, and stops it at a signal.
    pub(super) fn control(&self) -> Control<'_> {
        self.listener.get_or_init(|| {
            let (stop, bar, answered) = (self.stop.clone(), self.bar.clone(), self.answered.clone());
            // A signal's handler cannot print, and the job may be deep in a move.
            _ = thread::Builder::new().spawn(move || {
                while !stop.is_requested() && Arc::strong_count(&answered) > 1 {
                    thread::sleep(LOOK_EVERY);
                }
                answer(&stop, &answered, &bar);
            });
        });
        self.warnings().stop(self.catch_signals()).on_progress(|progress| self.show(progress))
    }

    /// Shows a job's warnings, and leaves signals to end the process.
    pub(super) fn warnings(&self) -> Control<'_> {
        Control::new().on_warning(|warning| self.aside(|| note(format_args!("warning: {}", spell(&warning)))))
    }

    fn show(&self, progress: Progress) {
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed} {wide_msg}");
            let bar = ProgressBar::new(TICKS as u64).with_finish(ProgressFinish::AndClear);
            bar.with_style(style.expect("the template is well formed"))
        });
        bar.set_position((progress.share * TICKS) as u64);
        if !bar.is_hidden() {
            bar.set_message(progress.status.to_string());
        } else if let Ok(mut last) = self.last_line.try_lock()
            && bar.elapsed() >= *last + (*last).clamp(FIRST_LINE, LONGEST_GAP)
        {
            *last = bar.elapsed();
            let (seconds, percent) = (last.as_secs_f64(), (100.0 * progress.share).floor());
            let line = format!("{seconds:>7.1} s  {percent:>3}%  {}", progress.status);
            note(printable(line.trim_end()));
        }
    }

    /// Removes the bar for good.
    pub(super) fn end_progress(&self) {
        if self.listener.get().is_some() {
            answer(&self.stop, &self.answered, &self.bar);
        }
        self.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }

    /// Runs something that prints, with the bar out of its way.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match self.bar.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// From now on, Ctrl-C, SIGTERM and SIGHUP set the flag that this returns. A second Ctrl-C ends the process.
    pub(super) fn catch_signals(&self) -> Stop {
        // Without a handler the signal ends the process, and atomic writes make that safe.
        _ = signal_hook::flag::register_conditional_shutdown(
            SIGINT,
            Status::Interrupted as i32,
            self.stop.0.clone(),
        );
        for signal in stopping_signals() {
            _ = signal_hook::flag::register(signal, self.stop.0.clone());
        }
        self.stop.clone()
    }

    /// The status of a command that has reported what it had.
    pub(super) fn status(&self) -> Status {
        if self.stop.is_requested() { Status::Interrupted } else { Status::Done }
    }

    fn write(&self, fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        let mut out = std::io::BufWriter::new(std::io::stdout().lock());
        fill(&mut out).and_then(|()| out.flush()).map_err(io_error(Path::new("standard output")))
    }

    /// Prints a line of results, which ends any progress.
    pub(super) fn print(&self, line: impl Display) -> Result<()> {
        self.end_progress();
        self.write(|out| writeln!(out, "{line}"))
    }

    /// Prints a result as a line of JSON, which ends any progress.
    pub(super) fn print_serialized(&self, value: &impl serde::Serialize) -> Result<()> {
        self.end_progress();
        self.print_meanwhile(value)
    }

    /// Prints a line of JSON while a job goes on, without holding the text in memory.
    pub(super) fn print_meanwhile(&self, value: &impl serde::Serialize) -> Result<()> {
        let fill = |out: &mut dyn Write| {
            serde_json::to_writer(&mut *out, value).map_err(Into::into).and_then(|()| writeln!(out))
        };
        self.aside(|| self.write(fill))
    }
}

/// Says once that a signal has been heard, if one has.
fn answer(stop: &Stop, answered: &OnceLock<()>, bar: &OnceLock<ProgressBar>) {
    if stop.is_requested() {
        answered.get_or_init(|| {
            bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
            note("stopping; a second Ctrl-C quits without saving");
        });
    }
}

/// Reads a file, with `-` standing for standard input. Returns the name that errors should use too.
pub(super) fn read_or_stdin(path: &Path, limit_mb: u64) -> Result<(&Path, Vec<u8>)> {
    if path != "-" {
        return Ok((path, files::read(path, limit_mb)?));
    }
    let name = Path::new("standard input");
    Ok((name, files::read_stream(std::io::stdin().lock(), name, limit_mb)?))
}

/// Prints progress or a warning. A closed standard error is no reason to stop.
pub(super) fn note(line: impl Display) {
    _ = writeln!(std::io::stderr().lock(), "{line}");
}

/// A message for the terminal, with flags for its settings. It breaks only before an indented line.
pub(super) fn spell(message: &Message) -> String {
    message.spelled(Keywords::flag).split("\n  ").map(printable).collect::<Vec<_>>().join("\n  ")
}
