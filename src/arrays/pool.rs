//! Many games of one kind, stepped together, as reinforcement learning wants them.

use crate::Seed;
use crate::error::{Result, ensure, invalid, quote};

/// The rules, rewards and observations of one kind of game. [`Pool`] has an example.
pub trait Environment: Clone {
    /// One game.
    type Game: Clone;
    /// How many actions there are.
    const ACTIONS: usize;

    /// Game `number` of `seed`.
    fn start(&self, seed: Seed, number: u64) -> Self::Game;

    /// Whether an action can be played in a game that is not over.
    fn is_legal(&self, game: &Self::Game, action: usize) -> bool;

    /// Plays a legal action. Returns its reward, and whether it ended the game.
    fn play(&self, game: &mut Self::Game, action: usize) -> (f64, bool);

    /// Appends what is seen of a game. Once it is over, no action is legal.
    fn observe(&mut self, game: &Self::Game, is_over: bool, seen: &mut Observations);

    /// A byte for each cell of a picture of the game, from the top row down.
    fn picture(&self, game: &Self::Game) -> Vec<u8>;
}

/// What is seen of every game of a [`Pool`], one after another.
///
/// ```
/// use quadrop::arrays::{Pool, Twenty48Environment};
///
/// let seen = Pool::new(Twenty48Environment, 3, "ignore")?.observe();
/// assert_eq!((seen.cells.len(), seen.masks.len()), (3 * 16, 3 * 4));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Observations {
    /// Boards.
    pub cells: Vec<u8>,
    /// Features.
    pub features: Vec<f32>,
    /// 1 for each legal action.
    pub masks: Vec<i8>,
    /// Totals such as the score, and any pieces to come.
    pub counts: Vec<i64>,
}

/// What an illegal action does.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Illegal {
    End,
    Ignore,
    Raise,
}

#[derive(Clone)]
struct Slot<G> {
    game: G,
    seed: Seed,
    number: u64,
    is_over: bool,
}

/// A fixed number of games, stepped together.
///
/// ```
/// use quadrop::Rules;
/// use quadrop::arrays::{Pool, TetrisEnvironment};
///
/// let tetris = TetrisEnvironment::new(Rules::classic(10)?, "uniform", "survival", 0, &[], false)?;
/// let mut pool = Pool::new(tetris, 2, "end")?;
/// pool.reset(&[true, true], &[Some(1), Some(2)])?;
/// let (rewards, are_over) = pool.step(&[0, 39], &[])?;
/// assert_eq!((rewards[0], are_over[0]), (1.0, false));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone)]
pub struct Pool<E: Environment> {
    environment: E,
    illegal: Illegal,
    slots: Vec<Slot<E::Game>>,
}

const MAX_GAMES: usize = 1 << 20;

impl<E: Environment> Pool<E> {
    /// Up to 2²⁰ games. An `illegal` action can `end` its game, or be ignored (`ignore`) or an error (`raise`).
    pub fn new(environment: E, games: usize, illegal: &str) -> Result<Self> {
        ensure!((1..=MAX_GAMES).contains(&games), "num_envs must be from 1 to {MAX_GAMES}, not {games}");
        let illegal = match illegal {
            "end" => Illegal::End,
            "ignore" => Illegal::Ignore,
            "raise" => Illegal::Raise,
            _ => return Err(invalid!("illegal must be end, ignore or raise, not {}", quote(illegal))),
        };
        let slot = Slot { game: environment.start(Seed(0), 0), seed: Seed(0), number: 0, is_over: false };
        Ok(Self { environment, illegal, slots: vec![slot; games] })
    }

    fn check_length(&self, what: &str, length: usize) -> Result<()> {
        ensure!(
            length == self.slots.len(),
            "there are {length} {what} for {} environments",
            self.slots.len()
        );
        Ok(())
    }

    /// Starts the `chosen` games again: as game 0 of a seed where there is one, or else as the next game.
    pub fn reset(&mut self, chosen: &[bool], seeds: &[Option<u64>]) -> Result<()> {
        self.check_length("choices", chosen.len())?;
        for (i, slot) in self.slots.iter_mut().enumerate().filter(|&(i, _)| chosen[i]) {
            let seed = seeds.get(i).copied().flatten();
            let (seed, number) = seed.map_or((slot.seed, slot.number + 1), |seed| (Seed(seed), 0));
            *slot = Slot { game: self.environment.start(seed, number), seed, number, is_over: false };
        }
        Ok(())
    }

    /// Plays an action in each game that is not `idle`. Returns the rewards, and which of those games are
    /// over. After an error no game has changed.
    pub fn step(&mut self, actions: &[i64], idle: &[bool]) -> Result<(Vec<f64>, Vec<bool>)> {
        self.check_length("actions", actions.len())?;
        let is_idle = |i: usize| idle.get(i) == Some(&true);
        for (i, (slot, &action)) in self.slots.iter().zip(actions).enumerate().filter(|&(i, _)| !is_idle(i)) {
            let place = || if actions.len() > 1 { format!("environment {i}: ") } else { String::new() };
            let last = E::ACTIONS as i64 - 1;
            ensure!(
                (0..=last).contains(&action),
                "{}an action must be from 0 to {last}, not {action}",
                place()
            );
            ensure!(
                self.illegal != Illegal::Raise
                    || !slot.is_over && self.environment.is_legal(&slot.game, action as usize),
                "{}action {action} is illegal here; see the action mask",
                place()
            );
        }
        let step = |(i, (slot, &action)): (usize, (&mut Slot<E::Game>, &i64))| {
            if is_idle(i) || slot.is_over {
                return (0.0, !is_idle(i));
            }
            let outcome = match self.environment.is_legal(&slot.game, action as usize) {
                true => self.environment.play(&mut slot.game, action as usize),
                false => (0.0, self.illegal == Illegal::End),
            };
            slot.is_over = outcome.1;
            outcome
        };
        Ok(self.slots.iter_mut().zip(actions).enumerate().map(step).unzip())
    }

    /// What is seen of every game.
    pub fn observe(&mut self) -> Observations {
        let mut seen = Observations::default();
        for (i, slot) in self.slots.iter().enumerate() {
            if i == 1 {
                seen.features.reserve_exact(seen.features.len() * (self.slots.len() - 1));
            }
            self.environment.observe(&slot.game, slot.is_over, &mut seen);
        }
        seen
    }

    /// Every game's picture, one after another.
    pub fn pictures(&self) -> Vec<u8> {
        self.slots.iter().flat_map(|slot| self.environment.picture(&slot.game)).collect()
    }
}
