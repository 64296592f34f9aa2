//! A front end's side of the Tetris Bot Protocol.

use std::thread;
use std::time::{Duration, Instant};

use quadrop_base::error::{Place, Result, quote};
use quadrop_base::text;
use quadrop_formats::tbp::{Reply, Situation, Suggestion};
use quadrop_game::{Placement, Pose, State, fill_hold};
use quadrop_run::{Program, Stop};
use serde_json::json;

/// A bot that thinks in the background has no moves at first. It is asked again this often, for this long.
const ASK_EVERY: Duration = Duration::from_millis(10);
const ASK_FOR: Duration = Duration::from_secs(1);

/// Which bot to run, and how long to wait for it.
#[derive(Clone, Debug)]
pub struct TbpOptions {
    pub command: String,
    /// The time between telling it a position and asking for its moves.
    pub think: Duration,
    /// The time that it has for any answer.
    pub patience: Duration,
    /// Ends any wait, with [`Stop::interruption`].
    pub stop: Stop,
}

impl TbpOptions {
    fn place(&self) -> String {
        format!("the bot {}", quote(&self.command))
    }
}

/// A running bot. After an error it is of no more use. Dropping it ends the process.
pub struct TbpClient {
    options: TbpOptions,
    program: Program,
    has_rules: bool,
    /// The game as the bot has it, while it is calculating.
    told: Option<Situation>,
}

impl TbpClient {
    /// Starts the bot, and waits for its `info`.
    pub(crate) fn start(options: &TbpOptions) -> Result<Self> {
        let program = Program::start(&options.command).at(options.place())?;
        let mut client = Self { options: options.clone(), program, has_rules: false, told: None };
        client.expect("info", |reply| matches!(reply, Reply::Info).then_some(()))?;
        Ok(client)
    }

    /// Brings the bot to a position. If that follows from the last [`Self::play`], it is sent only the new pieces,
    /// and keeps its search. Any other position restarts it.
    pub(crate) fn tell(&mut self, now: Situation) -> Result<()> {
        if !self.has_rules {
            self.program.send(now.rules_message());
            self.expect("ready", |reply| matches!(reply, Reply::Ready).then_some(()))?;
            self.has_rules = true;
        }
        let new_pieces = self.told.as_ref().and_then(|told| {
            let new = now.queue.strip_prefix(&told.queue[..])?;
            let bag = new.iter().fold(told.bag, |bag, &piece| bag.without(piece));
            ((told.board, told.held, bag) == (now.board, now.held, now.bag)).then_some(new)
        });
        match new_pieces {
            Some(new) => {
                new.iter().for_each(|piece| self.program.send(json!({"type": "new_piece", "piece": piece})))
            }
            None => {
                self.rest();
                self.program.send(now.start_message());
            }
        }
        self.told = Some(now);
        Ok(())
    }

    /// Lets the bot think about what it was told, and returns its moves, best first. They may be illegal, or none.
    fn suggest(&mut self) -> Result<Vec<Suggestion>> {
        self.wait(self.options.think)?;
        let start = self.program.clock();
        loop {
            self.program.send(json!({"type": "suggest"}));
            let moves = self.expect("suggestion", |reply| match reply {
                Reply::Suggestion { moves } => Some(moves),
                _ => None,
            })?;
            if !moves.is_empty() || self.program.clock() - start >= ASK_FOR.min(self.options.patience) {
                return Ok(moves);
            }
            self.wait(ASK_EVERY)?;
        }
    }

    /// Asks for the bot's moves, makes the first that `is_legal`, and returns it. If there is none, the bot rests.
    pub(crate) fn play(&mut self, mut is_legal: impl FnMut(Placement) -> bool) -> Result<Option<Placement>> {
        let chosen = self.suggest()?.into_iter().find_map(|suggestion| {
            let placement =
                Pose::from(suggestion.location).placement().filter(|placement| placement.y() < 32)?;
            is_legal(placement).then_some((suggestion, placement))
        });
        let (Some((suggestion, placement)), Some(told)) = (chosen, &mut self.told) else {
            self.rest();
            return Ok(None);
        };
        self.program.send(json!({"type": "play", "move": suggestion}));
        if placement.piece() != told.queue[0] {
            fill_hold(&mut told.queue, &mut told.held);
        }
        let mut state = State { board: told.board, held: told.held };
        state.apply(told.queue.remove(0), placement);
        (told.board, told.held) = (state.board, state.held);
        Ok(Some(placement))
    }

    /// Stops the bot calculating, which can take a core and ever more memory.
    pub(crate) fn rest(&mut self) {
        if self.told.take().is_some() {
            self.program.send(json!({"type": "stop"}));
        }
    }

    fn wait(&self, time: Duration) -> Result<()> {
        let start = Instant::now();
        while let Some(left) = time.checked_sub(start.elapsed()).filter(|left| !left.is_zero()) {
            if self.options.stop.is_requested() {
                return Err(Stop::interruption());
            }
            thread::sleep(left.min(ASK_EVERY));
        }
        Ok(())
    }

    /// The next message of a known type, which must be the `wanted` one.
    fn expect<T>(&mut self, wanted: &str, accept: impl Fn(Reply) -> Option<T>) -> Result<T> {
        let (start, TbpOptions { patience, stop, .. }) = (self.program.clock(), &self.options);
        let place = || format!("{}, when its `{wanted}` was due", self.options.place());
        let cause = loop {
            let received = self.program.receive(*patience, stop).or_else(|error| Err(error).at(place()));
            let line = received?.ok_or_else(Stop::interruption)?;
            match serde_json::from_str(&line) {
                Ok(Reply::Unknown) if self.program.clock() - start < *patience => {}
                Ok(Reply::Unknown) => {
                    break format!("it sent only other messages for {} s", patience.as_secs_f64());
                }
                Ok(Reply::Error { reason }) => break format!("it refused to play: {}", quote(&reason)),
                Ok(reply) => match accept(reply) {
                    Some(answer) => return Ok(answer),
                    None => break format!("it sent {} instead", quote(&line)),
                },
                Err(error) => {
                    let (line, cause) = (quote(&line), text::json_cause(&error));
                    break format!("it wrote {line}, which is not a message of the protocol: {cause}");
                }
            }
        };
        Err(self.program.blame(cause)).at(place())
    }
}

impl Drop for TbpClient {
    fn drop(&mut self) {
        self.rest();
        self.program.send(json!({"type": "quit"}));
    }
}
