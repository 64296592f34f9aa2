//! What chooses moves: any [`Player`], or a model with a search.

use quadrop_base::error::{Result, Setting, check_range, ensure};
use quadrop_base::{Random, options};
use quadrop_run::settings::MachineSettings;
use quadrop_simd::Backend;
use smallvec::SmallVec;

use super::model::{Model, Weights};
use super::search::Search;
use super::{Board, Direction, FourChance, Game};

/// Each level of search takes about ten times as long as the one before.
const MAX_DEPTH: usize = 4;
const HEURISTIC_DEPTH: u8 = 3;

/// Anything that chooses moves.
///
/// ```
/// use quadrop::twenty48::{Batch, Direction, Game, Player};
///
/// #[derive(Clone)]
/// struct Corner;
///
/// impl Player for Corner {
///     fn choose(&mut self, game: &Game) -> Option<Direction> {
///         let order = [Direction::Down, Direction::Left, Direction::Right, Direction::Up];
///         order.into_iter().find(|&direction| game.board().slide(direction).is_some())
///     }
/// }
///
/// assert!(Batch::new().games(20).run(&Corner)?.mean_score > Some(1000.0));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub trait Player {
    /// A legal slide, or `None` if the game is over.
    fn choose(&mut self, game: &Game) -> Option<Direction>;
}

/// A model and an expectimax search, put together as a [`Player`].
///
/// ```
/// use quadrop::Seed;
/// use quadrop::twenty48::{Bot, Game, Model, Player};
///
/// let (mut bot, mut game) = (Bot::new(Model::builtin("heuristic")?).depth(0)?, Game::new(Seed(1)));
/// while let Some(direction) = bot.choose(&game) {
///     game.play(direction);
/// }
/// assert_eq!(bot.values(game.board()), [None; 4]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Debug)]
pub struct Bot {
    #[doc(hidden)]
    pub model: Model,
    #[doc(hidden)]
    pub depth: u8,
    pub(crate) backend: Backend,
    pub(crate) four_chance: FourChance,
    search: Search,
}

options! {
    /// A [`Bot`] by name.
    pub struct PlayerSettings {
        /// dqn, heuristic, random, or a file from `quadrop 2048 train` [default: dqn to play, heuristic to analyze]
        model: Option<String> = "NAME|FILE",
        /// New tiles that expectimax looks past, up to 4; 0 is no search [default: 3 for heuristic, or else 0]
        depth: Option<usize>,
        ..machine: MachineSettings,
    }
}

impl PlayerSettings {
    pub(crate) fn bot(&self, usual_model: &str, four_chance: Option<FourChance>) -> Result<Bot> {
        let bot = Bot::new(Model::find(self.model.as_deref().unwrap_or(usual_model))?);
        let bot = bot
            .four_chance(four_chance.unwrap_or_default())
            .backend(self.machine.backend.unwrap_or_default());
        self.depth.into_iter().try_fold(bot, Bot::depth)
    }
}

/// Keeps the values of the legal moves.
pub(crate) fn legal_values(board: Board, values: [f32; 4]) -> [Option<f32>; 4] {
    let slides = board.slides();
    std::array::from_fn(|direction| slides[direction].map(|_| values[direction]))
}

/// The first of the best directions, and its value.
pub(crate) fn best_of(values: [Option<f32>; 4]) -> Option<(usize, f32)> {
    let legal = values.into_iter().enumerate().filter_map(|(direction, value)| Some((direction, value?)));
    legal.reduce(|best, other| if other.1 > best.1 { other } else { best })
}

pub(crate) fn any_legal(board: Board, random: &mut Random) -> Option<usize> {
    let legal: SmallVec<[_; 4]> =
        (0..).zip(board.slides()).filter_map(|(i, slide)| slide.map(|_| i)).collect();
    legal.get(random.below(legal.len())).copied()
}

impl Bot {
    /// The heuristic searches to depth 3, and other models do not search.
    pub fn new(model: Model) -> Self {
        let depth = if matches!(*model.weights, Weights::Heuristic) { HEURISTIC_DEPTH } else { 0 };
        Self::build(model, depth, Backend::default(), FourChance::default())
    }

    fn build(model: Model, depth: u8, backend: Backend, four_chance: FourChance) -> Self {
        Self { model, depth, backend, four_chance, search: Search::new(backend, depth, four_chance) }
    }

    /// Looks past this many new tiles, up to 4. Only the heuristic and n-tuple models can go beyond 0.
    pub fn depth(self, depth: usize) -> Result<Self> {
        check_range("depth", depth, 0..=MAX_DEPTH)?;
        ensure!(
            depth == 0 || matches!(*self.model.weights, Weights::Heuristic | Weights::NTuple(_)),
            "this model cannot search; {} is for `heuristic` and n-tuple models",
            Setting("depth")
        );
        Ok(Self::build(self.model, depth as u8, self.backend, self.four_chance))
    }

    /// The instruction set. It never changes a move.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self::build(self.model, self.depth, backend, self.four_chance)
    }

    /// The chance of a 4 that [`Self::values`] expects. In play the bot takes its game's.
    #[must_use]
    pub fn four_chance(self, four_chance: FourChance) -> Self {
        Self::build(self.model, self.depth, self.backend, four_chance)
    }

    /// The value of each legal move, in the order of [`Direction::ALL`]. Higher is better.
    pub fn values(&mut self, board: Board) -> [Option<f32>; 4] {
        match &*self.model.weights {
            Weights::Random => legal_values(board, [0.0; 4]),
            Weights::Dqn(network) => legal_values(board, network.values(self.backend, board)),
            Weights::Heuristic => self.search.moves(None, board, self.depth),
            Weights::NTuple(network) => self.search.moves(Some(network), board, self.depth),
        }
    }
}

/// A clone has buffers of its own.
impl Clone for Bot {
    fn clone(&self) -> Self {
        Self::build(self.model.clone(), self.depth, self.backend, self.four_chance)
    }
}

impl Player for Bot {
    fn choose(&mut self, game: &Game) -> Option<Direction> {
        if self.four_chance != game.four_chance() {
            *self = Self::build(self.model.clone(), self.depth, self.backend, game.four_chance());
        }
        let choice = match *self.model.weights {
            Weights::Random => any_legal(game.board(), &mut game.dice()),
            _ => best_of(self.values(game.board())).map(|best| best.0),
        };
        choice.map(|direction| Direction::ALL[direction])
    }
}
