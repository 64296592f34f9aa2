//! Games played in parallel, with a checkpoint and a recording.

mod ledger;
mod plan;
mod report;
mod resume;
mod store;
mod summary;

use std::path::PathBuf;

use quadrop_base::error::{Result, Setting, check_positive, check_range, ensure};
use quadrop_base::{files, options};
use quadrop_engine::AnyPlayer;
use quadrop_game::{Limit, Rules};
pub use quadrop_run::Attempt;
use quadrop_run::Control;
use quadrop_run::settings::exclusive;

pub(crate) use self::plan::Plan;
pub use self::report::{BatchReport, FinishedGame};
pub use self::summary::Summary;
use crate::conditions::deal_setters;
use crate::settings::Settings;

/// The most games in a batch. Each holds about 130 bytes.
const MAX_GAMES: u64 = 10_000_000;
/// The cap of the original Java program's demo.
const JAVA_CAP: Limit = Limit::pieces(10_000);

options! {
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
    pub struct Batch {
        /// How many games, up to ten million [default: 1]
        games: Option<u64>,
        /// Play only this game of the seed, counting from 0
        game: Option<u64> = "K",
        /// Stop each game after this many pieces; 0 lifts the cap [default: 1M]
        max_pieces: Option<Limit> by_hand,
        /// Stop after this long. For a single game it takes the place of the default cap
        seconds: Option<f64> = "S",
        /// Record every move. Another run's recording there is kept under a new name
        record: Option<PathBuf>,
        /// Save the run here as it goes, and resume from it if it exists. Alone, it resumes with the stored settings
        checkpoint: Option<PathBuf>,
        /// Draw the distributions of game length and stack height, as SVG
        plot: Option<PathBuf>,
        ..settings: Settings,
    }
}

impl Batch {
    /// The pieces in a game, unless a limit is given.
    const USUAL_CAP: u64 = 1_000_000;

    /// One game, of up to a million pieces.
    pub fn new(rules: Rules) -> Self {
        Self { settings: Settings::of(rules), ..Self::default() }
    }

    deal_setters!(settings.game);

    /// When to stop each game that has not been lost.
    #[must_use]
    pub fn limit(self, limit: Limit) -> Self {
        Self { max_pieces: Some(limit), ..self }
    }

    /// Plays every game.
    pub fn run(&self, player: &dyn AnyPlayer) -> Result<BatchReport> {
        self.run_with(player, &Control::new())
    }

    /// Plays until every game is over or a stop is requested.
    pub fn run_with(&self, player: &dyn AnyPlayer, control: &Control) -> Result<BatchReport> {
        self.run_each(player, control, |_| Ok(()))
    }

    /// Like [`Self::run_with`], and hands `on_game` each game as it ends, and at the start those that a checkpoint
    /// holds. An error from it, or the player's failure, stops the batch, once that is saved.
    pub fn run_each(
        &self,
        player: &dyn AnyPlayer,
        control: &Control,
        mut on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<BatchReport> {
        self.start(Some(player), control, &mut on_game)?.whole()
    }

    /// For a front end. It plays `own`, or else the player that the settings or the checkpoint name. An error in the
    /// middle of play comes with the games so far.
    pub fn start(
        &self,
        own: Option<&dyn AnyPlayer>,
        control: &Control,
        on_game: &mut (dyn FnMut(FinishedGame) -> Result<()> + Send),
    ) -> Result<Attempt<BatchReport>> {
        let (batch, control) =
            (self.resumed(own.is_some(), control)?, &self.settings.machine.control(control));
        batch.check()?;
        let (conditions, player) = batch.settings.resolve(own, control)?;
        let (first_game, games) = (batch.game.unwrap_or(0), batch.games.unwrap_or(1));
        let sequence = "a given sequence of pieces makes one game";
        ensure!(
            conditions.deal.is_random() || games == 1,
            "{sequence}, and {} asks for more",
            Setting("games")
        );
        // The settings say nothing of the model in a player of the user's own, so it must go by what decided its moves.
        let is_stored = own.is_none() || conditions.player.model.is_none();
        let stored = batch.settings.to_store_if_whole().filter(|_| is_stored);
        let limit = batch.max_pieces.or(batch.settings.player.is_java().then_some(JAVA_CAP));
        let Self { seconds, record, checkpoint, plot, .. } = batch;
        let plan = Plan {
            seconds,
            record,
            checkpoint,
            player: stored,
            ..Plan::new(conditions, first_game, games, limit)
        };

        let _lock = quadrop_run::plot::claim(&plot, control)?;
        let Attempt { done, error } = match control.cluster {
            Some(cluster) => {
                let done = plan.play_on(cluster)?;
                let mut games = (first_game..=u64::MAX).zip(&done.games);
                games.try_for_each(|(game, outcome)| {
                    on_game(FinishedGame::new(&plan.conditions.deal, game, outcome))
                })?;
                Attempt { done, error: None }
            }
            None => plan.play_here(&*player, control, on_game)?,
        };
        let done = BatchReport::new(&plan, done);
        Ok(Attempt { error: error.or_else(|| done.save_plot(plot.as_ref()?).err()), done })
    }

    fn check(&self) -> Result<()> {
        exclusive(("game", self.game.is_some()), ("games", self.games.is_some()))?;
        check_range("games", self.games.unwrap_or(1), 1..=MAX_GAMES)?;
        self.seconds.map_or(Ok(()), |seconds| check_positive("seconds", seconds))?;
        let outputs = [&self.record, &self.checkpoint, &self.plot];
        self.settings.refuse_to_overwrite_inputs(outputs)?;
        files::check_distinct(&outputs.into_iter().flatten().collect::<Vec<_>>())
    }
}
