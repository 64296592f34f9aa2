//! One game in progress.

use quadrop_base::Seed;
use quadrop_base::error::{Result, ensure};
use quadrop_game::{
    Board, Columns, Dealer, End, Limit, MAX_PREVIEW, Outcome, Piece, Placement, Randomizer, Rules, State,
    Supply, Turn,
};

use super::{Player, Sealed};
use crate::phase::Phase;

/// A game in progress.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Model, Rules, Seed};
///
/// let (mut game, mut bot) = (Game::new(Rules::GUIDELINE, Seed(1)), Bot::new(Model::builtin("dt20")?));
/// while let Some(placement) = game.step(&mut bot, Limit::pieces(3)) {
///     println!("{} on {:?}\n{}", placement.piece(), placement.cells(), game.outcome().board);
/// }
/// assert_eq!(game.outcome().pieces, 3);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    rules: Rules,
    state: State,
    /// The counts, and a copy of the state in the form that callers see. Keeping that in step costs less than
    /// turning the board on its side for each move.
    outcome: Outcome,
    dealer: Dealer,
    /// Pieces dealt and not yet placed, and how many those are.
    queue: [Piece; MAX_PREVIEW + 1],
    dealt: usize,
}

impl Game {
    /// The first game of `seed`, with uniform pieces under any rules. For the bags that the commands deal under
    /// guideline and tetrio rules, give [`Self::numbered`] [the rules' usual pieces](Rules::usual_randomizer).
    pub fn new(rules: Rules, seed: Seed) -> Self {
        Self::numbered(rules, &Randomizer::Uniform, seed, 0)
    }

    /// Game number `game` of `seed`, with any randomizer.
    pub fn numbered(rules: Rules, randomizer: &Randomizer, seed: Seed, game: u64) -> Self {
        Self::resume(rules, Dealer::new(randomizer, seed, game), Outcome::default())
    }

    /// The same game with another board, whose stack may be no higher than a piece can lock.
    pub fn with_board(mut self, board: Board) -> Result<Self> {
        let (rows, most) = (board.rows().len(), self.rules.lock_rows());
        ensure!(rows <= most, "the stack is {rows} rows high, and the limit is {most} under {}", self.rules);
        (self.outcome.board, self.state.board) = (board, Columns::of(&board));
        self.judge_board();
        Ok(self)
    }

    /// Picks up a game at `outcome`. The dealer is new, and is wound forward here.
    #[doc(hidden)]
    pub fn resume(rules: Rules, mut dealer: Dealer, mut outcome: Outcome) -> Self {
        if rules.has_hold() {
            let first = dealer.next();
            outcome.held = if outcome.pieces == 0 { first } else { outcome.held };
        }
        for _ in 0..outcome.pieces {
            dealer.next();
        }
        if outcome.end == End::Cap {
            outcome.end = End::Unfinished;
        }
        let state = State { board: Columns::of(&outcome.board), held: outcome.held };
        Self { rules, state, outcome, dealer, queue: [Piece::I; _], dealt: 0 }
    }

    /// Plays until the game is lost or reaches `limit`. A capped game can go on with a higher limit.
    pub fn play(&mut self, player: &mut (impl Player + ?Sized), limit: Limit) -> Outcome {
        while self.step(player, limit).is_some() {}
        self.outcome
    }

    /// Places one piece, unless the game is lost or has reached `limit`.
    #[inline(always)]
    pub fn step(&mut self, player: &mut (impl Player + ?Sized), limit: Limit) -> Option<Placement> {
        let (preview, is_trusted) = (player.preview(), player.is_trusted(Sealed));
        self.ask(player, (preview, is_trusted), limit)
    }

    /// Plays on for as long as `on_move` returns true. It is the loop of every job, compiled once and here.
    #[doc(hidden)]
    pub fn play_while(
        &mut self,
        player: &mut dyn Player,
        limit: Limit,
        on_move: &mut dyn FnMut(&Self, Placement) -> bool,
    ) {
        let habits = (player.preview(), player.is_trusted(Sealed));
        match player.as_bot(Sealed) {
            Some(bot) => {
                while self.ask(bot, (habits.0, true), limit).is_some_and(|made| on_move(self, made)) {}
            }
            None => while self.ask(player, habits, limit).is_some_and(|made| on_move(self, made)) {},
        }
    }

    #[inline(always)]
    fn ask(
        &mut self,
        player: &mut (impl Player + ?Sized),
        (preview, is_trusted): (usize, bool),
        limit: Limit,
    ) -> Option<Placement> {
        let turn = self.turn(preview, limit)?;
        let span = Phase::Search.enter();
        let mut choice = player.choose(&turn);
        drop(span);
        if cfg!(debug_assertions) || !is_trusted {
            choice = choice.filter(|&choice| turn.allows(choice));
        }
        match choice {
            Some(placement) => self.place(placement),
            None if !is_trusted && turn.placements().next().is_some() => self.outcome.end = End::Forfeit,
            None => self.outcome.end = self.rules.end_without_move(),
        }
        choice
    }

    /// Deals what a player with this preview sees next, unless the game is lost or has reached `limit`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn turn(&mut self, preview: usize, limit: Limit) -> Option<Turn<'_>> {
        if self.outcome.end.is_loss() {
            return None;
        }
        while self.dealt <= preview.min(MAX_PREVIEW)
            && let Some(piece) = self.dealer.next().or_else(|| self.take_last_piece(limit))
        {
            self.queue[self.dealt] = piece;
            self.dealt += 1;
        }
        if self.dealt == 0 || self.outcome.pieces >= limit.pieces {
            self.outcome.end = End::Cap;
            return None;
        }
        let supply =
            Supply { queue: &self.queue[..self.dealt], held: self.state.held, bag: self.dealer.bag() };
        Some(Turn {
            is_match: false,
            rules: self.rules,
            board: &self.outcome.board,
            columns: &self.state.board,
            supply,
            streak: self.outcome.streak,
            waiting: 0,
        })
    }

    /// When a given sequence has run out, the held piece is the last.
    #[inline(always)]
    fn take_last_piece(&mut self, limit: Limit) -> Option<Piece> {
        let last = self.state.held.take_if(|_| self.dealt == 0 && self.outcome.pieces < limit.pieces);
        self.outcome.held = self.state.held;
        last
    }

    #[inline(always)]
    fn place(&mut self, placement: Placement) {
        if self.rules.steers() {
            self.outcome.count_attack(self.rules, &self.state.board, placement);
        }
        self.state.apply(self.queue[0], placement);
        self.outcome.held = self.state.held;
        self.outcome.place(placement);
        self.judge_board();
        self.dealt -= 1;
        if self.dealt > 0 {
            self.queue.copy_within(1.., 0);
        }
    }

    #[inline(always)]
    fn judge_board(&mut self) {
        self.outcome.end =
            if self.rules.is_topped_out(&self.state.board) { End::TopOut } else { End::Unfinished };
    }

    /// Where the game stands.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The height of the tallest column.
    #[inline(always)]
    #[doc(hidden)]
    pub fn stack_height(&self) -> usize {
        self.state.board.top() as usize
    }
}
