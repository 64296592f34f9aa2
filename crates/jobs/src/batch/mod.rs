//! Games played in parallel, with a checkpoint and a recording.

mod ledger;
mod report;
mod store;
mod summary;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use quadrop_base::error::{Error, Result, Setting, check_positive, check_range, ensure};
use quadrop_engine::Player;
use quadrop_formats::checkpoint::{BatchState, Words};
use quadrop_game::{Limit, Rules};
use quadrop_run::{Cluster, Control, Halt};
pub use report::{BatchReport, FinishedGame};
pub use summary::Summary;

use self::ledger::Ledger;
use super::conditions::deal_setters;
use super::{Conditions, Deal, Task, spread};

/// The most games in a batch. Each holds about 130 bytes.
const MAX_GAMES: u64 = 10_000_000;

/// Games to be played on every core, each by a clone of one player. The result is the same on any number of threads,
/// if the player's moves depend on the turn alone.
///
/// ```
/// use quadrop::{Batch, Bot, Model, Rules, Seed};
///
/// let report = Batch::new(Rules::classic(6)?).seed(Seed(1)).games(50).run(&Bot::new(Model::builtin("dt10")?))?;
/// assert_eq!(report.summary.losses, 50);
/// println!("{:.0} lines a game, 95% in {:.0?}", report.summary.mean_lines, report.summary.ci95);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    deal: Deal,
    first_game: u64,
    games: u64,
    limit: Option<Limit>,
    seconds: Option<f64>,
    checkpoint: Option<PathBuf>,
    record: Option<PathBuf>,
    /// The settings that made the player, for the checkpoint to store.
    pub(crate) player: Option<Words>,
}

/// What a job got done, and the error that cut it short, if one did.
pub struct Attempt<T> {
    pub done: T,
    pub error: Option<Error>,
}

impl<T> Attempt<T> {
    pub(crate) fn whole(self) -> Result<T> {
        self.error.map_or(Ok(self.done), Err)
    }
}

impl Batch {
    /// The pieces in a game, unless a limit is given.
    pub(crate) const USUAL_CAP: u64 = 1_000_000;

    /// One game, of up to a million pieces.
    pub fn new(rules: Rules) -> Self {
        Self::of(Deal::new(rules))
    }

    pub(crate) fn of(deal: Deal) -> Self {
        Self {
            deal,
            first_game: 0,
            games: 1,
            limit: None,
            seconds: None,
            player: None,
            checkpoint: None,
            record: None,
        }
    }

    deal_setters!();

    /// How many games, up to ten million.
    #[must_use]
    pub fn games(self, games: u64) -> Self {
        Self { games, ..self }
    }

    /// The number of the first game, among those of the seed. The default is 0.
    #[must_use]
    pub fn first_game(self, first_game: u64) -> Self {
        Self { first_game, ..self }
    }

    /// When to stop each game that has not been lost.
    #[must_use]
    pub fn limit(self, limit: Limit) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Stops after this long, within a move, and leaves the games under way unfinished. For a single game, it takes the
    /// place of the default limit of a million pieces.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// The time, if it stands in for the limit. Several games keep theirs, or the first few might take all of the time.
    fn seconds_for_limit(&self) -> Option<f64> {
        self.seconds.filter(|_| self.limit.is_none() && self.games == 1)
    }

    fn cap(&self) -> Limit {
        self.limit.unwrap_or(self.seconds_for_limit().map_or(Limit::pieces(Self::USUAL_CAP), |_| Limit::NONE))
    }

    /// Records every move in this file, which [`Recording`](crate::Recording) and `quadrop replay` read.
    ///
    /// A file that is already there is kept under another name, with a warning, unless this run repeats all its moves.
    #[must_use]
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }

    /// Saves the run in this file as it goes, and resumes from the file if it exists.
    ///
    /// A checkpoint refuses another model. Of your own player or evaluator it knows only the name of the type. A run
    /// that was recorded goes on being recorded.
    #[must_use]
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Plays every game.
    pub fn run<P: Player + Clone + Send>(&self, player: &P) -> Result<BatchReport> {
        self.run_with(player, &Control::new())
    }

    /// Plays until every game is over or a stop is requested.
    pub fn run_with<P: Player + Clone + Send>(&self, player: &P, control: &Control) -> Result<BatchReport> {
        self.run_each(player, control, |_| Ok(()))
    }

    /// Like [`Self::run_with`], and hands `on_game` each game as it ends, and at the start those that a checkpoint
    /// holds. An error from it, or a [`Player::failure`], stops the batch, once that is saved.
    pub fn run_each<P: Player + Clone + Send>(
        &self,
        player: &P,
        control: &Control,
        on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<BatchReport> {
        self.attempt(player, control, on_game)?.whole()
    }

    /// Like [`Self::run_each`], and an error in the middle of play comes with the games so far.
    pub(crate) fn attempt<P: Player + Clone + Send>(
        &self,
        player: &P,
        control: &Control,
        mut on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<Attempt<BatchReport>> {
        let conditions = self.deal.played_by(player)?;
        check_range("games", self.games, 1..=MAX_GAMES)?;
        self.seconds.map_or(Ok(()), |seconds| check_positive("seconds", seconds))?;
        let last = self.first_game.checked_add(self.games - 1);
        ensure!(last.is_some(), "the number of the last game must be at most {}", u64::MAX);
        ensure!(
            self.deal.is_random() || self.games == 1,
            "a given sequence of pieces makes one game, and {} asks for more",
            Setting("games")
        );
        let Attempt { done, error } = match control.cluster {
            Some(cluster) => {
                let state = self.play_on(cluster, &conditions)?;
                let mut games = (self.first_game..=u64::MAX).zip(&state.games);
                games
                    .try_for_each(|(game, outcome)| on_game(FinishedGame::new(&self.deal, game, outcome)))?;
                Attempt { done: state, error: None }
            }
            None => self.play_here(player.clone(), &conditions, control, &mut on_game)?,
        };
        Ok(Attempt { done: BatchReport::new(self, conditions, done), error })
    }

    /// Plays a cluster's job.
    pub(crate) fn play<P: Player + Clone + Send>(
        &self,
        player: P,
        conditions: &Conditions,
        control: &Control,
        on_game: &mut (dyn FnMut(FinishedGame) -> Result<()> + Send),
    ) -> Result<BatchState> {
        self.play_here(player, conditions, control, on_game)?.whole()
    }

    fn play_here<P: Player + Clone + Send>(
        &self,
        player: P,
        conditions: &Conditions,
        control: &Control,
        on_game: &mut (dyn FnMut(FinishedGame) -> Result<()> + Send),
    ) -> Result<Attempt<BatchState>> {
        let player = Mutex::new(player);
        control.install(|| {
            let ledger = Mutex::new(Ledger::open(self, conditions, control, on_game)?);
            let work = |halt: &Halt| {
                rayon::broadcast(|_| {
                    let mut player = player.lock().expect("no thread panics").clone();
                    self.work(&mut player, &ledger, halt).inspect_err(|_| halt.request())
                })
            };
            let results = Halt::after(self.seconds.unwrap_or(f64::INFINITY), control, || (), work);
            // Even after an error, such as a closed pipe, what was played is kept.
            let (done, saved) = ledger.into_inner().expect("a panic has already been passed on").close();
            Ok(Attempt { done, error: results.into_iter().chain([saved]).find_map(Result::err) })
        })
    }

    /// Plays on a cluster, in enough jobs that a long game holds up few others.
    fn play_on(&self, cluster: &dyn Cluster, conditions: &Conditions) -> Result<BatchState> {
        ensure!(
            self.checkpoint.is_none() && self.record.is_none(),
            "games on a cluster take no checkpoint or record"
        );
        ensure!(self.seconds.is_none(), "games on a cluster take no {}", Setting("seconds"));
        let (setup, start) = (conditions.setup()?, Instant::now());
        let each = self.games.div_ceil(16 * cluster.threads().max(1) as u64);
        let task = |done: u64| {
            let (first_game, games) = (self.first_game + done, each.min(self.games - done));
            (&setup, Task::Games { first_game, games, cap: self.cap().pieces })
        };
        let mut all = BatchState::new(self.deal.rules);
        for part in spread::<BatchState>(cluster, (0..self.games).step_by(each as usize).map(task))? {
            all.add_counts(&part);
            all.games.extend(part.games);
        }
        Ok(BatchState { seconds: start.elapsed().as_secs_f64(), ..all })
    }
}
