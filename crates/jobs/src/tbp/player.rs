//! A Tetris Bot Protocol program as a player.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use quadrop_base::error::{Error, Result};
use quadrop_engine::{Description, Player};
use quadrop_formats::tbp::Situation;
use quadrop_game::{MAX_PREVIEW, Placement, Turn};
use quadrop_run::Stop;

use super::{TbpClient, TbpOptions};

/// A program that speaks the Tetris Bot Protocol, as a [`Player`]. Its first legal suggestion is played, and with none
/// it [forfeits](quadrop_game::End::Forfeit). If it crashes, stalls or writes nonsense, that is its [`Player::failure`].
///
/// Each clone starts a process of its own at its first move, and ends it when dropped. Such bots expect
/// [guideline rules](quadrop_game::Rules::GUIDELINE), and the protocol cannot tell them of any others.
///
/// ```
/// use std::time::Duration;
/// use quadrop::{Batch, Rules, TbpPlayer};
///
/// let bot = TbpPlayer::new("./my-bot --depth 2").think(Duration::from_millis(50));
/// match Batch::new(Rules::GUIDELINE).games(10).run(&bot) {
///     Ok(report) => println!("{} lines a game", report.summary.mean_lines),
///     Err(error) => assert!(error.to_string().contains("could not start `./my-bot`")),
/// }
/// ```
pub struct TbpPlayer {
    options: TbpOptions,
    preview: usize,
    client: Option<TbpClient>,
    /// A process that was started as a check, for whichever clone moves first.
    spare: Arc<Mutex<Option<TbpClient>>>,
    failure: Option<Error>,
}

impl TbpPlayer {
    /// The command is split into words as a shell would split it, and is never given to one.
    pub fn new(command: impl Into<String>) -> Self {
        let (command, patience) = (command.into(), Duration::from_secs(10));
        let options = TbpOptions { command, think: Duration::ZERO, patience, stop: Stop::default() };
        Self { options, preview: 5, client: None, spare: Arc::default(), failure: None }
    }

    /// Shows it this many pieces after the current one, up to 7. The default is 5.
    #[must_use]
    pub fn with_preview(self, preview: usize) -> Self {
        Self { preview: preview.min(MAX_PREVIEW), ..self }
    }

    /// Waits this long before asking for each move, for a bot that searches in the background. The default is no wait.
    #[must_use]
    pub fn think(mut self, time: Duration) -> Self {
        self.options.think = time;
        self
    }

    /// How long it may take to start, or to give any answer. The default is 10 seconds.
    #[must_use]
    pub fn patience(mut self, time: Duration) -> Self {
        self.options.patience = time;
        self
    }

    /// Gives up waiting for the bot once this is requested. It should be the stop of the job's
    /// [`Control`](quadrop_run::Control).
    #[must_use]
    pub fn stop(mut self, stop: Stop) -> Self {
        self.options.stop = stop;
        self
    }

    /// Starts a process now, so that a wrong command is refused before a job opens files or spends time.
    pub(crate) fn checked(self) -> Result<Self> {
        match TbpClient::start(&self.options) {
            Ok(client) => Ok(Self { spare: Arc::new(Mutex::new(Some(client))), ..self }),
            Err(error) if self.options.stop.explains(&error) => Ok(self),
            Err(error) => Err(error),
        }
    }

    fn ask(&mut self, turn: &Turn) -> Result<Option<Placement>> {
        let running = self.client.take().or_else(|| self.spare.lock().expect("no thread panics").take());
        let client = self.client.insert(running.map_or_else(|| TbpClient::start(&self.options), Ok)?);
        let legal: Vec<_> = turn.allowed().collect();
        // A bot is asked nothing in a game that is over.
        if legal.is_empty() {
            client.rest();
            return Ok(None);
        }
        let mut ask = |held| {
            let (board, queue, bag) = (*turn.board(), turn.queue().to_vec(), turn.supply.bag);
            client.tell(Situation { board, queue, held, bag, streak: turn.streak() })?;
            client.play(|placement| legal.contains(&placement))
        };
        // With nothing held and no preview, a bot that means to hold has no piece that it could name.
        let choice = if turn.held().is_none() && turn.queue().len() == 1 { None } else { ask(turn.held())? };
        match choice {
            // The protocol cannot forbid hold. With the current piece in the hold too, either choice places that piece.
            None if turn.held().is_none() => ask(Some(turn.queue()[0])),
            choice => Ok(choice),
        }
    }
}

impl Player for TbpPlayer {
    fn preview(&self) -> usize {
        self.preview
    }

    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.ask(turn).unwrap_or_else(|error| {
            (self.client, self.failure) = (None, Some(error));
            None
        })
    }

    fn name(&self) -> Option<String> {
        Some(self.options.command.clone())
    }

    fn rest(&mut self) {
        self.client.iter_mut().for_each(TbpClient::rest);
    }

    fn describe(&self) -> Description {
        let mut description = Description::new(&self.options.command, self.preview);
        (description.command, description.think) = (self.name(), Some(self.options.think.as_secs_f64()));
        description
    }

    fn failure(&mut self) -> Option<Error> {
        self.failure.take()
    }
}

impl Clone for TbpPlayer {
    fn clone(&self) -> Self {
        Self {
            options: self.options.clone(),
            client: None,
            spare: Arc::clone(&self.spare),
            failure: None,
            ..*self
        }
    }
}

impl fmt::Debug for TbpPlayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TbpPlayer").field(&self.options).finish()
    }
}
