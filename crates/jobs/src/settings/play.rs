//! The settings of `play`.

use std::path::PathBuf;

use quadrop_base::error::{Result, Setting, quote};
use quadrop_base::files;
use quadrop_base::keywords::settings;
use quadrop_engine::Player;
use quadrop_engine::search::Profile;
use quadrop_game::Limit;
use quadrop_run::Control;
use quadrop_run::settings::exclusive;

use super::PlayerSettings;
use crate::{AnyPlayer, Attempt, Batch, BatchReport, Deal, FinishedGame};

settings! {
    /// A [`Batch`], and the model that plays it. [The module](super) has an example.
    pub struct PlaySettings {
        /// How many games.
        games: Option<u64>,
        /// Play only this game of the seed, counting from 0.
        game: Option<u64>,
        /// Stop each game after this many pieces. 0 lifts the cap.
        max_pieces: Option<u64>,
        /// Stop after this long. For a single game it takes the place of the default cap.
        seconds: Option<f64>,
        /// Record every move in this file.
        record: Option<PathBuf>,
        /// Save the run here as it goes, and resume from it if it exists. If no setting of the player or its game is
        /// given, the stored ones apply.
        checkpoint: Option<PathBuf>,
        /// Draw the distributions of game length and stack height in this file, as SVG.
        plot: Option<PathBuf>,
        /// The player and its game.
        player: PlayerSettings,
    }
}

impl PlaySettings {
    /// Plays until every game is over or a stop is requested.
    pub fn run(&self, control: &Control) -> Result<BatchReport> {
        self.run_each(control, |_| Ok(()))
    }

    /// As [`Batch::run_each`] does.
    pub fn run_each(
        &self,
        control: &Control,
        on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<BatchReport> {
        self.attempt(control, on_game)?.whole()
    }

    /// Like [`Self::run_each`], and an error in the middle of play comes with the games so far.
    pub fn attempt(
        &self,
        control: &Control,
        on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<Attempt<BatchReport>> {
        let settings = self.resumed(false, control)?;
        settings.check(control)?;
        if let Some((deal, player)) = settings.player.other_player(control)? {
            return settings.play((deal, true), &player, control, on_game);
        }
        let setup = settings.player.setup(control)?;
        settings.play((setup.deal(), true), &setup.bot(), control, on_game)
    }

    /// Like [`Self::run`], with a player of your own in place of a model. The player chooses its own preview.
    pub fn run_player(&self, player: &AnyPlayer, control: &Control) -> Result<BatchReport> {
        let settings = self.resumed(true, control)?;
        settings.check(control)?;
        // These settings say nothing of a bot's model and search, so a resumed run must go by what decided its moves.
        let is_stored = Profile::of(player).model.is_none();
        settings
            .play((settings.player.deal_for_own_player(control)?, is_stored), player, control, |_| Ok(()))?
            .whole()
    }

    fn check(&self, control: &Control) -> Result<()> {
        exclusive(("game", self.game.is_some()), ("games", self.games.is_some()))?;
        let outputs = [&self.record, &self.checkpoint, &self.plot];
        self.player.refuse_to_overwrite_inputs(outputs)?;
        files::check_distinct(&outputs.into_iter().flatten().collect::<Vec<_>>())?;
        let ending = self.plot.as_ref().and_then(|path| path.extension());
        if let Some(ending) = ending.filter(|ending| !ending.eq_ignore_ascii_case("svg")) {
            control.warn(format_args!(
                "{} writes SVG, not {}",
                Setting("plot"),
                quote(&ending.to_string_lossy())
            ));
        }
        Ok(())
    }

    /// `is_stored` is whether a checkpoint keeps the player's settings.
    fn play(
        &self,
        (deal, is_stored): (Deal, bool),
        player: &(impl Player + Clone + Send),
        control: &Control,
        on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<Attempt<BatchReport>> {
        let _lock = files::claim(&self.plot)?;
        let cap = self.max_pieces.or(self.player.is_java().then_some(10_000));
        let limit = cap.map(|cap| if cap == 0 { Limit::NONE } else { Limit::pieces(cap) });
        let mut batch = Batch::of(deal).first_game(self.game.unwrap_or(0)).games(self.games.unwrap_or(1));
        batch.player = self
            .checkpoint
            .as_ref()
            .filter(|_| is_stored)
            .and_then(|_| self.player.to_store_if_whole(control));
        let batch =
            self.seconds.into_iter().fold(limit.into_iter().fold(batch, Batch::limit), Batch::seconds);
        let batch =
            self.record.iter().fold(self.checkpoint.iter().fold(batch, Batch::checkpoint), Batch::record);
        let Attempt { done, error } =
            batch.attempt(player, &self.player.machine.control(control), on_game)?;
        let error = error.or_else(|| done.save_plot(self.plot.as_ref()?).err());
        Ok(Attempt { done, error })
    }
}
