//! The Tetris Bot Protocol over a pair of streams.

use std::io::{BufRead, Read, Write};
use std::path::Path;

use quadrop_base::error::{Error, Result, invalid, io_error};
use quadrop_engine::search::Bot;
use quadrop_formats::tbp::Request;
use quadrop_game::Rules;
use quadrop_run::Control;
use serde_json::Value;

use super::{Deal, TbpBot};

const LONGEST_LINE: usize = 1 << 20;

/// Plays as a Tetris Bot Protocol bot, until the front end quits or its input ends. A bad line gives a warning, and
/// the bot carries on.
///
/// ```
/// use quadrop::{Bot, Control, Model, Rules, serve_tbp};
///
/// let (input, mut output) = (r#"{"type": "rules"}"#.as_bytes(), Vec::new());
/// serve_tbp(&Bot::new(Model::builtin("dt20")?), Rules::GUIDELINE, input, &mut output, &Control::new())?;
/// assert!(output.ends_with(b"{\"type\":\"ready\"}\n"));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub fn serve_tbp(
    bot: &Bot,
    rules: Rules,
    input: impl BufRead + Send,
    mut output: impl Write + Send,
    control: &Control,
) -> Result<()> {
    rules.require_guideline("the protocol")?;
    let mut bot = TbpBot::new(&Deal::new(rules).played_by(bot)?.setup()?);
    let mut requests = Requests::new(input);
    control.install(|| {
        say(&mut output, TbpBot::info())?;
        while let Some((number, request)) = requests.next(control)? {
            match bot.handle(request) {
                Ok(reply) => reply.map_or(Ok(()), |reply| say(&mut output, reply))?,
                Err(error) => ignore(control, number, error),
            }
        }
        Ok(())
    })
}

pub(crate) fn say(output: &mut impl Write, message: Value) -> Result<()> {
    let written = output.write_all(format!("{message}\n").as_bytes()).and_then(|()| output.flush());
    written.map_err(io_error(Path::new("the protocol's output")))
}

pub(crate) fn ignore(control: &Control, line: u64, error: Error) {
    control.warn(format_args!("line {line} is ignored: {error}"));
}

/// A front end's messages.
pub(crate) struct Requests<R> {
    input: R,
    lines: u64,
}

impl<R: BufRead> Requests<R> {
    pub(crate) fn new(input: R) -> Self {
        Self { input, lines: 0 }
    }

    /// The next request and its line number, until the front end quits or its input ends.
    pub(crate) fn next(&mut self, control: &Control) -> Result<Option<(u64, Request)>> {
        while !control.is_stopped() {
            self.lines += 1;
            let line = read_line(&mut self.input).map_err(io_error(Path::new("the protocol's input")))?;
            let request = match line {
                Some(line) if line.is_empty() => break,
                Some(line) if line.trim_ascii().is_empty() => continue,
                Some(line) => Request::parse(&line),
                None => Err(invalid!("this line is longer than the limit of 1 MB")),
            };
            match request {
                Ok(Request::Quit) => break,
                Ok(request) => return Ok(Some((self.lines, request))),
                Err(error) => ignore(control, self.lines, error),
            }
        }
        Ok(None)
    }
}

/// The next line with its ending, which is empty at the end of the input. One that is too long is skipped.
fn read_line(input: &mut impl BufRead) -> std::io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input.take(LONGEST_LINE as u64).read_until(b'\n', &mut line)? == LONGEST_LINE && !line.ends_with(b"\n")
    {
        return input.skip_until(b'\n').map(|_| None);
    }
    Ok(Some(line))
}
