//! What a [`Pool`](super::Pool) needs of a kind of game, and the arrays that show it.

use quadrop_base::Seed;
use quadrop_base::error::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The rules, rewards and observations of one kind of game. [`Pool`](super::Pool) has an example.
pub trait Environment: Clone + Send {
    /// One game.
    type Game: Clone + Send + Serialize + DeserializeOwned;
    /// A position that a game can start from.
    type Start;

    /// How much of each array a game takes.
    fn layout(&self) -> Layout;

    /// The settings that decide how a game goes on. A saved game loads only where they are the same.
    fn identity(&self) -> String;

    /// The fewest games whose step takes longer than waking a thread does.
    fn games_for_a_thread(&self) -> usize;

    /// Game `number` of `seed`.
    fn start(&self, seed: Seed, number: u64) -> Self::Game;

    /// Puts a game that has just started into a position.
    fn set_up(&self, game: &mut Self::Game, start: &Self::Start) -> Result<()>;

    /// Readies a game that has been started, set up or loaded. Returns whether it has a legal action.
    fn prepare(&self, game: &mut Self::Game) -> bool;

    /// Draws from `seed` all that is still to be dealt.
    fn reseed(&self, game: &mut Self::Game, seed: Seed);

    /// Whether an action can be played in a game that is not over.
    fn is_legal(&self, game: &Self::Game, action: usize) -> bool;

    /// Returns an action's reward, and whether it ended the game. An illegal one changes nothing.
    fn play(&self, game: &mut Self::Game, action: usize) -> Option<(f64, bool)>;

    /// Writes every number of a game's part of the arrays. Once it is over, no action is legal.
    fn observe(&mut self, game: &Self::Game, is_over: bool, seen: Observations);

    /// A byte for each cell of a picture of the game, from the top row down.
    fn picture(&self, game: &Self::Game) -> Vec<u8>;
}

/// How many numbers one game has in each array of the [`Observations`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Bytes of its board, and of any list of its placements.
    pub cells: usize,
    /// Features, of all its actions together.
    pub features: usize,
    /// Actions, each with a number in the mask.
    pub actions: usize,
    /// Totals and pieces.
    pub counts: usize,
}

/// The caller's arrays, for what is seen of some games, one after another. They need not be cleared first.
/// Each array's length is the number of games times its number in the [`Layout`].
#[derive(Debug, Default)]
pub struct Observations<'a> {
    /// Boards, each followed by any list of its placements.
    pub cells: &'a mut [u8],
    /// Features.
    pub features: &'a mut [f32],
    /// 1 for each legal action.
    pub masks: &'a mut [i8],
    /// Totals such as the score, and any pieces to come.
    pub counts: &'a mut [i64],
}

impl Observations<'_> {
    pub(crate) fn fits(&self, layout: Layout, games: usize) -> bool {
        let Layout { cells, features, actions, counts } = layout;
        let lengths = [self.cells.len(), self.features.len(), self.masks.len(), self.counts.len()];
        lengths == [cells, features, actions, counts].map(|each| each * games)
    }

    /// Splits off the part of the first `games`.
    #[inline(always)]
    pub(crate) fn take(&mut self, layout: Layout, games: usize) -> Self {
        Self {
            cells: front(&mut self.cells, games * layout.cells),
            features: front(&mut self.features, games * layout.features),
            masks: front(&mut self.masks, games * layout.actions),
            counts: front(&mut self.counts, games * layout.counts),
        }
    }
}

#[inline(always)]
fn front<'a, T>(array: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    array.split_off_mut(..length).expect("the arrays fit the layout")
}
