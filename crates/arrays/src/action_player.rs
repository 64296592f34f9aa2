//! A function that picks an environment's actions, as a player.

use std::fmt;
use std::sync::Arc;

use quadrop_base::error::{Error, Result, check_range, invalid, quote};
use quadrop_engine::Player;
use quadrop_game::{MAX_PREVIEW, Piece, Placement, Turn};

use super::boards::{action_of, check_drops, push_board};

type Function = dyn Fn(Vec<u8>, &[Piece]) -> Result<i64> + Send + Sync;

/// A [`Player`] whose function is given a board's cells and the queue, and returns an action.
///
/// The function is asked only when there is a legal move. Its error, or an illegal action, is the player's
/// [failure](Player::failure).
///
/// ```
/// use quadrop::arrays::ActionPlayer;
/// use quadrop::{Batch, Rules};
///
/// let stubborn = ActionPlayer::new("stubborn", 0, |_cells, _queue| Ok(0))?;
/// let error = Batch::new(Rules::classic(10)?).run(&stubborn).unwrap_err();
/// assert!(error.to_string().contains("`stubborn` chose action 0"));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct ActionPlayer {
    name: String,
    preview: usize,
    function: Arc<Function>,
    failure: Option<Error>,
}

impl ActionPlayer {
    /// The queue holds the current piece, and then `preview` more.
    pub fn new(
        name: &str,
        preview: usize,
        function: impl Fn(Vec<u8>, &[Piece]) -> Result<i64> + Send + Sync + 'static,
    ) -> Result<Self> {
        check_range("preview", preview, 0..=MAX_PREVIEW)?;
        Ok(Self { name: name.to_owned(), preview, function: Arc::new(function), failure: None })
    }

    fn ask(&self, turn: &Turn) -> Result<Option<Placement>> {
        check_drops(turn.rules)?;
        let legal: Vec<_> = turn.placements().collect();
        if legal.is_empty() {
            return Ok(None);
        }
        let (mut cells, queue) = (Vec::new(), turn.supply.with_preview(self.preview).queue);
        push_board(turn.board, turn.rules.height(), &mut cells);
        let action = (self.function)(cells, queue)?;
        let mut actions: Vec<_> = legal.iter().map(|&placement| action_of(placement) as i64).collect();
        if let Some(place) = actions.iter().position(|&legal| legal == action) {
            return Ok(Some(legal[place]));
        }
        actions.sort_unstable();
        let (name, piece) = (quote(&self.name), queue[0]);
        Err(invalid!(
            "{name} chose action {action}, and the legal ones for {piece} on its board are {actions:?}"
        ))
    }
}

impl Player for ActionPlayer {
    fn preview(&self) -> usize {
        self.preview
    }

    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.ask(turn).map_err(|error| self.failure = Some(error)).ok()?
    }

    fn name(&self) -> Option<String> {
        Some(self.name.clone())
    }

    fn failure(&mut self) -> Option<Error> {
        self.failure.take()
    }
}

impl Clone for ActionPlayer {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), function: self.function.clone(), failure: None, ..*self }
    }
}

impl fmt::Debug for ActionPlayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ActionPlayer").field(&self.name).finish()
    }
}
