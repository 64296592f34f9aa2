//! One game of a [`TetrisEnvironment`](super::TetrisEnvironment).

use std::collections::VecDeque;

use quadrop_base::{JavaRandom, Random, Seed};
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::versus::Stream;
use quadrop_game::{Columns, Dealer, Hand, Outcome, Piece, Placement, Pose, Rules, State, WIDTH};
use serde::{Deserialize, Serialize};

/// One game of a [`TetrisEnvironment`](super::TetrisEnvironment).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TetrisGame {
    pub(crate) outcome: Outcome,
    pub(crate) state: State,
    dealer: Dealer,
    /// The current piece, the preview, and any more that the game was set up with. No piece is dealt sooner than it
    /// shows, so a new seed changes all that is hidden.
    pub(crate) queue: VecDeque<Piece>,
    /// The cells' colours, if the game is drawn.
    scene: Option<Scene>,
    /// The garbage, if any comes.
    #[serde(default)]
    pub(crate) stream: Option<Stream>,
    /// Under guideline rules, every legal placement.
    #[serde(skip)]
    pub(crate) moves: Vec<Placement>,
}

impl TetrisGame {
    pub(crate) fn new(dealer: Dealer, stream: Option<Stream>) -> Self {
        let (outcome, state) = Default::default();
        Self { outcome, state, dealer, queue: VecDeque::new(), scene: None, stream, moves: Vec::new() }
    }

    /// Deals until this many pieces are known.
    #[inline(always)]
    pub(crate) fn deal(&mut self, known: usize) {
        while self.queue.len() < known {
            self.queue.push_back(self.dealer.next().expect("random pieces never run out"));
        }
    }

    /// A bag keeps the pieces that it has left.
    pub(crate) fn reseed(&mut self, seed: Seed) {
        self.stream.iter_mut().for_each(|stream| stream.reseed(seed));
        self.dealer = match self.dealer {
            Dealer::Java(_) => Dealer::Java(JavaRandom::new(seed.0)),
            _ => Dealer::Random(Random::new(seed, 0), self.dealer.bag()),
        };
    }

    /// The pieces that can be placed. An empty hold offers the next piece.
    pub(crate) fn hand(&self, rules: Rules) -> Hand {
        let next = || rules.has_hold().then(|| self.queue[1]);
        Hand { piece: self.queue[0], held: self.state.held.or_else(next) }
    }

    /// Makes a legal move, and returns the lines that it clears.
    #[inline(always)]
    pub(crate) fn place(&mut self, placement: Placement, is_drawn: bool) -> u32 {
        match is_drawn {
            true => self.scene.get_or_insert_with(|| Scene::of(&self.outcome.board)).lock(placement),
            false => self.scene = None,
        }
        let current = self.queue.pop_front().expect("a piece has been dealt");
        if placement.piece != current && self.state.held.is_none() {
            self.queue.pop_front();
        }
        self.state.apply(current, placement);
        self.outcome.place(placement)
    }

    /// Lets garbage come after a move with this attack, at `rate` rows a piece.
    pub(crate) fn take_garbage(&mut self, rules: Rules, attack: u32, rate: f64) {
        let streak = &mut self.outcome.streak;
        let holes =
            self.stream.as_mut().map_or(Vec::new(), |stream| stream.answer(rules, attack, streak, rate));
        if !holes.is_empty() {
            self.outcome.board.raise(&holes);
            self.state.board = Columns::of(&self.outcome.board);
            self.scene.iter_mut().for_each(|scene| scene.raise(&holes));
        }
    }

    /// `rows` of cells from the top down, with the current piece waiting above the board.
    pub(crate) fn picture(&self, rules: Rules, rows: usize) -> Vec<u8> {
        let piece = self.queue[0];
        let waiting = Pose::spawn(rules, piece, rules.height() as i32 + 1)
            .placement()
            .expect("a piece appears between the walls");
        let scene = self
            .scene
            .clone()
            .unwrap_or_else(|| Scene::of(&self.outcome.board))
            .with(waiting, Tile::Of(piece));
        let code = |x, y| match scene.tile(x, y) {
            Tile::Empty => 0,
            Tile::Of(piece) => 1 + piece as u8,
            _ => 8,
        };
        (0..rows).rev().flat_map(|y| (0..WIDTH).map(move |x| code(x, y))).collect()
    }
}
