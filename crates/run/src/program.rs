//! A user's program, which is spoken to a line at a time and never left running.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use quadrop_base::error::{Error, Result, invalid, quote};
use quadrop_base::text;

use super::Stop;

/// The longest line that a program may write.
const MAX_LINE: usize = 4 << 20;
/// How many lines may wait in each direction.
const BACKLOG: usize = 64;
/// How much of its standard error is kept, in bytes, and shown, in lines.
const KEPT_ERRORS: usize = 4096;
const SHOWN_ERRORS: usize = 10;
/// How often a wait looks for a stop, and how long a program has to leave by itself.
const MOMENT: Duration = Duration::from_millis(100);

/// A running program. Dropping it ends the program, and all that it started.
///
/// Threads do the reading and writing, so a program that stops doing either cannot block its caller.
pub struct Program {
    child: Box<dyn ChildWrapper>,
    /// When the clock was last read, and what it said.
    clock: (Instant, Duration),
    input: Option<SyncSender<String>>,
    output: Receiver<Vec<u8>>,
    errors: Arc<Mutex<VecDeque<u8>>>,
    error_reader: JoinHandle<()>,
}

impl Program {
    /// Splits `command` into words as a shell would, and starts it without one.
    pub fn start(command: &str) -> Result<Self> {
        let words = split(command).ok_or_else(|| invalid!("{} has an open quote", quote(command)))?;
        let (name, arguments) = words.split_first().ok_or_else(|| invalid!("the command is empty"))?;
        Self::spawn(Command::new(name).args(arguments))
    }

    pub fn spawn(command: &mut Command) -> Result<Self> {
        // In a group of its own, it can be ended with its children, and Ctrl-C reaches us alone.
        let name = text::printable(&command.get_program().to_string_lossy());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(std::mem::replace(command, Command::new("")));
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut child = command.spawn().map_err(|cause| invalid!("could not start `{name}`: {cause}"))?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        else {
            unreachable!("all three were piped");
        };

        let (input, unsent) = mpsc::sync_channel::<String>(BACKLOG);
        thread::spawn(move || unsent.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (lines, output) = mpsc::sync_channel(BACKLOG);
        thread::spawn(move || pass_lines(stdout, &lines));
        let errors = Arc::default();
        let kept = Arc::clone(&errors);
        let error_reader = thread::spawn(move || keep_tail(stderr, &kept));
        Ok(Self {
            child,
            clock: (Instant::now(), Duration::ZERO),
            input: Some(input),
            output,
            errors,
            error_reader,
        })
    }

    /// Queues one line. If the program has gone or reads no more, the next [`Self::receive`] says so.
    pub fn send(&mut self, line: impl std::fmt::Display) {
        let is_sent = self.input.as_ref().is_some_and(|input| input.try_send(format!("{line}\n")).is_ok());
        // With a line missing, whatever follows would be misread.
        self.input.take_if(|_| !is_sent);
    }

    /// The next line that is not blank, or `None` once a stop is requested. An error says what the program did, as
    /// in "it gave no answer in 5 s", and the program has then been ended.
    pub fn receive(&mut self, patience: Duration, stop: &Stop) -> Result<Option<String>> {
        let start = self.clock();
        while !stop.is_requested() {
            let Some(left) = patience.checked_sub(self.clock() - start) else {
                return Err(self.blame(format_args!("it gave no answer in {} s", patience.as_secs_f64())));
            };
            match self.output.recv_timeout(left.min(MOMENT)) {
                Ok(line) if line.len() > MAX_LINE => {
                    return Err(self.blame(format_args!("it wrote a line of over {} MB", MAX_LINE >> 20)));
                }
                Ok(line) => match text::decode(&line) {
                    Ok(line) if line.trim().is_empty() => {}
                    Ok(line) => return Ok(Some(line.trim().to_owned())),
                    Err(_) => return Err(self.blame("it wrote bytes that are not text")),
                },
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    wait_briefly(|| self.has_left());
                    return Err(match self.child.try_wait() {
                        Ok(Some(status)) => self.blame(format_args!("it ended without an answer ({status})")),
                        _ => self.blame("it closed its output without an answer"),
                    });
                }
            }
        }
        Ok(None)
    }

    /// A clock for waits. It stands still while this process is suspended, as by Ctrl-Z, which shows as a gap between
    /// two readings that no wait is long enough to explain.
    pub fn clock(&mut self) -> Duration {
        let (last, total) = self.clock;
        self.clock = (Instant::now(), total + last.elapsed().min(2 * MOMENT));
        self.clock.1
    }

    /// Ends the program, and makes an error of `cause` and its last lines of standard error.
    pub fn blame(&mut self, cause: impl std::fmt::Display) -> Error {
        self.end();
        wait_briefly(|| self.error_reader.is_finished());
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let errors = String::from_utf8_lossy(errors.make_contiguous());
        let lines: Vec<_> = errors.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(SHOWN_ERRORS)..];
        let shown: String = last.iter().map(|line| format!("\n  {}", text::printable(line))).collect();
        let heading = if last.is_empty() { "" } else { "; its last lines of standard error:" };
        // The program's words must not pass for the name of a setting.
        Error::Invalid(format!("{cause}{heading}{shown}"))
    }

    fn has_left(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn end(&mut self) {
        _ = self.child.start_kill();
        _ = self.child.wait();
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // The end of its input asks it to leave.
        self.input = None;
        wait_briefly(|| self.has_left());
        self.end();
    }
}

/// The words of a command, by this system's own rules. On Windows a backslash is part of a path.
fn split(command: &str) -> Option<Vec<String>> {
    #[cfg(windows)]
    return Some(winsplit::split(command));
    #[cfg(not(windows))]
    shlex::split(command)
}

fn wait_briefly(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < MOMENT {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Passes on each line, cutting one that is too long just past the limit.
fn pass_lines(from: impl Read, to: &SyncSender<Vec<u8>>) {
    let mut from = BufReader::new(from);
    loop {
        let mut line = Vec::new();
        let read = (&mut from).take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) || to.send(line).is_err() {
            return;
        }
    }
}

fn keep_tail(mut from: impl Read, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; KEPT_ERRORS];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&buffer[..count]);
        let excess = kept.len().saturating_sub(KEPT_ERRORS);
        kept.drain(..excess);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn answer(command: &str, patience: f64) -> Result<Option<String>> {
        let mut program = Program::start(command)?;
        program.send("hello");
        program.receive(Duration::from_secs_f64(patience), &Stop::default())
    }

    #[test]
    fn a_command_is_split_into_words_and_never_given_to_a_shell() {
        assert_eq!(answer("cat", 60.0).unwrap().unwrap(), "hello");
        assert_eq!(answer("echo 'a  b' $HOME; ls", 60.0).unwrap().unwrap(), "a  b $HOME; ls");
    }

    #[test]
    fn each_way_to_fail_is_named() {
        for (command, patience, cause) in [
            ("", 60.0, "the command is empty"),
            ("echo 'a", 60.0, "open quote"),
            ("./no-such-program", 60.0, "could not start `./no-such-program`"),
            ("sleep 100", 0.05, "no answer in 0.05 s"),
            ("cat /dev/zero", 60.0, "a line of over 4 MB"),
            ("yes ''", 0.05, "no answer"),
            ("true", 60.0, "without an answer"),
        ] {
            let error = answer(command, patience).unwrap_err().to_string();
            assert!(error.contains(cause), "{command}: {error}");
        }
    }
}
