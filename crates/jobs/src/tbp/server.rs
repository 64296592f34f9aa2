//! The Tetris Bot Protocol over a pair of streams.

use std::io::{BufRead, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};

use quadrop_base::error::{Error, Result, invalid, io_error};
use quadrop_engine::AnyPlayer;
use quadrop_formats::tbp::Request;
use quadrop_game::Rules;
use quadrop_run::Control;
use serde_json::Value;

use super::TbpBot;

const LONGEST_LINE: usize = 1 << 20;
/// The requests that are read ahead.
const BACKLOG: usize = 64;

/// Plays as a Tetris Bot Protocol bot, until the front end quits or its input ends. A bad line gives a warning, and
/// the bot carries on.
///
/// A player that can, such as the attacker, thinks whenever it waits. It answers `suggest` once it has spent its
/// budget on the position, and within 300 ms.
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
    player: &dyn AnyPlayer,
    rules: Rules,
    input: impl BufRead,
    mut output: impl Write + Send,
    control: &Control,
) -> Result<()> {
    let bot = TbpBot::new(player.boxed(), rules)?;
    control.install(|| say(&mut output, TbpBot::info()))?;
    let (unread, (sender, receiver)) = (&AtomicUsize::new(0), sync_channel(BACKLOG));
    // This thread reads, and another thinks until a message interrupts it.
    std::thread::scope(|scope| {
        let thinking =
            scope.spawn(move || control.install(|| answer(bot, receiver, unread, &mut output, control)));
        // Owned here, so that a panic ends the other thread too.
        let sender = sender;
        let read = read_requests(input, control, |request| {
            unread.fetch_add(1, Ordering::Relaxed);
            sender.send(request).is_ok()
        });
        // The end of the input interrupts too.
        unread.fetch_add(1, Ordering::Relaxed);
        drop(sender);
        thinking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(read)
    })
}

fn answer(
    mut bot: TbpBot,
    requests: Receiver<(u64, Request)>,
    unread: &AtomicUsize,
    output: &mut dyn Write,
    control: &Control,
) -> Result<()> {
    let is_interrupted = || unread.load(Ordering::Relaxed) > 0 || control.is_stopped();
    for (line, request) in requests {
        unread.fetch_sub(1, Ordering::Relaxed);
        match bot.handle(request) {
            Ok(Some(reply)) => say(output, reply)?,
            Err(error) => ignore(control, line, error),
            Ok(None) if is_interrupted() => {}
            Ok(None) => bot.ponder(&is_interrupted),
        }
    }
    Ok(())
}

fn say(output: &mut dyn Write, message: Value) -> Result<()> {
    let written = output.write_all(format!("{message}\n").as_bytes()).and_then(|()| output.flush());
    written.map_err(io_error(Path::new("the protocol's output")))
}

fn ignore(control: &Control, line: u64, error: Error) {
    control.warn(format_args!("line {line} is ignored: {error}"));
}

/// Hands over each request with its line number, until the front end quits, its input ends, or `send` fails.
fn read_requests(
    mut input: impl BufRead,
    control: &Control,
    send: impl Fn((u64, Request)) -> bool,
) -> Result<()> {
    for number in (1..).take_while(|_| !control.is_stopped()) {
        let request = match read_line(&mut input).map_err(io_error(Path::new("the protocol's input")))? {
            Some(line) if line.is_empty() => break,
            Some(line) if line.trim_ascii().is_empty() => continue,
            Some(line) => Request::parse(&line),
            None => Err(invalid!("this line is longer than the limit of 1 MB")),
        };
        match request {
            Ok(Request::Quit) => break,
            Ok(request) => {
                if !send((number, request)) {
                    break;
                }
            }
            Err(error) => ignore(control, number, error),
        }
    }
    Ok(())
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
