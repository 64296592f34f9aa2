//! A function that picks an environment's actions, as a player.

use std::sync::Arc;

use quadrop_base::error::{Error, Result, check_range, ensure, invalid, quote};
use quadrop_engine::Player;
use quadrop_game::{Board, MAX_PREVIEW, Placement, Rules, Turn};

use super::boards::{LISTED, NO_PIECE, action_of, listing, rows_of};

type Function = dyn Fn(Observation) -> Result<i64> + Send + Sync;

/// A turn as a [`TetrisEnvironment`](super::TetrisEnvironment) would show it to an [`ActionPlayer`].
#[derive(Clone, Debug)]
pub struct Observation {
    /// The board.
    pub cells: Vec<u8>,
    /// The current piece, and then the preview.
    pub queue: Vec<i64>,
    /// The held piece, which is 7 for none.
    pub hold: i64,
    /// The combo, 1 for back to back, and the rows of garbage that wait.
    pub versus: [i64; 3],
    /// Six bytes for each legal action, of at most 192. It is empty where actions are hard drops.
    pub placements: Vec<u8>,
}

/// A [`Player`] whose function is given an [`Observation`], and returns the environment's action.
///
/// The function is asked only when there is a legal move. Its error, or an illegal action, is the player's
/// [failure](Player::failure).
///
/// ```
/// use quadrop::arrays::ActionPlayer;
/// use quadrop::{Batch, Rules};
///
/// let stubborn = ActionPlayer::new("stubborn", 0, false, |_| Ok(0))?;
/// let error = Batch::new(Rules::classic(10)?).run(&stubborn).unwrap_err();
/// assert!(error.to_string().contains("`stubborn` chose action 0"));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct ActionPlayer {
    name: String,
    preview: usize,
    only_drops: bool,
    function: Arc<Function>,
    failure: Option<Error>,
}

impl ActionPlayer {
    /// The queue holds the current piece, and then `preview` more.
    ///
    /// With `only_drops`, its actions are hard drops under guideline rules too. It then never holds, and a drop that
    /// the piece cannot be steered to forfeits the game, since the function knows nothing of that.
    pub fn new(
        name: &str,
        preview: usize,
        only_drops: bool,
        function: impl Fn(Observation) -> Result<i64> + Send + Sync + 'static,
    ) -> Result<Self> {
        check_range("preview", preview, 0..=MAX_PREVIEW)?;
        Ok(Self { name: name.to_owned(), preview, only_drops, function: Arc::new(function), failure: None })
    }

    fn ask(&self, turn: &Turn) -> Result<Option<Placement>> {
        let Turn { rules, columns, streak, .. } = *turn;
        let (queue, legal) = (
            turn.supply.with_preview(self.preview).queue,
            Vec::from_iter(turn.rules.searched().moves(*turn.columns, turn.supply.hand())),
        );
        // What is left is no action of an environment.
        if legal.is_empty() {
            return Ok(turn.last_resorts().next().and_then(|route| route.pose.placement()));
        }
        let is_listed = rules.steers() && !self.only_drops;
        let listed = &legal[..if is_listed { legal.len().min(LISTED) } else { 0 }];
        let action = (self.function)(Observation {
            cells: rows_of(turn.board, rules.lock_rows()).flatten().collect(),
            queue: queue.iter().map(|&piece| piece as i64).collect(),
            hold: turn.held().map_or(NO_PIECE, |held| held as i64),
            versus: [
                streak.combo.into(),
                rules.table().attack.essence(streak).back_to_back.into(),
                turn.waiting.into(),
            ],
            placements: listed.iter().flat_map(|&placement| listing(rules, columns, placement)).collect(),
        })?;
        let (name, piece, number) =
            (quote(&self.name), queue[0], usize::try_from(action).unwrap_or(usize::MAX));
        if is_listed {
            let last = listed.len() - 1;
            ensure!(number <= last, "{name} chose action {action}, and the legal ones are from 0 to {last}");
            return Ok(Some(listed[number]));
        }
        let is_drop =
            |own: &Placement| own.piece == piece && u32::from(own.y) == columns.landing(own.shape(), own.x());
        let drops = legal.iter().copied().filter(|own| !rules.steers() || is_drop(own));
        let choice = drops.clone().find(|&own| action_of(own) == number);
        let is_between_walls =
            || Rules::default().placements(&Board::default(), piece).any(|own| action_of(own) == number);
        if choice.is_some() || rules.steers() && is_between_walls() {
            return Ok(choice);
        }
        let mut actions: Vec<_> = drops.map(action_of).collect();
        actions.sort_unstable();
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
