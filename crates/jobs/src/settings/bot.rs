//! The settings of a bot that is another program.

use std::time::Duration;

use quadrop_base::error::{Result, Setting, check_positive, check_range, ensure};
use quadrop_base::keywords::settings;
use quadrop_game::MAX_PREVIEW;
use quadrop_run::Control;

use crate::TbpPlayer;

/// The longest wait for a bot, in seconds: a day.
const LONGEST_WAIT: f64 = 86_400.0;

settings! {
    /// A [`TbpPlayer`].
    ///
    /// ```
    /// use quadrop::settings::{Keywords, PlayerSettings};
    ///
    /// let player = PlayerSettings::from_keywords(Keywords::default().with("bot", "./mine").with("think", 0.1))?;
    /// assert_eq!(player.outside.think, Some(0.1));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct BotSettings {
        /// The command that starts a Tetris Bot Protocol program.
        bot: Option<String>,
        /// Seconds to wait before asking it for each move. The attacking search takes this long too, if it is given.
        think: Option<f64>,
        /// Seconds that it may take to start, or to give any answer.
        patience: Option<f64>,
    }
}

impl BotSettings {
    /// The bot, if one is given.
    pub(super) fn player(&self, preview: Option<usize>, control: &Control) -> Result<Option<TbpPlayer>> {
        let Some(command) = &self.bot else { return Ok(None) };
        let mut player = TbpPlayer::new(command).stop(control.stop.clone());
        let time = |name, seconds| {
            check_range(name, seconds, 0.0..=LONGEST_WAIT).map(|()| Duration::from_secs_f64(seconds))
        };
        if let Some(preview) = preview {
            check_range("preview", preview, 0..=MAX_PREVIEW)?;
            player = player.with_preview(preview);
        }
        if let Some(seconds) = self.think {
            player = player.think(time("think", seconds)?);
        }
        if let Some(seconds) = self.patience {
            check_positive("patience", seconds)?;
            player = player.patience(time("patience", seconds)?);
        }
        Ok(Some(player))
    }

    /// For a job with no bot and no attacker.
    pub(super) fn refuse_strays(&self) -> Result<()> {
        let think = Setting("think");
        ensure!(self.think.is_none(), "{think} is for an outside bot or for attack, and there is neither");
        self.refuse_patience()
    }

    /// For a job with no bot.
    pub(super) fn refuse_patience(&self) -> Result<()> {
        ensure!(self.patience.is_none(), "{} is for an outside bot, and there is none", Setting("patience"));
        Ok(())
    }
}
