//! Many games of one kind, stepped together, as reinforcement learning wants them.

use quadrop_base::Seed;
use quadrop_base::error::{Place, Result, check_range, ensure, invalid, quote};
use serde::{Deserialize, Serialize};

use super::crew::Crew;
use super::{Environment, Observations, saved};

const MAX_GAMES: usize = 1 << 20;
const MAX_THREADS: usize = 1024;
/// Jobs in a step for each thread. A thread that wakes late then takes fewer.
const JOBS_A_THREAD: usize = 16;

/// What an illegal action does.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Illegal {
    End,
    Ignore,
    Raise,
}

/// What a step did to one game of a [`Pool`], which has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transition {
    /// The action's reward.
    pub reward: f64,
    /// Whether the game is over.
    pub terminated: bool,
    /// Whether it has had [all its steps](Pool::max_steps).
    pub truncated: bool,
}

impl Transition {
    /// Whether the episode ended, in either way.
    pub fn ended(&self) -> bool {
        self.terminated || self.truncated
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Slot<G> {
    game: G,
    seed: Seed,
    number: u64,
    steps: u64,
    /// A game can be over from its start, which only its first step then reports.
    is_over: bool,
    last: Transition,
}

impl<G> Slot<G> {
    fn new(environment: &impl Environment<Game = G>, mut game: G, seed: Seed, number: u64) -> Self {
        let is_over = !environment.prepare(&mut game);
        Self { game, seed, number, steps: 0, is_over, last: Transition::default() }
    }
}

/// A fixed number of games, stepped together. The number of threads changes no result.
///
/// ```
/// use quadrop::Rules;
/// use quadrop::arrays::{Observations, Pool, TetrisEnvironment};
///
/// let tetris = TetrisEnvironment::new(Rules::classic(10)?).reward("survival".parse()?)?;
/// let mut pool = Pool::new(tetris, 2, "end")?;
/// pool.reset(&[true, true], &[Some(1), Some(2)], &[])?;
/// let (mut cells, mut masks, mut counts) = ([0; 2 * 100], [0; 2 * 40], [0; 2 * 4]);
/// pool.step(&[0, 39], Observations { cells: &mut cells, features: &mut [], masks: &mut masks, counts: &mut counts })?;
/// let first = pool.transitions().next().unwrap();
/// assert_eq!((first.reward, first.terminated), (1.0, false));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone)]
pub struct Pool<E: Environment> {
    /// One for each thread, since each has buffers of its own.
    environments: Vec<E>,
    slots: Vec<Slot<E::Game>>,
    illegal: Illegal,
    /// Each episode is truncated after this many steps.
    pub max_steps: u64,
    /// Whether the step after an episode's last starts the next game, and ignores its action.
    pub autoreset: bool,
    crew: Crew,
}

impl<E: Environment> Pool<E> {
    /// Up to 2²⁰ games, on one thread. An `illegal` action can `end` its game, or be ignored (`ignore`) or an error
    /// (`raise`).
    pub fn new(environment: E, games: usize, illegal: &str) -> Result<Self> {
        ensure!((1..=MAX_GAMES).contains(&games), "num_envs must be from 1 to {MAX_GAMES}, not {games}");
        let illegal = match illegal {
            "end" => Illegal::End,
            "ignore" => Illegal::Ignore,
            "raise" => Illegal::Raise,
            _ => return Err(invalid!("illegal must be end, ignore or raise, not {}", quote(illegal))),
        };
        let slots = vec![Slot::new(&environment, environment.start(Seed(0), 0), Seed(0), 0); games];
        let (environments, crew) = (vec![environment], Crew::default());
        Ok(Self { environments, slots, illegal, max_steps: u64::MAX, autoreset: false, crew })
    }

    /// Uses up to this many threads, or with `None` every core. A pool with too few games to gain by them uses fewer.
    pub fn threads(mut self, most: Option<usize>) -> Result<Self> {
        most.map_or(Ok(()), |most| check_range("threads", most, 1..=MAX_THREADS))?;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = match self.slots.len() / self.environment().games_for_a_thread() {
            0 | 1 => 1,
            useful => useful.min(most.unwrap_or_else(cores)),
        };
        (self.environments, self.crew) = (vec![self.environment().clone(); threads], Crew::default());
        Ok(self)
    }

    /// The kind of game.
    pub fn environment(&self) -> &E {
        &self.environments[0]
    }

    /// Each game, and whether it is over.
    pub fn games(&self) -> impl ExactSizeIterator<Item = (&E::Game, bool)> {
        self.slots.iter().map(|slot| (&slot.game, slot.is_over))
    }

    /// What the last step did to each game. A game that has just started has the default.
    pub fn transitions(&self) -> impl ExactSizeIterator<Item = Transition> {
        self.slots.iter().map(|slot| slot.last)
    }

    fn check_length(&self, what: &str, length: usize) -> Result<()> {
        let games = self.slots.len();
        ensure!(length == games, "there are {length} {what} for {games} environments");
        Ok(())
    }

    /// Names the game that an error is about, if there are several.
    fn in_game<T>(&self, i: usize, result: Result<T>) -> Result<T> {
        if self.slots.len() > 1 { result.at(format_args!("environment {i}")) } else { result }
    }

    /// Starts the `chosen` games again: as game 0 of a seed where there is one, or else as the next game. There are
    /// no `starts`, or one for all the games, or one for each. After an error no game has changed.
    pub fn reset(&mut self, chosen: &[bool], seeds: &[Option<u64>], starts: &[E::Start]) -> Result<()> {
        self.check_length("choices", chosen.len())?;
        if starts.len() > 1 {
            self.check_length("positions", starts.len())?;
        }
        let (environment, mut fresh) = (self.environment(), Vec::new());
        for (i, slot) in self.slots.iter().enumerate().filter(|&(i, _)| chosen[i]) {
            let seed = seeds.get(i).copied().flatten();
            let (seed, number) = seed.map_or((slot.seed, slot.number + 1), |seed| (Seed(seed), 0));
            let mut game = environment.start(seed, number);
            if let Some(start) = starts.get(i).or(starts.first()) {
                self.in_game(i, environment.set_up(&mut game, start))?;
            }
            fresh.push((i, Slot::new(environment, game, seed, number)));
        }
        fresh.into_iter().for_each(|(i, slot)| self.slots[i] = slot);
        Ok(())
    }

    /// Keeps all that each game has shown, and draws the rest from its seed. Its next game is that seed's game 1.
    pub fn reseed(&mut self, seeds: &[Option<u64>]) -> Result<()> {
        self.check_length("seeds", seeds.len())?;
        for (slot, seed) in self.slots.iter_mut().zip(seeds) {
            if let Some(seed) = seed.map(Seed) {
                // Game 0 of the seed may be this very game, whose first pieces must not come again.
                self.environments[0].reseed(&mut slot.game, seed.branch(0));
                (slot.seed, slot.number) = (seed, 0);
            }
        }
        Ok(())
    }

    /// Plays an action in each game, and writes what is then seen. After an error no game has changed.
    pub fn step(&mut self, actions: &[i64], seen: Observations) -> Result<()> {
        self.check_actions(actions)?;
        let Self { illegal, max_steps, autoreset, .. } = *self;
        self.for_each(seen, |environment, i, slot| {
            if autoreset && slot.last.ended() {
                let (seed, number) = (slot.seed, slot.number + 1);
                *slot = Slot::new(environment, environment.start(seed, number), seed, number);
                return;
            }
            let played = if slot.is_over {
                Some((0.0, true))
            } else {
                environment.play(&mut slot.game, actions[i] as usize)
            };
            let (reward, terminated) = played.unwrap_or((0.0, illegal == Illegal::End));
            (slot.is_over, slot.steps) = (terminated, slot.steps + 1);
            slot.last = Transition { reward, terminated, truncated: slot.steps >= max_steps };
        })
    }

    fn check_actions(&self, actions: &[i64]) -> Result<()> {
        self.check_length("actions", actions.len())?;
        let (environment, last) = (self.environment(), self.environment().layout().actions as i64 - 1);
        // The usual case reads no game, which would pull each from the cache of the thread that steps it.
        if self.illegal != Illegal::Raise && actions.iter().all(|action| (0..=last).contains(action)) {
            return Ok(());
        }
        let check = |slot: &Slot<E::Game>, action: i64| {
            ensure!((0..=last).contains(&action), "an action must be from 0 to {last}, not {action}");
            let is_allowed = || {
                if slot.is_over { slot.steps == 0 } else { environment.is_legal(&slot.game, action as usize) }
            };
            ensure!(
                self.illegal != Illegal::Raise || is_allowed(),
                "action {action} is illegal here; see the action mask"
            );
            Ok(())
        };
        let mut played =
            self.slots.iter().enumerate().filter(|(_, slot)| !(self.autoreset && slot.last.ended()));
        played.try_for_each(|(i, slot)| self.in_game(i, check(slot, actions[i])))
    }

    /// Writes what is seen of every game.
    pub fn observe(&mut self, seen: Observations) -> Result<()> {
        self.for_each(seen, |_, _, _| ())
    }

    /// Changes each game, and observes it while it is still in the cache.
    fn for_each(
        &mut self,
        mut seen: Observations,
        change: impl Fn(&E, usize, &mut Slot<E::Game>) + Sync,
    ) -> Result<()> {
        let (layout, games, threads) =
            (self.environment().layout(), self.slots.len(), self.environments.len());
        ensure!(seen.fits(layout, games), "the arrays must hold {games} games of {layout:?}");
        let work =
            |environment: &mut E, (first, mut seen, slots): (usize, Observations, &mut [Slot<E::Game>])| {
                for (i, slot) in (first..).zip(slots) {
                    change(environment, i, slot);
                    environment.observe(&slot.game, slot.is_over, seen.take(layout, 1));
                }
            };
        if threads == 1 {
            work(&mut self.environments[0], (0, seen, &mut self.slots));
        } else {
            let size = games.div_ceil(threads * JOBS_A_THREAD);
            let parts = (0..).step_by(size).zip(self.slots.chunks_mut(size));
            let jobs = parts.map(|(first, slots)| (first, seen.take(layout, slots.len()), slots));
            self.crew.share(&mut self.environments, jobs.collect(), work);
        }
        Ok(())
    }

    /// Every game's picture, one after another.
    pub fn pictures(&self) -> Vec<u8> {
        self.slots.iter().flat_map(|slot| self.environment().picture(&slot.game)).collect()
    }

    /// Every game, with its random numbers and its count of steps, for [`Self::set_state`].
    pub fn state(&self) -> Vec<u8> {
        saved::write(&self.environment().identity(), &self.slots)
    }

    /// Takes the state of a pool with as many games, or of one game, which is then copied into all.
    pub fn set_state(&mut self, state: &[u8]) -> Result<()> {
        let mut slots: Vec<Slot<E::Game>> = saved::read(state, &self.environment().identity())?;
        if slots.len() != 1 {
            self.check_length("saved games", slots.len())?;
        }
        slots.iter_mut().for_each(|slot| slot.is_over |= !self.environment().prepare(&mut slot.game));
        slots.resize(self.slots.len(), slots[0].clone());
        self.slots = slots;
        Ok(())
    }
}
