//! Tetris as an [`Environment`], under any rules.

use std::str::FromStr;

use quadrop_base::Seed;
use quadrop_base::error::{Error, Result, Setting, check_range, ensure, invalid, quote};
use quadrop_engine::eval::FeatureTable;
use quadrop_game::versus::Stream;
use quadrop_game::{Board, Columns, Dealer, MAX_PREVIEW, Piece, Placement, Randomizer, Rules, WIDTH};
use quadrop_model::Feature;
use quadrop_simd::Backend;

use super::boards::{DROPS, LISTED, Listing, NO_PIECE, action_of, listing, rows_of};
use super::{Environment, Layout, Observations, Pool, TetrisGame};

/// More than any board has: two pieces, each with 34 columns and rotations, resting on every other of 20 rows.
const MOST_MOVES: usize = 2 * 34 * 10;

/// What a [`TetrisEnvironment`] pays for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reward {
    /// 1 for each line.
    Lines,
    /// 100 n² for a clear of n lines.
    Score,
    /// 1 for each piece.
    Survival,
    /// 1 for each row of attack, under guideline rules.
    Attack,
}

impl FromStr for Reward {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "lines" => Ok(Self::Lines),
            "score" => Ok(Self::Score),
            "survival" => Ok(Self::Survival),
            "attack" => Ok(Self::Attack),
            _ => Err(invalid!("reward must be lines, score, survival or attack, not {}", quote(name))),
        }
    }
}

/// A position for a game of a [`TetrisEnvironment`] to start from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TetrisStart {
    /// The stack.
    pub board: Board,
    /// The first pieces. The seed's own follow them.
    pub queue: Vec<Piece>,
    /// The held piece, under rules that have one.
    pub hold: Option<Piece>,
}

/// Tetris. An action is a hard drop, or under guideline rules a number in the list of legal placements.
///
/// The counts are the pieces, the lines and the score; under guideline rules the number of legal placements, the
/// attack, the combo, 1 for back to back, the rows of garbage that wait, and the held piece, which is 7 for none; and then the
/// queue. A guideline board has four rows above the visible ones. Six
/// bytes for each action follow it: the piece, its rotation, x and y, the spin and the lines cleared.
#[derive(Clone, Debug)]
pub struct TetrisEnvironment {
    rules: Rules,
    randomizer: Randomizer,
    reward: Reward,
    /// In rows a piece.
    garbage: f64,
    preview: usize,
    actions: usize,
    /// With none, the board is observed.
    features: Vec<Feature>,
    table: FeatureTable,
    /// Whether games keep their cells' colours, for pictures.
    pub is_drawn: bool,
}

impl TetrisEnvironment {
    /// Rows of a picture above the board, which show the current piece.
    pub const SKY: usize = 3;

    /// Observes the board with no preview, deals the rules' usual pieces, and rewards lines.
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            randomizer: rules.usual_randomizer(),
            reward: Reward::Lines,
            garbage: 0.0,
            preview: 0,
            actions: if rules.steers() { LISTED } else { DROPS },
            features: Vec::new(),
            table: FeatureTable::new(Backend::default(), &[]),
            is_drawn: false,
        }
    }

    /// Any randomizer but a sequence, which would run out.
    pub fn randomizer(self, randomizer: Randomizer) -> Result<Self> {
        ensure!(
            !matches!(randomizer, Randomizer::Sequence(_)),
            "give a sequence of pieces as a start's queue"
        );
        Ok(Self { randomizer, ..self })
    }

    /// What an action is paid for.
    pub fn reward(self, reward: Reward) -> Result<Self> {
        ensure!(
            reward != Reward::Attack || self.rules.steers(),
            "the reward attack is for guideline rules or tetrio rules"
        );
        Ok(Self { reward, ..self })
    }

    /// Under guideline rules, sends attacks at random that average this many rows a piece, up to 3. Each waits for one
    /// move, whose own attack cancels it. A game ends if garbage lifts the stack out of the observed rows.
    pub fn garbage(self, garbage: f64) -> Result<Self> {
        self.rules.require_guideline(Setting("garbage"))?;
        check_range("garbage", garbage, 0.0..=Stream::MOST).map(|()| Self { garbage, ..self })
    }

    /// Shows this many pieces after the current one, up to 7.
    pub fn preview(self, preview: usize) -> Result<Self> {
        check_range("preview", preview, 0..=MAX_PREVIEW).map(|()| Self { preview, ..self })
    }

    /// Under guideline rules, how many placements are listed as actions. The default is 192, and 680 is enough for
    /// any board.
    pub fn actions(self, actions: usize) -> Result<Self> {
        self.rules.require_guideline(Setting("actions"))?;
        check_range("actions", actions, 1..=MOST_MOVES).map(|()| Self { actions, ..self })
    }

    /// Observes these features of each action's afterstate, in place of the board.
    #[must_use]
    pub fn features(self, features: &[Feature]) -> Self {
        Self { features: features.to_vec(), table: FeatureTable::new(Backend::default(), features), ..self }
    }

    /// The least and the greatest value of each feature. Each range holds 0.
    pub fn bounds(&self) -> Vec<[f32; 2]> {
        let bounds = |feature: &Feature| {
            let (counts, factor) = (feature.counts(), feature.denominator().recip() as f32);
            [*counts.start(), *counts.end()].map(|count| f32::from(count) * factor)
        };
        self.features.iter().map(bounds).collect()
    }

    #[inline(always)]
    fn placement(&self, game: &TetrisGame, action: usize) -> Option<Placement> {
        if self.rules.steers() {
            return game.moves.get(action).copied();
        }
        let action = u8::try_from(action).ok()?;
        let drop = Placement::checked(*game.queue.front()?, action % 4, action / 4, 0)?;
        Some(Placement { y: self.rules.landing(&game.state.board, drop.shape(), drop.x())?, ..drop })
    }

    fn observe_drops(&mut self, game: &TetrisGame, seen: Observations) {
        let (position @ (rules, &columns), piece) = ((self.rules, &game.state.board), game.queue[0]);
        if self.features.is_empty() {
            seen.masks.fill(0);
            rules.for_each_move(columns, piece.into(), |placement| seen.masks[action_of(placement)] = 1);
        } else {
            seen.masks.copy_from_slice(&self.table.of_drops::<DROPS>(
                position,
                piece,
                action_of,
                seen.features,
            ));
        }
    }

    fn observe_listed(&mut self, game: &TetrisGame, seen: Observations) {
        let moves = &game.moves[..game.moves.len().min(self.actions)];
        seen.masks.fill(0);
        seen.masks[..moves.len()].fill(1);
        if !self.features.is_empty() {
            return self.table.of_listed((self.rules, &game.state.board), moves, seen.features);
        }
        seen.cells.fill(0);
        for (row, &placement) in seen.cells.as_chunks_mut().0.iter_mut().zip(moves) {
            *row = listing(self.rules, &game.state.board, placement);
        }
    }
}

impl Pool<TetrisEnvironment> {
    /// Returns each legal move's game, action, piece, hold, spin, lines and cells; and the row masks of the board
    /// that it leaves, from the top of `rows` down.
    pub fn legal_moves(&self, rows: usize) -> (Vec<i64>, Vec<u16>) {
        let (tetris, mut numbers, mut boards) = (self.environment(), Vec::new(), Vec::new());
        for (i, (game, _)) in self.games().enumerate().filter(|(_, (_, is_over))| !is_over) {
            for action in 0..tetris.actions {
                let Some(placement) = tetris.placement(game, action) else { continue };
                let [piece, .., spin, _] = listing(tetris.rules, &game.state.board, placement);
                let (mut after, holds) = (game.outcome.board, placement.piece != game.queue[0]);
                let own =
                    [i, action, piece.into(), holds.into(), spin.into(), after.place(placement) as usize];
                numbers
                    .extend(own.iter().chain(placement.cells().as_flattened()).map(|&number| number as i64));
                let stack = after.rows();
                boards.extend((0..rows).rev().map(|y| stack.get(y).copied().unwrap_or(0)));
            }
        }
        (numbers, boards)
    }
}

impl Environment for TetrisEnvironment {
    type Game = TetrisGame;
    type Start = TetrisStart;

    fn layout(&self) -> Layout {
        let (steers, actions) = (usize::from(self.rules.steers()), self.actions);
        let board = self.rules.lock_rows() * WIDTH + steers * actions * size_of::<Listing>();
        Layout {
            cells: if self.features.is_empty() { board } else { 0 },
            features: actions * self.features.len(),
            actions,
            counts: 3 + 6 * steers + 1 + self.preview,
        }
    }

    fn identity(&self) -> String {
        let garbage = if self.garbage > 0.0 { " and garbage" } else { "" };
        format!("{} with the randomizer {}{garbage}", self.rules, self.randomizer)
    }

    fn games_for_a_thread(&self) -> usize {
        match (self.rules.steers(), self.features.is_empty()) {
            (true, _) => 32,
            (false, false) => 192,
            (false, true) => 384,
        }
    }

    fn start(&self, seed: Seed, number: u64) -> TetrisGame {
        let stream = (self.garbage > 0.0).then(|| Stream::new(seed.branch(number)));
        TetrisGame::new(Dealer::new(&self.randomizer, seed, number), stream)
    }

    fn set_up(&self, game: &mut TetrisGame, TetrisStart { board, queue, hold }: &TetrisStart) -> Result<()> {
        let (rules, rows, most) = (self.rules, board.rows().len(), self.rules.lock_rows());
        ensure!(rows <= most, "the stack is {rows} rows high, and the limit is {most} under {rules}");
        ensure!(hold.is_none() || rules.has_hold(), "no piece can be held under {rules}");
        (game.outcome.board, game.state.board, game.state.held) = (*board, Columns::of(board), *hold);
        game.queue.extend(queue);
        Ok(())
    }

    #[inline]
    fn prepare(&self, game: &mut TetrisGame) -> bool {
        let offers_next = self.rules.has_hold() && game.state.held.is_none();
        game.deal(1 + self.preview.max(offers_next.into()));
        let (rules, columns) = (self.rules, &game.state.board);
        if rules.steers() {
            let moves = rules.searched().moves(*columns, game.hand(rules));
            game.moves.clear();
            game.moves.extend(moves.filter(|_| game.outcome.board.rows().len() <= rules.lock_rows()));
            return !game.moves.is_empty();
        }
        columns.top() as usize + 4 <= rules.height()
            || !rules.is_topped_out(columns) && (0..DROPS).any(|action| self.is_legal(game, action))
    }

    fn reseed(&self, game: &mut TetrisGame, seed: Seed) {
        game.reseed(seed);
    }

    fn is_legal(&self, game: &TetrisGame, action: usize) -> bool {
        self.placement(game, action).is_some()
    }

    fn play(&self, game: &mut TetrisGame, action: usize) -> Option<(f64, bool)> {
        let (placement, score) = (self.placement(game, action)?, game.outcome.score);
        let attack =
            self.rules.steers().then(|| game.outcome.count_attack(self.rules, &game.state.board, placement));
        let lines = game.place(placement, self.is_drawn);
        attack.inspect(|&attack| game.take_garbage(self.rules, attack, self.garbage));
        let reward = match self.reward {
            Reward::Lines => lines.into(),
            Reward::Score => (game.outcome.score - score) as f64,
            Reward::Survival => 1.0,
            Reward::Attack => attack.unwrap_or(0).into(),
        };
        Some((reward, !self.prepare(game)))
    }

    fn observe(&mut self, game: &TetrisGame, is_over: bool, mut seen: Observations) {
        let (totals, mut pieces) = seen.counts.split_at_mut(3);
        totals.copy_from_slice(
            &[game.outcome.pieces, game.outcome.lines, game.outcome.score].map(|n| n as i64),
        );
        if self.rules.steers() {
            pieces[..6].copy_from_slice(&[
                if is_over { 0 } else { game.moves.len() as i64 },
                game.outcome.attack as i64,
                game.outcome.streak.combo.into(),
                self.rules.table().attack.essence(game.outcome.streak).back_to_back.into(),
                game.stream.as_ref().map_or(0, Stream::waiting).into(),
                game.state.held.map_or(NO_PIECE, |held| held as i64),
            ]);
            pieces = &mut pieces[6..];
        }
        pieces.iter_mut().zip(&game.queue).for_each(|(number, &piece)| *number = piece as i64);
        if let Some(board) = seen.cells.split_off_mut(..self.rules.lock_rows() * WIDTH) {
            let rows = rows_of(&game.outcome.board, self.rules.lock_rows());
            board.as_chunks_mut().0.iter_mut().zip(rows).for_each(|(row, cells)| *row = cells);
        }
        if is_over {
            seen.cells.fill(0);
            seen.features.fill(0.0);
            seen.masks.fill(0);
        } else if self.rules.steers() {
            self.observe_listed(game, seen);
        } else {
            self.observe_drops(game, seen);
        }
    }

    /// 0 is an empty cell, the pieces count from 1, and 8 is a cell of no known piece.
    fn picture(&self, game: &TetrisGame) -> Vec<u8> {
        game.picture(self.rules, self.rules.height() + Self::SKY)
    }
}
