//! The settings of `play`.

use std::path::PathBuf;

use super::PlayerSettings;
use super::shared::exclusive;
use crate::error::{Result, Setting, quote};
use crate::files;
use crate::formats::checkpoint;
use crate::game::{Limit, Player};
use crate::keywords::settings;
use crate::model::{FORMER_DEFAULT_MODEL, Model};
use crate::run::{AnyPlayer, Attempt, Batch, BatchReport, Control, Deal, FinishedGame};

settings! {
    /// A [`Batch`], and the model that plays it. [The module](super) has an example.
    pub struct PlaySettings {
        /// How many games.
        games: Option<u64>,
        /// Play only this game of the seed, counting from 0.
        game: Option<u64>,
        /// Stop each game after this many pieces. 0 lifts the cap.
        max_pieces: Option<u64>,
        /// Record every move in this file.
        record: Option<PathBuf>,
        /// Save the run here as it goes, and resume from it if it exists.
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
    pub(crate) fn attempt(
        &self,
        control: &Control,
        on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<Attempt<BatchReport>> {
        self.check(control)?;
        if let Some((deal, player)) = self.player.outside_bot(control)? {
            return self.play(deal, &AnyPlayer::new(player.checked()?), control, on_game);
        }
        let mut setup = self.player.setup(control)?;
        setup.model = self.former_default()?.unwrap_or(setup.model);
        self.play(setup.deal(), &setup.bot(), control, on_game)
    }

    /// Like [`Self::run`], with a player of your own in place of a model. The player chooses its own preview.
    pub fn run_player(&self, player: &AnyPlayer, control: &Control) -> Result<BatchReport> {
        self.check(control)?;
        self.play(self.player.deal_for_own_player(control)?, player, control, |_| Ok(()))?.whole()
    }

    fn check(&self, control: &Control) -> Result<()> {
        exclusive(("game", self.game.is_some()), ("games", self.games.is_some()))?;
        let outputs = [&self.record, &self.checkpoint, &self.plot];
        self.player.refuse_to_overwrite_inputs(outputs)?;
        files::check_outputs(&outputs.into_iter().flatten().collect::<Vec<_>>())?;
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

    fn play(
        &self,
        deal: Deal,
        player: &(impl Player + Clone + Send),
        control: &Control,
        on_game: impl FnMut(FinishedGame) -> Result<()> + Send,
    ) -> Result<Attempt<BatchReport>> {
        let limit = match self.max_pieces.unwrap_or(if self.player.is_java() { 10_000 } else { 1_000_000 }) {
            0 => Limit::NONE,
            cap => Limit::pieces(cap),
        };
        let batch =
            Batch::of(deal).first_game(self.game.unwrap_or(0)).games(self.games.unwrap_or(1)).limit(limit);
        let batch =
            self.record.iter().fold(self.checkpoint.iter().fold(batch, Batch::checkpoint), Batch::record);
        let Attempt { done, error } =
            batch.attempt(player, &self.player.machine.control(control), on_game)?;
        let error = error.or_else(|| done.save_plot(self.plot.as_ref()?).err());
        Ok(Attempt { done, error })
    }

    /// If the model is left to the default, and the checkpoint was started when another was the default, that one.
    fn former_default(&self) -> Result<Option<Model>> {
        let checkpoint =
            self.checkpoint.as_deref().filter(|_| self.player.model.is_none() && !self.player.is_java());
        let Some(checksum) = checkpoint.and_then(checkpoint::model_checksum) else { return Ok(None) };
        Ok(Some(Model::builtin(FORMER_DEFAULT_MODEL)?).filter(|former| former.fingerprint() == checksum))
    }
}
